"""BRCG as a scikit-learn classifier."""

from itertools import count

import numpy as np

from modeltradeoff.learners.rule_problem import Literals, RuleProblem, decode_literals
from modeltradeoff.learners.rule_set.base import RuleSetLearner
from modeltradeoff.learners.rule_set.column_generation import Round, generate_columns
from modeltradeoff.learners.rule_set.cover_problem import Clause, CoverProblem
from modeltradeoff.learners.rule_set.local_search import choose_clauses


class _ResumableSearch:
    """One column generation, advanced only as far as the requested limits need."""

    def __init__(self, problem: CoverProblem, clauses_per_round: int) -> None:
        self._problem = problem
        self._generator = generate_columns(problem, clauses_per_round)
        self._rounds: list[Round] = []
        self._solutions: dict[tuple[int, float], list[Clause]] = {}

    def run_rounds(self, max_rounds: int, eps: float) -> int:
        """Return the index of the round at which a search with these limits stops."""
        for index in count():
            if index == len(self._rounds):
                self._rounds.append(next(self._generator))
            current = self._rounds[index]
            if index == max_rounds or not current.new_clauses or current.gain <= eps:
                break
        return index

    def choose_solution(self, last_round: int, eps: float) -> list[Clause]:
        """Return the rule set for a search that stopped at the index `last_round`."""
        key = last_round, eps
        if key not in self._solutions:
            rounds = self._rounds[: last_round + 1]
            self._solutions[key] = choose_clauses(self._problem, rounds, eps)
        return self._solutions[key]


class RuleSetClassifier(RuleSetLearner):
    """BRCG: predict a class if any of a few short rules holds.

    It minimizes the Hamming loss plus `lambda0` a rule and `lambda1` a condition. That loss
    counts each of the class's rows that no rule covers, and each other row once per covering rule.

    Parameters
    ----------
    lambda0 : float, default=0.001
        The penalty of a rule.
    lambda1 : float, default=0.001
        The penalty of a condition in a rule.
    CNF : bool, default=False
        Whether to find rules for the first class, which makes the second an AND of ORs.
    iterMax : int, default=100
        The maximum number of rounds of column generation.
    K : int, default=10
        The maximum number of rules added in a round.
    D : int, default=10
        The maximum number of conditions in a rule.
    B : int, default=5
        The width of the beam search for rules.
    eps : float, default=1e-6
        The search stops when no new rule has a reduced cost below `-eps`.
    class_weight : dict or "balanced", optional
        The weight of each class.

    Attributes
    ----------
    branches_ : list of Branch
        Each `rule` with its `prediction`, followed by the empty rule of the default.
    objective_ : float
        The Hamming loss plus the penalties.
    n_iter_ : int
        The number of rounds of column generation that were run.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"rain": [0, 0, 1, 1], "roof": [0, 1, 0, 1]})
    >>> print(RuleSetClassifier().fit(X, ["dry", "dry", "wet", "dry"]))
    Predict wet if ANY of these rules holds:
      rain and not roof
    Otherwise predict dry
    """

    def _find_cover(
        self, problem: RuleProblem, target_weights: np.ndarray, other_weights: np.ndarray
    ) -> list[Literals]:
        # `iterMax` and `eps` only say where to stop, so their values share one search.
        key = self.lambda0, self.lambda1, self.D, self.B, self.K, self.CNF
        if key not in problem.cache:
            cover_problem = CoverProblem(
                problem.rows,
                target_weights,
                other_weights,
                clause_cost=self.lambda0,
                literal_cost=self.lambda1,
                max_literals=self.D,
                beam_width=self.B,
            )
            problem.cache[key] = _ResumableSearch(cover_problem, self.K)
        search = problem.cache[key]
        self.n_iter_ = search.run_rounds(self.iterMax, self.eps)
        clauses = search.choose_solution(self.n_iter_, self.eps)
        return [decode_literals(clause.literals) for clause in clauses]
