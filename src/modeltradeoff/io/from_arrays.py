"""Build `ComparisonData` from users' features and predictions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.prediction_set import TRUTH, PredictionSet
from modeltradeoff.data.schema import Schema
from modeltradeoff.data.thresholds import ThresholdSetting
from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.io.containers import (
    MAX_MODELS,
    align_column,
    check_distinct_names,
    check_size,
    convert_to_pandas,
    to_feature_frame,
    to_name_list,
)
from modeltradeoff.io.feature_columns import select_features
from modeltradeoff.io.group_columns import resolve_groups
from modeltradeoff.io.labels import is_probability, to_numeric_values
from modeltradeoff.io.responses.input_options import InputOptions
from modeltradeoff.io.responses.model_responses import add_responses
from modeltradeoff.io.responses.raw_predictions import (
    RawPrediction,
    ResponseBuilder,
    parse_prediction,
)
from modeltradeoff.io.row_attributes import resolve_row_attributes
from modeltradeoff.io.tasks import Task

MIN_ROWS = 4


@dataclass(frozen=True, eq=False)
class ParsedInput:
    """The `data`, and by model the `builders` that read its outputs on further rows."""

    data: ComparisonData
    builders: Mapping[str, ResponseBuilder]


def build_comparison_data(
    X: Any,
    predictions: Any,
    y: Any = None,
    *,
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
    requested_features: Collection[str] = (),
) -> ComparisonData:
    """Validate and align several models' predictions for the same rows.

    Pandas objects are matched to `X` by their index, and everything else by position.

    Parameters
    ----------
    X : DataFrame, Polars or Arrow table, sparse matrix or array-like
        The features.
    predictions : mapping or table
        By model: labels, regression values, the positive class's probabilities or margins, a
        matrix with a column per class in sorted order, or a table with columns named by class.
    y : array-like, optional
        The true labels or values.
    groups : str, sequence of str, array-like or table, optional
        What to report on: names of columns or one-hot families in `X`, or values.
    scores : mapping or table, optional
        The scores of models whose `predictions` are labels.
    cuts : sequence of float
        In regression, the bounds between bands. By default, the tertiles.
    threshold : float or mapping from str to float, optional
        The least score that is a positive prediction, for all models or for each.
    selection_rate : float, optional
        The fraction of rows that each model predicts positive, in place of `threshold`.
    positive : optional
        Of two classes, the positive one.
    interpretable : collection of str
        The models that a person can read.
    sample_weight : str or array-like, optional
        Sampling weights, or the column of `X` that holds them, which is then no feature.
    entity_id : str, array-like or False, optional
        Each row's entity, or the column of `X` that holds it. By default it is inferred, and
        with False the rows are independent.
    tolerance : float, optional
        In regression, the least difference between two predictions that is a disagreement.
    task : {"classification", "regression"}, optional
        By default it is inferred, and ambiguous input is refused.
    requested_features : collection of str
        Columns of `X` that are never taken for ids.

    Returns
    -------
    ComparisonData
        The predictions, with the role of each column of `X` and notes on how they were read.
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
        requested_features=requested_features,
    )
    return parse_input(to_feature_frame(X), predictions, y, options).data


def parse_input(X: pd.DataFrame, predictions: Any, y: Any, options: InputOptions) -> ParsedInput:
    """Do the work of `build_comparison_data`, and keep how each model's output was read."""
    columns = _split_by_model(predictions, "predictions")
    check_input_size(X, columns)
    outputs = {name: parse_prediction(values, X.index, name) for name, values in columns.items()}
    if options.scores is not None:
        for name, values in _split_by_model(options.scores, "scores").items():
            outputs[name] = _attach_scores(outputs, name, values, X.index)
    interpretable = frozenset(to_name_list(options.interpretable))
    if unknown_models := interpretable - set(outputs):
        raise make_unknown_name_error("model", min(unknown_models), outputs)
    target_name = getattr(y, "name", None)
    target = None if y is None else align_column(y, X.index, str(target_name or "y"))

    requested = options.requested_features
    attributes = resolve_row_attributes(X, options.sample_weight, options.entity_id, requested)
    copies = _find_copied_columns(X, target, outputs, requested)
    selection = select_features(X.drop(columns=[*attributes.roles, *copies]), requested)
    groups = resolve_groups(options.groups, X)
    rows = PredictionSet(
        task="classification",
        features=selection.features,
        schema=Schema.infer(selection.features, groups=groups.columns),
        responses={},
        classes=(),
        sample_weight=attributes.sample_weight,
        entity_ids=attributes.entity_ids,
        groups=groups,
        target_name=str(target_name or TRUTH),
    )
    responses = add_responses(rows, outputs, target, options)
    roles = dict.fromkeys(X.columns, ("feature", ""))
    roles |= {name: ("left out", reason) for name, reason in (selection.excluded | copies).items()}
    roles |= attributes.roles
    records = [(name, role, reason) for name, (role, reason) in roles.items()]
    data = ComparisonData(
        test=responses.predictions,
        interpretable=interpretable,
        roles=pd.DataFrame(records, columns=["column", "role", "reason"]),
        notes=(*responses.notes, *attributes.notes),
    )
    return ParsedInput(data, responses.builders)


def check_input_size(X: pd.DataFrame, models: Collection[str]) -> None:
    """Raise `InputError` if there are too few or too many rows, columns or models."""
    if not 2 <= len(models) <= MAX_MODELS:
        raise InputError(f"a comparison takes 2 to {MAX_MODELS} models; got {len(models)}")
    if TRUTH in models:
        raise InputError(f"a model is named {TRUTH!r}, which stands for the true labels; rename it")
    check_size(len(X), X.shape[1] + len(models))
    if len(X) < MIN_ROWS:
        raise InputError(f"a comparison takes at least {MIN_ROWS} rows; got {len(X)}")


def _find_copied_columns(
    X: pd.DataFrame,
    target: pd.Series | None,
    outputs: Mapping[str, RawPrediction],
    requested_features: Collection[str],
) -> dict[str, str]:
    """Return the reason to leave out each column that is `y` or a prediction, by name and value."""
    columns = [(output.values, "it holds a model's predictions") for output in outputs.values()]
    return {
        str(column.name): reason
        for column, reason in [*columns, (target, "it is the label")]
        if column is not None
        and column.name in X
        and column.name not in requested_features
        and X[column.name].equals(column)
    }


def _split_by_model(container: Any, parameter: str) -> dict[str, Any]:
    table = convert_to_pandas(container)
    if not isinstance(table, Mapping | pd.DataFrame):
        raise InputError(
            f"{parameter} must be a dict or a DataFrame with one entry per model; got "
            f"{type(container).__name__}"
        )
    check_distinct_names(pd.Index([str(name) for name in table]))
    # A converted table has no index of its own, so its columns are matched by position.
    is_converted = table is not container
    return {str(name): item.array if is_converted else item for name, item in table.items()}


def _attach_scores(
    outputs: Mapping[str, RawPrediction], name: str, scores: Any, index: pd.Index
) -> RawPrediction:
    if name not in outputs:
        raise make_unknown_name_error("model", name, outputs)
    labels = outputs[name].values
    if labels is None or is_probability(labels):
        raise InputError(f"scores has {name!r}, whose predictions must then be labels; got scores")
    parsed = parse_prediction(scores, index, name)
    if parsed.values is not None:
        return RawPrediction(values=labels, scores=to_numeric_values(parsed.values))
    return replace(parsed, values=labels)
