"""Diverse counterfactuals under DiCE's objective (Mothilal, Sharma and Tan, 2020).

The objective is hinge loss + 0.5 × mean distance - determinant of the similarities. Only valid rows
are ever chosen, which is the hinge loss at zero for a margin of zero.
"""

import numpy as np

from modeltradeoff.individuals.batching import Search, replace_values
from modeltradeoff.individuals.constraints import RowBounds
from modeltradeoff.individuals.search_space import SearchSpace, find_changes
from modeltradeoff.learners.distinct import find_distinct_rows

_PROXIMITY_WEIGHT = 0.5
_DIVERSITY_WEIGHT = 1.0
_MAX_ROUNDS = 8
_BEAM_WIDTH = 6
_MAX_MOVES = 24
_MAX_EXAMPLES = 6
_SHRINK_FRACTIONS = np.array([0, 0.1, 0.3, 0.5, 0.7, 0.85, 0.95])


def search_diverse_rows(
    space: SearchSpace, bounds: RowBounds, count: int, examples: np.ndarray
) -> Search[np.ndarray]:
    """Find up to `count` valid rows. `examples` are real rows that have the target class."""
    origin = bounds.origin

    def compute_costs(rows: np.ndarray) -> np.ndarray:
        return space.compute_distances(origin, rows) @ bounds.weights

    def select_cheapest(rows: np.ndarray, max_count: int) -> np.ndarray:
        """Keep the cheapest row for each set of changed features."""
        change_sets = find_distinct_rows(find_changes(origin, rows))[1]
        return rows[_select_group_leaders(change_sets, [-compute_costs(rows)], max_count)]

    def select_promising(
        groups: np.ndarray, rows: np.ndarray, gains: np.ndarray, max_count: int
    ) -> np.ndarray:
        merits = [gains, gains / (compute_costs(rows) + 1e-9)]
        return _select_group_leaders(groups, merits, max_count)

    feature_indices, values = _enumerate_moves(space, bounds)
    trials = np.vstack([origin, replace_values(origin, feature_indices, values)])
    margins = yield trials
    pool = trials[margins > 0]
    origin_margin = margins[0]
    trials = trials[1:]
    margins = margins[1:]
    useful_moves = select_promising(feature_indices, trials, margins - origin_margin, _MAX_MOVES)

    # Add a feature at a time to the most promising rows, until there are enough to choose from.
    for _ in range(_MAX_ROUNDS):
        is_invalid = margins <= 0
        if len(select_cheapest(pool, count)) >= count or not is_invalid.any():
            break
        trials = trials[is_invalid]
        gains = margins[is_invalid] - origin_margin
        change_sets = find_distinct_rows(find_changes(origin, trials))[1]
        beam = trials[select_promising(change_sets, trials, gains, _BEAM_WIDTH)]
        is_unused = ~find_changes(origin, beam)[:, feature_indices[useful_moves]]
        beam_indices, move_indices = np.nonzero(is_unused)
        moves = useful_moves[move_indices]
        trials = replace_values(beam[beam_indices], feature_indices[moves], values[moves])
        margins = yield trials
        pool = np.vstack([pool, trials[margins > 0]])

    # Real rows reach across plateaus, where no single change has any effect.
    if len(select_cheapest(pool, count)) < count:
        trials = np.where(bounds.find_permitted_cells(examples), examples, origin)
        trials = trials[np.argsort(compute_costs(trials))[: 50 * _MAX_EXAMPLES]]
        margins = yield trials
        pool = np.vstack([pool, trials[margins > 0][: max(_MAX_EXAMPLES, count)]])

    candidates = yield from _shrink_changes(space, bounds, select_cheapest(pool, count + 2))
    # Shrinking can make two rows equal; the rest of the pool then makes up the count.
    candidates = candidates[find_distinct_rows(candidates)[0]]
    if len(candidates) < count:
        candidates = np.vstack([candidates, pool[np.argsort(compute_costs(pool))[: 10 * count]]])
        candidates = candidates[find_distinct_rows(candidates)[0]]
    chosen = candidates[_choose_subset(space, bounds, candidates, count)]
    return chosen[np.argsort(compute_costs(chosen), kind="stable")]


