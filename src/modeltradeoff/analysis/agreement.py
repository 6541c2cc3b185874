"""Pairwise similarity of the models' labels."""

from itertools import combinations, combinations_with_replacement

import numpy as np
import pandas as pd


def compute_agreement(
    labels: pd.DataFrame, sample_weight: np.ndarray | None = None
) -> pd.DataFrame:
    """Return the weighted fraction of rows on which each two columns are equal.

    >>> compute_agreement(pd.DataFrame({"A": [0, 1], "B": [1, 1]})).to_numpy().tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    columns = np.ascontiguousarray(labels.to_numpy().T)
    total = len(labels) if sample_weight is None else sample_weight.sum()
    agreement = np.eye(len(columns))
    for i, j in combinations(range(len(columns)), 2):
        is_equal = columns[i] == columns[j]
        equal = np.count_nonzero(is_equal) if sample_weight is None else sample_weight @ is_equal
        agreement[i, j] = agreement[j, i] = equal / total
    return _to_square_table(agreement, labels)


def compute_mutual_information(
    labels: pd.DataFrame, sample_weight: np.ndarray | None = None
) -> pd.DataFrame:
    """Return the mutual information of each two columns in bits. The diagonal is the entropy."""
    columns = np.ascontiguousarray(labels.to_numpy(np.int16).T)
    class_count = int(columns.max()) + 1
    joint_entropies = np.zeros((len(columns), len(columns)))
    for i, j in combinations_with_replacement(range(len(columns)), 2):
        counts = np.bincount(columns[i] * class_count + columns[j], sample_weight)
        fractions = counts[counts > 0] / counts.sum()
        joint_entropies[i, j] = joint_entropies[j, i] = -fractions @ np.log2(fractions)
    entropies = np.diag(joint_entropies)
    return _to_square_table(np.maximum(entropies[:, None] + entropies - joint_entropies, 0), labels)


def _to_square_table(values: np.ndarray, labels: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(values, pd.Index(labels.columns, name="model"), labels.columns)
