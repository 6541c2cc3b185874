"""How each model treats the groups, and whose answer depends on the model."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pandas as pd

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS, OTHER_GROUP
from modeltradeoff.analysis.overview import count_positive_predictions
from modeltradeoff.analysis.switch import ALL_ROWS
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.plots.groups import MAX_DRAWN_GROUPS, plot_disparity
from modeltradeoff.report.blocks import Attachment, Block, Bullets, Chart, Section, Table, Text
from modeltradeoff.report.cells import MISSING_CELL
from modeltradeoff.report.wording import format_count, format_disagreement_verb, format_percent
from modeltradeoff.views.axes import format_metric_label, is_percentage
from modeltradeoff.views.groups import build_churn_view, build_disparity_view

_DISPARITY_TITLE = "Disparity between groups"
_MAX_LISTED_GROUPINGS = 4
_MAX_DRAWN_GROUPINGS = 2


def build_disparity_section(tradeoff: Tradeoff) -> Section | None:
    """Return the pick's lowest impact ratios, and the tied models that have higher ones."""
    if not tradeoff.has_groups:
        return None
    disparity = tradeoff.get_disparity()
    blocks: list[Block] = [Attachment(disparity.table, "disparity")]
    test = tradeoff.data.test
    pick = tradeoff.choice.model
    if (
        not test.is_regression
        and len(test.classes) == 2
        and count_positive_predictions(test, pick) < MIN_GROUP_ROWS
    ):
        sentence = (
            f"{pick} answers “{test.class_names[1]}” for fewer than {MIN_GROUP_ROWS} rows, too few "
            "to compare groups by."
        )
        return Section(_DISPARITY_TITLE, [sentence, *blocks])
    if disparity.summary.empty:
        return Section(_DISPARITY_TITLE, ["No two groups have rates to compare.", *blocks])
    first_chart, *other_charts = _build_disparity_charts(tradeoff)
    details = [*other_charts, _build_rates_table(tradeoff)]
    blocks += [
        Bullets(list(_describe_disparity(tradeoff))),
        Text("Each is the widest gap among the groups, and so tends to be overstated.", "note"),
        first_chart,
        Section("More on selection rates", details, folded=True),
    ]
    return Section(_DISPARITY_TITLE, blocks)


def build_churn_section(tradeoff: Tradeoff) -> Block:
    """Return the share of each group whose answer depends on which close model is picked."""
    churn = tradeoff.get_churn()
    attachment = Attachment(churn.table, "churn")
    # Crossed groups would fill a printed page, and stay in the CSV file.
    table = churn.table[churn.table["by"].isin([ALL_ROWS[0], *tradeoff.data.test.groups.columns])]
    overall, *groups = table.to_dict("records")
    if not groups or overall["flips"] < MIN_GROUP_ROWS:
        return attachment
    verb = format_disagreement_verb(tradeoff.data.test)
    models = " and ".join(churn.models)
    if len(churn.models) > 2:
        adjective = " close" if tradeoff.has_labels else ""
        models = f"at least two of the {len(churn.models)}{adjective} models"
    sentence = f"On {format_percent(overall['flip_rate'])} of test rows, {models} {verb}."
    if named_groups := [group for group in groups if group["group"] != OTHER_GROUP]:
        # The lower limit keeps a small group's noise from leading.
        top = max(named_groups, key=lambda group: group["low"])
        if top["flip_rate"] > overall["flip_rate"]:
            sentence += (
                f" For {top['by']} = {top['group']} ({format_count(top['rows'], 'row')}) it is "
                f"{format_percent(top['flip_rate'])}."
            )
    caption = "The farther to the right, the more the choice of model decides for that group."
    view = build_churn_view(tradeoff)
    notes = view.notes if len(table) - 1 > MAX_DRAWN_GROUPS else view.notes[:2]
    view = replace(view, table=table, notes=notes)
    chart = Section("By group", [Chart(view, caption)], folded=True)
    return Section("Whose answer depends on the model", [Text(sentence), chart, attachment])


def _build_disparity_charts(tradeoff: Tradeoff) -> list[Chart]:
    """Draw each grouping apart, since several panels can be taller than a printed page."""
    view = build_disparity_view(tradeoff)
    metric = tradeoff.metric
    plot = partial(
        plot_disparity, label=format_metric_label(metric), is_percent=is_percentage(metric)
    )
    caption = "The nearer a model's ratio is to 1, the more evenly it selects."
    charts = [
        Chart(replace(view, plot_function=partial(plot, summary=summary)), caption)
        for _, summary in tradeoff.get_disparity().summary.groupby("by", sort=False)
    ]
    return charts[:_MAX_DRAWN_GROUPINGS]


def _describe_disparity(tradeoff: Tradeoff) -> Iterator[str]:
    disparity = tradeoff.get_disparity()
    pick = tradeoff.choice.model
    summary = disparity.summary
    rates = disparity.table.set_index(["model", "by", "selected_class", "group"])["selection_rate"]
    options = tradeoff.recommendation.less_disparate.set_index("by")
    records = summary[summary["model"] == pick].to_dict("records")
    if not records:
        yield f"{pick} selects no row of any group, so it has no impact ratio."
    for record in records[:_MAX_LISTED_GROUPINGS]:
        by = record["by"]
        selected_class = record["selected_class"]
        if record["impact_ratio"] == 1:
            yield f"By {by}, {pick} selects every group at the same rate."
            continue
        lowest, highest = (
            format_percent(rates[pick, by, selected_class, record[column]])
            for column in ("group", "highest_group")
        )
        selection = f"“{selected_class}”"
        if tradeoff.data.test.is_regression:
            selection = "a value above its median"
        sentence = (
            f"By {by}, {pick} predicts {selection} for {lowest} of “{record['group']}” and "
            f"{highest} of “{record['highest_group']}”: an impact ratio of "
            f"{record['impact_ratio']:.2f} (95% interval: {record['low']:.2f} to "
            f"{record['high']:.2f})."
        )
        if record["high"] >= 1:
            sentence += " The difference could be chance."
        if by in options.index:
            option = options.loc[by]
            models = "tied models" if tradeoff.has_labels else "models"
            sentence += (
                f" Of the {models}, {option['model']} has the highest ratio, "
                f"{option['impact_ratio']:.2f}."
            )
        yield sentence


def _build_rates_table(tradeoff: Tradeoff) -> Table:
    table = tradeoff.get_disparity().table
    choice = tradeoff.choice
    has_classes = table["selected_class"].nunique() > 1
    if has_classes:
        table = table[table["by"].isin(tradeoff.data.test.groups.columns)]
    rows: dict[tuple[str, str, str], dict[str, str]] = {}
    for model in filter(None, (choice.model, choice.alternative)):
        for record in table[table["model"] == model].to_dict("records"):
            key = record["by"], record["group"], record["selected_class"]
            row = rows.setdefault(key, {"Group": f"{key[0]} = {key[1]}"})
            if has_classes:
                row["Prediction"] = key[2]
            row["Rows"] = f"{record['rows']:,}"
            ratio = record["impact_ratio"]
            ratio_text = MISSING_CELL if pd.isna(ratio) else f"{ratio:.2f}"
            row[f"Selected by {model}"] = (
                f"{format_percent(record['selection_rate'])} ({ratio_text})"
            )
    caption = "In brackets is the impact ratio: the rate divided by the highest group's."
    return Table(pd.DataFrame(rows.values()), caption, max_rows=40)
