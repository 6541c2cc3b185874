"""A linear model and a small network on a dense design matrix, in NumPy alone.

Importing scikit-learn takes longer than a whole search, so the search does not use it.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

type Predictor = Callable[[np.ndarray], np.ndarray]
type Objective = Callable[[np.ndarray], tuple[float, np.ndarray]]

_MAX_NEWTON_STEPS = 20
_MIN_LOSS_DECREASE = 0.01
# Keeps the intercept finite when the targets have one class.
_INTERCEPT_PENALTY = 0.01
_HIDDEN_UNITS = 12
_LBFGS_STEPS = 80
_LBFGS_MEMORY = 8
_MAX_STEP_HALVINGS = 12
_MAX_ONE_HOT_COLUMNS = 96
_MIN_LEVEL_FRACTION = 0.003


def compute_sigmoid(scores: np.ndarray) -> np.ndarray:
    """Return the probabilities for these log-odds, without overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * scores)


def build_design_matrix(matrix: np.ndarray, is_ordered: np.ndarray, real_count: int) -> np.ndarray:
    """Return a constant, standardized numbers, and indicators of frequent levels and of NaN.

    Means, scales and frequencies come from the first `real_count` rows.
    """
    columns = [np.ones(len(matrix))]
    levels = []
    for feature_index, column in enumerate(matrix.T):
        real_values = column[:real_count]
        non_missing = real_values[~np.isnan(real_values)]
        if not is_ordered[feature_index]:
            values, counts = np.unique(non_missing, return_counts=True)
            levels += [(-n, feature_index, value) for n, value in zip(counts, values, strict=True)]
        elif len(non_missing):
            standardized = (column - non_missing.mean()) / (non_missing.std() or 1)
            columns.append(np.where(np.isnan(column), 0, standardized))
            if len(non_missing) < real_count:
                columns.append(np.isnan(column))
    for negative_count, feature_index, value in sorted(levels)[:_MAX_ONE_HOT_COLUMNS]:
        if -negative_count >= _MIN_LEVEL_FRACTION * real_count:
            columns.append(matrix[:, feature_index] == value)
    return np.array(columns, dtype=np.float32).T


def fit_linear_model(
    design: np.ndarray, targets: np.ndarray, l2_penalty: float, *, is_binary: bool
) -> np.ndarray:
    """Return the coefficients of a logistic or a ridge regression, by Newton's method.

    The first column of `design` is the constant, which is hardly penalized.
    """
    penalties = np.full(design.shape[1], float(l2_penalty))
    penalties[0] = _INTERCEPT_PENALTY

    def compute_objective(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
        scores = design @ coefficients.astype(design.dtype)
        loss, residuals = _compute_loss(scores, targets, is_binary)
        gradient = residuals @ design + penalties * coefficients
        return loss + 0.5 * penalties @ coefficients**2, gradient

    targets = targets.astype(design.dtype)
    coefficients = np.zeros(design.shape[1])
    loss, gradient = compute_objective(coefficients)
    for _ in range(_MAX_NEWTON_STEPS if is_binary else 1):
        scaled = design
        if is_binary:
            probabilities = compute_sigmoid(design @ coefficients.astype(design.dtype))
            scaled = design * np.sqrt(probabilities * (1 - probabilities))[:, None]
        hessian = scaled.T @ scaled + np.diag(penalties)
        # Rounding in float32 can make the Hessian of collinear columns indefinite.
        hessian[np.diag_indices_from(hessian)] *= 1 + 1e-5
        direction = -np.linalg.solve(hessian, gradient)
        previous_loss = loss
        coefficients, loss, gradient = _search_line(
            compute_objective, coefficients, loss, gradient, direction
        )
        if previous_loss - loss < _MIN_LOSS_DECREASE:
            break
    return coefficients


def fit_network(
    design: np.ndarray, targets: np.ndarray, l2_penalty: float, *, is_binary: bool
) -> Predictor:
    """Fit one hidden layer of tanh units by L-BFGS, and return its scoring function."""
    input_count = design.shape[1]
    hidden_size = _HIDDEN_UNITS * input_count
    targets = targets.astype(np.float32)

    def compute_layers(params: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        activations = np.tanh(params[:hidden_size].reshape(_HIDDEN_UNITS, -1) @ rows.T)
        return activations, params[hidden_size:-1] @ activations + params[-1]

    def compute_objective(params: np.ndarray) -> tuple[float, np.ndarray]:
        activations, scores = compute_layers(params, design)
        loss, residuals = _compute_loss(scores, targets, is_binary)
        gradient = l2_penalty * params
        gradient[hidden_size:-1] += activations @ residuals
        gradient[-1] += residuals.sum()
        hidden_gradient = ((1 - activations * activations) * residuals) @ design
        gradient[:hidden_size] += (hidden_gradient * params[hidden_size:-1, None]).ravel()
        return loss + 0.5 * l2_penalty * float(params @ params), gradient

    bound = np.sqrt(6 / (input_count + _HIDDEN_UNITS))
    initial_params = np.random.default_rng(0).uniform(
        -bound, bound, hidden_size + _HIDDEN_UNITS + 1
    )
    fitted_params = minimize_lbfgs(compute_objective, initial_params.astype(np.float32))
    return lambda rows: compute_layers(fitted_params, rows)[1]


def minimize_lbfgs(compute_objective: Objective, params: np.ndarray) -> np.ndarray:
    """Return `params` after a fixed number of L-BFGS steps on a loss and its gradient."""
    loss, gradient = compute_objective(params)
    history: deque[tuple[np.ndarray, np.ndarray, float]] = deque(maxlen=_LBFGS_MEMORY)
    scale = 1 / max(float(np.linalg.norm(gradient)), 1.0)
    for _ in range(_LBFGS_STEPS):
        direction = -gradient
        projections = []
        for step, change, curvature in reversed(history):
            projections.append(step @ direction / curvature)
            direction -= projections[-1] * change
        direction *= scale
        for step, change, curvature in history:
            direction += (projections.pop() - change @ direction / curvature) * step
        new_params, loss, new_gradient = _search_line(
            compute_objective, params, loss, gradient, direction
        )
        if new_params is params:
            break
        step = new_params - params
        change = new_gradient - gradient
        curvature = float(step @ change)
        if curvature > 1e-10:
            history.append((step, change, curvature))
            scale = curvature / float(change @ change)
        params = new_params
        gradient = new_gradient
    return params


def _search_line(
    compute_objective: Objective,
    params: np.ndarray,
    loss: float,
    gradient: np.ndarray,
    direction: np.ndarray,
) -> tuple[np.ndarray, float, np.ndarray]:
    """Halve the step until the loss falls. Return the arguments unchanged if it never does."""
    for halving_count in range(_MAX_STEP_HALVINGS):
        new_params = params + direction / 2**halving_count
        new_loss, new_gradient = compute_objective(new_params)
        if new_loss < loss:
            return new_params, new_loss, new_gradient
    return params, loss, gradient


def _compute_loss(
    scores: np.ndarray, targets: np.ndarray, is_binary: bool
) -> tuple[float, np.ndarray]:
    """Return the summed log loss or half squared error, and its gradient by `scores`."""
    if not is_binary:
        residuals = scores - targets
        return 0.5 * float(residuals @ residuals), residuals
    # The cap keeps the exponential out of the slow subnormal range.
    softplus = np.maximum(scores, 0) + np.log(1 + np.exp(-np.minimum(np.abs(scores), 30)))
    loss = (softplus - targets * scores).sum(dtype=np.float64)
    return float(loss), compute_sigmoid(scores) - targets
