"""IBM's implementation of BRCG, behind the interface of the other rule learners."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from modeltradeoff.data.condition import Condition
from modeltradeoff.errors import InputError
from modeltradeoff.learners.rule_problem import Literals, RuleProblem, decode_literals
from modeltradeoff.learners.rule_set.base import RuleSetLearner

_MAX_ROWS = 1_000_000


class AIX360RuleSetClassifier(RuleSetLearner):
    """BRCG by aix360's `BooleanRuleCG`, with no time limit.

    aix360 takes no weights, so rows are repeated: a row's sample weight times its class weight
    must be an integer.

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
    >>> X = pd.DataFrame({"rain": [0, 0, 1, 1], "roof": [0, 1, 0, 1]})
    >>> AIX360RuleSetClassifier().fit(X, [0, 0, 1, 0]).branches_[0].rule
    rain and not roof
    """

    def _find_cover(
        self, problem: RuleProblem, target_weights: np.ndarray, other_weights: np.ndarray
    ) -> list[Literals]:
        from aix360.algorithms.rbm import BooleanRuleCG

        repeats = _convert_to_repeats(np.concatenate([other_weights, target_weights]))
        repeated_indices = np.repeat(np.arange(len(repeats)), repeats)
        labels, row_indices = np.divmod(repeated_indices, len(problem.rows))
        # The labels are already inverted for CNF, which is all that aix360 does for it.
        parameters = self.get_params() | {"CNF": False}
        del parameters["class_weight"]
        model = BooleanRuleCG(**parameters, timeMax=np.inf, solver="HIGHS", silent=True)
        with warnings.catch_warnings(action="ignore"):  # of its use of older pandas and cvxpy
            model.fit(_build_literal_frame(problem.rows[row_indices], self.conditions_), labels)
        self.n_iter_ = model.it
        clauses = model.z.to_numpy().T[model.w > 0.5]
        return [decode_literals(np.flatnonzero(clause)) for clause in clauses]


def _convert_to_repeats(weights: np.ndarray) -> np.ndarray:
    is_integer = np.isclose(weights, weights.round(), rtol=1e-9, atol=0)
    if not is_integer.all():
        raise InputError(
            "sample_weight times class_weight must be an integer for aix360; got "
            f"{weights[~is_integer][0]:g}; use RuleSetClassifier"
        )
    if weights.sum() > _MAX_ROWS:
        raise InputError(
            f"the total weight must be at most {_MAX_ROWS:,} for aix360; got "
            f"{weights.sum():,.0f}; use RuleSetClassifier"
        )
    return weights.round().astype(int)


def _build_literal_frame(rows: np.ndarray, conditions: Sequence[Condition]) -> pd.DataFrame:
    """Return each column's negation and the column, labelled as aix360's binarizer labels them.

    The labels tell aix360's search which thresholds belong to one feature.
    """
    labels: list[tuple[str, str, float]] = []
    for column, condition in enumerate(conditions):
        if len(condition.cuts) == 1 and condition.lowest and not condition.missing:
            name = f"feature {condition.feature.name}"
            labels += [(name, ">", condition.cuts[0]), (name, "<=", condition.cuts[0])]
        else:
            labels += [(f"column {column}", "not", 0.0), (f"column {column}", "", 0.0)]
    index = pd.MultiIndex.from_tuples(labels, names=["feature", "operation", "value"])
    literals = np.stack([~rows, rows], axis=2).reshape(len(rows), -1)
    return pd.DataFrame(literals.astype(int), columns=index)
