"""Users' thresholds and selection rates as decision rules."""

import math
from collections.abc import Mapping
from numbers import Real

import numpy as np

from modeltradeoff.data.decision import Threshold
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError

type ThresholdSetting = float | Mapping[str, float] | None


def resolve_thresholds(
    predictions: PredictionSet, threshold: ThresholdSetting, selection_rate: float | None
) -> dict[str, Threshold]:
    """Return the decision rule of each model that `threshold` or `selection_rate` applies to.

    One number applies to every model with probabilities or, if none has any, to every model with
    margins. A selection rate needs scores from every model, and is measured on `predictions`.
    """
    if threshold is None and selection_rate is None:
        return {}
    if threshold is not None and selection_rate is not None:
        raise InputError(
            f"threshold={threshold!r} and selection_rate={selection_rate!r} are both set; set one"
        )
    if predictions.is_regression or len(predictions.classes) != 2:
        parameter = "selection_rate" if threshold is None else "threshold"
        actual = "regression" if predictions.is_regression else len(predictions.classes)
        raise InputError(f"{parameter} needs two classes; got {actual}")
    if selection_rate is not None:
        return _resolve_selection_rate(predictions, selection_rate)

    if not isinstance(threshold, Mapping):
        kinds = {model: predictions[model].kind for model in predictions.models}
        kind = "probability" if "probability" in kinds.values() else "margin"
        models = [model for model in kinds if kinds[model] == kind]
        if not models and threshold != Threshold().value:
            _require_scores(predictions, predictions.models[0], "threshold")
        return {model: _make_threshold(predictions, model, threshold) for model in models}
    return {
        str(model): _make_threshold(predictions, str(model), value)
        for model, value in threshold.items()
    }


def _make_threshold(predictions: PredictionSet, model: str, value: object) -> Threshold:
    _require_scores(predictions, model, "threshold")
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"threshold must be a finite number; got {value!r}")
    if predictions[model].kind == "probability" and not 0 <= float(value) <= 1:
        raise InputError(
            f"threshold must be in [0, 1] for the probabilities of {model!r}; got {value!r}"
        )
    return Threshold(float(value), "user")


def _resolve_selection_rate(predictions: PredictionSet, rate: float) -> dict[str, Threshold]:
    if not isinstance(rate, Real) or not 0 < rate < 1:
        raise InputError(f"selection_rate must be in (0, 1); got {rate!r}")
    thresholds = {}
    for model in predictions.models:
        _require_scores(predictions, model, "selection_rate")
        scores, inverse_indices = np.unique(predictions[model].values, return_inverse=True)
        weights = np.bincount(inverse_indices, predictions.sample_weight)
        # Rows with equal scores get one decision, so the nearest attainable rate is taken.
        rates = np.append(np.cumsum(weights[::-1])[::-1] / weights.sum(), 0)
        candidates = np.append(scores, np.nextafter(scores[-1], np.inf))
        value = candidates[np.abs(rates - rate).argmin()]
        thresholds[model] = Threshold(float(value), "selection_rate")
    return thresholds


def _require_scores(predictions: PredictionSet, model: str, parameter: str) -> None:
    if not predictions[model].has_scores:
        raise InputError(
            f"{parameter} needs scores, but {model!r} has only labels; pass its probabilities"
        )
