"""A switch's changes, and a segment's loss, in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from modeltradeoff.analysis.switch import ALL_ROWS
from modeltradeoff.metrics.base import Metric, format_number
from modeltradeoff.report.wording import format_count, format_gap, format_percent
from modeltradeoff.views.groups import describe_error

type Record = Mapping[Any, Any]


def format_old_and_new(record: Record) -> tuple[str, str]:
    """Return a switch row's two values, with the digits that tell them apart.

    >>> format_old_and_new({"old": 0.341, "new": 0.344, "unit": "rate"})
    ('34.1%', '34.4%')
    """
    values = record["old"], record["new"]
    if record["unit"] == "rate":
        candidates = [[format_percent(value) for value in values]]
        candidates += [[f"{value:.{digits}%}" for value in values] for digits in (1, 2)]
    else:
        candidates = [[format_number(value, digits) for value in values] for digits in (3, 4, 5)]
    old, new = next((texts for texts in candidates if texts[0] != texts[1]), candidates[0])
    return old, new


def describe_change(record: Record, context: str = "") -> str:
    """Return a row of `find_clear_changes` as a sentence. `context` follows the two values."""
    old, new = format_old_and_new(record)
    verb = "rises" if record["new"] > record["old"] else "falls"
    doubt = "" if record["is_confirmed"] else " (possibly by chance)"
    return (
        f"{_describe_group(record)}, {describe_error(record)} {verb} from {old} to {new}"
        f"{context}{doubt}."
    )


def describe_score_gap(metric: Metric, record: Record, context: str = "") -> str:
    """Return a row of `get_group_score_gaps` as a sentence."""
    contribution = record["contribution"]
    return (
        f"{_describe_group(record)}, the scores get {'worse' if contribution > 0 else 'better'}"
        f"{context}: these rows make the overall {metric.title} {format_gap(metric, contribution)}."
    )


def select_changes(changes: pd.DataFrame, effect: str, group_count: int) -> list[Record]:
    """Return the first change with this `effect` of `group_count` groups, then that of all rows."""
    distinct = changes[changes["effect"] == effect].drop_duplicates(["by", "group"])
    is_overall = (distinct["by"] == ALL_ROWS[0]) & (distinct["group"] == ALL_ROWS[1])
    selected = pd.concat([distinct[~is_overall].head(group_count), distinct[is_overall]])
    return list(
        selected.sort_values("is_confirmed", ascending=False, kind="stable").to_dict("records")
    )


def describe_segment(metric: Metric, segment: Record) -> str:
    """Return a row of a segments table as a sentence."""
    return f"{describe_segment_rows(segment)}, {describe_segment_loss(metric, segment)}"


def describe_segment_rows(segment: Record) -> str:
    """Return which rows a segment has, as the start of a sentence."""
    return f"Where {segment['rule']} ({format_count(segment['rows'], 'held-out row')})"


def describe_segment_loss(metric: Metric, segment: Record) -> str:
    """Return which model is worse in a segment and by how much, as a sentence."""
    claim = f"{segment['worse_model']} is worse than {segment['better_model']}"
    values = segment["worse_value"], segment["better_value"]
    worse_text, better_text = map(metric.format_value, values)
    # A metric of ranks, taken within the segment, does not show a shift of all of its scores.
    is_informative = metric.response != "score" and metric.loss_sign * (values[0] - values[1]) > 0
    if is_informative and worse_text != better_text:
        return f"{claim}: its {metric.title} there is {worse_text}, against {better_text}."
    loss = format_gap(metric, segment["contribution"])
    return f"{claim}: these rows make its overall {metric.title} {loss}."


def _describe_group(record: Record) -> str:
    if (record["by"], record["group"]) == ALL_ROWS:
        return "Over all rows"
    return f"For {record['by']} = {record['group']} ({format_count(record['group_rows'], 'row')})"
