"""Who gains and who loses when one model replaces another."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeltradeoff.analysis.groups import assign_groups
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.metrics.intervals import estimate_mean

type GroupMasks = Mapping[tuple[str, str], np.ndarray]

ALL_ROWS = ("all", "rows")


@dataclass(frozen=True, eq=False)
class _Outcome:
    """A boolean or a number that each row has under the `old` and the `new` model."""

    name: str
    kind: str
    old: np.ndarray
    new: np.ndarray
    is_at_risk: np.ndarray | bool = True
    true_class: str | None = None
    predicted_class: str | None = None


def build_group_masks(predictions: PredictionSet, columns: Sequence[str]) -> GroupMasks:
    """Return which rows are in each group of each column, by column and group name."""
    masks = {}
    for column in columns:
        groups = assign_groups(predictions, column)
        for code, name in enumerate(groups.categories):
            masks[column, name] = groups.codes == code
    return masks


def compute_switch(
    predictions: PredictionSet, old: str, new: str, groups: GroupMasks
) -> pd.DataFrame:
    """Return what changes from model `old` to model `new`, in all rows and in each of `groups`.

    Returns
    -------
    DataFrame
        A row per outcome (`error`) and group (`by`, `group`, with `group_rows` rows). Of the `rows`
        that can have the outcome, it ends or falls for `gain`, and begins or rises for `lose`.
        `old` and `new` are its weighted rate or mean, as `unit` says, and `change` is their
        difference, between `low` and `high`. `kind`, `true_class` and `predicted_class` identify
        the outcome without reference to a positive class.
    """
    is_changed = predictions.find_disagreements(old, new)
    masks = {ALL_ROWS: np.ones(len(predictions), dtype=bool), **groups}
    records = []
    for outcome in _enumerate_outcomes(predictions, old, new):
        is_rate = outcome.old.dtype == bool
        differences = np.subtract(outcome.new, outcome.old, dtype=float)
        # Values count as changed only where the predictions differ by the tolerance.
        directions = differences if is_rate else differences * is_changed
        event_size = 1.0
        if not is_rate:
            event_size = np.sqrt(differences @ differences / max(np.count_nonzero(differences), 1))
        for (column, group), mask in masks.items():
            rows = np.flatnonzero(mask & outcome.is_at_risk)
            weights = None if predictions.sample_weight is None else predictions.sample_weight[rows]
            entity_ids = None if predictions.entity_ids is None else predictions.entity_ids[rows]
            estimate = estimate_mean(differences[rows], weights, entity_ids, event_size=event_size)
            change = estimate.get_interval()
            if is_rate:
                change = change.clip_limits(-1.0, 1.0)
            has_rows = not np.isnan(change.value)
            records.append(
                {
                    "by": column,
                    "group": group,
                    "error": outcome.name,
                    "rows": len(rows),
                    "old": np.average(outcome.old[rows], weights=weights) if has_rows else np.nan,
                    "new": np.average(outcome.new[rows], weights=weights) if has_rows else np.nan,
                    "gain": np.count_nonzero(directions[rows] < 0),
                    "lose": np.count_nonzero(directions[rows] > 0),
                    "change": change.value,
                    "low": change.low if has_rows else np.nan,
                    "high": change.high if has_rows else np.nan,
                    "group_rows": np.count_nonzero(mask),
                    "kind": outcome.kind,
                    "true_class": outcome.true_class,
                    "predicted_class": outcome.predicted_class,
                    "unit": "rate" if is_rate else "value",
                }
            )
    return pd.DataFrame(records).astype({"true_class": "str", "predicted_class": "str"})


def _enumerate_outcomes(predictions: PredictionSet, old: str, new: str) -> Iterator[_Outcome]:
    if predictions.is_regression:
        yield from _enumerate_value_outcomes(predictions, old, new)
        return
    before = predictions[old].labels
    after = predictions[new].labels
    y_true = predictions.y_true
    names = predictions.class_names
    changed_classes = np.union1d(before[before != after], after[before != after]).tolist()
    if y_true is None:
        # Of two classes, one's gain is the other's loss. With no change, every class shows that.
        for index in [1] if len(names) == 2 else changed_classes or range(len(names)):
            name = f"predicted {predictions.classes[index]}"
            yield _Outcome(
                name, "prediction", before == index, after == index, predicted_class=names[index]
            )
        return
    errors = (before != y_true, after != y_true)
    if len(names) == 2:
        yield _Outcome("false positive", "error", *errors, y_true == 0, names[0], names[1])
        yield _Outcome("false negative", "error", *errors, y_true == 1, names[1], names[0])
        return
    yield _Outcome("wrong class", "error", *errors)
    for index in changed_classes:
        label = predictions.classes[index]
        yield _Outcome(f"missed {label}", "error", *errors, y_true == index, names[index])
        yield _Outcome(
            f"wrongly predicted {label}",
            "error",
            before == index,
            after == index,
            y_true != index,
            predicted_class=names[index],
        )


def _enumerate_value_outcomes(predictions: PredictionSet, old: str, new: str) -> Iterator[_Outcome]:
    before = predictions[old].values
    after = predictions[new].values
    yield _Outcome("mean prediction", "mean_prediction", before, after)
    if predictions.y_true is None:
        return
    old_residuals = before - predictions.y_true
    new_residuals = after - predictions.y_true

    def is_beyond_tolerance(residuals: np.ndarray) -> np.ndarray:
        return (residuals >= predictions.tolerance) & (residuals > 0)

    yield _Outcome(
        "mean absolute error", "mean_absolute_error", np.abs(old_residuals), np.abs(new_residuals)
    )
    for name, kind, sign in (("too high", "too_high", 1), ("too low", "too_low", -1)):
        yield _Outcome(
            name,
            kind,
            is_beyond_tolerance(sign * old_residuals),
            is_beyond_tolerance(sign * new_residuals),
        )
