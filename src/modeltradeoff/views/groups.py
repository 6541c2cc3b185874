"""Views of who is affected by the choice of model."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import pandas as pd

from modeltradeoff.analysis.groups import GroupColumns
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.plots.groups import (
    MAX_DRAWN_GROUPS,
    plot_churn,
    plot_disparity,
    plot_switch,
)
from modeltradeoff.views.axes import capitalize_first, format_metric_label, is_percentage
from modeltradeoff.views.view import View

_MAX_DRAWN_OUTCOMES = 4
_MAX_DRAWN_GROUPINGS = 4
_VALUE_OUTCOMES = {
    "mean_prediction": "the mean prediction",
    "mean_absolute_error": "the mean absolute error",
    "too_high": "the share of predictions that are too high",
    "too_low": "the share of predictions that are too low",
}


def describe_error(record: Mapping[Any, Any]) -> str:
    """Return what a row of a switch table measures, as a noun phrase that names the classes."""
    if record["kind"] in _VALUE_OUTCOMES:
        return _VALUE_OUTCOMES[record["kind"]]
    true_class = record["true_class"]
    predicted_class = record["predicted_class"]
    if record["kind"] == "prediction":
        return f"the share of rows predicted “{predicted_class}”"
    if pd.isna(true_class) and pd.isna(predicted_class):
        return "the share of rows given a wrong class"
    if pd.isna(true_class):
        return f"the share of non-“{predicted_class}” rows wrongly predicted “{predicted_class}”"
    if pd.isna(predicted_class):
        return f"the share of “{true_class}” rows given another class"
    return f"the share of “{true_class}” rows wrongly predicted “{predicted_class}”"


def build_switch_view(tradeoff: Tradeoff, old: str, new: str, by: GroupColumns = None) -> View:
    """Show who gains and loses if `new` replaces `old`: by groups, named columns or "rule"."""
    if isinstance(by, str) and by == "rule":
        table = tradeoff.get_switch_by_rule(old, new)
    else:
        table = tradeoff.get_switch(old, new, by)
    outcomes = table.drop_duplicates("error").set_index("error")
    # Values have other units than rates, so they keep their order ahead of them.
    is_value = outcomes["unit"] == "value"
    largest_rises = table.groupby("error")["low"].max().reindex(outcomes.index[~is_value])
    order = [*outcomes.index[is_value], *largest_rises.sort_values(ascending=False).index]
    titles = [
        (name, capitalize_first(describe_error(outcomes.loc[name]).removeprefix("the ")))
        for name in order[:_MAX_DRAWN_OUTCOMES]
    ]
    notes = [
        "In brackets is each group's number of rows. Each 95% interval stands alone: among many "
        "groups, a few will miss by chance.",
        *_list_omissions(len(table) // len(outcomes) - 1, "changes"),
    ]
    if len(order) > len(titles):
        notes.append(f"The figure shows the {len(titles)} of {len(order)} rates that rise most.")
    plot_function = partial(plot_switch, old=old, new=new, titles=titles)
    return View(f"Switching from {old} to {new}", table, plot_function, tuple(notes))


def build_disparity_view(tradeoff: Tradeoff, by: GroupColumns = None) -> View:
    """Show each model's rates by group. The figure sets the metric against the disparity."""
    disparity = tradeoff.get_disparity(by)
    groupings = disparity.summary["by"].unique()
    summary = disparity.summary[disparity.summary["by"].isin(groupings[:_MAX_DRAWN_GROUPINGS])]
    plot_function = partial(
        plot_disparity,
        summary=summary,
        label=format_metric_label(tradeoff.metric),
        is_percent=is_percentage(tradeoff.metric),
    )
    notes = [
        "An impact ratio is a group's selection rate divided by the highest group's. Each model is "
        "shown at its lowest one, with a 95% interval."
    ]
    if disparity.table["selected_class"].nunique() == 1:
        selected_class = disparity.table["selected_class"].iloc[0]
        notes.append(f"A row is selected if its prediction is “{selected_class}”.")
    if tradeoff.has_labels and tradeoff.data.out_of_fold is not None:
        notes.append("The metric is out of fold, and the ratios are from the test rows.")
    if len(groupings) > _MAX_DRAWN_GROUPINGS:
        notes.append(f"The figure shows {_MAX_DRAWN_GROUPINGS} of the {len(groupings)} groupings.")
    return View("Disparity between groups", disparity.table, plot_function, tuple(notes))


def build_churn_view(tradeoff: Tradeoff, by: GroupColumns = None) -> View:
    """Show, by group, the share of rows whose answer depends on which close model is picked."""
    churn = tradeoff.get_churn(by)
    scope = f"Among the {len(churn.models)} models that are not shown to be worse than the best."
    if len(churn.models) == 1:
        scope = f"Every other model is shown to be worse than {churn.models[0]}, so no row flips."
    notes = (
        scope,
        "In brackets is each group's number of rows. Each line is a 95% interval.",
        *_list_omissions(len(churn.table) - 1, "rates"),
    )
    return View("Rows whose answer depends on the model", churn.table, plot_churn, notes)


def _list_omissions(group_count: int, quantity: str) -> list[str]:
    if group_count <= MAX_DRAWN_GROUPS:
        return []
    return [
        f"Of {group_count} groups, the {MAX_DRAWN_GROUPS} with the largest {quantity} are drawn."
    ]
