"""Read a user's table, in any supported format, as a typed frame."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from modeltradeoff.errors import InputError
from modeltradeoff.io.readers.cells import NO_ROWS_MESSAGE, Cells, Header, name_columns, take_cells
from modeltradeoff.io.readers.date_inference import DateOrder
from modeltradeoff.io.readers.delimited import detect_layout, read_delimited
from modeltradeoff.io.readers.json_records import JSON_SUFFIXES, read_json_records
from modeltradeoff.io.readers.sources import MAX_BYTES, open_source
from modeltradeoff.io.readers.summary_rows import count_summary_rows
from modeltradeoff.io.readers.type_inference import infer_column_types, is_text_column, is_text_name
from modeltradeoff.io.readers.typed_formats import TYPED_FORMATS, read_typed_table
from modeltradeoff.io.readers.workbooks import WORKBOOK_SUFFIXES, read_workbook


@dataclass(frozen=True, eq=False)
class LoadedTable:
    """A `table`, `notes` on the lines that were no data, and each file's SHA-256 by name."""

    table: pd.DataFrame
    notes: tuple[str, ...]
    hashes: dict[str, str]


def read_table(
    path: str | Path,
    *,
    dates: DateOrder | None = None,
    sheet: str | None = None,
    text_columns: Collection[str] = (),
) -> pd.DataFrame:
    """Return only the frame of `load_table`, which describes the parameters."""
    return load_table(path, dates=dates, sheet=sheet, text_columns=text_columns).table


def load_table(
    path: str | Path,
    *,
    dates: DateOrder | None = None,
    sheet: str | None = None,
    is_sheet_required: bool = True,
    text_columns: Collection[str] = (),
    check_names: Callable[[list[str]], None] = lambda names: None,
    progress: Callable[[float], None] = lambda fraction: None,
) -> LoadedTable:
    """Read a table, with its rows numbered from 0.

    Parameters
    ----------
    path : str or Path
        A file, a directory of Parquet files, or "-" for standard input.
    dates : {"day-first", "month-first"}, optional
        The order of dates that could have either.
    sheet : str, optional
        The sheet of a workbook. By default, the only visible one that holds a table.
    is_sheet_required : bool
        Whether to refuse a file that lacks `sheet`.
    text_columns : collection of str
        The columns to keep as text.
    check_names : callable
        Called with the column names before the rows are parsed, so that it can refuse early.
    progress : callable
        Called with the fraction of the file that has been read.
    """
    if dates not in (None, "day-first", "month-first"):
        raise InputError(f"dates must be 'day-first' or 'month-first'; got {dates!r}")
    is_text = partial(is_text_name, text_columns=text_columns)
    with open_source(path) as source:
        if sheet is not None and is_sheet_required and source.suffix not in WORKBOOK_SUFFIXES:
            raise InputError(f"sheet applies only to a workbook; got sheet={sheet!r}")
        if source.suffix in TYPED_FORMATS:
            table, notes = _clean_typed_table(
                read_typed_table(source.path, source.suffix, check_names), text_columns
            )
        elif source.path.stat().st_size > MAX_BYTES:
            raise InputError(f"the file is over {MAX_BYTES / 1e9:g} GB; save it as Parquet")
        elif source.suffix in JSON_SUFFIXES:
            header, columns = read_json_records(source.path, is_text)
            table, notes = _convert_cells(header, columns, dates, text_columns)
        elif source.suffix in WORKBOOK_SUFFIXES:
            header, columns = read_workbook(source.path, sheet, is_sheet_required)
            table, notes = _convert_cells(header, columns, dates, text_columns)
        else:
            layout = detect_layout(source.path)
            check_names(layout.header.names)
            columns = read_delimited(source.path, layout, is_text, progress)
            table, notes = _convert_cells(layout.header, columns, dates, text_columns)
    progress(1.0)
    return LoadedTable(table, notes, source.hashes)


def _convert_cells(
    header: Header, columns: list[Cells], dates: DateOrder | None, text_columns: Collection[str]
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    cells, notes = name_columns(header, columns)
    table = infer_column_types(cells, dates, text_columns)
    if summary_count := count_summary_rows(table):
        # The title "Total" may have turned a column of numbers or dates into text.
        row_indices = np.arange(len(table) - summary_count)
        cells = {name: take_cells(column, row_indices) for name, column in cells.items()}
        table = infer_column_types(cells, dates, text_columns)
    return table, (*header.notes, *notes, *_describe_summary_rows(summary_count))


def _clean_typed_table(
    table: pd.DataFrame, text_columns: Collection[str]
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    if table.empty:
        raise InputError(NO_ROWS_MESSAGE)
    summary_count = count_summary_rows(table)
    table = table.iloc[: len(table) - summary_count]
    for name in [name for name in table if is_text_name(name, text_columns)]:
        # Nullable integers print 7 where floats would print 7.0.
        text = table[name].convert_dtypes().astype("str")
        if is_text_column(name, pa.array(text), text_columns):
            table[name] = text
    return table, _describe_summary_rows(summary_count)


def _describe_summary_rows(count: int) -> tuple[str, ...]:
    if not count:
        return ()
    rows = "The last row holds" if count == 1 else f"The last {count} rows hold"
    return (f"{rows} the totals or means of the others, and not data.",)
