"""Who is affected: switches, disparity and churn by group."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modeltradeoff.plots.axis import Axis, build_numeric_axis, format_number
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.labels import add_labeled_points
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.rows import Rows, add_captioned_rows, add_labeled_rows
from modeltradeoff.plots.text import shorten_labels
from modeltradeoff.plots.theme import BLUE, GRAY, INK, RED, STATUS_COLORS

MAX_DRAWN_GROUPS = 14
_MAX_COLUMN_WIDTH = 90.0
_MAX_GROUP_WIDTH = 150.0
_CHANGE_COLORS = {"rises": RED, "no clear change": GRAY, "falls": BLUE}


def plot_switch(
    table: pd.DataFrame, canvas: Canvas, *, old: str, new: str, titles: Sequence[Sequence[str]]
) -> None:
    """Draw a panel per outcome, with each group's change. The largest rises come first.

    `titles` pairs each value of `error` to draw with its heading.
    """
    legend = [
        *(LegendEntry(name, color) for name, color in _CHANGE_COLORS.items()),
        LegendEntry(f"Numbers: {old} → {new}"),
    ]
    for outcome, title in titles:
        part = _select_groups(table[table["error"] == outcome].dropna(subset="change"))
        if part.empty:
            continue
        is_rate = part["unit"].iloc[0] == "rate"
        numbers = part[["change", "low", "high"]] * (100 if is_rate else 1)
        unit = ", in percentage points" if is_rate else ", in the target's units"
        axis = build_numeric_axis(f"Change{unit}", numbers, [0])
        values = [_format_change(x, y, is_rate) for x, y in part[["old", "new"]].to_numpy()]
        canvas.add_text(title, is_bold=True)
        if (part["by"] == "rule").any():
            sizes = [f"{count:,} rows" for count in part["group_rows"]]
            details = [f"{size}; {text}" for size, text in zip(sizes, values, strict=True)]
            captions = part["group"].mask(_is_overall(part), "All rows").tolist()
            rows = add_captioned_rows(canvas, captions, details, axis, legend=legend)
            rows.draw_zero_marks()
        else:
            rows = _add_group_rows(canvas, part, part["group_rows"], axis, values, legend)
            rows.ax.axvline(0, color=INK, linewidth=0.6)
        legend = []
        colors = np.select([part["low"] > 0, part["high"] < 0], [RED, BLUE], GRAY)
        rows.draw_intervals(numbers, colors.tolist())


def plot_churn(table: pd.DataFrame, canvas: Canvas) -> None:
    """Draw each group's `flip_rate` with its interval, the highest first."""
    table = _select_groups(table.assign(change=table["flip_rate"]).dropna(subset="flip_rate"))
    numbers = table[["flip_rate", "low", "high"]]
    label = "Share of rows whose answer depends on the choice of model"
    axis = build_numeric_axis(label, numbers, [0], is_percent=True)
    annotations = [f"{rate:.1%}" for rate in table["flip_rate"]]
    rows = _add_group_rows(canvas, table, table["rows"], axis, annotations)
    colors = np.where(_is_overall(table), INK, BLUE)
    rows.draw_intervals(numbers, colors.tolist())


def plot_disparity(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    summary: pd.DataFrame,
    label: str,
    is_percent: bool = False,
) -> None:
    """Draw each model's metric against its least impact ratio, for each grouping in `summary`."""
    if summary.empty:
        canvas.add_text("No impact ratio is defined: it needs two groups and some selected rows.")
        return
    for by, part in summary.groupby("by", sort=False):
        part = part.set_index("model")
        colors = part["status"].map(STATUS_COLORS).tolist()
        statuses = [status for status in STATUS_COLORS if status in set(part["status"])]
        legend = [LegendEntry(status, STATUS_COLORS[status]) for status in statuses]
        legend.append(LegendEntry("least disparate of the tied", RED, is_filled=False))
        bounds = part[["low", "high"]].clip(upper=1)
        x_label = "Lowest impact ratio (1: equal selection rates)"
        x_axis = build_numeric_axis(x_label, bounds, part["impact_ratio"], padding=0.15)
        canvas.add_text(f"By {by}", is_bold=True)
        if part["metric_value"].isna().all():
            rows = add_labeled_rows(canvas, part.index, x_axis, legend=legend)
            rows.draw_intervals(np.column_stack([part["impact_ratio"], bounds]), colors)
            ax = rows.ax
            heights = rows.positions
        else:
            heights = part["metric_value"].to_numpy()
            y_axis = build_numeric_axis(label, heights, is_percent=is_percent, padding=0.2)
            points = part[["impact_ratio", "metric_value"]]
            height = min(110 + 8 * len(part), 220)
            ax = add_labeled_points(
                canvas, points, x_axis, y_axis, height, colors=colors, legend=legend
            )
            ax.hlines(
                heights, *bounds.to_numpy().T, colors, linewidth=0.7, alpha=min(0.5, 3 / len(part))
            )
        is_marked = part["is_least_disparate"].to_numpy()
        ratios = part["impact_ratio"][is_marked]
        ax.scatter(
            ratios, heights[is_marked], 110, "none", edgecolors=RED, linewidths=1.3, zorder=5
        )


def _select_groups(table: pd.DataFrame) -> pd.DataFrame:
    """Return all rows' line, then the groups with the largest absolute `change`, highest first."""
    is_overall = _is_overall(table)
    groups = table[~is_overall]
    largest = groups.loc[groups["change"].abs().nlargest(MAX_DRAWN_GROUPS).index]
    return pd.concat([table[is_overall], largest.sort_values("change", ascending=False)])


def _add_group_rows(
    canvas: Canvas,
    table: pd.DataFrame,
    sizes: pd.Series,
    axis: Axis,
    annotations: Sequence[str],
    legend: Sequence[LegendEntry] = (),
) -> Rows:
    """Append a row per group. Columns and groups are shortened apart, so both stay distinct."""
    columns = shorten_labels(table["by"], _MAX_COLUMN_WIDTH)
    groups = shorten_labels(table["group"], _MAX_GROUP_WIDTH)
    labels = [
        f"All rows ({size:,})" if is_overall else f"{column}: {group} ({size:,})"
        for is_overall, column, group, size in zip(
            _is_overall(table), columns, groups, sizes, strict=True
        )
    ]
    return add_labeled_rows(
        canvas, labels, axis, annotations=annotations, legend=legend, max_lines=3
    )


def _is_overall(table: pd.DataFrame) -> pd.Series:
    return (table["by"] == "all") & (table["group"] == "rows")


def _format_change(old: float, new: float, is_rate: bool) -> str:
    if not is_rate:
        return f"{format_number(old)} → {format_number(new)}"
    decimals = 1 if max(old, new) < 0.1 or 0 < abs(new - old) < 0.01 else 0
    return f"{100 * old:.{decimals}f} → {new:.{decimals}%}"
