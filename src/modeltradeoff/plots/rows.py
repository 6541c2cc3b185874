"""Panels with one labeled row for each model, group or rule. Lengths are in points."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from modeltradeoff.plots.axis import Axis, build_row_axis
from modeltradeoff.plots.canvas import PADDING, Canvas
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.panels import add_grid_lines, add_panels
from modeltradeoff.plots.text import fit_labels, measure_height, measure_width, wrap_rule, wrap_text
from modeltradeoff.plots.theme import DARK_GRAY, INK, LIGHT_GRAY, LINE_HEIGHT

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LABEL_WIDTH_FRACTION = 0.42
# With more rows, labels get one line each, so that the figure fits a page.
_MAX_WRAPPED_ROWS = 20
_ROW_GAP = 2.5
_MARK_HEIGHT = 18.0


@dataclass(frozen=True)
class Rows:
    """A panel, and the y coordinate of each row's mark."""

    ax: Axes
    positions: np.ndarray

    def draw_intervals(self, intervals: ArrayLike, colors: Sequence[str]) -> None:
        """Draw each row's value, low and high. A value beyond the right limit is an arrowhead."""
        numbers, lows, highs = np.asarray(intervals, dtype=float).T
        left, right = self.ax.get_xlim()
        edge = right - 0.02 * (right - left)
        bounds = np.clip([lows, highs], left, right)
        self.ax.hlines(self.positions, *bounds, colors, linewidth=1.4)
        is_beyond = numbers > edge
        for marker, is_drawn in (("o", ~is_beyond), (">", is_beyond)):
            if is_drawn.any():
                x = np.minimum(numbers[is_drawn], edge)
                color = np.array(colors)[is_drawn]
                self.ax.scatter(x, self.positions[is_drawn], 22, color, marker=marker, zorder=3)

    def draw_zero_marks(self) -> None:
        """Mark zero in each row of a panel whose captions a full line would cross."""
        self.ax.hlines(self.positions, *self.ax.get_xlim(), LIGHT_GRAY, linewidth=0.6, zorder=0)
        self.ax.scatter(np.zeros(len(self.positions)), self.positions, 70, INK, marker="|", lw=0.7)


def fit_row_labels(labels: Collection[object], max_width: float, max_lines: int = 2) -> list[str]:
    """Wrap the labels of a few rows, or shorten those of many."""
    return fit_labels(labels, max_width, max_lines if len(labels) <= _MAX_WRAPPED_ROWS else 1)


def compute_row_height(labels: Sequence[str]) -> float:
    """Return the height of a row that holds the tallest of the fitted `labels`."""
    return max([LINE_HEIGHT, *map(measure_height, labels)]) + _ROW_GAP


def add_labeled_rows(
    canvas: Canvas,
    labels: Collection[object],
    x_axis: Axis,
    *,
    annotations: Sequence[str] = (),
    legend: Sequence[LegendEntry] = (),
    title: str = "",
    has_grid: bool = True,
    max_lines: int = 2,
) -> Rows:
    """Append a panel with `labels` to the left of its rows, and `annotations` to their right."""
    annotation_width = max(map(measure_width, annotations), default=0)
    label_width = _LABEL_WIDTH_FRACTION * (canvas.width - annotation_width / 2)
    fitted = fit_row_labels(labels, label_width, max_lines)
    panels = add_panels(
        canvas,
        x_axis,
        build_row_axis(fitted),
        max(len(fitted), 2) * compute_row_height([*fitted, *annotations]),
        titles=[title],
        legend=legend,
        right_margin=max(annotation_width + 2 * PADDING, 15),
    )
    ax = panels.axes[0]
    if has_grid:
        add_grid_lines(ax)
    for index, annotation in enumerate(annotations):
        transform = canvas.get_offset_transform(ax, 1, 1 - (index + 0.5) / len(fitted))
        x = annotation_width + PADDING
        ax.text(x, 0, annotation, transform=transform, ha="right", va="center", color=DARK_GRAY)
    return Rows(ax, np.arange(len(fitted)))


def add_captioned_rows(
    canvas: Canvas,
    captions: Sequence[str],
    details: Sequence[str],
    x_axis: Axis,
    *,
    legend: Sequence[LegendEntry] = (),
) -> Rows:
    """Append a panel in which each row's caption and gray detail stand above its mark."""
    max_width = canvas.width - 30
    texts = [
        (wrap_rule(caption, max_width), wrap_text(detail, max_width))
        for caption, detail in zip(captions, details, strict=True)
    ]
    heights = np.array([sum(map(measure_height, pair)) + _MARK_HEIGHT for pair in texts])
    bottoms = np.cumsum(heights)
    y_axis = Axis((bottoms[-1], 0), categories={})
    ax = add_panels(canvas, x_axis, y_axis, bottoms[-1], legend=legend).axes[0]
    ax.spines["left"].set_visible(False)
    transform = ax.get_yaxis_transform()
    for (caption, detail), top in zip(texts, bottoms - heights, strict=True):
        ax.text(0, top, caption, transform=transform, va="top")
        detail_top = top + measure_height(caption)
        ax.text(0, detail_top, detail, transform=transform, va="top", color=DARK_GRAY)
    return Rows(ax, bottoms - _MARK_HEIGHT + 6)
