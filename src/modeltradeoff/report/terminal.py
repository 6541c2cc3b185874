"""Text and tables that fit a terminal."""

import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import zip_longest

TERMINAL_WIDTH = 80
_COLUMN_GAP = "  "
# Follows each character that takes two columns, so that a string's length is its width.
_FILLER = "\0"


def wrap_text(text: str, prefix: str = "") -> str:
    """Return `text` in lines that fit a terminal, without control characters from users' names."""
    lines = _split_lines(_to_columns(text), TERMINAL_WIDTH - len(prefix))
    return prefix + f"\n{' ' * len(prefix)}".join(lines).replace(_FILLER, "")


def format_text_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Return a table that fits a terminal: with wrapped cells or, failing that, row by row.

    >>> print(format_text_table(["Model", "Accuracy"], [["A", "91%"]]))
    Model  Accuracy
    -----  --------
    A      91%
    """
    first_row, *other_rows = ([_to_columns(cell) for cell in row] for row in [header, *rows])
    widths = _fit_column_widths(first_row, other_rows)
    if widths is None:
        records = (zip(header, row, strict=True) for row in rows)
        return "\n\n".join(
            "\n".join(wrap_text(f"{name}: {cell}") for name, cell in record if cell)
            for record in records
        )
    lines = []
    for row in [first_row, ["-" * width for width in widths], *other_rows]:
        for cells in zip_longest(*map(_split_lines, row, widths, strict=True), fillvalue=""):
            lines.append(_COLUMN_GAP.join(map(str.ljust, cells, widths, strict=True)).rstrip())
    return "\n".join(lines).replace(_FILLER, "")


def _to_columns(text: str) -> str:
    """Return printable text with one character for each column of the terminal."""
    printable = (character if character.isprintable() else " " for character in text)
    return "".join(
        character + _FILLER if unicodedata.east_asian_width(character) in ("W", "F") else character
        for character in printable
    )


def _split_lines(text: str, width: int) -> list[str]:
    return textwrap.wrap(text, width, break_on_hyphens=False)


def _fit_column_widths(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[int] | None:
    """Return widths that break no word, or None if the columns cannot fit side by side."""
    columns = list(zip(header, *rows, strict=True))
    min_widths = [max(map(len, " ".join(column).split()), default=1) for column in columns]
    available_width = TERMINAL_WIDTH - len(_COLUMN_GAP) * (len(columns) - 1)
    if sum(min_widths) > available_width:
        return None
    widths = min_widths
    # A wrapped header costs one line, and a wrapped cell one for each row, so cells come first.
    for first_row in (1, 0):
        targets = [max(map(len, column[first_row:]), default=0) for column in columns]
        for index in sorted(range(len(columns)), key=lambda i: targets[i] - widths[i]):
            widths[index] += min(
                max(targets[index] - widths[index], 0), available_width - sum(widths)
            )
    return widths
