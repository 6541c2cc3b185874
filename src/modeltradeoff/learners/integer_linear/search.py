"""Local search for integer weights that minimize a convex loss plus `alpha` times their L1 norm."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky

from modeltradeoff.learners.integer_linear.losses import Loss

_MAX_ROUNDS = 40
_MAX_MOVES_PER_ROUND = 40
_MAX_ACTIVE_COLUMNS = 150
_MAX_NEWTON_STEPS = 20


@dataclass(frozen=True, eq=False)
class Solution:
    """Integer-valued weights, their intercept, and the penalized loss."""

    objective: float
    weights: np.ndarray
    intercept: float


def search_weights(
    X: np.ndarray,
    loss: Loss,
    alpha: float,
    *,
    relaxed_weights: np.ndarray,
    relaxed_intercept: float,
) -> Solution:
    """Return the best solution found. It is never worse than rounding `relaxed_weights`."""
    X = np.asfortranarray(X)
    _, curvatures = loss.compute_derivatives(X @ relaxed_weights + relaxed_intercept)
    hessian, means = _compute_hessian(X, curvatures)
    initial_weights = [
        np.round(relaxed_weights),
        _round_sequentially(relaxed_weights, hessian),
        np.zeros(len(relaxed_weights)),
    ]
    solutions = [
        _optimize_intercept(X, loss, alpha, weights, relaxed_intercept + shift)
        for weights in initial_weights
        for shift in (0, means @ (relaxed_weights - weights))
    ]
    best = min(solutions, key=lambda solution: solution.objective)
    for _ in range(_MAX_ROUNDS):
        previous_objective = best.objective
        best = _apply_moves(X, loss, alpha, best, np.diag(hessian))
        # A gain of less than a ten-thousandth is not worth another round.
        if best.objective > previous_objective * (1 - 1e-4) - 1e-3:
            break
    return best


def _compute_hessian(X: np.ndarray, curvatures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the Hessian with the intercept profiled out, and the weighted column means."""
    means = curvatures @ X / (curvatures.sum() + 1e-300)
    roots = np.sqrt(curvatures)
    # Column by column, so that no float64 copy of X is made.
    centered = np.empty(X.shape, np.float32, order="F")
    for column, mean in enumerate(means):
        np.multiply(X[:, column] - mean, roots, out=centered[:, column], casting="same_kind")
    return (centered.T @ centered).astype(float), means


def _round_sequentially(weights: np.ndarray, hessian: np.ndarray) -> np.ndarray:
    """Apply Babai's rounding: the weights not yet rounded offset the errors of those that are."""
    ridge = 1e-4 * np.diag(hessian).max() + 1e-6
    order = np.argsort(np.diag(hessian))
    factor = cholesky(hessian[np.ix_(order, order)] + ridge * np.eye(len(order)))
    errors = np.zeros(len(order))
    for i in reversed(range(len(order))):
        weight = weights[order[i]]
        errors[i] = np.round(weight - factor[i] @ errors / factor[i, i]) - weight
    return np.round(weights + errors[np.argsort(order)])


def _optimize_intercept(
    X: np.ndarray, loss: Loss, alpha: float, weights: np.ndarray, intercept: float
) -> Solution:
    scores = X @ weights
    total = loss.compute_total(scores + intercept)
    for _ in range(_MAX_NEWTON_STEPS):
        gradients, curvatures = loss.compute_derivatives(scores + intercept)
        step = gradients.sum() / (curvatures.sum() + 1e-9)
        new_total = loss.compute_total(scores + intercept - step)
        while new_total > total and abs(step) > 1e-6:
            step /= 4
            new_total = loss.compute_total(scores + intercept - step)
        if new_total >= total - 1e-9:
            break
        total = new_total
        intercept -= step
    return Solution(total + alpha * np.abs(weights).sum(), weights, intercept)


def _apply_moves(
    X: np.ndarray, loss: Loss, alpha: float, start: Solution, hessian_diagonal: np.ndarray
) -> Solution:
    """Rank steps of ±1 in one or two weights by a quadratic model, and take those that improve."""
    scores = X @ start.weights + start.intercept
    row_gradients, curvatures = loss.compute_derivatives(scores)
    gradient = row_gradients @ X
    priorities = np.abs(gradient) / np.sqrt(hessian_diagonal + 1e-9)
    active_columns = np.argsort(-priorities, kind="stable")[:_MAX_ACTIVE_COLUMNS]
    hessian, means = _compute_hessian(X[:, active_columns], curvatures)

    # The last step is 0, so that a pair with it changes a single weight.
    steps = np.append(np.repeat([1.0, -1.0], len(active_columns)), 0.0)
    active_indices = np.append(np.tile(np.arange(len(active_columns)), 2), 0)
    columns = active_columns[active_indices]
    interactions = np.outer(steps, steps) * hessian[np.ix_(active_indices, active_indices)]
    penalties = alpha * (np.abs(start.weights[columns] + steps) - np.abs(start.weights[columns]))
    single_changes = steps * gradient[columns] + np.diag(interactions) / 2 + penalties
    pair_changes = np.triu(single_changes[:, None] + single_changes + interactions, 1)
    best_pairs = np.argsort(pair_changes, axis=None, kind="stable")[:_MAX_MOVES_PER_ROUND]

    best = start
    for pair in np.column_stack(np.unravel_index(best_pairs, pair_changes.shape)):
        weights = best.weights.copy()
        np.add.at(weights, columns[pair], steps[pair])
        shift = -steps[pair] @ means[active_indices[pair]]
        new_scores = scores + X[:, columns[pair]] @ steps[pair] + shift
        objective = loss.compute_total(new_scores) + alpha * np.abs(weights).sum()
        if objective < best.objective - 1e-9:
            best = Solution(objective, weights, best.intercept + shift)
            scores = new_scores
    return _optimize_intercept(X, loss, alpha, best.weights, best.intercept)
