import numpy as np
import pytest
from scipy.special import expit
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from statsmodels.stats.proportion import proportion_confint

from modeltradeoff.analysis.curves import CURVE_KINDS, compute_curves, list_curve_kinds
from modeltradeoff.errors import InputError


@pytest.fixture(scope="module")
def weighted(make_predictions):
    rng = np.random.default_rng(0)
    scores = expit(2 * rng.normal(size=20_000) - 4).round(4)
    y_true = rng.random(20_000) < scores
    outputs = {"A": scores, "hard": y_true.astype(int)}
    return make_predictions(outputs, y_true, sample_weight=rng.integers(4, size=20_000) * 1.0)


def test_roc_points_lie_on_scikit_learns_curve(weighted):
    actual = compute_curves(weighted, "roc")
    arguments = (weighted.y_true, weighted["A"].values)
    *expected, thresholds = sk.roc_curve(
        *arguments, sample_weight=weighted.sample_weight, drop_intermediate=False
    )
    points = actual[["false_positive_rate", "true_positive_rate"]].to_numpy().T
    assert points == pytest.approx(np.array(expected)[:, np.isin(thresholds, actual["threshold"])])
    assert 150 < len(actual) <= 201
    assert set(zip(actual["model"], actual["class"], strict=True)) == {("A", "yes")}
    expected_area = sk.roc_auc_score(*arguments, sample_weight=weighted.sample_weight)
    assert sk.auc(*points) == pytest.approx(expected_area, abs=1e-3)


def test_threshold_curve_equals_scikit_learn(weighted):
    actual = compute_curves(weighted, "threshold")
    weights = weighted.sample_weight
    for row in actual.iloc[[0, 40, -1]].itertuples():
        y_pred = weighted["A"].values >= row.threshold
        expected = sk.precision_recall_fscore_support(
            weighted.y_true, y_pred, average="binary", sample_weight=weights
        )
        assert (row.precision, row.recall, row.f1) == pytest.approx(expected[:3])
        assert row.selection_rate == pytest.approx(np.average(y_pred, weights=weights))
    columns = ["model", "class", "threshold", "recall", "precision"]
    assert compute_curves(weighted, "precision_recall").equals(actual[columns])


@pytest.mark.parametrize(("row_count", "expected"), [(5, [5]), (35, [10, 20, 35]), (20, [10, 20])])
def test_points_and_bins_rest_on_ten_rows(make_predictions, row_count, expected):
    predictions = make_predictions({"A": np.linspace(0, 1, row_count)}, np.arange(row_count) % 2)
    selection_rates = compute_curves(predictions, "threshold")["selection_rate"]
    assert (selection_rates * row_count).tolist() == pytest.approx(expected)
    bin_sizes = compute_curves(predictions, "calibration")["rows"]
    assert bin_sizes.sum() == row_count and bin_sizes.min() >= min(10, row_count)


def test_calibration_equals_scikit_learn(make_predictions):
    rng = np.random.default_rng(0)
    scores = rng.random(1280)
    y_true = rng.random(1280) < scores**2
    actual = compute_curves(make_predictions({"A": scores}, y_true), "calibration")
    observed, predicted = calibration_curve(y_true, scores, n_bins=10, strategy="quantile")
    low, high = proportion_confint(observed * 128, 128, method="wilson")
    expected = np.c_[np.full(10, 128), predicted, observed, low, high]
    assert actual.iloc[:, 2:].to_numpy() == pytest.approx(expected)


def test_calibration_of_regressors_is_weighted(make_predictions):
    y_pred = np.arange(20.0)
    weights = 1 + y_pred
    predictions = make_predictions(
        {"A": y_pred}, 2 * y_pred, task="regression", sample_weight=weights
    )
    actual = compute_curves(predictions, "calibration")
    assert actual["predicted"][0] == pytest.approx(6)
    assert actual["observed"].tolist() == pytest.approx(2 * actual["predicted"])
    assert list_curve_kinds(predictions) == ["calibration"]


def test_many_classes_have_a_curve_for_each_present_class(make_predictions):
    rng = np.random.default_rng(0)
    scores = rng.dirichlet([1, 1, 1], 2000)
    y_true = 2 * (rng.random(2000) < scores[:, 2])
    predictions = make_predictions({"A": scores}, y_true, classes=("a", "b", "c"))
    actual = compute_curves(predictions, "roc")
    assert list(actual["class"].unique()) == ["a", "c"]
    area = sk.auc(*actual[actual["class"] == "c"].iloc[:, 3:].to_numpy().T)
    assert area == pytest.approx(sk.roc_auc_score(y_true == 2, scores[:, 2]), abs=1e-3)
    assert list_curve_kinds(predictions) == list(CURVE_KINDS)


@pytest.mark.parametrize(
    ("y_pred", "y_true", "kind", "message"),
    [
        ([0, 1], [0, 1], "roc", "needs class scores"),
        ([0, 1], [0, 1], "calibration", "needs probabilities"),
        ([0.1, 0.9], None, "roc", "true labels"),
        ([0.1, 0.9], [1, 1], "roc", "two classes"),
        ([0.1, 0.9], [0, 1], "lift", "unknown curve 'lift'"),
    ],
)
def test_unavailable_curve_raises(make_predictions, y_pred, y_true, kind, message):
    with pytest.raises(InputError, match=message):
        compute_curves(make_predictions({"A": y_pred}, y_true), kind)


def test_tied_scores_share_a_calibration_bin(make_predictions):
    scores = np.r_[np.zeros(500), np.linspace(0.1, 1, 500)]
    actual = compute_curves(make_predictions({"A": scores}, np.arange(1000) % 2), "calibration")
    assert actual["rows"].tolist() == pytest.approx([500, 100, 100, 100, 100, 100], abs=1)
