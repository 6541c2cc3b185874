"""A table and the function that plots it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.plots import rendering, svg
from modeltradeoff.plots.combination import Subplot, plot_combination
from modeltradeoff.plots.rendering import PlotFunction

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class View:
    """One result as a table and a figure. It prints as the table, and a notebook shows the figure.

    Parameters
    ----------
    title : str
        What the view shows.
    table : DataFrame
        The numbers in the figure.
    plot_function : callable
        A function of `modeltradeoff.plots`, with its options bound by `functools.partial`.
    notes : tuple of str
        Sentences to read with it, such as that rows were sampled.

    Examples
    --------
    >>> from modeltradeoff.plots.matrix import plot_heatmap
    >>> View("Sizes", pd.DataFrame({"rows": [3]}), plot_heatmap, notes=("An example.",))
    Sizes
       rows
    0     3
    An example.
    """

    title: str
    table: pd.DataFrame
    plot_function: PlotFunction
    notes: tuple[str, ...] = ()

    def plot(self, ax: Axes | None = None) -> Figure:
        """Draw the figure.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. A plot of several panels replaces it. By default, a new figure.

        Returns
        -------
        matplotlib.figure.Figure
            The figure that holds the plot.
        """
        if ax is None:
            return rendering.render_figure(self.plot_function, self.table)
        return rendering.render_on_axes(self.plot_function, self.table, ax)

    def save(self, *paths: str | Path, dpi: float = 200) -> None:
        """Write the figure to files.

        Parameters
        ----------
        *paths : str or Path
            The files. Each suffix names the format, such as ".png", ".pdf" or ".svg".
        dpi : float, default=200
            The resolution of a PNG, and of the dense layers in other formats.
        """
        figure = self.plot()
        for path in paths:
            rendering.save_figure(figure, path, dpi)

    def to_bytes(self, format: str = "png", dpi: float = 200) -> bytes:
        """Return the figure as the content of an image file.

        Parameters
        ----------
        format : str, default="png"
            The file format, such as "png", "pdf" or "svg".
        dpi : float, default=200
            The resolution of a PNG, and of the dense layers in other formats.

        Returns
        -------
        bytes
            The content. The same view always gives the same bytes.
        """
        return rendering.to_bytes(self.plot(), format, dpi)

    def to_svg(self, id_prefix: str | None = None) -> str:
        """Return the figure as an inline SVG element, whose text is selectable.

        Parameters
        ----------
        id_prefix : str, optional
            The start of every id in it, which must be unique within a page. By default, random.

        Returns
        -------
        str
            An `<svg>` element that fills the width of its parent.
        """
        return svg.to_inline_svg(self.plot(), self.title, id_prefix or _generate_id_prefix())

    def to_html(self, id_prefix: str | None = None) -> str:
        """Return the figure as HTML that stays legible on any screen.

        Parameters
        ----------
        id_prefix : str, optional
            The start of every id in it, which must be unique within a page. By default, random.

        Returns
        -------
        str
            A `<div>` around `to_svg`, which scrolls sideways if the text would go below 8 points.
        """
        return svg.to_html(self.plot(), self.title, id_prefix or _generate_id_prefix())

    def __repr__(self) -> str:
        table = self.table.to_string(
            max_rows=30, min_rows=10, max_cols=20, float_format="{:.3f}".format, na_rep=""
        )
        return "\n".join([self.title, table, *self.notes])

    def _repr_html_(self) -> str:
        caption = f"<b>{escape(self.title)}.</b> {escape(' '.join(self.notes))}"
        return (
            f'<figure class="tex2jax_ignore mathjax_ignore">{self.to_html()}'
            f"<figcaption>{caption}</figcaption></figure>"
        )


def combine(title: str, views: Sequence[View], columns: int = 1) -> View:
    """Combine views into the panels of one figure.

    Parameters
    ----------
    title : str
        The title of the whole.
    views : sequence of View
        The panels, in reading order.
    columns : int, default=1
        The number of panels side by side.

    Returns
    -------
    View
        Its table stacks the views' tables, with their titles in a first column `panel`.
    """
    if not views or columns < 1:
        raise InputError(
            f"views must not be empty and columns must be at least 1; got {len(views)} views "
            f"and columns={columns!r}"
        )
    tables = [
        view.table.reset_index(drop=not any(view.table.index.names)).assign(panel=view.title)
        for view in views
    ]
    table = pd.concat(tables, ignore_index=True)
    subplots = [Subplot(view.title, view.table, view.plot_function) for view in views]
    return View(
        title,
        table[["panel", *table.columns.drop("panel")]],
        partial(plot_combination, subplots=subplots, column_count=columns),
        tuple(dict.fromkeys(note for view in views for note in view.notes)),
    )


def _generate_id_prefix() -> str:
    return f"figure-{uuid4().hex[:12]}"
