import numpy as np
import pandas as pd
import pytest

from modeltradeoff.analysis.joint_maps import ALL_MATCHES, OTHER_MISMATCHES
from modeltradeoff.errors import InputError
from modeltradeoff.views import maps
from modeltradeoff.views.clusters import build_clusters_view, get_clustering


@pytest.fixture(scope="module")
def rare_tradeoff(wrap_predictions):
    """Nine astronauts, far from all others, are the only rows where A says no and B says yes."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.normal(40, 5, 400), "job": rng.choice(["clerk", "nurse"], 400)})
    X.loc[:8] = (90, "astronaut")
    a = (X.age.between(40, 80)).to_numpy(int)
    return wrap_predictions({"A": a, "B": (X.age > 43).to_numpy(int)}, a, X)


def test_density_legend_names_the_classes_and_counts_the_rows(loan_tradeoff, loans, list_texts):
    actual = list_texts(maps.build_density_view(loan_tradeoff, "A", "B"))
    assert f"A: yes, B: no ({(loans.A > loans.B).sum()})" in actual
    assert not any(text.startswith("A: no, B: yes") for text in actual)


@pytest.mark.parametrize("build_view", [maps.build_density_view, maps.build_biplot_view])
def test_map_without_rows_has_no_point_and_no_rare_label(rare_tradeoff, list_texts, build_view):
    assert "A: no, B: yes (9)" in list_texts(build_view(rare_tradeoff, "A", "B"))
    actual = build_view(rare_tradeoff, "A", "B", show_rows=False)
    rows = actual.table.dropna(subset="a")
    assert rows["mass"].notna().all() and rows["count"].min() >= 10
    assert not any("A: no, B: yes" in text or "astronaut" in text for text in list_texts(actual))
    assert any("left out" in note for note in actual.notes)


def test_clusters_view_leaves_out_small_clusters_and_rare_levels(rare_tradeoff):
    sizes = np.bincount(get_clustering(rare_tradeoff, 3).assign_rows(rare_tradeoff.data.test))
    assert sizes[2] == 9
    actual = build_clusters_view(rare_tradeoff, 3)
    assert actual.table.index.unique("cluster").tolist() == [1, 2]
    notes = " ".join(actual.notes)
    assert "astronaut" not in notes and "Cluster 3" not in notes
    assert "job is nurse for 100%" in notes


def test_density_of_many_classes_has_a_panel_for_each_frequent_mismatch(make_tradeoff):
    tradeoff = make_tradeoff(6, 2, has_long_names=True)
    labels = tradeoff.data.test.labels
    view = maps.build_density_view(tradeoff, *labels)
    actual = view.table.groupby(["a", "b"])["count"].first()
    counts = labels.value_counts()
    is_match = counts.index.get_level_values(0) == counts.index.get_level_values(1)
    assert actual[ALL_MATCHES, ALL_MATCHES] == counts[is_match].sum()
    assert actual[OTHER_MISMATCHES, OTHER_MISMATCHES] == counts[~is_match][4:].sum()
    assert sorted(actual.loc[0:], reverse=True) == counts[~is_match][:4].tolist()
    assert len(view.plot().axes) == 5


def test_density_overlays_the_clusters_with_the_most_mismatches(loan_tradeoff, loans):
    table = maps.build_density_view(loan_tradeoff, "A", "B", clusters=2).table
    clusters = get_clustering(loan_tradeoff).assign_rows(loan_tradeoff.data.test) + 1
    expected = (
        (loans.A != loans.B).groupby(clusters).agg(["sum", "mean", "size"]).nlargest(2, "sum")
    )
    actual = table.groupby("cluster", sort=False)["mismatch_rate"].agg(["first", "size"])
    assert actual.index.tolist() == expected.index.tolist()
    np.testing.assert_allclose(actual, expected[["mean", "size"]])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("projection", ["pca", "isomap"])
def test_mismatches_view_has_a_point_for_each_mismatch(wrap_predictions, loans, projection):
    rows = loans[:300]
    tradeoff = wrap_predictions({"A": rows.A, "B": rows.B}, X=rows.iloc[:, :3])
    actual = maps.build_mismatches_view(tradeoff, "A", "B", projection).table
    assert actual["x"].count() == (rows.A != rows.B).sum()


def test_scatter_view_of_many_rows_samples_points_and_counts_all(wrap_predictions):
    numbers = np.random.default_rng(0).normal(size=(30_000, 2))
    labels = (numbers > 0).astype(int)
    X = pd.DataFrame(numbers, columns=["u", "v"])
    tradeoff = wrap_predictions({"A": labels[:, 0], "B": labels[:, 1]}, X=X)
    actual = maps.build_scatter_view(tradeoff, "A", "B")
    assert len(actual.table) == pytest.approx(10_000, rel=0.05)
    assert actual.table.drop_duplicates("joint")["count"].sum() == 30_000
    assert "about 10,000 of the 30,000" in actual.notes[0]


@pytest.mark.parametrize("name", ["density", "scatter", "mismatches", "biplot"])
def test_map_of_identical_models_on_one_feature_can_be_drawn(wrap_predictions, name):
    tradeoff = wrap_predictions({"A": [0, 1] * 15, "B": [0, 1] * 15}, X={"flag": [0, 1] * 15})
    assert (
        "Principal component 1" in getattr(maps, f"build_{name}_view")(tradeoff, "A", "B").to_svg()
    )


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (("a", "B"), {}, "unknown model 'a'; did you mean 'A'"),
        (("A", "A"), {}, "must be different"),
        (("A", "B"), {"training": True}, "needs training rows"),
        (("A", "B"), {"clusters": 1, "show_rows": False}, "clusters must be"),
    ],
)
def test_density_view_invalid_argument_raises(loan_tradeoff, arguments, options, message):
    with pytest.raises(InputError, match=message):
        maps.build_density_view(loan_tradeoff, *arguments, **options)
