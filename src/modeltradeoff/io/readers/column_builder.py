"""Accumulate one column of a text table from consecutive chunks."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from modeltradeoff.io.readers.cells import Cells, TextCells
from modeltradeoff.io.readers.number_inference import (
    MAX_EXACT_INTEGER,
    MISSING_NUMBERS,
    parse_numbers,
)

# With fewer distinct values, numbers may be codes, and are cheap to hold as text.
_MIN_DISTINCT_NUMBERS = 100
_SAMPLE_SIZE = 1000


class ColumnBuilder:
    """Parses a column as it arrives while it holds many plain numbers, and otherwise keeps text.

    Parameters
    ----------
    name : str
        The column's header, which a repeated header line also puts among its cells.
    is_text : bool
        Whether the column must stay text.
    """

    def __init__(self, name: str, is_text: bool) -> None:
        self._missing_values = pa.array([name, *MISSING_NUMBERS])
        self._is_first_chunk = not is_text
        self._has_missing_values = False
        self._number_type: pa.DataType | None = None
        # A bytearray grows in place, whereas concatenating chunks would double the memory.
        self._numbers = bytearray()
        self._text_chunks: list[pa.DictionaryArray] = []

    def append_chunk(self, chunk: pa.Array) -> None:
        """Append the text of the next rows."""
        if self._is_first_chunk:
            self._number_type = self._infer_number_type(chunk)
            self._is_first_chunk = False
        if self._number_type is not None:
            numbers = self._parse_chunk(chunk)
            if numbers is not None:
                self._numbers += numbers.data
                return
            self._convert_to_text()
        self._text_chunks.append(chunk.dictionary_encode())

    def build_cells(self) -> Cells:
        """Return the whole column, and release the chunks."""
        if self._number_type is None:
            chunks, self._text_chunks = self._text_chunks, []
            return TextCells.from_chunks(chunks)
        numbers = np.frombuffer(self._numbers, np.float64)
        if self._number_type == pa.int64() and not np.isnan(numbers).any():
            integers = numbers.view(np.int64)
            integers[:] = numbers
            return integers
        return numbers

    def _infer_number_type(self, chunk: pa.Array) -> pa.DataType | None:
        values = chunk[:_SAMPLE_SIZE].unique()
        if len(values) < _MIN_DISTINCT_NUMBERS:
            return None
        readings = parse_numbers(self._mask_missing(values))
        if list(readings) == [""]:
            return pa.int64()
        return pa.float64() if list(readings) == ["."] else None

    def _mask_missing(self, chunk: pa.Array) -> pa.Array:
        trimmed = pc.utf8_trim_whitespace(chunk)
        return pc.if_else(pc.is_in(trimmed, self._missing_values), None, trimmed)

    def _parse_chunk(self, chunk: pa.Array) -> np.ndarray | None:
        """Return the chunk as floats, or None if that would lose anything."""
        try:
            text = self._mask_missing(chunk) if self._has_missing_values else chunk
            parsed = text.cast(self._number_type)
        except pa.ArrowInvalid:
            if self._has_missing_values:
                return None
            self._has_missing_values = True
            return self._parse_chunk(chunk)
        numbers = parsed.to_numpy(zero_copy_only=False).astype(np.float64, copy=False)
        if self._number_type == pa.int64():
            is_padded = pc.and_(pc.starts_with(text, "0"), pc.not_equal(text, "0"))
            if pc.any(is_padded).as_py() or (np.abs(numbers) >= MAX_EXACT_INTEGER).any():
                return None
        return numbers

    def _convert_to_text(self) -> None:
        numbers = pa.array(np.frombuffer(self._numbers, np.float64), from_pandas=True)
        text = numbers.cast(self._number_type).cast(pa.string()).fill_null("")
        self._text_chunks = [text.dictionary_encode()]
        self._numbers = bytearray()
        self._number_type = None
