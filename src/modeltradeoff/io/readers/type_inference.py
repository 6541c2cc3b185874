"""Give each column of a text table the type that all of its cells have."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from modeltradeoff.errors import InputError
from modeltradeoff.io.feature_columns import MAX_LEVELS, is_id_name
from modeltradeoff.io.labels import has_fractions
from modeltradeoff.io.readers.cells import Cells, TextCells
from modeltradeoff.io.readers.date_inference import DateOrder, parse_dates
from modeltradeoff.io.readers.number_inference import (
    MISSING_VALUES,
    match_all,
    match_any,
    parse_numbers,
)

_CODE_NAME = re.compile(r"(?i)(^|[\W_])(zip|(zip|post|postal)[\W_]?code|sku|icd\d*|version)$")
_REGION_NAME = re.compile(r"(?i)region|country|continent|market|territory")


def is_text_name(name: str, text_columns: Collection[str]) -> bool:
    """Return whether a column may have to stay as typed, because of its name or `text_columns`."""
    return _is_requested(name, text_columns) or is_id_name(name) or bool(_CODE_NAME.search(name))


def is_text_column(name: str, values: pa.Array, text_columns: Collection[str]) -> bool:
    """Return whether a column that `is_text_name` accepts stays as typed, given its `values`."""
    if _is_requested(name, text_columns):
        return True
    # `state_ID` may be Idaho's one-hot column, and `id_score` a measurement.
    is_flag = match_all(values, r"^(?i:[01](\.0)?|true|false|)$")
    is_measurement = not _CODE_NAME.search(name) and match_any(values, r"^-?\d*\.\d*[1-9]")
    return not is_flag and not is_measurement


def infer_column_types(
    cells: Mapping[str, Cells], dates: DateOrder | None = None, text_columns: Collection[str] = ()
) -> pd.DataFrame:
    """Return the columns as numbers, booleans, dates or text.

    Parameters
    ----------
    cells : mapping from str to Cells
        The columns, by name.
    dates : {"day-first", "month-first"}, optional
        The order of dates that could have either.
    text_columns : collection of str
        The columns to keep as typed.
    """
    columns = {}
    decimal_marks = set()
    ambiguous_columns = {}
    for name, column in cells.items():
        if not isinstance(column, TextCells):
            columns[name] = column
            decimal_marks.add("." if has_fractions(column[:1000]) else "")
        elif is_text_name(name, text_columns) and is_text_column(name, column.values, text_columns):
            columns[name] = _mask_missing(column, name).array.take(column.codes)
        elif len(readings := parse_numbers(column.values)) == 2:
            ambiguous_columns[name] = (column, readings)
        elif readings:
            [(mark, numbers)] = readings.items()
            columns[name] = numbers[column.codes]
            decimal_marks.add(mark)
        else:
            columns[name] = _convert_text(column, name, dates).array.take(column.codes)
    for name, (column, readings) in ambiguous_columns.items():
        mark = _resolve_decimal_mark(column, name, decimal_marks - {""})
        columns[name] = readings[mark][column.codes]
    return pd.DataFrame({name: columns[name] for name in cells}, copy=False)


def _is_requested(name: str, text_columns: Collection[str]) -> bool:
    return name.casefold() in (column.strip().casefold() for column in text_columns)


def _resolve_decimal_mark(column: TextCells, name: str, file_marks: set[str]) -> str:
    """Return the mark of values such as "1,234", from the marks of the file's other columns."""
    if len(file_marks) == 1:
        return next(iter(file_marks))
    # A point is decimal, unless whole numbers stand among values such as 1.200.
    is_padded = match_any(column.values, r"\.\d\d0$") and match_any(column.values, r"^-?\d+$")
    values = column.values.to_pandas()
    ambiguous_values = values[values.str.contains("[,.]" if is_padded else ",")]
    if len(ambiguous_values):
        raise InputError(
            f"in column {name!r}, {ambiguous_values.iloc[0]!r} could have a decimal mark or a "
            "thousands separator; save the numbers with decimal points and no separators"
        )
    return "."


def _convert_text(column: TextCells, name: str, dates: DateOrder | None) -> pd.Series:
    """Return the distinct values of a non-numeric column as booleans, dates or text."""
    values = _mask_missing(column, name)
    lowercase = values.str.lower()
    if (lowercase.isin(["true", "false"]) | values.isna()).all():
        return (lowercase == "true").astype("boolean").mask(values.isna())
    timestamps = parse_dates(values, dates)
    return _unify_spellings(values, column.codes) if timestamps is None else timestamps


def _mask_missing(column: TextCells, name: str) -> pd.Series:
    values = column.values.to_pandas().rename(name)
    is_missing = values.isin(MISSING_VALUES)
    is_na = values == "NA"
    if is_na.any() and _is_na_level(values[~is_missing], name):
        is_missing &= ~is_na
    return values.mask(is_missing)


def _is_na_level(levels: pd.Series, name: str) -> bool:
    """Return whether "NA" is an abbreviation like the other `levels`, and no missing value."""
    if levels.empty or levels.str.lower().isin(["yes", "no", "true", "false"]).all():
        return False
    are_abbreviations = levels.str.fullmatch("[A-Z]{2,5}").mean() >= 0.3
    return bool(are_abbreviations or _REGION_NAME.search(name))


def _unify_spellings(values: pd.Series, codes: np.ndarray) -> pd.Series:
    """Replace "PARIS" with the commoner "Paris". Ids and one-letter codes keep their case."""
    if len(values) > min(len(codes) / 2, 2 * MAX_LEVELS):
        return values
    by_frequency = values.iloc[np.argsort(-np.bincount(codes), kind="stable")]
    spellings = by_frequency[by_frequency.str.len() > 1]
    keys = spellings.str.normalize("NFKC").str.casefold().str.replace(r"\s+", " ", regex=True)
    if keys.is_unique:
        return values
    return spellings.groupby(keys).transform("first").reindex(values.index).fillna(values)
