"""The paper's discretization (Appendix A): the splits of a small decision tree per feature.

A tree on one feature needs only a histogram over the feature's distinct values. Those do not
depend on the target, so folds can share them. It needs no scikit-learn.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from modeltradeoff.data.condition import Condition
from modeltradeoff.data.feature import Feature

_EPSILON = np.finfo(float).eps


@dataclass(frozen=True, eq=False)
class RankedColumn:
    """A feature's sorted distinct `values`, with any NaN last, and each row's index in them."""

    feature: Feature
    values: np.ndarray
    ranks: np.ndarray

    @classmethod
    def from_floats(cls, feature: Feature, floats: np.ndarray) -> Self:
        """Rank the floats that `feature.encode_column` returned."""
        values, ranks = np.unique(floats, return_inverse=True)
        return cls(feature, values, ranks)

    def evaluate_condition(self, condition: Condition) -> np.ndarray:
        """Return whether each row satisfies a condition on this feature."""
        return condition.evaluate_values(self.values)[self.ranks]


@dataclass(frozen=True, eq=False)
class SplitTarget:
    """The rows' weights, and weighted target columns: one per class, or one of values."""

    sample_weight: np.ndarray
    weighted_columns: np.ndarray
    is_regression: bool

    @classmethod
    def from_labels(cls, labels: np.ndarray, sample_weight: np.ndarray) -> Self:
        """Make the target for the Gini criterion from class indices."""
        indicators = labels == np.arange(int(labels.max()) + 1)[:, None]
        return cls(sample_weight, indicators * sample_weight, is_regression=False)

    @classmethod
    def from_values(cls, values: np.ndarray, sample_weight: np.ndarray) -> Self:
        """Make the target for the squared error criterion."""
        return cls(sample_weight, (values * sample_weight)[None], is_regression=True)

    def build_histogram(self, column: RankedColumn) -> tuple[np.ndarray, np.ndarray]:
        """Return the values that have weight, and for each its weight above its target sums."""
        parts = (self.sample_weight, *self.weighted_columns)
        sums = np.array([np.bincount(column.ranks, part, len(column.values)) for part in parts])
        is_present = sums[0] > 0
        return column.values[is_present], sums.compress(is_present, axis=1)


def find_conditions(
    column: RankedColumn, target: SplitTarget, min_leaf_weight: float, max_leaves: int = 10
) -> list[Condition]:
    """Return the distinct conditions on one feature that leave `min_leaf_weight` on both sides."""
    feature = column.feature
    values, histogram = target.build_histogram(column)
    candidates = list(_enumerate_fixed_conditions(feature))
    if feature.kind in ("number", "integer", "date") or feature.dtype == "ordered":
        is_known = ~np.isnan(values)
        if feature.levels and feature.levels[-1] is None:
            is_known &= values < len(feature.levels) - 1
        known_histogram = histogram.compress(is_known, axis=1)
        for index in _grow_tree(known_histogram, target.is_regression, min_leaf_weight, max_leaves):
            cut = find_cut_between(feature, values[index], values[index + 1])
            candidates.append(Condition.from_upper_bound(feature, cut))

    conditions: dict[bytes, Condition] = {}
    for condition in candidates:
        is_true = condition.evaluate_values(values)
        if min(histogram[0] @ is_true, histogram[0] @ ~is_true) >= min_leaf_weight:
            # A condition and its negation are the same split.
            conditions.setdefault((is_true ^ is_true[0]).tobytes(), condition)
    return list(conditions.values())


def compute_best_gain(column: RankedColumn, target: SplitTarget, min_leaf_weight: float) -> float:
    """Return the impurity decrease of a feature's best single split, to screen wide tables."""
    _, histogram = target.build_histogram(column)
    if not column.feature.is_ordered:
        # The best partition of levels for two classes is a cut in the order of their rates.
        histogram = histogram[:, np.argsort(histogram[-1] / histogram[0], kind="stable")]
    split = _find_best_split(histogram, target.is_regression, min_leaf_weight)
    return 0.0 if split is None else split[0]


def find_cut_between(feature: Feature, low: float, high: float) -> float:
    """Return a threshold near the middle of two adjacent values that is short to print."""
    middle = (low + high) / 2
    if feature.is_discrete:
        return middle
    rounded = (round(float(middle), digits) for digits in range(17))
    return next((cut for cut in rounded if low <= cut < high), low)


def _enumerate_fixed_conditions(feature: Feature) -> Iterator[Condition]:
    for indicator in feature.indicators:
        yield Condition.from_values(feature, map(feature.encode_value, indicator.values))
    if feature.kind == "flag":
        yield Condition.from_values(feature, [1])
    if feature.kind == "category" and feature.dtype:
        for level_index in range(len(feature.levels)):
            yield Condition.from_values(feature, [level_index])
    if feature.nullable:
        yield Condition.from_missing(feature)


def _grow_tree(
    histogram: np.ndarray, is_regression: bool, min_leaf_weight: float, max_leaves: int
) -> list[int]:
    """Split the leaf of greatest gain in turn. Return the last bin left of each split, sorted."""
    queue: list[tuple[float, int, int, int]] = []

    def push_leaf(start: int, stop: int) -> None:
        split = _find_best_split(histogram[:, start:stop], is_regression, min_leaf_weight)
        if split is not None:
            gain, offset = split
            heapq.heappush(queue, (-gain, start, start + offset, stop))

    push_leaf(0, histogram.shape[1])
    bin_indices: list[int] = []
    while queue and len(bin_indices) < max_leaves - 1:
        _, start, bin_index, stop = heapq.heappop(queue)
        bin_indices.append(bin_index)
        push_leaf(start, bin_index + 1)
        push_leaf(bin_index + 1, stop)
    return sorted(bin_indices)


def _find_best_split(
    histogram: np.ndarray, is_regression: bool, min_leaf_weight: float
) -> tuple[float, int] | None:
    """Return the weighted impurity decrease and the last left bin, or None if nothing splits."""
    if histogram.shape[1] < 2:
        return None
    cumulative = histogram.cumsum(axis=1)
    total = cumulative[:, -1:]
    start = cumulative[0].searchsorted(min_leaf_weight)
    stop = cumulative[0, :-1].searchsorted(total[0, 0] - min_leaf_weight, "right")
    if start >= stop or _is_pure(histogram, total, is_regression):
        return None
    left = cumulative[:, start:stop]
    scores = _score_nodes(left, is_regression) + _score_nodes(total - left, is_regression)
    best = scores.argmax()
    return float(scores[best] - _score_nodes(total, is_regression)[0]), int(start + best)


def _is_pure(histogram: np.ndarray, total: np.ndarray, is_regression: bool) -> bool:
    if not is_regression:
        return bool(np.count_nonzero(total[1:]) < 2)
    means = histogram[1] / histogram[0]
    return bool(np.ptp(means) <= 4 * _EPSILON * np.abs(means).max())


def _score_nodes(sums: np.ndarray, is_regression: bool) -> np.ndarray:
    """Return minus the weighted impurity, up to a constant.

    The operations are in scikit-learn's order, so that rounding breaks ties as it does there.
    """
    weights = sums[0]
    squares = (sums[1:] ** 2).sum(axis=0)
    if is_regression:
        return squares / weights
    return -weights * (1 - squares / (weights * weights))
