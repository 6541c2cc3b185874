"""A few boxes whose union has the greatest gain."""

from dataclasses import dataclass

import numpy as np

from modeltradeoff.analysis.subgroups.binning import MIN_RULE_ROWS
from modeltradeoff.analysis.subgroups.box_optimizer import Box, BoxOptimizer
from modeltradeoff.analysis.subgroups.search_rows import SearchRows
from modeltradeoff.learners.bitsets import pack_bits, unpack_bits

_START_COUNT = 10
_RESTART_COUNT = 3
# What a box must gain beyond its conditions' penalties, as a multiple of one of them.
_BOX_PENALTY = 2.0
_INITIAL_F1 = 0.5


@dataclass(frozen=True, kw_only=True)
class SearchSettings:
    """The limits on the rules, and the effort of the search.

    Attributes
    ----------
    max_rules, max_conditions : int
        The most rules, and the most conditions in each. A range with two ends counts as two.
    round_count : int
        How often each rule is sought again, given the others.
    prefers_short_rules : bool
        Whether to give up a little of the objective for fewer and shorter rules.
    """

    max_rules: int
    max_conditions: int
    round_count: int
    prefers_short_rules: bool = False


# For rules that people read, and that must be confirmed on other rows.
READABLE_SETTINGS = SearchSettings(
    max_rules=9, max_conditions=4, round_count=2, prefers_short_rules=True
)
_SHORT_RULE_PENALTY_FACTOR = 3.0
# In a simplified box, a condition must gain this fraction of the box's gain, and this many
# standard errors of its mass.
_MIN_GAIN_FRACTION = 0.06
_NOISE_PENALTY = 1.0
# In a simplified box, the threshold rises by this fraction of the box's mean gain.
_THRESHOLD_RISE = 0.2


@dataclass(frozen=True, eq=False)
class SelectedBox:
    """A box of the cover, and the bitset of all its rows."""

    box: Box
    covered_rows: np.ndarray


