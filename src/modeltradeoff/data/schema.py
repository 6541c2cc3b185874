"""The feature schema: what each column of a table is."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api import types

from modeltradeoff.data.feature import Feature, Indicator, Kind
from modeltradeoff.errors import InputError, make_unknown_name_error

# Two rare flags may never coincide by chance, unless they were expected to this many times.
_MIN_EXPECTED_COINCIDENCES = 5


@dataclass(frozen=True, repr=False)
class Schema:
    """The features that a table's columns store.

    Code that generates or edits rows works on `to_matrix`, which has one column per feature, and
    converts back with `to_frame`. No synthetic row is therefore in two age bands.

    Parameters
    ----------
    features : tuple of Feature
        The features, in the order of their first columns.
    columns : tuple of str
        The table's columns. A one-hot feature has several.
    groups : tuple of str, default=()
        The names of the columns that are only reported on.

    Examples
    --------
    >>> X = pd.DataFrame({"age": [30, 41], "job_clerk": [1, 0], "job_nurse": [0, 1]})
    >>> schema = Schema.infer(X)
    >>> schema
    Schema(age: integer, job: category)
    >>> schema.to_frame(np.array([[52.0, 1.0]]))
       age  job_clerk  job_nurse
    0   52          0          1
    """

    features: tuple[Feature, ...]
    columns: tuple[str, ...]
    groups: tuple[str, ...] = ()

    @classmethod
    def infer(
        cls, X: pd.DataFrame, declared: Iterable[Feature] = (), groups: Iterable[str] = ()
    ) -> Self:
        """Infer the features from a table's values.

        Parameters
        ----------
        X : DataFrame
            The feature columns.
        declared : iterable of Feature, default=()
            Features that are known already. Their columns are not examined.
        groups : iterable of str, default=()
            The names of the columns that are only reported on.

        Returns
        -------
        Schema
            The schema of `X`.
        """
        features = list(declared)
        declared_columns = {column for feature in features for column in feature.columns}
        inferred = [_infer_feature(X[name]) for name in X.columns if name not in declared_columns]
        flag_columns = [feature.name for feature in inferred if feature.kind == "flag"]
        one_hot_features = list(_find_one_hot_features(X, flag_columns))
        one_hot_columns = {column for feature in one_hot_features for column in feature.columns}
        features += one_hot_features
        features += [feature for feature in inferred if feature.name not in one_hot_columns]
        features.sort(key=lambda feature: X.columns.get_loc(feature.columns[0]))
        return cls(tuple(features), tuple(X.columns), tuple(groups))

    @property
    def names(self) -> list[str]:
        """The features' names."""
        return [feature.name for feature in self.features]

    def __iter__(self) -> Iterator[Feature]:
        return iter(self.features)

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, name: str) -> Feature:
        """Return the feature with this name, or the one that the column with this name stores."""
        for feature in self.features:
            if name == feature.name or name in feature.columns:
                return feature
        raise make_unknown_name_error("feature", name, self.names)

    def __repr__(self) -> str:
        return f"Schema({', '.join(f'{feature.name}: {feature.kind}' for feature in self)})"

    def to_matrix(self, X: pd.DataFrame) -> np.ndarray:
        """Encode rows as floats.

        Parameters
        ----------
        X : DataFrame
            Rows with all of `columns`.

        Returns
        -------
        ndarray of shape (n_rows, n_features)
            The values in the encoding that `Feature` describes.
        """
        if missing_columns := [column for column in self.columns if column not in X.columns]:
            raise InputError(f"X lacks the feature column {missing_columns[0]!r}; add it")
        matrix = np.empty((len(X), len(self)), order="F")
        for feature_index, feature in enumerate(self):
            matrix[:, feature_index] = feature.encode_column(X)
        return matrix

    def to_frame(self, matrix: np.ndarray) -> pd.DataFrame:
        """Decode rows of floats: the inverse of `to_matrix`.

        Parameters
        ----------
        matrix : ndarray of shape (n_rows, n_features)
            Encoded rows.

        Returns
        -------
        DataFrame
            The original columns, with their types.
        """
        columns: dict[str, Any] = {}
        for feature, floats in zip(self, matrix.T, strict=True):
            columns |= feature.decode_columns(floats)
        return pd.DataFrame({name: columns[name] for name in self.columns}, copy=False)

    def decode_features(self, X: pd.DataFrame) -> pd.DataFrame:
        """Replace one-hot columns and bands by the names of their levels.

        Parameters
        ----------
        X : DataFrame
            Rows with all of `columns`.

        Returns
        -------
        DataFrame
            A column per feature.
        """
        columns = {}
        for feature in self:
            if feature.dtype:
                columns[feature.name] = X[feature.name]
            else:
                encoded = pd.Series(feature.encode_column(X), X.index, dtype="category")
                columns[feature.name] = encoded.map(feature.format_value).array
        return pd.DataFrame(columns, index=X.index)

    def to_dict(self) -> dict[str, Any]:
        """Convert the schema to its JSON form.

        Returns
        -------
        dict
            What `from_dict` reads.
        """
        return asdict(self)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """Read a schema from its JSON form.

        Parameters
        ----------
        stored : dict
            What `to_dict` returned.

        Returns
        -------
        Schema
            The stored schema.
        """
        features = tuple(deserialize_feature(entry) for entry in stored["features"])
        return cls(features, tuple(stored["columns"]), tuple(stored["groups"]))


