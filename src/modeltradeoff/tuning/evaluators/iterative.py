"""Solvers with stopping rules: a rule that never fired makes no difference."""

from typing import Any

import numpy as np

from modeltradeoff.config.models import Params
from modeltradeoff.tuning.evaluators.base import CandidateEvaluator
from modeltradeoff.tuning.folds import Fold


class IterativeEvaluator(CandidateEvaluator):
    """A solver that stops at `tol` or at `max_iter`."""

    nested_params: tuple[str, ...] = ("tol", "max_iter")
    is_argmax = True

    def get_sort_key(self, params: Params) -> Any:
        return -params["tol"], params["max_iter"]

    def can_reuse_fit(self, model: Any, fitted_params: Params, requested_params: Params) -> bool:
        max_iter = fitted_params["max_iter"]
        if np.min(model.n_iter_) >= max_iter:  # a tighter tolerance reaches the limit too
            return requested_params["max_iter"] == max_iter
        return requested_params["tol"] == fitted_params["tol"] and np.max(model.n_iter_) < max_iter


class LogisticEvaluator(IterativeEvaluator):
    """Logistic regression, of whose solvers only some take an L1 penalty."""

    def get_invalid_reason(self, params: Params) -> str | None:
        if params["l1_ratio"] and params["solver"] not in ("liblinear", "saga"):
            return f"{params['solver']} has no L1 penalty"
        return None


class NetworkEvaluator(CandidateEvaluator):
    """A multi-layer perceptron, whose `learning_rate` schedule matters only to SGD."""

    nested_params = ("learning_rate",)
    is_argmax = True

    def simplify_params(self, params: Params, fold: Fold) -> Params:
        return {} if params["solver"] == "sgd" else {"learning_rate": "constant"}

    def get_sort_key(self, params: Params) -> Any:
        return params["learning_rate"] != "constant"

    def can_reuse_fit(self, model: Any, fitted_params: Params, requested_params: Params) -> bool:
        # "adaptive" lowers the rate at the point where "constant" stops.
        schedules = fitted_params["learning_rate"], requested_params["learning_rate"]
        return schedules == ("constant", "adaptive") and model.n_iter_ == fitted_params["max_iter"]
