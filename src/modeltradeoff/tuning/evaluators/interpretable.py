"""Rule learners and explainable boosting machines."""

from collections.abc import Iterator

from modeltradeoff.config.models import Params
from modeltradeoff.tuning.evaluators.base import CandidateEvaluator, Evaluation
from modeltradeoff.tuning.folds import Fold


class RuleEvaluator(CandidateEvaluator):
    """A rule learner shares its own work, and equal rules are applied once."""

    def evaluate_group(self, group: list[Params], fold: Fold) -> Iterator[Evaluation]:
        learner = self.build_model(group[0], fold)
        settings = [{name: params[name] for name in self.nested_params} for params in group]
        evaluations: dict[object, Evaluation] = {}
        for model in learner.fit_each(fold.X, fold.y, settings, sample_weight=fold.sample_weight):
            rules = tuple((branch.literals, branch.prediction) for branch in model.branches_)
            if rules not in evaluations:
                evaluations[rules] = self.evaluate_model(model, fold)
            yield evaluations[rules]


class RuleSetEvaluator(RuleEvaluator):
    """Column generation: an earlier stop is a prefix of a later one."""

    nested_params = ("iterMax", "eps")


class RuleListEvaluator(RuleEvaluator):
    """Rule lists, which share their mined antecedents."""

    nested_params = ("c", "min_support")

    def simplify_params(self, params: Params, fold: Fold) -> Params:
        is_weighted = params["class_weight"] or fold.sample_weight is not None
        is_below_one_row = 0 <= params["min_support"] * len(fold.y) < 1
        return {"min_support": 0} if is_below_one_row and not is_weighted else {}


class OptimalTreeEvaluator(RuleEvaluator):
    """Optimal trees, which share the frontier of errors by leaf count."""

    nested_params = ("lamb", "max_depth", "max_leaves")


class BoostingMachineEvaluator(CandidateEvaluator):
    """A 0/1 column has one cut and two leaves, however it is binned."""

    is_argmax = True

    def simplify_params(self, params: Params, fold: Fold) -> Params:
        is_binned = params["feature_types"] in ("uniform", "quantile", "rounded_quantile")
        if is_binned and fold.is_binary:
            return {"feature_types": "quantile", "max_leaves": 3}
        return {}
