"""Read text as the dates that it spells, and refuse an ambiguous order of day and month."""

from typing import Literal

import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.io.suggestions import AmbiguousInputError

type DateOrder = Literal["day-first", "month-first"]

_TIME = r"([ T,]+\d{1,2}:\d\d.*)?"
_YEAR_LAST = r"(\d{1,2})([-/.])(\d{1,2})[-/.](?:\d\d){1,2}"
_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}"
_MONTH = "(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*"
_NAMED_MONTH = rf"(\d{{1,2}}[-. ]+{_MONTH}|{_MONTH}\.? \d{{1,2}})[-., ]+(\d\d){{1,2}}"
_DATE = f"({_YEAR_LAST}|{_YEAR_FIRST}|{_NAMED_MONTH}){_TIME}"
_MAX_TWO_DIGIT_YEAR = 2049


def parse_dates(values: pd.Series, order: DateOrder | None) -> pd.Series | None:
    """Return distinct `values` as naive UTC timestamps, or None unless all of them are dates."""
    text = values.dropna()
    if not text.head(10).str.fullmatch(_DATE).all() or not text.str.fullmatch(_DATE).all():
        return None
    is_year_last = text.str.match(_YEAR_LAST)
    is_day_first = is_year_last.any() and _is_day_first(text[is_year_last], order)
    try:
        dates = pd.concat(
            [
                pd.to_datetime(text[is_year_last], format="mixed", dayfirst=is_day_first, utc=True),
                pd.to_datetime(text[~is_year_last], format="mixed", utc=True),
            ]
        ).reindex(text.index)
    except ValueError:
        return None
    # As in spreadsheets, 49 is 2049 and 50 is 1950.
    is_future = ~text.str.contains(r"\d{4}") & (dates.dt.year > _MAX_TWO_DIGIT_YEAR)
    if is_future.any():
        dates = dates.mask(is_future, dates - pd.DateOffset(years=100))
    return dates.dt.tz_localize(None).astype("M8[us]").reindex(values.index)


def _is_day_first(text: pd.Series, order: DateOrder | None) -> bool:
    parts = text.str.extract(f"^{_YEAR_LAST}")
    first_numbers = parts[0].astype(int)
    second_numbers = parts[2].astype(int)
    if first_numbers.max() > 12 and second_numbers.max() > 12:
        raise InputError(f"column {text.name!r} mixes day-first and month-first dates; use one")
    if not order and text.str.match(r"\d\d-\d\d-\d\d\b").any():
        raise InputError(
            f"in column {text.name!r}, {text.iloc[0]!r} could have the year first or last; write "
            "the years in full"
        )
    if max(first_numbers.max(), second_numbers.max()) > 12:
        return bool(first_numbers.max() > 12)
    if order:
        return order == "day-first"
    is_ambiguous = first_numbers != second_numbers
    if is_ambiguous.any() and not (parts[1] == ".").all():
        # Dates in one year's consecutive days vary more in the day than in the month.
        varies_first = first_numbers.nunique() >= second_numbers.nunique()
        raise AmbiguousInputError(
            f"in column {text.name!r}, {text[is_ambiguous].iloc[0]!r} could be day-first or "
            "month-first",
            {"dates": "day-first" if varies_first else "month-first"},
        )
    return True
