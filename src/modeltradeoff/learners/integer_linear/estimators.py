"""SLIM as a scikit-learn classifier and regressor."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Lasso
from sklearn.utils.validation import check_is_fitted, validate_data

from modeltradeoff.learners.distinct import merge_duplicate_rows
from modeltradeoff.learners.integer_linear.losses import LogisticLoss, SquaredLoss
from modeltradeoff.learners.integer_linear.search import search_weights
from modeltradeoff.learners.integer_linear.units import choose_units, compute_spread
from modeltradeoff.learners.logistic import make_logistic_regression
from modeltradeoff.learners.parameters import check_non_negative
from modeltradeoff.learners.two_class import TwoClassScorer, validate_sample_weight


class _IntegerLinearModel(BaseEstimator):
    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _fit_weights(
        self,
        X: np.ndarray,
        y: np.ndarray,
        sample_weight: np.ndarray,
        relaxation: BaseEstimator,
        loss_type: type[LogisticLoss | SquaredLoss],
        score_scale: float,
    ) -> Self:
        is_binary = ((X == 0) | (X == 1)).all(axis=0)
        self.units_ = choose_units(X, sample_weight, is_binary, score_scale)
        offsets = np.zeros(X.shape[1])
        if not is_binary.all():
            # A column far from 0, such as a year, would keep the relaxation from converging.
            offsets = np.where(is_binary, 0, np.average(X, axis=0, weights=sample_weight))
        if offsets.any() or (self.units_ != 1).any():
            X = (X - offsets) / self.units_
        # Starting from the fit that imodels rounds is what makes this never the worse of the two.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            relaxation.fit(X, y, sample_weight)
        X, y, row_weights = merge_duplicate_rows(X, y, sample_weight)
        solution = search_weights(
            X,
            loss_type(y, row_weights),
            self.alpha,
            relaxed_weights=relaxation.coef_.ravel(),
            relaxed_intercept=float(np.ravel(relaxation.intercept_)[0]),
        )
        self.objective_ = solution.objective
        self.coef_ = solution.weights.astype(np.int64)
        self.intercept_ = solution.intercept - offsets / self.units_ @ self.coef_
        return self

    def _compute_scores(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=float, reset=False)
        return rows @ (self.coef_ / self.units_) + self.intercept_

    def __str__(self) -> str:
        if not hasattr(self, "coef_"):
            return repr(self)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(len(self.coef_))])
        lines = [f"Start from {self.intercept_:.2f} and add:"]
        for weight, unit, name in zip(self.coef_, self.units_, names, strict=True):
            if weight:
                term = name if unit == 1 else f"per {unit:,.15g} of {name}"
                lines.append(f"{weight:+d}  {term}")
        return "\n".join(lines)


class IntegerLinearClassifier(_IntegerLinearModel, TwoClassScorer):
    """SLIM: integer weights for the summed logistic loss plus `alpha` times their L1 norm.

    A 0/1 column earns whole points. Any other is counted in a power of ten that suits its spread,
    as in "+2 per 100,000 of income".

    Parameters
    ----------
    alpha : float, default=1.0
        The penalty on the L1 norm of the weights.

    Attributes
    ----------
    coef_ : ndarray of int
        The points for each `units_` of a column.
    units_ : ndarray
        A power of ten for each column. The score is `X / units_ @ coef_ + intercept_`.
    intercept_ : float
        The score of a row of zeros.
    objective_ : float
        The loss plus the penalty. The search is local, so this is not proved to be the minimum.

    Examples
    --------
    >>> IntegerLinearClassifier(0.1).fit([[0], [0], [1], [1]], [0, 0, 1, 1]).coef_
    array([6])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Search for the weights.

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
        check_non_negative(self, "alpha")
        rows, labels = self._validate_training_data(X, y)
        weights = validate_sample_weight(sample_weight, rows)
        relaxation = make_logistic_regression(max(self.alpha, 1e-300))
        return self._fit_weights(rows, labels, weights, relaxation, LogisticLoss, score_scale=1.0)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Add up each row's points.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The log-odds of the second class.
        """
        return self._compute_scores(X)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Predict the probability of each class.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray of shape (n_samples, 2)
            The probabilities, in the order of `classes_`.
        """
        return expit(np.outer(self.decision_function(X), [-1, 1]))


class IntegerLinearRegressor(RegressorMixin, _IntegerLinearModel):
    """SLIMR: integer weights for the summed squared error plus `alpha` times their L1 norm.

    A column for which one point would be too coarse for the target is counted in a power of ten,
    as in "+2 per 100,000 of income".

    Parameters
    ----------
    alpha : float, default=1.0
        The penalty on the L1 norm of the weights.

    Attributes
    ----------
    coef_ : ndarray of int
        The points for each `units_` of a column.
    units_ : ndarray
        A power of ten for each column. The score is `X / units_ @ coef_ + intercept_`.
    intercept_ : float
        The score of a row of zeros.
    objective_ : float
        The loss plus the penalty. The search is local, so this is not proved to be the minimum.

    Examples
    --------
    >>> IntegerLinearRegressor(0.1).fit([[0], [1], [2]], [1.0, 3.9, 7.2]).coef_
    array([3])
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Search for the weights.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Finite numbers.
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
        y_true = y_true.astype(float)
        weights = validate_sample_weight(sample_weight, rows)
        relaxation = Lasso(max(self.alpha, 1e-12))
        score_scale = float(compute_spread(y_true, weights)) or 1.0
        return self._fit_weights(rows, y_true, weights, relaxation, SquaredLoss, score_scale)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Add up each row's points.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The predicted values.
        """
        return self._compute_scores(X)
