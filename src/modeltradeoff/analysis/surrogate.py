"""A small tree that imitates a model. Its leaves are both what is printed and what predicts."""

from dataclasses import dataclass
from math import ceil, log2

import numpy as np
import pandas as pd

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.data.condition import Condition
from modeltradeoff.data.decision import Bins
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response, ResponseKind
from modeltradeoff.data.rule import Rule
from modeltradeoff.learners.discretization import RankedColumn, SplitTarget, find_conditions
from modeltradeoff.metrics.sampling import normalize_weights

MAX_GREEDY_ROWS = 10_000
# The optimal tree samples these again by class, which keeps the rows of a rare one.
MAX_OPTIMAL_ROWS = 100_000
MAX_DEPTH = 3
# The least share of the target's variance that a greedy split must explain.
_MIN_GAIN = 0.003
# Below this share of the rarer class, a tree is also fitted with the classes weighted equally.
_IMBALANCED_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class SurrogateTree:
    """Disjoint `rules` that cover all rows, each with an entry in `labels` and `values`.

    `values` is a response of this `kind`: the labels again, or rounded mean scores or values.
    """

    rules: tuple[Rule, ...]
    labels: np.ndarray
    kind: ResponseKind
    values: np.ndarray

    def find_leaves(self, X: pd.DataFrame) -> np.ndarray:
        """Return the index of the rule that covers each row."""
        return np.argmax([rule.covers(X) for rule in self.rules], axis=0)

    def predict_response(self, rows: PredictionSet) -> Response:
        """Return the response of each row's leaf."""
        leaves = self.find_leaves(rows.features)
        if self.kind == "value":
            return Response("value", self.values[leaves], Bins(rows.cuts))
        return Response(self.kind, self.values[leaves], reported_labels=self.labels[leaves])


def fit_surrogate_trees(
    predictions: PredictionSet, model: str, *, uses_labels: bool
) -> list[SurrogateTree]:
    """Return one or two candidate trees that imitate the labels, or else the scores or values.

    The labels of two classes get an optimal sparse tree, and every other target a greedy one.
    """
    class_count = len(predictions.classes)
    is_optimal = uses_labels and class_count == 2
    max_rows = MAX_OPTIMAL_ROWS if is_optimal else MAX_GREEDY_ROWS
    rows = predictions.select_models([model]).sample_rows(max_rows)
    response = rows[model]
    weights = np.ones(len(rows))
    if rows.sample_weight is not None:
        weights = len(rows) * normalize_weights(rows.sample_weight, len(rows))
    matrix = rows.schema.to_matrix(rows.features)
    if is_optimal:
        return _fit_optimal_trees(rows, matrix, response.labels == 1, weights)

    indicators = np.eye(class_count)[response.labels]
    targets = indicators if uses_labels else response.values.reshape(len(rows), -1)
    # More classes need more leaves, and a greedy tree is seldom balanced.
    max_depth = MAX_DEPTH if rows.is_regression else max(MAX_DEPTH, ceil(log2(class_count)) + 1)
    grower = _GreedyGrower(rows, matrix, targets, weights, uses_labels=uses_labels)
    rules = tuple(
        Rule.from_conditions(conditions).hide_rare_levels(rows.features, MIN_GROUP_ROWS)
        for conditions in grower.grow_leaves((), weights > 0, max_depth)
    )
    leaf_weights = np.array([rule.covers_matrix(matrix, rows.schema) for rule in rules]) * weights
    labels = (leaf_weights @ indicators).argmax(axis=1).astype(np.int8)
    if uses_labels:
        return [SurrogateTree(rules, labels, "label", labels)]
    means = (leaf_weights / leaf_weights.sum(axis=1, keepdims=True)) @ response.values
    if response.kind == "probability":
        # Rounding must not turn a high probability into a certainty.
        means = np.minimum(means, 0.999)
    return [SurrogateTree(rules, labels, response.kind, _round_values(means))]


