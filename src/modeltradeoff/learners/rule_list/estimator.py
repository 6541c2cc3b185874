"""CORELS as a scikit-learn classifier."""

from math import comb
from typing import Any

import numpy as np

from modeltradeoff.errors import InputError
from modeltradeoff.learners.parameters import check_integer_ranges, check_non_negative
from modeltradeoff.learners.rule_learner import RuleLearner
from modeltradeoff.learners.rule_list.search import search_rule_list
from modeltradeoff.learners.rule_problem import RuleProblem, Step, match_literals

MAX_CANDIDATE_RULES = 50_000_000


class RuleListClassifier(RuleLearner):
    """CORELS: the if-then-else list with the least error rate plus `c` for each rule.

    The search is breadth first, and takes the best list first among those of one length.

    Parameters
    ----------
    c : float, default=0.01
        The penalty of a rule.
    n_iter : int, default=10000
        The search stops once it holds this many nodes.
    max_card : int, default=2
        The maximum number of conditions in a rule.
    min_support : float, default=0.01
        The minimum fraction of all rows that a rule covers, and that it leaves uncovered.
    class_weight : dict or "balanced", optional
        The weight of each class.

    Attributes
    ----------
    branches_ : list of Branch
        The steps in order, each with its `rule` and `prediction`. The last rule is empty.
    objective_ : float
        The error rate plus the penalty of the rules.
    optimal_ : bool
        Whether the search ended by proving that no list is better.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"rain": [0, 0, 1, 1], "roof": [0, 1, 0, 1]})
    >>> print(RuleListClassifier().fit(X, ["dry", "dry", "wet", "dry"]))
    If rain and not roof: predict wet
    Otherwise predict dry
    (proved optimal)
    """

    def __init__(
        self,
        c: float = 0.01,
        n_iter: int = 10_000,
        max_card: int = 2,
        min_support: float = 0.01,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        self.c = c
        self.n_iter = n_iter
        self.max_card = max_card
        self.min_support = min_support
        self.class_weight = class_weight

    def _format_lines(self) -> list[str]:
        *branches, default = self.branches_
        lines = [
            f"{'Else if' if index else 'If'} {branch.rule}: predict {branch.prediction}"
            for index, branch in enumerate(branches)
        ]
        if branches:
            lines.append(f"Otherwise predict {default.prediction}")
        else:
            lines.append(f"Predict {default.prediction} for every row")
        status = "proved optimal" if self.optimal_ else f"the best within {self.n_iter:,} nodes"
        return [*lines, f"({status})"]

    def _search_steps(self, problem: RuleProblem) -> list[Step]:
        check_non_negative(self, "c", "min_support")
        check_integer_ranges(self, n_iter=(1, 10**7), max_card=(1, 10))
        condition_count = problem.rows.shape[1]
        if comb(2 * condition_count, min(self.max_card, condition_count)) > MAX_CANDIDATE_RULES:
            raise InputError(
                f"max_card must give at most {MAX_CANDIDATE_RULES:,} rules from "
                f"{condition_count:,} conditions; got {self.max_card}"
            )
        solution = search_rule_list(
            problem,
            rule_penalty=float(self.c),
            max_nodes=self.n_iter,
            max_literals=self.max_card,
            min_support=float(self.min_support),
        )
        self.optimal_ = solution.is_optimal

        steps: list[Step] = []
        is_remaining = np.ones(len(problem.rows), dtype=bool)
        error_weight = 0.0
        for literals in [*solution.rules, ()]:
            is_captured = is_remaining & match_literals(literals, problem.rows)
            negative_weight = problem.negative[is_captured].sum()
            positive_weight = problem.positive[is_captured].sum()
            steps.append((literals, bool(positive_weight > negative_weight)))
            error_weight += min(negative_weight, positive_weight)
            is_remaining &= ~is_captured
        self.objective_ = float(error_weight / problem.total_weight + self.c * len(solution.rules))
        return steps
