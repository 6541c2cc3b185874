"""From what the user gives as `metric` to a `Metric`, and its JSON form."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from modeltradeoff.data.decision import Threshold
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.cost import CostMatrix, MeanCost
from modeltradeoff.metrics.custom import CustomMetric, FunctionMetric
from modeltradeoff.metrics.label_metrics import F1, Accuracy, BalancedAccuracy
from modeltradeoff.metrics.loss_metrics import Brier, LogLoss, MeanAbsoluteError, MeanSquaredError
from modeltradeoff.metrics.rank_metrics import AveragePrecision, RocAuc

type MetricSpec = (
    str | CostMatrix | CustomMetric | Callable[..., float] | Mapping[str, Any] | Metric
)

_METRIC_TYPES: dict[str, type[Metric]] = {
    "accuracy": Accuracy,
    "balanced_accuracy": BalancedAccuracy,
    "f1": F1,
    "roc_auc": RocAuc,
    "average_precision": AveragePrecision,
    "log_loss": LogLoss,
    "brier": Brier,
    "mse": MeanSquaredError,
    "mae": MeanAbsoluteError,
}
METRIC_NAMES = tuple(_METRIC_TYPES)
_COST_KEYS = ("matrix", "false_positive", "false_negative", "true_positive", "true_negative")


def get_class_count(predictions: PredictionSet) -> int | None:
    """Return the number of classes, or None in regression."""
    return None if predictions.is_regression else max(len(predictions.classes), 2)


def get_default_metric(class_count: int | None) -> Metric:
    """Return the paper's metric: accuracy, or MSE if `class_count` is None."""
    return MeanSquaredError() if class_count is None else Accuracy(class_count)


def get_metric(spec: MetricSpec, class_count: int | None) -> Metric:
    """Return the metric for `class_count` classes, or for regression if that is None.

    `spec` cannot be "auto", which depends on the data: see `resolve_metric`.
    """
    if isinstance(spec, Mapping):
        spec = deserialize_metric(spec)
    if isinstance(spec, str):
        if spec not in _METRIC_TYPES:
            raise make_unknown_name_error("metric", spec, METRIC_NAMES)
        metric = _METRIC_TYPES[spec](class_count)
    elif isinstance(spec, Metric):
        metric = spec
    elif isinstance(spec, CostMatrix):
        metric = MeanCost(spec, class_count or len(spec.matrix))
    elif isinstance(spec, CustomMetric):
        metric = FunctionMetric(spec, class_count)
    elif callable(spec):
        metric = FunctionMetric(CustomMetric(spec), class_count)
    else:
        raise InputError(f"metric must be a name, a CostMatrix or a function; got {spec!r}")
    if (metric.response == "value") != (class_count is None):
        task = "regression" if class_count is None else "classification"
        names = ", ".join(other.name for other in _list_task_metrics(class_count))
        raise InputError(f"metric must suit {task} ({names}); got {metric.name!r}")
    return metric


def _list_task_metrics(class_count: int | None) -> list[Metric]:
    metrics = [metric_type(class_count) for metric_type in _METRIC_TYPES.values()]
    return [metric for metric in metrics if (metric.response == "value") == (class_count is None)]


def list_metrics(predictions: PredictionSet) -> list[Metric]:
    """Return the named metrics that at least one model has the response for."""
    return [
        metric
        for metric in _list_task_metrics(get_class_count(predictions))
        if any(map(metric.is_applicable, predictions.responses.values()))
    ]


def choose_metric_name(
    y_true: np.ndarray | None,
    class_count: int | None,
    *,
    has_scores: bool,
    has_threshold: bool,
    sample_weight: np.ndarray | None = None,
) -> str:
    """Return the name of the metric that "auto" stands for.

    Parameters
    ----------
    y_true : ndarray or None
        The true class indices or values.
    class_count : int or None
        The number of classes, or None in regression.
    has_scores : bool
        Whether every model has probabilities or margins.
    has_threshold : bool
        Whether the user gave a threshold or a selection rate.
    sample_weight : ndarray or None
        The weights by which the classes' shares are measured.
    """
    if class_count is None:
        return MeanSquaredError.name
    class_weights = np.zeros(0) if y_true is None else np.bincount(y_true, sample_weight)
    class_weights = class_weights[class_weights > 0]
    if len(class_weights) < 2:
        return Accuracy.name
    if has_scores and not has_threshold:
        return RocAuc.name
    if has_threshold or class_weights.min() < class_weights.mean() / 2:
        return BalancedAccuracy.name
    return Accuracy.name


def resolve_metric(spec: MetricSpec, predictions: PredictionSet) -> Metric:
    """Return the metric for `predictions`, and check that every model has its response."""
    class_count = get_class_count(predictions)
    responses = predictions.responses
    if isinstance(spec, str) and spec not in ("auto", *METRIC_NAMES):
        raise make_unknown_name_error("metric", spec, ("auto", *METRIC_NAMES))
    if spec == "auto":
        spec = choose_metric_name(
            predictions.y_true,
            class_count,
            has_scores=all(response.has_scores for response in responses.values()),
            has_threshold=any(
                isinstance(response.decision, Threshold) and response.decision.source != "default"
                for response in responses.values()
            ),
            sample_weight=predictions.sample_weight,
        )
    metric = get_metric(spec, class_count)
    for model, response in responses.items():
        if not metric.is_applicable(response):
            usable_names = [
                other.name
                for other in list_metrics(predictions)
                if all(map(other.is_applicable, responses.values()))
            ]
            raise InputError(
                f"metric {metric.name!r} needs a {metric.response} from every model, and model "
                f"{model!r} has only a {response.kind}; pass its probabilities, or choose a "
                f"metric from {', '.join(usable_names)}"
            )
    return metric


def serialize_metric(spec: MetricSpec, class_count: int | None = None) -> str | dict[str, Any]:
    """Return the JSON form of `spec`. That of a function holds its description and no code.

    `class_count`, None in regression, is needed only to describe a bare function.
    """
    if isinstance(spec, str):
        return spec
    if isinstance(spec, Mapping):
        return dict(spec)
    if isinstance(spec, CostMatrix):
        return {"matrix": [list(row) for row in spec.matrix]}
    metric = spec if isinstance(spec, Metric) else get_metric(spec, class_count)
    if isinstance(metric, MeanCost):
        return {"matrix": metric.matrix.tolist()}
    if isinstance(metric, FunctionMetric):
        return {
            "function": metric.name,
            "response": metric.response,
            "greater_is_better": metric.greater_is_better,
        }
    return metric.name


def deserialize_metric(stored: str | Mapping[str, Any]) -> str | CostMatrix | CustomMetric:
    """Return the spec for a JSON form, or for a mapping of `CostMatrix`'s arguments."""
    if isinstance(stored, str):
        return stored
    if stored.keys() == {"function", "response", "greater_is_better"}:
        return CustomMetric(
            None,
            response=stored["response"],
            greater_is_better=stored["greater_is_better"],
            name=stored["function"],
        )
    for key in stored:
        if key not in _COST_KEYS:
            raise make_unknown_name_error("key of a cost metric", key, _COST_KEYS)
    return CostMatrix(**stored)
