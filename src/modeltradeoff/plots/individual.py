"""One row's attributions, and partial dependence, under two models."""

from collections.abc import Sequence
from itertools import batched

import numpy as np
import pandas as pd

from modeltradeoff.plots.axis import Axis, build_category_axis, build_numeric_axis, format_number
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.panels import add_panels
from modeltradeoff.plots.rows import add_labeled_rows
from modeltradeoff.plots.text import fit_labels
from modeltradeoff.plots.theme import BLUE, INK, LINE_STYLES, ORANGE

_MAX_FEATURES = 10
_MODEL_COLORS = (BLUE, ORANGE)


def plot_attributions(
    table: pd.DataFrame, canvas: Canvas, *, models: Sequence[str] = ("a", "b"), label: str = ""
) -> None:
    """Draw, for each `method`, both models' attributions, with their difference at the right."""
    magnitudes = table[["a", "b"]].abs().max(axis=1).groupby(table["feature"]).max()
    features = magnitudes.nlargest(_MAX_FEATURES).index
    legend = [
        *(LegendEntry(name, color, "s") for name, color in zip(models, _MODEL_COLORS, strict=True)),
        LegendEntry("(right: the first less the second)"),
    ]
    for method, part in table.groupby("method", sort=False):
        part = part.set_index("feature").loc[features]
        rows = add_labeled_rows(
            canvas,
            [f"{name} = {value}" for name, value in part["value"].items()],
            build_numeric_axis(f"Contribution to {label}", part[["a", "b"]], [0]),
            annotations=[format_number(value, 2) for value in part["difference"]],
            legend=legend,
            title=str(method),
            has_grid=False,
        )
        legend = []
        for column, offset, color in zip("ab", (-0.19, 0.19), _MODEL_COLORS, strict=True):
            rows.ax.barh(rows.positions + offset, part[column], 0.36, color=color)
        rows.ax.axvline(0, color=INK, linewidth=0.6)


def plot_dependence(table: pd.DataFrame, canvas: Canvas, *, label: str = "") -> None:
    """Draw a panel per `feature`, with a line of each `model`'s mean `score`."""
    models = table["model"].unique()
    styles = dict(zip(models, zip(_MODEL_COLORS, LINE_STYLES, strict=False), strict=False))
    legend = [LegendEntry(model, color, "", style) for model, (color, style) in styles.items()]
    y_axis = build_numeric_axis(f"Mean {label}", table["score"])
    parts = [part for _, part in table.groupby("feature", sort=False)]
    names = fit_labels([part["feature"].iloc[0] for part in parts], canvas.width / 3, max_lines=3)
    for row in batched(zip(names, parts, strict=True), 2, strict=False):
        x_axes = [_build_feature_axis(name, part) for name, part in row]
        panels = add_panels(
            canvas,
            x_axes,
            y_axis,
            100,
            titles=[""] * len(row),
            column_count=min(len(parts), 2),
            legend=legend,
        )
        legend = []
        for ax, axis, (_, part) in zip(panels.axes, x_axes, row, strict=True):
            for model, (color, style) in styles.items():
                curve = part[part["model"] == model]
                x = curve["x"] if axis.categories is None else np.arange(len(curve))
                marker = "" if axis.categories is None else "o"
                ax.plot(x, curve["score"], color=color, linestyle=style, marker=marker, ms=4)


def _build_feature_axis(name: str, part: pd.DataFrame) -> Axis:
    if part["level"].notna().all():
        levels = part.loc[part["model"] == part["model"].iloc[0], "level"]
        return build_category_axis(levels.tolist(), name)
    return build_numeric_axis(name, part["x"])
