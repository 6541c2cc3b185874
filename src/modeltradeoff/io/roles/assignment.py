"""Assign each column of a user's table its role, or refuse where the table does not settle it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile

import pandas as pd

from modeltradeoff.io.containers import find_column
from modeltradeoff.io.feature_columns import (
    find_entity_ids,
    has_entity_name,
    is_id_name,
    select_features,
)
from modeltradeoff.io.roles.column_names import (
    get_model_stem,
    is_derived_name,
    is_label_name,
    is_metadata_name,
    is_model_name,
    is_output_name,
)
from modeltradeoff.io.roles.column_profiles import Target
from modeltradeoff.io.roles.file_options import FileOptions
from modeltradeoff.io.roles.label_column import find_label_column, infer_unlabelled_target
from modeltradeoff.io.roles.layout import MODEL_VERDICTS, Verdict, classify_columns
from modeltradeoff.io.roles.model_columns import ModelColumns, find_multi_column_models
from modeltradeoff.io.roles.named_roles import (
    Role,
    assign_named_roles,
    make_too_few_models_error,
    resolve_model_names,
)
from modeltradeoff.io.roles.prediction_cells import check_label_cells
from modeltradeoff.io.suggestions import AmbiguousInputError

_SAMPLE_ROWS = 5_000
_MAX_LISTED_NAMES = 5
_NOTES: dict[str, tuple[Verdict, ...]] = {
    "Kept as features, although they could be predictions: {}. Set exclude to leave them out.": (
        "assumed feature",
    ),
    "Left out as other models: {}. Name a feature in features to keep it.": (
        "assumed model",
        "score",
    ),
}


@dataclass(frozen=True, eq=False)
class RoleAssignment:
    """The `roles` by column, the `models` in order, their `target`, and `notes` on close calls."""

    roles: Mapping[str, Role]
    models: Sequence[ModelColumns]
    target: Target
    notes: tuple[str, ...]

    def filter_by_role(self, role: str) -> list[str]:
        """Return the columns that have this role."""
        return [name for name in self.roles if self.roles[name].name == role]


def assign_roles(
    table: pd.DataFrame,
    options: FileOptions,
    prediction_columns: Sequence[str] = (),
    long_models: Sequence[ModelColumns] = (),
) -> RoleAssignment:
    """Assign the roles that `options` names, and those that the table settles.

    Parameters
    ----------
    table : DataFrame
        All columns but the id.
    options : FileOptions
        The user's options.
    prediction_columns : sequence of str
        The columns that came in a file of predictions or from a table in long format.
    long_models : sequence of ModelColumns
        The models of a table in long format.
    """
    sample = table.sample(min(len(table), _SAMPLE_ROWS), random_state=0)
    roles = assign_named_roles(table, options)
    label = _assign_label(sample, options, roles)
    target = None
    if label:
        check_label_cells(table[label])
        target = Target.from_column(table[label], True, options.is_regression)
    classes = target.encoding.classes if target and target.encoding else ()
    composites = long_models or find_multi_column_models(sample.drop(columns=list(roles)), classes)
    # A threshold names a model, whatever its column holds.
    thresholded = list(options.threshold) if isinstance(options.threshold, Mapping) else []
    model_names = options.models or [*(model.name for model in composites), *thresholded]
    models = resolve_model_names(model_names, table, composites, roles)
    known = [column for model in models for column in model.columns]
    roles = _find_bookkeeping_columns(sample, label, known, [*composites, *models]) | roles
    sample = sample[[name for name in table if name not in roles or name == label]]
    declared = [name for name in prediction_columns if name in sample and name != label]
    if target is None:
        target = infer_unlabelled_target(sample, known, declared, options)
    # Ids and constants say nothing about the layout.
    neutral = [
        name for name in sample if name not in (label, *known) and _is_neutral(sample[name], target)
    ]
    sample = sample.drop(columns=neutral)
    expected = [name for name in sample if name in declared]
    expected = expected or (list(sample.loc[:, label:])[1:] if label else [])
    verdicts = classify_columns(sample, target, label, known, expected, bool(declared))

    if not options.models:
        if options.selection_rate is not None:  # it applies to scores in any units
            verdicts |= dict.fromkeys(_filter_by_verdict(verdicts, "score"), "model")
        models = _select_models(sample, models, verdicts, expected, bool(declared))
    elif not options.features:
        _check_remaining_columns(sample, verdicts, options)
    if len(models) < 2:
        raise make_too_few_models_error([model.name for model in models])
    role = Role("model", "as asked" if options.models else "by the table's layout")
    roles |= {column: role for model in models for column in model.columns}
    remaining = {name: verdicts.get(name, "feature") for name in table if name not in roles}
    roles |= {
        name: _get_remaining_role(v, name in declared, options) for name, v in remaining.items()
    }
    # Naming the features does not make an entity's rows independent.
    ids = table[list(filter(has_entity_name, remaining))]
    if options.features and options.entity_id is None and (entity := find_entity_ids(ids).column):
        roles[entity] = Role("entity", "it is an id that repeats")
    notes = tuple(
        template.format(_format_names(names))
        for template, accepted in _NOTES.items()
        if (names := _filter_by_verdict(remaining, *accepted)) and not options.features
    )
    return RoleAssignment({name: roles[name] for name in table}, models, target, notes)


def _assign_label(sample: pd.DataFrame, options: FileOptions, roles: dict[str, Role]) -> str | None:
    """Return the label's column, and add it to `roles` if its name settles it."""
    if options.label:
        return find_column(options.label, sample)
    models = {name.casefold() for name in options.models}
    label = find_label_column(
        sample, [n for n in sample if not (n in roles or n.casefold() in models)]
    )
    if label:
        roles[label] = Role("label", "by its name")
    return label


