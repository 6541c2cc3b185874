"""Read one sheet of an Excel or OpenDocument workbook as text cells."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.io.containers import check_size
from modeltradeoff.io.readers.cells import HEAD_ROWS, Cells, Header, TextCells, find_header
from modeltradeoff.io.suggestions import AmbiguousInputError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")


def read_workbook(
    path: Path, sheet: str | None, is_sheet_required: bool
) -> tuple[Header, list[Cells]]:
    """Return the header and the cells of `sheet`, or of the only visible sheet with a table.

    Unless `is_sheet_required`, a `sheet` that the workbook lacks is ignored.
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            names = [
                metadata.name
                for metadata in workbook.sheets_metadata
                if metadata.visible == SheetVisibleEnum.Visible
            ]
            if sheet in workbook.sheet_names:
                names = [sheet]
            elif sheet is not None and is_sheet_required:
                raise make_unknown_name_error("sheet", sheet, workbook.sheet_names)
            sheets = {n: workbook.get_sheet_by_name(n, load_merged_cells=False) for n in names}
            name = _select_sheet([n for n, s in sheets.items() if min(s.height, s.width) > 1])
            check_size(sheets[name].height - 1, sheets[name].width)
            rows = [list(map(_format_cell, row)) for row in sheets[name].to_python()]
    except CalamineError as error:
        raise InputError(f"the workbook cannot be read ({error}); save it again") from error
    header = find_header(rows[:HEAD_ROWS])
    body = rows[header.row_index + 1 :]
    return header, [
        TextCells.from_chunks([pa.array([row[i] for row in body], pa.string()).dictionary_encode()])
        for i in range(len(header.names))
    ]


def _select_sheet(names: Sequence[str]) -> str:
    if not names:
        raise InputError("no visible sheet has a table with a header and rows")
    if len(names) > 1:
        test_names = [name for name in names if "test" in name.lower() or "pred" in name.lower()]
        raise AmbiguousInputError(
            f"the sheets {', '.join(map(repr, names))} each hold a table",
            {"sheet": (test_names or names)[0]},
        )
    return names[0]


def _format_cell(value: object) -> str:
    # A workbook stores every number as a float.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
