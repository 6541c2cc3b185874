"""Pivot a table with a row per id and model to one with a row per id."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import MAX_MODELS, check_distinct_names, find_column
from modeltradeoff.io.feature_columns import is_row_name
from modeltradeoff.io.labels import MAX_CLASSES, check_complete, format_label
from modeltradeoff.io.roles.column_names import get_model_stem, is_label_name, is_output_name
from modeltradeoff.io.roles.file_options import FileOptions
from modeltradeoff.io.roles.model_columns import ModelColumns, find_multi_column_models
from modeltradeoff.io.suggestions import AmbiguousInputError

_MODEL_KEY_NAME = re.compile(
    r"(?i)(model|estimator|classifier|regressor|learner|algo(rithm)?|method|variable)"
    r"([\W_]?(name|id|version))?"
)
_SAMPLE_ROWS = 5_000


@dataclass(frozen=True, eq=False)
class WideTable:
    """A `table` with a row per id, with the `models` and `notes` of a pivot if there was one."""

    table: pd.DataFrame
    models: Sequence[ModelColumns] = ()
    notes: tuple[str, ...] = ()


def pivot_long_table(table: pd.DataFrame, options: FileOptions) -> WideTable:
    """Give each model its own columns, if the table is in long format."""
    named = {options.label, *options.models, *options.features, *options.groups, *options.exclude}
    candidates = [name for name in table if name not in named]
    key = _find_model_key(table, candidates)
    if key is None or (options.models and all(name in table for name in options.models)):
        return WideTable(table)
    template = _find_output_columns(table, [name for name in candidates if name != key], options)
    if template is None:
        return WideTable(table)
    id_names = _find_id_columns(table, key, options)
    if not id_names and table[key].value_counts().nunique() > 1:
        return WideTable(table)
    if id_names and table.duplicated(id_names).mean() < 0.25:
        return WideTable(table)

    check_complete(table[key])
    model_codes, model_names = pd.factorize(table[key])
    row_indices = _match_rows(table, id_names, key, model_codes)
    columns = {}
    notes = [f"The table is in long format: “{key}” names the model of each row."]
    for name, column in table.drop(columns=[key, *template.columns]).items():
        codes = pd.factorize(column)[0][row_indices]
        is_varying = (codes != codes[:, :1]).any(axis=1)
        if not is_varying.any():
            columns[name] = column.array.take(row_indices[:, 0])
        elif not id_names and not any(map(is_output_name, template.columns)):
            return WideTable(table)  # such as a car's `model` and `score`
        elif not id_names and not is_row_name(name):
            raise _make_missing_id_error(table.drop(columns=template.columns), key, name)
        elif name == options.label or is_label_name(name):
            raise InputError(
                f"the label {name!r} must be the same for every model; it differs for the id of "
                f"row {row_indices[is_varying.argmax(), 0] + 1:,}"
            )
        else:
            notes.append(f"“{name}” differs between models, and is left out.")
    models = [_rename_columns(template, format_label(name)) for name in model_names]
    check_distinct_names(pd.Index([*columns, *(name for m in models for name in m.columns)]))
    for model, indices in zip(models, row_indices.T, strict=True):
        for name, source_name in zip(model.columns, template.columns, strict=True):
            columns[name] = table[source_name].array.take(indices)
    return WideTable(pd.DataFrame(columns, copy=False), models, tuple(notes))


def _find_model_key(table: pd.DataFrame, candidates: Sequence[str]) -> str | None:
    """Return the column that could name each row's model."""
    for name in filter(_MODEL_KEY_NAME.fullmatch, candidates):
        row_counts = table[name].value_counts()
        # A payment has a `method` too, but not each one equally often.
        is_feature = name.lower() in ("method", "variable") and row_counts.nunique() > 1
        if 2 <= len(row_counts) <= MAX_MODELS and not is_feature:
            return name
    return None


def _find_output_columns(
    table: pd.DataFrame, candidates: Sequence[str], options: FileOptions
) -> ModelColumns | None:
    """Return the columns that hold the prediction of each row's model."""
    labels = [name for name in table if name == options.label or is_label_name(name)]
    classes = table[labels[0]].dropna().unique() if labels else []
    class_names = list(map(format_label, classes)) if len(classes) <= MAX_CLASSES else []
    candidates = [name for name in candidates if name not in labels and name.lower() != "class"]
    composites = find_multi_column_models(table[candidates].head(_SAMPLE_ROWS), class_names)
    if len(composites) == 1:
        return composites[0]
    names = [name for name in candidates if not get_model_stem(name) or name.lower() == "value"]
    names = list(filter(is_output_name, names)) or names
    return ModelColumns("", names[0]) if len(names) == 1 else None


def _find_id_columns(table: pd.DataFrame, key: str, options: FileOptions) -> list[str]:
    if options.id:
        return [find_column(options.id, table)]
    return [n for n in table if n != key and is_row_name(n) and not table[n].is_unique]


def _make_missing_id_error(table: pd.DataFrame, key: str, varying_name: str) -> InputError:
    cause = f"column {key!r} names models, but their rows differ in {varying_name!r}"
    id_count = len(table) / table[key].nunique()
    for name in table.columns.drop(key):
        if table[name].nunique() == id_count and not table.duplicated([name, key]).any():
            return AmbiguousInputError(f"{cause}, so they need an id", {"id": name})
    return InputError(
        f"{cause}; set id (--id) to the column that identifies a row, or name the models' columns"
    )


def _match_rows(
    table: pd.DataFrame, id_names: list[str], key: str, model_codes: np.ndarray
) -> np.ndarray:
    """Return the index in `table` of each id's row for each model, in shape (ids, models)."""
    # An id that repeats within a model, or no id at all, leaves the order of the rows to match by.
    occurrences = table.groupby([*id_names, key], dropna=False, sort=False).cumcount()
    groups = table.groupby([*id_names, occurrences], dropna=False, sort=False)
    row_indices = np.full((groups.ngroups, model_codes.max() + 1), -1)
    row_indices[groups.ngroup().to_numpy(), model_codes] = np.arange(len(table))
    is_incomplete = (row_indices < 0).any(axis=1)
    if is_incomplete.any():
        indices = row_indices[is_incomplete.argmax()]
        model = table[key].iloc[np.argmax(model_codes == indices.argmin())]
        row_number = indices[indices >= 0].min() + 1
        raise InputError(
            f"every model must have one row per id; {format_label(model)!r} has none to match row "
            f"{row_number:,}, and {is_incomplete.sum():,} ids are incomplete or repeated"
        )
    return row_indices


def _rename_columns(template: ModelColumns, model: str) -> ModelColumns:
    if len(template.columns) == 1:
        return ModelColumns(model, model)
    return replace(
        template,
        name=model,
        value_column=template.value_column and f"{model} {template.value_column}",
        score_column=template.score_column and f"{model} {template.score_column}",
        class_columns={key: f"{model} {name}" for key, name in template.class_columns.items()},
    )
