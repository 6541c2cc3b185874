"""The demo's whole workflow."""

import re

import pandas as pd
import pytest

from modeltradeoff import Comparison

pytestmark = pytest.mark.xdist_group("demo")


@pytest.mark.parametrize("dataset", ["demo", "demo_regression"])
def test_demo_runs_every_model_to_a_self_contained_report(demo_results, config, dataset):
    scores = pd.read_csv(demo_results / dataset / "scores.csv").dropna(subset="test_score")
    assert scores["model"].tolist() == config.get_models(dataset)
    page = (demo_results / dataset / "report.html").read_text("utf-8")
    assert page.count("<svg") >= 8
    assert not re.search(r'(src|href)="(https?:)?//', page)
    assert ("SHAP" in page) == (dataset == "demo")


def test_demo_has_ties_a_finding_and_signed_models(demo_results):
    comparison = Comparison.load(demo_results / "demo", models="signed")
    assert comparison.tradeoff.ties.filter_by_status("tied")
    assert len(comparison.tradeoff.findings)
    assert set(comparison.data.estimators) == set(comparison.data.test.models)
