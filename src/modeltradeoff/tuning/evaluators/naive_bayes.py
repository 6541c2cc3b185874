"""Gaussian naive Bayes: smoothing only adds to the fitted variances."""

from collections.abc import Iterator
from copy import copy

import numpy as np

from modeltradeoff.config.models import Params
from modeltradeoff.tuning.evaluators.base import CandidateEvaluator, Evaluation
from modeltradeoff.tuning.folds import Fold


class NaiveBayesEvaluator(CandidateEvaluator):
    """One fit serves every `var_smoothing`."""

    nested_params = ("var_smoothing",)
    is_argmax = True

    def get_invalid_reason(self, params: Params) -> str | None:
        return "var_smoothing is negative" if params["var_smoothing"] < 0 else None

    def evaluate_group(self, group: list[Params], fold: Fold) -> Iterator[Evaluation]:
        model = copy(self.fit_model(group[0] | {"var_smoothing": 0}, fold))
        variances = model.var_
        max_variance = np.var(np.asarray(fold.X), axis=0).max()
        for params in group:
            model.var_ = variances + params["var_smoothing"] * max_variance
            yield self.evaluate_model(model, fold)
