"""Branch and bound over the prefixes of rule lists. It needs no scikit-learn."""

import heapq
from dataclasses import dataclass
from itertools import count

import numpy as np

from modeltradeoff.learners.bitsets import WeightedBitsets, build_weighted_bitsets
from modeltradeoff.learners.rule_list.expansion import (
    expand_prefix,
    filter_dominated_children,
    make_bound_table,
)
from modeltradeoff.learners.rule_problem import Literals, RuleProblem, decode_literals

# Each rule is a list of literal codes, padded with -1.
type Prefix = tuple[list[int], ...]
# Length, objective, lower bound, insertion order and prefix. The queue is in this order.
type Node = tuple[int, float, float, int, Prefix]


@dataclass(frozen=True)
class RuleListSolution:
    """The rules before the default, and whether the search proved that no list is better."""

    rules: list[Literals]
    is_optimal: bool


def search_rule_list(
    problem: RuleProblem,
    *,
    rule_penalty: float,
    max_nodes: int,
    max_literals: int,
    min_support: float,
) -> RuleListSolution:
    """Return the best rule list found within `max_nodes` nodes."""
    if not problem.cache:
        problem.cache["net"] = _pack_literals(problem, problem.positive - problem.negative)
        problem.cache["gross"] = _pack_literals(problem, problem.positive + problem.negative)
    net, gross = problem.cache["net"], problem.cache["gross"]
    word_sums = np.bitwise_count(net.all_rows) * net.word_weights
    best_objective = float(min(-word_sums[word_sums < 0].sum(), word_sums[word_sums > 0].sum()))
    best_prefix: Prefix = ()

    capacity = 2 * max_nodes
    child_rules = np.empty((capacity, max_literals), int)
    child_bounds = np.empty((capacity, 2))
    child_keys = np.empty(capacity, np.uint64)

    def expand_node(remaining_rows: np.ndarray, bound: float) -> tuple[int, float, np.ndarray]:
        return expand_prefix(
            net.columns,
            net.word_weights,
            remaining_rows,
            gross.columns,
            gross.word_weights,
            min_support,
            bound,
            best_objective,
            rule_penalty,
            child_rules,
            child_bounds,
            child_keys,
        )

    queue: list[Node] = [(0, best_objective, 0.0, 0, ())]
    bound_table = make_bound_table()
    expanded_count = 0
    insertion_order = count(1)
    while queue and expanded_count + len(queue) <= max_nodes:
        length, _, bound, _, prefix = heapq.heappop(queue)
        remaining_rows = _find_remaining_rows(net, prefix)
        child_count, objective, last_rule = expand_node(remaining_rows, bound)
        expanded_count += 1
        if objective < best_objective:
            best_objective = objective
            best_prefix = (*prefix, last_rule.tolist())
            queue = [node for node in queue if node[2] + rule_penalty < best_objective]
            heapq.heapify(queue)
            if child_count > capacity:
                # The better objective may prune enough children for the rest to fit.
                child_count, _, _ = expand_node(remaining_rows, bound)
        if child_count > capacity:
            return _build_solution(best_prefix, is_optimal=False)
        indices = filter_dominated_children(
            bound_table, child_bounds, child_keys[:child_count], best_objective - rule_penalty
        )
        children = zip(child_rules[indices].tolist(), child_bounds[indices].tolist(), strict=True)
        for rule, (bound, objective) in children:
            node = length + 1, objective, bound, next(insertion_order), (*prefix, rule)
            heapq.heappush(queue, node)
    return _build_solution(best_prefix, is_optimal=not queue)


def _build_solution(prefix: Prefix, is_optimal: bool) -> RuleListSolution:
    rules = [decode_literals([code for code in rule if code >= 0]) for rule in prefix]
    return RuleListSolution(rules, is_optimal)


def _find_remaining_rows(literals: WeightedBitsets, prefix: Prefix) -> np.ndarray:
    remaining_rows = literals.all_rows.copy()
    for rule in prefix:
        codes = [code for code in rule if code >= 0]
        remaining_rows &= ~np.bitwise_and.reduce(literals.columns[codes])
    return remaining_rows


def _pack_literals(problem: RuleProblem, weights: np.ndarray) -> WeightedBitsets:
    """Return a bitset per literal code, with weights as fractions of the problem's total."""
    columns, all_rows, word_weights = build_weighted_bitsets(problem.rows, weights)
    literals = np.stack([columns ^ all_rows, columns], axis=1)
    literals = literals.reshape(2 * len(columns), len(all_rows))
    return WeightedBitsets(literals, all_rows, word_weights / problem.total_weight)
