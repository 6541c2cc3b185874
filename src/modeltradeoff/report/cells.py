"""The text and the alignment of a table's cells."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.metrics.base import format_number

MISSING_CELL = "–"
_NUMBER = re.compile(r"[-+]?[\d,.]+%?|–|")
_DIGIT = re.compile(r"\d")
# A longer word may be broken anywhere, so that it cannot widen a table beyond the page.
_MAX_WORD_LENGTH = 14
# Short labels and numbers stay on one line if the table then fits a printed page. All of these
# lengths are in characters.
_MAX_SHORT_CELL_LENGTH = 26
_PADDING_LENGTH = 2
_PAGE_LENGTH = 92


@dataclass(frozen=True)
class Column:
    """A column's heading, and the CSS classes of its cells."""

    name: str
    style: str


def format_cells(frame: pd.DataFrame, formats: Mapping[str, str]) -> list[list[str]]:
    """Return the header and then each row as text. A named index holds ids, shown as they are."""
    header = list(map(str, frame.columns))
    specifications = [formats.get(name) for name in frame.columns]
    rows = [
        list(map(format_cell, row, specifications, strict=True))
        for row in frame.itertuples(index=False, name=None)
    ]
    if not any(frame.index.names):
        return [header, *rows]
    labels = zip(*map(frame.index.get_level_values, range(frame.index.nlevels)), strict=True)
    rows = [[*map(str, label), *row] for label, row in zip(labels, rows, strict=True)]
    return [[*(str(name or "") for name in frame.index.names), *header], *rows]


def format_cell(value: Any, specification: str | None = None) -> str:
    """Return a value as text, by `specification` or else to four significant digits.

    >>> [format_cell(value) for value in (2024, 52000, 0.5, 1198551719.3, None, True)]
    ['2024', '52,000', '0.5', '1.199 billion', '–', 'yes']
    """
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return MISSING_CELL
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, int | float | np.number):
        return str(value)
    if specification:
        return format(value, specification)
    is_large = abs(float(value)) >= 10_000
    if isinstance(value, int | np.integer):
        # A year has no separator.
        return f"{value:,}" if is_large else str(value)
    return format_number(float(value), 4) if is_large else f"{value:.4g}"


def describe_columns(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[Column]:
    """Return each column with the style that its text needs."""
    columns = list(zip(header, *rows, strict=True))
    longest_words = [max(map(len, " ".join(texts).split()), default=0) for texts in columns]
    longest_cells = [max(map(len, texts[1:]), default=0) for texts in columns]
    is_short = [
        length <= _MAX_SHORT_CELL_LENGTH and (index == 0 or bool(_DIGIT.search("".join(texts[1:]))))
        for index, (length, texts) in enumerate(zip(longest_cells, columns, strict=True))
    ]
    unwrapped_length = sum(
        max(min(word, _MAX_WORD_LENGTH), cell if short else 0) + _PADDING_LENGTH
        for word, cell, short in zip(longest_words, longest_cells, is_short, strict=True)
    )
    descriptions = []
    for (name, *cells), word, short in zip(columns, longest_words, is_short, strict=True):
        styles = ["number" if all(map(_NUMBER.fullmatch, cells)) else "words"]
        if short and unwrapped_length <= _PAGE_LENGTH:
            styles.append("short")
        if word > _MAX_WORD_LENGTH:
            styles.append("long")
        descriptions.append(Column(name, " ".join(styles)))
    return descriptions
