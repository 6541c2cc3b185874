"""Each model's selection rate and error rates by group."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import log, nan, sqrt
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.analysis.groups import OTHER_GROUP, list_groupings
from modeltradeoff.analysis.ties import Ties
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.intervals import ALPHA, Interval, estimate_mean, estimate_rate

MAX_DISPARITY_GROUPS = 60

type Record = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Disparity:
    """Rates by model and group, and each model's least impact ratio.

    Attributes
    ----------
    table : DataFrame
        A row per `model`, grouping (`by`), `group` and `selected_class`: `rows`, `selection_rate`
        and `impact_ratio`, then with labels `error_rate`, `false_positive_rate` and
        `false_negative_rate`. Each has an interval in `<name>_low` and `<name>_high`. In
        regression a row is selected if its prediction is above that model's median, and the error
        columns are replaced by `mean_prediction` and `mean_absolute_error`.
    summary : DataFrame
        A row per `by` and `model`: the `group` and `selected_class` with the least `impact_ratio`,
        its `low` and `high`, the `highest_group`, the model's `metric_value` and tie `status`, and
        `is_least_disparate`, which marks the highest ratio among the tied models.
    """

    table: pd.DataFrame
    summary: pd.DataFrame


def compute_disparity(predictions: PredictionSet, columns: Sequence[str], ties: Ties) -> Disparity:
    """Compute the disparity by each of `columns`, and by all of them crossed."""
    table = compute_group_rates(predictions, columns)
    return Disparity(table, _summarize_disparity(table, predictions, ties))


def compute_group_rates(
    predictions: PredictionSet,
    columns: Sequence[str],
    *,
    max_groups: int = MAX_DISPARITY_GROUPS,
    alpha: float = ALPHA,
) -> pd.DataFrame:
    """Return the table that `Disparity.table` describes, with intervals at level 1 - `alpha`."""
    if not columns:
        raise InputError("disparity needs a group column, and by is empty; pass by or --groups")
    groupings = list_groupings(predictions, columns, max_groups)
    records: list[Record] = []
    for model in predictions.models:
        for class_index, is_selected in _list_selections(predictions, model):
            for grouping in groupings:
                group_records = [
                    {
                        "model": model,
                        "by": grouping.name,
                        "group": group,
                        "rows": len(row_indices),
                        **_estimate_rates(
                            predictions, model, class_index, is_selected, row_indices, alpha
                        ),
                    }
                    for group, row_indices in grouping.row_indices.items()
                ]
                records += _add_impact_ratios(group_records)
    if not records:
        raise InputError(f"disparity needs groups of at least 10 rows; {list(columns)} have none")
    table = pd.DataFrame(records)
    first_columns = ["model", "by", "group", "rows", "selection_rate", "impact_ratio"]
    return table[[*first_columns, *table.columns.drop(first_columns)]]


def _list_selections(predictions: PredictionSet, model: str) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each class that counts as a selection, and the rows that `model` gives it."""
    response = predictions[model]
    if predictions.is_regression:
        median = np.quantile(
            response.values, 0.5, weights=predictions.sample_weight, method="inverted_cdf"
        )
        yield -1, response.values > median
        return
    class_count = len(predictions.classes)
    for class_index in range(class_count) if class_count != 2 else [1]:
        yield class_index, response.labels == class_index


