import numpy as np
import pandas as pd
import pytest

from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.report.recommendation import describe_recommendation

ROW_COUNT = 20_000
ROW_INDICES = np.arange(ROW_COUNT)
Y_TRUE = ROW_INDICES % 2
IS_RETIRED = ROW_INDICES >= 19_000


def flip_labels(*ranges):
    """Return predictions that are wrong on exactly these ranges of rows."""
    return Y_TRUE ^ np.isin(ROW_INDICES, np.concatenate([np.arange(*bounds) for bounds in ranges]))


OUTPUTS = {
    "best": flip_labels((0, 2000)),
    "close": flip_labels((50, 2055)),
    "slightly_behind": flip_labels((0, 2100)),
    "far_behind": flip_labels((0, 4000)),
    "uneven": flip_labels((0, 1400), (19_000, 19_500)),
}


@pytest.fixture
def recommend(make_predictions):
    def describe_choice(models, interpretable=(), y_true=Y_TRUE, **options):
        groups = pd.DataFrame({"job": np.where(IS_RETIRED, "retired", "working")})
        outputs = {model: OUTPUTS[model] for model in models}
        predictions = make_predictions(outputs, y_true, groups=groups)
        data = ComparisonData(test=predictions, interpretable=frozenset(interpretable))
        return describe_recommendation(Tradeoff(data, AnalysisOptions(**options)))

    return describe_choice


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, ("best", "close", "best_of_tied")),
        ({"interpretable": ["slightly_behind"]}, ("slightly_behind", "best", "interpretable")),
        ({"interpretable": ["far_behind"]}, ("best", "close", "best_of_tied")),
        ({"reference": "close"}, ("close", "best", "reference_kept")),
        ({"reference": "close", "interpretable": ["best"]}, ("close", "best", "reference_kept")),
        ({"reference": "slightly_behind"}, ("best", "close", "reference_replaced")),
        (
            {"reference": "far_behind", "interpretable": ["close", "far_behind"]},
            ("close", "best", "reference_replaced"),
        ),
    ],
)
def test_order_of_preference(recommend, options, expected):
    report = recommend(["far_behind", "slightly_behind", "close", "best"], **options)
    assert (report.model, report.runner_up, report.result.choice.basis) == expected
    assert report.is_decided
    assert report.model in report.headline


def test_clear_winner_is_picked(recommend):
    report = recommend(["far_behind", "best"])
    assert report.headline == "Pick best."
    assert "shown to be better than every other model" in report.reasons[1]


def test_challenger_that_fails_check_does_not_replace_reference(recommend):
    report = recommend(["slightly_behind", "uneven"], reference="slightly_behind", margin=0.02)
    assert report.headline == "Keep slightly_behind."
    assert report.result.choice.rejected_models == ("uneven",)


def test_losing_group_is_named(recommend):
    report = recommend(["far_behind", "uneven"], reference="far_behind")
    assert report.model == "uneven"
    assert report.who_loses[0].startswith("For job = retired (1,000 rows)")
    assert "rises from 0% to 50% with uneven in place of far_behind" in report.who_loses[0]


def test_wider_margin_is_reported_for_interpretable_model(recommend):
    models = ["best", "far_behind"]
    model, margin = recommend(models, ["far_behind"]).result.interpretable_margin
    assert recommend(models, ["far_behind"], margin=margin).model == model == "far_behind"
    assert recommend(models, ["far_behind"], margin=margin - 0.01).model == "best"
    assert margin == float(f"{margin:.2g}")


@pytest.mark.parametrize(
    ("interpretable", "expected"),
    [([], False), (["slightly_behind"], True), (["best", "slightly_behind"], False)],
)
def test_rows_are_requested_only_if_they_could_change_choice(recommend, interpretable, expected):
    report = recommend(["best", "slightly_behind"], interpretable, margin=0.0055)
    assert (report.result.required_rows is not None) == expected


def test_small_sample_is_undecided(make_predictions):
    outputs = {"A": flip_labels((0, 20))[:200], "B": flip_labels((20, 41))[:200]}
    tradeoff = Tradeoff(ComparisonData(test=make_predictions(outputs, Y_TRUE[:200])))
    report = describe_recommendation(tradeoff)
    assert not report.is_decided
    assert report.headline.startswith("The data cannot decide")
    assert report.result.required_rows > 200


def test_unbeaten_baseline_comes_first(recommend):
    noise = np.random.default_rng(0).integers(2, size=ROW_COUNT)
    report = recommend(["best", "close"], y_true=noise)
    assert not report.is_decided
    assert report.headline.startswith("No model is shown to beat a constant")


def test_reference_is_kept_without_labels(recommend):
    report = recommend(["best", "close", "uneven"], y_true=None, reference="uneven")
    assert (report.model, report.is_decided) == ("uneven", False)
