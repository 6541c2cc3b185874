"""Measure, wrap and shorten labels without drawing them. Lengths are in points."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import accumulate, chain, takewhile
from typing import Any
from unicodedata import east_asian_width

from modeltradeoff.plots.theme import FONT, FONT_SIZE, LINE_HEIGHT

_ELLIPSIS = "…"
# Kerning and other renderers can make a text slightly wider than its characters' advances.
_WIDTH_FACTOR = 1.02
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")
# Inside a long word, break after a separator or before the capital of a camel-case part.
_WORD_PARTS = re.compile(r"(?<=[_\-/,=(])|(?<=[a-z])(?=[A-Z])")


def to_single_line(text: object) -> str:
    """Return `text` with a space in place of each control character."""
    return _CONTROL_CHARACTERS.sub(" ", str(text))


def measure_width(text: str) -> float:
    """Return the width of the longest line."""
    return max(sum(map(_measure_character, line)) for line in text.split("\n"))


def has_wide_characters(text: str) -> bool:
    """Return whether `text` has Chinese, Japanese or Korean characters."""
    return any(east_asian_width(character) in ("W", "F") for character in text)


def measure_height(text: str) -> float:
    """Return the height of all lines, or 0 for an empty text."""
    return LINE_HEIGHT * (text.count("\n") + 1) if text else 0.0


def wrap_text(text: str, max_width: float) -> str:
    """Insert line breaks so that no line is wider than `max_width`. Existing breaks are kept."""
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for piece in _split_into_pieces(to_single_line(paragraph), max_width):
            if line and measure_width((line + piece).rstrip()) > max_width:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line.rstrip())
    return "\n".join(lines)


def wrap_rule(rule: str, max_width: float) -> str:
    """Wrap the text of a rule, breaking between its conditions where possible."""
    lines: list[str] = []
    for condition in re.split(" (?=and )", to_single_line(rule)):
        if lines and measure_width(f"{lines[-1]} {condition}") <= max_width:
            lines[-1] += f" {condition}"
        else:
            lines.append(condition)
    return wrap_text("\n".join(lines), max_width)


def shorten_labels(labels: Iterable[object], max_width: float) -> list[str]:
    """Shorten labels to one line of `max_width`, so that different labels stay different.

    >>> shorten_labels(["GradientBoosting_depth_3_seed_0", "GradientBoosting_depth_5_seed_0"], 70)
    ['Gra…h_3_se…', 'Gra…h_5_se…']
    """
    texts = [to_single_line(label) for label in labels]
    shortened = {text: _elide_middle(text, max_width) for text in texts}
    for group in _find_collisions(shortened):
        shortened |= {text: _elide_around_difference(text, group, max_width) for text in group}
    for number, text in enumerate(chain.from_iterable(_find_collisions(shortened)), 1):
        suffix = f" #{number}"
        shortened[text] = _elide_middle(text, max_width - measure_width(suffix)) + suffix
    return [shortened[text] for text in texts]


def fit_labels(labels: Iterable[object], max_width: float, max_lines: int = 2) -> list[str]:
    """Wrap labels to `max_width`, and shorten those that would exceed `max_lines`."""
    texts = [to_single_line(label) for label in labels]
    if max_lines == 1:
        return shorten_labels(texts, max_width)
    fitted: list[str] = []
    for line_count in (max_lines, max_lines - 0.25, max_lines - 0.5, max_lines - 0.75, 1):
        shortened = shorten_labels(texts, line_count * max_width)
        fitted = [wrap_text(text, max_width) for text in shortened]
        if all(text.count("\n") < max_lines for text in fitted):
            break
    return fitted


@cache
def _load_font() -> Any:
    from matplotlib.font_manager import findfont
    from matplotlib.ft2font import FT2Font

    font = FT2Font(findfont(FONT))
    font.set_size(FONT_SIZE, 72)
    return font


@cache
def _measure_character(character: str) -> float:
    font = _load_font()
    if has_wide_characters(character) or not font.get_char_index(ord(character)):
        return _WIDTH_FACTOR * FONT_SIZE
    return _WIDTH_FACTOR * font.load_char(ord(character)).linearHoriAdvance / 2**16


def _split_into_pieces(text: str, max_width: float) -> list[str]:
    """Split into words, and words that are too wide into parts or else into characters."""
    pieces = []
    for word in re.findall(r"[^ ]+ *", text):
        parts = [word] if measure_width(word.rstrip()) <= max_width else _WORD_PARTS.split(word)
        for part in parts:
            pieces += [part] if measure_width(part.rstrip()) <= max_width else list(part)
    return pieces


def _take_prefix(text: str, max_width: float) -> str:
    widths = accumulate(map(_measure_character, text))
    return text[: sum(width <= max_width for width in widths)]


def _take_suffix(text: str, max_width: float) -> str:
    return _take_prefix(text[::-1], max_width)[::-1]


def _elide_middle(text: str, max_width: float) -> str:
    if measure_width(text) <= max_width:
        return text
    head = _take_prefix(text, 0.55 * (max_width - measure_width(_ELLIPSIS))).rstrip() + _ELLIPSIS
    return head + _take_suffix(text, max_width - measure_width(head)).lstrip()


def _elide_around_difference(text: str, group: list[str], max_width: float) -> str:
    """Keep the start of `text`, and the part where it first differs from the others in `group`."""
    if measure_width(text) <= max_width:
        return text
    columns = zip(*group, strict=False)
    difference_index = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
    context = _take_suffix(text[:difference_index], 0.2 * max_width)
    head = _take_prefix(text[: difference_index - len(context)], 0.25 * max_width)
    start = head + _ELLIPSIS + context
    return start + _take_distinct_part(text[difference_index:], max_width - measure_width(start))


def _take_distinct_part(text: str, max_width: float) -> str:
    if measure_width(text) <= max_width:
        return text
    return _take_prefix(text, max_width - measure_width(_ELLIPSIS)) + _ELLIPSIS


def _find_collisions(shortened: dict[str, str]) -> list[list[str]]:
    """Return each group of different texts that have the same shortened form."""
    groups = defaultdict(list)
    for text, short_text in shortened.items():
        groups[short_text].append(text)
    return [group for group in groups.values() if len(group) > 1]