class BoxCover:
    """Greedy covering, after which each box in turn is sought again given the others.

    Parameters
    ----------
    rows, masses, weights, is_searched, penalty
        As in `BoxOptimizer`.
    settings : SearchSettings
        The limits and the effort.
    seed : int
        Seeds the choice of the rows that boxes are grown around.
    """

    def __init__(
        self,
        rows: SearchRows,
        masses: np.ndarray,
        weights: np.ndarray,
        *,
        is_searched: np.ndarray,
        penalty: float,
        settings: SearchSettings,
        seed: int,
    ) -> None:
        self._optimizer = BoxOptimizer(
            rows,
            masses,
            weights,
            is_searched=is_searched,
            max_conditions=settings.max_conditions,
            penalty=penalty * (_SHORT_RULE_PENALTY_FACTOR if settings.prefers_short_rules else 1),
        )
        self._settings = settings
        self._rng = np.random.default_rng(seed)
        self._row_count = len(rows)
        self._all_rows = pack_bits(np.ones(len(rows), dtype=bool))
        self._real_rows = pack_bits(np.arange(len(rows)) < rows.real_count)
        self._cumulative_masses = np.cumsum(np.maximum(masses, 0))
        self._mean_mass = self._cumulative_masses[-1] / weights.sum()

    def maximize_f1(self, target_masses: np.ndarray) -> list[SelectedBox]:
        """Return the boxes with the best F1, given each row's weighted probability of the target.

        Covering a row raises F1 if its probability is above half of F1, so that is the threshold.
        """

        def get_thresholds(threshold: float) -> np.ndarray:
            # With no conditions yet, the final threshold would leave only a few rows.
            return np.geomspace(self._mean_mass, threshold, 4)[[0, 2, 3]]

        boxes: list[SelectedBox] = []
        threshold = _INITIAL_F1 / 2
        for _ in range(self._settings.round_count):
            boxes = self._add_boxes(boxes, get_thresholds(threshold))
            threshold = self._compute_f1(boxes, target_masses) / 2 if boxes else threshold / 2
            boxes = self._replace_boxes(boxes, get_thresholds(threshold))
        return (
            self.simplify_boxes(boxes, threshold) if self._settings.prefers_short_rules else boxes
        )

    def maximize_excess(self, threshold: float) -> list[SelectedBox]:
        """Return the boxes with the greatest total of mass less `threshold` times weight."""
        # Higher thresholds first find a dense core, from which the box then widens.
        thresholds = threshold + self._mean_mass * np.array([0.5, 2.0, 0.0])
        boxes: list[SelectedBox] = []
        for _ in range(self._settings.round_count):
            boxes = self._replace_boxes(self._add_boxes(boxes, thresholds), thresholds)
        return boxes

    def simplify_boxes(self, boxes: list[SelectedBox], threshold: float) -> list[SelectedBox]:
        """Drop the conditions that gain little, or no more than noise does, and thin fringes."""
        for _ in range(len(boxes)):
            old_box, *boxes = boxes
            if new_box := self._simplify_box(old_box, boxes, threshold):
                boxes.append(new_box)
        return boxes

    def _add_boxes(self, boxes: list[SelectedBox], thresholds: np.ndarray) -> list[SelectedBox]:
        while len(boxes) < self._settings.max_rules:
            new_box = self._find_box(boxes, None, thresholds)
            if new_box is None:
                break
            boxes = [*boxes, new_box]
        return boxes

    def _replace_boxes(self, boxes: list[SelectedBox], thresholds: np.ndarray) -> list[SelectedBox]:
        for _ in range(len(boxes)):
            old_box, *boxes = boxes
            if new_box := self._find_box(boxes, old_box.box, thresholds):
                boxes.append(new_box)
        return boxes

    def _simplify_box(
        self, selected: SelectedBox, other_boxes: list[SelectedBox], threshold: float
    ) -> SelectedBox | None:
        optimizer = self._optimizer
        candidate_rows = self._find_uncovered_rows(other_boxes)
        is_covered = unpack_bits(selected.covered_rows & candidate_rows, self._row_count)
        masses = optimizer.masses[selected.box.direction, is_covered]
        weight = optimizer.weights[is_covered].sum()
        if not weight:
            return None
        gain = masses.sum() - threshold * weight
        noise = np.linalg.norm(masses - optimizer.weights[is_covered] * masses.sum() / weight)
        penalty = max(optimizer.penalty, _MIN_GAIN_FRACTION * gain, _NOISE_PENALTY * noise)
        threshold += _THRESHOLD_RISE * max(gain, 0) / weight
        return self._select_box(
            optimizer.improve_box(selected.box, candidate_rows, threshold, penalty)
        )

    def _select_box(self, box: Box) -> SelectedBox | None:
        """Return `box` with its rows, unless it gains too little or covers too few real rows."""
        if box.gain < _BOX_PENALTY * self._optimizer.penalty:
            return None
        covered_rows = self._optimizer.select_rows(box)
        if np.bitwise_count(covered_rows & self._real_rows).sum() < MIN_RULE_ROWS:
            return None
        return SelectedBox(box, covered_rows)

    def _find_box(
        self, other_boxes: list[SelectedBox], old_box: Box | None, thresholds: np.ndarray
    ) -> SelectedBox | None:
        optimizer = self._optimizer
        candidate_rows = self._find_uncovered_rows(other_boxes)
        anchors = self._draw_anchors(candidate_rows, _RESTART_COUNT if old_box else _START_COUNT)
        boxes = [
            optimizer.grow_box(direction, anchor_row, candidate_rows, thresholds)
            for direction, anchor_row in anchors
        ]
        boxes.sort(key=lambda box: -box.gain)
        for box in [*boxes[:1], *([old_box] if old_box else [])]:
            boxes.append(
                optimizer.improve_box(box, candidate_rows, thresholds[-1], optimizer.penalty)
            )
        boxes.sort(key=lambda box: -box.gain)
        return next(filter(None, map(self._select_box, boxes)), None)

    def _draw_anchors(self, candidate_rows: np.ndarray, count: int) -> list[tuple[int, int]]:
        """Draw up to `count` directions and uncovered rows in proportion to their mass."""
        draws = self._rng.random(20 * count) * self._cumulative_masses[-1]
        directions, row_indices = np.divmod(
            self._cumulative_masses.searchsorted(draws), self._row_count
        )
        is_uncovered = unpack_bits(candidate_rows, self._row_count)[row_indices]
        return list(zip(directions[is_uncovered], row_indices[is_uncovered], strict=True))[:count]

    def _find_uncovered_rows(self, boxes: list[SelectedBox]) -> np.ndarray:
        uncovered_rows = self._all_rows.copy()
        for box in boxes:
            uncovered_rows &= ~box.covered_rows
        return uncovered_rows

    def _compute_f1(self, boxes: list[SelectedBox], masses: np.ndarray) -> float:
        is_covered = ~unpack_bits(self._find_uncovered_rows(boxes), self._row_count)
        covered_weight = self._optimizer.weights[is_covered].sum()
        return 2 * masses[is_covered].sum() / (masses.sum() + covered_weight)
