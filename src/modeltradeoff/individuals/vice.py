"""ViCE's greedy counterfactual search, and its key features (Gomez and others, 2020)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from modeltradeoff.individuals.batching import Search, replace_values
from modeltradeoff.individuals.constraints import RowBounds
from modeltradeoff.individuals.search_space import SearchSpace

MAX_FEATURES = 5
MAX_BINS = 5
MIN_KEPT_FRACTION = 0.95
_PAIR_COUNT = 400
_TRIAL_ROWS = 60
_CHECK_ROWS = 1000


@dataclass(frozen=True)
class KeyFeatures:
    """The features that were held fixed, and the fraction of rows that then kept the class."""

    feature_indices: list[int]
    kept_fraction: float


def search_greedy_row(space: SearchSpace, bounds: RowBounds) -> Search[np.ndarray]:
    """Move one bin at a time, always by the move that helps most. Return one row, or none."""
    moves = _enumerate_moves(space, bounds)
    feature_indices = moves[:, 0].astype(int)
    values = moves[:, 1]
    bin_offsets = moves[:, 2]
    row = bounds.origin
    applied_offsets = np.zeros(len(row))
    [margin] = yield row[None]
    while margin <= 0:
        changed_count = bounds.forced_count + int(np.count_nonzero(applied_offsets))
        remaining_features = MAX_FEATURES - changed_count
        offsets = applied_offsets[feature_indices]
        is_new = offsets == 0
        # The bins that each move would add; not positive for a move that is no longer possible.
        steps = np.where(
            is_new,
            np.abs(bin_offsets) * (remaining_features > 0),
            (bin_offsets - offsets) * np.sign(offsets),
        )
        for first, second in _list_move_pairs(feature_indices, steps, is_new, remaining_features):
            trials = replace_values(row, feature_indices[first], values[first])
            trials = replace_values(trials, feature_indices[second], values[second])
            margins = yield trials
            if (margins > min(margin + 1e-12, 0)).any():
                break
        else:
            return np.empty((0, len(row)))
        step_counts = steps[first] + steps[second]
        gains = np.where(margins > 0, 1e9 / step_counts + margins, (margins - margin) / step_counts)
        best_index = gains.argmax()
        row = trials[best_index]
        margin = margins[best_index]
        for move in (first[best_index], second[best_index]):
            applied_offsets[feature_indices[move]] = bin_offsets[move]
    return row[None]


def search_key_features(space: SearchSpace, row: np.ndarray) -> Search[KeyFeatures]:
    """Find features that, held fixed, keep the class while the rest come from other rows."""
    rng = np.random.default_rng(0)
    is_fixed = np.zeros(len(row), dtype=bool)
    fixed_indices: list[int] = []

    def draw_rows(count: int) -> np.ndarray:
        return np.where(is_fixed, row, space.rows[rng.integers(len(space.rows), size=count)])

    while True:
        margins = yield draw_rows(_CHECK_ROWS)
        kept_fraction = float(np.mean(margins > 0))
        is_exhausted = len(fixed_indices) == MAX_FEATURES or is_fixed.all()
        if kept_fraction >= MIN_KEPT_FRACTION or is_exhausted:
            return KeyFeatures(fixed_indices, kept_fraction)
        free_indices = np.flatnonzero(~is_fixed)
        trials = np.tile(draw_rows(_TRIAL_ROWS), (len(free_indices), 1))
        feature_indices = np.repeat(free_indices, _TRIAL_ROWS)
        margins = yield replace_values(trials, feature_indices, row[feature_indices])
        margins = margins.reshape(len(free_indices), -1)
        order = np.lexsort([margins.mean(axis=1), (margins > 0).mean(axis=1)])
        fixed_indices.append(int(free_indices[order[-1]]))
        is_fixed[fixed_indices[-1]] = True


def _enumerate_moves(space: SearchSpace, bounds: RowBounds) -> np.ndarray:
    """Return each permitted move as a row: feature index, new value and signed number of bins.

    There are ten bins, of which the inner eight span the mean ± 2 sd. Moves go to their centers.
    """
    origin = bounds.origin
    moves = []
    for index in np.flatnonzero(bounds.is_free).tolist():
        if not space.is_ordered[index]:
            levels = space.typical_values[index]
            moves += [(index, level, 1) for level in levels if level != origin[index]]
            continue
        edges = space.mean[index] + space.std[index] * np.linspace(-2, 2, 9)
        centers = space.mean[index] + space.std[index] * np.linspace(-2.25, 2.25, 10)
        centers = np.clip(space.round_values(centers, index), bounds.low[index], bounds.high[index])
        current_bin = np.searchsorted(edges, origin[index])
        for sign, path in ((1, centers[current_bin + 1 :]), (-1, centers[:current_bin][::-1])):
            values = dict.fromkeys(path[:MAX_BINS][sign * (path[:MAX_BINS] - origin[index]) > 0])
            moves += [(index, value, sign * step) for step, value in enumerate(values, 1)]
    table = np.array(moves, dtype=float).reshape(-1, 3)
    rows = replace_values(origin, table[:, 0].astype(int), table[:, 1])
    return table[bounds.find_permitted_rows(rows)]


def _list_move_pairs(
    feature_indices: np.ndarray, steps: np.ndarray, is_new: np.ndarray, remaining_features: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the moves to try, as two arrays of move indices that are equal for single moves.

    Trees are flat between their thresholds. So where one step gains nothing, longer ones are
    tried, and then two features at once.
    """
    for is_included in (steps == 1, steps > 1):
        yield np.flatnonzero(is_included), np.flatnonzero(is_included)
    if (steps > 0).any():
        rng = np.random.default_rng(0)
        first, second = rng.choice(np.flatnonzero(steps > 0), (2, _PAIR_COUNT))
        is_allowed = is_new[first].astype(int) + is_new[second] <= remaining_features
        is_allowed &= feature_indices[first] != feature_indices[second]
        yield first[is_allowed], second[is_allowed]
