"""Segments in which one model is worse than another, confirmed on rows that did not find them."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf, nan

import numpy as np
import pandas as pd

from modeltradeoff.analysis.subgroups.binning import MIN_RULE_ROWS
from modeltradeoff.analysis.subgroups.box_cover import READABLE_SETTINGS
from modeltradeoff.analysis.subgroups.columns import find_covered_rows
from modeltradeoff.analysis.subgroups.context import SearchContext, map_in_threads
from modeltradeoff.analysis.subgroups.segment_search import search_segments
from modeltradeoff.data.comparison_data import FittedModel
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.rule import Rule
from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.gaps import PairedLosses
from modeltradeoff.metrics.intervals import ALPHA, Estimate, adjust_holm
from modeltradeoff.metrics.sampling import normalize_weights

_COLUMN_TYPES = {
    "rule": "object",
    "rows": "int64",
    "worse_model": "str",
    **dict.fromkeys(["difference", "low", "high", "p_value"], "float64"),
    "better_model": "str",
    **dict.fromkeys(["worse_value", "better_value", "row_fraction", "contribution"], "float64"),
    **dict.fromkeys(["gap_share", "overall_value", "combined_value"], "float64"),
}
SEGMENT_COLUMNS = tuple(_COLUMN_TYPES)
_SETTINGS = replace(READABLE_SETTINGS, max_rules=5)


def find_segments(
    search_set: PredictionSet,
    check_set: PredictionSet,
    a: str,
    b: str,
    metric: Metric,
    *,
    estimators: Mapping[str, FittedModel] | None = None,
    tolerance: float = 0.0,
    alpha: float = ALPHA,
    worse_model: str | None = None,
    context: SearchContext | None = None,
) -> pd.DataFrame:
    """Search the features and group columns for segments in which one model has a greater loss.

    Parameters
    ----------
    search_set, check_set : PredictionSet
        The labelled rows that find the segments, and other rows that confirm them.
    a, b : str
        The two models.
    metric : Metric
        Gives each row's loss.
    estimators : mapping from str to FittedModel, optional
        The models that can be called on synthetic rows.
    tolerance : float, default=0
        The mean difference in loss, in the metric's units, that a segment must be shown to exceed.
    alpha : float, default=0.05
        The greatest probability of returning any segment that does not exceed `tolerance`.
    worse_model : str, optional
        Search only where this model is worse. By default both directions are searched.
    context : SearchContext, optional
        A context of `search_set` and `estimators`, to share with other searches.

    Returns
    -------
    DataFrame
        The confirmed segments in `SEGMENT_COLUMNS`, by falling `contribution`.
    """
    if not 0 <= tolerance < inf:
        raise InputError(f"tolerance must be finite and at least 0; got {tolerance!r}")
    if not 0 < alpha < 1:
        raise InputError(f"alpha must be in (0, 1); got {alpha!r}")
    if worse_model not in (None, a, b):
        raise make_unknown_name_error("worse_model", worse_model, [a, b])
    context = context or SearchContext(search_set, estimators)
    ordered_pairs = [pair for pair in ((a, b), (b, a)) if worse_model in (None, pair[1])]

    def search_pair(pair: tuple[str, str]) -> list[Rule]:
        return search_segments(context, *pair, metric, tolerance, _SETTINGS)

    candidates = []
    for pair, rules in zip(ordered_pairs, map_in_threads(search_pair, ordered_pairs), strict=True):
        paired_losses = PairedLosses(check_set, metric, *pair)
        for rule in rules:
            is_covered = find_covered_rows(rule, check_set)
            if is_covered.sum() >= MIN_RULE_ROWS:
                candidates.append((pair, rule, is_covered, paired_losses.estimate_gap(is_covered)))
    p_values = adjust_holm([gap.get_p_value_above(tolerance) for *_, gap in candidates])
    records = [
        {"rule": rule, "p_value": p_value}
        | _describe_segment(check_set, *pair, metric, is_covered, gap, alpha)
        for (pair, rule, is_covered, gap), p_value in zip(candidates, p_values, strict=True)
        if p_value <= alpha
    ]
    table = pd.DataFrame(records, columns=SEGMENT_COLUMNS).astype(_COLUMN_TYPES)
    return table.sort_values("contribution", ascending=False, kind="stable", ignore_index=True)


def _describe_segment(
    check_set: PredictionSet,
    better_model: str,
    worse_model: str,
    metric: Metric,
    is_covered: np.ndarray,
    gap: Estimate,
    alpha: float,
) -> dict[str, float | str]:
    y_true = check_set.require_y_true()
    weights = check_set.sample_weight
    better_y_pred = metric.get_y_pred(check_set[better_model])
    worse_y_pred = metric.get_y_pred(check_set[worse_model])

    def compute_segment_value(y_pred: np.ndarray) -> float:
        segment_weights = None if weights is None else weights[is_covered]
        try:
            return metric.compute_value(y_true[is_covered], y_pred[is_covered], segment_weights)
        except InputError:
            # A user's function that works on all rows may reject a segment with one class.
            return nan

    overall_value = metric.compute_value(y_true, worse_y_pred, weights)
    better_overall_value = metric.compute_value(y_true, better_y_pred, weights)
    overall_gap = metric.loss_sign * (overall_value - better_overall_value)
    row_fraction = float(normalize_weights(weights, len(y_true)) @ is_covered)
    contribution = row_fraction * gap.value
    combined_value = nan
    # Margins have no common scale, so a ranking that mixes two models' margins means nothing.
    kinds = {check_set[model].kind for model in (better_model, worse_model)}
    if metric.response != "score" or kinds == {"probability"}:
        combined_y_pred = np.where(is_covered, better_y_pred.T, worse_y_pred.T).T
        combined_value = metric.compute_value(y_true, combined_y_pred, weights)
    interval = gap.get_interval(alpha)
    return {
        "rows": int(is_covered.sum()),
        "worse_model": worse_model,
        "difference": gap.value,
        "low": interval.low,
        "high": interval.high,
        "better_model": better_model,
        "worse_value": compute_segment_value(worse_y_pred),
        "better_value": compute_segment_value(better_y_pred),
        "row_fraction": row_fraction,
        "contribution": contribution,
        "gap_share": contribution / overall_gap if overall_gap > 0 else nan,
        "overall_value": overall_value,
        "combined_value": combined_value,
    }
