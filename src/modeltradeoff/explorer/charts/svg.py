"""SVG markup in which users' text stays text. Lengths are in pixels.

Charts are styled by attributes alone, so that a saved one looks as it does on the page.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from markupsafe import Markup, escape

from modeltradeoff.plots import text as plot_text
from modeltradeoff.plots import theme

FONT_SIZE = 11
LINE_HEIGHT = 14
BOLD_WIDTH_FACTOR = 1.15
_PIXELS_PER_POINT = FONT_SIZE / theme.FONT_SIZE
_MIN_ARROW_LENGTH = 7


def make_element(tag: str, /, *children: str, **attributes: object) -> Markup:
    """Return an element. Underscores in an attribute's name stand for hyphens."""
    texts = [
        f' {name.rstrip("_").replace("_", "-")}="{_format_attribute(value)}"'
        for name, value in attributes.items()
    ]
    return Markup(f"<{tag}{''.join(texts)}>{''.join(map(escape, children))}</{tag}>")


def make_chart(title: str, width: float, height: float, children: Iterable[str]) -> Markup:
    """Return the root element, with a white background."""
    return make_element(
        "svg",
        make_element("rect", width=width, height=height, fill=theme.WHITE),
        *children,
        viewBox=f"0 0 {width:.0f} {height:.0f}",
        width=round(width),
        role="group",
        aria_label=title,
        font_family=f"{theme.FONT}, Verdana, sans-serif",
        font_size=FONT_SIZE,
        fill=theme.INK,
    )


def measure_text(text: str) -> float:
    """Return the width of the longest line."""
    return plot_text.measure_width(text) * _PIXELS_PER_POINT


def wrap_lines(text: object, max_width: float) -> list[str]:
    """Return the lines of `text`, none of which is wider than `max_width`."""
    single_line = plot_text.to_single_line(text)
    return plot_text.wrap_text(single_line, max_width / _PIXELS_PER_POINT).split("\n")


def draw_lines(lines: Sequence[str], x: float, center_y: float, **attributes: object) -> Markup:
    """Return lines of text that are centered vertically on `center_y`."""
    top = center_y - (len(lines) - 1) * LINE_HEIGHT / 2 + 0.35 * FONT_SIZE
    spans = [
        make_element("tspan", line, x=x, y=top + index * LINE_HEIGHT)
        for index, line in enumerate(lines)
    ]
    return make_element("text", *spans, **attributes)


def draw_arrow(x: float, start_y: float, end_y: float, color: str, width: float) -> Markup:
    """Return a vertical arrow, which is lengthened if its direction could not be seen."""
    sign = 1 if end_y > start_y else -1
    start_y = end_y - sign * max(abs(end_y - start_y), _MIN_ARROW_LENGTH)
    head = 1.5 + width
    path = f"M{x:.1f} {start_y:.1f}V{end_y:.1f}m{-head} {-sign * head}l{head} {sign * head}"
    path += f"l{head} {-sign * head}"
    return make_element(
        "path", d=path, stroke=color, stroke_width=width, fill="none", class_="arrow"
    )


def draw_legend(entries: Iterable[tuple[str, str, str]], width: float) -> tuple[Markup, float]:
    """Return a legend of (symbol, color, text) entries that flow into rows, and its height."""
    elements = []
    x = 0.0
    top = 2.0
    row_height = 0.0
    for symbol, color, text in entries:
        lines = wrap_lines(text, width - 24)
        entry_width = 36 + measure_text("\n".join(lines))
        if x and x + entry_width - 12 > width:
            x = 0
            top += row_height
            row_height = 0
        row_height = max(row_height, len(lines) * LINE_HEIGHT + 3)
        first_y = top + LINE_HEIGHT / 2
        elements.append(draw_lines([symbol], x + 10, first_y, fill=color, text_anchor="middle"))
        elements.append(draw_lines(lines, x + 21, top + len(lines) * LINE_HEIGHT / 2))
        x += entry_width
    return make_element("g", *elements, class_="legend"), top + row_height + 4


def draw_frame(width: float, height: float, axis_labels: Sequence[str]) -> Markup:
    """Return the border of a plane, with its axes' labels below it and to its left."""
    style = {"text_anchor": "middle", "fill": theme.DARK_GRAY}
    return make_element(
        "g",
        make_element("rect", width=width, height=height, fill="none", stroke=theme.LIGHT_GRAY),
        draw_lines([axis_labels[0]], width / 2, height + 11, **style),
        draw_lines([axis_labels[1]], -height / 2, -11, transform="rotate(-90)", **style),
    )


def translate_group(x: float, y: float, *children: str, **attributes: object) -> Markup:
    """Return `children` in a group whose origin is at (`x`, `y`)."""
    return make_element("g", *children, transform=f"translate({x:.1f} {y:.1f})", **attributes)


def scale_points(
    points: np.ndarray, bounds: np.ndarray, size: tuple[int, int], padding: int
) -> np.ndarray:
    """Return pixel coordinates, in which y points down. An axis without extent is centered."""
    spans = bounds[1] - bounds[0]
    has_extent = spans > 1e-9
    fractions = np.where(has_extent, (points - bounds[0]) / np.where(has_extent, spans, 1), 0.5)
    fractions[:, 1] = 1 - fractions[:, 1]
    return padding + fractions * (np.array(size) - 2 * padding)


def _format_attribute(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else escape(value)
