"""What the two implementations of BRCG share: parameters, objective and text."""

from abc import abstractmethod
from typing import Any

import numpy as np

from modeltradeoff.data.rule import negate_rules
from modeltradeoff.errors import InputError
from modeltradeoff.learners.parameters import check_integer_ranges, check_non_negative
from modeltradeoff.learners.rule_learner import RuleLearner
from modeltradeoff.learners.rule_problem import Literals, RuleProblem, Step, match_literals


class RuleSetLearner(RuleLearner):
    """Rules of which any one decides a row: for the second class, or for the first if `CNF`."""

    def __init__(
        self,
        lambda0: float = 0.001,
        lambda1: float = 0.001,
        CNF: bool = False,
        iterMax: int = 100,
        K: int = 10,
        D: int = 10,
        B: int = 5,
        eps: float = 1e-6,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        self.lambda0 = lambda0
        self.lambda1 = lambda1
        self.CNF = CNF
        self.iterMax = iterMax
        self.K = K
        self.D = D
        self.B = B
        self.eps = eps
        self.class_weight = class_weight

    @abstractmethod
    def _find_cover(
        self, problem: RuleProblem, target_weights: np.ndarray, other_weights: np.ndarray
    ) -> list[Literals]:
        """Return rules that cover `target_weights` and avoid `other_weights`; neither is all 0."""

    def _search_steps(self, problem: RuleProblem) -> list[Step]:
        self._check_parameters()
        target_weights = problem.negative if self.CNF else problem.positive
        other_weights = problem.positive if self.CNF else problem.negative
        self.n_iter_ = 0
        if target_weights.any() and other_weights.any() and problem.rows.shape[1]:
            rules = self._find_cover(problem, target_weights, other_weights)
        else:
            rules = [()] if target_weights.sum() > other_weights.sum() else []
        if () in rules:
            rules = [()]

        covers = {rule: match_literals(rule, problem.rows) for rule in rules}
        is_uncovered = np.ones(len(problem.rows), dtype=bool)
        error_weight = 0.0
        for is_covered in covers.values():
            is_uncovered &= ~is_covered
            error_weight += other_weights[is_covered].sum()
        error_weight += target_weights[is_uncovered].sum()
        penalty = sum(self.lambda0 + self.lambda1 * len(rule) for rule in rules if rule)
        self.objective_ = float(error_weight / problem.total_weight + penalty)

        by_coverage = sorted(covers, key=lambda rule: (-target_weights[covers[rule]].sum(), rule))
        steps = [(rule, not self.CNF) for rule in by_coverage]
        if () not in rules:
            steps.append(((), bool(self.CNF)))
        return steps

    def _format_lines(self) -> list[str]:
        *branches, default = self.branches_
        if not branches:
            return [f"Predict {default.prediction} for every row"]
        negative_class, positive_class = self.classes_
        rules = [branch.rule for branch in branches]
        if self.CNF:
            header = f"Predict {positive_class} if ALL of these clauses hold:"
            lines = [" or ".join(map(str, clause)) for clause in negate_rules(rules)]
        else:
            header = f"Predict {positive_class} if ANY of these rules holds:"
            lines = [str(rule) for rule in rules]
        return [header, *(f"  {line}" for line in lines), f"Otherwise predict {negative_class}"]

    def _check_parameters(self) -> None:
        check_non_negative(self, "lambda0", "lambda1", "eps")
        # The beam and the clauses found in a round are each held as a table of bitsets.
        check_integer_ranges(self, iterMax=(0, 10**9), K=(1, 10_000), D=(1, 10**9), B=(1, 10_000))
        if not isinstance(self.CNF, bool | np.bool_):
            raise InputError(f"CNF must be True or False; got {self.CNF!r}")