def _estimate_rates(
    predictions: PredictionSet,
    model: str,
    class_index: int,
    is_selected: np.ndarray,
    row_indices: np.ndarray,
    alpha: float,
) -> Record:
    def estimate_interval(values: np.ndarray, indices: np.ndarray) -> Interval:
        estimate = estimate_rate if values.dtype == bool else estimate_mean
        return estimate(values, *predictions.get_sampling(indices)).get_interval(alpha)

    intervals = {"selection_rate": estimate_interval(is_selected[row_indices], row_indices)}
    y_true = None if predictions.y_true is None else predictions.y_true[row_indices]
    if predictions.is_regression:
        selected_class = "above the median"
        values = predictions[model].values[row_indices]
        intervals["mean_prediction"] = estimate_interval(values, row_indices)
        if y_true is not None:
            errors = np.abs(values - y_true)
            intervals["mean_absolute_error"] = estimate_interval(errors, row_indices)
    else:
        selected_class = predictions.class_names[class_index]
        if y_true is not None:
            is_wrong = predictions[model].labels[row_indices] != y_true
            negatives = row_indices[y_true != class_index]
            positives = row_indices[y_true == class_index]
            intervals |= {
                "error_rate": estimate_interval(is_wrong, row_indices),
                "false_positive_rate": estimate_interval(is_selected[negatives], negatives),
                "false_negative_rate": estimate_interval(~is_selected[positives], positives),
            }
    record: Record = {"selected_class": selected_class}
    for name, interval in intervals.items():
        record |= _to_columns(name, interval)
    return record


def _to_columns(name: str, interval: Interval) -> Record:
    return {name: interval.value, f"{name}_low": interval.low, f"{name}_high": interval.high}


def _add_impact_ratios(records: list[Record]) -> list[Record]:
    """Divide each selection rate by the highest. The merged small groups set no standard."""
    rates = [
        Interval(*(record[f"selection_rate{suffix}"] for suffix in ("", "_low", "_high")))
        for record in records
    ]
    named_indices = [
        index
        for index, record in enumerate(records)
        if record["group"] != OTHER_GROUP and not np.isnan(rates[index].value)
    ]
    highest_index = max(named_indices, key=lambda index: rates[index].value, default=None)
    for index, record in enumerate(records):
        if highest_index is None or rates[highest_index].value == 0:
            ratio = Interval(nan, nan, nan)
        elif index == highest_index:
            ratio = Interval(1.0, 1.0, 1.0)
        else:
            ratio = divide_intervals(rates[index], rates[highest_index])
        record |= _to_columns("impact_ratio", ratio)
    return records


def divide_intervals(numerator: Interval, denominator: Interval) -> Interval:
    """Return the interval of a ratio of independent rates, by Zou and Donner's method."""
    ratio = numerator.value / denominator.value
    if numerator.low <= 0 or denominator.low <= 0:
        high = numerator.high / denominator.low if denominator.low > 0 else np.inf
        return Interval(ratio, numerator.low / denominator.high, high)
    below = sqrt(
        log(numerator.value / numerator.low) ** 2 + log(denominator.high / denominator.value) ** 2
    )
    above = sqrt(
        log(numerator.high / numerator.value) ** 2 + log(denominator.value / denominator.low) ** 2
    )
    return Interval(ratio, ratio * float(np.exp(-below)), ratio * float(np.exp(above)))


def _summarize_disparity(
    table: pd.DataFrame, predictions: PredictionSet, ties: Ties
) -> pd.DataFrame:
    records = []
    ranked = table[(table["group"] != OTHER_GROUP) & table["impact_ratio"].notna()]
    for (by, model), rows in ranked.groupby(["by", "model"], sort=False):
        lowest = rows.loc[rows["impact_ratio"].idxmin()]
        same_class = rows[rows["selected_class"] == lowest["selected_class"]]
        if len(same_class) < 2:
            continue
        records.append(
            (
                by,
                model,
                *lowest[["group", "selected_class", "impact_ratio"]],
                *lowest[["impact_ratio_low", "impact_ratio_high"]],
                same_class.loc[same_class["selection_rate"].idxmax(), "group"],
                nan if predictions.y_true is None else ties.table.iloc[:, 0][model],
                ties.table.loc[model, "status"],
            )
        )
    columns = ["by", "model", "group", "selected_class", "impact_ratio", "low", "high"]
    summary = pd.DataFrame(records, columns=[*columns, "highest_group", "metric_value", "status"])
    # A model that selects everyone has a perfect ratio, and is no option.
    is_option = summary["model"].isin(ties.tied) & ~summary["model"].isin(ties.constant_models)
    best_indices = summary[is_option].groupby("by")["impact_ratio"].idxmax()
    return summary.assign(is_least_disparate=summary.index.isin(best_indices))
