"""ROC, precision-recall, threshold and calibration curves, as tables of a bounded size."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.metrics.intervals import estimate_mean, estimate_rate
from modeltradeoff.metrics.rank_metrics import Ranking
from modeltradeoff.metrics.sampling import normalize_weights

CURVE_KINDS = ("roc", "precision_recall", "calibration", "threshold")
MAX_CURVE_POINTS = 200
MAX_CALIBRATION_BINS = 10


def _has_response(response: Response, kind: str) -> bool:
    if kind == "calibration":
        return response.kind in ("probability", "value")
    return response.has_scores


def _get_unavailable_reason(predictions: PredictionSet, kind: str) -> str | None:
    if not any(_has_response(response, kind) for response in predictions.responses.values()):
        needed = "probabilities or values" if kind == "calibration" else "class scores"
        return f"needs {needed}, and no model has them"
    if predictions.y_true is None:
        return "needs the true labels, and y is None"
    if not predictions.is_regression and len(_list_present_classes(predictions)) < 2:
        return "needs two classes, and y has only one"
    return None


def list_curve_kinds(predictions: PredictionSet) -> list[str]:
    """Return the kinds of curve that can be computed for at least one model."""
    return [kind for kind in CURVE_KINDS if _get_unavailable_reason(predictions, kind) is None]


def compute_curves(predictions: PredictionSet, kind: str) -> pd.DataFrame:
    """Return the points of each model's curve, for the positive class or each against the rest.

    Parameters
    ----------
    predictions : PredictionSet
        Labelled rows. Models without the response that the curve needs are left out.
    kind : {"roc", "precision_recall", "calibration", "threshold"}
        The curve. Only calibration applies to regression.

    Returns
    -------
    DataFrame
        `model`, `class` and the curve's columns. All rates are weighted. Consecutive points are at
        least `MIN_GROUP_ROWS` rows apart, and a calibration bin holds at least as many.
    """
    if kind not in CURVE_KINDS:
        raise make_unknown_name_error("curve", kind, CURVE_KINDS)
    if reason := _get_unavailable_reason(predictions, kind):
        raise InputError(f"curve {kind!r} {reason}")
    if predictions.sample_weight is not None:
        predictions = predictions.take_rows(np.flatnonzero(predictions.sample_weight))
    weights = normalize_weights(predictions.sample_weight, len(predictions))
    tables = []
    for model, response in predictions.responses.items():
        if not _has_response(response, kind):
            continue
        for class_name, targets, scores in _iterate_targets(predictions, response):
            if kind == "calibration":
                table = _compute_calibration(predictions, targets, scores)
            else:
                table = _compute_threshold_curve(Ranking(targets, scores, weights), kind)
            table.insert(0, "model", model)
            table.insert(1, "class", class_name)
            tables.append(table)
    return pd.concat(tables, ignore_index=True)


def _list_present_classes(predictions: PredictionSet) -> np.ndarray:
    return np.flatnonzero(np.bincount(predictions.require_y_true(), predictions.sample_weight))


def _iterate_targets(
    predictions: PredictionSet, response: Response
) -> Iterator[tuple[str, np.ndarray, np.ndarray]]:
    """Yield the name, the true values and the scores of each curve of one model."""
    y_true = predictions.require_y_true()
    if predictions.is_regression:
        yield predictions.target_name, y_true, response.values
    elif response.values.ndim == 1:
        yield predictions.class_names[1], y_true == 1, response.values
    else:
        for index in _list_present_classes(predictions):
            yield predictions.class_names[index], y_true == index, response.values[:, index]


def _select_levels(progress: np.ndarray, row_counts: np.ndarray, max_count: int) -> np.ndarray:
    """Select levels evenly by increasing `progress`, and the last one.

    `row_counts` is cumulative. Each selected level adds at least `MIN_GROUP_ROWS` rows.
    """
    steps = np.arange(1, max_count) / max_count * progress[-1]
    selected = []
    previous_count = 0
    for candidate in np.searchsorted(progress, steps):
        if row_counts[candidate] <= previous_count:
            continue
        level = max(candidate, np.searchsorted(row_counts, previous_count + MIN_GROUP_ROWS))
        if level == len(row_counts) or row_counts[-1] - row_counts[level] < MIN_GROUP_ROWS:
            break
        selected.append(level)
        previous_count = row_counts[level]
    return np.array([*selected, len(row_counts) - 1])


def _compute_threshold_curve(ranking: Ranking, kind: str) -> pd.DataFrame:
    true_positives = np.cumsum(ranking.positives)
    false_positives = np.cumsum(ranking.negatives)
    recall = true_positives / true_positives[-1]
    false_positive_rate = false_positives / false_positives[-1]
    # Even steps along the ROC curve give a rare class as many points as the other.
    progress = recall + false_positive_rate
    levels = _select_levels(progress, ranking.last_indices + 1, MAX_CURVE_POINTS)
    selection_rate = true_positives[levels] + false_positives[levels]
    table = pd.DataFrame(
        {
            "threshold": ranking.thresholds[levels].astype(float),
            "selection_rate": selection_rate,
            "precision": true_positives[levels] / selection_rate,
            "recall": recall[levels],
            "false_positive_rate": false_positive_rate[levels],
            "f1": 2 * true_positives[levels] / (selection_rate + true_positives[-1]),
        }
    )
    if kind == "precision_recall":
        return table[["threshold", "recall", "precision"]]
    if kind == "roc":
        points = table[["threshold", "false_positive_rate", "recall"]].to_numpy()
        columns = ["threshold", "false_positive_rate", "true_positive_rate"]
        return pd.DataFrame(np.vstack([[np.inf, 0, 0], points]), columns=columns)
    return table


def _compute_calibration(
    predictions: PredictionSet, targets: np.ndarray, scores: np.ndarray
) -> pd.DataFrame:
    distinct_scores, counts = np.unique(scores, return_counts=True)
    row_counts = np.cumsum(counts)
    upper_bounds = distinct_scores[_select_levels(row_counts, row_counts, MAX_CALIBRATION_BINS)]
    bins = np.searchsorted(upper_bounds, scores)
    estimate_observed = estimate_mean if predictions.is_regression else estimate_rate
    records = []
    for bin_index in range(len(upper_bounds)):
        rows = np.flatnonzero(bins == bin_index)
        weights = None if predictions.sample_weight is None else predictions.sample_weight[rows]
        entity_ids = None if predictions.entity_ids is None else predictions.entity_ids[rows]
        observed = estimate_observed(targets[rows], weights, entity_ids).get_interval()
        predicted = np.average(scores[rows].astype(float), weights=weights)
        records.append((len(rows), predicted, observed.value, observed.low, observed.high))
    return pd.DataFrame(records, columns=["rows", "predicted", "observed", "low", "high"])
