"""Run a plot function, and convert the figure to a file's content."""

import warnings
from collections.abc import Callable
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.plots.canvas import Canvas
from modeltradeoff.plots.text import has_wide_characters
from modeltradeoff.plots.theme import use_theme

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure, FigureBase

type PlotFunction = Callable[[pd.DataFrame, Canvas], None]

_MIN_HEIGHT_SCALE = 0.2
# Without a date, the same figure always gives the same bytes.
_METADATA: dict[str, dict[str, Any]] = {
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
}


def render_figure(
    plot_function: PlotFunction,
    table: pd.DataFrame,
    *,
    size: tuple[float, float] | None = None,
    font_scale: float = 1.0,
) -> Figure:
    """Draw on a new figure of `size` inches or, by default, of the size that the plot needs."""
    from matplotlib.text import Text

    with use_theme():
        figure = create_figure()
        if size is None:
            canvas = Canvas(figure, font_scale=font_scale)
            plot_function(table, canvas)
            size = canvas.width * font_scale / 72, canvas.height * font_scale / 72
            canvas.position_axes()
        else:
            width, height = (length * 72 / font_scale for length in size)
            _fill_region(plot_function, table, figure, width, height, font_scale)
        figure.set_size_inches(size)
        if font_scale != 1:
            for text in figure.findobj(Text):
                text.set_fontsize(text.get_fontsize() * font_scale)
    return figure


def render_on_axes(plot_function: PlotFunction, table: pd.DataFrame, ax: Axes) -> Figure:
    """Draw on `ax`. A plot of several panels replaces `ax` with a subfigure."""
    figure = ax.get_figure(root=True)
    with use_theme():
        trial = Canvas(create_figure())
        plot_function(table, trial)
        if len(trial.placements) == 1:
            margins = trial.width - trial.placements[0].width
            width = ax.bbox.width * 72 / figure.dpi + margins
            plot_function(table, Canvas(ax.figure, width, max_width=width, host=ax))
            return figure
        if ax.get_subplotspec() is None:
            raise InputError("ax must be a subplot, because this view has several panels")
        subfigure = ax.figure.add_subfigure(ax.get_subplotspec())
        ax.remove()
        width, height = subfigure.bbox.size * 72 / figure.dpi
        _fill_region(plot_function, table, subfigure, width, height, 1.0)
    return figure


def create_figure() -> Figure:
    """Return an empty figure that pyplot does not manage, so that it needs no closing."""
    from modeltradeoff.plots.notebook_figure import NotebookFigure

    return NotebookFigure(layout="none")


def to_bytes(figure: Figure, format: str = "png", dpi: float = 200) -> bytes:
    """Return the content of an image file in `format`, such as "png", "pdf" or "svg"."""
    from matplotlib import rcParams
    from matplotlib.text import Text

    supported_formats = figure.canvas.get_supported_filetypes()
    if format not in supported_formats:
        raise InputError(f"format must be one of {', '.join(supported_formats)}; got {format!r}")
    buffer = BytesIO()
    with use_theme(), warnings.catch_warnings():
        if format == "svg":
            # An SVG holds characters and not glyphs, so the viewer's fonts draw them.
            warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from font")
        if format == "pdf" and any(has_wide_characters(t.get_text()) for t in figure.findobj(Text)):
            # Fonts with these glyphs are mostly OpenType, which is not valid as a Type 42 font.
            rcParams["pdf.fonttype"] = 3
        figure.savefig(buffer, format=format, dpi=dpi, metadata=_METADATA.get(format))
    return buffer.getvalue()


def save_figure(figure: Figure, path: str | Path, dpi: float = 200) -> None:
    """Write the figure in the format that the suffix of `path` names, or else as a PNG."""
    path = Path(path)
    path.write_bytes(to_bytes(figure, path.suffix[1:].lower() or "png", dpi))


def _fill_region(
    plot_function: PlotFunction,
    table: pd.DataFrame,
    figure: FigureBase,
    width: float,
    height: float,
    font_scale: float,
) -> None:
    """Draw at a given size. Only the panels stretch, so that the text keeps its margins."""

    def draw_canvas(target: FigureBase, height_scale: float) -> Canvas:
        canvas = Canvas(
            target, width, max_width=width, height_scale=height_scale, font_scale=font_scale
        )
        plot_function(table, canvas)
        return canvas

    natural_height = draw_canvas(create_figure(), 1).height
    panel_height = draw_canvas(create_figure(), 2).height - natural_height
    height_scale = 1 + (height - natural_height) / panel_height if panel_height > 0 else 1
    draw_canvas(figure, max(height_scale, _MIN_HEIGHT_SCALE)).position_axes()
