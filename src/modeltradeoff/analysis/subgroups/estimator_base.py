"""What the two rule estimators share. Only they import scikit-learn."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from modeltradeoff.data.rule import Rule
from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import to_feature_frame
from modeltradeoff.learners.parameters import check_integer_ranges


class RuleUnionEstimator(BaseEstimator):
    """An estimator whose prediction is the union of the rules in `rules_`."""

    rules_: pd.DataFrame
    feature_names_in_: np.ndarray

    def predict(self, X: Any) -> np.ndarray:
        """Mark the rows that any of the rules covers.

        Parameters
        ----------
        X : DataFrame, Polars or Arrow table, sparse matrix or array-like
            Rows with the columns in `feature_names_in_`.

        Returns
        -------
        ndarray of bool
            True where a rule holds, and so False everywhere if there are no rules.
        """
        check_is_fitted(self, "rules_")
        features = to_feature_frame(X, list(self.feature_names_in_))
        is_covered = np.zeros(len(features), dtype=bool)
        for rule in self.rules_["rule"]:
            _check_columns(rule, features)
            is_covered |= rule.covers(features)
        return is_covered

    def _validate_features(self, X: Any, *row_attributes: Any) -> pd.DataFrame:
        """Check the parameters, record the columns of `X`, and return it as a frame.

        Columns that `row_attributes` name, such as the weights, are not required by `predict`.
        """
        check_integer_ranges(
            self, max_rules=(1, 100), max_conditions=(1, 20), random_state=(0, 2**32 - 1)
        )
        features = to_feature_frame(X)
        attribute_columns = [name for name in row_attributes if isinstance(name, str)]
        feature_names = features.columns.drop(attribute_columns, errors="ignore")
        self.feature_names_in_ = feature_names.to_numpy(dtype=object)
        return features


def _check_columns(rule: Rule, features: pd.DataFrame) -> None:
    for condition in rule.conditions:
        for column in condition.feature.columns:
            if column not in features.columns:
                raise InputError(f"X must have the column {column!r}, which a rule uses")
