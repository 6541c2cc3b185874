"""Which of a switch's changes can be shown, and which hold among all the groups tested."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS, get_group_columns
from modeltradeoff.analysis.switch import ALL_ROWS, build_group_masks
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.metrics.gaps import PairedLosses
from modeltradeoff.metrics.intervals import ALPHA, adjust_holm

NEUTRAL_KINDS = ("prediction", "mean_prediction")
_GAP_COLUMNS = ["by", "group", "group_rows", "contribution", "p_value"]


@dataclass(frozen=True)
class RowChanges:
    """The numbers of rows whose prediction gets `worse` and `better` in a switch."""

    worse: int
    better: int


def select_row_partition(switch: pd.DataFrame) -> pd.DataFrame:
    """Return the overall errors of a switch table that together count each data row once."""
    is_error = (switch["kind"] == "error") & (
        switch["true_class"].isna() == switch["predicted_class"].isna()
    )
    is_overall = (switch["by"] == ALL_ROWS[0]) & (switch["group"] == ALL_ROWS[1])
    return switch[is_overall & (is_error | (switch["kind"] == "mean_absolute_error"))]


def count_row_changes(switch: pd.DataFrame) -> RowChanges:
    """Count the rows of any class that lose and gain in a switch table."""
    partition = select_row_partition(switch)
    return RowChanges(int(partition["lose"].sum()), int(partition["gain"].sum()))


def mask_small_cells(switch: pd.DataFrame) -> pd.DataFrame:
    """Return a switch table without the rates that rest on fewer than 10 rows.

    A large group can have one row of a class, and its error rate is then that row's outcome.
    """
    is_small = switch["rows"] < MIN_GROUP_ROWS
    columns = ["old", "new", "change", "low", "high"]
    return switch.assign(**{name: switch[name].mask(is_small) for name in columns})


def find_clear_changes(switch: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a switch table whose interval excludes 0, and that can be shown.

    `effect` is "harm" or "gain" for an error, and "shift" for a prediction. `is_confirmed` says
    whether the change holds after Holm's correction for all rows of the table, by a normal
    approximation to each interval. Confirmed changes come first, then the largest.
    """
    table = mask_small_cells(switch).dropna(subset="change")
    near_limits = table["low"].where(table["change"] > 0, table["high"])
    standard_errors = (table["change"] - near_limits).abs() / ndtri(1 - ALPHA / 2)
    p_values = 2 * ndtr(-(table["change"].abs() / standard_errors).to_numpy())
    is_neutral = table["kind"].isin(NEUTRAL_KINDS)
    table = table.assign(
        effect=np.select([is_neutral, table["change"] > 0], ["shift", "harm"], "gain"),
        is_confirmed=adjust_holm(p_values) <= ALPHA,
        size=table["change"].abs(),
    )
    clear = table[(table["low"] > 0) | (table["high"] < 0)]
    ranked = clear.sort_values(["is_confirmed", "unit", "size"], ascending=False, kind="stable")
    return ranked.drop(columns="size")


def get_group_score_gaps(tradeoff: Tradeoff, old: str, new: str) -> pd.DataFrame:
    """Return the groups whose scores are confirmed to be better or worse under `new`.

    A switch table sees only the answers, and so misses what a metric of scores measures. The
    columns are `by`, `group`, `group_rows`, Holm's `p_value`, and the group's `contribution` to
    the overall gap, which is positive where `new` is worse. Empty for any other metric.
    """
    compute = partial(_compute_group_score_gaps, tradeoff, old, new)
    return tradeoff.get_or_compute(("group_score_gaps", old, new), compute)


def _compute_group_score_gaps(tradeoff: Tradeoff, old: str, new: str) -> pd.DataFrame:
    test = tradeoff.data.test
    records = []
    if tradeoff.has_labels and tradeoff.metric.response in ("score", "probability"):
        losses = PairedLosses(test, tradeoff.metric, old, new)
        for (column, group), mask in build_group_masks(test, get_group_columns(test)).items():
            gap = losses.estimate_gap(mask)
            contribution = gap.value * np.average(mask, weights=test.sample_weight)
            p_value = 2 * min(gap.get_p_value_above(0), gap.get_p_value_below(0))
            records.append((column, group, np.count_nonzero(mask), contribution, p_value))
    table = pd.DataFrame(records, columns=_GAP_COLUMNS).astype({"contribution": float})
    table["p_value"] = adjust_holm(table["p_value"].to_numpy())
    return table[table["p_value"] <= ALPHA].sort_values("p_value", ignore_index=True)
