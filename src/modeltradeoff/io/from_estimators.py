"""Build `ComparisonData` from users' fitted models."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.schema import Schema
from modeltradeoff.data.thresholds import ThresholdSetting
from modeltradeoff.errors import InputError
from modeltradeoff.io.adapters import ModelAdapter, check_fitted_model
from modeltradeoff.io.containers import (
    align_column,
    check_distinct_names,
    check_size,
    find_column,
    to_feature_frame,
)
from modeltradeoff.io.feature_columns import to_plain_column
from modeltradeoff.io.from_arrays import check_input_size, parse_input
from modeltradeoff.io.labels import LabelEncoding, check_complete, format_labels, to_numeric_values
from modeltradeoff.io.models.model_inputs import get_container, resolve_model_input
from modeltradeoff.io.models.model_outputs import ModelOutput, resolve_model_output
from modeltradeoff.io.responses.input_options import InputOptions
from modeltradeoff.io.responses.raw_predictions import make_response_builder
from modeltradeoff.io.row_attributes import resolve_row_attributes
from modeltradeoff.io.tasks import Task

_MAX_CHECKED_ROWS = 2_000


def build_data_from_estimators(
    models: Mapping[str, Any],
    X: Any,
    y: Any = None,
    *,
    X_train: Any = None,
    y_train: Any = None,
    groups: Any = None,
    scores: Any = None,
    cuts: Sequence[float] = (),
    threshold: ThresholdSetting = None,
    selection_rate: float | None = None,
    positive: Any = None,
    interpretable: Collection[str] = (),
    sample_weight: Any = None,
    entity_id: Any = None,
    tolerance: float | None = None,
    task: Task | None = None,
) -> ComparisonData:
    """Call fitted models on `X`, and on `X_train` if it is given.

    `models` maps names to estimators, pipelines, native boosters or anything with `predict`.
    `X_train` and `y_train` are the rows that they were fitted to. `build_comparison_data`
    describes the other parameters.
    """
    options = InputOptions(
        groups=groups,
        scores=scores,
        cuts=cuts,
        threshold=threshold,
        selection_rate=selection_rate,
        positive=positive,
        interpretable=interpretable,
        sample_weight=sample_weight,
        entity_id=entity_id,
        tolerance=tolerance,
        task=task,
    )
    return call_estimators(models, X, y, X_train, y_train, options)


def call_estimators(
    models: Mapping[str, Any], X: Any, y: Any, X_train: Any, y_train: Any, options: InputOptions
) -> ComparisonData:
    """Do the work of `build_data_from_estimators`."""
    if not isinstance(models, Mapping):
        raise InputError(
            f"models must be a dict from names to fitted estimators; got {type(models).__name__}"
        )
    if X_train is None and y_train is not None:
        raise InputError("y_train needs X_train; got X_train=None")
    check_distinct_names(pd.Index([str(name) for name in models]))
    models = {str(name): model for name, model in models.items()}
    table = to_feature_frame(X)
    check_input_size(table, models)
    reserved_columns = get_reserved_columns(table, options)

    inputs = {}
    outputs = {}
    raw = {}
    for name, model in models.items():
        check_fitted_model(model, name)
        inputs[name] = resolve_model_input(model, table, name, get_container(X), reserved_columns)
        outputs[name] = resolve_model_output(model)
        with _explain_model_errors(name, "X"):
            raw[name] = outputs[name].predict_raw(inputs[name].convert_rows(table), name)
    if options.task is None and not options.cuts:
        options = replace(options, task=_get_stated_task(outputs.values(), y, options))
    parsed = parse_input(table, raw, y, options)
    test = parsed.data.test

    adapters = {}
    for name, builder in parsed.builders.items():
        if options.scores is not None and name in options.scores:
            if test[name].decision is not None:
                raise InputError(
                    f"a threshold on the scores given for {name!r} cannot apply to the fitted "
                    "model; remove them from scores, or compare predictions"
                )
            builder = make_response_builder(name, raw[name], builder.encoding)
        adapters[name] = ModelAdapter(outputs[name], inputs[name], builder, test[name].decision)
    train = None
    if X_train is not None:
        encoding = next(iter(adapters.values())).encoding
        train = _build_training_set(test, adapters, table, X_train, options)
        if y_train is not None:
            target = align_column(y_train, train.features.index, "y_train")
            train = replace(train, y_true=_encode_training_target(target, encoding))
        test = replace(test, schema=train.schema)
    estimators = _select_callable_models(adapters, test, table)
    notes = [
        f"{name} depends on a column that is no feature here, so it is not called on new rows."
        for name in models
        if name not in estimators
    ]
    return replace(
        parsed.data,
        test=test,
        train=train,
        estimators=estimators,
        notes=(*parsed.data.notes, *notes),
    )


def get_reserved_columns(table: pd.DataFrame, options: InputOptions) -> list[str]:
    """Return the columns of `table` that `sample_weight` and `entity_id` name."""
    settings = (options.sample_weight, options.entity_id)
    return [find_column(setting, table) for setting in settings if isinstance(setting, str)]


@contextmanager
def _explain_model_errors(name: str, parameter: str) -> Iterator[None]:
    """Say which of several models failed. The original error stays as the cause."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"model {name!r} cannot predict on {parameter}: {type(error).__name__}: {reason}"
        ) from error


