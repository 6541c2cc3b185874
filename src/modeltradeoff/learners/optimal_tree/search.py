"""The tree with the least error rate plus a penalty per leaf. It needs no scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modeltradeoff.learners.bitsets import build_weighted_bitsets
from modeltradeoff.learners.optimal_tree.frontier import compute_frontier, extract_leaves
from modeltradeoff.learners.rule_problem import RuleProblem, Step

# The work grows as the number of conditions to the power of the depth.
MAX_CONDITIONS_BY_DEPTH = (0, 10**9, 2000, 200, 50, 20, 10)


@dataclass(frozen=True, eq=False)
class TreeSolution:
    """A tree's leaves, its objective, and the columns that the deepest search considered."""

    leaves: list[Step]
    objective: float
    searched_columns: np.ndarray


def search_tree(
    problem: RuleProblem,
    *,
    leaf_penalty: float,
    max_depth: int,
    max_leaves: int | None = None,
    max_conditions: Sequence[int] = MAX_CONDITIONS_BY_DEPTH,
) -> TreeSolution:
    """Return the smallest optimal tree over the best `max_conditions[depth]` columns."""
    cache = problem.cache
    if "bitsets" not in cache:
        cache["bitsets"] = build_weighted_bitsets(problem.rows, problem.positive - problem.negative)
    columns, all_rows, word_weights = cache["bitsets"]
    max_leaves = max_leaves or 2**max_depth
    total = problem.total_weight

    # A shallower search considers more conditions, so its tree may be the better one.
    candidates = []
    for depth in range(min(max_depth, max_leaves - 1) + 1):
        key = depth, max_conditions[depth]
        if key not in cache:
            indices = _screen_columns(problem, *key)
            cache[key] = indices, compute_frontier(columns[indices], word_weights, all_rows, depth)
        searched_columns, frontier = cache[key]
        for leaf_count, gain in enumerate(frontier[1 : max_leaves + 1, 0], 1):
            if gain >= 0:
                objective = (total - gain) / 2 / total + leaf_penalty * leaf_count
                candidates.append((round(objective, 12), leaf_count, key))

    objective, leaf_count, key = min(candidates)
    if (key, leaf_count) not in cache:
        indices, frontier = cache[key]
        leaves = extract_leaves(columns[indices], word_weights, all_rows, frontier, leaf_count)
        cache[key, leaf_count] = [
            (tuple((int(indices[column]), value) for column, value in path), is_positive)
            for path, is_positive in leaves
        ]
    return TreeSolution(cache[key, leaf_count], objective, searched_columns)


def _screen_columns(problem: RuleProblem, depth: int, max_count: int) -> np.ndarray:
    """Return the `max_count` columns that rank highest by Gini gain at any greedy tree node."""
    if depth == 0:
        return np.arange(0)
    if problem.rows.shape[1] <= max_count:
        return np.arange(problem.rows.shape[1])
    rows = problem.rows.astype(np.float32)
    class_weights = np.array([problem.negative, problem.positive], np.float32)
    nodes = [np.ones(len(rows), dtype=bool)]
    rankings = []
    for _ in range(depth):
        children = []
        for node in nodes:
            node_weights = class_weights * node
            true_side = node_weights @ rows
            false_side = node_weights.sum(axis=1, keepdims=True) - true_side
            impurity = _compute_gini(true_side) + _compute_gini(false_side)
            rankings.append(np.argsort(impurity, kind="stable"))
            is_true = problem.rows[:, rankings[-1][0]]
            children += [node & is_true, node & ~is_true]
        nodes = children
    interleaved = np.array(rankings).T.ravel().tolist()
    return np.sort(list(dict.fromkeys(interleaved))[:max_count])


def _compute_gini(class_sums: np.ndarray) -> np.ndarray:
    return class_sums.prod(axis=0) / (class_sums.sum(axis=0) + 1e-9)
