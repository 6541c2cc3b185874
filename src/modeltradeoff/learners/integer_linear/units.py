"""The unit in which each column earns points.

One point per unit of a column in the tens of thousands would overshoot any target, so the best
integer weight would be 0. On a tiny column it would be huge, and the penalty would remove it.
"""

import numpy as np

# The largest standard deviation of a 0/1 column, with an allowance for rounding.
_MAX_SPREAD = 0.5 + 1e-9


def choose_units(
    X: np.ndarray, sample_weight: np.ndarray, is_binary: np.ndarray, score_scale: float
) -> np.ndarray:
    """Return powers of ten at which a point spreads the scores by at most half of `score_scale`.

    A unit is below 1 only for a column that is not 0/1 and has a standard deviation below 0.05.
    """
    if is_binary.all() and score_scale >= 1:
        return np.ones(X.shape[1])
    spreads = compute_spread(X, sample_weight)
    is_constant = np.ptp(X[sample_weight > 0], axis=0) == 0
    exponents = np.log10(np.where(is_constant, 1, spreads / _MAX_SPREAD))
    min_exponents = np.where(is_binary, 0, np.minimum(np.ceil(exponents), 0))
    exponents = np.maximum(np.ceil(exponents - np.log10(score_scale)), min_exponents)
    return np.where(is_constant, 1, 10.0**exponents)


def compute_spread(values: np.ndarray, sample_weight: np.ndarray) -> np.ndarray:
    """Return the weighted standard deviation along the first axis."""
    deviations = values - np.average(values, axis=0, weights=sample_weight)
    return np.sqrt(np.average(deviations**2, axis=0, weights=sample_weight))