def _find_bookkeeping_columns(
    sample: pd.DataFrame, label: str | None, known: Sequence[str], models: Sequence[ModelColumns]
) -> dict[str, Role]:
    """Return the columns that their names show to be neither compared models nor features."""
    model_names = {model.name for model in models}
    model_columns = {column for model in models for column in model.columns}
    anchors = (label, *known)
    late_names = list(dropwhile(lambda name: name not in anchors, sample)) or list(sample)
    sources = [*model_names, *filter(is_model_name, late_names)]
    reasons = {}
    for name in sample.columns.difference([*known, label or ""]):
        if name in model_columns or get_model_stem(name) in model_names:
            reasons[name] = "another model"
        elif is_label_name(label or "") and is_label_name(name) and name != "y":
            reasons[name] = "it has a label's name"
        elif name in late_names and is_metadata_name(name):
            reasons[name] = "it describes the experiment"
        elif name in late_names and is_derived_name(name, sources):
            reasons[name] = "it is computed from a model's predictions"
    return {name: Role("left out", reason) for name, reason in reasons.items()}


def _is_neutral(column: pd.Series, target: Target) -> bool:
    return is_id_name(column.name) or (column.nunique() <= 1 and not target.is_compatible(column))


def _select_models(
    sample: pd.DataFrame,
    known_models: Sequence[ModelColumns],
    verdicts: Mapping[str, Verdict],
    expected: Sequence[str],
    is_declared: bool,
) -> list[ModelColumns]:
    """Return the models in column order if the table settles them, or suggest the likely ones."""
    names = _filter_by_verdict(verdicts, "model", "assumed model")
    doubtful = _filter_by_verdict(verdicts, "score", "likely model", "likely feature")
    misplaced = [name for name in names if name not in expected]
    # Names such as `rf_pred` settle the models wherever they stand together.
    if not all(map(is_output_name, names)) or misplaced not in ([], names):
        features = _filter_by_verdict(verdicts, "feature", "assumed feature")
        doubtful += [*misplaced, *(n for n in features if n in expected and not is_declared)]
    likely = _filter_by_verdict(verdicts, *MODEL_VERDICTS, "likely model")
    if len(likely) + len(known_models) < 2:
        likely += _filter_by_verdict(verdicts, "assumed feature")
        doubtful = doubtful or likely
    models = [*known_models, *(ModelColumns(name, name) for name in likely)]
    models.sort(key=lambda model: sample.columns.get_loc(model.columns[0]))
    if doubtful and len(models) >= 2:
        raise AmbiguousInputError(
            "the table does not settle which columns are models; in doubt: "
            + _format_names(doubtful),
            {"models": [model.name for model in models]},
        )
    return models


def _check_remaining_columns(
    sample: pd.DataFrame, verdicts: Mapping[str, Verdict], options: FileOptions
) -> None:
    """Refuse a column that could be a feature or a model that the user did not name."""
    cause = "{} could be a feature (name the features) or another model's predictions (exclude it)"
    if models := _filter_by_verdict(verdicts, "likely model"):
        suggestion = {"exclude": [*options.exclude, *models]}
        raise AmbiguousInputError(cause.format(_format_names(models)), suggestion)
    if doubtful := _filter_by_verdict(verdicts, "likely feature"):
        candidates = sample[
            _filter_by_verdict(verdicts, "feature", "assumed feature", "likely feature")
        ]
        suggestion = {"features": list(select_features(candidates).features)}
        raise AmbiguousInputError(cause.format(_format_names(doubtful)), suggestion)


def _filter_by_verdict(verdicts: Mapping[str, Verdict], *accepted: Verdict) -> list[str]:
    return [name for name, verdict in verdicts.items() if verdict in accepted]


def _format_names(names: Sequence[str]) -> str:
    listed = ", ".join(map(repr, names[:_MAX_LISTED_NAMES]))
    return listed if len(names) <= _MAX_LISTED_NAMES else f"{listed} and others"


def _get_remaining_role(verdict: Verdict, is_declared: bool, options: FileOptions) -> Role:
    if verdict in MODEL_VERDICTS:
        return Role("left out", "another model")
    if is_declared:
        return Role("left out", "it is in the file of predictions, and is no model")
    if options.features:
        return Role("left out", "it is not among the named features")
    return Role("feature")
