import json

import numpy as np
import pandas as pd
import pytest

from modeltradeoff import Comparison, InputError
from modeltradeoff.analysis.check import CheckLimits
from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.report.check import describe_check


@pytest.fixture
def simulate_pair(make_predictions):
    """Return a function that builds a tradeoff in which B is A with some labels flipped."""

    def build_tradeoff(row_count, get_flip_rate, seed=0, base_flip_rate=0.02):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.random((row_count, 3)).round(2), columns=["u", "v", "w"])
        groups = pd.DataFrame({"region": rng.choice(["north", "south", "east"], row_count)})
        y_true = (X["u"] + rng.normal(0, 0.1, row_count) > 0.5).to_numpy()
        labels = (X["u"] > 0.5).to_numpy()
        outputs = {
            "A": labels ^ (rng.random(row_count) < base_flip_rate),
            "B": labels ^ (rng.random(row_count) < np.asarray(get_flip_rate(X.join(groups)))),
        }
        predictions = make_predictions(outputs, y_true, X, groups=groups)
        return Tradeoff(ComparisonData(test=predictions), AnalysisOptions(reference="A"))

    return build_tradeoff


def test_exchangeable_candidate_passes(simulate_pair):
    result = simulate_pair(10_000, lambda table: 0.02).check_candidate("B")
    assert result.status == "pass"
    assert result.group_count == 3


def test_worse_candidate_fails_overall(simulate_pair):
    tradeoff = simulate_pair(5000, lambda table: 0.08)
    result = tradeoff.check_candidate("B", CheckLimits(segment_tolerance=0.9))
    test = tradeoff.data.test
    accuracies = [(test[model].labels == test.y_true).mean() for model in "AB"]
    assert result.status == "fail"
    assert result.defects.empty
    assert [result.reference_value, result.candidate_value] == pytest.approx(accuracies)
    assert result.criteria[0].interval.value == pytest.approx(accuracies[0] - accuracies[1])


def test_candidate_at_margin_is_not_passed(simulate_pair):
    statuses = [
        simulate_pair(600, lambda table: 0.02 + 0.01 / 0.84, seed).check_candidate("B").status
        for seed in range(20)
    ]
    assert statuses.count("undecided") >= 18


def test_better_candidate_fails_on_segment(simulate_pair):
    def get_flip_rate(table):
        return 0.5 * ((table["v"] > 0.8) & (table["w"] < 0.15))

    result = simulate_pair(20_000, get_flip_rate, base_flip_rate=0.03).check_candidate("B")
    assert result.criteria[0].status == "pass"
    assert result.status == "fail"
    assert {"v", "w"} <= set(result.defects["description"].iloc[0].split())


def test_group_fails_only_beyond_tolerance(simulate_pair):
    tradeoff = simulate_pair(9000, lambda table: 0.1 * (table["region"] == "east"), 0, 0.04)
    assert "region = east" in set(tradeoff.check_candidate("B").defects["description"])
    assert tradeoff.check_candidate("B", CheckLimits(segment_tolerance=0.1)).status == "pass"


@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        (CheckLimits(max_flip_rate=0.1), "pass"),
        (CheckLimits(max_flip_rate=0.039), "undecided"),
        (CheckLimits(max_flip_rate=0.01), "fail"),
        (CheckLimits(min_impact_ratio=0.8), "pass"),
        (CheckLimits(min_impact_ratio=0.99), "undecided"),
    ],
)
def test_optional_limits_decide_status(simulate_pair, limits, expected):
    assert simulate_pair(10_000, lambda table: 0.02).check_candidate("B", limits).status == expected


def test_low_impact_ratio_fails(make_predictions):
    labels = np.arange(2000) % np.repeat([4, 2], 1000) == 0
    groups = {"sex": np.repeat(["f", "m"], 1000)}
    data = ComparisonData(test=make_predictions({"A": labels, "B": labels}, labels, groups=groups))
    result = Tradeoff(data).check_candidate("B", CheckLimits(min_impact_ratio=0.8))
    assert [criterion.status for criterion in result.criteria] == ["pass", "fail"]
    assert (result.criteria[1].group, result.criteria[1].interval.value) == ("sex = f", 0.5)


