"""A meta-model's rules, tree or shape functions, and its confusion matrices."""

from itertools import batched

import numpy as np
import pandas as pd

from modeltradeoff.plots.axis import Axis, build_category_axis, build_numeric_axis, build_row_axis
from modeltradeoff.plots.canvas import PADDING, Canvas
from modeltradeoff.plots.matrix import build_color_scale
from modeltradeoff.plots.panels import add_panels
from modeltradeoff.plots.rows import add_labeled_rows
from modeltradeoff.plots.text import fit_labels, measure_height, wrap_rule
from modeltradeoff.plots.theme import (
    BLUE,
    DARK_GRAY,
    DIVERGING_COLORS,
    GRAY,
    LIGHT_GRAY,
    RED,
    WHITE,
    interpolate_color,
)

_INDENT = 13.0
_BOX_PADDING = 3.0
_BOX_GAP = 3.0
_OUTCOMES = ["not target", "target"]


def plot_meta_model(
    table: pd.DataFrame, canvas: Canvas, *, target: str = "", color: str = RED
) -> None:
    """Draw the table of `views.meta_model`, whose `part` column says what each row is."""
    parts = dict(iter(table.groupby("part", sort=False)))
    canvas.add_text(f"Target: rows where {target}", is_bold=True)
    if "line" in parts:
        _add_outline(canvas, parts["line"], color)
    if "importance" in parts:
        _add_importances(canvas, parts["importance"], color)
    if "shape" in parts:
        _add_shape_functions(canvas, parts["shape"])
    if "pair" in parts:
        _add_pair_terms(canvas, parts["pair"])
    canvas.add_text(parts["verdict"]["text"].iloc[0])
    _add_confusion_matrices(canvas, parts["confusion"], color)


def _add_outline(canvas: Canvas, lines: pd.DataFrame, color: str) -> None:
    """Draw each line in a box, indented by its `depth` and connected to its parent."""
    from matplotlib.patches import Rectangle

    depths = lines["depth"].to_numpy(dtype=int)
    lefts = PADDING + _INDENT * depths
    widths = canvas.width - PADDING - lefts
    texts, details = (
        [
            wrap_rule(text, width - 2 * _BOX_PADDING)
            for text, width in zip(column, widths, strict=True)
        ]
        for column in (lines["text"], lines["detail"].fillna(""))
    )
    text_heights = np.array([measure_height(text) for text in texts])
    heights = text_heights + [measure_height(text) + 2 * _BOX_PADDING for text in details]
    tops = np.cumsum(heights + _BOX_GAP) - heights
    ax = canvas.add_drawing(tops[-1] + heights[-1] + _BOX_GAP)
    fills = {True: interpolate_color([WHITE, color], 0.3), False: "#F1F1F1"}
    last_indices: dict[int, int] = {}
    for index, predicted in enumerate(lines["predicted"]):
        left = lefts[index]
        top = tops[index]
        fill = fills.get(predicted, WHITE)
        edge = LIGHT_GRAY if fill == WHITE else "none"
        ax.add_patch(Rectangle((left, top), widths[index], heights[index], fc=fill, ec=edge))
        ax.text(left + _BOX_PADDING, top + _BOX_PADDING + 1, texts[index], va="top")
        detail_top = top + _BOX_PADDING + 1 + text_heights[index]
        ax.text(left + _BOX_PADDING, detail_top, details[index], va="top", color=DARK_GRAY)
        last_indices[depths[index]] = index
        if (parent := last_indices.get(depths[index] - 1)) is not None:
            x = left - _INDENT / 2
            start = tops[parent] + heights[parent]
            ax.plot([x, x, left], [start, top + 9, top + 9], color=GRAY, linewidth=0.9)


def _add_confusion_matrices(canvas: Canvas, confusion: pd.DataFrame, color: str) -> None:
    from matplotlib.colors import ListedColormap

    matrices = confusion.groupby("rows", sort=False)
    panels = add_panels(
        canvas,
        build_category_axis(_OUTCOMES, "Predicted by the meta-model"),
        build_row_axis(_OUTCOMES, "Actual"),
        44,
        titles=[f"{name.capitalize()} rows" for name, _ in matrices],
        column_count=len(matrices),
        right_margin=PADDING,
    )
    fills = ListedColormap(["#F6F6F6", LIGHT_GRAY, interpolate_color([WHITE, color], 0.4)])
    edges = [-0.5, 0.5, 1.5]
    for ax, (_, cells) in zip(panels.axes, matrices, strict=True):
        ax.spines[:].set_visible(False)
        ax.pcolormesh(edges, edges, [[1, 0], [0, 2]], cmap=fills)
        for (row, column), count in np.ndenumerate(cells["count"].to_numpy().reshape(2, 2)):
            ax.text(column, row, f"{count:,.0f}", ha="center", va="center_baseline")


def _add_importances(canvas: Canvas, terms: pd.DataFrame, color: str) -> None:
    axis = Axis((0, 1.05 * terms["value"].max() or 1), "Mean absolute score (log-odds)")
    rows = add_labeled_rows(canvas, terms["text"], axis, has_grid=False)
    rows.ax.hlines(rows.positions, 0, terms["value"], color, linewidth=9)


def _add_shape_functions(canvas: Canvas, shapes: pd.DataFrame) -> None:
    y_axis = build_numeric_axis("Score (log-odds)", shapes["value"], [0])
    terms = [steps for _, steps in shapes.groupby("text", sort=False)]
    names = fit_labels([steps["x"].iloc[0] for steps in terms], canvas.width / 3, max_lines=3)
    for row in batched(zip(names, terms, strict=True), 2, strict=False):
        x_axes = [build_numeric_axis(name, steps[["x_from", "x_to"]]) for name, steps in row]
        panels = add_panels(canvas, x_axes, y_axis, 85, titles=[""] * len(row), column_count=2)
        for ax, (_, steps) in zip(panels.axes, row, strict=True):
            ax.axhline(0, color=GRAY, linewidth=0.6)
            edges = [steps["x_from"].iloc[0], *steps["x_to"]]
            ax.stairs(steps["value"], edges, baseline=None, color=BLUE, linewidth=1.3)


def _add_pair_terms(canvas: Canvas, pairs: pd.DataFrame) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    limit = pairs["value"].abs().max() or 1
    legend = build_color_scale("Score of a pair", -limit, limit, colors=DIVERGING_COLORS)
    colormap = LinearSegmentedColormap.from_list("diverging", DIVERGING_COLORS)
    for _, steps in pairs.groupby("text", sort=False):
        scores = steps.pivot_table("value", "y_from", "x_from")
        x_edges = [*scores.columns, steps["x_to"].max()]
        y_edges = [*scores.index, steps["y_to"].max()]
        x_axis = build_numeric_axis(steps["x"].iloc[0], x_edges, padding=0)
        y_axis = build_numeric_axis(steps["y"].iloc[0], y_edges, padding=0)
        ax = add_panels(canvas, x_axis, y_axis, 90, legend=legend).axes[0]
        legend = []
        ax.pcolormesh(
            x_edges, y_edges, scores, cmap=colormap, vmin=-limit, vmax=limit, rasterized=True
        )