def _fit_optimal_trees(
    rows: PredictionSet, matrix: np.ndarray, y: np.ndarray, weights: np.ndarray
) -> list[SurrogateTree]:
    # This imports Numba, which the other trees do not need.
    from modeltradeoff.learners.optimal_tree.sparse_tree import fit_sparse_tree

    weightings = [weights]
    share = np.average(y, weights=weights)
    if 0 < min(share, 1 - share) < _IMBALANCED_SHARE:
        # Integer weights are the fastest to search.
        odds = weights[y].sum() / weights[~y].sum()
        weightings.append(weights * np.ceil(np.where(y, 1 / odds, odds)))
    trees = []
    for weighting in weightings:
        tree = fit_sparse_tree(matrix, rows.schema, y, sample_weight=weighting, max_depth=MAX_DEPTH)
        labels = np.array([leaf.prediction for leaf in tree.branches], dtype=np.int8)
        rules = tuple(leaf.rule for leaf in tree.branches)
        trees.append(SurrogateTree(rules, labels, "label", labels))
    return trees


def _round_values(values: np.ndarray) -> np.ndarray:
    """Round to the fewest significant digits, from 3, that keep 1% of the range of `values`."""
    for digits in range(3, 18):
        rounded = np.reshape([float(f"{value:.{digits}g}") for value in values.flat], values.shape)
        if np.abs(rounded - values).max() <= 0.01 * (np.ptp(values) or np.inf):
            break
    return rounded


class _GreedyGrower:
    """CART by the squared error of the columns of `targets`, which for class indicators is Gini."""

    def __init__(
        self,
        rows: PredictionSet,
        matrix: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        *,
        uses_labels: bool,
    ) -> None:
        self._columns = list(map(RankedColumn.from_floats, rows.schema, matrix.T, strict=True))
        self._weights = weights
        self._uses_labels = uses_labels
        if not uses_labels:
            targets = targets - np.average(targets, axis=0, weights=weights)
        self._weighted_targets = targets.T * weights
        total_squares = float((self._weighted_targets * targets.T).sum())
        self._min_gain = _MIN_GAIN * (total_squares - self._compute_score(weights > 0))
        self._is_constant = not np.ptp(targets, axis=0).any()

    def _compute_score(self, mask: np.ndarray) -> float:
        """Return the sum of squares that the mean of these rows explains."""
        sums = self._weighted_targets @ mask
        return float(sums @ sums / (self._weights @ mask))

    def _find_split(self, mask: np.ndarray) -> tuple[Condition, np.ndarray] | None:
        target = SplitTarget(
            self._weights * mask, self._weighted_targets * mask, not self._uses_labels
        )
        best_score = self._compute_score(mask) + self._min_gain
        best_split = None
        for column in self._columns:
            for condition in find_conditions(column, target, MIN_GROUP_ROWS, max_leaves=2):
                is_true = column.evaluate_condition(condition)
                sides = (mask & is_true, mask & ~is_true)
                if min(map(np.count_nonzero, sides)) < MIN_GROUP_ROWS:
                    continue
                score = sum(map(self._compute_score, sides))
                if score > best_score:
                    best_score = score
                    best_split = (condition, is_true)
        return best_split

    def grow_leaves(
        self, conditions: tuple[Condition, ...], mask: np.ndarray, max_depth: int
    ) -> dict[tuple[Condition, ...], int]:
        """Return the conditions of each leaf under a node, with its largest target's index."""
        leaf = {conditions: int((self._weighted_targets @ mask).argmax())}
        if self._is_constant or len(conditions) == max_depth:
            return leaf
        if (split := self._find_split(mask)) is None:
            return leaf
        condition, is_true = split
        leaves = self.grow_leaves((*conditions, condition), mask & is_true, max_depth)
        leaves |= self.grow_leaves((*conditions, ~condition), mask & ~is_true, max_depth)
        return leaf if self._uses_labels and len(set(leaves.values())) == 1 else leaves
