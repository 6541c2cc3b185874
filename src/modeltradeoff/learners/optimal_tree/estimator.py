"""OSDT as a scikit-learn classifier."""

from typing import Any

from modeltradeoff.learners.optimal_tree.search import MAX_CONDITIONS_BY_DEPTH, search_tree
from modeltradeoff.learners.parameters import check_integer_ranges, check_non_negative
from modeltradeoff.learners.rule_learner import RuleLearner
from modeltradeoff.learners.rule_problem import RuleProblem, Step


class OptimalTreeClassifier(RuleLearner):
    """OSDT: the tree with the least error rate plus `lamb` for each leaf.

    Parameters
    ----------
    lamb : float, default=0.01
        The penalty of a leaf.
    max_depth : int, default=3
        The maximum number of conditions on the path to a leaf, up to 6.
    max_leaves : int, optional
        The maximum number of leaves. If None, only the depth limits them.
    max_conditions : int, optional
        The search considers only this many of the best conditions. By default that is 2,000 at
        depth 2, then 200, 50, 20 and 10.
    class_weight : dict or "balanced", optional
        The weight of each class.

    Attributes
    ----------
    branches_ : list of Branch
        The leaves, each with its `rule` and `prediction`.
    objective_ : float
        The error rate plus the penalty of the leaves.
    searched_columns_ : ndarray
        The indices of the conditions over which the tree is optimal.
    optimal_ : bool
        Whether those are all the conditions.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"rain": [0, 0, 1, 1], "roof": [0, 1, 0, 1]})
    >>> print(OptimalTreeClassifier().fit(X, ["dry", "dry", "wet", "dry"]))
    If rain and roof: predict dry
    If rain and not roof: predict wet
    If not rain: predict dry
    (optimal over all 2 conditions)
    """

    def __init__(
        self,
        lamb: float = 0.01,
        max_depth: int = 3,
        max_leaves: int | None = None,
        max_conditions: int | None = None,
        class_weight: dict[Any, float] | str | None = None,
    ) -> None:
        self.lamb = lamb
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.max_conditions = max_conditions
        self.class_weight = class_weight

    def _format_lines(self) -> list[str]:
        lines = [f"If {leaf.rule}: predict {leaf.prediction}" for leaf in self.branches_]
        if len(lines) == 1:
            lines = [f"Predict {self.branches_[0].prediction} for every row"]
        scope = "all" if self.optimal_ else f"the best {len(self.searched_columns_):,} of"
        return [*lines, f"(optimal over {scope} {len(self.conditions_):,} conditions)"]

    def _search_steps(self, problem: RuleProblem) -> list[Step]:
        check_non_negative(self, "lamb")
        check_integer_ranges(self, max_depth=(0, len(MAX_CONDITIONS_BY_DEPTH) - 1))
        if self.max_leaves is not None:
            check_integer_ranges(self, max_leaves=(1, 10**9))
        max_conditions = list(MAX_CONDITIONS_BY_DEPTH)
        if self.max_conditions is not None:
            check_integer_ranges(self, max_conditions=(1, 10**9))
            max_conditions = [self.max_conditions] * len(max_conditions)
        solution = search_tree(
            problem,
            leaf_penalty=self.lamb,
            max_depth=self.max_depth,
            max_leaves=self.max_leaves,
            max_conditions=max_conditions,
        )
        self.objective_ = solution.objective
        self.searched_columns_ = solution.searched_columns
        self.optimal_ = len(solution.searched_columns) == problem.rows.shape[1]
        return solution.leaves
