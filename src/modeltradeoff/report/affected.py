"""Who gains and who loses by the choice of model."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import pandas as pd

from modeltradeoff.analysis.group_changes import (
    NEUTRAL_KINDS,
    find_clear_changes,
    get_group_score_gaps,
    mask_small_cells,
    select_row_partition,
)
from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.analysis.switch import ALL_ROWS
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.prediction_set import TRUTH
from modeltradeoff.plots.groups import MAX_DRAWN_GROUPS, plot_switch
from modeltradeoff.report.blocks import (
    Attachment,
    Block,
    Chart,
    Definitions,
    Section,
    Table,
    Text,
    to_slug,
)
from modeltradeoff.report.cells import MISSING_CELL
from modeltradeoff.report.changes import (
    describe_change,
    describe_score_gap,
    format_old_and_new,
    select_changes,
)
from modeltradeoff.report.disparity import build_churn_section, build_disparity_section
from modeltradeoff.report.wording import (
    format_count,
    format_list,
    format_tolerance,
)
from modeltradeoff.views.axes import capitalize_first
from modeltradeoff.views.groups import describe_error
from modeltradeoff.views.view import View

_MAX_LISTED_CHANGES = 3
_MAX_TABLE_OUTCOMES = 4
_MAX_DRAWN_OUTCOMES = 2
_MAX_SHOWN_ROWS = 8
_MAX_SHOWN_COLUMNS = 8
_MAX_SLUG_LENGTH = 40


def build_affected_section(tradeoff: Tradeoff, *, show_rows: bool = False) -> Section | None:
    """Return the switch to each rival, the disparity, the churn and the contested rows."""
    reference = tradeoff.reference
    blocks: list[Block | None] = []
    for index, rival in enumerate(tradeoff.rivals):
        name = f"switch_{index + 1}_{to_slug(rival)[:_MAX_SLUG_LENGTH]}"
        section = build_switch_section(tradeoff, reference, rival, folded=index > 0)
        blocks += [section, Attachment(tradeoff.get_switch(reference, rival), name)]
        if tradeoff.get_rules(reference, rival)["holds"].any():
            by_rule = tradeoff.get_switch_by_rule(reference, rival)
            blocks.append(Attachment(by_rule, f"{name}_by_rule"))
    if blocks and not tradeoff.has_groups:
        note = "No group columns were named, so there are no rates by group."
        if len(tradeoff.data.test.groups.columns):
            note = f"No group has {MIN_GROUP_ROWS} rows or more, so there are no rates by group."
        blocks.insert(0, Text(note, "note"))
    blocks += [build_disparity_section(tradeoff), build_churn_section(tradeoff)]
    if len(tradeoff.contested):
        blocks.append(Attachment(tradeoff.contested, "contested"))
        if show_rows:
            blocks.append(_build_contested_section(tradeoff))
    parts = list(filter(None, blocks))
    is_empty = all(isinstance(part, Attachment) for part in parts)
    return None if is_empty else Section("Who is affected", parts)


def build_switch_section(
    tradeoff: Tradeoff, old: str, new: str, *, folded: bool = False
) -> Section:
    """Return each group's rates under both models, with harms before gains."""
    title = f"If {new} replaces {old}"
    switch = tradeoff.get_switch(old, new)
    changes = find_clear_changes(switch)
    score_gaps = get_group_score_gaps(tradeoff, old, new)
    if not switch["change"].any() and not switch["lose"].any():
        sentences = [
            describe_score_gap(tradeoff.metric, gap) for gap in score_gaps.to_dict("records")
        ]
        return Section(title, ["No test row's answer changes.", *sentences], folded)
    if folded and not (confirmed := changes.loc[changes["is_confirmed"], "effect"]).empty:
        effects = [effect for effect in ("harm", "gain", "shift") if effect in set(confirmed)]
        title += f": clear {format_list(f'{effect}s' for effect in effects)}"
    entries = _describe_changes(tradeoff, changes, score_gaps)
    entries["In rows"] = list(_describe_row_counts(switch))
    outcomes = list(dict.fromkeys(switch["error"]))
    harms = changes.loc[changes["effect"] == "harm", "error"]
    ranked_outcomes = list(dict.fromkeys([*harms, *changes["error"], *outcomes]))
    if len(outcomes) > _MAX_TABLE_OUTCOMES:
        outcomes = list(dict.fromkeys([outcomes[0], *ranked_outcomes]))
    shown = mask_small_cells(switch)
    blocks: list[Block] = [
        Definitions(entries),
        _build_rates_table(tradeoff, shown, outcomes, f"Each cell goes from {old} to {new}."),
    ]
    if tradeoff.has_groups and not folded:
        drawn_outcomes = ranked_outcomes[:_MAX_DRAWN_OUTCOMES]
        charts = [_build_outcome_chart(shown, outcome, old, new) for outcome in drawn_outcomes]
        blocks.append(Section("The main changes, with their intervals", charts, folded=True))
    return Section(title, blocks, folded)


