"""FICO's home equity file, in which -7, -8 and -9 are codes and not quantities."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from modeltradeoff.data.dataset import Dataset
from modeltradeoff.data.feature import Feature, Indicator

CODES = {-9: "no record", -8: "none usable", -7: "never"}


def load_fico(path: Path) -> Dataset:
    """Read the 23 features, and a flag for each code that occurs in each."""
    table, is_good = _read_applications(path)
    declared = tuple(
        Feature(name, "integer", (), _find_codes(column), _make_code_indicators(column), "int64")
        for name, column in table.items()
    )
    flags = {
        indicator.column: table[feature.name].isin(indicator.values)
        for feature in declared
        for indicator in feature.indicators
    }
    return Dataset.from_frame(
        table.join(pd.DataFrame(flags).astype(int)), is_good, declared=declared
    )


def load_fico_binary(path: Path, thresholds: Mapping[str, Mapping[str, Sequence[int]]]) -> Dataset:
    """Build 0/1 columns from `thresholds`, given by kind: less_than, greater_than or between."""
    table, is_good = _read_applications(path)
    kinds = {
        name: (kind, cuts)
        for kind, cuts_by_feature in thresholds.items()
        for name, cuts in cuts_by_feature.items()
    }
    columns: dict[str, np.ndarray] = {}
    declared = []
    for name, column in table.items():
        kind, cuts = kinds[name]
        starts = [cut + (kind == "greater_than") for cut in cuts]
        levels = (*dict(_find_codes(column)), 0, *starts)
        bands = np.searchsorted(levels, column, side="right") - 1
        indicators: list[Indicator] = []
        for indicator in [
            *_make_range_indicators(name, kind, (0, *starts)),
            *_make_code_indicators(column),
        ]:
            ones = np.isin(np.array(levels)[bands], indicator.values).astype(int)
            is_complement = any((ones != columns[other.column]).all() for other in indicators)
            if 0 < ones.sum() < len(ones) and not is_complement:
                columns[indicator.column] = ones
                indicators.append(indicator)
        declared.append(Feature(name, "band", levels, _find_codes(column), tuple(indicators)))
    return Dataset.from_frame(pd.DataFrame(columns), is_good, declared=tuple(declared))


def load_fico_with_missing(path: Path) -> Dataset:
    """Read the 23 features with -8 and -9 as missing values, for a model that imputes them.

    -7 means that the event never happened. It becomes 120 months for a delinquency and 24 for an
    inquiry: longer ago than the bureau's records of either reach.
    """
    table, is_good = _read_applications(path)
    never = {"MSinceMostRecentDelq": {-7: 120}, "MSinceMostRecentInqexcl7days": {-7: 24}}
    table = table.replace(never)
    return Dataset.from_frame(table.mask(table < 0), is_good)


def _read_applications(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(path)
    is_good = table.pop("RiskPerformance") == "Good"
    has_record = (table != -9).any(axis=1)
    return table[has_record], is_good[has_record]


def _find_codes(column: pd.Series) -> tuple[tuple[int, str], ...]:
    return tuple((code, meaning) for code, meaning in CODES.items() if (column == code).any())


def _make_code_indicators(column: pd.Series) -> tuple[Indicator, ...]:
    return tuple(Indicator(f"{column.name} = {code}", (code,)) for code, _ in _find_codes(column))


def _make_range_indicators(name: str, kind: str, starts: tuple[int, ...]) -> Iterator[Indicator]:
    for count, (low, high) in enumerate(pairwise(starts), 1):
        if kind == "less_than":
            yield Indicator(f"{name} < {high}", starts[:count])
        elif kind == "greater_than":
            yield Indicator(f"{name} > {high - 1}", starts[count:])
        else:
            yield Indicator(f"{low} <= {name} < {high}", (low,))
    if kind == "between":
        yield Indicator(f"{name} >= {starts[-1]}", starts[-1:])
    yield Indicator(f"{name} >= 0", starts)
