"""A sparse tree of Rules from a Schema matrix, at a bounded cost. It needs no scikit-learn."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeltradeoff.data.condition import Condition
from modeltradeoff.data.schema import Schema
from modeltradeoff.learners.discretization import (
    RankedColumn,
    SplitTarget,
    compute_best_gain,
    find_conditions,
)
from modeltradeoff.learners.optimal_tree.search import search_tree
from modeltradeoff.learners.rule_problem import Branch, RuleProblem

MAX_ROWS_PER_CLASS = 5_000
MAX_FEATURES = 24
MAX_CONDITIONS_BY_DEPTH = (0, 1000, 1000, 100, 24, 12, 8)
_MIN_LEAF_FRACTION = 0.05


@dataclass(frozen=True, eq=False)
class SparseTree:
    """A tree's leaves, whose literals index `conditions` and whose predictions are booleans."""

    branches: tuple[Branch, ...]
    conditions: tuple[Condition, ...]

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Return the prediction of each row's leaf, for rows with the original columns."""
        return np.array([leaf.prediction for leaf in self.branches])[self._find_leaves(X)]

    def predict_rate(self, X: pd.DataFrame) -> np.ndarray:
        """Return the training rate of True in each row's leaf."""
        return np.array([leaf.rate for leaf in self.branches])[self._find_leaves(X)]

    def _find_leaves(self, X: pd.DataFrame) -> np.ndarray:
        features = {c.feature for leaf in self.branches for c in leaf.rule.conditions}
        floats = {feature.name: feature.encode_column(X) for feature in features}
        leaf_indices = np.zeros(len(X), dtype=np.intp)
        for index, leaf in enumerate(self.branches):
            is_covered = np.ones(len(X), dtype=bool)
            for condition in leaf.rule.conditions:
                is_covered &= condition.evaluate_values(floats[condition.feature.name])
            leaf_indices[is_covered] = index
        return leaf_indices


def fit_sparse_tree(
    matrix: np.ndarray,
    schema: Schema,
    y: np.ndarray,
    *,
    sample_weight: np.ndarray | None = None,
    leaf_penalty: float = 0.003,
    max_depth: int = 3,
) -> SparseTree:
    """Fit the optimal tree for a boolean `y`, on a sample of rows and the best conditions.

    Parameters
    ----------
    matrix : ndarray of shape (n_samples, n_features)
        What `schema.to_matrix` returned.
    schema : Schema
        The features of the matrix's columns.
    y : ndarray of bool
        The target.
    sample_weight : ndarray, optional
        The non-negative weight of each row.
    leaf_penalty : float, default=0.003
        The error rate that a leaf must save.
    max_depth : int, default=3
        The maximum number of conditions on the path to a leaf.

    Returns
    -------
    SparseTree
        The tree. Its rules name no category level with fewer than 10 sampled rows.
    """
    y = np.asarray(y, dtype=bool)
    row_indices, weights = sample_by_class(y, sample_weight)
    y = y[row_indices]
    columns = rank_columns(matrix[row_indices], schema)
    conditions, rows = build_condition_rows(columns, y, weights)
    problem = RuleProblem.from_rows(rows, y, weights)
    solution = search_tree(
        problem,
        leaf_penalty=leaf_penalty,
        max_depth=max_depth,
        max_conditions=MAX_CONDITIONS_BY_DEPTH,
    )
    branches = problem.build_branches(solution.leaves, conditions, (False, True))
    return SparseTree(tuple(branches), tuple(conditions))


def sample_by_class(
    y: np.ndarray, sample_weight: np.ndarray | None = None, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return the indices of about `MAX_ROWS_PER_CLASS` rows of each class at most, and weights.

    A rare class keeps all its rows. One in `stride` rows of a large class is drawn and has
    `stride` times its weight, so that integer weights, which are fastest to search, stay integers.
    """
    rng = np.random.default_rng(seed)
    original_weights = np.ones(len(y)) if sample_weight is None else sample_weight
    weights = np.zeros(len(y))
    for label in (False, True):
        indices = np.flatnonzero((y == label) & (original_weights > 0))
        stride = max(1, math.ceil(len(indices) / MAX_ROWS_PER_CLASS))
        sampled_indices = rng.choice(indices, len(indices) // stride, replace=False)
        weights[sampled_indices] = stride * original_weights[sampled_indices]
    row_indices = np.flatnonzero(weights)
    return row_indices, weights[row_indices]


def rank_columns(matrix: np.ndarray, schema: Schema) -> list[RankedColumn]:
    """Rank each column of a Schema matrix. This uses no target, so folds can share it."""
    return [
        RankedColumn.from_floats(feature, floats)
        for feature, floats in zip(schema, matrix.T, strict=True)
    ]


def build_condition_rows(
    columns: Sequence[RankedColumn], y: np.ndarray, sample_weight: np.ndarray
) -> tuple[list[Condition], np.ndarray]:
    """Discretize the best `MAX_FEATURES` columns; return the conditions and all rows' values.

    Rows of zero weight have no influence on the conditions' cuts.
    """
    target = SplitTarget.from_labels(y.astype(int), sample_weight)
    min_leaf_weight = _MIN_LEAF_FRACTION * sample_weight.sum()
    if len(columns) > MAX_FEATURES:
        gains = np.array([compute_best_gain(column, target, min_leaf_weight) for column in columns])
        best_indices = np.argsort(-gains, kind="stable")[:MAX_FEATURES]
        columns = [columns[index] for index in np.sort(best_indices)]
    conditions = []
    values = []
    for column in columns:
        floats = column.values[column.ranks]
        for condition in find_conditions(column, target, min_leaf_weight):
            conditions.append(condition.hide_rare_levels(floats))
            values.append(condition.evaluate_values(floats))
    return conditions, np.array(values, dtype=bool).reshape(len(values), len(y)).T
