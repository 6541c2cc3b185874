"""Support vector machines with libsvm's algorithm, on merged duplicates and sparse rows."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.learners.distinct import find_distinct_rows, merge_duplicate_rows
from modeltradeoff.learners.pairwise import (
    BLOCK_SIZE,
    KERNELS,
    Kernel,
    add_kernel_sums,
    build_row_blocks,
    compute_norms,
)
from modeltradeoff.learners.parameters import check_integer_ranges, check_non_negative
from modeltradeoff.learners.smo import build_kernel_matrix, solve_dual
from modeltradeoff.learners.sparse_rows import compress_rows, find_common_values
from modeltradeoff.learners.two_class import TwoClassScorer, validate_sample_weight

# The half-width of the tube within which a regression's errors are free, as in scikit-learn.
_EPSILON = 0.1


class _KernelMachine(BaseEstimator):
    def __init__(
        self,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        max_iter: int = -1,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Solve the dual problem.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their targets.
        sample_weight : array-like of shape (n_samples,) or None
            Each row's factor on `C`.

        Returns
        -------
        self
            The fitted estimator.
        """
        fit_path([self], X, y, sample_weight)
        return self

    def _check_params(self) -> None:
        check_non_negative(self, "C")
        check_integer_ranges(self, degree=(0, 100), max_iter=(-1, 2**62))
        if self.C == 0:
            raise InputError("C must be positive; got 0")
        if self.kernel not in KERNELS:
            raise make_unknown_name_error("kernel", self.kernel, KERNELS)
        if not isinstance(self.gamma, str):
            check_non_negative(self, "gamma")
        elif self.gamma not in ("scale", "auto"):
            raise make_unknown_name_error("gamma", self.gamma, ["scale", "auto"])

    def _build_kernel(self, X: np.ndarray, weights: np.ndarray) -> Kernel:
        gamma = self.gamma
        if gamma == "auto":
            gamma = 1 / X.shape[1]
        elif gamma == "scale":
            mean = np.average(X.mean(axis=1), weights=weights)
            variance = np.average(compute_norms(X - mean), weights=weights)
            gamma = 1 / variance if variance else 1.0
        return Kernel(KERNELS.index(self.kernel), float(gamma), int(self.degree))


class KernelSVC(_KernelMachine, TwoClassScorer):
    """A support vector classifier for two classes, which solves the problem of scikit-learn's.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a margin violation.
    kernel : {"rbf", "poly", "linear", "sigmoid"}, default="rbf"
        The kernel function.
    degree : int, default=3
        The degree of the polynomial kernel.
    gamma : float, "scale" or "auto", default="scale"
        The kernel's coefficient. "auto" is 1 / n_features, and "scale" divides that by the
        variance of all entries of `X`.
    max_iter : int, default=-1
        The limit on the solver's iterations, or -1 for none.

    Attributes
    ----------
    converged_ : bool
        False if the solver reached `max_iter`. The predictions are then arbitrary.

    Examples
    --------
    >>> KernelSVC().fit([[0], [0], [1], [1]], ["a", "a", "b", "b"]).predict([[0.9]]).tolist()
    ['b']
    """

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Compute the margin, which is positive for the second class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to score.

        Returns
        -------
        ndarray of shape (n_samples,)
            The margin of each row.
        """
        return compute_scores([self], self._validate_rows(X))[0]

    def _build_dual(self, y: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the variables' targets, lower bounds and upper bounds."""
        if y.min() == y.max():
            raise InputError("sample_weight must be positive for some rows of each class")
        return 2.0 * y - 1, costs * (y - 1), costs * y


