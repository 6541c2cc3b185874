"""Read CSV and other delimited text in batches, so that its text is never all in memory."""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import check_size
from modeltradeoff.io.readers.cells import (
    HEAD_ROWS,
    Cells,
    Header,
    TextCells,
    find_header,
    make_long_row_error,
    take_cells,
)
from modeltradeoff.io.readers.column_builder import ColumnBuilder

_BLOCK_BYTES = 4 << 20
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ENCODING_SAMPLE_BYTES = 32 << 20
_DIALECT_SAMPLE_CHARACTERS = 20_000


@dataclass(frozen=True)
class TextLayout:
    """How a delimited file is written. The data starts after `skipped_line_count` lines."""

    encoding: str
    dialect: type[csv.Dialect]
    header: Header
    skipped_line_count: int


def detect_layout(path: Path) -> TextLayout:
    """Detect the encoding, the dialect and the header of a delimited file."""
    encoding = _detect_encoding(path)
    try:
        with path.open(encoding=encoding.replace("utf_8", "utf_8_sig"), newline="") as file:
            dialect = _detect_dialect("".join(file.readlines(_DIALECT_SAMPLE_CHARACTERS)))
            file.seek(0)
            reader = csv.reader(file, dialect)
            records = [(row, reader.line_num) for row in islice(reader, HEAD_ROWS)]
    except (csv.Error, UnicodeError) as error:
        raise _make_parse_error(error) from error
    header = find_header([row for row, _ in records])
    return TextLayout(encoding, dialect, header, records[header.row_index][1])


def read_delimited(
    path: Path,
    layout: TextLayout,
    is_text: Callable[[str], bool],
    progress: Callable[[float], None],
) -> list[Cells]:
    """Return the cells below the header, with every record of the file as a row.

    Parameters
    ----------
    path : Path
        The uncompressed file.
    layout : TextLayout
        The result of `detect_layout`.
    is_text : callable
        Whether the column with a given name must not be parsed as numbers.
    progress : callable
        Called with the fraction of the file that has been read.
    """
    names = layout.header.names
    builders = [ColumnBuilder(name, is_text(name)) for name in names]
    ragged_rows: dict[int, str] = {}
    row_count = 0
    file_size = path.stat().st_size
    try:
        for batch_count, batch in enumerate(_read_batches(path, layout, ragged_rows), start=1):
            row_count += batch.num_rows
            check_size(row_count + len(ragged_rows), len(names))
            for builder, chunk in zip(builders, batch.columns, strict=True):
                builder.append_chunk(chunk)
            progress(min(batch_count * _BLOCK_BYTES / file_size, 1))
        padded_rows = [
            _pad_row(row, index, len(names))
            for index, text in ragged_rows.items()
            for row in csv.reader([text], layout.dialect)
        ]
    except (pa.ArrowInvalid, csv.Error, UnicodeError) as error:
        raise _make_parse_error(error) from error

    for builder, texts in zip(builders, zip(*padded_rows, strict=True), strict=False):
        builder.append_chunk(pa.array(texts, pa.string()))
    columns = [builder.build_cells() for builder in builders]
    if ragged_rows:
        is_ragged = np.zeros(row_count + len(ragged_rows), bool)
        is_ragged[list(ragged_rows)] = True
        file_order = np.argsort(np.argsort(is_ragged, kind="stable"))
        columns = [take_cells(column, file_order) for column in columns]
    _check_stray_quotes(columns, layout)
    return columns


def _detect_encoding(path: Path) -> str:
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        # Ending before a line feed splits no character.
        sample = file.read(_ENCODING_SAMPLE_BYTES) + file.readline().removesuffix(b"\n")
    matches = from_bytes(sample, threshold=1, cp_isolation=_ENCODINGS)
    if not matches:
        raise InputError("the file must be text in UTF-8, UTF-16 or Windows-1252; save it as CSV")
    # Almost any UTF-8 is also valid Windows-1252, so the order decides and not the score.
    return min((match.encoding for match in matches), key=_ENCODINGS.index)


def _detect_dialect(sample: str) -> type[csv.Dialect]:
    from clevercsv import Detector

    if "\0" in sample:
        raise InputError("the file must be text or have a known format's suffix; got a NUL byte")
    result = Detector().detect(sample, delimiters=",;\t| ")
    if result is None:
        raise InputError("the delimiter is ambiguous; save the file as comma-separated values")
    detected = result

    class DetectedDialect(csv.excel):
        delimiter = detected.delimiter or ","
        # A sample without quotes says nothing about the rest of the file.
        quotechar = detected.quotechar or (None if '"' in sample else '"')
        quoting = csv.QUOTE_MINIMAL if quotechar else csv.QUOTE_NONE
        escapechar = "\\" if detected.escapechar == "\\" else None
        skipinitialspace = delimiter != " "

    return DetectedDialect


def _read_batches(
    path: Path, layout: TextLayout, ragged_rows: dict[int, str]
) -> Iterator[pa.RecordBatch]:
    """Yield the rows of the header's width, and add the others to `ragged_rows` by row index."""

    def store_ragged_row(row: arrow_csv.InvalidRow) -> str:
        ragged_rows[row.number - layout.skipped_line_count - 1] = row.text
        return "skip"

    names = [str(index) for index in range(len(layout.header.names))]
    read_options = arrow_csv.ReadOptions(
        use_threads=False,  # row numbers are unknown to a parallel reader
        block_size=_BLOCK_BYTES,
        skip_rows=layout.skipped_line_count,
        column_names=names,
        encoding=layout.encoding,
    )
    parse_options = arrow_csv.ParseOptions(
        delimiter=layout.dialect.delimiter,
        quote_char=layout.dialect.quotechar or False,
        escape_char=layout.dialect.escapechar or False,
        newlines_in_values=True,
        ignore_empty_lines=False,
        invalid_row_handler=store_ragged_row,
    )
    convert_options = arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()))
    with (
        pa.OSFile(str(path)) as file,
        arrow_csv.open_csv(file, read_options, parse_options, convert_options) as reader,
    ):
        yield from reader


def _pad_row(row: list[str], row_index: int, width: int) -> list[str]:
    if any(cell.strip() for cell in row[width:]):
        raise make_long_row_error(row_index + 1)
    return row[:width] + [""] * (width - len(row))


def _check_stray_quotes(columns: Sequence[Cells], layout: TextLayout) -> None:
    """Refuse a quoted cell that continues over following rows, which would be lost."""
    # Prose has a space after a comma, and a record has none.
    delimiter = rf"\x{ord(layout.dialect.delimiter):02x}"
    for index, column in enumerate(columns):
        if not isinstance(column, TextCells):
            continue
        for text in column.values.filter(pc.match_substring(column.values, "\n")).to_pylist():
            lines = pa.array(text.splitlines())
            counts = pc.count_substring_regex(lines, f"{delimiter}+([^ ]|$)").to_pylist()
            delimiter_count = lines[0].as_py().count(layout.dialect.delimiter)
            if delimiter_count == len(columns) - 1 - index and 2 * sum(counts) >= len(columns):
                raise InputError(
                    f"a quote in row {column.find_rows(text).argmax() + 1:,} of column "
                    f"{layout.header.names[index]!r} is not closed on its line, so "
                    f"{len(counts) - 1:,} more rows would become part of that cell; remove it"
                )


def _make_parse_error(error: Exception) -> InputError:
    cause = str(error).splitlines()[0]
    return InputError(f"the rows cannot be parsed ({cause}); check the quotes and the encoding")