def _enumerate_moves(space: SearchSpace, bounds: RowBounds) -> tuple[np.ndarray, np.ndarray]:
    """Return the feature index and the new value of each permitted change of one feature."""
    origin = bounds.origin
    moves = []
    for index in np.flatnonzero(bounds.is_free).tolist():
        options = space.typical_values[index]
        if space.is_ordered[index]:
            nearby = space.round_values(
                origin[index] + space.scale[index] * np.array([-1, 1]), index
            )
            options = np.unique(np.clip([*options, *nearby], bounds.low[index], bounds.high[index]))
        moves += [(index, value) for value in options[~np.isnan(options)] if value != origin[index]]
    table = np.array(moves, dtype=float).reshape(-1, 2)
    feature_indices = table[:, 0].astype(int)
    is_permitted = bounds.find_permitted_rows(replace_values(origin, feature_indices, table[:, 1]))
    return feature_indices[is_permitted], table[is_permitted, 1]


def _select_group_leaders(groups: np.ndarray, merits: list[np.ndarray], count: int) -> np.ndarray:
    """Return the index of the best member of each of the best groups, by each merit in turn."""
    selected = []
    for merit in merits:
        order = np.argsort(-merit, kind="stable")
        leader_ranks = np.sort(np.unique(groups[order], return_index=True)[1])
        selected.append(order[leader_ranks[: count // len(merits)]])
    return np.unique(np.concatenate(selected))


def _shrink_changes(space: SearchSpace, bounds: RowBounds, rows: np.ndarray) -> Search[np.ndarray]:
    """Apply DiCE's sparsity step: undo or reduce changes for as long as the rows stay valid."""
    origin = bounds.origin
    rows = rows.copy()
    active_indices = np.arange(len(rows))
    for _ in range(2 + int(find_changes(origin, rows).sum(axis=1).max(initial=0))):
        changed_rows, changed_features = np.nonzero(find_changes(origin, rows[active_indices]))
        row_indices = np.repeat(active_indices[changed_rows], len(_SHRINK_FRACTIONS))
        feature_indices = np.repeat(changed_features, len(_SHRINK_FRACTIONS))
        fractions = np.resize(_SHRINK_FRACTIONS, len(row_indices))
        current = rows[row_indices, feature_indices]
        original = origin[feature_indices]
        reduced = space.round_values(original + fractions * (current - original), feature_indices)
        values = np.where((fractions == 0) | ~space.is_ordered[feature_indices], original, reduced)
        trials = replace_values(rows[row_indices], feature_indices, values)
        is_new = (values != current) & bounds.find_permitted_rows(trials)
        trial_indices = np.intersect1d(find_distinct_rows(trials)[0], np.flatnonzero(is_new))
        margins = yield trials[trial_indices]
        valid_indices = trial_indices[margins > 0]
        if not len(valid_indices):
            break
        # One change fewer outweighs any saving in distance.
        costs = space.compute_distances(origin, trials[valid_indices]) @ bounds.weights
        costs += 1e6 * find_changes(origin, trials[valid_indices]).sum(axis=1)
        leaders = _select_group_leaders(row_indices[valid_indices], [-costs], len(rows))
        active_indices = row_indices[valid_indices[leaders]]
        rows[active_indices] = trials[valid_indices[leaders]]
    return rows


def _choose_subset(
    space: SearchSpace, bounds: RowBounds, rows: np.ndarray, count: int
) -> list[int]:
    """Return the indices of the subset with the least objective, built a row at a time."""
    distances = space.compute_distances(bounds.origin, rows) @ bounds.weights / len(bounds.origin)
    similarity = 1 / (1 + space.compute_distances(rows[:, None], rows[None]) @ bounds.weights)
    chosen: list[int] = []
    while len(chosen) < min(count, len(rows)):
        subsets = np.array([[*chosen, index] for index in range(len(rows)) if index not in chosen])
        diversity = np.linalg.det(similarity[subsets[:, :, None], subsets[:, None]])
        proximity = distances[subsets].mean(axis=1)
        objective = _PROXIMITY_WEIGHT * proximity - _DIVERSITY_WEIGHT * diversity
        chosen = subsets[np.argmin(objective)].tolist()
    return chosen