class KernelSVR(RegressorMixin, _KernelMachine):
    """A support vector regressor, which solves the problem of scikit-learn's with `epsilon=0.1`.

    Parameters
    ----------
    C : float, default=1.0
        The cost of a unit of error beyond 0.1.
    kernel : {"rbf", "poly", "linear", "sigmoid"}, default="rbf"
        The kernel function.
    degree : int, default=3
        The degree of the polynomial kernel.
    gamma : float, "scale" or "auto", default="scale"
        The kernel's coefficient, as in `KernelSVC`.
    max_iter : int, default=-1
        The limit on the solver's iterations, or -1 for none.

    Attributes
    ----------
    converged_ : bool
        False if the solver reached `max_iter`. The predictions are then arbitrary.

    Examples
    --------
    >>> KernelSVR().fit([[0], [0], [1], [1]], [0, 0, 1, 1]).predict([[1]]).round(1)
    array([0.9])
    """

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the target.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples,)
            The value for each row.
        """
        check_is_fitted(self)
        return compute_scores([self], validate_data(self, X, dtype=float, reset=False))[0]

    def _validate_training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows, targets = validate_data(self, X, y, dtype=float, y_numeric=True)
        return rows, targets.astype(float)

    def _build_dual(self, y: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return the targets and bounds of two variables a row, one for each side of the tube."""
        zeros = np.zeros(len(y))
        targets = np.concatenate([y - _EPSILON, y + _EPSILON])
        return targets, np.concatenate([zeros, -costs]), np.concatenate([costs, zeros])


def fit_path(
    models: Sequence[Any], X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> None:
    """Fit kernel machines that differ only in `C`, on one kernel matrix."""
    for model in models:
        model._check_params()
        rows, targets = model._validate_training_data(X, y)
    weights = validate_sample_weight(sample_weight, rows)
    rows, targets, weights = merge_duplicate_rows(rows, targets, weights)
    rows, targets, weights = rows[weights > 0], targets[weights > 0], weights[weights > 0]
    kernel = models[0]._build_kernel(rows, weights)
    # Only the RBF kernel is unchanged by a translation.
    offsets = find_common_values(rows) if models[0].kernel == "rbf" else np.zeros(rows.shape[1])
    duals = [model._build_dual(targets, model.C * weights) for model in models]
    matrix = build_kernel_matrix(kernel, rows - offsets, len(duals[0][0]) // len(rows))
    for model, dual in zip(models, duals, strict=True):
        solution = solve_dual(matrix, *dual, max_iter=model.max_iter)  # type: ignore[misc]
        coefficients = solution.coefficients.reshape(-1, len(rows)).sum(axis=0)
        model.kernel_ = kernel
        model.offsets_ = offsets
        model.support_ = np.flatnonzero(coefficients)
        model.support_vectors_ = rows[model.support_]
        model.dual_coef_ = coefficients[model.support_]
        model.intercept_ = solution.intercept
        model.n_iter_ = solution.iteration_count
        model.converged_ = solution.is_converged


def compute_scores(models: Sequence[Any], X: ArrayLike) -> np.ndarray:
    """Return a row of margins or values for each of the models that one `fit_path` fitted."""
    support, first_indices = np.unique(
        np.concatenate([model.support_ for model in models]), return_index=True
    )
    offsets = models[0].offsets_
    vectors = np.vstack([model.support_vectors_ for model in models])[first_indices]
    blocks = build_row_blocks(vectors - offsets)
    coefficients = np.zeros((len(models), len(blocks.values), BLOCK_SIZE))
    for model, model_coefficients in zip(models, coefficients, strict=True):
        model_coefficients.flat[np.searchsorted(support, model.support_)] = model.dual_coef_
    rows = np.asarray(X, dtype=float)
    unique_indices, inverse_indices = find_distinct_rows(rows)
    queries = rows[unique_indices] - offsets
    scores = np.outer([model.intercept_ for model in models], np.ones(len(queries)))
    add_kernel_sums(
        models[0].kernel_,
        blocks,
        coefficients,
        compress_rows(queries),
        compute_norms(queries),
        np.empty(BLOCK_SIZE),
        scores,
    )
    return scores[:, inverse_indices]
