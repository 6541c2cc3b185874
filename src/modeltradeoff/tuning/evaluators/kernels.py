"""Kernel machines: candidates that differ only in `C` have one kernel matrix."""

from collections.abc import Iterator

from modeltradeoff.config.models import Params
from modeltradeoff.tuning.estimators import check_convergence
from modeltradeoff.tuning.evaluators.base import (
    CandidateEvaluator,
    Evaluation,
    build_class_response,
    build_value_response,
)
from modeltradeoff.tuning.folds import Fold


class KernelEvaluator(CandidateEvaluator):
    """Shares the kernel's rows in fitting, and its values in predicting."""

    nested_params = ("C",)
    is_argmax = True

    def simplify_params(self, params: Params, fold: Fold) -> Params:
        return {} if params["kernel"] == "poly" else {"degree": 3}

    def evaluate_group(self, group: list[Params], fold: Fold) -> Iterator[Evaluation]:
        if len(group) == 1:
            yield from super().evaluate_group(group, fold)
            return
        from modeltradeoff.learners.kernel_machine import compute_scores, fit_path

        models = [self.build_model(params, fold) for params in group]
        fit_path(models, fold.X, fold.y, fold.sample_weight)
        for model, scores in zip(models, compute_scores(models, fold.X_val), strict=True):
            check_convergence(model)
            if fold.dataset.is_regression:
                yield Evaluation(build_value_response(scores))
            else:
                yield Evaluation(build_class_response("margin", scores, model.classes_, fold))
