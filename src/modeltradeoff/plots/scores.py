"""How well each model does, and which models are tied."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle

import numpy as np
import pandas as pd

from modeltradeoff.plots.axis import build_category_axis, build_numeric_axis, format_number
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.panels import add_panel_grid
from modeltradeoff.plots.rows import add_labeled_rows
from modeltradeoff.plots.theme import (
    BLUE,
    DARK_GRAY,
    INK,
    KIND_COLORS,
    LIGHT_GRAY,
    PALETTE,
    STATUS_COLORS,
)

# The axis ends at this multiple of the close models' range, so that far ones do not squeeze them.
_MAX_GAP_FACTOR = 3


def plot_intervals(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    value: str,
    label: str = "",
    is_percent: bool = False,
    baseline: float | None = None,
) -> None:
    """Draw each model's `value` on a line from `low` to `high`, colored by its `kind`."""
    kinds = table.get("kind", pd.Series("model", table.index))
    legend = [LegendEntry(kind, KIND_COLORS[kind]) for kind in sorted(set(kinds), reverse=True)]
    legend = legend if len(legend) > 1 else []
    numbers = table[[value, "low", "high"]]
    low, high = build_numeric_axis(label, numbers).limits
    baselines = []
    if baseline is not None:
        text = f"best constant prediction: {format_values([baseline], is_percent)[0]}"
        if max(low - baseline, baseline - high) <= _MAX_GAP_FACTOR * (high - low):
            baselines = [baseline]
        legend.append(LegendEntry(text, DARK_GRAY if baselines else None, "", "--"))
    axis = build_numeric_axis(label, numbers, baselines, is_percent=is_percent)
    annotations = format_values(table[value].tolist(), is_percent)
    rows = add_labeled_rows(canvas, table.index, axis, annotations=annotations, legend=legend)
    rows.draw_intervals(numbers, kinds.map(KIND_COLORS).tolist())
    for x in baselines:
        rows.ax.axvline(x, color=DARK_GRAY, linestyle="--", linewidth=1)


def plot_ties(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    margin: float,
    label: str,
    is_percent: bool = False,
    baseline: Sequence[float] = (),
) -> None:
    """Draw each model's gap to the best against the `margin`.

    `baseline` is the constant prediction's value, gap, low and high. With `is_percent`, values are
    percentages and gaps are percentage points.
    """
    numbers = table.iloc[:, :4].to_numpy(dtype=float)
    names = list(table.index)
    colors = table["status"].map(STATUS_COLORS).tolist()
    if baseline:
        numbers = np.vstack([numbers, np.array(baseline, dtype=float)])
        names.append("(constant baseline)")
        colors.append(KIND_COLORS["baseline"])
    unit = 100 if is_percent else 1
    gaps, lows, highs = unit * numbers[:, 1:].T
    highs_or_gaps = np.where(np.isfinite(highs), highs, gaps)
    close_high = max(highs_or_gaps[: len(table)][table["status"] != "worse"].max(), unit * margin)
    right = min(max(highs_or_gaps.max(), close_high), _MAX_GAP_FACTOR * close_high or np.inf)
    statuses = [status for status in STATUS_COLORS if status in set(table["status"])]
    legend = [LegendEntry(status, STATUS_COLORS[status]) for status in statuses]
    rows = add_labeled_rows(
        canvas,
        names,
        build_numeric_axis(label, lows[lows < 0], [0, right]),
        annotations=format_values(numbers[:, 0].tolist(), is_percent),
        legend=[*legend, LegendEntry("margin", LIGHT_GRAY, marker="s")],
    )
    rows.ax.axvspan(0, unit * margin, color=LIGHT_GRAY, linewidth=0, zorder=0)
    rows.draw_intervals(unit * numbers[:, 1:], colors)


def plot_mean_agreement(table: pd.DataFrame, canvas: Canvas) -> None:
    """Draw each model's `mean_agreement`, which ranks the models when there are no labels."""
    values = table["mean_agreement"]
    plot_intervals(
        table.assign(low=values, high=values),
        canvas,
        value="mean_agreement",
        label="Mean agreement with all models",
        is_percent=True,
    )


def plot_values_by_target(
    table: pd.DataFrame, canvas: Canvas, *, models: Sequence[str], target_name: str
) -> None:
    """Draw a panel per regressor, with a bar for its `mean` prediction at each true value."""
    targets = np.sort(table["target"].unique())
    spread = table["std"].fillna(0)
    y_axis = build_numeric_axis(
        "Mean prediction", table["mean"] - spread, table["mean"] + spread, targets, [0]
    )
    # The bars are evenly spaced whatever their values, so a few of them are labeled.
    labeled_indices = np.unique(len(targets) * np.array([1, 3, 5]) // 6)
    x_axis = replace(
        build_category_axis(targets.tolist(), f"True {target_name}"),
        categories={index: format_number(targets[index], 2) for index in labeled_indices},
    )
    legend = [
        LegendEntry("mean ± standard deviation", BLUE, marker="s"),
        LegendEntry("perfect prediction", INK, marker="", line_style=":"),
    ]
    panels = add_panel_grid(canvas, x_axis, y_axis, models, legend=legend)
    for ax, model in zip(panels.axes, models, strict=True):
        part = table[table["model"] == model]
        positions = np.searchsorted(targets, part["target"])
        ax.vlines(positions, 0, part["mean"], BLUE, linewidth=0.8 * panels.width / len(targets))
        ax.vlines(positions, part["mean"] - part["std"], part["mean"] + part["std"], INK, lw=0.7)
        ax.plot(targets, color=INK, linestyle=":", linewidth=1)


def plot_stacked_bars(table: pd.DataFrame, canvas: Canvas, *, label: str = "") -> None:
    """Draw a bar per row, with a part for each column."""
    ends = table.fillna(0).cumsum(axis=1)
    colors = dict(zip(table.columns, cycle(PALETTE)))
    legend = [LegendEntry(str(name), color, marker="s") for name, color in colors.items()]
    axis = build_numeric_axis(label, ends, [0])
    rows = add_labeled_rows(
        canvas, table.index, replace(axis, limits=(0, axis.limits[1])), legend=legend
    )
    for name, color in colors.items():
        rows.ax.hlines(rows.positions, ends[name] - table[name], ends[name], color, linewidth=10)


def format_values(values: Sequence[float], is_percent: bool) -> list[str]:
    """Format a column of values alike: as percentages, with 3 decimals, or to 4 digits."""
    if is_percent:
        return [f"{value:.1%}" for value in values]
    if 0.05 <= np.max(np.abs(values)) < 10:
        return [f"{value:.3f}" for value in values]
    return [format_number(value, 4) for value in values]
