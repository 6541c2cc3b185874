"""Several plots in one figure."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from string import ascii_lowercase

import pandas as pd

from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.rendering import PlotFunction


@dataclass(frozen=True, eq=False)
class Subplot:
    """A titled part of a combined figure."""

    title: str
    table: pd.DataFrame
    plot_function: PlotFunction


def plot_combination(
    table: pd.DataFrame, canvas: Canvas, *, subplots: Sequence[Subplot], column_count: int
) -> None:
    """Draw each subplot from its own table, under a lettered title.

    The columns share the page's width, except that a plot keeps any larger width that it requires.
    """
    column_count = min(column_count, len(subplots))
    canvas.require_width(column_count * canvas.width)
    column_width = canvas.width / column_count
    bodies = [canvas.create_child(column_width) for _ in subplots]
    for subplot, body in zip(subplots, bodies, strict=True):
        subplot.plot_function(subplot.table, body)
    widths = [max(body.width for body in bodies[i::column_count]) for i in range(column_count)]
    for row in batched(range(len(subplots)), column_count, strict=False):
        headings = [canvas.create_child(width) for width in widths[: len(row)]]
        for index, heading in zip(row, headings, strict=True):
            letter = ascii_lowercase[index % len(ascii_lowercase)]
            heading.add_text(f"({letter}) {subplots[index].title}", is_bold=True)
        top = canvas.height
        body_top = top + max(heading.height for heading in headings)
        for column, index in enumerate(row):
            canvas.insert_child(headings[column], sum(widths[:column]), top)
            canvas.insert_child(bodies[index], sum(widths[:column]), body_top)
