"""Resolve the names in a user's options to columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import find_column
from modeltradeoff.io.group_columns import find_family_columns
from modeltradeoff.io.roles.file_options import FileOptions
from modeltradeoff.io.roles.model_columns import ModelColumns


@dataclass(frozen=True)
class Role:
    """A column's role, such as "label" or "left out", and the reason for it."""

    name: str
    reason: str = ""


def assign_named_roles(table: pd.DataFrame, options: FileOptions) -> dict[str, Role]:
    """Return the role of each column that `options` names, other than the models."""
    names_by_role: dict[str, Sequence[str | None]] = {
        "label": [options.label],
        "feature": options.features,
        "weight": [options.sample_weight],
        "entity": [options.entity_id or None],
        "group": options.groups,
        "left out": options.exclude,
    }
    roles: dict[str, Role] = {}
    for role, names in names_by_role.items():
        for name in filter(None, names):
            family = [] if name in table else find_family_columns(name, table)
            for column in family or [find_column(name, table)]:
                previous = roles.setdefault(column, Role(role, "as asked")).name
                if previous != role and (role != "group" or previous == "label"):
                    raise _make_conflict_error(column, previous, role)
    return roles


def resolve_model_names(
    names: Sequence[str],
    table: pd.DataFrame,
    composites: Sequence[ModelColumns],
    roles: Mapping[str, Role],
) -> list[ModelColumns]:
    """Return the model that each name refers to: a set of columns, or one column."""
    by_name = {model.name: model for model in composites}
    models = {}
    for name in names:
        name = find_column(name, [*by_name, *table.columns])
        if name in roles and name not in by_name:
            raise _make_conflict_error(name, roles[name].name, "model")
        models[name] = by_name.get(name, ModelColumns(name, name))
    # Where the user names a model's second column as well, each is a model of its own.
    return [
        ModelColumns(name, name) if name in table and len(models.keys() & m.columns) > 1 else m
        for name, m in models.items()
    ]


def make_too_few_models_error(names: Sequence[str]) -> InputError:
    """Return the error for a table in which only the models `names` were found."""
    return InputError(
        f"a comparison needs at least two models; found {', '.join(names) or 'none'}; name their "
        "columns in models (--models)"
    )


def _make_conflict_error(column: str, first_role: str, second_role: str) -> InputError:
    return InputError(
        f"column {column!r} is named as {first_role} and as {second_role}; choose one"
    )
