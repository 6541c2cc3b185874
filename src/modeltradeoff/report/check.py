"""The release check in words and as JSON."""

from dataclasses import asdict, dataclass
from math import isfinite
from typing import Any

from modeltradeoff.analysis.check import CheckResult, Criterion, Status
from modeltradeoff.metrics.base import Metric
from modeltradeoff.report.terminal import wrap_text
from modeltradeoff.report.wording import (
    format_count,
    format_gap,
    format_gap_interval,
    format_gap_range,
    format_percent,
)

_MAX_LISTED_DEFECTS = 5


@dataclass(frozen=True, eq=False, repr=False)
class CheckReport:
    """The outcome of `Comparison.check_candidate`. It prints as its reasons.

    Parameters
    ----------
    status : {"pass", "fail", "undecided"}
        The verdict.
    reasons : list of str
        Sentences that justify it, the deciding ones first.
    metric : str
        The name of the metric.
    result : CheckResult
        Every number behind the verdict.
    """

    status: Status
    reasons: list[str]
    metric: str
    result: CheckResult

    def to_dict(self) -> dict[str, Any]:
        """Convert the check to plain values that `json.dumps` accepts.

        Returns
        -------
        dict
            `status`, `reasons`, both models and their values, `criteria` and `defects`. A number
            that is undefined or infinite is None.
        """
        result = self.result
        criteria = []
        for criterion in result.criteria:
            fields = asdict(criterion)
            criteria.append(fields | fields.pop("interval"))
        required_rows = [criterion.required_rows or 0 for criterion in result.criteria]
        content = {
            "status": self.status,
            "reasons": self.reasons,
            "reference": result.reference,
            "candidate": result.candidate,
            "metric": self.metric,
            "reference_value": result.reference_value,
            "candidate_value": result.candidate_value,
            "rows": result.rows,
            "required_rows": max(required_rows) or None if self.status == "undecided" else None,
            "criteria": criteria,
            "segment_tolerance": result.segment_tolerance,
            "defects": result.defects.to_dict("records"),
        }
        return _replace_non_finite(content)

    def __repr__(self) -> str:
        pair = f"{self.result.candidate} in place of {self.result.reference}"
        bullets = [wrap_text(reason, prefix="- ") for reason in self.reasons]
        return "\n".join([wrap_text(f"{self.status.upper()}: {pair}"), *bullets])


def describe_check(result: CheckResult, metric: Metric) -> CheckReport:
    """Return the verdict with its reasons."""
    reasons = [
        (criterion.status, _describe_criterion(criterion, result, metric))
        for criterion in result.criteria
    ]
    if result.defects.empty:
        reasons.append(("pass", _describe_absent_defects(result, metric)))
    else:
        reasons += [("fail", sentence) for sentence in describe_defects(result, metric)]
    reasons.sort(key=lambda reason: ("fail", "undecided", "pass").index(reason[0]))
    return CheckReport(result.status, [text for _, text in reasons], metric.name, result)


def describe_defects(result: CheckResult, metric: Metric) -> list[str]:
    """Return a sentence for each of the worst groups and segments that fail."""
    tolerance = metric.format_difference(result.segment_tolerance)
    sentences = []
    for defect in result.defects.head(_MAX_LISTED_DEFECTS).itertuples():
        rows = format_count(defect.rows, "row" if defect.kind == "group" else "held-out row")
        start = f"Where {defect.description} ({rows}), {result.candidate} is"
        if metric.is_row_mean:
            sentences.append(
                f"{start} {format_gap(metric, defect.difference)} than {result.reference} "
                f"({format_gap_range(metric, defect.low, defect.high)}), which is confirmed to "
                f"exceed the tolerance of {tolerance}."
            )
        else:
            # The mean loss of these rows is no difference in the metric, and can exceed its range.
            sentences.append(
                f"{start} confirmed to be worse than {result.reference}, beyond the tolerance: "
                f"these rows make its overall {metric.title} "
                f"{format_gap(metric, defect.contribution)}."
            )
    if len(result.defects) > _MAX_LISTED_DEFECTS:
        sentences.append(f"{len(result.defects):,} groups and segments fail in all.")
    return sentences


def _describe_absent_defects(result: CheckResult, metric: Metric) -> str:
    if not result.has_segment_search:
        return "There are no features or group columns, so no group or segment was tested."
    tested = "No segment that the search found"
    if result.group_count:
        tested = f"No group (of {result.group_count:,} tested) and no segment that the search found"
    tolerance = metric.format_difference(result.segment_tolerance)
    return f"{tested} is confirmed to be worse by more than the tolerance of {tolerance}."


def _describe_criterion(criterion: Criterion, result: CheckResult, metric: Metric) -> str:
    interval = criterion.interval
    if criterion.name == "overall":
        measurement = (
            f"Overall, {metric.title} is {metric.format_value(result.candidate_value)} for "
            f"{result.candidate} and {metric.format_value(result.reference_value)} for "
            f"{result.reference}: {result.candidate} is {format_gap_interval(metric, interval)}"
        )
        limit = f"the margin of {metric.format_difference(criterion.limit)}"
    elif criterion.name == "flip_rate":
        measurement = (
            f"The answer changes on {format_percent(interval.value)} of rows (95% interval: "
            f"{format_percent(interval.low)} to {format_percent(interval.high)})"
        )
        limit = f"the limit of {format_percent(criterion.limit)}"
    elif not criterion.group:
        return f"{result.candidate} selects no row of any group, so it has no impact ratio."
    else:
        measurement = (
            f"The impact ratio of {result.candidate} for {criterion.group} is {interval.value:.2f} "
            f"(95% interval: {interval.low:.2f} to {interval.high:.2f})"
        )
        limit = f"the limit of {criterion.limit:g}"
    if criterion.status == "pass":
        return f"{measurement}. That is shown to meet {limit}."
    if criterion.status == "fail":
        return f"{measurement}. That is shown to miss {limit}."
    remedy = "No number of rows is likely to settle it, as the estimate is at the limit."
    if not isfinite(interval.high - interval.low):
        remedy = "Rows of more than one entity are needed to settle it."
    elif criterion.required_rows:
        remedy = f"About {criterion.required_rows:,} rows would settle it, if the estimate holds."
    return f"{measurement}. {result.rows:,} rows cannot tell whether it meets {limit}. {remedy}"


def _replace_non_finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _replace_non_finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_replace_non_finite(item) for item in value]
    if isinstance(value, float):
        return float(value) if isfinite(value) else None
    return value
