"""How well each model does, overall and in parts of the data."""

import numpy as np
import pandas as pd

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.gaps import estimate_metric
from modeltradeoff.metrics.registry import get_class_count, get_default_metric, list_metrics

# The name of the best constant prediction among the models.
BASELINE = "(baseline)"


def _get_true_labels(predictions: PredictionSet) -> np.ndarray:
    predictions.require_y_true()
    return np.asarray(predictions.true_labels)


def compute_confusion(
    predictions: PredictionSet, partition: np.ndarray | None = None
) -> np.ndarray:
    """Return the weight of rows by model, index in `partition`, true class and predicted class."""
    class_count = max(len(predictions.classes), 2)
    if partition is None:
        partition = np.zeros(len(predictions), dtype=np.intp)
    cells = (partition.astype(np.intp) * class_count + _get_true_labels(predictions)) * class_count
    shape = (int(partition.max()) + 1, class_count, class_count)
    counts = [
        np.bincount(cells + response.labels, predictions.sample_weight, np.prod(shape))
        for response in predictions.responses.values()
    ]
    return np.reshape(counts, (-1, *shape))


def compute_rates(confusion: np.ndarray) -> dict[str, np.ndarray]:
    """Return rates of the confusion matrices in the last two axes, with NaN where undefined.

    They are the positive class's or, with more than two classes, the mean of those defined.
    """
    correct = np.diagonal(confusion, axis1=-2, axis2=-1)
    actual = confusion.sum(axis=-1)
    predicted = confusion.sum(axis=-2)
    total = actual.sum(axis=-1)

    def average_ratios(numerators: np.ndarray, denominators: np.ndarray) -> np.ndarray:
        ratios = numerators / np.ma.masked_equal(denominators, 0)
        means = ratios[..., 1] if confusion.shape[-1] == 2 else ratios.mean(axis=-1)
        return np.ma.filled(means, np.nan)

    return {
        "accuracy": correct.sum(axis=-1) / np.where(total, total, np.nan),
        "precision": average_ratios(correct, predicted),
        "recall": average_ratios(correct, actual),
        "false_positive_rate": average_ratios(predicted - correct, total[..., None] - actual),
    }


def compute_scores(predictions: PredictionSet, metric: Metric | None = None) -> pd.DataFrame:
    """Return, by model, `metric` with its interval (`low`, `high`), and then the paper's rates.

    The default `metric` is the paper's, which is among the columns in any case.
    """
    y_true = predictions.require_y_true()
    default_metric = get_default_metric(get_class_count(predictions))
    metric = metric or default_metric
    responses = predictions.responses.values()
    intervals = [estimate_metric(predictions, metric, metric.get_y_pred(r)) for r in responses]
    table = pd.DataFrame(intervals, pd.Index(predictions.models, name="model"))
    table = table.rename(columns={"value": metric.name})
    rates = compute_rates(compute_confusion(predictions)[:, 0])
    if predictions.is_regression:
        weights = predictions.sample_weight
        values = [default_metric.compute_value(y_true, r.values, weights) for r in responses]
        band_rates = {"band_accuracy": rates["accuracy"]} if predictions.cuts else {}
        rates = {default_metric.name: np.array(values), **band_rates}
    return table.assign(**{name: rate for name, rate in rates.items() if name not in table})


def compute_metrics(predictions: PredictionSet, metric: Metric | None = None) -> pd.DataFrame:
    """Return every applicable metric, with its interval, for each model and the baseline.

    There is a row per metric and model, and `metric` comes first. A model is left out of a metric
    whose response it lacks, and so is a value that is undefined.
    """
    y_true = predictions.require_y_true()
    metrics = {} if metric is None else {metric.name: metric}
    metrics |= {
        other.name: other for other in list_metrics(predictions) if other.name not in metrics
    }
    records = []
    for name, current in metrics.items():
        y_preds = [
            (model, current.get_y_pred(response))
            for model, response in predictions.responses.items()
            if current.is_applicable(response)
        ]
        y_preds.append((BASELINE, current.fit_baseline(y_true, predictions.sample_weight)))
        for model, y_pred in y_preds:
            interval = estimate_metric(predictions, current, y_pred)
            records.append(
                {
                    "model": model,
                    "metric": name,
                    **vars(interval),
                    "is_baseline": model == BASELINE,
                    "title": current.title,
                    "greater_is_better": current.greater_is_better,
                }
            )
    return pd.DataFrame(records).dropna(subset="value", ignore_index=True)


def compute_class_balance(predictions: PredictionSet) -> pd.DataFrame:
    """Return each true `class`, or band, with its number of `rows` and its weighted `share`."""
    labels = _get_true_labels(predictions)
    names = predictions.class_names
    weights = np.bincount(labels, predictions.sample_weight, len(names))
    row_counts = np.bincount(labels, minlength=len(names))
    return pd.DataFrame({"class": names, "rows": row_counts, "share": weights / weights.sum()})


def compute_rates_by_cluster(predictions: PredictionSet, clusters: np.ndarray) -> pd.DataFrame:
    """Return `rows` and rates by model and cluster. Cluster 0 is numbered 1 in the index."""
    confusion = compute_confusion(predictions, clusters)
    index = pd.MultiIndex.from_product(
        [predictions.models, range(1, confusion.shape[1] + 1)], names=["model", "cluster"]
    )
    row_counts = np.tile(np.bincount(clusters), len(predictions.models))
    columns = {"rows": row_counts, **compute_rates(confusion)}
    return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)


def compute_values_by_target(predictions: PredictionSet, max_levels: int = 12) -> pd.DataFrame:
    """Return each regressor's `mean` prediction, its `std` and `size`, by true value.

    With more than `max_levels` true values, they are grouped by quantile, and `target` is a
    group's mean.
    """
    if not predictions.is_regression or predictions.y_true is None:
        raise InputError("this needs regression predictions and their true values")
    if predictions.sample_weight is not None:
        predictions = predictions.take_rows(np.flatnonzero(predictions.sample_weight))
    y_true = predictions.require_y_true()
    distinct_values, levels = np.unique(y_true, return_inverse=True)
    if len(distinct_values) > max_levels:
        level_count = int(np.clip(len(y_true) // MIN_GROUP_ROWS, 1, max_levels))
        levels = pd.qcut(y_true, level_count, labels=False, duplicates="drop")
    records = []
    for level in np.unique(levels):
        rows = np.flatnonzero(levels == level)
        weights = None if predictions.sample_weight is None else predictions.sample_weight[rows]
        target = np.average(y_true[rows], weights=weights)
        if np.ptp(y_true[rows]) == 0:
            target = y_true[rows[0]]
        for model, response in predictions.responses.items():
            values = response.values[rows]
            std = np.sqrt(np.cov(values, aweights=weights)) if len(rows) > 1 else np.nan
            records.append((target, model, np.average(values, weights=weights), std, len(rows)))
    return pd.DataFrame(records, columns=["target", "model", "mean", "std", "size"])