def _describe_changes(
    tradeoff: Tradeoff, changes: pd.DataFrame, score_gaps: pd.DataFrame
) -> dict[str, list[str]]:
    def list_sentences(effect: str) -> list[str]:
        return list(map(describe_change, select_changes(changes, effect, _MAX_LISTED_CHANGES)))

    scope = ", overall or in any group" if tradeoff.has_groups else ""
    shifts = list_sentences("shift")
    if not tradeoff.has_labels:
        return {"Shifts": shifts or [f"Nothing clearly shifts{scope}."]}
    harms = list_sentences("harm")
    gains = list_sentences("gain")
    for gap in score_gaps.head(_MAX_LISTED_CHANGES).to_dict("records"):
        sentences = harms if gap["contribution"] > 0 else gains
        sentences.append(describe_score_gap(tradeoff.metric, gap))
    entries = {
        "Harms": harms or [f"No kind of error clearly rises{scope}."],
        "Gains": gains or [f"No kind of error clearly falls{scope}."],
    }
    return entries | {"Shifts": shifts} if shifts else entries


def _describe_row_counts(switch: pd.DataFrame) -> Iterator[str]:
    """Yield how many rows change each way, which a net rate hides."""
    is_shift = (switch["by"] == ALL_ROWS[0]) & switch["kind"].isin(NEUTRAL_KINDS)
    for record in pd.concat([select_row_partition(switch), switch[is_shift]]).to_dict("records"):
        rises = format_count(record["lose"], "row")
        falls = f"{record['gain']:,}"
        if record["kind"] == "mean_absolute_error":
            yield f"Where the two differ, the error grows in {rises} and shrinks in {falls}."
        elif record["kind"] == "mean_prediction":
            yield f"Where the two differ, the prediction rises in {rises} and falls in {falls}."
        elif record["kind"] == "prediction":
            name = record["predicted_class"]
            yield f"The answer changes to “{name}” in {rises}, and from it in {falls}."
        else:
            subject = "rows" if pd.isna(record["true_class"]) else f"“{record['true_class']}” rows"
            yield (
                f"Of {record['rows']:,} {subject}, the answer turns wrong for {record['lose']:,} "
                f"and right for {falls}."
            )


def _format_outcome(record: Mapping[Any, Any]) -> str:
    return capitalize_first(describe_error(record).removeprefix("the "))


def _build_outcome_chart(switch: pd.DataFrame, outcome: str, old: str, new: str) -> Chart:
    """Draw one outcome, since several panels in one figure can be taller than a printed page."""
    table = switch[switch["error"] == outcome]
    titles = [(outcome, _format_outcome(table.to_dict("records")[0]))]
    plot_function = partial(plot_switch, old=old, new=new, titles=titles)
    caption = (
        "A 95% interval that does not cross zero is a clear change. In brackets is each group's "
        "number of rows."
    )
    if table["change"].count() - 1 > MAX_DRAWN_GROUPS:
        caption += f" The {MAX_DRAWN_GROUPS} groups with the largest changes are drawn."
    return Chart(View(f"Switching from {old} to {new}", table, plot_function), caption)


def _build_rates_table(
    tradeoff: Tradeoff, switch: pd.DataFrame, outcomes: list[str], caption: str
) -> Table:
    records: dict[tuple[str, str], dict[str, str]] = {}
    for outcome in outcomes[:_MAX_TABLE_OUTCOMES]:
        for record in switch[switch["error"] == outcome].to_dict("records"):
            key = record["by"], record["group"]
            group = "All rows" if key == ALL_ROWS else " = ".join(key)
            row = records.setdefault(key, {"Group": group, "Rows": f"{record['group_rows']:,}"})
            row[_format_outcome(record)] = _format_change(record)
    caption += " ▲ and ▼ mark a clear rise and a clear fall."
    if tradeoff.has_groups:
        caption += " Among many groups, a few are marked by chance."
    if len(outcomes) > _MAX_TABLE_OUTCOMES:
        caption += f" Of {len(outcomes)} rates, those that rise are shown first."
    if switch["old"].isna().any():
        caption += f" A rate that rests on under {MIN_GROUP_ROWS} rows is not shown."
    test = tradeoff.data.test
    if test.is_regression and tradeoff.has_labels:
        caption += f" Too high and too low mean off by {format_tolerance(test)} or more."
    return Table(pd.DataFrame(records.values()), caption, max_rows=len(records))


def _format_change(record: Mapping[Any, Any]) -> str:
    if pd.isna(record["old"]):
        return MISSING_CELL
    mark = " ▲" if record["low"] > 0 else " ▼" if record["high"] < 0 else ""
    return " → ".join(format_old_and_new(record)) + mark


def _build_contested_section(tradeoff: Tradeoff) -> Section:
    contested = tradeoff.contested
    others = tradeoff.contenders or tradeoff.rivals[:1]
    shown = contested.head(_MAX_SHOWN_ROWS).iloc[:, :_MAX_SHOWN_COLUMNS]
    caption = (
        f"{len(shown)} of the {format_count(len(contested), 'row')} on which {tradeoff.reference} "
        f"is contradicted by {format_list(others, conjunction='or')}. Dissent is the number of "
        "models that contradict it."
    )
    if tradeoff.has_labels:
        caption += f" {TRUTH} is the true label."
    if shown.shape[1] < contested.shape[1]:
        caption += f" The first {shown.shape[1]} of {contested.shape[1]} columns are shown."
    return Section("Contested rows", [Table(shown, caption)])
