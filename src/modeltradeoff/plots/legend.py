"""Legends that wrap to the width of the canvas."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from modeltradeoff.plots.text import measure_height, measure_width, wrap_text
from modeltradeoff.plots.theme import LINE_HEIGHT

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.transforms import Transform

_MARKER_WIDTH = 11.0
_LINE_WIDTH = 20.0
_ENTRY_GAP = 10.0
_LINE_GAP = 1.5


@dataclass(frozen=True)
class LegendEntry:
    """A label beside a marker or a line. Without a `color`, it is a label alone."""

    label: str
    color: str | None = None
    marker: str = "o"
    line_style: str = ""
    is_filled: bool = True

    @property
    def key_width(self) -> float:
        if self.color is None:
            return 0.0
        return _LINE_WIDTH if self.line_style else _MARKER_WIDTH


class Legend:
    """Entries laid out from left to right in lines of at most `max_width` points."""

    def __init__(self, entries: Sequence[LegendEntry], max_width: float) -> None:
        self._items: list[tuple[LegendEntry, str, float, float]] = []
        self.height = 0.0
        left = 0.0
        top = 0.0
        for entry in entries:
            text = wrap_text(entry.label, max_width - entry.key_width)
            width = entry.key_width + measure_width(text)
            if left and left + width > max_width:
                left = 0.0
                top = self.height
            self._items.append((entry, text, left, top))
            left += width + _ENTRY_GAP
            self.height = max(self.height, top + measure_height(text) + _LINE_GAP)

    def draw_entries(self, ax: Axes, transform: Transform, left: float, top: float) -> None:
        """Draw with the top left corner at `left`, `top` in the coordinates of `transform`."""
        from matplotlib.lines import Line2D

        for entry, text, entry_left, entry_top in self._items:
            x = left + entry_left
            y = top - entry_top
            ax.text(x + entry.key_width, y, text, transform=transform, va="top")
            if entry.color is None:
                continue
            xs = [x, x + 8, x + 16] if entry.line_style else [x + 4]
            key = Line2D(
                xs,
                [y - LINE_HEIGHT / 2 + 1] * len(xs),
                color=entry.color,
                linestyle=entry.line_style,
                linewidth=1.4,
                marker=entry.marker,
                markersize=6,
                markevery=[len(xs) // 2],
                markerfacecolor=entry.color if entry.is_filled else "none",
                transform=transform,
                clip_on=False,
            )
            ax.add_artist(key)
