"""From the clauses that column generation found to a rule set, by local search."""

import numpy as np

from modeltradeoff.learners.bitsets import find_lowest_bit, unpack_bits
from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.rule_set.beam_search import TOLERANCE
from modeltradeoff.learners.rule_set.column_generation import Round
from modeltradeoff.learners.rule_set.cover_problem import Clause, CoverProblem

_ROUNDING_THRESHOLDS = (0.0, 0.25, 0.499, np.inf)


def choose_clauses(problem: CoverProblem, rounds: list[Round], eps: float) -> list[Clause]:
    """Return the best set from several roundings of the last LP, refined by the beam search."""
    pool = _ClausePool(problem.target_weights)
    generated = [clause for earlier in rounds[:-1] for clause in earlier.new_clauses]
    pool.add_clauses([problem.get_clause(()), *generated])
    roundings = dict.fromkeys(
        tuple(clause.literals for clause, value in rounds[-1].coefficients if value > threshold)
        for threshold in _ROUNDING_THRESHOLDS
    )
    solutions = [
        pool.improve_solution([problem.get_clause(literals) for literals in rounding])
        for rounding in roundings
    ]
    solution = min(solutions, key=problem.compute_objective)
    while True:
        previous_objective = problem.compute_objective(solution)
        pool.add_clauses(_find_replacements(problem, solution, eps))
        solution = pool.improve_solution(solution)
        if problem.compute_objective(solution) >= previous_objective - max(eps, TOLERANCE):
            return solution


def _find_replacements(problem: CoverProblem, solution: list[Clause], eps: float) -> list[Clause]:
    """Return each clause less a literal, and clauses that gain `eps` beside or instead of one."""
    replacements = [
        problem.get_clause(clause.literals[:index] + clause.literals[index + 1 :])
        for clause in solution
        for index in range(len(clause.literals))
    ]
    objective = problem.compute_objective(solution)
    for removed_index in range(len(solution) + 1):
        others = solution[:removed_index] + solution[removed_index + 1 :]
        is_uncovered = unpack_bits(problem.find_uncovered_rows(others), len(problem.target_weights))
        max_value = objective - problem.compute_objective(others) - eps
        replacements += problem.price_clauses(problem.target_weights * is_uncovered, 1, max_value)
    return replacements


class _ClausePool:
    """The clauses to choose from."""

    def __init__(self, target_weights: np.ndarray) -> None:
        self._target_weights = target_weights
        self._clauses: dict[tuple[int, ...], Clause] = {}

    def add_clauses(self, clauses: list[Clause]) -> None:
        """Add the clauses that are not yet in the pool."""
        self._clauses.update((clause.literals, clause) for clause in clauses)
        self._covers = np.array([clause.cover for clause in self._clauses.values()])
        self._costs = np.array([clause.cost for clause in self._clauses.values()])

    def improve_solution(self, solution: list[Clause]) -> list[Clause]:
        """Add, drop or swap a clause for as long as that lowers the objective."""
        keys = {clause.literals for clause in solution}
        is_chosen = np.array([literals in keys for literals in self._clauses])
        while _apply_best_move(self._covers, self._costs, self._target_weights, is_chosen):
            pass
        clauses = list(self._clauses.values())
        return [clauses[index] for index in np.flatnonzero(is_chosen)]


@compile_kernel
def _apply_best_move(
    covers: np.ndarray, costs: np.ndarray, target_weights: np.ndarray, is_chosen: np.ndarray
) -> bool:
    """Change `is_chosen` by the best addition, removal or swap. Return False if none improves."""
    clause_count, word_count = covers.shape
    # Each chosen clause has a slot, and slot 0 stands for no clause. A row that exactly one chosen
    # clause covers has that clause's slot.
    slot_clauses = np.full(clause_count + 1, -1)
    row_slots = np.zeros(len(target_weights), np.int64)
    multiply_covered = np.zeros(word_count, np.uint64)
    slot_count = 1
    for clause in range(clause_count):
        if is_chosen[clause]:
            slot_clauses[slot_count] = clause
            for word in range(word_count):
                bits = covers[clause, word]
                while bits:
                    bit = find_lowest_bit(bits)
                    bits &= bits - np.uint64(1)
                    row = word * 64 + bit
                    multiply_covered[word] |= np.uint64(row_slots[row] > 0) << np.uint64(bit)
                    row_slots[row] = slot_count
            slot_count += 1

    removal_gains = np.zeros(slot_count)
    for row in range(len(target_weights)):
        if row_slots[row] and not multiply_covered[row >> 6] >> np.uint64(row & 63) & np.uint64(1):
            removal_gains[row_slots[row]] -= target_weights[row]
    best_gain = TOLERANCE
    leaving = entering = -1
    for slot in range(1, slot_count):
        removal_gains[slot] += costs[slot_clauses[slot]]
        if removal_gains[slot] > best_gain:
            best_gain = removal_gains[slot]
            leaving = slot_clauses[slot]
    if leaving < 0:
        overlaps = np.zeros(slot_count)
        for clause in range(clause_count):
            overlaps.fill(0.0)
            for word in range(word_count):
                bits = covers[clause, word] & ~multiply_covered[word]
                while bits:
                    row = word * 64 + find_lowest_bit(bits)
                    bits &= bits - np.uint64(1)
                    overlaps[row_slots[row]] += target_weights[row]
            addition_gain = overlaps[0] - costs[clause]
            overlaps[0] = 0.0
            for slot in range(slot_count):
                gain = addition_gain + removal_gains[slot] + overlaps[slot]
                if gain > best_gain + TOLERANCE:
                    best_gain = gain
                    leaving = slot_clauses[slot]
                    entering = clause
    if leaving >= 0:
        is_chosen[leaving] = False
    if entering >= 0:
        is_chosen[entering] = True
    return leaving >= 0 or entering >= 0
