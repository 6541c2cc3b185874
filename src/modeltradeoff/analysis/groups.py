"""Rows divided into named groups by one column, or by several crossed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import make_unknown_name_error

# A smaller group could identify the people in it, and its rates say nothing.
MIN_GROUP_ROWS = 10
MAX_GROUPS = 12
OTHER_GROUP = "(other)"
MISSING_GROUP = "missing"
_MAX_CROSSED_GROUPS = 100
_MAX_NUMERIC_CODES = 20

type GroupColumns = str | Sequence[str] | None


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups of the column, or crossed columns, called `name`, each with its rows."""

    name: str
    row_indices: dict[str, np.ndarray]


def get_group_columns(predictions: PredictionSet, by: GroupColumns = None) -> list[str]:
    """Return the names in `by`, validated, or all group columns if `by` is None."""
    if by is None:
        return list(predictions.groups.columns)
    columns = [by] if isinstance(by, str) else list(dict.fromkeys(by))
    available = [*predictions.groups.columns, *predictions.schema.names]
    for name in columns:
        if name not in available:
            raise make_unknown_name_error("group column", name, available)
    return columns


def format_group_columns(columns: Sequence[str]) -> str:
    """Return the name under which tables list these crossed columns."""
    return " × ".join(columns)


def list_groupings(
    predictions: PredictionSet, columns: Sequence[str], max_groups: int = MAX_GROUPS
) -> list[Grouping]:
    """Return the groups of each of `columns` and then, if there are several, of all crossed."""
    combinations = [[column] for column in columns]
    if len(columns) > 1:
        combinations.append(list(columns))
    groupings = []
    for combination in combinations:
        groups = assign_groups(predictions, combination, max_groups)
        indices_by_code = pd.Series(groups.codes).groupby(groups.codes).indices
        row_indices = {name: indices_by_code[code] for code, name in enumerate(groups.categories)}
        groupings.append(Grouping(format_group_columns(combination), row_indices))
    return groupings


def assign_groups(
    predictions: PredictionSet, columns: str | Sequence[str], max_groups: int = MAX_GROUPS
) -> pd.Categorical:
    """Assign each row to a group.

    Parameters
    ----------
    predictions : PredictionSet
        The rows.
    columns : str or sequence of str
        A group column or feature, or several to cross. Numbers and dates with many values are cut
        into quartiles.
    max_groups : int
        The most groups for one column. Beyond it, the smallest are merged into "(other)".

    Returns
    -------
    Categorical
        Each row's group. Groups with fewer than `MIN_GROUP_ROWS` rows are merged into "(other)",
        and their rows have no group (code -1) if that is still too small.
    """
    first, *others = (
        _merge_small_groups(_categorize_column(_get_column(predictions, name)), max_groups)
        for name in get_group_columns(predictions, columns)
    )
    for other in others:
        # Merging after each step keeps the number of cells from growing exponentially.
        crossed = _cross_groups(first, other)
        first = _merge_small_groups(crossed, max(max_groups, _MAX_CROSSED_GROUPS))
    return first


def _get_column(predictions: PredictionSet, name: str) -> pd.Series:
    if name in predictions.groups:
        return predictions.groups[name]
    feature = predictions.schema[name]
    if feature.dtype:
        return predictions.features[name]
    level_names = [feature.format_value(index) for index in range(len(feature.levels))]
    codes = np.nan_to_num(feature.encode_column(predictions.features), nan=-1).astype(int)
    return pd.Series(pd.Categorical.from_codes(codes, level_names))


def _categorize_column(column: pd.Series) -> pd.Categorical:
    if column.dtype.kind in "iufM" and column.nunique() > _MAX_NUMERIC_CODES:
        codes, names = _cut_into_quartiles(column)
    else:
        codes, levels = pd.factorize(column, sort=column.dtype != object)
        names = [_format_level(level) for level in levels]
    # Code -1, a missing value, takes the last name. Levels that print alike become one group.
    name_codes, distinct_names = pd.factorize(np.array([*names, MISSING_GROUP], dtype=object))
    return pd.Categorical.from_codes(name_codes[codes], distinct_names)


def _cut_into_quartiles(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Cut at quartiles. A value that a quarter of the rows share, often 0, is a group itself."""
    codes, values = pd.factorize(column, sort=True)
    counts = np.bincount(codes[codes >= 0])
    is_common = counts >= counts.sum() / 4
    other_counts = np.where(is_common, 0, counts)
    part_count = 3 if is_common.any() else 4
    part_indices = (np.cumsum(other_counts) - other_counts) * part_count // other_counts.sum()
    starts_group = (np.diff(part_indices) > 0) | is_common[1:] | is_common[:-1]
    start_indices = np.flatnonzero(starts_group) + 1
    bounds = [_format_level(value) for value in values[start_indices]]
    names = [
        f"under {bounds[0]}",
        *(f"{low} to under {high}" for low, high in pairwise(bounds)),
        f"{bounds[-1]} or more",
    ]
    group_indices = np.append(0, np.cumsum(starts_group))
    for index in np.flatnonzero(is_common):
        names[group_indices[index]] = _format_level(values[index])
    return np.where(codes >= 0, group_indices[codes], -1), names


def _format_level(level: object) -> str:
    if isinstance(level, float | np.floating):
        return f"{level:.0f}" if abs(float(level)) >= 1e5 else f"{level:.6g}"
    return str(level).removesuffix(" 00:00:00")


def _cross_groups(first: pd.Categorical, second: pd.Categorical) -> pd.Categorical:
    names = [
        OTHER_GROUP if OTHER_GROUP in (a, b) else f"{a}, {b}"
        for a in first.categories
        for b in second.categories
    ]
    name_codes, distinct_names = pd.factorize(np.array(names, dtype=object))
    cells = first.codes.astype(np.intp) * len(second.categories) + second.codes
    has_group = (first.codes >= 0) & (second.codes >= 0)
    codes = np.full(len(cells), -1)
    codes[has_group] = name_codes[cells[has_group]]
    return pd.Categorical.from_codes(codes, distinct_names)


def _merge_small_groups(groups: pd.Categorical, max_groups: int) -> pd.Categorical:
    counts = np.bincount(groups.codes[groups.codes >= 0], minlength=len(groups.categories))
    is_kept = (counts >= MIN_GROUP_ROWS) & (groups.categories != OTHER_GROUP)
    if np.count_nonzero(counts) > max_groups:
        is_kept[np.argsort(-counts, kind="stable")[max_groups - 1 :]] = False
    names = list(groups.categories[is_kept])
    other_code = -1
    if len(groups) - counts[is_kept].sum() >= MIN_GROUP_ROWS:
        other_code = len(names)
        names.append(OTHER_GROUP)
    new_codes = np.append(np.where(is_kept, np.cumsum(is_kept) - 1, other_code), other_code)
    return pd.Categorical.from_codes(new_codes[groups.codes], names)
