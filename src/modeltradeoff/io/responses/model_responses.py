"""Build the responses of all models, for classification or for regression."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modeltradeoff.data.decision import Bins, Threshold, get_band_codes
from modeltradeoff.data.prediction_set import PredictionSet, compute_default_tolerance
from modeltradeoff.data.response import Response
from modeltradeoff.data.thresholds import resolve_thresholds
from modeltradeoff.errors import InputError
from modeltradeoff.io.labels import LabelEncoding, to_numeric_values
from modeltradeoff.io.responses.class_responses import resolve_class_outputs
from modeltradeoff.io.responses.input_options import InputOptions
from modeltradeoff.io.responses.raw_predictions import RawPrediction, ResponseBuilder
from modeltradeoff.io.responses.score_checks import (
    check_margin_thresholds,
    check_score_columns,
    check_score_directions,
)
from modeltradeoff.io.tasks import Task, compute_tertiles, infer_task


@dataclass(frozen=True, eq=False)
class ModelResponses:
    """The finished `predictions`, the `builders` that convert further outputs, and `notes`."""

    predictions: PredictionSet
    builders: Mapping[str, ResponseBuilder]
    notes: tuple[str, ...]


def add_responses(
    rows: PredictionSet,
    outputs: Mapping[str, RawPrediction],
    y: pd.Series | None,
    options: InputOptions,
) -> ModelResponses:
    """Complete `rows`, which has features but no models, with the task, target and responses."""
    if _resolve_task(outputs, y, options) == "regression":
        return _add_regressors(rows, outputs, y, options)
    return _add_classifiers(rows, outputs, y, options)


def _resolve_task(
    outputs: Mapping[str, RawPrediction], y: pd.Series | None, options: InputOptions
) -> Task:
    if options.task is not None:
        return options.task
    if options.cuts:
        return "regression"
    has_scores = any(output.scores is not None for output in outputs.values())
    if y is None and (has_scores or options.has_thresholds):
        return "classification"
    columns = {name: item.values for name, item in outputs.items() if item.values is not None}
    return infer_task(y, columns)


def _add_regressors(
    rows: PredictionSet,
    outputs: Mapping[str, RawPrediction],
    y: pd.Series | None,
    options: InputOptions,
) -> ModelResponses:
    if options.positive is not None:
        raise InputError(f"positive needs classes; got {options.positive!r} in a regression")
    values = {}
    for name, output in outputs.items():
        if output.values is None:
            raise InputError(f"{name!r} must have one value per row in a regression; got scores")
        values[name] = to_numeric_values(output.values)
    y_true = None if y is None else to_numeric_values(y)

    notes = []
    cuts = tuple(options.cuts)
    if not cuts:
        cuts = compute_tertiles(np.concatenate([*values.values()]) if y_true is None else y_true)
        notes.append("No cuts were given, so views of bands use the tertiles.")
    responses = {name: Response("value", column, Bins(cuts)) for name, column in values.items()}
    tolerance = options.tolerance
    if tolerance is None:
        tolerance = compute_default_tolerance(responses)
        notes.append(
            f"Two predictions disagree if they differ by at least {tolerance:,.10g}, a quarter of "
            "the predictions' standard deviation; set tolerance to change that."
        )
    predictions = replace(
        rows,
        task="regression",
        responses=responses,
        classes=get_band_codes(cuts),
        y_true=y_true,
        cuts=cuts,
        tolerance=float(tolerance),
    )
    # This raises if a threshold is set.
    resolve_thresholds(predictions, options.threshold, options.selection_rate)
    builders = {name: ResponseBuilder(name, "value") for name in responses}
    return ModelResponses(predictions, builders, tuple(notes))


def _add_classifiers(
    rows: PredictionSet,
    outputs: Mapping[str, RawPrediction],
    y: pd.Series | None,
    options: InputOptions,
) -> ModelResponses:
    if options.tolerance is not None:
        raise InputError(
            f"tolerance needs a regression; got {options.tolerance!r} with classes; remove it, or "
            "set task='regression'"
        )
    thresholded_models = options.get_thresholded_models(outputs)
    resolved = resolve_class_outputs(outputs, y, options.positive, thresholded_models)
    encoding = resolved.encoding
    responses = {}
    for name, raw in resolved.raw.items():
        builder = resolved.builders[name]
        responses[name] = builder.build_response(raw, builder.get_default_decision(raw))
    y_true = None if y is None else encoding.get_indices(y)
    predictions = replace(rows, responses=responses, classes=encoding.classes, y_true=y_true)

    decisions = resolve_thresholds(predictions, options.threshold, options.selection_rate)
    if options.has_thresholds and not decisions:
        raise InputError(
            f"threshold needs scores, but every model has only labels; got {options.threshold!r}"
        )
    decided = predictions.replace_decisions(decisions)
    scored = {name: raw for name, raw in resolved.raw.items() if raw.scores is not None}
    unnamed = [name for name in scored if scored[name].classes is None]
    if len(encoding.classes) > 2:
        check_score_columns(decided, unnamed)
    else:
        check_margin_thresholds(decided, [name for name in scored if scored[name].kind is None])
        # The order of a matrix's columns does not depend on which class is the positive one.
        has_single_column = any(scored[name].has_single_score for name in unnamed)
        is_settled = encoding.is_positive_settled or not has_single_column
        check_score_directions(decided, unnamed, is_positive_settled=is_settled)
    notes = (*encoding.notes, *_describe_classes(decided, encoding), *_describe_decisions(decided))
    return ModelResponses(decided, resolved.builders, notes)


def _describe_classes(predictions: PredictionSet, encoding: LabelEncoding) -> Collection[str]:
    if len(encoding.classes) == 2:
        return [f"The positive class is “{encoding.classes[1]}”."]
    if predictions.y_true is None:
        return []
    class_count = len(encoding.classes)
    is_absent = np.bincount(predictions.y_true, minlength=class_count) == 0
    notes = []
    for name, response in predictions.responses.items():
        is_extra = is_absent & (np.bincount(response.labels, minlength=class_count) > 0)
        if is_extra.any():
            extra_class = encoding.classes[is_extra.argmax()]
            notes.append(f"{name} predicts “{extra_class}”, which is never the true label.")
    return notes


def _describe_decisions(predictions: PredictionSet) -> Collection[str]:
    models_by_rule: dict[str, list[str]] = {}
    for name, response in predictions.responses.items():
        if isinstance(response.decision, Threshold):
            scale = "probability" if response.kind == "probability" else "score"
            rule = f"a {scale} of at least {response.decision.value:.4g}"
            if response.decision.source == "selection_rate":
                # Tied scores can make it higher than the rate that was asked for.
                rate = np.average(response.labels, weights=predictions.sample_weight)
                rule += f", which selects {rate:.1%} of the rows"
            models_by_rule.setdefault(rule, []).append(name)
    return [
        f"{', '.join(models)}: “{predictions.classes[1]}” is predicted at {rule}."
        for rule, models in models_by_rule.items()
    ]
