"""The landscape of models and their agreement table, as links that choose a pair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from markupsafe import Markup

from modeltradeoff.explorer.charts import svg
from modeltradeoff.explorer.charts.placement import MarkerPlacer
from modeltradeoff.plots import theme
from modeltradeoff.plots.labels import find_label_offsets

_WIDTH = 620
_PLANE_SIZE = (596, 360)
_MARKER_RADIUS = 7
_MAX_LABEL_WIDTH = 150
# If names would cover more of the plane, the models are numbered and the legend names them.
_MAX_LABEL_AREA_FRACTION = 0.2
_MAX_ROW_LABEL_WIDTH = 190
_MAX_CELL_WIDTH = 76


@dataclass(frozen=True)
class ModelMark:
    """A model's tie `status`, its `side` in the pair ("A", "B" or ""), and the URL to choose it."""

    name: str
    status: str
    side: str = ""
    url: str = ""

    @property
    def color(self) -> str:
        return theme.STATUS_COLORS.get(self.status, theme.PURPLE)


def draw_landscape(
    marks: Sequence[ModelMark], points: np.ndarray, axis_labels: Sequence[str]
) -> Markup:
    """Draw a marker and a label for each model. Markers that would overlap are moved apart."""
    statuses = {mark.status: mark.color for mark in marks}
    entries = [("●", color, status) for status, color in statuses.items()]
    labels = [tuple(svg.wrap_lines(mark.name, _MAX_LABEL_WIDTH)) for mark in marks]
    if _measure_labels(labels).prod(axis=1).sum() > _MAX_LABEL_AREA_FRACTION * np.prod(_PLANE_SIZE):
        labels = [(str(number),) for number in range(1, len(marks) + 1)]
        entries += [(label[0], theme.INK, m.name) for label, m in zip(labels, marks, strict=True)]
    positions, centers = _lay_out_landscape(tuple(map(tuple, points.tolist())), tuple(labels))
    sizes = _measure_labels(labels)
    leaders = []
    texts = []
    markers = []
    for mark, label, (x, y), center, size in zip(
        marks, labels, positions.tolist(), centers, sizes, strict=True
    ):
        end_x, end_y = np.clip((x, y), center - size / 2, center + size / 2)
        leaders.append(svg.make_element("line", x1=x, y1=y, x2=end_x, y2=end_y))
        weight = "bold" if mark.side else "normal"
        text = svg.draw_lines(label, *center, text_anchor="middle", font_weight=weight)
        texts.append(_link_mark(mark, text))
        circle = svg.make_element("circle", cx=x, cy=y, r=_MARKER_RADIUS, fill=mark.color)
        letter = svg.draw_lines(
            [mark.side], x, y, text_anchor="middle", fill=theme.WHITE, pointer_events="none"
        )
        markers.append(_link_mark(mark, circle, letter))
    legend, top = svg.draw_legend(entries, _WIDTH)
    plane = svg.translate_group(
        22,
        top,
        svg.draw_frame(*_PLANE_SIZE, axis_labels),
        svg.make_element("g", *leaders, stroke=theme.GRAY, stroke_width="0.7"),
        *texts,
        *markers,
    )
    return svg.make_chart(
        "Landscape of the models", _WIDTH, top + _PLANE_SIZE[1] + 22, [legend, plane]
    )


