"""The release check: whether a candidate may replace the model in use."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from math import inf
from numbers import Real
from typing import Literal

import numpy as np
import pandas as pd

from modeltradeoff.analysis.disparity import compute_group_rates
from modeltradeoff.analysis.groups import (
    MIN_GROUP_ROWS,
    OTHER_GROUP,
    get_group_columns,
    list_groupings,
)
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.analysis.subgroups.segments import find_segments
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.gaps import PairedLosses, get_gap_interval
from modeltradeoff.metrics.intervals import ALPHA, Interval, adjust_holm, estimate_rate
from modeltradeoff.metrics.sample_size import estimate_required_rows

type Status = Literal["pass", "fail", "undecided"]

_DEFAULT_TOLERANCE_IN_MARGINS = 2
_MAX_CHECKED_GROUPS = 200
_DEFECT_COLUMNS = [
    "kind",
    "description",
    "rows",
    "difference",
    "low",
    "high",
    "contribution",
    "p_value",
]


@dataclass(frozen=True, kw_only=True)
class CheckLimits:
    """The limits of a check besides the margin. `Comparison.check_candidate` describes them."""

    segment_tolerance: float | None = None
    max_flip_rate: float | None = None
    min_impact_ratio: float | None = None

    def __post_init__(self) -> None:
        maxima = {"segment_tolerance": inf, "max_flip_rate": 1, "min_impact_ratio": 1}
        for name, maximum in maxima.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, Real) and 0 <= float(value) < maximum):
                raise InputError(f"{name} must be in [0, {maximum}); got {value!r}")


@dataclass(frozen=True)
class Criterion:
    """One measured quantity against its limit.

    Attributes
    ----------
    name : {"overall", "flip_rate", "impact_ratio"}
        What is measured. "overall" is how much worse the candidate is by the metric.
    status : {"pass", "fail", "undecided"}
        Whether the interval is wholly on the allowed side of `limit`, on the other, or on both.
    interval : Interval
        The quantity, with its 95% interval.
    limit : float
        The greatest allowed value or, for the impact ratio, the least.
    required_rows : int or None
        If undecided, about how many rows would settle it.
    group : str
        For the impact ratio, the group that decides the status.
    """

    name: str
    status: Status
    interval: Interval
    limit: float
    required_rows: int | None = None
    group: str = ""


@dataclass(frozen=True, eq=False)
class CheckResult:
    """The outcome of a release check.

    Attributes
    ----------
    reference, candidate : str
        The model in use and the one that would replace it.
    reference_value, candidate_value : float
        Their values of the metric.
    rows : int
        The number of rows that they were compared on.
    criteria : tuple of Criterion
        The overall gap, then any optional limits.
    segment_tolerance : float
        How much worse the candidate may be within a group or segment.
    defects : DataFrame
        The groups and segments in which it is confirmed to be worse than that: `kind`,
        `description`, `rows`, `difference`, `low`, `high`, the `contribution` of its rows to the
        overall gap, and the corrected `p_value`.
    group_count : int
        The number of named groups that were tested.
    has_segment_search : bool
        Whether there were any columns to search segments in.
    """

    reference: str
    candidate: str
    reference_value: float
    candidate_value: float
    rows: int
    criteria: tuple[Criterion, ...]
    segment_tolerance: float
    defects: pd.DataFrame
    group_count: int
    has_segment_search: bool

    @property
    def status(self) -> Status:
        """The worst status of any criterion, or "fail" if there is a defect."""
        statuses = {criterion.status for criterion in self.criteria}
        if "fail" in statuses or len(self.defects):
            return "fail"
        return "undecided" if "undecided" in statuses else "pass"


def check_candidate(
    predictions: PredictionSet,
    reference: str,
    candidate: str,
    *,
    metric: Metric,
    margin: float,
    limits: CheckLimits,
    search_set: PredictionSet,
    check_set: PredictionSet,
    context: SearchContext,
) -> CheckResult:
    """Test whether `candidate` may replace `reference`.

    Parameters
    ----------
    predictions : PredictionSet
        The rows for the overall gap, the named groups and the optional limits.
    reference, candidate : str
        The two models.
    metric : Metric
        What they are judged by.
    margin : float
        How much worse the candidate may be overall, in the metric's units.
    limits : CheckLimits
        The other limits.
    search_set, check_set : PredictionSet
        The rows that segments are searched on, and other rows that confirm them.
    context : SearchContext
        The caches for `search_set`.
    """
    y_true = predictions.require_y_true()
    if reference == candidate:
        raise InputError(f"candidate must differ from reference; both are {candidate!r}")
    tolerance = limits.segment_tolerance
    if tolerance is None:
        tolerance = _DEFAULT_TOLERANCE_IN_MARGINS * margin
    losses = PairedLosses(predictions, metric, reference, candidate)
    overall = get_gap_interval(losses.estimate_gap(), metric)
    criteria = [
        _judge_maximum("overall", overall, margin, len(predictions), losses.event_step),
        *_judge_optional_limits(predictions, reference, candidate, limits),
    ]

    # The named groups and the found segments each get half of the error rate.
    groups = _test_groups(predictions, losses, tolerance)
    segments = find_segments(
        search_set,
        check_set,
        reference,
        candidate,
        metric,
        tolerance=tolerance,
        alpha=ALPHA / 2,
        worse_model=candidate,
        context=context,
    )
    segments = segments.assign(kind="segment", description=segments["rule"].map(str))
    records = [
        *groups[groups["p_value"] <= ALPHA / 2].itertuples(index=False),
        *segments[_DEFECT_COLUMNS].itertuples(index=False),
    ]
    # A named group that the search finds too keeps its figures, which rest on all rows.
    defects = pd.DataFrame(records, columns=_DEFECT_COLUMNS).drop_duplicates("description")
    defects = defects.sort_values("low", ascending=False, kind="stable", ignore_index=True)
    reference_value, candidate_value = (
        metric.compute_value(
            y_true, metric.get_y_pred(predictions[model]), predictions.sample_weight
        )
        for model in (reference, candidate)
    )
    return CheckResult(
        reference=reference,
        candidate=candidate,
        reference_value=reference_value,
        candidate_value=candidate_value,
        rows=len(predictions),
        criteria=tuple(criteria),
        segment_tolerance=float(tolerance),
        defects=defects,
        group_count=len(groups),
        has_segment_search=bool(len(predictions.schema) or predictions.groups.shape[1]),
    )


def _judge_maximum(
    name: str, interval: Interval, limit: float, row_count: int, event_step: float = 0.0
) -> Criterion:
    if interval.high <= limit:
        return Criterion(name, "pass", interval, limit)
    if interval.low > limit:
        return Criterion(name, "fail", interval, limit)
    required_rows = estimate_required_rows(interval, limit, row_count, event_step)
    return Criterion(name, "undecided", interval, limit, required_rows)


def _judge_optional_limits(
    predictions: PredictionSet, reference: str, candidate: str, limits: CheckLimits
) -> Iterator[Criterion]:
    if limits.max_flip_rate is not None:
        is_flip = predictions.find_disagreements(reference, candidate)
        rate = estimate_rate(is_flip, predictions.sample_weight, predictions.entity_ids)
        yield _judge_maximum("flip_rate", rate.get_interval(), limits.max_flip_rate, len(is_flip))
    if limits.min_impact_ratio is not None:
        yield _judge_impact_ratio(predictions.select_models([candidate]), limits.min_impact_ratio)


def _judge_impact_ratio(predictions: PredictionSet, limit: float) -> Criterion:
    """Pass if every group is above `limit`, and fail if one is below it among all pairs tested."""
    table = _compute_impact_ratios(predictions, ALPHA)
    group_counts = table.groupby(["by", "selected_class"]).size()
    pair_count = int((group_counts * (group_counts - 1) // 2).sum())
    if not pair_count:
        raise InputError(
            f"min_impact_ratio={limit!r} needs a group column with two groups of at least "
            f"{MIN_GROUP_ROWS} rows; got {get_group_columns(predictions)}"
        )
    if table["impact_ratio"].isna().all():
        return Criterion("impact_ratio", "undecided", Interval(np.nan, 0.0, 1.0), limit)
    status: Status = "pass"
    if table["impact_ratio_low"].min() < limit:
        # The lowest and the highest of many equal groups differ by chance.
        table = _compute_impact_ratios(predictions, ALPHA / pair_count)
        status = "fail" if table["impact_ratio_high"].min() < limit else "undecided"
    row = table.iloc[
        table["impact_ratio_high" if status == "fail" else "impact_ratio_low"].argmin()
    ]
    interval = Interval(*map(float, row[["impact_ratio", "impact_ratio_low", "impact_ratio_high"]]))
    group = f"{row['by']} = {row['group']}"
    if table["selected_class"].nunique() > 1:
        group += f" (predicted “{row['selected_class']}”)"
    required_rows = None
    if status == "undecided":
        required_rows = estimate_required_rows(interval, limit, len(predictions))
    return Criterion("impact_ratio", status, interval, limit, required_rows, group)


def _compute_impact_ratios(predictions: PredictionSet, alpha: float) -> pd.DataFrame:
    """Return the rates of the named groups, in the columns that have at least two of them."""
    columns = get_group_columns(predictions)
    if not columns:
        raise InputError("min_impact_ratio needs group columns, and groups is empty; pass groups")
    table = pd.concat(
        compute_group_rates(predictions, [column], max_groups=_MAX_CHECKED_GROUPS, alpha=alpha)
        for column in columns
    )
    table = table[(table["group"] != OTHER_GROUP) & table["selection_rate"].notna()]
    return table[table.duplicated(["by", "selected_class"], keep=False)]


def _test_groups(
    predictions: PredictionSet, losses: PairedLosses, tolerance: float
) -> pd.DataFrame:
    """Test each named group against `tolerance`. Crossed groups are left to the segment search."""
    records = []
    for column in get_group_columns(predictions):
        [grouping] = list_groupings(predictions, [column], _MAX_CHECKED_GROUPS)
        for group, row_indices in grouping.row_indices.items():
            mask = np.zeros(len(predictions), dtype=bool)
            mask[row_indices] = True
            row_fraction = float(np.average(mask, weights=predictions.sample_weight))
            if not row_fraction:
                continue
            estimate = losses.estimate_gap(mask)
            gap = estimate.get_interval()
            p_value = estimate.get_p_value_above(tolerance)
            description = f"{column} = {group}"
            measures = *astuple(gap), row_fraction * gap.value, p_value
            records.append(("group", description, len(row_indices), *measures))
    table = pd.DataFrame(records, columns=_DEFECT_COLUMNS)
    return table.assign(p_value=adjust_holm(table["p_value"].to_numpy()))
