"""The search for one good box: random starts and perturbations around the compiled ascent."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np

from modeltradeoff.analysis.subgroups.binning import CODE_COUNT
from modeltradeoff.analysis.subgroups.box_search import optimize_box
from modeltradeoff.analysis.subgroups.search_rows import SearchRows


@dataclass(eq=False)
class Box:
    """A box with its cached sums; see `optimize_box`. `gain` is net of its penalties."""

    direction: int
    allowed: np.ndarray
    condition_counts: np.ndarray
    row_sets: np.ndarray
    histograms: np.ndarray
    gain: float = 0.0

    def copy_arrays(self) -> Self:
        """Return a copy that shares no memory."""
        return replace(
            self,
            allowed=self.allowed.copy(),
            condition_counts=self.condition_counts.copy(),
            row_sets=self.row_sets.copy(),
            histograms=self.histograms.copy(),
        )


class BoxOptimizer:
    """Optimizes boxes for one or more directions, each with its own mass on every row.

    Parameters
    ----------
    rows : SearchRows
        The binned rows.
    masses : ndarray of shape (n_directions, n_rows)
        What covering each row gains, already weighted.
    weights : ndarray of shape (n_rows,)
        Covering a row costs its weight times a threshold.
    is_searched : ndarray of bool
        The features that conditions may name.
    max_conditions : int
        The most conditions in a box. A range with two ends counts as two.
    penalty : float
        The cost of a condition.
    """

    def __init__(
        self,
        rows: SearchRows,
        masses: np.ndarray,
        weights: np.ndarray,
        *,
        is_searched: np.ndarray,
        max_conditions: int,
        penalty: float,
    ) -> None:
        self.rows = rows
        self.masses = masses
        self.weights = weights
        self.penalty = float(penalty)
        self._is_searched = is_searched
        self._max_conditions = int(max_conditions)
        self._row_values = [np.column_stack([mass, weights]) for mass in masses]
        feature_count, _, word_count = rows.cumulative_rows.shape
        self._buffers = (
            np.empty((feature_count + 2, word_count), np.uint64),
            np.empty(CODE_COUNT),
            np.empty((feature_count, CODE_COUNT), bool),
        )
        self._roots = [
            Box(
                direction,
                np.ones((feature_count, CODE_COUNT), bool),
                np.zeros(feature_count, np.int64),
                np.zeros((feature_count + 1, word_count), np.uint64),
                np.zeros((2, feature_count, CODE_COUNT, 2)),
            )
            for direction in range(len(masses))
        ]

    def grow_box(
        self, direction: int, anchor_row: int, candidate_rows: np.ndarray, thresholds: np.ndarray
    ) -> Box:
        """Build a box around `anchor_row` with three successive thresholds; the last one counts."""
        root = self._ascend_box(self._roots[direction], candidate_rows, 0.0, max_conditions=0)
        box = root.copy_arrays()
        limits = (max(1, self._max_conditions // 2), max(1, self._max_conditions - 1))
        for threshold, limit in zip(thresholds, limits, strict=False):
            self._ascend_box(box, candidate_rows, threshold, anchor_row, limit)
        return self._ascend_box(box, candidate_rows, thresholds[-1])

    def improve_box(
        self, box: Box, candidate_rows: np.ndarray, threshold: float, penalty: float
    ) -> Box:
        """Adapt `box` to these costs, and try it without each of its features in turn."""
        ascend_box = partial(
            self._ascend_box, candidate_rows=candidate_rows, threshold=threshold, penalty=penalty
        )
        best_box = ascend_box(box.copy_arrays())
        for feature_index in np.flatnonzero(best_box.condition_counts).tolist():
            variant = best_box.copy_arrays()
            variant.allowed[feature_index] = True
            variant.condition_counts[feature_index] = 0
            ascend_box(variant, excluded_feature=feature_index)
            if ascend_box(variant).gain > best_box.gain:
                best_box = variant
        return best_box

    def select_rows(self, box: Box) -> np.ndarray:
        """Return the bitset of all rows in `box`, whether or not they were candidates."""
        covered = self.rows.cumulative_rows[0, -1].copy()
        for feature_index in np.flatnonzero(box.condition_counts):
            edges = np.flatnonzero(np.diff(box.allowed[feature_index], append=False))
            covered &= np.bitwise_xor.reduce(self.rows.cumulative_rows[feature_index, edges])
        return covered

    def _ascend_box(
        self,
        box: Box,
        candidate_rows: np.ndarray,
        threshold: float,
        anchor_row: int = -1,
        max_conditions: int | None = None,
        excluded_feature: int | None = None,
        penalty: float | None = None,
    ) -> Box:
        is_searched = self._is_searched
        if excluded_feature is not None:
            is_searched = is_searched.copy()
            is_searched[excluded_feature] = False
        box.gain = optimize_box(
            box.allowed,
            box.condition_counts,
            box.row_sets,
            box.histograms,
            candidate_rows,
            self._row_values[box.direction],
            self.rows.codes,
            self.rows.cumulative_rows,
            self.rows.bins.bin_counts,
            self.rows.bins.is_ordered,
            is_searched,
            int(anchor_row),
            self._max_conditions if max_conditions is None else max_conditions,
            float(threshold),
            self.penalty if penalty is None else penalty,
            *self._buffers,
        )
        return box
