"""The colors, fonts and sizes that all figures share. Lengths are in points."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import numpy as np

# Okabe and Ito's colors, which stay distinct under the common kinds of color blindness.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
RED = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
YELLOW = "#F0E442"
INK = "#222222"
DARK_GRAY = "#555555"
GRAY = "#8C8C8C"
LIGHT_GRAY = "#E6E6E6"
WHITE = "#FFFFFF"
_BROWN = "#6B2400"
_NAVY = "#1B1464"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, GRAY, YELLOW, INK, _BROWN, _NAVY, LIGHT_GRAY)
SEQUENTIAL_COLORS = ("#DFEEF9", SKY, BLUE, "#06294A")
DIVERGING_COLORS = (BLUE, WHITE, RED)
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
LINE_STYLES = ("-", "--", "-.")
STATUS_COLORS = {"best": INK, "tied": GREEN, "undecided": ORANGE, "worse": GRAY}
KIND_COLORS = {
    "standard": BLUE,
    "interpretable": ORANGE,
    "model": BLUE,
    "truth": INK,
    "baseline": GRAY,
}

FONT = "DejaVu Sans"
FONT_SIZE = 9
LINE_HEIGHT = 12.0
MIN_FONT_SIZE = 8
# 4.2 inches: scaled to a phone 390 pixels wide, the text is still 8 points high.
DEFAULT_WIDTH = 302.0
# 6.7 inches: the text block of an A4 page.
MAX_WIDTH = 482.0

_FALLBACK_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Hiragino Sans GB",
    "Microsoft YaHei",
    "WenQuanYi Zen Hei",
    "Arial Unicode MS",
    "Droid Sans Fallback",
)
_RC_PARAMS = {
    "text.parse_math": False,
    "text.usetex": False,
    "text.color": INK,
    "text.hinting": "no_hinting",
    "font.size": FONT_SIZE,
    "figure.facecolor": WHITE,
    "axes.facecolor": "none",
    "axes.edgecolor": DARK_GRAY,
    "axes.linewidth": 0.7,
    "axes.grid": False,
    "grid.color": LIGHT_GRAY,
    "grid.linewidth": 0.6,
    "savefig.bbox": None,
    "svg.fonttype": "none",
    "svg.image_inline": True,
    "svg.hashsalt": "modeltradeoff",
    "pdf.fonttype": 42,
}


def use_theme() -> AbstractContextManager[None]:
    """Return a context in which matplotlib has the theme's settings."""
    from matplotlib import rc_context

    return rc_context({**_RC_PARAMS, "font.family": find_font_families()})


def get_text_style() -> dict[str, Any]:
    """Return the theme's text properties, for artists that were created outside `use_theme`."""
    return {
        "fontsize": FONT_SIZE,
        "fontfamily": find_font_families(),
        "color": INK,
        "parse_math": False,
        "usetex": False,
    }


@cache
def find_font_families() -> list[str]:
    """Return the main font, then an installed one with Chinese, Japanese and Korean glyphs."""
    from matplotlib.font_manager import fontManager

    installed = set(fontManager.get_font_names())
    return [FONT, *[name for name in _FALLBACK_FONTS if name in installed][:1]]


def get_joint_color(a: int, b: int, class_count: int = 2) -> str:
    """Return the color of the joint label in which two models predict class indices `a` and `b`.

    It is warm where `b` is higher, blue where `a` is, and from gray to green where they are equal.

    >>> get_joint_color(0, 1) == RED and get_joint_color(1, 0) == BLUE
    True
    """
    low, high = sorted((int(a), int(b)))
    if low == high:
        return interpolate_color([GRAY, GREEN], low / max(class_count - 1, 1))
    rank = high * (high - 1) // 2 + low
    pair_count = class_count * (class_count - 1) // 2
    colors = [RED, _BROWN, ORANGE] if b > a else [BLUE, _NAVY, SKY]
    return interpolate_color(colors, rank / max(pair_count - 1, 1))


def interpolate_color(colors: Sequence[str], fraction: float) -> str:
    """Return the color at `fraction`, from 0 to 1, of a gradient through hexadecimal `colors`."""
    channels = np.array([list(bytes.fromhex(color[1:])) for color in colors]).T
    stops = np.linspace(0, 1, len(colors))
    return "#" + "".join(f"{round(np.interp(fraction, stops, values)):02X}" for values in channels)
