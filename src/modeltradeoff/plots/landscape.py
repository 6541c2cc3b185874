"""Models as labeled points, and as a tree."""

from collections.abc import Mapping, Sequence
from itertools import cycle

import numpy as np
import pandas as pd

from modeltradeoff.plots.axis import Axis, build_numeric_axis
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.labels import add_labeled_points
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.panels import add_panels
from modeltradeoff.plots.rows import add_labeled_rows
from modeltradeoff.plots.theme import INK, KIND_COLORS, MARKERS, PALETTE, WHITE

_PANEL_HEIGHT = 250.0


def plot_landscape(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    axis_labels: Sequence[str] = ("DR1", "DR2"),
    colors: Mapping[str, str] | None = None,
    decimal: int = 2,
) -> None:
    """Draw a point per model, labeled with its name and any `accuracy`, and colored by `kind`."""
    kinds = table["kind"]
    point_colors = [(colors or {}).get(name, KIND_COLORS[kind]) for name, kind in kinds.items()]
    legend = []
    if not colors and kinds.nunique() > 1:
        legend = [
            LegendEntry("true labels" if kind == "truth" else kind, KIND_COLORS[kind])
            for kind in kinds.unique()
        ]
    accuracies = table.get("accuracy", pd.Series(np.nan, table.index))
    add_labeled_points(
        canvas,
        table[["DR1", "DR2"]],
        *_build_axes(table, axis_labels),
        _PANEL_HEIGHT,
        colors=point_colors,
        suffixes=["" if np.isnan(value) else f" {value:.{decimal}f}" for value in accuracies],
        legend=legend,
    )


def plot_candidates(
    table: pd.DataFrame, canvas: Canvas, *, axis_labels: Sequence[str] = ("DR1", "DR2")
) -> None:
    """Draw a mark per candidate, by `family`. Its area grows with the number that coincide."""
    families = table.groupby("family", sort=False)
    legend = [
        LegendEntry(f"{family} ({len(part)} candidates)", color, marker)
        for (family, part), color, marker in zip(families, cycle(PALETTE), cycle(MARKERS))
    ]
    ax = add_panels(canvas, *_build_axes(table, axis_labels), _PANEL_HEIGHT, legend=legend).axes[0]
    for (_, part), entry in zip(families, legend, strict=True):
        spots = part[["DR1", "DR2"]].round(6).value_counts().reset_index()
        style = {"color": entry.color, "marker": entry.marker, "edgecolors": WHITE, "alpha": 0.65}
        ax.scatter(spots["DR1"], spots["DR2"], 24 * spots["count"], **style)


def plot_dendrogram(table: pd.DataFrame, canvas: Canvas, *, label: str = "") -> None:
    """Draw the tree of `analysis.landscape.compute_merges`."""
    leaf_count = len(table) + 1
    children = table[["left", "right"]].to_numpy(dtype=int)
    child_names = table[["left_model", "right_model"]].to_numpy()
    names = dict(zip(children.flat, child_names.flat, strict=True))
    leaves = [[leaf] for leaf in range(leaf_count)]
    for left, right in children:
        leaves.append(leaves[left] + leaves[right])
    order = leaves[-1]
    max_distance = table["distance"].max() or 1
    # Each branch starts left of zero, so that identical models still show a fork.
    start = -0.03 * max_distance
    axis = Axis((start, 1.03 * max_distance), label)
    rows = add_labeled_rows(canvas, [names[leaf] for leaf in order], axis, has_grid=False)
    rows.ax.spines["left"].set_visible(False)
    nodes = [(start, float(row)) for row in np.argsort(order)]
    path = []
    for (left, right), distance in zip(children, table["distance"], strict=True):
        corners = [(distance, nodes[left][1]), (distance, nodes[right][1])]
        path += [nodes[left], *corners, nodes[right], (np.nan, np.nan)]
        nodes.append((distance, (nodes[left][1] + nodes[right][1]) / 2))
    rows.ax.plot(*np.transpose(path), color=INK, linewidth=1)


def _build_axes(table: pd.DataFrame, axis_labels: Sequence[str]) -> tuple[Axis, Axis]:
    return (
        build_numeric_axis(axis_labels[0], table["DR1"], padding=0.2),
        build_numeric_axis(axis_labels[1], table["DR2"], padding=0.2),
    )
