"""A cohort's rows as a sortable table with pages, and as a table to save."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import StringIO
from math import ceil

import numpy as np

from modeltradeoff.analysis.row_table import (
    RowColumn,
    build_row_table,
    list_row_columns,
    sort_rows,
)
from modeltradeoff.explorer.address import Address
from modeltradeoff.explorer.cohort_choices import CohortChoice
from modeltradeoff.explorer.formatting import format_cell
from modeltradeoff.explorer.page import Page
from modeltradeoff.io.formats import write_table

PAGE_ROWS = 20
CSV_BATCH_ROWS = 20_000


@dataclass(frozen=True)
class Heading:
    """A column's name, its `aria-sort` value, and the address that sorts by it."""

    name: str
    order: str
    link: Address


@dataclass(frozen=True)
class RowTable:
    """One page of a cohort. `rows` has each person's address and cells."""

    name: str
    row_count: int
    headings: list[Heading]
    rows: list[tuple[Address, list[str]]]
    page_parameter: str
    page_number: int
    page_count: int
    export_link: Address


def build_page_table(page: Page, choice: CohortChoice) -> RowTable:
    """Return the page of a cohort's rows that the address names."""
    columns = list_row_columns(page.test, page.pair)
    row_indices = _sort_cohort(page, choice, columns)
    page_parameter = f"{choice.parameter}.page"
    page_count = max(ceil(len(row_indices) / PAGE_ROWS), 1)
    text = page.address[page_parameter][:9]
    page_number = min(max(int(text), 1), page_count) if text.isdecimal() else 1
    shown_indices = row_indices[(page_number - 1) * PAGE_ROWS :][:PAGE_ROWS]
    records = build_row_table(columns, shown_indices).itertuples(index=False, name=None)
    rows = [
        (page.make_row_link(row_index), list(map(format_cell, record)))
        for row_index, record in zip(shown_indices, records, strict=True)
    ]
    headings = []
    for column in columns:
        order = "none"
        if column.name == page.address["sort"]:
            order = "descending" if page.address["descending"] else "ascending"
        changes = {"sort": column.name, "descending": "1" if order == "ascending" else ""}
        link = page.address.update_parameters({**changes, page_parameter: ""})
        headings.append(Heading(column.name, order, link))
    export_link = page.address.update_parameters(
        {choice.parameter: choice.key, "export": choice.parameter}
    )
    return RowTable(
        name=choice.name,
        row_count=len(row_indices),
        headings=headings,
        rows=rows,
        page_parameter=page_parameter,
        page_number=page_number,
        page_count=page_count,
        export_link=export_link.replace_path("rows.csv"),
    )


def generate_csv(page: Page, choice: CohortChoice) -> Iterator[str]:
    """Yield all of a cohort's rows as CSV text, in the order that the page shows."""
    columns = list_row_columns(page.test, page.pair)
    row_indices = _sort_cohort(page, choice, columns)

    def format_rows(indices: np.ndarray) -> str:
        buffer = StringIO()
        write_table(build_row_table(columns, indices), buffer)
        return buffer.getvalue()

    header = format_rows(row_indices[:0])
    yield header
    for start in range(0, len(row_indices), CSV_BATCH_ROWS):
        yield format_rows(row_indices[start : start + CSV_BATCH_ROWS]).removeprefix(header)


def _sort_cohort(page: Page, choice: CohortChoice, columns: list[RowColumn]) -> np.ndarray:
    row_indices = page.get_cohort(choice.spec).row_indices
    columns_by_name = {column.name: column for column in columns}
    # A model's column leaves the table with its model, and the sort order stays in the address.
    if page.address["sort"] not in columns_by_name:
        return row_indices
    column = columns_by_name[page.address["sort"]]
    return sort_rows(column, row_indices, descending=bool(page.address["descending"]))
