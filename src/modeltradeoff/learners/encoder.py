"""The original features as the numbers that standard models take."""

from collections.abc import Iterator
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modeltradeoff.data.schema import Schema
from modeltradeoff.learners.tabular import TableTransformer


class FeatureEncoder(TableTransformer):
    """Encode a table as unscaled numeric columns, then a 0/1 column for each category level.

    A missing category is a level of its own. A missing number becomes the training median, with
    a column that flags it. A date becomes days since 1970.

    Parameters
    ----------
    schema : Schema, optional
        What the columns are. It is inferred if None.

    Attributes
    ----------
    medians_ : dict from str to float
        The value that replaces a missing one, by feature.
    schema_ : Schema
        The given or inferred schema.

    Examples
    --------
    >>> X = pd.DataFrame({"job": ["clerk", "nurse"], "age": [30, 41]})
    >>> FeatureEncoder().fit(X).get_feature_names_out().tolist()
    ['age', 'job = clerk', 'job = nurse']
    """

    def __init__(self, schema: Schema | None = None) -> None:
        self.schema = schema

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Find the medians and the output columns.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The original features. Values may be missing.
        y : array-like, optional
            Ignored.

        Returns
        -------
        self
            The fitted transformer.
        """
        frame = self._validate_frame(X, reset=True)
        self.medians_ = {
            feature.name: np.nan_to_num(pd.Series(feature.encode_column(frame)).median())
            for feature in self.schema_
            if feature.dtype and feature.kind != "category"
        }
        self.names_ = [name for name, _ in self._encode_columns(frame.iloc[:0])]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Encode rows.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            The original features.

        Returns
        -------
        ndarray of shape (n_samples, n_features_out)
            Finite floats.
        """
        frame = self._validate_frame(X, reset=False)
        encoded = np.empty((len(self.names_), len(frame)))
        for column, (_, values) in zip(encoded, self._encode_columns(frame), strict=True):
            column[:] = values
        return np.ascontiguousarray(encoded.T)

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> np.ndarray:
        """Return the names of the output columns.

        Parameters
        ----------
        input_features : array-like of str, optional
            Ignored: the names come from the schema.

        Returns
        -------
        ndarray of str
            A name for each column.
        """
        return np.array(self.names_, dtype=object)

    def _encode_columns(self, X: pd.DataFrame) -> Iterator[tuple[str, ArrayLike]]:
        named_features = {feature.name: feature for feature in self.schema_ if feature.dtype}
        for name in self.schema_.columns:
            if name not in named_features:
                yield str(name), X[name]
            elif name in self.medians_:
                floats = named_features[name].encode_column(X)
                yield str(name), np.where(np.isnan(floats), self.medians_[name], floats)
                if named_features[name].nullable:
                    yield f"{name} is missing", np.isnan(floats)
        for name, feature in named_features.items():
            if feature.kind == "category":
                floats = feature.encode_column(X)
                for level_index in range(len(feature.levels)):
                    yield f"{name} = {feature.format_value(level_index)}", floats == level_index
