"""Column generation: the linear relaxation of a `CoverProblem`, over a growing set of clauses."""

from collections.abc import Iterator
from dataclasses import dataclass

import highspy
import numpy as np

from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.rule_set.cover_problem import Clause, CoverProblem, weigh_rows

_STATUS = highspy.HighsBasisStatus
_STATUSES = np.array([_STATUS.kLower, _STATUS.kUpper, _STATUS.kBasic], dtype=object)
_UPPER = 1
_BASIC = 2
# Lifts the weight of a single row well above HiGHS's absolute tolerances.
_SCALE = 1e4
# A clause leaves the LP after its constraint has been slack for this many rounds.
_MAX_SLACK_ROUNDS = 3
# The weight of earlier rounds in the duals at which clauses are priced.
_SMOOTHING = 0.7
_TOLERANCE = 1e-9


@dataclass(frozen=True, eq=False)
class Round:
    """The LP's non-zero clause coefficients, and the clauses to add.

    `gain` is minus the lowest reduced cost among `new_clauses`.
    """

    coefficients: list[tuple[Clause, float]]
    new_clauses: list[Clause]
    gain: float


def generate_columns(problem: CoverProblem, clauses_per_round: int) -> Iterator[Round]:
    """Solve the LP and add clauses, until the beam search finds none of negative reduced cost."""
    master = _MasterProblem(problem.target_weights)
    new_clauses = [problem.get_clause(())]
    smoothed_duals = problem.target_weights
    while new_clauses:
        coefficients, duals = master.add_clauses(new_clauses)
        # Simplex duals jump between extremes. Their running mean finds clauses that stay in use.
        smoothed_duals = _SMOOTHING * smoothed_duals + (1 - _SMOOTHING) * duals
        for rewards in (smoothed_duals, duals):
            priced = problem.price_clauses(rewards, clauses_per_round)
            clauses = list({clause.literals: clause for clause in priced}.values())
            gains = [weigh_rows(clause.cover, duals) - clause.cost for clause in clauses]
            new_clauses = [
                clause for clause, gain in zip(clauses, gains, strict=True) if gain > _TOLERANCE
            ]
            if new_clauses:
                break
        yield Round(coefficients, new_clauses, max(gains, default=0.0))


class _MasterProblem:
    """The LP in its dual form: a constraint per clause, a bounded variable per group of rows.

    A group holds the rows that the clauses do not distinguish, so the LP stays small.
    """

    def __init__(self, target_weights: np.ndarray) -> None:
        self._target_weights = target_weights
        self._clauses: list[Clause] = []
        self._slack_rounds = np.zeros(0, dtype=int)
        self._dual_fractions = np.ones(len(target_weights))
        self._basic_rows = np.zeros(0, dtype=int)
        self._highs = highspy.Highs()
        for option, value in {"output_flag": False, "presolve": "off", "solver": "simplex"}.items():
            self._highs.setOptionValue(option, value)

    def add_clauses(self, clauses: list[Clause]) -> tuple[list[tuple[Clause, float]], np.ndarray]:
        """Solve again with `clauses`. Return the non-zero coefficients, and each row's dual."""
        kept_indices = np.flatnonzero(self._slack_rounds <= _MAX_SLACK_ROUNDS)
        self._clauses = [*(self._clauses[index] for index in kept_indices), *clauses]
        self._slack_rounds = np.append(self._slack_rounds[kept_indices], np.ones(len(clauses), int))
        covers = np.array([clause.cover for clause in self._clauses])
        groups, first_rows, indptr, indices = _group_rows(covers, len(self._target_weights))
        group_weights = np.bincount(groups, self._target_weights) * _SCALE
        self._load_model(group_weights, indptr, indices)
        self._restore_basis(groups, first_rows)
        self._highs.run()

        solution = self._highs.getSolution()
        basic = self._highs.getBasicVariables()[1]
        self._basic_rows = first_rows[basic[basic >= 0]]
        is_slack = np.zeros(len(self._clauses), dtype=bool)
        is_slack[-1 - basic[basic < 0]] = True
        self._slack_rounds = np.where(is_slack, self._slack_rounds + 1, 0)
        self._dual_fractions = np.clip(np.array(solution.col_value) / group_weights, 0, 1)[groups]
        coefficients = [
            (clause, -dual)
            for clause, dual in zip(self._clauses, solution.row_dual, strict=True)
            if -dual > _TOLERANCE
        ]
        return coefficients, self._dual_fractions * self._target_weights

    def _load_model(
        self, group_weights: np.ndarray, indptr: np.ndarray, indices: np.ndarray
    ) -> None:
        costs = np.array([clause.cost for clause in self._clauses]) * _SCALE
        group_count = len(group_weights)
        self._highs.passModel(
            group_count,
            len(costs),
            len(indices),
            int(highspy.MatrixFormat.kRowwise),
            int(highspy.ObjSense.kMinimize),
            0.0,
            np.full(group_count, -1.0),
            np.zeros(group_count),
            group_weights,
            np.full(len(costs), -np.inf),
            costs,
            indptr,
            indices,
            np.ones(len(indices)),
            np.zeros(group_count, dtype=np.int32),
        )

    def _restore_basis(self, groups: np.ndarray, first_rows: np.ndarray) -> None:
        """Warm-start from the last basis: one part of each basic group stays basic."""
        statuses = (self._dual_fractions[first_rows] > 0.5).astype(int)
        statuses[groups[self._basic_rows]] = _BASIC
        basis = highspy.HighsBasis()
        basis.col_status = _STATUSES[statuses].tolist()
        basis.row_status = _STATUSES[np.where(self._slack_rounds > 0, _BASIC, _UPPER)].tolist()
        basis.alien = False
        self._highs.setBasis(basis)


@compile_kernel
def _group_rows(
    covers: np.ndarray, row_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each row's group, each group's first row, and each clause's groups in CSR form."""
    groups = np.zeros(row_count, np.int64)
    first_rows = np.zeros(row_count, np.int64)
    group_count = 1
    for clause in range(len(covers)):
        new_groups = np.full(2 * group_count, -1)
        group_count = 0
        for row in range(row_count):
            key = 2 * groups[row] + _get_bit(covers[clause], row)
            if new_groups[key] < 0:
                new_groups[key] = group_count
                first_rows[group_count] = row
                group_count += 1
            groups[row] = new_groups[key]
    indptr = np.zeros(len(covers) + 1, np.int32)
    indices = np.empty(len(covers) * group_count + 1, np.int32)
    size = 0
    for clause in range(len(covers)):
        for group in range(group_count):
            indices[size] = group
            size += _get_bit(covers[clause], first_rows[group])
        indptr[clause + 1] = size
    return groups, first_rows[:group_count], indptr, indices[:size]


@compile_kernel(inline="always")
def _get_bit(bitset: np.ndarray, row: int) -> int:
    return int(np.int64(bitset[row >> 6]) >> (row & 63) & 1)
