"""Rows as their differences from each column's common value, which makes one-hot data sparse."""

from typing import NamedTuple

import numpy as np

_MAX_SAMPLED_ROWS = 255


class SparseRows(NamedTuple):
    """Compressed sparse rows. Numba takes named tuples, and its unsigned indices are fastest."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray


def find_common_values(X: np.ndarray) -> np.ndarray:
    """Return each column's median in a sample, which is the value of most rows if there is one.

    Subtracting it restores the zeros of a one-hot column that a scaler has shifted.

    >>> find_common_values(np.array([[-0.5, 1], [2, 3], [-0.5, 2]]))
    array([-0.5,  2. ])
    """
    sample = np.sort(X[:: len(X) // _MAX_SAMPLED_ROWS + 1], axis=0)
    return sample[len(sample) // 2]


def compress_rows(X: np.ndarray, dtype: type = np.float64) -> SparseRows:
    """Return the non-zero entries of `X`, row by row."""
    is_stored = X != 0
    starts = np.concatenate([[0], np.cumsum(is_stored.sum(axis=1))])
    columns = np.flatnonzero(is_stored) % X.shape[1]
    return SparseRows(
        starts.astype(np.uint64), columns.astype(np.uint32), X[is_stored].astype(dtype)
    )
