"""Labels beside points, positioned so that they cover neither each other nor a point."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from modeltradeoff.plots.axis import Axis
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.panels import Panels, add_panels
from modeltradeoff.plots.text import measure_height, measure_width, shorten_labels, wrap_text
from modeltradeoff.plots.theme import GRAY, WHITE

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINT_RADIUS = 4.0
_LABEL_PADDING = (2.5, 0.5)
_GRID_STEP = 3.0
_MIN_LEADER_LENGTH = 7.0
_CROWDED_DISTANCE = 14.0
# In points of distance: the cost of a label that is nearer to another point than to its own.
_AMBIGUITY_COST = 25.0
_MAX_NAME_WIDTH = 150.0
# If names would cover more of the panel, the points are numbered and the legend names them.
_MAX_LABEL_AREA_FRACTION = 0.22
_MAX_NUMBERS_WIDTH = 70.0
_MAX_KEY_WIDTH = 110.0


def measure_labels(texts: Sequence[str]) -> np.ndarray:
    """Return the width and the height of each text, in points."""
    return np.array([(measure_width(text), measure_height(text)) for text in texts])


def find_label_offsets(
    points: np.ndarray, sizes: np.ndarray, width: float, height: float
) -> np.ndarray:
    """Return the offset from each point to the center of its label.

    All lengths are in typographic points. Each label gets the nearest free position in a panel of
    `width` by `height` or, if there is none, the one that overlaps least.
    """
    half_sizes = np.asarray(sizes) / 2 + _LABEL_PADDING
    box_centers = list(points)
    box_half_sizes = [np.full(2, _POINT_RADIUS)] * len(points)
    neighbor_counts = (_compute_distances(points) < 3 * _CROWDED_DISTANCE).sum(axis=1)
    offsets = np.zeros((len(points), 2))
    # Isolated points go first: they keep their labels close, and crowds need leader lines anyway.
    for index in np.argsort(neighbor_counts, kind="stable"):
        half_size = half_sizes[index]
        xs, ys = (
            np.arange(half, max(length - half, half) + 1e-9, _GRID_STEP)
            for half, length in zip(half_size, (width, height), strict=True)
        )
        centers = np.array(box_centers)
        reaches = np.array(box_half_sizes) + half_size
        x_overlaps = np.abs(xs[:, None] - centers[:, 0]) < reaches[:, 0]
        y_overlaps = np.abs(ys[:, None] - centers[:, 1]) < reaches[:, 1]
        overlap_counts = x_overlaps.astype(float) @ y_overlaps.T
        costs = 1e6 * overlap_counts + _compute_position_costs(points, index, half_size, xs, ys)
        x_index, y_index = np.unravel_index(costs.argmin(), costs.shape)
        box_centers.append(np.array([xs[x_index], ys[y_index]]))
        box_half_sizes.append(half_size)
        offsets[index] = box_centers[-1] - points[index]
    return offsets


def draw_point_labels(
    canvas: Canvas, panels: Panels, ax: Axes, data: np.ndarray, texts: Sequence[str]
) -> None:
    """Label the points at `data`, with a leader line where the label alone would be ambiguous."""
    points = panels.to_points(data)
    sizes = measure_labels(texts)
    offsets = find_label_offsets(points, sizes, panels.width, panels.height)
    is_crowded = (_compute_distances(points) < _CROWDED_DISTANCE).sum(axis=1) > 1
    background = {"facecolor": WHITE, "edgecolor": "none", "alpha": 0.75, "pad": 0}
    for index, text in enumerate(texts):
        transform = canvas.get_offset_transform(ax, *points[index] / (panels.width, panels.height))
        offset = offsets[index]
        ax.text(*offset, text, transform=transform, ha="center", va="center", bbox=background)
        x, y = np.clip(0, offset - sizes[index] / 2, offset + sizes[index] / 2)
        if is_crowded[index] or np.hypot(x, y) > _MIN_LEADER_LENGTH:
            ax.plot([0, x], [0, y], transform=transform, color=GRAY, linewidth=0.5, zorder=2)


def add_labeled_points(
    canvas: Canvas,
    points: pd.DataFrame,
    x_axis: Axis,
    y_axis: Axis,
    height: float,
    *,
    colors: Sequence[str],
    suffixes: Sequence[str] | None = None,
    title: str = "",
    legend: Sequence[LegendEntry] = (),
) -> Axes:
    """Append a scatter plot of two columns, in which each point is labeled with its index.

    Points that coincide share a label. `suffixes` follow the names, and are never shortened.
    """
    data = points.to_numpy(dtype=float)
    suffixes = suffixes or [""] * len(data)
    cell_size = np.abs(np.diff([x_axis.limits, y_axis.limits]).ravel()) / 400
    _, spot_indices = np.unique((data / cell_size).round() + 0.0, axis=0, return_inverse=True)
    spots = [np.flatnonzero(spot_indices == spot) for spot in range(spot_indices.max() + 1)]

    def format_names(max_width: float) -> np.ndarray:
        return np.char.add(shorten_labels(points.index, max_width), suffixes)

    names = format_names(_MAX_NAME_WIDTH)
    texts = ["\n".join(names[spot]) for spot in spots]
    sizes = measure_labels(texts)
    is_too_tall = sizes[:, 1].max() > height / 3
    if is_too_tall or sizes.prod(axis=1).sum() > _MAX_LABEL_AREA_FRACTION * canvas.width * height:
        keys = enumerate(format_names(_MAX_KEY_WIDTH - measure_width(max(suffixes, key=len))), 1)
        legend = [*legend, *(LegendEntry(f"{number}: {name}") for number, name in keys)]
        texts = [wrap_text(", ".join(map(str, spot + 1)), _MAX_NUMBERS_WIDTH) for spot in spots]
    panels = add_panels(canvas, x_axis, y_axis, height, titles=[title], legend=legend)
    ax = panels.axes[0]
    ax.scatter(*data.T, 34, colors, edgecolors=WHITE, linewidths=0.5, zorder=4)
    draw_point_labels(canvas, panels, ax, np.array([data[spot[0]] for spot in spots]), texts)
    return ax


def _compute_position_costs(
    points: np.ndarray, index: int, half_size: np.ndarray, xs: np.ndarray, ys: np.ndarray
) -> np.ndarray:
    """Return, for each center on a grid, how hard the label would be to match with its point."""
    dx = np.abs(xs[:, None] - points[:, 0])[:, None]
    dy = np.abs(ys[:, None] - points[:, 1])[None, :]
    x_gaps = np.maximum(dx - half_size[0], 0)
    y_gaps = np.maximum(dy - half_size[1], 0)
    squared_gaps = x_gaps**2 + y_gaps**2
    gaps = np.sqrt(squared_gaps[..., index])
    is_beside_other = np.sqrt(squared_gaps.min(axis=2)) < np.minimum(gaps - 1, _CROWDED_DISTANCE)
    return gaps + 0.02 * dx[..., index] + 0.2 * dy[..., index] + _AMBIGUITY_COST * is_beside_other


def _compute_distances(points: np.ndarray) -> np.ndarray:
    return np.linalg.norm(points[:, None] - points, axis=2)
