"""ROC, precision-recall, calibration and threshold curves, from `analysis.curves`."""

from collections.abc import Sequence
from itertools import batched, cycle

import pandas as pd

from modeltradeoff.plots.axis import Axis, build_numeric_axis
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.panels import add_grid_lines, add_panel_grid, add_panels
from modeltradeoff.plots.text import fit_labels, shorten_labels
from modeltradeoff.plots.theme import GRAY, LINE_STYLES, PALETTE

# Further models are drawn in gray, or left out of plots with a panel for each.
MAX_NAMED_MODELS = 6
_OTHER_COLOR = "#C8C8C8"
_RATE_LIMITS = (-0.02, 1.02)
_THRESHOLD_RATES = ("selection_rate", "precision", "recall", "false_positive_rate")


def plot_curves(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    models: Sequence[str],
    columns: Sequence[str],
    axis_labels: Sequence[str],
    diagonal_label: str = "",
    is_rate: bool = True,
    is_binned: bool = False,
) -> None:
    """Draw a panel per `class`, with each model's line through two `columns`.

    The first `models` get a color and a name. With `is_binned`, each point is marked, the first
    model's get their interval from `low` to `high`, and the axes cover only the data.
    """
    limits = build_numeric_axis("", table[list(columns)]).limits if is_binned else _RATE_LIMITS
    x_axis, y_axis = (Axis(limits, label, is_rate) for label in axis_labels)
    entries = _build_line_entries(models[:MAX_NAMED_MODELS], canvas)
    legend = list(entries.values())
    if len(models) > len(entries):
        legend.append(LegendEntry(f"{len(models) - len(entries)} more", _OTHER_COLOR, "", "-"))
    if diagonal_label:
        legend.append(LegendEntry(diagonal_label, GRAY, "", ":"))
    classes = table.groupby("class", sort=False)
    titles = [name for name, _ in classes] if len(classes) > 1 else [""]
    panels = add_panel_grid(canvas, x_axis, y_axis, titles, legend=legend)
    for ax, (_, part) in zip(panels.axes, classes, strict=True):
        add_grid_lines(ax)
        if diagonal_label:
            ax.plot(limits, limits, color=GRAY, linestyle=":", linewidth=1)
        curves = dict(iter(part.groupby("model")))
        for model in reversed(models):
            x, y = curves[model][list(columns)].to_numpy().T
            if model not in entries:
                ax.plot(x, y, color=_OTHER_COLOR, linewidth=0.6)
                continue
            color = entries[model].color
            marker = "o" if is_binned or len(x) == 1 else ""
            ax.plot(x, y, color=color, ls=entries[model].line_style, lw=1.2, marker=marker, ms=2.5)
            if is_binned and model == models[0]:
                ax.vlines(x, curves[model]["low"], curves[model]["high"], color, linewidth=0.7)


def plot_threshold_curves(table: pd.DataFrame, canvas: Canvas, *, models: Sequence[str]) -> None:
    """Draw a panel per model on its own scale of scores: four rates, or each class's F1."""
    class_names = table["class"].unique()
    is_binary = len(class_names) == 1
    entries = _build_line_entries(
        [rate.replace("_", " ") for rate in _THRESHOLD_RATES] if is_binary else class_names, canvas
    )
    legend = list(entries.values())
    y_axis = Axis(_RATE_LIMITS, "Rate" if is_binary else "F1", is_percent=True)
    models = models[:MAX_NAMED_MODELS]
    column_count = min(len(models), 2)
    titles = dict(zip(models, fit_labels(models, 0.75 * canvas.width / column_count), strict=True))
    for row in batched(models, column_count, strict=False):
        parts = [table[table["model"] == model] for model in row]
        panels = add_panels(
            canvas,
            [build_numeric_axis("Threshold", part["threshold"]) for part in parts],
            y_axis,
            95,
            titles=[titles[model] for model in row],
            column_count=column_count,
            legend=legend,
        )
        legend = []
        for ax, part in zip(panels.axes, parts, strict=True):
            for name, entry in entries.items():
                curve = part if is_binary else part[part["class"] == name]
                rates = curve[name.replace(" ", "_") if is_binary else "f1"]
                ax.plot(curve["threshold"], rates, color=entry.color, ls=entry.line_style, lw=1.2)


def _build_line_entries(names: Sequence[str], canvas: Canvas) -> dict[str, LegendEntry]:
    labels = shorten_labels(names, canvas.width - 30)
    return {
        name: LegendEntry(label, color, "", style)
        for name, label, color, style in zip(
            names, labels, cycle(PALETTE), cycle(LINE_STYLES), strict=False
        )
    }
