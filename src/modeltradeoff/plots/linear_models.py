"""The four regions that two linear models make of a plane."""

from itertools import product

import numpy as np
import pandas as pd

from modeltradeoff.plots.axis import build_numeric_axis
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.panels import add_panels
from modeltradeoff.plots.theme import INK, WHITE, get_joint_color, interpolate_color

_LINE_STYLES = {"A": "-", "B": "--"}


def plot_two_lines(table: pd.DataFrame, canvas: Canvas) -> None:
    """Draw the rows that have a `truth`, over a square grid of `score_a` and `score_b`."""
    grid = table.loc[table["truth"].isna(), ["x", "y", "score_a", "score_b"]]
    size = round(len(grid) ** 0.5)
    x, y, scores_a, scores_b = grid.to_numpy().T.reshape(4, size, size)
    colors = {
        (a, b): interpolate_color([WHITE, get_joint_color(a, b)], 0.35)
        for a, b in product((0, 1), repeat=2)
    }
    legend = [
        *(LegendEntry(f"A: {a}, B: {b}", color, "s") for (a, b), color in colors.items()),
        *(LegendEntry(f"model {name}", INK, "", style) for name, style in _LINE_STYLES.items()),
        *(LegendEntry(f"class {label}", INK, is_filled=bool(label)) for label in (0, 1)),
    ]
    x_axis = build_numeric_axis("Feature 1", x, padding=0)
    y_axis = build_numeric_axis("Feature 2", y, padding=0)
    ax = add_panels(canvas, x_axis, y_axis, canvas.width - 52, legend=legend).axes[0]
    for (a, b), color in colors.items():
        depths = np.minimum(scores_a * (2 * a - 1), scores_b * (2 * b - 1))
        ax.contourf(x, y, depths, [0, np.inf], colors=[color])
    for scores, style in zip((scores_a, scores_b), _LINE_STYLES.values(), strict=True):
        ax.contour(x, y, scores, [0], colors=INK, linestyles=style, linewidths=1.2)
    for label, rows in table.groupby("truth"):
        fill = INK if label else WHITE
        ax.scatter(rows["x"], rows["y"], 14, fill, edgecolors=INK, linewidths=0.6, zorder=3)
