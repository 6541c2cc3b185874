import fnmatch
import re

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from modeltradeoff import Comparison, InputError
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.io.formats import read_result_table, write_large_table, write_table
from modeltradeoff.report import document, paper_views
from modeltradeoff.report.blocks import Section
from modeltradeoff.report.contents import build_report_sections
from modeltradeoff.report.file_names import TABLE_FILE_PATTERNS


@pytest.fixture(scope="module")
def personal_comparison(people):
    """Rows with ids, and a level of 4 rows on which `new` is always wrong."""
    table = people[:600].set_axis(pd.Index(range(7_000_000, 7_000_600), name="account"))
    table["job"] = np.where(np.arange(600) % 2, "clerk", "nurse")
    table.iloc[:4, -1] = "astronaut"
    table["new"] = table.new.mask(table.job == "astronaut", (table.repaid == "no") * 1.0)
    X = pd.get_dummies(table[["age", "income", "job"]])
    return Comparison(X, table[["old", "new", "noisy"]], table.repaid, groups=table[["job"]])


@pytest.fixture(scope="module")
def written(personal_comparison, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    return document.write_report(personal_comparison.tradeoff, path, title="Loans", tables=True)


@pytest.fixture
def small_comparison(loans):
    return Comparison(loans[[]][:100], loans[["A", "B"]][:100], loans.Y[:100])


def test_default_page_has_no_id_and_no_rare_level(written):
    actual = BeautifulSoup(written.path.read_text("utf-8"), "html.parser").get_text(" ")
    assert "nurse" in actual
    assert "astronaut" not in actual
    assert not re.search(r"7,?000,?\d{3}", actual)


def test_row_files_are_only_files_with_ids(written):
    paths = written.path.parent.glob("*.csv")
    pattern = r"(?<![\d.])7000\d{3}\b"
    actual = [path.name for path in paths if re.search(pattern, path.read_text("utf-8"))]
    assert actual == list(written.row_files) == ["contested.csv"]
    assert read_result_table(written.path.with_name("density.csv"))["mass"].notna().all()


def test_show_rows_shows_ids_without_separators(personal_comparison, tmp_path):
    tradeoff = personal_comparison.tradeoff
    path = tmp_path / "report.html"
    result = document.write_report(tradeoff, path, title="", tables=True, show_rows=True)
    assert f">{tradeoff.contested.index[0]}<" in path.read_text("utf-8")
    assert result.row_files == ("contested.csv", "density.csv", "biplot.csv")


def test_every_written_table_is_checked_beforehand_and_linked(written):
    names = {path.name for path in written.path.parent.glob("*.csv")}
    links = BeautifulSoup(written.path.read_text("utf-8"), "html.parser").select("a.csv")
    stems = ["ties", "rules", "scores", "agreement", "contested", "switch_1_old", "disparity"]
    assert {f"{stem}.csv" for stem in stems} <= names == {link["href"] for link in links}
    assert names == {name for p in TABLE_FILE_PATTERNS for name in fnmatch.filter(names, p)}


def test_figures_are_numbered_svg_with_captions(written):
    page = BeautifulSoup(written.path.read_text("utf-8"), "html.parser")
    figures = page.select("figure:has(svg text)")
    titles = [figure.figcaption.strong.extract().get_text() for figure in figures]
    assert len(figures) > 10
    assert [title.split(".")[0] for title in titles] == [
        f"Figure {number}" for number in range(1, len(figures) + 1)
    ]
    assert all(len(figure.figcaption.get_text()) > 30 for figure in figures)
    ids = [element["id"] for element in page.select("[id]")]
    assert len(ids) == len(set(ids))
    assert all(link["href"][1:] in ids for link in page.select("nav a"))


def test_notebook_sections_equal_pages_with_extras_in_order(personal_comparison, written):
    sections = build_report_sections(
        personal_comparison.tradeoff,
        cases=Section("Cases", []),
        extra_sections=[None, Section("Tuning", [])],
    )
    actual = [section.title for section in sections]
    assert actual == [
        "Recommendation",
        "Where each is worse, and where they differ",
        "Who is affected",
        "Cases",
        "Curves and calibration",
        "Appendix: the paper's views",
        "Tuning",
        "Method and provenance",
    ]
    headings = BeautifulSoup(written.path.read_text("utf-8"), "html.parser").select("h2")
    assert [h.get_text() for h in headings] == [t for t in actual if t not in ("Cases", "Tuning")]
    assert "This page shows individual rows." in sections[-1].to_html()


@pytest.mark.parametrize("name", ["report.html", "scores.csv", "switch_1_b.csv"])
def test_users_file_is_refused_before_any_computation(small_comparison, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match=name):
        small_comparison.report(tmp_path / "report.html", tables=True)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
    assert small_comparison.tradeoff.results == {}


def test_input_beside_page_is_refused(loans, tmp_path):
    loans[:100].to_csv(tmp_path / "scores.csv", index=False)
    comparison = Comparison.from_file(tmp_path / "scores.csv", "Y", ["A", "B"])
    with pytest.raises(InputError, match="is an input"):
        comparison.report(tmp_path / "report.html", tables=True)


def test_failed_table_write_leaves_earlier_report(small_comparison, tmp_path, monkeypatch):
    def fail_write(table, path):
        raise OSError("No space left on device")

    small_comparison.report(tmp_path / "report.html", "First", tables=True)
    expected = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    monkeypatch.setattr(document, "write_table", fail_write)
    with pytest.raises(OSError, match="No space"):
        small_comparison.report(tmp_path / "report.html", "Second", tables=True)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == expected


@pytest.mark.parametrize("progress", [False, True])
def test_progress_is_shown_only_if_asked(small_comparison, tmp_path, capsys, progress):
    small_comparison.report(tmp_path / "report.html", progress=progress)
    assert bool(capsys.readouterr().err) == progress
    assert not list(tmp_path.glob("*.csv"))


def test_study_of_one_model_gets_report(make_predictions, loans, tmp_path):
    predictions = make_predictions({"A": loans.A[:200]}, loans.Y[:200], loans[["age"]][:200])
    comparison = Comparison(Tradeoff(ComparisonData(test=predictions)))
    assert "A is the only model" in comparison.report(tmp_path / "a.html").read_text("utf-8")


def test_meta_model_of_large_input_uses_sample(switch_tradeoff, monkeypatch):
    monkeypatch.setattr(paper_views, "_MAX_META_MODEL_ROWS", 1000)
    section = paper_views.build_paper_views_section(switch_tradeoff).parts[-1]
    result = section.parts[-1].view.model.result
    assert result.get_counts("test").sum() + result.get_counts("training").sum() == 1000
    assert "a sample of 1,000 test rows" in section.parts[-1].caption


def test_large_table_reads_back_as_small_one_does(tmp_path):
    frame = pd.DataFrame(
        {
            "=name": ["=1+1", 'a,"b"\nc', None],
            "x": [0.1 + 0.2, np.nan, -1e-9],
            "count": pd.array([1, None, 3], "Int64"),
            "flag": [True, False, True],
            "day": pd.to_datetime(["2024-01-31", None, "2024-03-01"]),
            "level": pd.Categorical(["@a", "b", None]),
        }
    ).rename_axis("row")
    write_table(frame, tmp_path / "expected.csv")
    write_large_table(frame, tmp_path / "actual.csv")
    actual, expected = (pd.read_csv(tmp_path / f"{name}.csv") for name in ("actual", "expected"))
    pd.testing.assert_frame_equal(actual, expected)
    assert actual["'=name"][0] == "'=1+1"
