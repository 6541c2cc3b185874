"""Views of the rules where two models differ, and of the segments where one is worse."""

from functools import partial
from typing import Any

import pandas as pd

from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.base import format_number
from modeltradeoff.plots.rules import MAX_DRAWN_RULES, plot_findings, plot_segments
from modeltradeoff.views.axes import format_gap_label, is_percentage
from modeltradeoff.views.view import View

_REGRESSION_DIRECTIONS = ("lower", "higher")


def build_findings_view(tradeoff: Tradeoff, a: str | None = None, b: str | None = None) -> View:
    """Show the confirmed rules of disagreement: of a pair, or of the reference and its rivals."""
    if a is None and b is None:
        rules = tradeoff.rules
    elif a is None or b is None:
        raise InputError(f"a and b must both name a model, or both be None; got {a!r} and {b!r}")
    else:
        rules = tradeoff.get_rules(a, b)
    table = rules[rules["holds"]].drop(columns="holds").reset_index(drop=True)
    test = tradeoff.data.test
    plot_function = partial(
        plot_findings,
        details=[_describe_finding(tradeoff, record) for record in table.to_dict("records")],
        classes=_REGRESSION_DIRECTIONS if test.is_regression else test.classes,
    )
    note = "The farther a bar reaches past its diamond, the more the rule singles out."
    return View("Where the models differ", table, plot_function, _list_notes(tradeoff, table, note))


def build_segments_view(tradeoff: Tradeoff, a: str, b: str) -> View:
    """Show the confirmed segments in which one of two models is worse than the other."""
    table = tradeoff.get_segments(a, b)
    metric = tradeoff.metric
    details = [
        f"{record['worse_model']} is worse by {metric.format_difference(record['difference'])} "
        f"on these {record['rows']:,} rows"
        for record in table.to_dict("records")
    ]
    plot_function = partial(
        plot_segments,
        details=details,
        models=(a, b),
        label=format_gap_label(metric, "How much worse within the segment"),
        is_percent=is_percentage(metric),
    )
    notes = _list_notes(tradeoff, table, "Each line is a 95% interval. Segments may overlap.")
    return View(f"Where {a} or {b} is worse", table, plot_function, notes)


def _describe_finding(tradeoff: Tradeoff, record: dict[Any, Any]) -> str:
    test = tradeoff.data.test
    a = record["a"]
    b = record["b"]
    if test.is_regression:
        direction = f"{a} is at least {format_number(test.tolerance)} {record['a_says']} than {b}"
    else:
        class_names = dict(zip(test.classes, test.class_names, strict=True))
        direction = f"{a}: {class_names[record['a_says']]}, {b}: {class_names[record['b_says']]}"
    verdict = f"; {record['better']} is better there" if isinstance(record["better"], str) else ""
    counts = f"{record['differing']:,} of {record['rows']:,} rows differ"
    if record["matching"] == record["differing"]:
        return f"{counts} ({direction}){verdict}"
    return f"{counts} (in {record['matching']:,}, {direction}){verdict}"


def _list_notes(tradeoff: Tradeoff, table: pd.DataFrame, reading_note: str) -> tuple[str, ...]:
    notes = [f"Measured on {len(tradeoff.check_set):,} rows that played no part in the search."]
    if len(table):
        notes.append(reading_note)
    if len(table) > MAX_DRAWN_RULES:
        notes.append(f"The figure shows the first {MAX_DRAWN_RULES} of {len(table)}.")
    return tuple(notes)
