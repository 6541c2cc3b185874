import subprocess
import sys
from functools import partial
from xml.etree import ElementTree

import pandas as pd
import pytest
from matplotlib.figure import Figure

from modeltradeoff.errors import InputError
from modeltradeoff.plots import theme
from modeltradeoff.plots.matrix import plot_heatmap
from modeltradeoff.views.maps import build_biplot_view
from modeltradeoff.views.view import View, combine

UNSAFE_NAME = '$x$ <b>&id="a" url(#b)'


def build_heatmap(names, title="Title"):
    table = pd.DataFrame({"score": range(len(names))}, pd.Index(names, name="model"))
    return View(title, table, partial(plot_heatmap, label="Score"), (title,))


def read_svg_texts(svg):
    return ["".join(node.itertext()) for node in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_to_svg_keeps_names_as_text():
    actual = read_svg_texts(build_heatmap([UNSAFE_NAME, "_hidden", "bell\x07s"]).to_svg())
    assert {UNSAFE_NAME, "_hidden", "bell s"} <= set(actual)


def test_repr_html_escapes_the_title_and_the_notes():
    actual = build_heatmap(["A"], "<script>")._repr_html_()
    assert "<svg" in actual and "<script>" not in actual


def test_to_svg_prefixes_every_id_and_resolves_every_reference(loan_tradeoff):
    svg = build_biplot_view(loan_tradeoff, "A", "B").to_svg("figure-1")
    nodes = list(ElementTree.fromstring(svg).iter())
    ids = [node.get("id") for node in nodes if node.get("id")]
    targets = {
        value.removeprefix("url(").removesuffix(")")[1:]
        for node in nodes
        for value in node.attrib.values()
        if value.startswith(("#", "url(#"))
    }
    assert len(set(ids)) == len(ids)
    assert all(name.startswith("figure-1-") for name in ids)
    assert targets and targets <= set(ids)
    assert "<style" not in svg


def test_to_svg_rasterizes_dense_points(loan_tradeoff):
    svg = build_biplot_view(loan_tradeoff, "A", "B").to_svg()
    assert "<image" in svg and svg.count("<use") < 300


def test_to_svg_invalid_id_prefix_raises():
    with pytest.raises(InputError, match="id_prefix must"):
        build_heatmap(["A"]).to_svg('x" onload="')


def test_to_svg_of_chinese_names_needs_no_installed_font(monkeypatch):
    monkeypatch.setattr(theme, "find_font_families", lambda: [theme.FONT])
    assert "随机森林" in read_svg_texts(build_heatmap(["随机森林"]).to_svg())


@pytest.mark.parametrize("format", ["png", "pdf"])
def test_to_bytes_draws_chinese_names_with_a_fallback_font(format):
    if len(theme.find_font_families()) == 1:
        pytest.skip("no font with Chinese glyphs is installed")
    first, second = (build_heatmap([name]).to_bytes(format, 50) for name in ("森林", "模型"))
    assert first != second


def test_save_writes_each_format_reproducibly(tmp_path):
    view = build_heatmap(["A", "B"])
    view.save(tmp_path / "a.png", tmp_path / "a.pdf", tmp_path / "a.svg", dpi=40)
    for format, start in {"png": b"\x89PNG", "pdf": b"%PDF", "svg": b"<?xml"}.items():
        actual = (tmp_path / f"a.{format}").read_bytes()
        assert actual.startswith(start)
        assert actual == view.to_bytes(format, 40)


def test_save_unknown_format_raises_and_keeps_the_file(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("kept")
    with pytest.raises(InputError, match="format must be one of"):
        build_heatmap(["A"]).save(path)
    assert path.read_text() == "kept"


def test_plot_of_one_panel_draws_on_the_given_axes():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    build_heatmap(["$a$", "B"]).plot(right)
    assert figure.axes == [left, right]
    assert [label.get_text() for label in right.get_yticklabels()] == ["$a$", "B"]
    assert not right.get_yticklabels()[0].get_parse_math()


def test_combine_stacks_the_tables_and_letters_the_panels(list_texts):
    actual = combine("Both", [build_heatmap(["A"], "First"), build_heatmap(["B"], "Second")], 2)
    assert actual.table.to_numpy().tolist() == [["First", "A", 0], ["Second", "B", 0]]
    assert actual.notes == ("First", "Second")
    assert {"(a) First", "(b) Second", "A", "B"} <= set(list_texts(actual))


def test_views_import_heavy_libraries_only_when_they_need_them():
    script = """
import sys
import numpy as np
import pandas as pd
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.io.from_arrays import build_comparison_data
from modeltradeoff.views.registry import VIEW_BUILDERS

X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["u", "v"])
tradeoff = Tradeoff(build_comparison_data(X, {"A": X.u > 0, "B": X.v > 0}, X.u + X.v > 0))
views = [VIEW_BUILDERS[name](tradeoff) for name in ("ties", "landscape", "dendrogram", "clusters")]
views.append(VIEW_BUILDERS["density"](tradeoff, "A", "B"))
assert repr(views) and "matplotlib" not in sys.modules
assert all(view.to_html() for view in views)
assert not {"matplotlib.pyplot", "seaborn", "sklearn"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
