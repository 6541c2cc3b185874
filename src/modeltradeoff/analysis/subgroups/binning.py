"""Features as one-byte bin codes, and sets of bins as conditions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from modeltradeoff.data.condition import Condition
from modeltradeoff.data.feature import Feature
from modeltradeoff.data.rule import Rule
from modeltradeoff.learners.discretization import find_cut_between

# The least number of rows that a rule may cover, and that a level named in it must have.
MIN_RULE_ROWS = 10
CODE_COUNT = 256
# The code of missing values, and of the category levels that are too rare to be named.
MISSING_CODE = CODE_COUNT - 1


class FeatureBins:
    """At most 255 bins for each feature, fitted to a matrix from `Schema.to_matrix`.

    Attributes
    ----------
    features : tuple of Feature
        The feature of each column.
    is_ordered : ndarray of bool
        Whether a condition on the feature is a range of bins, as opposed to a set of levels.
    bin_counts : ndarray of int
        The number of bins of each feature, without `MISSING_CODE`.
    """

    def __init__(self, features: Sequence[Feature], matrix: np.ndarray) -> None:
        self.features = tuple(features)
        self.is_ordered = np.array([feature.kind != "category" for feature in features], bool)
        self._minimums: list[np.ndarray] = []
        self._maximums: list[np.ndarray] = []
        for column, is_ordered in zip(matrix.T, self.is_ordered, strict=True):
            non_missing = column[~np.isnan(column)]
            if is_ordered:
                minimums, maximums = _find_bin_ranges(non_missing)
            else:
                minimums = maximums = _find_common_levels(non_missing)
            self._minimums.append(minimums)
            self._maximums.append(maximums)
        self.bin_counts = np.array([len(minimums) for minimums in self._minimums], np.int64)

    def encode_matrix(self, matrix: np.ndarray) -> np.ndarray:
        """Return the bin code of each cell, as a C-contiguous array of bytes."""
        codes = np.full(matrix.shape, MISSING_CODE, dtype=np.uint8)
        for feature_index in np.flatnonzero(self.bin_counts):
            column = matrix[:, feature_index]
            minimums = self._minimums[feature_index]
            midpoints = (self._maximums[feature_index][:-1] + minimums[1:]) / 2
            bin_indices = np.searchsorted(midpoints, column)
            if self.is_ordered[feature_index]:
                has_bin = ~np.isnan(column)
            else:
                has_bin = minimums[bin_indices] == column
            codes[:, feature_index] = np.where(has_bin, bin_indices, MISSING_CODE)
        return codes

    def to_rule(self, allowed: np.ndarray) -> Rule:
        """Return the rule for a boolean table of the allowed codes, with a row per feature."""
        conditions = []
        for feature_index in np.flatnonzero(~allowed.all(axis=1)).tolist():
            if self.is_ordered[feature_index]:
                conditions.append(self._to_range(feature_index, allowed[feature_index]))
            else:
                conditions.append(self._to_level_set(feature_index, allowed[feature_index]))
        return Rule.from_conditions(conditions)

    def _to_range(self, feature_index: int, allowed: np.ndarray) -> Condition:
        feature = self.features[feature_index]
        minimums = self._minimums[feature_index]
        maximums = self._maximums[feature_index]
        cuts = [
            Condition.from_upper_bound(
                feature, find_cut_between(feature, maximums[bin_index], minimums[bin_index + 1])
            ).cuts[0]
            for bin_index in np.flatnonzero(np.diff(allowed[: len(minimums)]))
        ]
        condition = Condition(feature, tuple(cuts), bool(allowed[0]))
        return replace(condition, missing=bool(allowed[MISSING_CODE]))

    def _to_level_set(self, feature_index: int, allowed: np.ndarray) -> Condition:
        feature = self.features[feature_index]
        levels = self._minimums[feature_index]
        is_negated = bool(allowed[MISSING_CODE])
        is_named = allowed[: len(levels)] != is_negated
        condition = Condition.from_values(feature, levels[is_named])
        rare_levels = frozenset(range(len(feature.levels))) - set(levels.astype(int).tolist())
        condition = replace(condition, rare_levels=rare_levels)
        return ~condition if is_negated else condition


def _find_bin_ranges(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the least and the greatest of `values` in each bin."""
    sorted_values = np.sort(values)
    distinct_values = np.unique(sorted_values)
    if len(distinct_values) <= MISSING_CODE:
        return distinct_values, distinct_values
    # Half of the edges are quantiles of the distinct values, so that a thin tail gets bins too.
    quantiles = [
        part[np.linspace(0, len(part) - 1, CODE_COUNT // 2 + 1, dtype=int)[1:-1]]
        for part in (sorted_values, distinct_values)
    ]
    maximums = np.unique(np.concatenate([*quantiles, distinct_values[-1:]]))
    next_indices = np.searchsorted(distinct_values, maximums[:-1]) + 1
    return distinct_values[np.append(0, next_indices)], maximums


def _find_common_levels(values: np.ndarray) -> np.ndarray:
    """Return the sorted indices of the levels that are frequent enough to be named."""
    levels, row_counts = np.unique(values, return_counts=True)
    by_frequency = np.argsort(-row_counts, kind="stable")[:MISSING_CODE]
    return np.sort(levels[by_frequency[row_counts[by_frequency] >= MIN_RULE_ROWS]])
