import shutil

import numpy as np
import pandas as pd
import pytest

from modeltradeoff import InputError
from modeltradeoff.config.entries import FigureEntry
from modeltradeoff.config.jobs import FigureJob, FigureSource
from modeltradeoff.experiment.authors import analyze_authors_predictions
from modeltradeoff.experiment.collect import assemble_data
from modeltradeoff.experiment.figures import build_panels, save_figure, validate_figure
from modeltradeoff.io.formats import read_json


def make_job(settings, **entry):
    entry = FigureEntry(**{"caption": "A figure.", "dataset": "loans", **entry})
    sources = {
        name: FigureSource(title=name.title(), comparison=settings) for name in entry.dataset
    }
    return FigureJob(entry=entry, sources=sources)


def test_validate_figure_accepts_the_papers_figures(config):
    for entry in config.figures.values():
        validate_figure(entry)
    with pytest.raises(InputError, match="did you mean 'agreement'"):
        validate_figure(FigureEntry(caption="", view="agrement"))
    with pytest.raises(InputError, match="unknown check"):
        validate_figure(FigureEntry(caption="", view="ties", claim={"text": "", "check": "x"}))


def test_cv_scores_are_sorted_with_one_standard_deviation(settings):
    [panel] = build_panels(make_job(settings, view="cv_scores"))
    table = panel.view.table
    assert table["kind"].to_dict() == {"A": "standard", "C": "interpretable", "B": "standard"}
    assert table["low"].tolist() == pytest.approx([0.85, 0.845, 0.79])


def test_best_keeps_the_top_models_by_cross_validation(settings):
    [panel] = build_panels(make_job(settings, view="agreement", best=2))
    assert list(panel.view.table) == ["Y", "A", "C"]


def test_save_figure_writes_a_panel_per_dataset_and_the_reading(settings, tmp_path):
    claim = {"text": "Close.", "check": "check_best_scores_close"}
    job = make_job(settings, view="cv_scores", dataset=["one", "two"], claim=claim)
    save_figure(job, build_panels(job), tmp_path / "figure")
    assert {path.suffix for path in tmp_path.iterdir()} == {".png", ".pdf", ".csv", ".json"}
    assert pd.read_csv(tmp_path / "figure.csv")["panel"].tolist() == ["One"] * 3 + ["Two"] * 3
    reading = read_json(tmp_path / "figure.json")["reading"]
    assert reading["verdict"] == "holds"
    assert "2 on One and 2 on Two" in reading["text"]


def test_candidates_and_preprocessing_read_each_models_file(settings, tmp_path):
    directory = shutil.copytree(settings.directory, tmp_path / "loans")
    rng = np.random.default_rng(0)
    for model in "ABC":
        candidates = pd.DataFrame(rng.integers(0, 2, (50, 2)), columns=["k=1", "k=2"])
        candidates.to_parquet(directory / "models" / model / "candidate_predictions.parquet")
        rows = "none,,needs 0/1 columns" if model == "C" else "none,0.7,"
        text = f"preprocessing,score,note\n{rows}\nk-bins,0.8,\n"
        (directory / "models" / model / "preprocessing.csv").write_text(text)
    settings = settings.model_copy(update={"directory": str(directory)})
    candidates, preprocessing = build_panels(
        make_job(settings, view=["candidates", "preprocessing"])
    )
    assert candidates.view.table["family"].tolist() == list("AABBCC")
    np.testing.assert_array_equal(preprocessing.view.table["none"], [0.7, 0.7, np.nan])
    assert preprocessing.view.notes == ("Blank for C: needs 0/1 columns.",)


@pytest.mark.parametrize(("joint", "expected_count"), [("10", 1), ("01", 2)])
def test_meta_model_adds_a_pair_only_if_the_first_barely_differs(settings, joint, expected_count):
    options = {"joint": joint, "learner": "osdt"}
    job = make_job(
        settings, view="meta_model", pair=["A", "B"], otherwise=["A", "C"], options=options
    )
    assert len(build_panels(job)) == expected_count


def test_authors_predictions_are_compared_row_for_row(settings, tmp_path):
    table = assemble_data(settings).test.get_labels_with_truth().drop(columns="C")
    table.iloc[:60, table.columns.get_loc("B")] ^= 1
    table.to_csv(tmp_path / "authors.csv", index=False)
    figures = {"matrix": make_job(settings, view="agreement")}
    analyze_authors_predictions(tmp_path / "authors.csv", settings, figures, tmp_path)
    agreements = pd.read_csv(tmp_path / "agreement.csv", index_col=0)["agreement"]
    assert agreements.to_dict() == pytest.approx({"A": 1, "B": 0.9})
    matrix = pd.read_csv(tmp_path / "matrix.csv", index_col=0)
    assert matrix.loc["A", "B"] == pytest.approx((table["A"] == table["B"]).mean())

    table[::-1].to_csv(tmp_path / "authors.csv", index=False)
    with pytest.raises(InputError, match="must equal the test set's labels"):
        analyze_authors_predictions(tmp_path / "authors.csv", settings, {}, tmp_path)
