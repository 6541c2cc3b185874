"""Who loses by the recommendation, in words."""

from collections.abc import Iterator

from modeltradeoff.analysis.group_changes import (
    count_row_changes,
    find_clear_changes,
    get_group_score_gaps,
)
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.report.changes import (
    describe_change,
    describe_score_gap,
    describe_segment,
    select_changes,
)
from modeltradeoff.report.wording import format_count

_MAX_LISTED_HARMS = 2
_MAX_SENTENCES = 3


def describe_losses(tradeoff: Tradeoff) -> Iterator[str]:
    """Yield who loses by the switch to the pick or, if the reference is kept, away from it."""
    choice = tradeoff.choice
    if choice.alternative is None:
        return
    old = choice.alternative
    new = choice.model
    is_kept = choice.model == choice.reference
    if is_kept:
        old, new = new, old
        yield f"No answer changes if {old} is kept. What follows is for a switch to {new}."
    context = f" with {new} in place of {old}"
    changes = find_clear_changes(tradeoff.get_switch(old, new))
    if not tradeoff.has_labels:
        yield "Without true labels, nobody can be shown to gain or lose."
        for shift in select_changes(changes, "shift", 1):
            yield describe_change(shift, context)
        return
    harms = select_changes(changes, "harm", _MAX_LISTED_HARMS)
    gaps = get_group_score_gaps(tradeoff, old, new)
    score_harms = gaps[gaps["contribution"] > 0].head(1).to_dict("records")
    all_segments = tradeoff.get_segments(old, new)
    segments = all_segments[all_segments["worse_model"] == new].head(1).to_dict("records")
    confirmed = [describe_change(harm, context) for harm in harms if harm["is_confirmed"]]
    # One of each kind comes first, so that the first screen holds the main one of each.
    sentences = [
        *confirmed[:1],
        *(describe_segment(tradeoff.metric, segment) for segment in segments),
        *(describe_score_gap(tradeoff.metric, harm, context) for harm in score_harms),
        *confirmed[1:],
    ]
    if not sentences:
        absence = _describe_absent_harms(tradeoff, old, new)
        yield " ".join([absence, *_describe_row_losses(tradeoff, old, new)])
        sentences = [describe_change(harm, context) for harm in harms[:1]]
    yield from sentences[:_MAX_SENTENCES]
    if is_kept:
        # Those who would gain by the switch are the ones who pay for keeping the reference.
        gains = [gain for gain in select_changes(changes, "gain", 1) if gain["is_confirmed"]]
        for gain in gains[:1]:
            yield describe_change(gain, f"{context}, a gain that keeping {old} forgoes")


def _describe_row_losses(tradeoff: Tradeoff, old: str, new: str) -> Iterator[str]:
    """Yield how many single rows lose, although no group of them is shown to."""
    counts = count_row_changes(tradeoff.get_switch(old, new))
    if not counts.worse:
        return
    rows = format_count(counts.worse, "test row")
    if tradeoff.data.test.is_regression:
        yield f"Where the two differ, the error grows in {rows} and shrinks in {counts.better:,}."
    else:
        yield f"Still, the answer turns wrong for {rows}, and right for {counts.better:,}."


def _describe_absent_harms(tradeoff: Tradeoff, old: str, new: str) -> str:
    pair = f"with {new} than with {old}"
    if tradeoff.has_groups:
        return f"No group or segment is shown to do worse {pair}."
    if len(tradeoff.data.test.schema):
        return f"No segment is shown to do worse {pair}. No group columns were named."
    return f"There are no features or group columns to say who would do worse {pair}."
