"""Build `ComparisonData` from one table, or from features and predictions in two."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.thresholds import ThresholdSetting
from modeltradeoff.errors import InputError, prefix_errors
from modeltradeoff.io.containers import find_column, to_name_list
from modeltradeoff.io.feature_columns import MAX_FEATURES, check_feature_count
from modeltradeoff.io.from_arrays import build_comparison_data
from modeltradeoff.io.group_columns import resolve_groups
from modeltradeoff.io.readers.date_inference import DateOrder
from modeltradeoff.io.readers.sources import get_source_name, is_stream
from modeltradeoff.io.roles.assignment import assign_roles
from modeltradeoff.io.roles.column_names import is_label_name
from modeltradeoff.io.roles.file_options import FileOptions
from modeltradeoff.io.roles.joining import index_by_id, match_predictions
from modeltradeoff.io.roles.long_format import pivot_long_table
from modeltradeoff.io.roles.model_columns import ModelColumns
from modeltradeoff.io.roles.named_roles import Role
from modeltradeoff.io.roles.prediction_cells import extract_model_outputs
from modeltradeoff.io.suggestions import AmbiguousInputError, complete_suggestion
from modeltradeoff.io.tables import LoadedTable, load_table
from modeltradeoff.io.tasks import Task


@dataclass(frozen=True, eq=False)
class _JoinedInput:
    """The rows of all files, under the index that results use."""

    table: pd.DataFrame
    prediction_columns: Sequence[str]
    long_models: Sequence[ModelColumns]
    notes: tuple[str, ...]
    hashes: Mapping[str, str]


def build_data_from_files(
    path: str | Path,
    label: str | None = None,
    models: Sequence[str] = (),
    *,
    predictions: str | Path | None = None,
    id: str | None = None,
    features: Sequence[str] = (),
    exclude: Sequence[str] = (),
    groups: Sequence[str] = (),
    dates: DateOrder | None = None,
    sheet: str | None = None,
    task: Task | None = None,
    positive: Any = None,
    cuts: Sequence[float] = (),
    threshold: ThresholdSetting = None,
    selection_rate: float | None = None,
    sample_weight: str | None = None,
    entity_id: str | Literal[False] | None = None,
    tolerance: float | None = None,
    interpretable: Sequence[str] = (),
    progress: Callable[[float], None] | None = None,
) -> ComparisonData:
    """Read a table of predictions, assign its columns their roles, and validate them.

    Parameters
    ----------
    path : str or Path
        A file, a directory of Parquet files, or "-" for standard input.
    label : str, optional
        The column of true labels. By default, one with a conventional name, if there is one.
    models : sequence of str
        The models. By default, those that the table's layout settles.
    predictions : str or Path, optional
        A second file, with the predictions. It is joined on `id`.
    id : str, optional
        The column that identifies a row. By default, rows are numbered from 1.
    features, exclude, groups : sequence of str
        The only features, the columns to leave out, and the columns to report on. A name may be
        that of a one-hot family.
    dates : {"day-first", "month-first"}, optional
        The order of dates that could have either.
    sheet : str, optional
        The sheet of a workbook.
    task, positive, cuts, threshold, selection_rate, tolerance, interpretable
        As in `build_comparison_data`.
    sample_weight, entity_id : str, optional
        The columns of sampling weights and of entity ids. `entity_id=False` infers no entities.
    progress : callable, optional
        Called with the fraction of the input that has been read.

    Returns
    -------
    ComparisonData
        The predictions, with the role of every column and the hash of every file.

    Raises
    ------
    AmbiguousInputError
        If the table has several readings. It has the options for the most likely one.
    """
    if predictions and not id:
        raise InputError("predictions needs id, the column that joins the two files; got id=None")
    options = FileOptions(
        label=label,
        models=to_name_list(models),
        id=id,
        features=to_name_list(features),
        exclude=to_name_list(exclude),
        groups=to_name_list(groups),
        dates=dates,
        sheet=sheet,
        task=task,
        positive=positive,
        cuts=() if cuts is None else np.atleast_1d(cuts).tolist(),
        threshold=threshold,
        selection_rate=selection_rate,
        sample_weight=sample_weight,
        entity_id=entity_id,
        tolerance=tolerance,
        interpretable=to_name_list(interpretable),
    )
    paths = [path, predictions] if predictions else [path]
    # Trying out a suggestion reads the files again only if it changes how they are read.
    load_tables = cache(partial(_load_tables, paths, options, progress))

    def build_data(changes: Mapping[str, Any]) -> ComparisonData:
        changed = replace(options, **changes)
        joined = _join_tables(paths, load_tables(changed.dates, changed.sheet), changed)
        with prefix_errors(" and ".join(map(get_source_name, paths))):
            return _build_data(joined, changed)

    try:
        return build_data({})
    except AmbiguousInputError as error:
        if any(map(is_stream, paths)) and not load_tables.cache_info().currsize:
            raise
        raise complete_suggestion(error, build_data) from None


def _load_tables(
    paths: Sequence[str | Path],
    options: FileOptions,
    progress: Callable[[float], None] | None,
    dates: DateOrder | None,
    sheet: str | None,
) -> list[LoadedTable]:
    tables: list[LoadedTable] = []

    def report_progress(fraction: float) -> None:
        if progress is not None:
            progress((len(tables) + fraction) / len(paths))

    for path in paths:
        with prefix_errors(get_source_name(path)):
            loaded = load_table(
                path,
                dates=dates,
                sheet=sheet,
                is_sheet_required=len(paths) == 1,
                text_columns=[name for name in (options.id, options.entity_id) if name],
                check_names=partial(_check_header_width, options=options),
                progress=report_progress,
            )
        tables.append(loaded)
    return tables


def _check_header_width(names: list[str], options: FileOptions) -> None:
    """Refuse too many features before any row is parsed, if the header already shows them."""
    if len(names) <= MAX_FEATURES or options.features:
        return
    named = [options.id, options.sample_weight, options.entity_id, *options.models]
    prefixes = tuple(name.casefold() for name in (*options.exclude, *options.groups))
    label_names = [options.label] if options.label in names else list(filter(is_label_name, names))
    label_index = names.index(label_names[-1]) if label_names else 0
    # Any column after a late label may be a model.
    candidates = names[:label_index] if label_index > len(names) / 2 else names
    if candidates is names and not options.models:
        return
    excluded = {"", *named, *label_names}
    check_feature_count(
        sum(
            name not in excluded and not name.casefold().startswith(prefixes) for name in candidates
        )
    )


def _join_tables(
    paths: Sequence[str | Path], loaded: Sequence[LoadedTable], options: FileOptions
) -> _JoinedInput:
    names = list(map(get_source_name, paths))
    with prefix_errors(names[-1]):
        wide = pivot_long_table(loaded[-1].table, options)
    notes = (*(note for item in loaded for note in item.notes), *wide.notes)
    hashes = {name: digest for item in loaded for name, digest in item.hashes.items()}
    prediction_columns = [name for model in wide.models for name in model.columns]
    if len(paths) == 2 and options.id:
        with prefix_errors(names[0]):
            table = index_by_id(loaded[0].table, options.id)
        with prefix_errors(names[1]):
            matched = match_predictions(index_by_id(wide.table, options.id), table, names[0])
        prediction_columns = list(matched.columns)
        table = pd.concat([table, matched], axis=1)
    elif options.id:
        with prefix_errors(names[0]):
            table = _index_single_table(wide.table, options.id)
    else:
        table = wide.table.set_axis(pd.RangeIndex(1, len(wide.table) + 1))
    return _JoinedInput(table, prediction_columns, wide.models, notes, hashes)


def _index_single_table(table: pd.DataFrame, id_name: str) -> pd.DataFrame:
    """Index by the id if it is unique. An id that repeats stays a column, to be the entity."""
    ids = table[find_column(id_name, table)]
    if ids.is_unique or ids.hasnans:
        return index_by_id(table, id_name)
    return table.set_axis(pd.RangeIndex(1, len(table) + 1))


def _build_data(joined: _JoinedInput, options: FileOptions) -> ComparisonData:
    table = joined.table
    id_name = table.index.name
    if options.id and id_name is None and options.entity_id is None:
        options = replace(options, entity_id=options.id)
    elif id_name and str(options.entity_id).casefold() == id_name.casefold():
        options = replace(options, entity_id=False)
    assignment = assign_roles(table, options, joined.prediction_columns, joined.long_models)
    outputs = extract_model_outputs(table, assignment.models, assignment.target, options.threshold)

    def get_column(role: str) -> pd.Series | None:
        return next((table[name] for name in assignment.filter_by_role(role)), None)

    feature_names = assignment.filter_by_role("feature")
    data = build_comparison_data(
        table[feature_names],
        outputs.predictions,
        get_column("label"),
        groups=resolve_groups(options.groups, table),
        scores=outputs.scores,
        cuts=options.cuts,
        threshold=options.threshold,
        selection_rate=options.selection_rate,
        positive=options.positive,
        interpretable=options.interpretable,
        sample_weight=get_column("weight"),
        entity_id=False if options.entity_id is False else get_column("entity"),
        tolerance=options.tolerance,
        task=options.task,
        requested_features=feature_names if options.features else (),
    )
    roles = {id_name: Role("id", "as asked")} if id_name else {}
    roles |= assignment.roles
    roles |= {
        row.column: Role(row.role, row.reason)
        for row in data.roles.itertuples()
        if row.role != "feature" and row.column in feature_names
    }
    records = [(name, role.name, role.reason) for name, role in roles.items()]
    return replace(
        data,
        roles=pd.DataFrame(records, columns=["column", "role", "reason"]),
        notes=(*joined.notes, *assignment.notes, *outputs.notes, *data.notes),
        input_hashes=joined.hashes,
    )
