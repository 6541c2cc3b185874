"""The paper's discretizer as a scikit-learn transformer."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.utils import Tags, assert_all_finite, check_consistent_length, column_or_1d

from modeltradeoff.data.condition import Condition
from modeltradeoff.data.feature import Feature
from modeltradeoff.data.schema import Schema
from modeltradeoff.errors import InputError
from modeltradeoff.learners.discretization import RankedColumn, SplitTarget, find_conditions
from modeltradeoff.learners.parameters import check_integer_ranges, check_non_negative
from modeltradeoff.learners.tabular import TableTransformer
from modeltradeoff.learners.two_class import validate_sample_weight


class TreeDiscretizer(TableTransformer):
    """Turn features into 0/1 conditions: the splits of a tree fitted to each feature alone.

    A level of a category, a band, a special code and "is missing" are conditions as they stand,
    provided that both sides have enough rows to be a leaf. An ordered category is also split in
    the order of its levels.

    Parameters
    ----------
    schema : Schema, optional
        What the columns are. It is inferred if None.
    max_leaf_nodes : int, default=10
        The maximum number of leaves in each feature's tree.
    min_samples_leaf : float, default=0.05
        The minimum weight of a leaf: a fraction of the total if below 1, and else a row count.
    regression : bool, optional
        Whether `y` is a numeric value. If None, it is when it has fractions.

    Attributes
    ----------
    conditions_ : list of Condition
        What a 1 means in each output column.
    schema_ : Schema
        The given or inferred schema.

    Examples
    --------
    >>> X = pd.DataFrame({"age": [20, 25, 40, 45]})
    >>> TreeDiscretizer().fit_transform(X, [0, 0, 1, 1]).to_dict("list")
    {'age ≤ 32': [1, 1, 0, 0]}
    """

    def __init__(
        self,
        schema: Schema | None = None,
        max_leaf_nodes: int = 10,
        min_samples_leaf: float = 0.05,
        regression: bool | None = None,
    ) -> None:
        self.schema = schema
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_leaf = min_samples_leaf
        self.regression = regression

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find the conditions.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The original features. Values may be missing.
        y : array-like of shape (n_samples,)
            The classes or values that the trees predict.
        sample_weight : array-like of shape (n_samples,), optional
            The non-negative weight of each row.

        Returns
        -------
        self
            The fitted transformer.
        """
        check_integer_ranges(self, max_leaf_nodes=(2, 10**9))
        check_non_negative(self, "min_samples_leaf")
        frame = self._validate_frame(X, reset=True)
        y_true = column_or_1d(y)
        check_consistent_length(frame, y_true)
        if not len(frame):
            raise InputError("X must have at least one row; got 0")
        assert_all_finite(y_true, input_name="y")
        weights = validate_sample_weight(sample_weight, y_true)
        target = self._build_target(y_true, weights)
        min_leaf_weight: float = int(self.min_samples_leaf)
        if self.min_samples_leaf < 1:
            min_leaf_weight = max(self.min_samples_leaf * weights.sum(), weights[weights > 0].min())
        self.conditions_: list[Condition] = []
        for feature in self.schema_:
            column = RankedColumn.from_floats(feature, feature.encode_column(frame))
            self.conditions_ += find_conditions(
                column, target, min_leaf_weight, self.max_leaf_nodes
            )
        return self

    def transform(self, X: ArrayLike) -> pd.DataFrame:
        """Evaluate the conditions.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The original features.

        Returns
        -------
        DataFrame
            A 0/1 column per condition. Its `attrs` carry the conditions to the rule learners.
        """
        frame = self._validate_frame(X, reset=False)
        floats = {feature.name: feature.encode_column(frame) for feature in self.schema_}
        columns = np.empty((len(self.conditions_), len(frame)), dtype=np.int8)
        for column, condition in zip(columns, self.conditions_, strict=True):
            column[:] = condition.evaluate_values(floats[condition.feature.name])
        names = self.get_feature_names_out()
        table = pd.DataFrame(columns.T, index=frame.index, columns=names, copy=False)
        table.attrs["conditions"] = _ConditionsByName(zip(names, self.conditions_, strict=True))
        return table

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return the names of the output columns.

        Parameters
        ----------
        input_features : array-like of str, optional
            Ignored: the names come from the schema.

        Returns
        -------
        ndarray of str
            The text of each condition.
        """
        return np.array([str(condition) for condition in self.conditions_], dtype=object)

    def _build_target(self, y: np.ndarray, weights: np.ndarray) -> SplitTarget:
        is_regression = self.regression
        if is_regression is None:
            is_regression = y.dtype.kind == "f" and bool((y != np.round(y)).any())
        if is_regression:
            return SplitTarget.from_values(y.astype(float), weights)
        return SplitTarget.from_labels(pd.factorize(y)[0], weights)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = []
        return tags


class _ConditionsByName(dict[str, Condition]):
    def __deepcopy__(self, _memo: object) -> Self:
        return self  # pandas would copy every condition at each slice of the frame


def get_column_conditions(X: ArrayLike, names: Sequence[str]) -> list[Condition]:
    """Return what a 1 means in each 0/1 column: the discretizer's condition, or else a flag."""
    conditions = getattr(X, "attrs", {}).get("conditions", {})
    return [
        conditions.get(name) or Condition.from_values(Feature(name, "flag", dtype="int8"), [1])
        for name in names
    ]
