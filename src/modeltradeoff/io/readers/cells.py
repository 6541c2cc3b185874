"""The cells of a text table before their types are known, and the header above them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import check_distinct_names, check_size
from modeltradeoff.io.readers.number_inference import MISSING_NUMBERS

HEAD_ROWS = 100
_MIN_ROWS_WITH_UNITS = 10
NO_ROWS_MESSAGE = "the file has no rows of data; give a table with a header and rows"
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")


@dataclass(frozen=True, eq=False)
class TextCells:
    """A column as its distinct trimmed `values` and each row's index in them.

    Types are inferred on the distinct values, which is fast for most columns that are not numbers.
    """

    values: pa.Array
    codes: np.ndarray

    @classmethod
    def from_chunks(cls, chunks: Sequence[pa.DictionaryArray]) -> Self:
        """Combine consecutive dictionary-encoded parts of a column."""
        column = pa.chunked_array(chunks).combine_chunks()
        # After ", " the parser takes quotes for content.
        unquoted = pc.replace_substring_regex(column.dictionary, r'^ +"(.*)" *$', r"\1")
        trimmed = pc.utf8_trim_whitespace(unquoted).dictionary_encode()
        return cls(trimmed.dictionary, trimmed.indices.to_numpy()[column.indices.to_numpy()])

    def find_rows(self, text: str) -> np.ndarray:
        """Return whether each row holds exactly `text`."""
        return self.codes == self.values.index(text).as_py()

    def take_rows(self, row_indices: np.ndarray) -> Self:
        """Return these rows, without the values that only other rows hold."""
        codes, value_indices = pd.factorize(self.codes[row_indices])
        return type(self)(self.values.take(value_indices), codes.astype(np.int32))


# A column of plain numbers is parsed as it is read, and has NaN for a missing value.
type Cells = TextCells | np.ndarray


@dataclass(frozen=True)
class Header:
    """The column `names`, with "" for an unnamed column, and the `row_index` of their row."""

    names: list[str]
    row_index: int
    notes: tuple[str, ...]


def find_header(rows: Sequence[Sequence[str]]) -> Header:
    """Find the header among a table's first rows, below any titles and comments."""
    rows = [[cell.strip() for cell in row] for row in rows]
    filled_counts = {index: sum(map(bool, row)) for index, row in enumerate(rows) if any(row)}
    if len(filled_counts) < 2:
        raise InputError(NO_ROWS_MESSAGE)
    indices = list(filled_counts)
    body_indices = indices[len(indices) // 2 :]
    body_count = median_low(filled_counts[index] for index in body_indices)
    # A header may leave one cell empty, above a column of row names.
    min_count = max(body_count - 1, min(body_count, 2))
    row_index = next(index for index in indices if filled_counts[index] >= min_count)
    for next_index in indices[indices.index(row_index) + 1 : -1]:
        is_comment = rows[row_index][0].startswith("#")
        is_shorter = filled_counts[row_index] < filled_counts[next_index]
        has_names = not _has_number(rows[next_index]) and _has_number(rows[indices[-1]])
        if not (is_comment or is_shorter) or not (has_names or rows[next_index][0][:1] == "#"):
            break
        if not is_comment and not has_names:
            break
        row_index = next_index

    names = [re.sub(r"^# +", "", rows[row_index][0]), *rows[row_index][1:]]
    if all(_NUMBER.fullmatch(name) for name in names if name):
        raise InputError("the first row must hold column names; got only numbers")
    notes = []
    if skipped_count := indices.index(row_index):
        notes.append(f"Title or comment lines above the header are skipped: {skipped_count}.")
    body = [rows[index] for index in indices if index > row_index]
    if _has_row_names(names, body):
        names = ["", *names]
        notes.append("The header has one name fewer than the rows, so they start with a row name.")
    _check_units_row(names, body)
    while not names[-1]:
        names.pop()
    width = median_low(map(len, body)) if body else 0
    check_size(0, len(names))
    check_distinct_names(pd.Index([name for name in names if name]))
    return Header(names + [""] * (width - len(names)), row_index, tuple(notes))


def name_columns(header: Header, columns: Sequence[Cells]) -> tuple[dict[str, Cells], list[str]]:
    """Return the columns by name without empty rows and repeated headers, and notes on those."""
    is_empty = _find_matching_rows(columns, [""] * len(columns))
    is_header = _find_matching_rows(columns, header.names) & ~is_empty
    row_indices = np.flatnonzero(~(is_empty | is_header))
    if not len(row_indices):
        raise InputError(NO_ROWS_MESSAGE)
    last_named_index = max(index for index, name in enumerate(header.names) if name)
    cells = {}
    for index, (name, column) in enumerate(zip(header.names, columns, strict=True)):
        if len(row_indices) < len(is_empty):
            column = take_cells(column, row_indices)
        if not name:
            is_filled = ~_find_matching_rows([column], [""])
            if not is_filled.any():
                continue
            if index > last_named_index:
                raise make_long_row_error(int(is_filled.argmax()) + 1)
        cells[name or f"Unnamed: {index}"] = column
    notes = []
    if is_header.any():
        notes.append(f"Lines that repeat the header are skipped: {is_header.sum():,}.")
    return cells, notes


def take_cells(column: Cells, row_indices: np.ndarray) -> Cells:
    """Return these rows of a column, which is overwritten if it holds numbers."""
    if isinstance(column, TextCells):
        return column.take_rows(row_indices)
    # In place, so that one empty line does not double the memory of a large table.
    column[: len(row_indices)] = column[row_indices]
    return column[: len(row_indices)]


def make_long_row_error(row_number: int) -> InputError:
    """Return the error for a row with a value to the right of the last named column."""
    return InputError(
        f"row {row_number:,} has more cells than the header has names; name the last column, or "
        "put quotes around text that holds the delimiter"
    )


def _has_number(row: Sequence[str]) -> bool:
    return any(_NUMBER.fullmatch(cell) for cell in row)


def _check_units_row(names: Sequence[str], body: Sequence[Sequence[str]]) -> None:
    """Refuse a first row that has no number, and has text in a column of numbers."""
    if len(body) < _MIN_ROWS_WITH_UNITS or _has_number(body[0]) or list(body[0]) == list(names):
        return
    for name, first, *others in zip(names, *body, strict=False):
        is_text = first not in MISSING_NUMBERS and not re.match(r"\W*\d", first)
        if is_text and all(map(_NUMBER.fullmatch, others)):
            raise InputError(
                f"row 1 has no numbers, but {first!r} above those of column {name!r}, as units or "
                "a second header would; remove that row"
            )


def _has_row_names(names: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Return whether the rows start with a name that has no header, as R's `write.table` does."""
    return (
        all(len(row) == len(names) + 1 for row in body)
        and any(row[-1] for row in body)
        and len({row[0] for row in body}) == len(body)
    )


def _find_matching_rows(columns: Sequence[Cells], texts: Sequence[str]) -> np.ndarray:
    """Return whether each row holds `texts`. A parsed column has NaN where it held no number."""
    is_match = np.array(True)
    for column, text in zip(columns, texts, strict=True):
        is_equal = column.find_rows(text) if isinstance(column, TextCells) else np.isnan(column)
        is_match = is_match & is_equal
        if not is_match.any():
            break
    return is_match
