"""The problem that a rule set solves: cover the target rows with cheap conjunctions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modeltradeoff.learners.bitsets import find_lowest_bit, pack_bits
from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.rule_set.beam_search import TOLERANCE, search_conjunctions


class Clause(NamedTuple):
    """A conjunction, the target rows that it covers, and its cost with its false positives."""

    literals: tuple[int, ...]
    cover: np.ndarray
    cost: float


class CoverProblem:
    """Minimize the weight of the uncovered target rows, plus the cost of the clauses.

    The weights are scaled to add up to 1, and the rows with target weight come first.
    """

    def __init__(
        self,
        rows: np.ndarray,
        target_weights: np.ndarray,
        other_weights: np.ndarray,
        *,
        clause_cost: float,
        literal_cost: float,
        max_literals: int,
        beam_width: int,
    ) -> None:
        # Sorted, so that the order of the input rows decides no tie.
        order = np.lexsort([*pack_bits(rows.T).T, target_weights == 0])
        total = target_weights[order].sum() + other_weights[order].sum()
        self.target_weights = target_weights[order[: np.count_nonzero(target_weights)]] / total
        self.other_weights = other_weights[order] / total
        self.rows = np.ascontiguousarray(rows[order], dtype=np.uint8)
        self.clause_cost = float(clause_cost)
        self.literal_cost = float(literal_cost)
        self.max_literals = min(int(max_literals), rows.shape[1])
        self.beam_width = int(beam_width)

        self._all_rows = pack_bits(np.ones(len(rows), dtype=bool))
        self._target_rows = pack_bits(np.ones(len(self.target_weights), dtype=bool))
        self._other_rows = pack_bits(self.other_weights > 0)
        columns = pack_bits(self.rows)
        self._literal_covers = np.empty((2 * len(columns), len(self._all_rows)), dtype=np.uint64)
        self._literal_covers[0::2] = columns ^ self._all_rows
        self._literal_covers[1::2] = columns
        self._clauses: dict[tuple[int, ...], Clause] = {}

    def get_clause(self, literals: tuple[int, ...]) -> Clause:
        """Return the clause with these literal codes. The empty one is a constant: no penalty."""
        if literals not in self._clauses:
            cover = np.bitwise_and.reduce(self._literal_covers[list(literals)]) & self._all_rows
            cost = weigh_rows(cover & self._other_rows, self.other_weights)
            if literals:
                cost += self.clause_cost + self.literal_cost * len(literals)
            target_cover = cover[: len(self._target_rows)] & self._target_rows
            self._clauses[literals] = Clause(literals, target_cover, cost)
        return self._clauses[literals]

    def find_uncovered_rows(self, clauses: Sequence[Clause]) -> np.ndarray:
        """Return the bitset of the target rows that no clause covers."""
        uncovered_rows = self._target_rows.copy()
        for clause in clauses:
            uncovered_rows &= ~clause.cover
        return uncovered_rows

    def compute_objective(self, clauses: Sequence[Clause]) -> float:
        """Return the weight of the uncovered target rows plus the cost of `clauses`."""
        uncovered_weight = weigh_rows(self.find_uncovered_rows(clauses), self.target_weights)
        return uncovered_weight + sum(clause.cost for clause in clauses)

    def price_clauses(
        self, rewards: np.ndarray, max_count: int, max_value: float = 0.0
    ) -> list[Clause]:
        """Return the best clauses whose cost minus their rows' `rewards` is below `max_value`."""
        row_costs = self.other_weights.copy()
        row_costs[: len(rewards)] -= rewards
        max_value -= self.clause_cost + TOLERANCE
        values, literals = search_conjunctions(
            self.rows,
            self._literal_covers,
            row_costs,
            pack_bits(row_costs != 0),
            self.literal_cost,
            max_value,
            int(max_count),
            self.max_literals,
            self.beam_width,
        )
        order = np.argsort(values, kind="stable")[: np.count_nonzero(values < max_value)]
        return [
            self.get_clause(tuple(sorted(code for code in codes if code >= 0)))
            for codes in literals[order].tolist()
        ]


@compile_kernel
def weigh_rows(members: np.ndarray, weights: np.ndarray) -> float:
    """Return the total weight of the rows in a bitset."""
    total = 0.0
    for word in range(len(members)):
        bits = members[word]
        while bits:
            total += weights[word * 64 + find_lowest_bit(bits)]
            bits &= bits - np.uint64(1)
    return total
