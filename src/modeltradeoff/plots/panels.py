"""A grid of panels with its legend, titles, ticks and axis labels. Lengths are in points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from modeltradeoff.plots.axis import Axis, Ticks, choose_horizontal_ticks, choose_vertical_ticks
from modeltradeoff.plots.canvas import PADDING, Canvas
from modeltradeoff.plots.legend import Legend, LegendEntry
from modeltradeoff.plots.text import fit_labels, measure_height, measure_width, wrap_text
from modeltradeoff.plots.theme import LIGHT_GRAY, get_text_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

PANEL_GAP = 14.0
# A tick mark, and the space between it and its label.
TICK_SPACE = 6.0
_RIGHT_MARGIN = 15.0
_MIN_PANEL_WIDTH = 20.0


@dataclass(frozen=True)
class Panels:
    """The `axes` of a grid in reading order, and the size of each."""

    axes: list[Axes]
    width: float
    height: float

    def to_points(self, data: np.ndarray) -> np.ndarray:
        """Convert data coordinates to points from a panel's bottom left corner."""
        low, high = np.transpose([self.axes[0].get_xlim(), self.axes[0].get_ylim()])
        return (data - low) / (high - low) * (self.width, self.height)


def add_panels(
    canvas: Canvas,
    x_axis: Axis | Sequence[Axis],
    y_axis: Axis,
    height: float,
    *,
    titles: Sequence[str] = ("",),
    column_count: int = 1,
    legend: Sequence[LegendEntry] = (),
    right_margin: float = _RIGHT_MARGIN,
) -> Panels:
    """Append a grid with a panel for each of `titles`.

    Parameters
    ----------
    canvas : Canvas
        Where to append it.
    x_axis : Axis or sequence of Axis
        One axis for all panels, or one for each panel of a single row.
    y_axis : Axis
        The axis that all panels share.
    height : float
        The height of each panel.
    titles : sequence of str
        Each panel's title, which may be empty. Titles are wrapped.
    column_count : int
        The number of panels side by side.
    legend : sequence of LegendEntry
        The entries of a legend above the grid.
    right_margin : float
        The space to the right of the last column.
    """
    height *= canvas.height_scale
    row_count = -(-len(titles) // column_count)
    y_label = _wrap_label(y_axis.label, max(row_count * height, 60))
    y_ticks = choose_vertical_ticks(y_axis, height)
    label_width = measure_height(y_label) + (PADDING if y_label else 0)
    left = max(PADDING + label_width + y_ticks.extent + TICK_SPACE, 12)
    grid_width = canvas.width - left - right_margin
    width = max((grid_width + PANEL_GAP) / column_count - PANEL_GAP, _MIN_PANEL_WIDTH)
    if canvas.host is not None:
        width, height = canvas.host.bbox.size * 72 / canvas.figure.dpi

    is_shared = isinstance(x_axis, Axis)
    x_axes = [x_axis] * len(titles) if isinstance(x_axis, Axis) else list(x_axis)
    overhang = min(left, right_margin) - 1 if column_count == 1 else PANEL_GAP / 2 - 1
    x_ticks = {id(axis): choose_horizontal_ticks(axis, width, overhang) for axis in x_axes}
    tick_height = max(ticks.extent for ticks in x_ticks.values()) + TICK_SPACE

    legend_layout = Legend(legend, canvas.width - 2 * PADDING)
    legend_top = canvas.height + PADDING
    canvas.height = legend_top + legend_layout.height + PADDING
    wrapped_titles = [wrap_text(title, width + PANEL_GAP - 6) for title in titles]
    axes = []
    tops = []
    for start in range(0, len(titles), column_count):
        row_titles = wrapped_titles[start : start + column_count]
        canvas.height += max(map(measure_height, row_titles)) + (PADDING if any(row_titles) else 0)
        tops.append(canvas.height)
        for index, title in enumerate(row_titles, start):
            column = index - start
            ax = canvas.add_axes(left + column * (width + PANEL_GAP), canvas.height, width, height)
            ax.set_title(title, y=1, pad=PADDING * canvas.font_scale, **get_text_style())
            is_last_row = start + column_count >= len(titles)
            _configure_axis(ax, "x", x_axes[index], x_ticks[id(x_axes[index])], is_last_row)
            _configure_axis(ax, "y", y_axis, y_ticks, column == 0)
            axes.append(ax)
        canvas.height += height + 2 * PADDING
    canvas.height += tick_height - 2 * PADDING

    top_left = canvas.get_offset_transform(axes[0], 0, 1)
    legend_layout.draw_entries(axes[0], top_left, PADDING - left, tops[0] - legend_top)
    axes[0].set_ylabel(y_label, va="top", **get_text_style())
    y_center = (tops[0] - tops[-1] - height) / 2
    axes[0].yaxis.set_label_coords(PADDING - left, y_center, top_left)

    label_height = 0.0
    last_row = slice((row_count - 1) * column_count, None)
    for ax, axis in list(zip(axes, x_axes, strict=True))[last_row][: 1 if is_shared else None]:
        span = (left, grid_width) if is_shared else None
        label_height = max(label_height, _draw_x_label(canvas, ax, axis, tick_height, span, width))
    canvas.height += label_height + PADDING
    return Panels(axes, width, height)


def add_panel_grid(
    canvas: Canvas,
    x_axis: Axis,
    y_axis: Axis,
    names: Sequence[object],
    *,
    legend: Sequence[LegendEntry] = (),
) -> Panels:
    """Append small multiples, with as many columns as suit the number of `names`."""
    column_count = min(len(names), 2 if len(names) <= 4 else 3 if len(names) <= 9 else 5)
    canvas.require_width(60 + 80 * column_count if column_count > 3 else 0)
    width = (canvas.width - 60 + PANEL_GAP) / column_count - PANEL_GAP
    titles = fit_labels(names, width, max_lines=2 if len(names) <= 20 else 1)
    height = min(0.85 * width, 170)
    return add_panels(
        canvas, x_axis, y_axis, height, titles=titles, column_count=column_count, legend=legend
    )


def add_grid_lines(ax: Axes, *, x: bool = True, y: bool = True) -> None:
    """Draw light lines at the ticks, behind the data."""
    style = {"colors": LIGHT_GRAY, "linewidth": 0.6, "zorder": 0}
    if x:
        ax.vlines(ax.get_xticks(), *ax.get_ylim(), **style)
    if y:
        ax.hlines(ax.get_yticks(), *ax.get_xlim(), **style)


def _wrap_label(label: str, max_width: float) -> str:
    """Wrap an axis label, preferably before its parenthesis."""
    is_too_wide = measure_width(label) > max_width
    return wrap_text(label.replace(" (", "\n(") if is_too_wide else label, max_width)


def _configure_axis(ax: Axes, name: str, axis: Axis, ticks: Ticks, has_labels: bool) -> None:
    is_horizontal = name == "x"
    target = ax.xaxis if is_horizontal else ax.yaxis
    labels = ticks.labels if has_labels else {}
    ax.spines["top" if is_horizontal else "right"].set_visible(False)
    target.set_tick_params(length=0 if axis.categories is not None else 2.5, pad=3)
    rotation = 90 if ticks.is_rotated else 0
    target.set_ticks(list(labels), list(labels.values()), rotation=rotation, **get_text_style())
    # A fixed position spares matplotlib from measuring the ticks to position an unused label.
    target.set_label_coords(0.5, 0.5)
    (ax.set_xlim if is_horizontal else ax.set_ylim)(axis.limits)


def _draw_x_label(
    canvas: Canvas,
    ax: Axes,
    axis: Axis,
    tick_height: float,
    grid_span: tuple[float, float] | None,
    panel_width: float,
) -> float:
    """Center the label under the grid or, without `grid_span`, its panel. Return its height."""
    if grid_span is None:
        text = wrap_text(axis.label, panel_width + PANEL_GAP - 6)
        center = panel_width / 2
    else:
        left, grid_width = grid_span
        text = wrap_text(axis.label, canvas.width - 2 * PADDING)
        margin = PADDING + measure_width(text) / 2
        center = min(max(left + grid_width / 2, margin), canvas.width - margin) - left
    ax.set_xlabel(text, **get_text_style())
    ax.xaxis.set_label_coords(center, -tick_height - 2, canvas.get_offset_transform(ax, 0, 0))
    return measure_height(text) + 2 if text else 0.0
