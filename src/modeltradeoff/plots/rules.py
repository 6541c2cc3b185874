"""Rules where two models differ, and segments where one is worse."""

from collections.abc import Sequence

import pandas as pd

from modeltradeoff.plots.axis import Axis, build_numeric_axis
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.rows import add_captioned_rows
from modeltradeoff.plots.theme import BLUE, INK, RED, WHITE, get_joint_color

MAX_DRAWN_RULES = 8


def plot_findings(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    details: Sequence[str],
    classes: Sequence[str],
) -> None:
    """Draw how often the models `differ` within each rule, against how often they do overall.

    `details` has a sentence for each rule, and `classes` orders the values of `a_says`.
    """
    if table.empty:
        canvas.add_text("No rule of disagreement is confirmed.")
        return
    table = table[:MAX_DRAWN_RULES]
    rows = add_captioned_rows(
        canvas,
        [str(rule) for rule in table["rule"]],
        details[: len(table)],
        Axis((0, 1.03), "Share of the rule's rows on which the two models differ", is_percent=True),
        legend=[LegendEntry("share among all rows", INK, marker="D")],
    )
    colors = [
        get_joint_color(classes.index(a), classes.index(b), len(classes))
        for a, b in zip(table["a_says"], table["b_says"], strict=True)
    ]
    rows.ax.hlines(rows.positions, 0, table["differ"], colors, linewidth=7)
    rows.ax.hlines(rows.positions, table["low"], table["high"], INK, linewidth=0.9)
    overall_rates = table["differ"] / table["lift"]
    rows.ax.scatter(
        overall_rates,
        rows.positions,
        22,
        INK,
        marker="D",
        ec=WHITE,
        lw=0.5,
        zorder=3,
        clip_on=False,
    )


def plot_segments(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    details: Sequence[str],
    models: Sequence[str],
    label: str,
    is_percent: bool = False,
) -> None:
    """Draw each segment's `difference` with its interval, colored by the `worse_model`."""
    if table.empty:
        canvas.add_text("No segment is confirmed in which either model is worse.")
        return
    table = table[:MAX_DRAWN_RULES]
    colors = dict(zip(models, (BLUE, RED), strict=True))
    numbers = table[["difference", "low", "high"]] * (100 if is_percent else 1)
    rows = add_captioned_rows(
        canvas,
        [str(rule) for rule in table["rule"]],
        details[: len(table)],
        build_numeric_axis(label, numbers, [0]),
        legend=[
            LegendEntry(f"{name} is worse", colors[name]) for name in table["worse_model"].unique()
        ],
    )
    rows.draw_zero_marks()
    rows.draw_intervals(numbers, table["worse_model"].map(colors).tolist())
