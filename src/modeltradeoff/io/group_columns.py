"""Resolve the `groups` argument to the columns that results are broken down by."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.data.feature import Feature
from modeltradeoff.data.schema import Schema
from modeltradeoff.io.containers import (
    align_columns,
    convert_to_pandas,
    find_column,
    to_name_list,
)
from modeltradeoff.io.feature_columns import to_plain_column


def resolve_groups(groups: Any, table: pd.DataFrame) -> pd.DataFrame:
    """Return the group columns, with the index of `table`.

    Parameters
    ----------
    groups : None, str, sequence of str, array-like, mapping or table
        Names of columns or of one-hot families in `table`, one column of values, or several.
    table : DataFrame
        The columns that names refer to.
    """
    if isinstance(groups, Mapping | pd.DataFrame):
        columns = groups
    elif np.ndim(converted := convert_to_pandas(groups)) == 2:
        columns = {str(name): column.to_numpy() for name, column in pd.DataFrame(converted).items()}
    elif _is_column_of_values(converted, table):
        columns = {getattr(converted, "name", None) or "group": groups}
    else:
        selected = [_select_group(name, table) for name in to_name_list(groups)]
        columns = {column.name: column for column in selected}
    aligned = align_columns(columns, table.index)
    plain_columns = {name: to_plain_column(column) for name, column in aligned.items()}
    return pd.DataFrame(plain_columns, table.index, copy=False)


def find_family_columns(name: str, table: pd.DataFrame) -> list[str]:
    """Return the columns of the one-hot family with this name, or none if there is no such."""
    family = _find_family(name, table)
    return [] if family is None else family.columns


def _is_column_of_values(groups: Any, table: pd.DataFrame) -> bool:
    if isinstance(groups, pd.Series):
        return True
    if np.ndim(groups) != 1 or len(groups) != len(table):
        return False
    return len(groups) > table.shape[1] or not all(str(name) in table for name in groups)


def _select_group(name: str, table: pd.DataFrame) -> pd.Series:
    family = None if name in table else _find_family(name, table)
    if family is None:
        return table[find_column(name, table)]
    return Schema((family,), tuple(family.columns)).decode_features(table)[family.name]


def _find_family(name: str, table: pd.DataFrame) -> Feature | None:
    prefix = name.strip().casefold()
    candidates = [column for column in table if column.casefold().startswith(prefix)]
    for feature in Schema.infer(table[candidates]):
        if feature.indicators and feature.name.casefold() == prefix:
            return feature
    return None
