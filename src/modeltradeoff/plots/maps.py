"""Visual confusion matrices: rows in a plane, colored by two models' joint label.

The tables are those of `analysis.joint_maps`.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice, product

import numpy as np
import pandas as pd

from modeltradeoff.analysis.joint_maps import ALL_MATCHES
from modeltradeoff.plots.axis import Axis, build_numeric_axis
from modeltradeoff.plots.canvas import PADDING, Canvas
from modeltradeoff.plots.joint_style import JointStyle, is_match, iterate_joint_labels
from modeltradeoff.plots.labels import draw_point_labels
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.panels import PANEL_GAP, Panels, add_panel_grid, add_panels
from modeltradeoff.plots.plane import build_plane_axes, draw_densities, draw_points
from modeltradeoff.plots.text import measure_height, shorten_labels
from modeltradeoff.plots.theme import INK, LIGHT_GRAY, MAX_WIDTH, PALETTE, WHITE

_MARGINS = 62.0
_MAX_PANEL_HEIGHT = 230.0
_MAX_FEATURE_WIDTH = 110.0
_MAX_LEGEND_CLASSES = 12


def plot_density(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    models: Sequence[str],
    class_names: Sequence[str],
    axis_labels: Sequence[str],
    alpha: float = 0.8,
) -> None:
    """Draw each joint label's contours, then the points of each `cluster` over them.

    With more than two classes, each mismatch gets a panel of its own.
    """
    style = JointStyle(models, class_names)
    densities = table[table["cluster"].isna()]
    mismatches = [(a, b) for a, b, _ in iterate_joint_labels(densities) if not is_match(a, b)]
    clusters = table["cluster"].dropna().unique()
    facets = mismatches if len(class_names) > 2 and mismatches else [None]
    set_names = _list_sets(table)
    contents = [*product(facets, [None], set_names), *product([None], clusters, set_names)]
    column_count = 3 if len(contents) == 3 and len(class_names) == 2 else min(len(contents), 2)
    width = _reserve_columns(canvas, column_count)

    titles = []
    for facet, cluster, set_name in contents:
        lines = [f"{set_name.capitalize()} rows"] if len(set_names) > 1 else []
        if facet is not None:
            is_shown = (densities[["rows", "a", "b"]] == [set_name, *facet]).all(axis=1)
            lines.append(style.format_label(facet[0], facet[1], width))
            lines += [f"{count:,.0f} rows" for count in densities.loc[is_shown, "count"][:1]]
        elif cluster is not None:
            rate = table.loc[table["cluster"] == cluster, "mismatch_rate"].iloc[0]
            lines.append(f"Cluster {cluster:.0f}: {rate:.0%} differ")
        elif len(clusters):
            lines.append("All clusters")
        titles.append("\n".join(lines))
    matches = densities[densities["a"] == ALL_MATCHES]
    legend = style.build_legend(densities if facets == [None] else matches)
    axes = build_plane_axes(densities, axis_labels)
    panels = _add_plane_panels(canvas, axes, titles, column_count, legend)

    for ax, (facet, cluster, set_name) in zip(panels.axes, contents, strict=True):
        for a, b, part in iterate_joint_labels(densities[densities["rows"] == set_name]):
            if is_match(a, b) or facets == [None] or facet == (a, b):
                draw_densities(ax, part, style, is_filled=cluster is None)
        if cluster is not None:
            is_in_panel = (table["rows"] == set_name) & (table["cluster"] == cluster)
            draw_points(ax, table[is_in_panel], style, alpha)


def plot_points(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    models: Sequence[str],
    class_names: Sequence[str],
    axis_labels: Sequence[str],
    alpha: float = 0.6,
) -> None:
    """Draw a panel of points for each set of rows."""
    style = JointStyle(models, class_names)
    _add_point_panels(canvas, table, style, build_plane_axes(table, axis_labels), alpha)


def plot_biplot(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    models: Sequence[str],
    class_names: Sequence[str],
    axis_labels: Sequence[str],
    alpha: float = 0.6,
) -> None:
    """Draw points or densities, and an arrow for each row of the table that names a `feature`."""
    arrows = table[table["feature"].notna()]
    rows = table[table["feature"].isna()]
    limits = np.array([axis.limits for axis in build_plane_axes(rows, axis_labels, 0.6)])
    tips = arrows[["x", "y"]].to_numpy(dtype=float)
    tips = tips * 0.4 * max(np.ptp(limits, axis=1).min(), 1) / (np.abs(tips).max() or 1)
    x_axis, y_axis = (
        build_numeric_axis(label, limits[index], 1.35 * tips[:, index], [0], padding=0.02)
        for index, label in enumerate(axis_labels)
    )
    style = JointStyle(models, class_names)
    panels = _add_point_panels(canvas, rows, style, (x_axis, y_axis), alpha)
    names = shorten_labels(arrows["feature"], min(_MAX_FEATURE_WIDTH, 0.45 * panels.width))
    for ax in panels.axes:
        origins = np.zeros((2, len(tips)))
        scaling = {"angles": "xy", "scale_units": "xy", "scale": 1}
        ax.quiver(*origins, *tips.T, **scaling, color=INK, width=0.004, headwidth=5, zorder=2.5)
        draw_point_labels(canvas, panels, ax, tips, names)


def plot_joint_cells(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    models: Sequence[str],
    class_names: Sequence[str],
    axis_labels: Sequence[str],
    alpha: float = 0.5,
) -> None:
    """Draw a panel per joint label, laid out as a confusion matrix, over all rows in gray."""
    style = JointStyle(models, class_names)
    class_count = len(class_names)
    width = _reserve_columns(canvas, class_count) - 26 / class_count
    height = min(width, _MAX_PANEL_HEIGHT)
    row_headers = [style.format_prediction(0, a, height) for a in range(class_count)]
    column_headers = [style.format_prediction(1, b, width) for b in range(class_count)]
    set_names = _list_sets(table)
    for set_name in set_names:
        if len(set_names) > 1:
            canvas.add_text(f"{set_name.capitalize()} rows", is_bold=True)
        rows = table[table["rows"] == set_name]
        panels = add_panels(
            canvas,
            *build_plane_axes(table, axis_labels),
            height,
            titles=[*column_headers, *[""] * (class_count**2 - class_count)],
            column_count=class_count,
            right_margin=max(map(measure_height, row_headers)) + 2 * PADDING,
        )
        for ax, (a, b) in zip(panels.axes, np.ndindex(class_count, class_count), strict=True):
            part = rows[(rows["a"] == a) & (rows["b"] == b)]
            ax.scatter(rows["x"], rows["y"], 4, LIGHT_GRAY, linewidths=0, rasterized=True)
            draw_points(ax, part, style, alpha)
            background = {"facecolor": WHITE, "edgecolor": "none", "alpha": 0.7, "pad": 0.5}
            count = f"{part['count'].iloc[0]:,}" + (" rows" if class_count <= 3 else "")
            ax.text(0.04, 0.98, count, transform=ax.transAxes, va="top", bbox=background)
            if b == class_count - 1:
                transform = canvas.get_offset_transform(ax, 1, 0.5)
                ax.text(PADDING, 0, row_headers[a], transform=transform, rotation=-90, va="center")


def plot_model_panels(
    table: pd.DataFrame,
    canvas: Canvas,
    *,
    class_names: Sequence[str],
    axis_labels: Sequence[str],
    alpha: float = 0.6,
) -> None:
    """Draw a panel for each column after the two coordinates, with points colored by class."""
    from matplotlib.colors import to_rgba_array

    points = table.iloc[:, :2].set_axis(["x", "y"], axis=1)
    colors = list(islice(cycle(PALETTE), len(class_names)))
    legend = list(
        map(LegendEntry, shorten_labels(class_names, canvas.width - 20), colors, strict=True)
    )
    axes = build_plane_axes(points, axis_labels)
    panels = add_panel_grid(canvas, *axes, table.columns[2:], legend=legend[:_MAX_LEGEND_CLASSES])
    for index, ax in enumerate(panels.axes, 2):
        point_colors = to_rgba_array(colors, alpha)[table.iloc[:, index]]
        ax.scatter(points["x"], points["y"], 3, point_colors, linewidths=0, rasterized=True)


def _list_sets(table: pd.DataFrame) -> list[str]:
    return list(table["rows"].dropna().unique()) or ["test"]


def _reserve_columns(canvas: Canvas, column_count: int) -> float:
    """Widen the canvas for more than two columns, and return the least width of a panel."""
    canvas.require_width(MAX_WIDTH if column_count > 2 else 0)
    return (canvas.width - _MARGINS + PANEL_GAP) / column_count - PANEL_GAP


def _add_plane_panels(
    canvas: Canvas,
    axes: tuple[Axis, Axis],
    titles: Sequence[str],
    column_count: int,
    legend: Sequence[LegendEntry],
) -> Panels:
    height = min(_reserve_columns(canvas, column_count), _MAX_PANEL_HEIGHT)
    return add_panels(
        canvas, *axes, height, titles=titles, column_count=column_count, legend=legend
    )


def _add_point_panels(
    canvas: Canvas, table: pd.DataFrame, style: JointStyle, axes: tuple[Axis, Axis], alpha: float
) -> Panels:
    """Append a panel per set, with its points or, if the table has grids, one contour a label."""
    set_names = _list_sets(table)
    titles = [f"{name.capitalize()} rows" for name in set_names] if len(set_names) > 1 else [""]
    canvas.require_width(MAX_WIDTH if len(set_names) > 1 else 0)
    legend = style.build_legend(table)
    if "mass" in table:
        legend = [replace(entry, marker="", line_style="-") for entry in legend]
    panels = _add_plane_panels(canvas, axes, titles, len(set_names), legend)
    for ax, set_name in zip(panels.axes, set_names, strict=True):
        rows = table[table["rows"] == set_name]
        if "mass" in table:
            draw_densities(ax, rows, style, [0.5])
        else:
            draw_points(ax, rows, style, alpha)
    return panels
