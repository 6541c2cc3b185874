"""A cross-validated sparse tree as a meta-model, at a bounded cost and without scikit-learn."""

from itertools import product

import numpy as np

from modeltradeoff.analysis.meta_models.result import FittedMetaModel
from modeltradeoff.analysis.meta_models.structure import extract_tree
from modeltradeoff.analysis.meta_models.target import Target
from modeltradeoff.analysis.meta_models.task import (
    F1_POSITIVE_WEIGHTS,
    FOLD_COUNT,
    MetaModelTask,
    validate_metric,
)
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.learners.discretization import RankedColumn
from modeltradeoff.learners.optimal_tree.search import search_tree
from modeltradeoff.learners.optimal_tree.sparse_tree import (
    SparseTree,
    build_condition_rows,
    rank_columns,
    sample_by_class,
)
from modeltradeoff.learners.rule_problem import RuleProblem, Step, find_first_match
from modeltradeoff.metrics.registry import get_metric

_MAX_LEAVES = range(1, 8)
_MAX_DEPTH = 4
_MAX_CONDITIONS_BY_DEPTH = (0, 50, 50, 50, 32)
_LEAF_PENALTY = 0.0005


def fit_tree_meta_model(
    data: ComparisonData, target: Target, metric: str = "f1", seed: int = 40
) -> FittedMetaModel:
    """Fit the smallest tree whose cross-validated `metric` is within a standard error of the best.

    The candidates are the optimal trees of each size and, for F1, of each class weight.
    """
    validate_metric(metric)
    task = MetaModelTask.from_data(data, target)
    if not task.is_learnable:
        return task.build_constant_model()
    train = task.train
    row_indices, weights = sample_by_class(task.y_train, train.sample_weight, seed)
    y = task.y_train[row_indices]
    columns = rank_columns(train.schema.to_matrix(train.features.iloc[row_indices]), train.schema)
    entity_ids = row_indices if train.entity_ids is None else train.entity_ids[row_indices]
    fold_indices = assign_folds(y, entity_ids, seed)

    positive_weights = F1_POSITIVE_WEIGHTS if metric == "f1" else (1,)
    candidates = list(product(_MAX_LEAVES, positive_weights))
    scorer = get_metric(metric, 2)
    scores = np.empty((len(candidates), FOLD_COUNT))
    for fold in range(FOLD_COUNT):
        is_validation = fold_indices == fold
        fitter = _TreeFitter(columns, y, np.where(is_validation, 0, weights))
        validation_rows = np.asfortranarray(fitter.rows[is_validation])
        y_true = y[is_validation].astype(int)
        for index, candidate in enumerate(candidates):
            y_pred = fitter.predict_rows(*candidate, validation_rows)
            scores[index, fold] = scorer.compute_value(y_true, y_pred, weights[is_validation])

    sizes = np.array([max_leaves for max_leaves, _ in candidates])
    max_leaves, positive_weight = candidates[select_smallest_candidate(scores, sizes)]
    tree = _TreeFitter(columns, y, weights).fit_tree(max_leaves, positive_weight)
    chosen = {"max_leaves": max_leaves, "positive_weight": positive_weight}
    return task.build_model(tree.predict, extract_tree(tree.branches, tree.conditions), chosen)


def assign_folds(y: np.ndarray, entity_ids: np.ndarray, seed: int) -> np.ndarray:
    """Return each row's fold. An entity has one fold, and each class is spread over all folds."""
    _, inverse_indices = np.unique(entity_ids, return_inverse=True)
    positive_rates = np.bincount(inverse_indices, y) / np.bincount(inverse_indices)
    tie_breakers = np.random.default_rng(seed).random(len(positive_rates))
    entity_ranks = np.argsort(np.lexsort([tie_breakers, positive_rates]))
    return entity_ranks[inverse_indices] % FOLD_COUNT


def select_smallest_candidate(scores: np.ndarray, sizes: np.ndarray) -> int:
    """Return the index of the smallest candidate within one standard error of the best mean.

    `scores` has a row per candidate and a column per fold. Equal sizes go to the higher mean.
    """
    means = scores.mean(axis=1)
    standard_error = scores[means.argmax()].std(ddof=1) / np.sqrt(scores.shape[1])
    eligible_indices = np.flatnonzero(means >= means.max() - standard_error)
    return int(min(eligible_indices, key=lambda index: (sizes[index], -means[index])))


class _TreeFitter:
    """Trees on the rows of positive weight. They share the conditions and the frontiers."""

    def __init__(self, columns: list[RankedColumn], y: np.ndarray, weights: np.ndarray) -> None:
        self._conditions, self.rows = build_condition_rows(columns, y, weights)
        problem = RuleProblem.from_rows(self.rows, y, weights)
        self._problems = {
            weight: problem.apply_class_weights(1, weight) for weight in F1_POSITIVE_WEIGHTS
        }

    def predict_rows(self, max_leaves: int, positive_weight: int, rows: np.ndarray) -> np.ndarray:
        """Return a candidate's predictions for rows of this fitter's conditions."""
        paths, predictions = zip(*self._search_leaves(max_leaves, positive_weight), strict=True)
        return np.array(predictions, dtype=int)[find_first_match(paths, rows)]

    def fit_tree(self, max_leaves: int, positive_weight: int) -> SparseTree:
        """Return a candidate as a tree of rules."""
        leaves = self._search_leaves(max_leaves, positive_weight)
        problem = self._problems[positive_weight]
        branches = problem.build_branches(leaves, self._conditions, (False, True))
        return SparseTree(tuple(branches), tuple(self._conditions))

    def _search_leaves(self, max_leaves: int, positive_weight: int) -> list[Step]:
        solution = search_tree(
            self._problems[positive_weight],
            leaf_penalty=_LEAF_PENALTY,
            max_depth=_MAX_DEPTH,
            max_leaves=max_leaves,
            max_conditions=_MAX_CONDITIONS_BY_DEPTH,
        )
        return solution.leaves
