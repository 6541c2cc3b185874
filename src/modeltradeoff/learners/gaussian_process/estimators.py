"""Gaussian processes with scikit-learn's default kernel, for many more rows than it can take."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.linalg import LinearOperator, cg
from scipy.special import expit
from sklearn import gaussian_process
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from modeltradeoff.errors import InputError
from modeltradeoff.learners.distinct import find_distinct_rows
from modeltradeoff.learners.gaussian_process.kernel import (
    Block,
    GaussianKernel,
    multiply_symmetric,
)
from modeltradeoff.learners.parameters import check_non_negative
from modeltradeoff.learners.two_class import TwoClassScorer, validate_sample_weight

MAX_REGRESSION_ROWS = 10_000
_MAX_NEWTON_STEPS = 100


class GaussianProcessClassifier(TwoClassScorer):
    """The Laplace approximation, with a logistic link and a fixed RBF kernel of unit length.

    Labels need only the latent mean, which is `decision_function`. Newton's method finds it with
    conjugate gradients, so the kernel is never factorized.

    Attributes
    ----------
    weights_ : ndarray
        The dual coefficient of each distinct training row.

    Examples
    --------
    >>> GaussianProcessClassifier().fit([[0], [1], [5]], [0, 0, 1]).predict([[0.5], [4]])
    array([0, 1])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find the mode of the posterior.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers.
        y : array-like of shape (n_samples,)
            The two classes.
        sample_weight : array-like of shape (n_samples,), optional
            The non-negative weight of each row.

        Returns
        -------
        self
            The fitted model.
        """
        rows, labels = self._validate_training_data(X, y)
        rows, counts, positive_counts = _aggregate_rows(rows, labels, sample_weight)
        self.kernel_ = GaussianKernel(rows)
        counts = counts[self.kernel_.order]
        positive_counts = positive_counts[self.kernel_.order]
        blocks = self.kernel_.build_upper_blocks()

        weights = np.zeros(len(rows))
        latent_means = np.zeros(len(rows))
        for _ in range(_MAX_NEWTON_STEPS):
            probabilities = expit(latent_means)
            gradient = positive_counts - counts * probabilities - weights
            if np.abs(gradient / counts).max() < 1e-4:
                break
            weights += _solve_newton_step(
                blocks, gradient, counts * probabilities * (1 - probabilities)
            )
            latent_means = multiply_symmetric(blocks, weights)
        self.weights_ = weights
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Predict the latent mean.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            A score that is positive where the second class is more likely.
        """
        rows = self._validate_rows(X)
        unique_indices, inverse_indices = find_distinct_rows(rows)
        return self.kernel_.multiply_vector(rows[unique_indices], self.weights_)[inverse_indices]


class GaussianProcessRegressor(RegressorMixin, BaseEstimator):
    """scikit-learn's regressor, with a fixed RBF kernel of unit length and duplicate rows merged.

    Parameters
    ----------
    alpha : float, default=1e-10
        The noise variance of a row of weight 1.

    Attributes
    ----------
    process_ : sklearn.gaussian_process.GaussianProcessRegressor
        The process, fitted to the distinct rows.

    Examples
    --------
    >>> GaussianProcessRegressor().fit([[0], [0], [5]], [1, 3, 7]).predict([[0]]).round(6)
    array([2.])
    """

    def __init__(self, alpha: float = 1e-10) -> None:
        self.alpha = alpha

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Condition the process on the rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers, in at most 10,000 distinct rows.
        y : array-like of shape (n_samples,)
            The target values.
        sample_weight : array-like of shape (n_samples,), optional
            The non-negative weight of each row.

        Returns
        -------
        self
            The fitted model.
        """
        check_non_negative(self, "alpha")
        rows, y_true = validate_data(self, X, y, dtype=float, y_numeric=True)
        rows, counts, sums = _aggregate_rows(rows, y_true.astype(float), sample_weight)
        if len(rows) > MAX_REGRESSION_ROWS:
            raise InputError(
                f"X must have at most {MAX_REGRESSION_ROWS:,} distinct rows for Gaussian process "
                f"regression; got {len(rows):,}"
            )
        # At the time of the paper, the default kernel was not optimized.
        kernel = gaussian_process.kernels.RBF(1.0, "fixed")
        self.process_ = gaussian_process.GaussianProcessRegressor(kernel, alpha=self.alpha / counts)
        self.process_.fit(rows, sums / counts)
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the posterior mean.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The predicted values.
        """
        check_is_fitted(self)
        return self.process_.predict(validate_data(self, X, dtype=float, reset=False))


def _aggregate_rows(
    rows: np.ndarray, y: np.ndarray, sample_weight: ArrayLike | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct rows of positive weight, their weights, and their weighted sums of y."""
    weights = validate_sample_weight(sample_weight, rows)
    unique_indices, inverse_indices = find_distinct_rows(rows)
    counts = np.bincount(inverse_indices, weights)
    sums = np.bincount(inverse_indices, weights * y)
    is_used = counts > 0
    return rows[unique_indices[is_used]], counts[is_used], sums[is_used]


def _solve_newton_step(
    blocks: list[Block], gradient: np.ndarray, curvatures: np.ndarray
) -> np.ndarray:
    roots = np.sqrt(curvatures) + 1e-12

    def multiply_system(vector: np.ndarray) -> np.ndarray:
        return vector + roots * multiply_symmetric(blocks, roots * vector)

    system = LinearOperator((len(roots), len(roots)), multiply_system, dtype=float)
    # The system's eigenvalues are at least 1, so a rough solution is a good step.
    solution, _ = cg(system, gradient / roots, rtol=0.05)
    return roots * solution
