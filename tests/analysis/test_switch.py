import numpy as np
import pytest
from fairlearn.metrics import false_negative_rate, false_positive_rate

from modeltradeoff.analysis.switch import build_group_masks, compute_switch
from modeltradeoff.metrics.intervals import estimate_mean

FIVE_CLASSES = tuple("abcde")


def compute_table(predictions, columns=()):
    table = compute_switch(predictions, "A", "B", build_group_masks(predictions, columns))
    return table.set_index(["group", "error"])


@pytest.mark.parametrize(
    ("error", "true_label", "function", "classes"),
    [
        ("false positive", 0, false_positive_rate, ("no", "yes")),
        ("false negative", 1, false_negative_rate, ("yes", "no")),
    ],
)
def test_error_rates_equal_fairlearn(make_predictions, loans, error, true_label, function, classes):
    rng = np.random.default_rng(0)
    weights = rng.lognormal(size=len(loans))
    entity_ids = np.arange(len(loans)) // 5
    predictions = make_predictions(
        {"A": loans.C, "B": loans.B},
        loans.Y,
        groups=loans[["housing"]],
        sample_weight=weights,
        entity_ids=entity_ids,
    )
    actual = compute_table(predictions, ["housing"]).loc["rent", error]
    renters = loans[loans.housing == "rent"]
    expected = [function(renters.Y, renters[m], sample_weight=weights[renters.index]) for m in "CB"]
    assert [actual.old, actual.new] == pytest.approx(expected)
    assert actual.change == pytest.approx(expected[1] - expected[0])
    at_risk = renters[true_label == renters.Y]
    differences = (true_label != at_risk.B).astype(int) - (true_label != at_risk.C)
    assert (actual.rows, actual.group_rows) == (len(at_risk), len(renters))
    assert (actual.gain, actual.lose) == ((differences < 0).sum(), (differences > 0).sum())
    rows = at_risk.index
    interval = estimate_mean(differences, weights[rows], entity_ids[rows]).get_interval()
    assert (actual.low, actual.high) == pytest.approx((interval.low, interval.high))
    assert (actual.true_class, actual.predicted_class) == classes
    assert (actual.by, actual.kind, actual.unit) == ("housing", "error", "rate")


def test_interval_holds_the_change_and_is_possible(make_predictions):
    old, new = np.random.default_rng(0).integers(2, size=(2, 60))
    masks = {("first", str(count)): np.arange(60) < count for count in range(1, 30)}
    table = compute_switch(make_predictions({"A": old, "B": new}), "A", "B", masks)
    assert (table["low"].min(), table["high"].max()) == (-1, 1)
    assert ((table["low"] < table["change"]) | (table["change"] == -1)).all()
    assert (table["change"] <= table["high"]).all()
    assert set(table["error"]) == {"predicted yes"}


def test_group_with_no_row_at_risk_has_no_rate(make_predictions):
    table = compute_table(make_predictions({"A": [0, 1], "B": [1, 1]}, [1, 1]))
    actual = table.loc["rows", "false positive"]
    assert actual.rows == 0 and actual[["old", "new", "change", "low", "high"]].isna().all()


def test_every_changed_class_is_reported_without_labels(make_predictions):
    old = np.arange(500) % 5
    outputs = {"A": old, "B": np.where(old == 0, 3, old)}
    actual = compute_table(make_predictions(outputs, classes=FIVE_CLASSES)).loc["rows"]
    assert actual["change"].to_dict() == pytest.approx({"predicted a": -0.2, "predicted d": 0.2})
    assert actual["predicted_class"].tolist() == ["a", "d"] and actual["true_class"].isna().all()
    unchanged = compute_table(make_predictions({"A": old, "B": old}, classes=FIVE_CLASSES))
    assert unchanged["change"].tolist() == [0] * 5


def test_every_changed_class_is_reported_with_labels(make_predictions):
    y_true = np.arange(500) % 5
    outputs = {"A": y_true, "B": np.where(y_true == 0, 3, y_true)}
    actual = compute_table(make_predictions(outputs, y_true, classes=FIVE_CLASSES)).loc["rows"]
    assert actual["change"].to_dict() == pytest.approx(
        {
            "wrong class": 0.2,
            "missed a": 1,
            "wrongly predicted a": 0,
            "missed d": 0,
            "wrongly predicted d": 0.25,
        }
    )
    assert actual.loc["missed a", "true_class"] == "a"
    assert actual.loc["wrongly predicted d", "predicted_class"] == "d"


def test_regression_reports_values_and_errors(make_predictions):
    outputs = {"A": [10, 7, 8, 10], "B": [12, 10, 9, 15]}
    predictions = make_predictions(outputs, [10] * 4, task="regression", tolerance=2.0)
    actual = compute_table(predictions).loc["rows"]
    assert actual[["old", "new", "gain", "lose", "unit"]].T.to_dict("list") == {
        "mean prediction": [8.75, 11.5, 0, 3, "value"],
        "mean absolute error": [1.25, 2.0, 1, 2, "value"],
        "too high": [0, 0.5, 0, 2, "rate"],
        "too low": [0.5, 0, 2, 0, "rate"],
    }
    expected = estimate_mean([2, 3, 1, 5], event_size=(39 / 4) ** 0.5).get_interval()
    assert actual.loc["mean prediction", "high"] == pytest.approx(expected.high)
    unlabelled = compute_table(make_predictions(outputs, task="regression"))
    assert unlabelled["kind"].tolist() == ["mean_prediction"]
