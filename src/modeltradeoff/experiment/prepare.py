"""From a dataset's entry in the config to its split rows."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name

import numpy as np
import pandas as pd

from modeltradeoff.config.entries import DataSettings
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.errors import InputError, prefix_errors
from modeltradeoff.io.containers import find_column
from modeltradeoff.io.feature_columns import (
    Entities,
    encode_entity_ids,
    find_entity_ids,
    select_features,
)
from modeltradeoff.io.group_columns import find_family_columns, resolve_groups
from modeltradeoff.io.labels import check_complete, encode_labels, to_numeric_values
from modeltradeoff.io.tasks import compute_tertiles

MIN_ROWS = 50
# Fewer leave a test set or a fold with no entity to spare.
MIN_ENTITIES = 10


def prepare_dataset(entry: DataSettings, paths: Sequence[str | Path], seed: int) -> Dataset:
    """Build a dataset by its recipe or from the user's table, and split it.

    Parameters
    ----------
    entry : DataSettings
        The dataset's entry in the config.
    paths : sequence of str or Path
        The recipe's raw files, or the user's one file.
    seed : int
        The seed of the split.
    """
    if entry.recipe:
        dataset = resolve_name(entry.recipe_path)(*map(Path, paths), **entry.options)
        dataset = replace(
            dataset,
            classes=tuple(entry.classes) or dataset.classes,
            target_name=entry.target_name or dataset.target_name,
        )
    else:
        with prefix_errors(paths[0]):
            dataset = _read_dataset(paths[0], entry)
    dataset = replace(dataset, task=entry.task).split_rows(seed)
    if not dataset.is_regression:
        return dataset
    cuts = entry.cuts or compute_tertiles(dataset.train.target)
    return replace(dataset, cuts=tuple(cuts), classes=())


def _read_dataset(path: str | Path, entry: DataSettings) -> Dataset:
    from modeltradeoff.io.tables import load_table

    text_columns = [entry.entity_id] if entry.entity_id else []
    loaded = load_table(path, dates=entry.dates, sheet=entry.sheet, text_columns=text_columns)
    table = loaded.table
    if len(table) < MIN_ROWS:
        raise InputError(f"tuning needs at least {MIN_ROWS} rows; got {len(table)}")

    roles = _get_named_roles(table, entry)
    candidates = table.drop(columns=list(roles))
    if entry.entity_id:
        entities = Entities(encode_entity_ids(table[find_column(entry.entity_id, table)]))
    else:
        entities = find_entity_ids(candidates)
    if entities.ids is not None and entities.ids.max() + 1 < MIN_ENTITIES:
        raise InputError(
            f"entity_id must have at least {MIN_ENTITIES} values; got {entities.ids.max() + 1}"
        )
    if entities.column is not None:
        roles[entities.column] = "entity", "it is an id that repeats"
        candidates = candidates.drop(columns=entities.column)
    selection = select_features(candidates)
    if not selection.features.shape[1]:
        raise InputError("no column is left as a feature; add one, or shorten `exclude`")
    roles |= {name: ("left out", reason) for name, reason in selection.excluded.items()}

    target = table[find_column(str(entry.target), table)]
    dataset = _build_dataset(selection.features, target, resolve_groups(entry.groups, table), entry)
    role_rows = [(name, *roles.get(name, ("feature", ""))) for name in table]
    return replace(
        dataset,
        sample_weight=_read_weights(table, entry.sample_weight),
        entity_ids=entities.ids,
        target_name=str(target.name),
        notes=(*loaded.notes, *entities.notes, *dataset.notes),
        roles=pd.DataFrame(role_rows, columns=["column", "role", "reason"]),
    )


def _get_named_roles(table: pd.DataFrame, entry: DataSettings) -> dict[str, tuple[str, str]]:
    """Return the role and the reason of each column that the entry names."""
    names_by_role: dict[str, Sequence[str | None]] = {
        "left out": entry.exclude,
        "group": entry.groups,
        "entity": [entry.entity_id],
        "weight": [entry.sample_weight],
        "label": [entry.target],
    }
    roles = {}
    for role, names in names_by_role.items():
        for name in filter(None, names):
            family_columns = [] if name in table else find_family_columns(name, table)
            for column in family_columns or [find_column(name, table)]:
                roles[column] = role, "as asked"
    return roles


def _build_dataset(
    features: pd.DataFrame, target: pd.Series, groups: pd.DataFrame, entry: DataSettings
) -> Dataset:
    if entry.task == "regression":
        return Dataset.from_frame(features, to_numeric_values(target), groups)
    check_complete(target)
    encoding = encode_labels(target.to_frame(), entry.positive)
    if len(encoding.classes) < 2:
        raise InputError(f"target {target.name!r} must have at least two classes; got one")
    dataset = Dataset.from_frame(features, encoding.get_indices(target).astype(int), groups)
    return replace(dataset, classes=encoding.classes, notes=encoding.notes)


def _read_weights(table: pd.DataFrame, name: str | None) -> np.ndarray | None:
    if name is None:
        return None
    weights = to_numeric_values(table[find_column(name, table)])
    if weights.min() < 0 or not weights.any():
        raise InputError(
            f"sample_weight {name!r} must be at least 0 and not all 0; got {weights.min():g}"
        )
    return weights
