import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fair
from sklearn.metrics import zero_one_loss

from modeltradeoff import InputError
from modeltradeoff.analysis.disparity import compute_group_rates, divide_intervals
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.metrics.intervals import Interval, estimate_rate


@pytest.fixture(scope="module")
def sample():
    rng = np.random.default_rng(0)
    row_count = 20_000
    groups = pd.DataFrame(
        {"sex": rng.choice(["f", "m"], row_count), "area": rng.choice(list("xyz"), row_count)}
    )
    is_male = (groups["sex"] == "m").to_numpy()
    signal = rng.normal(size=row_count) + 0.4 * is_male
    y_true = (signal + rng.normal(size=row_count) > 0.5).astype(int)
    outputs = {
        "exact": (signal > 0.5).astype(int),
        "fairer": (signal + np.where(is_male, -0.04, 0.04) > 0.5).astype(int),
        "blind": rng.integers(2, size=row_count),
    }
    return outputs, y_true, groups, rng.uniform(0.2, 3, row_count)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize("columns", [["sex"], ["sex", "area"]])
def test_rates_equal_fairlearn(make_predictions, sample, columns, is_weighted):
    outputs, y_true, groups, weights = sample
    weights = weights if is_weighted else None
    predictions = make_predictions(outputs, y_true, groups=groups, sample_weight=weights)
    table = compute_group_rates(predictions, columns)
    actual = table[(table["model"] == "exact") & (table["by"] == " × ".join(columns))]
    functions = {
        "selection_rate": fair.selection_rate,
        "error_rate": zero_one_loss,
        "false_positive_rate": fair.false_positive_rate,
        "false_negative_rate": fair.false_negative_rate,
    }
    expected = fair.MetricFrame(
        metrics=functions,
        y_true=y_true,
        y_pred=outputs["exact"],
        sensitive_features=groups[columns],
        sample_params={name: {"sample_weight": weights} for name in functions},
    )
    np.testing.assert_allclose(actual[list(functions)], expected.by_group[list(functions)])
    assert actual["impact_ratio"].min() == pytest.approx(expected.ratio()["selection_rate"])
    assert actual["rows"].tolist() == groups.groupby(columns).size().tolist()


def test_least_disparate_model_is_among_tied_models(make_predictions, sample):
    outputs, y_true, groups, _ = sample
    data = ComparisonData(test=make_predictions(outputs, y_true, groups=groups))
    summary = Tradeoff(data).get_disparity("sex").summary.set_index("model")
    assert summary["impact_ratio"].idxmax() == "blind"
    assert summary["is_least_disparate"].to_dict() == {
        "exact": False,
        "fairer": True,
        "blind": False,
    }
    assert summary.loc["exact", ["group", "highest_group"]].tolist() == ["f", "m"]


def test_ratio_interval_covers_true_ratio():
    rng = np.random.default_rng(0)
    intervals = [
        divide_intervals(
            estimate_rate(rng.random(150) < 0.1).get_interval(),
            estimate_rate(rng.random(300) < 0.4).get_interval(),
        )
        for _ in range(1000)
    ]
    coverage = np.mean([interval.low <= 0.25 <= interval.high for interval in intervals])
    assert 0.93 <= coverage <= 0.975


def test_regression_selects_rows_above_median(make_predictions):
    values = np.arange(40.0)
    groups = {"sex": ["f"] * 25 + ["m"] * 15}
    predictions = make_predictions({"A": values}, values + 2, task="regression", groups=groups)
    columns = ["selection_rate", "impact_ratio", "mean_prediction", "mean_absolute_error"]
    actual = compute_group_rates(predictions, ["sex"])[columns]
    np.testing.assert_allclose(actual, [[0.2, 0.2, 12, 2], [1, 1, 32, 2]])


def test_many_classes_get_a_rate_each(make_predictions):
    labels = np.repeat([0, 1, 2, 0], [10, 5, 5, 20])
    groups = {"sex": ["f"] * 20 + ["m"] * 20}
    predictions = make_predictions({"A": labels}, groups=groups, classes=("a", "b", "c"))
    table = compute_group_rates(predictions, ["sex"]).set_index(["selected_class", "group"])
    assert table["impact_ratio"].tolist() == [0.5, 1, 1, 0, 1, 0]


def test_missing_groups_raise(make_predictions):
    with pytest.raises(InputError, match="needs a group column"):
        compute_group_rates(make_predictions({"A": [0, 1]}), [])


def test_authors_adult_ratios(authors):
    from modeltradeoff.io.from_files import build_data_from_files

    data = build_data_from_files(authors / "Adult_testdata_and_prediction.csv", groups=["sex"])
    ratios = Tradeoff(data).get_disparity().summary.set_index("model")["impact_ratio"]
    assert ratios[["LR", "SLIM"]].round(2).tolist() == [0.31, 0.24]


def test_ratio_interval_combines_log_distances():
    numerator = Interval(0.2, 0.2 * np.exp(-0.3), 0.2 * np.exp(0.5))
    denominator = Interval(0.4, 0.4 * np.exp(-1.2), 0.4 * np.exp(0.4))
    actual = divide_intervals(numerator, denominator)
    expected = 0.5 * np.exp([0, -0.5, 1.3])
    assert [actual.value, actual.low, actual.high] == pytest.approx(expected)


def test_ratio_interval_of_zero_rate_divides_limits():
    numerator = Interval(0.0, 0.0, 0.1)
    assert divide_intervals(numerator, Interval(0.4, 0.2, 0.8)) == Interval(0, 0, 0.5)
    actual = divide_intervals(Interval(0.2, 0.1, 0.3), Interval(0.4, 0.0, 0.8))
    assert actual == Interval(0.5, 0.125, np.inf)
