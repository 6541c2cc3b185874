"""An axis's limits, label and ticks, chosen before drawing so that its margins are known."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from modeltradeoff.plots.text import fit_labels, measure_width, wrap_text
from modeltradeoff.plots.theme import LINE_HEIGHT

# By the number of lines that fit between two ticks.
_ROTATED_LABEL_WIDTHS = {1: 100.0, 2: 64.0}
_MIN_TICK_GAP = 8.0
_MAGNITUDE_SUFFIXES = ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k"))


@dataclass(frozen=True)
class Axis:
    """One axis of a panel.

    Attributes
    ----------
    limits : tuple of float
        The values at its left and right ends, or at its bottom and top.
    label : str
        What it measures, with the unit.
    is_percent : bool
        Whether ticks show fractions as percentages.
    categories : mapping from float to str, or None
        Fixed ticks, in place of round numbers.
    """

    limits: tuple[float, float]
    label: str = ""
    is_percent: bool = False
    categories: Mapping[float, str] | None = None


@dataclass(frozen=True)
class Ticks:
    """Tick labels by position, and the space that they need across the axis."""

    labels: Mapping[float, str]
    extent: float
    is_rotated: bool = False


def build_numeric_axis(
    label: str, *values: ArrayLike, is_percent: bool = False, padding: float = 0.05
) -> Axis:
    """Return an axis that covers all finite `values`, with a fraction of `padding` at each end."""
    numbers = np.concatenate([np.ravel(np.asarray(part, dtype=float)) for part in values])
    finite = numbers[np.isfinite(numbers)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 1.0)
    is_constant = high - low <= 1e-9 * max(abs(low), abs(high))
    margin = (0.05 * abs(high) or 0.05) if is_constant else padding * (high - low)
    return Axis((float(low - margin), float(high + margin)), label, is_percent)


def build_category_axis(names: Sequence[object], label: str = "") -> Axis:
    """Return a horizontal axis with `names` at 0, 1, 2 and so on."""
    return Axis((-0.5, len(names) - 0.5), label, categories=dict(enumerate(map(str, names))))


def build_row_axis(labels: Sequence[str], label: str = "") -> Axis:
    """Return a vertical axis with fitted `labels` at 0, 1, 2 and so on, from the top."""
    return Axis((max(len(labels), 1) - 0.5, -0.5), label, categories=dict(enumerate(labels)))


def choose_vertical_ticks(axis: Axis, length: float) -> Ticks:
    """Return the ticks of a vertical axis that is `length` points long."""
    labels = axis.categories
    if labels is None:
        labels = _find_round_ticks(axis, int(np.clip(length // (2.5 * LINE_HEIGHT), 2, 6)))
    return Ticks(labels, max(map(measure_width, labels.values()), default=0))


def choose_horizontal_ticks(axis: Axis, length: float, max_overhang: float) -> Ticks:
    """Return ticks whose labels neither overlap nor pass an end by more than `max_overhang`."""
    if axis.categories is not None:
        return _fit_categories(axis.categories, length, abs(axis.limits[1] - axis.limits[0]))
    low, high = axis.limits
    for interval_count in range(int(np.clip(length // 36, 3, 6)), 0, -1):
        spans = {}
        labels = _find_round_ticks(axis, interval_count)
        for value, label in labels.items():
            center = (value - low) / (high - low) * length
            half_width = measure_width(label) / 2
            if half_width - max_overhang <= center <= length + max_overhang - half_width:
                spans[value] = center - half_width, center + half_width
        if all(right[0] - left[1] >= _MIN_TICK_GAP for left, right in pairwise(spans.values())):
            return Ticks({value: labels[value] for value in spans}, LINE_HEIGHT)
    return Ticks({value: labels[value] for value in list(spans)[:1]}, LINE_HEIGHT)


def format_number(value: float, digits: int = 3) -> str:
    """Format `value` with `digits` significant digits, and a suffix for large magnitudes.

    >>> format_number(1198551719.3), format_number(-0.012345), format_number(1234.5)
    ('1.2B', '−0.0123', '1,230')
    """
    rounded = float(f"{value:.{digits}g}")
    return _format_scaled(rounded, abs(rounded))


def _format_scaled(value: float, magnitude: float) -> str:
    suffixes = _MAGNITUDE_SUFFIXES if 1e4 <= magnitude < 1e15 and value else ()
    unit, suffix = next((pair for pair in suffixes if magnitude >= pair[0]), (1, ""))
    return f"{value / unit + 0.0:,.10g}{suffix}".replace("-", "−")


def _find_round_ticks(axis: Axis, interval_count: int) -> dict[float, str]:
    from matplotlib.ticker import MaxNLocator

    low, high = sorted(axis.limits)
    tolerance = 1e-9 * (high - low)
    candidates = MaxNLocator(interval_count, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    candidates[np.abs(candidates) < tolerance] = 0
    values = [value for value in candidates if low - tolerance <= value <= high + tolerance]
    if axis.is_percent:
        return {value: _format_scaled(100 * value, 0) + "%" for value in values}
    return {value: _format_scaled(value, max(abs(low), abs(high))) for value in values}


def _fit_categories(categories: Mapping[float, str], length: float, span: float) -> Ticks:
    """Keep the labels horizontal if their words fit, and rotate them otherwise."""
    if not categories:
        return Ticks({}, 0)
    spacing = length / span * min(np.diff(list(categories)), default=span)
    spacing = min(spacing, length / len(categories))
    words = [word for label in categories.values() for word in label.split()]
    wrapped = [wrap_text(label, max(spacing - 3, 1)) for label in categories.values()]
    line_count = max(label.count("\n") + 1 for label in wrapped)
    words_fit = max(map(measure_width, words), default=0) <= spacing - 3
    if spacing >= 60 or (words_fit and line_count <= 3):
        labels = fit_labels(categories.values(), spacing - 3, max_lines=4)
        height = LINE_HEIGHT * max(label.count("\n") + 1 for label in labels)
        return Ticks(dict(zip(categories, labels, strict=True)), height)
    max_lines = 2 if spacing >= 2.2 * LINE_HEIGHT else 1
    labels = fit_labels(categories.values(), _ROTATED_LABEL_WIDTHS[max_lines], max_lines)
    step = int(np.ceil(LINE_HEIGHT / spacing - 0.05))
    rotated = dict(list(zip(categories, labels, strict=True))[::step])
    return Ticks(rotated, max(map(measure_width, labels)), is_rotated=True)
