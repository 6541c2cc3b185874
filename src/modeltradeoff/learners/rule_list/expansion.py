"""One step of CORELS: every rule that could follow a prefix, with its bounds.

Weights are net: each distinct row counts only by how much one class outweighs the other on it. That
takes the errors that no rule can avoid out of the problem, which is the equivalent-points bound.
"""

import numpy as np

from modeltradeoff.learners.bitsets import weigh_intersection
from modeltradeoff.learners.compilation import compile_kernel

_TOLERANCE = 1e-12


@compile_kernel(fastmath=True)
def expand_prefix(
    literals: np.ndarray,
    word_weights: np.ndarray,
    remaining_rows: np.ndarray,
    gross_literals: np.ndarray,
    gross_weights: np.ndarray,
    min_support: float,
    bound: float,
    best_objective: float,
    penalty: float,
    child_rules: np.ndarray,
    child_bounds: np.ndarray,
    child_keys: np.ndarray,
) -> tuple[int, float, np.ndarray]:
    """Try every rule on the `remaining_rows` of a prefix whose lower bound is `bound`.

    Children that may still beat `best_objective` fill `child_rules`, `child_bounds` (lower bound,
    objective) and `child_keys` (a hash of their remaining rows). Return their count, which may
    exceed the capacity, the best objective, and the rule that improved it (all -1 if none did).
    """
    max_literals = child_rules.shape[1]
    split = np.searchsorted(word_weights, 0.0)
    negative_weights = -word_weights[:split]
    positive_weights = word_weights[split:]
    negative_rows = remaining_rows[:split]
    positive_rows = remaining_rows[split:]
    negative_total = weigh_intersection(negative_rows, negative_rows, negative_weights)
    positive_total = weigh_intersection(positive_rows, positive_rows, positive_weights)
    bound += penalty

    # A rule covers no more than each of its literals, so most literals can be pruned alone.
    candidates = np.empty(len(literals), np.int64)
    candidate_count = 0
    for code in range(len(literals)):
        negative = weigh_intersection(negative_rows, literals[code, :split], negative_weights)
        positive = weigh_intersection(positive_rows, literals[code, split:], positive_weights)
        default_error = min(negative_total - negative, positive_total - positive)
        if (
            max(negative, positive) > penalty
            and bound + min(default_error, penalty) < best_objective
        ):
            candidates[candidate_count] = code
            candidate_count += 1

    covers = np.empty((max_literals, len(remaining_rows)), np.uint64)
    covers[0] = remaining_rows
    rule = np.full(max_literals, -1)
    best_rule = np.full(max_literals, -1)
    cursors = np.full(max_literals, -1)
    child_count = 0
    depth = 0
    while depth >= 0:
        cursors[depth] += 1
        if cursors[depth] >= candidate_count:
            rule[depth] = -1
            depth -= 1
            continue
        rule[depth] = candidates[cursors[depth]]
        cover = covers[depth]
        literal = literals[rule[depth]]
        negative = weigh_intersection(cover[:split], literal[:split], negative_weights)
        positive = weigh_intersection(cover[split:], literal[split:], positive_weights)
        if max(negative, positive) <= penalty:  # the rule cannot save its own penalty
            continue
        lower_bound = bound + min(negative, positive)
        objective = lower_bound + min(negative_total - negative, positive_total - positive)
        is_better = objective < best_objective - _TOLERANCE
        is_promising = lower_bound + penalty < best_objective - _TOLERANCE
        if child_count > len(child_keys):
            is_promising = False
        if (is_better or is_promising) and _has_support(
            rule, gross_literals, gross_weights, min_support
        ):
            if is_better:
                best_objective = objective
                best_rule[:] = rule
            if is_promising and child_count < len(child_keys):
                child_rules[child_count] = rule
                child_bounds[child_count, 0] = lower_bound
                child_bounds[child_count, 1] = objective
                child_keys[child_count] = _hash_remaining_rows(remaining_rows, cover, literal)
            child_count += is_promising
        if depth + 1 < max_literals:
            depth += 1
            covers[depth] = cover & literal
            cursors[depth] = cursors[depth - 1]
    return child_count, best_objective, best_rule


@compile_kernel
def make_bound_table() -> dict[np.uint64, float]:
    """Return a typed table for the least bound of any prefix, by the hash of its remaining rows."""
    return {np.uint64(0): 0.0}


@compile_kernel
def filter_dominated_children(
    bound_table: dict[np.uint64, float], bounds: np.ndarray, keys: np.ndarray, max_bound: float
) -> np.ndarray:
    """Return the indices of the children below `max_bound` that improve on `bound_table`."""
    is_kept = np.zeros(len(keys), np.bool_)
    for child, key in enumerate(keys):
        bound = bounds[child, 0]
        if bound < max_bound and (key not in bound_table or bound < bound_table[key]):
            bound_table[key] = bound
            is_kept[child] = True
    return np.flatnonzero(is_kept)


@compile_kernel(fastmath=True)
def _has_support(
    rule: np.ndarray, literals: np.ndarray, word_weights: np.ndarray, min_support: float
) -> bool:
    if not min_support:
        return True
    length = np.count_nonzero(rule >= 0)
    cover = literals[rule[0]]
    for index in range(1, length - 1):
        cover = cover & literals[rule[index]]
    support = weigh_intersection(cover, literals[rule[length - 1]], word_weights)
    return min_support - _TOLERANCE <= support <= 1 - min_support + _TOLERANCE


@compile_kernel
def _hash_remaining_rows(rows: np.ndarray, cover: np.ndarray, literal: np.ndarray) -> np.uint64:
    """Return the sum of SplitMix64 hashes of the words of `rows` that the rule leaves."""
    key = np.uint64(0)
    for word in range(len(rows)):
        bits = (rows[word] & ~(cover[word] & literal[word])) + np.uint64(word * 0x9E3779B97F4A7C1)
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        key += bits ^ (bits >> np.uint64(31))
    return key
