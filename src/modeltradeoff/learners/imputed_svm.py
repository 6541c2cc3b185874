"""The FICO model of the ViCE study: imputation, then a linear SVM."""

from collections.abc import Sequence
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, minimize
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils import Tags

from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.learners.neighbor_imputation import impute_from_neighbors
from modeltradeoff.learners.parameters import check_non_negative
from modeltradeoff.learners.two_class import TwoClassScorer, validate_sample_weight


class ImputedLinearSVC(TwoClassScorer):
    """A linear SVM (squared hinge loss) on standardized columns that may have missing values.

    Columns are given by name or by index. An array's columns are named `x0`, `x1` and so on.

    Parameters
    ----------
    C : float, default=1.0
        The weight of the loss against half the squared norm.
    regressed : sequence of str or int, default=()
        The columns that are imputed by regression on the others. Any other missing value becomes
        the mean of the 5 nearest rows.
    up : sequence of str or int, default=()
        The columns whose weights may not be negative.
    down : sequence of str or int, default=()
        The columns whose weights may not be positive.

    Attributes
    ----------
    coef_ : ndarray of shape (n_features,)
        The weight of each standardized column.
    intercept_ : float
        The score of a row of means.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"a": [0, 1, None, 3], "b": [0, 1, 2, 3]})
    >>> ImputedLinearSVC(regressed=["a"], down=["b"]).fit(X, [0, 0, 1, 1]).coef_.round(1)
    array([1., 0.])
    """

    def __init__(
        self,
        C: float = 1.0,
        regressed: Sequence[str | int] = (),
        up: Sequence[str | int] = (),
        down: Sequence[str | int] = (),
    ) -> None:
        self.C = C
        self.regressed = regressed
        self.up = up
        self.down = down

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the imputation and the weights. The nearest rows are found without weights.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Numbers, which may be NaN.
        y : array-like of shape (n_samples,)
            The two classes.
        sample_weight : array-like of shape (n_samples,), optional
            The non-negative weight of each row.

        Returns
        -------
        self
            The fitted model.
        """
        check_non_negative(self, "C")
        rows, labels = self._validate_training_data(X, y)
        weights = validate_sample_weight(sample_weight, rows)
        is_used = weights > 0
        rows, labels, weights = rows[is_used], labels[is_used], weights[is_used]
        if (is_empty := np.isnan(rows).all(axis=0)).any():
            name = self._get_column_names()[is_empty.argmax()]
            raise InputError(f"column {name!r} of X must have a value; got only missing values")
        bounds = Bounds(np.full(rows.shape[1] + 1, -np.inf), np.full(rows.shape[1] + 1, np.inf))
        bounds.lb[self._find_columns("up")] = 0
        bounds.ub[self._find_columns("down")] = 0

        imputed = self._fit_imputation(rows, weights)
        signed_rows = np.column_stack([imputed, np.ones(len(rows))]) * (2 * labels[:, None] - 1)

        def compute_objective(coefficients: np.ndarray) -> tuple[float, np.ndarray]:
            slack = np.maximum(1 - signed_rows @ coefficients, 0)
            weighted_slack = self.C * weights * slack
            penalized = np.append(coefficients[:-1], 0)
            value = penalized @ penalized / 2 + weighted_slack @ slack
            return value, penalized - 2 * weighted_slack @ signed_rows

        initial = np.zeros(signed_rows.shape[1])
        solution = minimize(compute_objective, initial, jac=True, bounds=bounds).x
        self.coef_ = solution[:-1]
        self.intercept_ = solution[-1]
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Impute and score rows.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            A margin that is positive for the second class.
        """
        rows = self._validate_rows(X)
        scaled = self.scaler_.transform(rows)
        imputed = self._apply_regressions(scaled, impute_from_neighbors(scaled, self.donors_))
        return imputed @ self.coef_ + self.intercept_

    def _fit_imputation(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        regressed_columns = self._find_columns("regressed")
        self.scaler_ = StandardScaler().fit(rows, sample_weight=weights)
        scaled = self.scaler_.transform(rows)
        self.donors_ = scaled
        imputed = impute_from_neighbors(scaled, scaled)
        self.regressions_ = {}
        for column in regressed_columns if rows.shape[1] > 1 else ():
            is_known = ~np.isnan(scaled[:, column])
            predictors = np.delete(imputed[is_known], column, axis=1)
            self.regressions_[column] = LinearRegression().fit(
                predictors, scaled[is_known, column], weights[is_known]
            )
        return self._apply_regressions(scaled, imputed)

    def _apply_regressions(self, scaled: np.ndarray, imputed: np.ndarray) -> np.ndarray:
        for column, regression in self.regressions_.items():
            estimates = regression.predict(np.delete(imputed, column, axis=1))
            imputed[:, column] = np.where(np.isnan(scaled[:, column]), estimates, scaled[:, column])
        return imputed

    def _get_column_names(self) -> list[str]:
        default_names = [f"x{index}" for index in range(self.n_features_in_)]
        return list(getattr(self, "feature_names_in_", default_names))

    def _find_columns(self, parameter: str) -> list[int]:
        names = self._get_column_names()
        columns = getattr(self, parameter)
        indices = []
        for column in [columns] if isinstance(columns, str) else columns:
            if column in names:
                indices.append(names.index(column))
            elif isinstance(column, Integral) and 0 <= int(column) < len(names):
                indices.append(int(column))
            else:
                raise make_unknown_name_error(f"`{parameter}` column", column, names)
        return indices

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
