"""The input handling shared by transformers that take the original features."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from modeltradeoff.data.schema import Schema
from modeltradeoff.errors import InputError


class TableTransformer(TransformerMixin, BaseEstimator):
    """Reads a frame or an array through the given `schema`, or through one that it infers."""

    schema: Schema | None

    def _validate_frame(self, X: ArrayLike, *, reset: bool) -> pd.DataFrame:
        if not reset:
            check_is_fitted(self)
        if isinstance(X, pd.DataFrame):
            validate_data(self, X, reset=reset, skip_check_array=True)
            frame = X
        else:
            array = validate_data(self, X, reset=reset, ensure_all_finite="allow-nan")
            frame = pd.DataFrame(array, columns=self._name_columns(array.shape[1], reset))
        if reset:
            self.schema_: Schema = self.schema or Schema.infer(frame)
        for name, column in frame.select_dtypes("floating").items():
            if np.isinf(column).any():
                raise InputError(f"column {name!r} must be finite or missing; got infinity")
        return frame

    def _name_columns(self, column_count: int, reset: bool) -> list[str]:
        schema = self.schema if reset else self.schema_
        if not schema:
            return [f"x{index}" for index in range(column_count)]
        if len(schema.columns) != column_count:
            raise InputError(
                f"X must have the {len(schema.columns)} columns of schema; got {column_count}"
            )
        return list(schema.columns)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
