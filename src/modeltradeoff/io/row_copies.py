"""Exact copies of a row, told apart from rows that are equal by chance."""

import numpy as np
import pandas as pd

_MIN_COPY_FRACTION = 0.05
_MIN_COPIED_ROWS = 10
_MIN_DISTINCT_ROWS = 30
_MIN_CONTINUOUS_VALUES = 20
_MIN_IDENTIFIED_FRACTION = 0.8
_MIN_GRID_CELLS_PER_ROW = 20
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def find_row_copies(features: pd.DataFrame) -> np.ndarray | None:
    """Return an integer code per row that exact copies share, or None if there are no copies.

    Equal rows count as copies only if their continuous features alone identify them, and have so
    many possible values that chance cannot explain the repeats.
    """
    row_codes = _encode_repeated_rows(features)
    if row_codes is None:
        return None
    _, first_indices, copy_counts = np.unique(row_codes, return_index=True, return_counts=True)
    if len(first_indices) < _MIN_DISTINCT_ROWS:
        return None
    continuous = _select_continuous(features.iloc[first_indices], len(features))
    if continuous.empty:
        return None
    # Rows at a point mass, such as an amount of 0, share it with rows that differ elsewhere.
    is_identified = ~continuous.duplicated(keep=False).to_numpy()
    extra_counts = copy_counts[is_identified] - 1
    if (
        is_identified.mean() < _MIN_IDENTIFIED_FRACTION
        or np.count_nonzero(extra_counts) < _MIN_COPIED_ROWS
        or extra_counts.sum() < _MIN_COPY_FRACTION * len(features)
    ):
        return None
    singleton_codes = len(first_indices) + np.arange(len(features))
    return pd.factorize(np.where(is_identified[row_codes], row_codes, singleton_codes))[0]


def _encode_repeated_rows(features: pd.DataFrame) -> np.ndarray | None:
    """Return a code per distinct row, or None as soon as too few rows can be repeats."""
    hashes = np.zeros(len(features), np.uint64)
    row_codes = None
    for count, (_, column) in enumerate(features.items(), start=1):
        column_hashes = pd.util.hash_pandas_object(column, index=False).to_numpy()
        hashes = hashes * _HASH_MULTIPLIER + column_hashes
        # A few continuous columns usually make every row distinct, so most are never hashed.
        if count.bit_count() == 1 or count == features.shape[1]:
            row_codes, distinct_hashes = pd.factorize(hashes)
            if len(distinct_hashes) > (1 - _MIN_COPY_FRACTION) * len(features):
                return None
    return row_codes


def _select_continuous(distinct_rows: pd.DataFrame, row_count: int) -> pd.DataFrame:
    """Return the many-valued numeric columns, if together they are too fine to repeat by chance."""
    names = []
    log_cell_count = 0.0
    has_measurement = False
    for name, column in distinct_rows.items():
        if column.dtype.kind not in "iuf":
            continue
        values = np.unique(column.dropna().to_numpy(dtype=float))
        if len(values) < _MIN_CONTINUOUS_VALUES:
            continue
        names.append(name)
        # The least gap is the column's resolution, and the median gap how sparsely it is filled.
        gaps = np.diff(values)
        log_cell_count += np.log(len(values)) + np.log(np.median(gaps)) - np.log(gaps.min())
        # Small counts are skewed and correlated, so their grid overstates how rarely they repeat.
        has_measurement |= bool((values % 1).any()) or 2 * len(values) >= len(distinct_rows)
    is_fine = log_cell_count >= np.log(_MIN_GRID_CELLS_PER_ROW * row_count)
    return distinct_rows[names if has_measurement and is_fine else []]
