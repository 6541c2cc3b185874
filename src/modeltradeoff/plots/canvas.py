"""A region that plot functions fill from top to bottom. Lengths are in points.

Positions follow from measured text, so a figure is drawn once and needs no layout engine.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from modeltradeoff.plots.text import measure_height, wrap_text
from modeltradeoff.plots.theme import DEFAULT_WIDTH, INK, MAX_WIDTH

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import FigureBase
    from matplotlib.transforms import Transform

PADDING = 4.0
# Bold text is this much wider than regular text.
_BOLD_WIDTH_FACTOR = 1.16


@dataclass(frozen=True)
class Placement:
    """An axes and its rectangle, measured from the top left corner of the canvas."""

    ax: Axes
    left: float
    top: float
    width: float
    height: float


class Canvas:
    """Collects the axes of a figure, and positions them once its size is known.

    Parameters
    ----------
    figure : Figure or SubFigure
        Where the axes are created.
    width : float
        The initial width.
    max_width : float
        The limit for `require_width`.
    host : Axes or None
        An existing axes, to use for a plot that has only one.
    height_scale : float
        A factor for the height of every panel.
    font_scale : float
        The factor by which the finished figure's text will be enlarged.
    """

    def __init__(
        self,
        figure: FigureBase,
        width: float = DEFAULT_WIDTH,
        *,
        max_width: float = MAX_WIDTH,
        host: Axes | None = None,
        height_scale: float = 1.0,
        font_scale: float = 1.0,
    ) -> None:
        self.figure = figure
        self.width = width
        self.max_width = max_width
        self.host = host
        self.height_scale = height_scale
        self.font_scale = font_scale
        self.height = 0.0
        self.placements: list[Placement] = []

    def require_width(self, width: float) -> None:
        """Widen the canvas to `width`, within `max_width`. Call it before adding anything."""
        self.width = max(self.width, min(width, self.max_width))

    def add_axes(self, left: float, top: float, width: float, height: float) -> Axes:
        """Return an axes that will have this rectangle."""
        ax = self.host or self.figure.add_axes((0, 0, 1, 1))
        self.placements.append(Placement(ax, left, top, width, height))
        return ax

    def add_drawing(self, height: float) -> Axes:
        """Append an invisible axes of the full width, whose data are points from its top left."""
        ax = self.add_axes(0, self.height, self.width, height)
        ax.set_axis_off()
        ax.set(xlim=(0, self.width), ylim=(height, 0))
        self.height += height
        return ax

    def add_text(self, text: str, *, is_bold: bool = False, color: str = INK) -> None:
        """Append a wrapped paragraph."""
        max_width = (self.width - 2 * PADDING) / (_BOLD_WIDTH_FACTOR if is_bold else 1)
        wrapped = wrap_text(text, max_width)
        ax = self.add_drawing(measure_height(wrapped) + 2 * PADDING)
        weight = "bold" if is_bold else "normal"
        ax.text(PADDING, PADDING, wrapped, va="top", weight=weight, color=color)

    def create_child(self, width: float) -> Self:
        """Return an empty canvas in the same figure, to be positioned by `insert_child`."""
        return type(self)(
            self.figure,
            width,
            max_width=self.max_width,
            height_scale=self.height_scale,
            font_scale=self.font_scale,
        )

    def insert_child(self, child: Canvas, left: float, top: float) -> None:
        """Position a finished child, and grow to contain it."""
        for placement in child.placements:
            moved = replace(placement, left=placement.left + left, top=placement.top + top)
            self.placements.append(moved)
        self.width = max(self.width, left + child.width)
        self.height = max(self.height, top + child.height)

    def get_offset_transform(self, ax: Axes, x: float, y: float) -> Transform:
        """Return a transform from points to the display, with its origin at axes fraction x, y."""
        from matplotlib.transforms import Affine2D, ScaledTranslation

        to_display = Affine2D().scale(self.font_scale / 72) + self.figure.dpi_scale_trans
        return to_display + ScaledTranslation(x, y, ax.transAxes)

    def position_axes(self) -> None:
        """Move each axes to its rectangle, with the canvas stretched over the whole figure."""
        for item in self.placements:
            bottom = 1 - (item.top + item.height) / self.height
            size = item.width / self.width, item.height / self.height
            item.ax.set_position((item.left / self.width, bottom, *size))
