"""Convert users' arrays, lists and tables to pandas objects with the same rows."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.errors import InputError, make_unknown_name_error

MAX_ROWS = 5_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 200_000_000
MAX_MODELS = 100


def is_sparse_matrix(values: Any) -> bool:
    """Return whether `values` is a SciPy sparse matrix or array, without importing SciPy."""
    return type(values).__module__.startswith("scipy.sparse")


def convert_to_pandas(values: Any) -> Any:
    """Convert a Polars or Arrow table or column to pandas, and return anything else as it is.

    Such containers have no index, so the result has a `RangeIndex`.
    """
    if values is None or isinstance(values, pd.DataFrame | pd.Series | np.ndarray | list | dict):
        return values
    import narwhals

    wrapped = narwhals.from_native(values, pass_through=True, allow_series=True)
    if isinstance(wrapped, narwhals.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, narwhals.DataFrame):
        check_size(*wrapped.shape)
    if isinstance(wrapped, narwhals.DataFrame | narwhals.Series):
        return wrapped.to_pandas()
    return values


def to_feature_frame(X: Any, columns: Sequence[str] | None = None) -> pd.DataFrame:
    """Return `X` as a frame with distinct string column names, without copying its values.

    Parameters
    ----------
    X : DataFrame, Polars or Arrow table, sparse matrix or array-like
        The features. The columns of a matrix are named x0, x1 and so on.
    columns : sequence of str, optional
        The columns to select from a table, or the names of a matrix's columns.
    """
    X = convert_to_pandas(X)
    if not isinstance(X, pd.DataFrame):
        X = _convert_matrix(X, columns)
    if not all(type(name) is str for name in X.columns):
        X = X.set_axis([str(name) for name in X.columns], axis=1)
    check_distinct_names(X.columns)
    sparse_columns = [name for name, dtype in X.dtypes.items() if isinstance(dtype, pd.SparseDtype)]
    if sparse_columns:
        check_size(*X.shape)
        X = X.astype({name: X[name].dtype.subtype for name in sparse_columns})
    if columns is None:
        return X
    if missing_columns := [name for name in columns if name not in X]:
        raise InputError(f"the rows lack the feature column {missing_columns[0]!r}; add it")
    return X[list(columns)]


def _convert_matrix(X: Any, columns: Sequence[str] | None) -> pd.DataFrame:
    if is_sparse_matrix(X) and X.ndim == 2:
        check_size(*X.shape)
        X = X.toarray()
    if isinstance(X, np.ndarray) and X.dtype.names:
        return pd.DataFrame(X)
    shape = get_shape(X, "X")
    if len(shape) != 2:
        raise InputError(f"X must be a table or a 2-D array with a row per case; got shape {shape}")
    if columns is not None and shape[1] != len(columns):
        raise InputError(f"X must have {len(columns)} columns; got {shape[1]}")
    names = [f"x{index}" for index in range(shape[1])] if columns is None else list(columns)
    return pd.DataFrame(X, columns=names, copy=False).infer_objects()


def get_shape(values: Any, name: str) -> tuple[int, ...]:
    """Return the shape of an array-like. `name` identifies it in the error for ragged rows."""
    try:
        return np.shape(values)
    except ValueError:
        raise InputError(f"{name!r} must have rows of equal length; got ragged rows") from None


def to_name_list(names: Any) -> list[str]:
    """Return one name, several names or None as a list of strings."""
    if names is None:
        return []
    return [str(names)] if np.isscalar(names) else [str(name) for name in names]


def check_distinct_names(names: pd.Index) -> None:
    """Raise `InputError` if a column name is repeated."""
    if names.has_duplicates:
        raise InputError(f"two columns are named {names[names.duplicated()][0]!r}; rename one")


def find_column(name: str, columns: Iterable[str]) -> str:
    """Return this name if `columns` has it, or else the only one that differs just in case."""
    names = list(columns)
    if name in names:
        return name
    matches = {column for column in names if column.casefold() == name.strip().casefold()}
    if len(matches) != 1:
        raise make_unknown_name_error("column", name, names)
    return matches.pop()


def align_rows(values: Any, index: pd.Index, name: str) -> pd.Series | pd.DataFrame:
    """Return one or several columns with the rows of `index`.

    A pandas object is matched by its index, and anything else by position. A single column becomes
    a Series. `name` identifies the values in errors.
    """
    is_indexed = isinstance(values, pd.Series | pd.DataFrame)
    values = convert_to_pandas(values)
    shape = get_shape(values, name)
    if len(shape) not in (1, 2) or is_sparse_matrix(values):
        raise InputError(f"{name!r} must be dense, with one value per row; got shape {shape}")
    if shape[0] != len(index):
        raise InputError(
            f"{name!r} has {shape[0]:,} rows, but the features have {len(index):,}; "
            "give one value per row"
        )
    if is_indexed and not values.index.equals(index):
        if not (index.is_unique and values.index.is_unique and index.isin(values.index).all()):
            raise InputError(
                f"{name!r} has another index than the features; give both the same index, or "
                "pass .to_numpy() if the rows are in the same order"
            )
        values = values.reindex(index)
    if len(shape) == 2:
        frame = pd.DataFrame(values, copy=False).set_axis(index).infer_objects()
        return frame.iloc[:, 0].rename(name) if shape[1] == 1 else frame
    return pd.Series(values, copy=False).set_axis(index).infer_objects().rename(name)


def align_column(values: Any, index: pd.Index, name: str) -> pd.Series:
    """Return one column with the rows of `index`, matched as in `align_rows`."""
    column = align_rows(values, index, name)
    if isinstance(column, pd.DataFrame):
        raise InputError(f"{name!r} must have one value per row; got shape {column.shape}")
    return column


def align_columns(columns: Mapping[Any, Any] | pd.DataFrame, index: pd.Index) -> pd.DataFrame:
    """Return named columns as a frame with the rows of `index`, matched as in `align_rows`."""
    check_distinct_names(pd.Index([str(name) for name in columns]))
    aligned = {
        str(name): align_column(values, index, str(name)) for name, values in columns.items()
    }
    return pd.DataFrame(aligned, index, copy=False)


def check_size(row_count: int, column_count: int) -> None:
    """Raise `InputError` if a table of this shape is over the limits."""
    if column_count > MAX_COLUMNS:
        raise InputError(
            f"{column_count:,} columns is beyond the limit of {MAX_COLUMNS:,}; select fewer"
        )
    if row_count > MAX_ROWS or row_count * column_count > MAX_CELLS:
        raise InputError(
            f"{row_count:,} rows by {column_count:,} columns is beyond the limit of {MAX_ROWS:,} "
            f"rows and {MAX_CELLS:,} cells; take a sample"
        )
