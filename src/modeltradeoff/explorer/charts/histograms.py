"""A panel per feature with one or two histograms, in which low values are at the bottom."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from markupsafe import Markup

from modeltradeoff.analysis.histograms import BinnedFeature
from modeltradeoff.explorer.charts import svg
from modeltradeoff.explorer.formatting import format_bin
from modeltradeoff.plots import theme

MAX_PANELS = 30
SIDE_COLORS = (theme.BLUE, theme.RED)
_PANEL_WIDTH = 304
_GAP = 18
_LABEL_WIDTH = 112
_VALUE_WIDTH = 33
_LANE_WIDTH = 13
# Keeps the mark of an extreme value beside its bar.
_INSET = 4


@dataclass(frozen=True, eq=False)
class Panel:
    """What one feature's panel shows.

    Attributes
    ----------
    title : str
        The heading.
    captions : list of (str, str)
        The color and the text of each line under the heading.
    counts : list of ndarray
        One histogram, or two that go left and right of a line.
    marks : list of float
        For each histogram, the value to mark: a cohort's median, or the row's value.
    changes : list of ndarray
        For each side, the old and new value of each arrow, in shape (n_arrows, 2).
    """

    binned: BinnedFeature
    title: str
    captions: list[tuple[str, str]]
    counts: list[np.ndarray]
    marks: list[float]
    changes: list[np.ndarray]


def select_changes(changes: pd.DataFrame | None, binned: BinnedFeature) -> np.ndarray:
    """Return one feature's old and new values from a table of `Counterfactuals.changes`."""
    if changes is None:
        return np.empty((0, 2))
    is_feature = changes["feature"].to_numpy() == binned.feature.name
    return np.column_stack([changes["old_float"], changes["new_float"]])[is_feature]


def draw_histograms(
    title: str, panels: Sequence[Panel], legend: Sequence[tuple[str, str, str]], column_count: int
) -> Markup:
    """Draw the panels in a grid, under a legend."""
    width = column_count * (_PANEL_WIDTH + _GAP) - _GAP
    legend_group, top = svg.draw_legend(legend, width)
    elements = [legend_group]
    bottoms = [top] * column_count
    for panel in panels:
        # Panels differ much in height, so each goes into the shortest column.
        column = int(np.argmin(bottoms))
        children, height = _draw_panel(panel)
        x = column * (_PANEL_WIDTH + _GAP)
        name = panel.binned.feature.name
        elements.append(svg.translate_group(x, bottoms[column], *children, data_feature=name))
        bottoms[column] += height + _GAP
    return svg.make_chart(title, width, max(bottoms), elements)


def _draw_panel(panel: Panel) -> tuple[list[Markup], float]:
    elements = [svg.make_element("line", x2=_PANEL_WIDTH, stroke=theme.LIGHT_GRAY)]
    top = 4.0
    for index, (color, text) in enumerate([(theme.INK, panel.title), *panel.captions]):
        lines = svg.wrap_lines(text, _PANEL_WIDTH / (1 if index else svg.BOLD_WIDTH_FACTOR))
        height = len(lines) * svg.LINE_HEIGHT
        weight = "normal" if index else "bold"
        elements.append(svg.draw_lines(lines, 0, top + height / 2, fill=color, font_weight=weight))
        top += height
    binned = panel.binned
    labels = [svg.wrap_lines(format_bin(binned.feature, b), _LABEL_WIDTH) for b in binned.bins]
    heights = [len(lines) * svg.LINE_HEIGHT + 1 for lines in labels]
    # From the bottom of the first bin to the top of the last.
    edges = top + 4 + sum(heights) - np.cumsum([0.0, *heights])
    for lines, y in zip(labels, (edges[:-1] + edges[1:]) / 2, strict=True):
        elements.append(svg.draw_lines(lines, _LABEL_WIDTH, y, text_anchor="end"))
    for side in range(len(panel.counts)):
        elements += _draw_side(panel, side, edges)
    return elements, edges[0]


def _draw_side(panel: Panel, side: int, edges: np.ndarray) -> list[Markup]:
    """Draw one histogram with its values, its mark and its arrows."""

    def to_y(value: float) -> float:
        y = np.interp(panel.binned.locate_value(value), range(len(edges)), edges)
        return float(np.clip(y, edges[-1] + _INSET, edges[0] - _INSET))

    is_paired = len(panel.counts) == 2
    if is_paired:
        sign = (-1, 1)[side]
        axis_x = (_LABEL_WIDTH + 4 + _PANEL_WIDTH) / 2
    else:
        sign = 1
        axis_x = _LABEL_WIDTH + 3 * _LANE_WIDTH + 6.0
    length = _PANEL_WIDTH - axis_x - _VALUE_WIDTH
    fractions = [counts / max(counts.sum(), 1) for counts in panel.counts]
    scale = length / (np.max(fractions) or 1)
    bars = []
    values = []
    for fraction, y in zip(fractions[side].tolist(), (edges[:-1] + edges[1:]) / 2, strict=True):
        if fraction:
            bars.append(f"M{axis_x:.1f} {y:.1f}h{sign * max(fraction * scale, 0.7):.1f}")
            text = "<1%" if fraction < 0.005 else f"{fraction:.0%}"
            x = axis_x + sign * ((length if is_paired else fraction * scale) + 2)
            values.append(svg.draw_lines([text], x, y))
    color = SIDE_COLORS[side] if is_paired else theme.GRAY
    anchor = "start" if sign > 0 else "end"
    elements = [
        svg.make_element("path", d="".join(bars), stroke=color, stroke_width=12, opacity="0.35"),
        svg.make_element("g", *values, text_anchor=anchor, fill=theme.DARK_GRAY, font_size=10),
        svg.make_element("path", d=f"M{axis_x} {edges[0]}V{edges[-1]}", stroke=theme.GRAY),
    ]
    mark = panel.marks[side]
    mark_y = to_y(mark)
    if is_paired:
        changes = panel.changes[side]
        xs = axis_x + sign * length * np.arange(1, len(changes) + 1) / (len(changes) + 1)
        for x, (old, new) in zip(xs, changes, strict=True):
            elements.append(svg.draw_arrow(x, to_y(old), to_y(new), color, 1))
        if not np.isnan(mark):
            path = f"M{axis_x} {mark_y:.1f}h{sign * length}"
            elements.append(svg.make_element("path", d=path, stroke=theme.INK, stroke_width=2))
        return elements
    center_x = _LABEL_WIDTH + 4 + 1.5 * _LANE_WIDTH
    for lane, arrow_color, changes in zip((-1, 1), SIDE_COLORS, panel.changes, strict=True):
        x = center_x + lane * _LANE_WIDTH
        elements += [
            svg.draw_arrow(x, to_y(old), to_y(new), arrow_color, 2) for old, new in changes
        ]
    if not np.isnan(mark_y):
        elements.append(svg.make_element("circle", cx=center_x, cy=mark_y, r=4.5))
    return elements
