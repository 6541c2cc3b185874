"""Separate a table's sampling weights and entity ids from its features."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import align_column, find_column
from modeltradeoff.io.feature_columns import encode_entity_ids, find_entity_ids
from modeltradeoff.io.labels import to_numeric_values


@dataclass(frozen=True, eq=False)
class RowAttributes:
    """Each row's weight and entity.

    Attributes
    ----------
    sample_weight, entity_ids : ndarray or None
        As in `PredictionSet`.
    roles : dict
        The role and the reason for each column that holds them, by column name.
    notes : tuple of str
        Sentences on what was inferred.
    """

    sample_weight: np.ndarray | None
    entity_ids: np.ndarray | None
    roles: dict[str, tuple[str, str]]
    notes: tuple[str, ...]


def resolve_row_attributes(
    X: pd.DataFrame, sample_weight: Any, entity_id: Any, requested_features: Collection[str] = ()
) -> RowAttributes:
    """Read `sample_weight` and `entity_id`, each of which is values or the name of a column.

    With `entity_id=None` the entities are inferred, and with False the rows are independent.
    """
    roles = {}

    def select_column(setting: Any, parameter: str, role: str) -> pd.Series:
        if not isinstance(setting, str):
            return align_column(setting, X.index, parameter)
        name = find_column(setting, X)
        roles[name] = (role, "as asked")
        return X[name]

    weights = None
    if sample_weight is not None:
        weights = _to_weights(select_column(sample_weight, "sample_weight", "weight"))
    if entity_id is None:
        entities = find_entity_ids(X.drop(columns=list(roles)), requested_features)
        if entities.column is not None:
            roles[entities.column] = ("entity", "it is an id that repeats")
        return RowAttributes(weights, entities.ids, roles, entities.notes)
    if entity_id is False:
        return RowAttributes(weights, None, roles, ())
    entity_ids = encode_entity_ids(select_column(entity_id, "entity_id", "entity"))
    if entity_ids.max() == 0:
        raise InputError("entity_id must have at least 2 distinct values; got 1")
    return RowAttributes(weights, entity_ids, roles, ())


def _to_weights(column: pd.Series) -> np.ndarray:
    weights = to_numeric_values(column)
    if weights.min() < 0:
        raise InputError(
            f"sample_weight must be at least 0; got {weights.min():g} in row "
            f"{weights.argmin() + 1:,}"
        )
    if (positive_count := np.count_nonzero(weights)) < 2:
        raise InputError(f"sample_weight must be positive in 2 or more rows; got {positive_count}")
    return weights
