from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from modeltradeoff.analysis.subgroups import expected_loss
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.analysis.subgroups.expected_loss import (
    _compute_log_odds,
    _score_correlation,
    estimate_loss_differences,
)
from modeltradeoff.metrics.registry import resolve_metric

ROW_COUNT = 2000


def estimate_differences(make_predictions, compute_outputs, metric, slope=2.0, **fields):
    """Return the estimate, and the features of the real and synthetic rows."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.uniform(-2, 2, (ROW_COUNT, 2)), columns=["u", "v"])
    y_true = rng.random(ROW_COUNT) < expit(slope * X["u"])
    if fields:
        y_true = slope * X["u"] + rng.normal(size=ROW_COUNT)
    predictions = make_predictions(compute_outputs(X["u"], X["v"]), y_true, X, **fields)
    context = SearchContext(predictions)
    differences = estimate_loss_differences(context, "A", "B", resolve_metric(metric, predictions))
    return differences, np.vstack([context.predictions.features, context.rows.synthetic_matrix]).T


def assert_close_to_truth(differences, expected, max_error):
    """Assert that the error is at most `max_error` standard deviations, on both kinds of rows."""
    for part in (slice(ROW_COUNT), slice(ROW_COUNT, None)):
        errors = differences.expected[part] - expected[part]
        assert np.sqrt(np.mean(errors**2)) < max_error * expected.std()


def compute_flipped_labels(u, v):
    return {"A": u > 0, "B": (u > 0) ^ (v > 1)}


def test_label_expectation_is_close_to_truth(make_predictions):
    actual, (u, v) = estimate_differences(make_predictions, compute_flipped_labels, "accuracy")
    assert_close_to_truth(actual, (v > 1) * (2 * expit(2 * np.abs(u)) - 1), 0.25)
    assert actual.reliability == 1
    assert 0.2 < actual.noise_level < 0.25


def test_score_expectation_is_close_to_truth(make_predictions):
    def compute_outputs(u, v):
        return {"A": expit(2 * u), "B": expit(2 * u + 3 * (v > 0))}

    actual, (u, v) = estimate_differences(make_predictions, compute_outputs, "brier")
    outputs = compute_outputs(u, v)
    assert_close_to_truth(actual, (outputs["B"] - outputs["A"]) ** 2, 0.45)
    assert actual.noise_level == 0.2


def test_regression_expectation_is_close_to_truth(make_predictions):
    def compute_outputs(u, v):
        return {"A": 2 * u, "B": 2 * u + 3 * (v > 0)}

    actual, (_, v) = estimate_differences(
        make_predictions, compute_outputs, "mse", task="regression"
    )
    assert_close_to_truth(actual, 9.0 * (v > 0), 0.25)


def test_noise_labels_support_nothing(make_predictions):
    actual, _ = estimate_differences(make_predictions, compute_flipped_labels, "accuracy", slope=0)
    assert actual.noise_level == np.inf


def test_unexplained_disagreement_has_greatest_noise_level(make_predictions):
    def compute_outputs(u, v):
        is_flipped = np.random.default_rng(1).random(ROW_COUNT) < 0.1
        return {"A": (u > 0) ^ is_flipped, "B": (u > 0) ^ is_flipped ^ (v > 1.9)}

    actual, _ = estimate_differences(make_predictions, compute_outputs, "accuracy")
    assert actual.noise_level == pytest.approx(0.75)
    assert actual.reliability < 0.1


def test_identical_models_have_no_expected_difference(make_predictions):
    actual, _ = estimate_differences(make_predictions, lambda u, v: {"A": u > 0, "B": u > 0}, "f1")
    assert not actual.expected.any()


@pytest.mark.parametrize(
    ("fields", "mask", "unit_count"),
    [
        ({}, True, 36),
        ({}, np.arange(36) < 16, 16),
        ({"entity_ids": np.arange(36) // 4}, True, 9),
        ({"sample_weight": 1.0 * (np.arange(36) < 4)}, True, 4),
    ],
)
def test_correlation_score_counts_independent_units(make_predictions, fields, mask, unit_count):
    signs = np.resize([1.0, -1.0], 36)
    predictions = make_predictions({"A": signs > 0}, **fields)
    actual = _score_correlation(predictions, 5 + signs, 3 + 2 * signs, mask)
    assert actual == pytest.approx(np.sqrt(unit_count))


def test_log_odds_are_bounded():
    actual = _compute_log_odds(np.array([0, 0.2, 0.9, 1]))
    np.testing.assert_allclose(actual, [-11, logit(0.2), logit(0.9), 11], atol=1e-3)


@pytest.mark.parametrize(("factor", "expected_factor"), [(0.5, 0.5), (3.0, 1.0), (-1.0, 0.0)])
def test_regression_never_amplifies_scores(make_predictions, monkeypatch, factor, expected_factor):
    differences = np.random.default_rng(0).normal(7, 3, 100)
    deviations = differences - differences.mean()

    def scale_targets(rows, targets):
        return factor * np.append(targets, -targets)[:, None]

    monkeypatch.setattr(expected_loss, "cross_fit_scores", scale_targets)
    context = SimpleNamespace(rows=None, predictions=make_predictions({"A": [0] * 100}))
    actual = expected_loss._regress_on_features(context, differences, differences)
    expected = differences.mean() + expected_factor * np.append(deviations, -deviations)
    np.testing.assert_allclose(actual.expected, expected)
    assert np.isfinite(actual.noise_level) == (factor > 0)


def test_score_expectation_equals_expected_brier_difference(make_predictions, monkeypatch):
    # Each pair of scores occurs with both labels, so the interpolation is exact.
    a, b, rates = np.random.default_rng(0).uniform(0.05, 0.95, (3, 40)).repeat(2, axis=1)
    predictions = make_predictions({"A": a, "B": b}, np.arange(80) % 2)
    context = SimpleNamespace(predictions=predictions, label_scores=logit(rates)[:, None])
    monkeypatch.setattr(expected_loss, "fit_linear_model", lambda *_, **__: np.eye(4)[1])
    metric = resolve_metric("brier", predictions)
    actual = expected_loss._compute_score_expectation(context, "A", "B", metric)
    np.testing.assert_allclose(actual, (b - rates) ** 2 - (a - rates) ** 2)


@pytest.mark.parametrize("has_all_cells", [True, False])
def test_label_expectation_sums_over_outcomes(make_predictions, monkeypatch, has_all_cells):
    rng = np.random.default_rng(0)
    a, b, y_true = rng.integers(2, size=(3, 200))
    if not has_all_cells:
        b = a * b
    observed = 2.5 * (1.0 * (b != y_true) - (a != y_true))
    outputs = dict(zip("AB", np.hstack([[a, b], rng.uniform(0, 0.1, (2, 50))]), strict=True))
    scores = rng.normal(size=250) + np.append(4 * y_true - 2, np.zeros(50))
    context = SimpleNamespace(
        predictions=make_predictions({"A": a, "B": b}, y_true),
        rows=MagicMock(**{"__len__.return_value": 250}),
        label_scores=scores[:, None],
        get_imitation=lambda model, label: outputs[model],
        estimate_outputs=lambda model, label: outputs[model] if label else 1 - outputs[model],
    )
    coefficients = np.array([0.2, 0.9, 0, 0, 0.3, -0.1])
    monkeypatch.setattr(expected_loss, "fit_linear_model", lambda *_, **__: coefficients)
    actual = expected_loss._estimate_from_labels(context, "A", "B", observed)
    a_rates, b_rates = outputs.values()
    a_only, b_only = a_rates * (1 - b_rates), b_rates * (1 - a_rates)
    a_only_rates = expit(0.2 + 0.9 * scores + 0.3 * expected_loss._LABEL_SCALE)
    b_only_rates = expit(0.2 + 0.9 * scores - 0.1 * expected_loss._LABEL_SCALE)
    expected = 2.5 * (a_only * (2 * a_only_rates - 1) - b_only * (2 * b_only_rates - 1))
    np.testing.assert_allclose(actual.expected, expected, atol=1e-12)
    context.rows.compute_reliability.assert_called_once_with(pytest.approx(a_only + b_only))
    variance = np.mean((a_rates * (1 - a_rates) + b_rates * (1 - b_rates))[200:])
    added_noise = expected_loss._IMITATION_NOISE_LEVEL * variance / np.mean(a != b)
    assert actual.noise_level == pytest.approx(expected_loss._BASE_NOISE_LEVEL + added_noise)
