"""The rows in a plane. Each marker that can be clicked has its own pixels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from modeltradeoff.explorer.charts import svg
from modeltradeoff.explorer.charts.placement import MarkerPlacer
from modeltradeoff.plots.theme import LIGHT_GRAY

_SIZE = (640, 360)
_LEFT_MARGIN = 22
_PADDING = 10
_SPACING = 8
_MAX_SHIFT = 32
_CONTESTED_RADIUS = 3.8
_AGREED_RADIUS = 2.6


@dataclass(frozen=True, eq=False)
class Layer:
    """A sample of the `row_count` rows of one color, with their coordinates."""

    name: str
    color: str
    is_contested: bool
    row_count: int
    row_indices: np.ndarray
    points: np.ndarray


def draw_row_map(
    layers: Sequence[Layer],
    faded_points: np.ndarray,
    bounds: np.ndarray,
    axis_labels: Sequence[str],
    describe_row: Callable[[int], tuple[str, str]],
) -> Markup:
    """Draw `layers` as links over `faded_points`, which take no clicks.

    A contested row moves aside if its position is taken, and any other is then left out.
    `describe_row` returns the id and the URL for a row index.
    """
    faded_pixels = svg.scale_points(faded_points, bounds, _SIZE, _PADDING).tolist()
    faded = svg.make_element(
        "path",
        d="".join(f"M{x:.0f} {y:.0f}h0" for x, y in faded_pixels),
        stroke=LIGHT_GRAY,
        stroke_width=5,
        stroke_linecap="round",
        pointer_events="none",
    )
    placer = MarkerPlacer(_SIZE, _SPACING, _MAX_SHIFT)
    pixels = [svg.scale_points(layer.points, bounds, _SIZE, _PADDING) for layer in layers]
    markers: list[list[str]] = [[] for _ in layers]
    # The layers take turns, so that in a crowded region none is left without positions.
    turns = sorted(
        (not layer.is_contested, index / len(layer.points), layer_index, index)
        for layer_index, layer in enumerate(layers)
        for index in range(len(layer.points))
    )
    for _, _, layer_index, index in turns:
        layer = layers[layer_index]
        position = placer.place_marker(pixels[layer_index][index], may_shift=layer.is_contested)
        if position is not None:
            row_id, url = describe_row(layer.row_indices[index])
            radius = _CONTESTED_RADIUS if layer.is_contested else _AGREED_RADIUS
            title = svg.make_element("title", f"Row {row_id}")
            circle = svg.make_element("circle", title, cx=position[0], cy=position[1], r=radius)
            markers[layer_index].append(svg.make_element("a", circle, href=url, tabindex=-1))

    groups = []
    entries = []
    for layer, links in zip(layers, markers, strict=True):
        kind = "contested" if layer.is_contested else "agreed"
        opacity = 1 if layer.is_contested else "0.45"
        groups.append(
            svg.make_element("g", *links, fill=layer.color, fill_opacity=opacity, class_=kind)
        )
        drawn = "" if len(links) == layer.row_count else f"; {len(links):,} drawn"
        symbol = "●" if layer.is_contested else "•"
        entries.append((symbol, layer.color, f"{layer.name} ({layer.row_count:,}{drawn})"))
    if len(faded_points):
        entries.append(("●", LIGHT_GRAY, "Other rows"))
    width = _LEFT_MARGIN + _SIZE[0] + 1
    legend, legend_height = svg.draw_legend(entries, width)
    legend_top = _SIZE[1] + 24
    children = [
        svg.translate_group(_LEFT_MARGIN, 1, svg.draw_frame(*_SIZE, axis_labels), faded, *groups),
        svg.translate_group(0, legend_top, legend),
    ]
    return svg.make_chart("Map of the rows", width, legend_top + legend_height, children)
