import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize, rosen, rosen_der
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import log_loss

from modeltradeoff.analysis.subgroups import dense_learners
from modeltradeoff.analysis.subgroups.dense_learners import (
    _compute_loss,
    _search_line,
    build_design_matrix,
    fit_linear_model,
    fit_network,
    minimize_lbfgs,
)

FEATURES = np.random.default_rng(0).normal(size=(1000, 3))
DESIGN = np.column_stack([np.ones(1000), FEATURES]).astype(np.float32)
VALUES = FEATURES @ [1, -2, 0] + 0.5 + np.random.default_rng(1).normal(size=1000)


def test_logistic_regression_equals_scikit_learn():
    expected = LogisticRegression(C=1 / 5, tol=1e-8).fit(FEATURES, VALUES > 0)
    actual = fit_linear_model(DESIGN, VALUES > 0, 5, is_binary=True)
    np.testing.assert_allclose(actual, np.append(expected.intercept_, expected.coef_), atol=2e-3)


def test_ridge_regression_equals_scikit_learn():
    expected = Ridge(50).fit(FEATURES, VALUES)
    actual = fit_linear_model(DESIGN, VALUES, 50, is_binary=False)
    np.testing.assert_allclose(actual, np.append(expected.intercept_, expected.coef_), atol=1e-3)


def test_network_learns_a_curved_boundary():
    labels = FEATURES[:, 0] ** 2 + FEATURES[:, 1] ** 2 > 1.4
    predict_scores = fit_network(DESIGN[:700], labels[:700], 0.03, is_binary=True)
    assert np.mean((predict_scores(DESIGN[700:]) > 0) == labels[700:]) > 0.96


def test_minimize_lbfgs_solves_rosenbrock():
    actual = minimize_lbfgs(lambda point: (rosen(point), rosen_der(point)), np.zeros(3))
    np.testing.assert_allclose(actual, 1, atol=1e-3)


def test_lbfgs_needs_about_as_few_evaluations_as_scipy():
    scales = np.geomspace(100, 1e4, 30)
    losses = []

    def compute_objective(point):
        losses.append(0.5 * scales @ (point - 1) ** 2)
        return losses[-1], scales * (point - 1)

    minimize_lbfgs(compute_objective, np.zeros(30))
    actual = min(losses[:40])
    options = {"maxcor": 8, "maxfun": 30}
    expected = minimize(
        compute_objective, np.zeros(30), jac=True, method="L-BFGS-B", options=options
    )
    assert actual < expected.fun


def test_line_search_halves_step_until_loss_falls():
    def compute_objective(point):
        return float(point @ point), 2 * point

    start = np.ones(1)
    assert _search_line(compute_objective, start, 1.0, 2 * start, -24 * start)[0] == -0.5
    assert _search_line(compute_objective, start, 1.0, 2 * start, -2 * start)[0] == 0
    assert _search_line(compute_objective, start, 1.0, 2 * start, start)[0] is start


def test_losses_equal_scikit_learn():
    scores = 3 * FEATURES[:, 0]
    expected = log_loss(VALUES > 0, expit(scores), normalize=False)
    assert _compute_loss(scores, VALUES > 0, True)[0] == pytest.approx(expected)
    assert _compute_loss(scores, VALUES, False)[0] == pytest.approx(sum((scores - VALUES) ** 2) / 2)


@pytest.mark.parametrize("is_binary", [True, False])
def test_network_gradient_equals_finite_differences(monkeypatch, is_binary):
    calls = []
    monkeypatch.setattr(
        dense_learners, "minimize_lbfgs", lambda *arguments: calls.append(arguments)
    )
    fit_network(DESIGN[:20], VALUES[:20] > 0, 0.7, is_binary=is_binary)
    [(compute_objective, initial_params)] = calls
    params = initial_params.astype(float)
    expected = approx_fprime(params, lambda point: compute_objective(point)[0])
    np.testing.assert_allclose(compute_objective(params)[1], expected, atol=1e-4)
    # Glorot's bound for 4 inputs and 12 hidden units.
    assert [params.min(), params.max()] == pytest.approx([-0.612, 0.612], abs=0.04)


def test_design_matrix_is_scaled_by_real_rows():
    matrix = np.array([[1, 5, 0], [5, 5, 1], [np.nan, 5, 1], [9, 7, 2]])
    actual = build_design_matrix(matrix, np.array([True, True, False]), 3)
    expected = [[1, 1, 1, 1], [-1, 1, 0, 3], [0, 0, 1, 0], [0, 0, 0, 2], [0, 1, 1, 0], [1, 0, 0, 0]]
    np.testing.assert_array_equal(actual.T, expected)


@pytest.mark.parametrize(("level_count", "expected"), [(50, 50), (200, 96), (500, 0)])
def test_design_matrix_has_only_frequent_levels(level_count, expected):
    matrix = np.arange(1000.0)[:, None] % level_count
    assert build_design_matrix(matrix, np.array([False]), 1000).shape == (1000, 1 + expected)


def test_linear_objective_has_its_gradient(monkeypatch):
    objectives = []

    def record_objective(compute_objective, params, loss, gradient, direction):
        objectives.append(compute_objective)
        return params, loss, gradient

    monkeypatch.setattr(dense_learners, "_search_line", record_objective)
    fit_linear_model(DESIGN[:20].astype(float), VALUES[:20] > 0, 5, is_binary=True)
    [compute_objective] = objectives
    coefficients = np.array([0.3, -1.2, 0.7, 2.5])
    expected = approx_fprime(coefficients, lambda point: compute_objective(point)[0])
    np.testing.assert_allclose(compute_objective(coefficients)[1], expected, atol=1e-4)