def _get_stated_task(
    outputs: Collection[ModelOutput], y: Any, options: InputOptions
) -> Task | None:
    """Return the task that all models state. A regressor on two classes gives scores."""
    tasks = {output.task for output in outputs} - {None}
    if len(tasks) != 1:
        return None
    has_two_classes = y is not None and len(pd.unique(np.ravel(y))) == 2
    if tasks == {"regression"} and (has_two_classes or options.has_thresholds):
        return None
    return tasks.pop()


def _build_training_set(
    test: PredictionSet,
    adapters: Mapping[str, ModelAdapter],
    table: pd.DataFrame,
    X_train: Any,
    options: InputOptions,
) -> PredictionSet:
    is_unnamed = get_container(X_train) in ("array", "sparse")
    rows = to_feature_frame(X_train, list(table.columns) if is_unnamed else None)
    check_size(*rows.shape)
    selected = to_feature_frame(rows, test.schema.columns)
    plain_columns = {name: to_plain_column(column) for name, column in selected.items()}
    features = pd.DataFrame(plain_columns, rows.index, copy=False)

    def keep_column_name(setting: Any) -> Any:
        return (
            setting if setting is False or (isinstance(setting, str) and setting in rows) else None
        )

    attributes = resolve_row_attributes(
        rows, keep_column_name(options.sample_weight), keep_column_name(options.entity_id)
    )
    responses = {}
    for name, adapter in adapters.items():
        with _explain_model_errors(name, "X_train"):
            responses[name] = adapter.predict_response(rows)
    return replace(
        test,
        features=features,
        schema=_infer_shared_schema(test, features),
        responses=responses,
        y_true=None,
        sample_weight=attributes.sample_weight,
        entity_ids=attributes.entity_ids,
        groups=rows[[]],
    )


def _infer_shared_schema(test: PredictionSet, train_features: pd.DataFrame) -> Schema:
    """Infer the schema from both sets, since a level may occur in only one of them."""
    combined = pd.concat([test.features, train_features], ignore_index=True)
    # `concat` turns categoricals with different categories into text, which boosters refuse.
    for name, dtype in test.features.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype) and combined[name].dtype != dtype:
            combined[name] = combined[name].astype("category")
    return Schema.infer(combined, groups=test.schema.groups)


def _encode_training_target(target: pd.Series, encoding: LabelEncoding | None) -> np.ndarray:
    if encoding is None:
        return to_numeric_values(target)
    check_complete(target)
    indices = encoding.get_indices(target)
    if (indices < 0).any():
        raise InputError(
            f"y_train must hold the classes {format_labels(encoding.values)}; got "
            f"{format_labels(target[indices < 0].unique())}"
        )
    return indices


def _select_callable_models(
    adapters: Mapping[str, ModelAdapter], test: PredictionSet, table: pd.DataFrame
) -> dict[str, ModelAdapter]:
    """Keep the models that respond alike to rows rebuilt from the schema, as synthetic rows are."""
    checked_rows = slice(None, None, len(table) // _MAX_CHECKED_ROWS + 1)
    rebuilt = test.schema.to_frame(test.schema.to_matrix(test.features.iloc[checked_rows]))
    callable_models = {}
    for name, adapter in adapters.items():
        other_columns = [column for column in adapter.input_columns or () if column not in rebuilt]
        default_row = table[other_columns].head(1).copy() if other_columns else None
        completed = replace(adapter, default_row=default_row)
        expected = adapter.predict_response(table.iloc[checked_rows])
        try:
            with _explain_model_errors(name, "rebuilt rows"):
                actual = completed.predict_response(rebuilt)
        except InputError:
            continue
        if np.allclose(actual.values, expected.values, atol=1e-6):
            callable_models[name] = completed
    return callable_models
