"""The paper's notebook and the COMPAS case study, on a few models."""

import json

import pandas as pd
import pytest

pytestmark = pytest.mark.xdist_group("paper")


@pytest.mark.usefixtures("raw_data")
def test_compas_runs_to_the_case_study_and_the_paper(project):
    project.config = {
        "datasets": ["compas"],
        "models": ["DTC", "GNB"],
        "dataset_definitions": {"compas": {"cases": 0}},
    }
    project.run_workflow("--cores", "2")
    predictions = pd.read_csv(project.results / "compas/test_predictions.csv")
    assert set(predictions["Y"]) == {0, 1}

    case_study = (project.results / "compas_case_study.html").read_text("utf-8")
    for expected in ("They do not see race", "Disparity between groups", "African-American"):
        assert expected in case_study
    assert "Contested cases" not in (project.results / "compas/report.html").read_text("utf-8")

    paper = (project.results / "report.html").read_text("utf-8")
    reading = json.loads((project.results / "figures/fig04.json").read_text("utf-8"))["reading"]
    assert reading["text"] in paper
    assert "reading cannot be checked" in paper  # Figure 13 names models that did not run
    assert 'href="#compas"' in paper
    assert "Landscapes" not in paper
