"""Merging of duplicate rows."""

import numpy as np
import pandas as pd


def find_distinct_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the index of each distinct row's first occurrence, and the inverse indices.

    >>> find_distinct_rows(np.array([[1, 0], [0, 0], [1, 0]]))
    (array([0, 1]), array([0, 1, 0]))
    """
    rows = np.ascontiguousarray(np.packbits(rows, axis=1) if rows.dtype == bool else rows)
    if rows.size == 0:
        return np.arange(min(len(rows), 1)), np.zeros(len(rows), dtype=np.intp)
    row_bytes = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel().astype(object)
    inverse_indices, _ = pd.factorize(row_bytes)
    _, unique_indices = np.unique(inverse_indices, return_index=True)
    return unique_indices, inverse_indices


def merge_duplicate_rows(
    X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return `X`, `y` and the total weight of each distinct pair of a row and its target."""
    unique_indices, inverse_indices = find_distinct_rows(np.column_stack([X, y]))
    weights = np.bincount(inverse_indices, sample_weight).astype(float)
    return X[unique_indices], y[unique_indices], weights
