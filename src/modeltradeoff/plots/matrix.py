"""Heatmaps, with their numbers written in the cells where they fit."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from modeltradeoff.plots.axis import build_category_axis, build_row_axis, format_number
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.panels import PANEL_GAP, add_panels
from modeltradeoff.plots.rows import compute_row_height, fit_row_labels
from modeltradeoff.plots.text import measure_width, to_single_line
from modeltradeoff.plots.theme import INK, SEQUENTIAL_COLORS, WHITE, interpolate_color

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MIN_CELL_WIDTH = 11.6
_CELL_WIDTH_FACTOR = 1.12
_MAX_LABEL_WIDTH = 125.0
_MIN_LABEL_WIDTH = 75.0
_MARGINS = 14.0
_MAX_VECTOR_CELLS = 150
_MAX_WRITTEN_CELLS = 1_000
_DARK_SHADE = 0.5


def plot_heatmap(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    label: str = "",
    decimal: int = 2,
    is_percent: bool = False,
    xlabel: str = "",
    marked: Collection[str] = (),
) -> None:
    """Draw a cell per number, blank where it is undefined.

    With `is_percent`, cells hold whole percentages and otherwise `decimal` places. The rows and
    columns named in `marked` get an asterisk.
    """
    values = table.to_numpy(dtype=float)
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    row_names, column_names = (
        [f"{name} *" if name in marked else name for name in names] for names in table.axes
    )
    _add_matrices(
        canvas,
        [(values - low) / (high - low or 1)],
        [_format_cells(values, decimal, is_percent)],
        row_names,
        column_names,
        xlabel=xlabel,
        legend=build_color_scale(label, low, high, is_percent=is_percent),
    )


def plot_rates_by_cluster(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    rates: Sequence[str],
    decimal: int = 2,
    is_percent: bool = True,
) -> None:
    """Draw a heatmap of models by clusters for each column in `rates`."""
    if table.empty:
        canvas.add_text("No cluster has enough rows to show.")
        return
    models = table.index.unique("model")
    matrices = [table[rate].unstack("cluster").loc[models] for rate in rates]
    unit = " (%)" if is_percent else ""
    _add_matrices(
        canvas,
        [matrix.to_numpy() for matrix in matrices],
        [_format_cells(matrix.to_numpy(), decimal, is_percent) for matrix in matrices],
        list(models),
        list(matrices[0].columns),
        titles=[rate.replace("_", " ").capitalize() + unit for rate in rates],
        xlabel="Cluster",
        legend=build_color_scale("", 0, 1, is_percent=is_percent),
    )


def plot_metrics(table: pd.DataFrame, canvas: Canvas, *, texts: Sequence[str]) -> None:
    """Draw models by metrics, shaded within each column. `texts` has each row's value."""
    models = table.sort_values("is_baseline", kind="stable")["model"].unique()
    oriented = table["value"].where(table["greater_is_better"], -table["value"])
    cells = table.assign(oriented=oriented, text=texts).set_index(["model", "title"])
    titles = table["title"].unique()
    values, labels = (cells[name].unstack().loc[models, titles] for name in ("oriented", "text"))
    # The baseline is far behind, and would leave all the models with the same shade.
    ranked = values.loc[table.loc[~table["is_baseline"], "model"].unique()]
    shades = (1 - (ranked.max() - values) / (ranked.max() - ranked.min()).clip(lower=1e-12)).clip(
        0, 1
    )
    legend = [
        LegendEntry("worst in its column", SEQUENTIAL_COLORS[0], marker="s"),
        LegendEntry("best", SEQUENTIAL_COLORS[-1], marker="s"),
    ]
    text_matrix = labels.fillna("").to_numpy(dtype=str)
    _add_matrices(canvas, [shades.to_numpy()], [text_matrix], models, titles, legend=legend)


def build_color_scale(
    label: str,
    low: float,
    high: float,
    *,
    is_percent: bool = False,
    colors: Sequence[str] = SEQUENTIAL_COLORS,
) -> list[LegendEntry]:
    """Return legend entries for the two ends and the middle of a color gradient."""
    entries = [LegendEntry(f"{label}:")] if label else []
    for fraction in (0, 0.5, 1) if high > low else (0,):
        value = low + fraction * (high - low)
        text = f"{value:.0%}" if is_percent else format_number(value)
        entries.append(LegendEntry(text, interpolate_color(colors, fraction), marker="s"))
    return entries


def _format_cells(values: np.ndarray, decimal: int, is_percent: bool) -> np.ndarray:
    def format_cell(value: float) -> str:
        if np.isnan(value):
            return ""
        if is_percent:
            return f"{100 * value:.0f}"
        return format_number(value) if abs(value) >= 1e4 else f"{value:.{decimal}f}"

    return np.vectorize(format_cell, otypes=[object])(values)


def _add_matrices(
    canvas: Canvas,
    shades: Sequence[np.ndarray],
    texts: Sequence[np.ndarray],
    row_names: Collection[object],
    column_names: Collection[object],
    *,
    titles: Sequence[str] = ("",),
    xlabel: str = "",
    legend: Sequence[LegendEntry] = (),
) -> None:
    """Append a panel for each matrix of `shades`, which run from 0 to 1."""
    text_width = max(map(measure_width, {text for part in texts for text in part.flat}))
    matrix_width = len(column_names) * (_CELL_WIDTH_FACTOR * text_width)
    label_width = max(measure_width(to_single_line(name)) for name in row_names)
    label_width = min(label_width, _MAX_LABEL_WIDTH)
    available_width = canvas.max_width - _MARGINS - min(label_width, _MIN_LABEL_WIDTH)
    column_count = min(len(shades), 2 if 2 * matrix_width + PANEL_GAP <= available_width else 1)
    is_written = matrix_width <= available_width and shades[0].size <= _MAX_WRITTEN_CELLS
    if not is_written:
        matrix_width = min(len(column_names) * _MIN_CELL_WIDTH, available_width)
    grid_width = column_count * (matrix_width + PANEL_GAP) - PANEL_GAP + _MARGINS
    if grid_width + min(label_width, _MIN_LABEL_WIDTH) > canvas.width:
        canvas.require_width(grid_width + label_width)
    labels = fit_row_labels(row_names, min(canvas.width - grid_width + 0.01, _MAX_LABEL_WIDTH))
    row_height = max(compute_row_height(labels), min(24, 150 / len(labels)))
    panels = add_panels(
        canvas,
        build_category_axis(list(column_names), xlabel),
        build_row_axis(labels),
        row_height * len(labels),
        titles=titles,
        column_count=column_count,
        legend=legend,
        right_margin=4,
    )
    for ax, shade_matrix, text_matrix in zip(panels.axes, shades, texts, strict=True):
        _draw_cells(ax, shade_matrix, text_matrix if is_written else None)


def _draw_cells(ax: Axes, shades: np.ndarray, texts: np.ndarray | None) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    ax.spines[:].set_visible(False)
    y_edges, x_edges = (np.arange(size + 1) - 0.5 for size in shades.shape)
    ax.pcolormesh(
        x_edges,
        y_edges,
        shades,
        cmap=LinearSegmentedColormap.from_list("sequential", SEQUENTIAL_COLORS),
        vmin=0,
        vmax=1,
        rasterized=shades.size > _MAX_VECTOR_CELLS,
    )
    if texts is None:
        return
    for row, column in zip(*np.nonzero(texts != ""), strict=True):
        color = WHITE if shades[row, column] > _DARK_SHADE else INK
        ax.text(column, row, texts[row, column], color=color, ha="center", va="center_baseline")