def draw_agreement(
    marks: Sequence[ModelMark], table: pd.DataFrame, make_pair_url: Callable[[str, str], str]
) -> Markup:
    """Draw the percentage of rows on which each two models agree, with the pair outlined."""
    names = [mark.name for mark in marks]
    values = table.loc[names, names].to_numpy()
    labels = [
        svg.wrap_lines(f"{number}. {mark.name}", _MAX_ROW_LABEL_WIDTH)
        for number, mark in enumerate(marks, 1)
    ]
    left = _measure_labels(labels)[:, 0].max() + 22
    cell_width = min(max((_WIDTH - left) / len(marks), 28), _MAX_CELL_WIDTH)
    cell_height = max(
        max(map(len, labels)) * svg.LINE_HEIGHT + 4, min(cell_width, 360 / len(marks))
    )
    has_short_names = all(svg.measure_text(name) < cell_width - 2 for name in names)
    lowest = min(values.min(), 0.99)
    elements = []
    outline = Markup()
    for row, (first, label) in enumerate(zip(marks, labels, strict=True)):
        y = 20 + row * cell_height
        middle = y + cell_height / 2
        weight = "bold" if first.side else "normal"
        heading = first.name if has_short_names else str(row + 1)
        elements += [
            svg.draw_lines(["●"], 2, middle, fill=first.color),
            svg.draw_lines(label, 16, middle, font_weight=weight),
            svg.draw_lines([heading], left + (row + 0.5) * cell_width, 9, text_anchor="middle"),
        ]
        for column, second in enumerate(marks):
            if row == column:
                continue
            x = left + column * cell_width
            value = values[row, column]
            fraction = (value - lowest) / (1 - lowest)
            box = {"x": x, "y": y, "width": cell_width - 1, "height": cell_height - 1}
            # Rounding up would show two models that differ as identical.
            percentage = 100 if value == 1 else min(round(100 * value), 99)
            elements.append(
                svg.make_element(
                    "a",
                    svg.make_element("title", f"{first.name} and {second.name}: {value:.1%}"),
                    svg.make_element("rect", **box, fill=_get_cell_color(round(fraction, 2))),
                    svg.draw_lines(
                        [str(percentage)],
                        x + cell_width / 2,
                        middle,
                        text_anchor="middle",
                        fill=theme.WHITE if fraction > 0.55 else theme.INK,
                    ),
                    href=make_pair_url(first.name, second.name),
                    tabindex=-1,
                )
            )
            if (first.side, second.side) == ("A", "B"):
                outline = svg.make_element(
                    "rect", **box, fill="none", stroke=theme.RED, stroke_width=3, class_="chosen"
                )
    width = left + len(marks) * cell_width + 2
    height = 22 + len(marks) * cell_height
    return svg.make_chart("Agreement between the models", width, height, [*elements, outline])


@lru_cache(128)
def _get_cell_color(fraction: float) -> str:
    return theme.interpolate_color(theme.SEQUENTIAL_COLORS, fraction)


@lru_cache(16)
def _lay_out_landscape(
    coordinates: tuple[tuple[float, ...], ...], labels: tuple[tuple[str, ...], ...]
) -> tuple[np.ndarray, np.ndarray]:
    """Return the centers of the markers and of their labels."""
    points = np.array(coordinates)
    bounds = np.array([points.min(axis=0), points.max(axis=0)])
    placer = MarkerPlacer(_PLANE_SIZE, 2 * _MARKER_RADIUS + 2, max_shift=150)
    pixels = svg.scale_points(points, bounds, _PLANE_SIZE, padding=30)
    positions = np.array([placer.place_marker(pixel) for pixel in pixels], dtype=float)
    # Halved, because the search keeps labels off markers of about half this radius.
    sizes = _measure_labels(labels) / 2
    offsets = 2 * find_label_offsets(positions / 2, sizes, *np.divide(_PLANE_SIZE, 2))
    return positions, positions + offsets


def _measure_labels(labels: Sequence[Sequence[str]]) -> np.ndarray:
    """Return each label's width and height. Any of them may become bold."""
    sizes = np.array([(svg.measure_text("\n".join(lines)), len(lines)) for lines in labels])
    return sizes * (svg.BOLD_WIDTH_FACTOR, svg.LINE_HEIGHT)


def _link_mark(mark: ModelMark, *children: str) -> Markup:
    title = svg.make_element("title", mark.name)
    if not mark.url:
        return svg.make_element("g", title, *children)
    return svg.make_element("a", title, *children, href=mark.url, tabindex=-1)
