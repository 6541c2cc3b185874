"""Layers of projected rows: points, density contours, and the axes that hold them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from modeltradeoff.plots.axis import Axis, build_numeric_axis
from modeltradeoff.plots.joint_style import JointStyle, is_match, iterate_joint_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CONTOUR_MASSES = (0.25, 0.5, 0.8)
_FILL_ALPHAS = (0.6, 0.38, 0.16)
_LINE_WIDTHS = (1.3, 0.9, 0.5)
_OUTLIER_FRACTION = 0.002
_PADDING = 0.08
_MAX_SPARSE_POINTS = 150


def build_plane_axes(
    table: pd.DataFrame, axis_labels: Sequence[str], max_mass: float = 0.9
) -> tuple[Axis, Axis]:
    """Return axes that cover `max_mass` of each density, and all points but the outermost few."""
    if "mass" in table:
        table = table[~(table["mass"] > max_mass)]
    fraction = _OUTLIER_FRACTION if table["x"].count() > 1 / _OUTLIER_FRACTION else 0
    ranges = table[["x", "y"]].astype(float).quantile([fraction, 1 - fraction])
    return (
        build_numeric_axis(axis_labels[0], ranges["x"], padding=_PADDING),
        build_numeric_axis(axis_labels[1], ranges["y"], padding=_PADDING),
    )


def draw_points(ax: Axes, table: pd.DataFrame, style: JointStyle, alpha: float) -> None:
    """Draw a point per row in the color of its joint label."""
    for a, b, part in iterate_joint_labels(table):
        is_sparse = len(part) <= _MAX_SPARSE_POINTS
        ax.scatter(
            part["x"],
            part["y"],
            14 if is_sparse else 5,
            color=style.get_color(a, b),
            marker=style.get_marker(a, b),
            alpha=alpha,
            linewidths=0,
            rasterized=not is_sparse,
        )


def draw_densities(
    ax: Axes,
    table: pd.DataFrame,
    style: JointStyle,
    masses: Sequence[float] = CONTOUR_MASSES,
    *,
    is_filled: bool = True,
) -> None:
    """Draw contours around `masses` of each joint label, and crosses for a label without a grid.

    With `is_filled`, the contours of mismatches are filled.
    """
    for a, b, part in iterate_joint_labels(table):
        color = style.get_color(a, b)
        if part["mass"].isna().all():
            ax.scatter(part["x"], part["y"], 14, color, marker="x", linewidths=1, zorder=3)
            continue
        size = round(len(part) ** 0.5)
        x, y, mass = part[["x", "y", "mass"]].to_numpy(dtype=float).T.reshape(3, size, size)
        # A label concentrated in one cell has no cell within the smaller masses.
        levels = np.unique(np.maximum(masses, min(1.001 * mass.min(), 0.999)))
        if is_filled and not is_match(a, b):
            fills = [(color, alpha) for alpha in _FILL_ALPHAS[-len(levels) :]]
            ax.contourf(x, y, mass, [0, *levels], colors=fills)
        ax.contour(x, y, mass, levels, colors=color, linewidths=_LINE_WIDTHS)
