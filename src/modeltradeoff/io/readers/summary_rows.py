"""Rows of totals or averages, which spreadsheets and reports put among the data."""

import re

import numpy as np
import pandas as pd

from modeltradeoff.errors import InputError

_SUMMARY_TITLE = re.compile(
    r"(?i)((grand|sub)[- ]?)?(totals?|sum|summe|gesamt|totale|totaal|average|avg|mean)\b.*"
    r"|.* (sub)?total:?|all|overall"
)
_MAX_SUMMARY_ROWS = 3
_MIN_DATA_ROWS = 4
_TOLERANCE = 1e-3


def count_summary_rows(table: pd.DataFrame) -> int:
    """Return how many final rows are the column sums or means of the rows above them.

    Raise `InputError` for a totals row that is elsewhere or that the numbers do not confirm.
    """
    summary_count = 0
    for count in range(1, min(_MAX_SUMMARY_ROWS, len(table) - _MIN_DATA_ROWS) + 1):
        data = table.iloc[:-count]
        if all(_is_summary_row(table.iloc[-offset], data) for offset in range(1, count + 1)):
            summary_count = count
    _check_remaining_totals(table.iloc[: len(table) - summary_count])
    return summary_count


def _is_summary_row(row: pd.Series, data: pd.DataFrame) -> bool:
    # A word that other rows hold too is a category, such as the plan "All".
    has_title = any(
        isinstance(value, str) and _SUMMARY_TITLE.fullmatch(value) and value not in data[name].array
        for name, value in row.items()
    )
    match_count = 0
    mismatch_count = 0
    for name, column in data.items():
        if column.dtype.kind not in "iuf" or pd.isna(row[name]):
            continue
        # A sum is evidence only if no single row could hold it, and a mean only under a title.
        is_outside = not column.min() <= row[name] <= column.max()
        if is_outside:
            is_match = np.isclose(row[name], column.sum(), _TOLERANCE)
        else:
            is_match = has_title and np.isclose(row[name], column.mean(), _TOLERANCE, 0.005)
        match_count += is_match
        mismatch_count += not is_match
        if mismatch_count > match_count + 5:
            return False
    return match_count >= max(2, mismatch_count if has_title else 2 * mismatch_count)


def _check_remaining_totals(table: pd.DataFrame) -> None:
    """Refuse a row that is titled "Total" and has a number far beyond those of untitled rows."""
    for name, column in table.items():
        if not isinstance(column.dtype, pd.StringDtype):
            continue
        levels = pd.Series(column.unique()).dropna()
        titles = levels[levels.str.fullmatch(r"(?i)(.*\W)?(sub)?total\b.*|sum")]
        if titles.empty:
            continue
        is_titled = column.isin(titles)
        numbers = table.select_dtypes("number")
        if is_titled.mean() > 0.25 or numbers.empty:
            continue
        is_beyond = numbers[is_titled].abs() > 2 * numbers[~is_titled].abs().max()
        is_total = is_beyond.sum(axis=1) >= np.maximum(1, numbers[is_titled].count(axis=1) / 2)
        if is_total.any():
            row_index = is_total.idxmax()
            raise InputError(
                f"row {row_index + 1:,} is a totals row: column {name!r} holds "
                f"{column[row_index]!r}; remove totals and subtotals from the file"
            )