def check_impact_ratio(labels, groups):
    X = pd.DataFrame({"u": np.arange(len(labels)) % 7})
    comparison = Comparison(X, {"A": labels, "B": labels}, labels, groups=groups)
    return comparison.check_candidate("B", min_impact_ratio=0.8).result.criteria[1]


def test_many_equal_groups_do_not_fail_impact_ratio():
    groups = {"branch": [f"b{index % 40}" for index in range(2000)]}
    for seed in range(3):
        labels = np.random.default_rng(seed).random(2000) < 0.3
        assert check_impact_ratio(labels, groups).status == "undecided"


def test_impact_ratio_covers_small_groups_of_many():
    branches = np.repeat([f"b{index}" for index in range(70)], [100] * 69 + [90])
    labels = (np.arange(len(branches)) % 2 == 0) & (branches != "b69")
    actual = check_impact_ratio(labels, {"branch": branches})
    assert (actual.status, actual.group) == ("fail", "branch = b69")


def test_impact_ratio_of_one_group_raises():
    with pytest.raises(InputError, match="needs a group column with two groups"):
        check_impact_ratio(np.arange(100) % 2, {"sex": ["f"] * 100})


def test_impact_ratio_names_class_among_three():
    labels = np.r_[np.arange(300) % 2, np.arange(300) % 3]
    actual = check_impact_ratio(labels, {"sex": np.repeat(["f", "m"], 300)})
    assert actual.group == "sex = f (predicted “class 2”)"


def test_group_contribution_equals_change_of_overall_metric(make_predictions):
    y_true = np.r_[np.arange(200) % 2, np.arange(1800) % 20 == 0]
    is_retired = np.arange(2000) < 200
    predictions = make_predictions(
        {"A": y_true, "B": y_true * ~is_retired},
        y_true,
        groups={"job": np.repeat(["retired", "working", "student"], [200, 1700, 100])},
        sample_weight=np.repeat([1.0, 0.0], [1900, 100]),
    )
    result = Tradeoff(ComparisonData(test=predictions)).check_candidate("B")
    actual = result.defects.set_index("description").loc["job = retired", "contribution"]
    assert actual == pytest.approx(result.reference_value - result.candidate_value)
    assert result.group_count == 2


def test_identical_candidate_passes_at_required_rows(make_predictions):
    def check_rows(row_count):
        y_true = np.arange(row_count) % 2
        predictions = make_predictions({"A": y_true, "B": y_true}, y_true)
        return Tradeoff(ComparisonData(test=predictions)).check_candidate("B").criteria[0]

    required_rows = check_rows(100).required_rows
    assert check_rows(required_rows).status == "pass"
    assert check_rows(required_rows * 3 // 4).status == "undecided"


def test_overall_interval_stays_within_metric_range(make_predictions):
    y_true = np.array([0, 1, 0, 1])
    predictions = make_predictions({"A": y_true, "B": np.array([1, 1, 1, 1])}, y_true)
    actual = Tradeoff(ComparisonData(test=predictions)).check_candidate("B").criteria[0].interval
    assert actual.high == 1


def test_undecided_report_gives_required_rows(simulate_pair):
    tradeoff = simulate_pair(310, lambda table: 0.02)
    report = describe_check(tradeoff.check_candidate("B"), tradeoff.metric)
    content = json.loads(json.dumps(report.to_dict(), allow_nan=False))
    assert content["status"] == "undecided"
    assert content["required_rows"] > 300
    assert f"About {content['required_rows']:,} rows would settle it" in content["reasons"][0]


def test_invalid_check_raises(simulate_pair):
    with pytest.raises(InputError, match=r"max_flip_rate must be in \[0, 1\); got 5"):
        CheckLimits(max_flip_rate=5)
    with pytest.raises(InputError, match="candidate must differ from reference"):
        simulate_pair(100, lambda table: 0).check_candidate("A")
