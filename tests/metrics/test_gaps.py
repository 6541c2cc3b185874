import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from modeltradeoff.metrics.gaps import (
    GapEstimator,
    PairedLosses,
    compute_pair_alpha,
    estimate_metric,
)
from modeltradeoff.metrics.intervals import estimate_mean
from modeltradeoff.metrics.registry import get_metric


def draw_scores(rng, row_count):
    y_true = rng.integers(2, size=row_count)
    return y_true, {name: expit(y_true + rng.normal(size=row_count)) for name in "AB"}


def test_roc_auc_gap_has_delong_variance(make_predictions):
    y_true, scores = draw_scores(np.random.default_rng(0), 600)
    a, b = (values[y_true == 1, None] > values[y_true == 0] for values in scores.values())
    differences = a.astype(float) - b
    delong = sum(stats.sem(differences.mean(axis=axis)) ** 2 for axis in (0, 1))
    predictions = make_predictions(scores, y_true)
    actual = PairedLosses(predictions, get_metric("roc_auc", 2), "A", "B").estimate_gap()
    assert actual.value == pytest.approx(differences.mean())
    unseen_variance = 2 * (0.5 / min(a.shape)) ** 2
    assert actual.standard_error**2 == pytest.approx(delong + unseen_variance, rel=0.003)


@pytest.mark.parametrize("model_count", [2, 3, 12])
def test_compute_pair_alpha_equals_tukey_for_independent_models(model_count):
    actual = stats.norm.isf(compute_pair_alpha(1 - np.eye(model_count)) / 2)
    expected = stats.studentized_range.ppf(0.95, model_count, np.inf) / np.sqrt(2)
    assert actual == pytest.approx(expected, rel=0.01)


def test_compute_pair_alpha_does_not_count_copies():
    positions = np.array([0.0, 1, 2, 5])
    assert compute_pair_alpha((positions[:, None] - positions) ** 2) == pytest.approx(0.05, rel=0.1)
    assert compute_pair_alpha(np.full((4, 4), np.inf)) == 0.05 / 6


def test_compute_pair_alpha_survives_a_huge_variance():
    def build_variances(largest):
        variances = np.array([1, 1, 1, largest])
        return (variances[:, None] + variances) * (1 - np.eye(4))

    expected = compute_pair_alpha(build_variances(1e4))
    assert compute_pair_alpha(build_variances(1e22)) == pytest.approx(expected, rel=0.15)


def test_simultaneous_intervals_are_antisymmetric_and_wider(make_predictions):
    rng = np.random.default_rng(0)
    y_true = rng.normal(size=300)
    outputs = {name: y_true + rng.normal(size=300) for name in "ABC"}
    predictions = make_predictions(outputs, y_true, task="regression")
    estimator = GapEstimator(predictions, get_metric("mse", None), list(outputs.values()))
    actual = estimator.compute_simultaneous_intervals([2, 0, 1])
    for pair in [(0, 1), (1, 0), (0, 2)]:
        expected = estimator.estimate_gap(*pair).get_interval(0.019)
        assert vars(actual[pair]) == pytest.approx(vars(expected), rel=0.03)


def test_estimate_gap_in_a_subset_equals_mean_of_row_differences(make_predictions):
    rng = np.random.default_rng(0)
    y_true, a, b = rng.integers(2, size=(3, 2000))
    entity_ids = np.arange(2000) // 2
    predictions = make_predictions({"A": a, "B": b}, y_true, entity_ids=entity_ids)
    losses = PairedLosses(predictions, get_metric("accuracy", 2), "A", "B")
    mask = np.arange(2000) < 600
    differences = (b != y_true).astype(int) - (a != y_true)
    assert losses.differences.tolist() == differences.tolist()
    expected = estimate_mean(differences[mask], None, entity_ids[mask], event_size=1)
    actual = losses.estimate_gap(mask)
    assert vars(actual.get_interval()) == pytest.approx(vars(expected.get_interval()), abs=2e-4)
    assert losses.estimate_gap(np.zeros(2000, bool)).get_p_value_above(0) == 1


@pytest.mark.parametrize("subset_rows", [100, 500, 1000])
def test_estimate_gap_in_a_subset_has_the_simulated_variance_for_roc_auc(
    make_predictions, subset_rows
):
    rng = np.random.default_rng(0)
    estimates = []
    for _ in range(250):
        y_true, scores = draw_scores(rng, 1000)
        losses = PairedLosses(make_predictions(scores, y_true), get_metric("roc_auc", 2), "A", "B")
        estimates.append(losses.estimate_gap(np.arange(1000) < subset_rows))
    expected = np.std([estimate.value for estimate in estimates])
    actual = np.mean([estimate.standard_error for estimate in estimates])
    assert 0.9 * expected < actual < 1.2 * expected


def test_estimate_metric_stays_within_bounds(make_predictions):
    y_true = np.arange(20) % 2
    predictions = make_predictions({"A": y_true * 1.0}, y_true)
    actual = estimate_metric(predictions, get_metric("roc_auc", 2), y_true * 1.0)
    assert actual.low < 0.9 and actual.value == actual.high == 1


def test_simultaneous_intervals_use_the_covariance_of_row_losses(make_predictions):
    rng = np.random.default_rng(0)
    y_true = np.zeros(2000)
    errors = rng.random((4, 2000)) * np.array([[1], [1], [3], [9]])
    predictions = make_predictions({"A": y_true}, y_true, task="regression")
    estimator = GapEstimator(predictions, get_metric("mae", None), list(errors))
    alpha = compute_pair_alpha(stats.sem(errors[:, None] - errors, axis=2) ** 2)
    actual = estimator.compute_simultaneous_intervals(range(4))[3, 1]
    assert vars(actual) == pytest.approx(vars(estimator.estimate_gap(3, 1).get_interval(alpha)))


def test_accuracy_estimate_has_wilson_interval(make_predictions):
    y_true = np.arange(1000) % 2
    predictions = make_predictions({"A": y_true ^ (np.arange(1000) < 200)}, y_true)
    actual = estimate_metric(predictions, get_metric("accuracy", 2), predictions["A"].labels)
    expected = stats.binomtest(800, 1000).proportion_ci(method="wilson")
    assert actual.value == pytest.approx(0.8)
    assert (actual.low, actual.high) == pytest.approx(expected, abs=1e-4)