def deserialize_feature(stored: dict[str, Any]) -> Feature:
    """Return the feature whose fields `dataclasses.asdict` gave."""
    return Feature(
        name=stored["name"],
        kind=stored["kind"],
        levels=tuple(stored["levels"]),
        codes=tuple((code, meaning) for code, meaning in stored["codes"]),
        indicators=tuple(
            Indicator(entry["column"], tuple(entry["values"])) for entry in stored["indicators"]
        ),
        dtype=stored["dtype"],
        nullable=stored["nullable"],
        whole_days=stored["whole_days"],
    )


def _infer_feature(column: pd.Series) -> Feature:
    name = column.name
    dtype = str(column.dtype)
    if column.dtype == object and types.infer_dtype(column) in ("integer", "floating"):
        column = column.astype(float)
    if types.is_datetime64_any_dtype(column):
        whole_days = bool((column.dt.normalize() == column)[column.notna()].all())
        return Feature(name, "date", dtype=dtype, nullable=column.hasnans, whole_days=whole_days)
    if types.is_numeric_dtype(column):
        kind = _infer_numeric_kind(column.to_numpy(dtype=float, na_value=np.nan))
        return Feature(name, kind, dtype=dtype, nullable=column.hasnans)
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = column.cat.categories.tolist()
        dtype = "ordered" if column.cat.ordered else dtype
    else:
        levels = sorted(column.dropna().unique().tolist(), key=str)
    return Feature(name, "category", (*levels, None) if column.hasnans else (*levels,), dtype=dtype)


def _infer_numeric_kind(values: np.ndarray) -> Kind:
    # The first rows settle most continuous columns, which saves passes over a long table.
    for part in (values[:100], values):
        if (part > np.floor(part)).any():
            return "number"
    return "integer" if ((values < 0) | (values > 1)).any() else "flag"


def _find_one_hot_features(X: pd.DataFrame, flag_columns: list[str]) -> Iterator[Feature]:
    """Yield a category for each set of flags that share a prefix and are mutually exclusive.

    Rows with no flag set have the level that the encoding dropped.
    """
    columns_by_prefix = defaultdict(list)
    for column in flag_columns:
        for separator in re.finditer(r"[_=:.]", str(column)):
            columns_by_prefix[column[: separator.end()]].append(column)
    used_names: set[str] = set()
    # Longest first, so that the category is `marital_status` and not `marital`.
    for prefix in sorted(columns_by_prefix, key=len, reverse=True):
        columns = columns_by_prefix[prefix]
        name = prefix[:-1].strip()
        if len(columns) < 2 or not name or name in X.columns or used_names & {name, *columns}:
            continue
        flags = X[columns].to_numpy(dtype=np.float32, na_value=np.nan)
        row_sums = flags.sum(axis=1)
        pair_count = (flags.sum() ** 2 - (flags.sum(axis=0) ** 2).sum()) / 2
        has_evidence = pair_count / max(len(X), 1) >= _MIN_EXPECTED_COINCIDENCES
        if (row_sums == 1).all() or ((row_sums <= 1).all() and has_evidence):
            used_names |= {name, *columns}
            levels = tuple(column.removeprefix(prefix) for column in columns)
            indicators = tuple(Indicator(prefix + level, (level,)) for level in levels)
            if not row_sums.all():
                levels += ("(other)",)
            yield Feature(name, "category", levels, indicators=indicators)
