import pytest
from matplotlib.colors import to_hex
from sklearn.decomposition import PCA

import modeltradeoff as mt


@pytest.fixture
def entries(loans):
    return [(name, loans[name][:400], 0.5) for name in "YAB"]


def test_each_function_writes_its_own_files(entries, loans, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = loans.iloc[:400, :3]
    pca = PCA(2).fit(X)
    points = pca.transform(X)
    export = {"export_file": True, "dpi": 30}
    mt.MC_heatmap_of_prediction(entries, **export)
    mt.MC_scatterplot_prediction(entries, [0, 1, 1], ["red", "blue"], **export)
    mt.MC_scatterplot_confusion(entries, **export)
    mt.MC_hierarchical_tree(entries, True, "tree.pdf")
    mt.MC_cluster_analysis(X, entries, ["A", "B"], 3, **export)
    mt.MC_simple_dr_comparison(points, entries, alpha=0.2, **export)
    mt.MC_biplot(points, pca, entries[1:], X.columns, **export)
    assert len(list(tmp_path.iterdir())) == 7
    mt.MC_visual_density_plot(points, entries, filename="density.png", **export)
    assert len(list(tmp_path.glob("density*"))) == 3
    mt.MC_visual_confusion_matrix(
        points, entries, figsize1=(5, 5), filename1="a.png", filename2="a.png", **export
    )
    assert len(list(tmp_path.glob("a_*"))) == 6


def test_style_arguments_take_effect(entries):
    figure = mt.MC_heatmap_of_prediction(entries, figsize=(7, 3), decimal=3, font_scale=2)
    cells = {text.get_position(): text for text in figure.axes[0].texts}
    assert tuple(figure.get_size_inches()) == (7, 3)
    assert cells[1, 0].get_text() == f"{(entries[0][1] == entries[1][1]).mean():.3f}"
    assert cells[1, 0].get_fontsize() == 18


def test_landscape_uses_the_given_colors_and_accuracies(entries):
    ax = mt.MC_scatterplot_prediction(entries, [0, 1, 1], ["red", "blue"]).axes[0]
    actual = [to_hex(color) for color in ax.collections[0].get_facecolors()]
    assert actual == ["#ff0000", "#0000ff", "#0000ff"]
    assert "A 0.50" in [text.get_text() for text in ax.texts]


def test_repeated_name_raises(entries):
    with pytest.raises(mt.InputError, match="must be distinct"):
        mt.MC_hierarchical_tree([*entries, entries[0]])


def test_wrong_number_of_points_raises(entries):
    with pytest.raises(mt.InputError, match="each of the 400 predictions; got 1"):
        mt.MC_simple_dr_comparison([[0, 0]], entries)
