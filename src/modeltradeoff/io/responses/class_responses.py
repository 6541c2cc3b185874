"""Decide what each classifier's output is, and which classes all of them share."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from modeltradeoff.data.prediction_set import TRUTH
from modeltradeoff.io.labels import (
    LabelEncoding,
    encode_labels,
    has_fractions,
    normalize_label,
    to_numeric_values,
)
from modeltradeoff.io.responses.raw_predictions import (
    RawPrediction,
    ResponseBuilder,
    infer_score_kind,
    make_response_builder,
    strip_shared_affixes,
)

# A column of whole numbers with more values than this is a score, beside a two-class target.
_MAX_LABEL_VALUES = 3


@dataclass(frozen=True, eq=False)
class ClassOutputs:
    """Classifiers' outputs with their roles settled.

    Attributes
    ----------
    encoding : LabelEncoding
        The classes.
    raw : mapping from str to RawPrediction
        Each model's output, in which `values` holds only labels.
    builders : mapping from str to ResponseBuilder
        How each model's output becomes a response.
    """

    encoding: LabelEncoding
    raw: Mapping[str, RawPrediction]
    builders: Mapping[str, ResponseBuilder]


def resolve_class_outputs(
    outputs: Mapping[str, RawPrediction],
    y: pd.Series | None,
    positive: Any = None,
    thresholded_models: Collection[str] = (),
) -> ClassOutputs:
    """Tell labels from scores, and match the columns of score matrices to the classes.

    `thresholded_models` are those that the user gave a threshold, which marks a column as scores.
    """
    raw = {
        name: RawPrediction(scores=to_numeric_values(output.values))
        if _holds_scores(output, y, name in thresholded_models)
        else output
        for name, output in outputs.items()
    }
    label_columns = {} if y is None else {TRUTH if y.name in raw else str(y.name): y}
    label_columns |= {name: item.values for name, item in raw.items() if item.values is not None}
    observed_keys = {
        normalize_label(label)
        for column in label_columns.values()
        for label in column.unique()[:100]
    }
    raw = {name: _match_class_names(output, observed_keys) for name, output in raw.items()}
    declared_classes = {name: item.classes for name, item in raw.items() if item.classes}
    if not declared_classes:
        declared_classes = _declare_column_numbers(raw, observed_keys)
    encoding = encode_labels(
        label_columns, positive, min_class_count=2, declared_classes=declared_classes
    )
    builders = {name: make_response_builder(name, output, encoding) for name, output in raw.items()}
    return ClassOutputs(encoding, raw, builders)


def _holds_scores(output: RawPrediction, y: pd.Series | None, has_threshold: bool) -> bool:
    """Return whether a model's only column holds probabilities or margins, and not labels."""
    column = output.values
    if output.scores is not None or output.classes is not None:
        return False
    if column is None or column.dtype.kind not in "iuf":
        return False
    if has_fractions(column):
        if y is not None:
            return y.dtype.kind != "f" or not column.isin(y.unique()).all()
        return has_threshold or infer_score_kind(column.dropna().to_numpy()) == "probability"
    value_count = column.nunique()
    if has_threshold and (y is None or y.nunique() <= 2):
        # A fully grown tree's probabilities are all 0.0 or 1.0.
        return value_count > 2 or (column.dtype.kind == "f" and column.isin([0, 1]).all())
    return value_count > _MAX_LABEL_VALUES and y is not None and y.nunique() == 2


def _match_class_names(output: RawPrediction, observed_keys: set[Any]) -> RawPrediction:
    """Read column names such as `p_yes` as classes, unless the names are classes already."""
    # A fitted model, which states `kind`, also states its classes exactly.
    if output.classes is None or output.scores is None or output.kind is not None:
        return output
    if observed_keys.intersection(map(normalize_label, output.classes)):
        return output
    stripped = strip_shared_affixes(output.classes)
    return replace(output, classes=stripped) if all(stripped) else output


def _declare_column_numbers(
    outputs: Mapping[str, RawPrediction], observed_keys: set[Any]
) -> dict[str, tuple[Any, ...]]:
    """Take the classes of an unnamed matrix to be 0, 1, ... if every observed label is one."""
    if len(observed_keys) > 1 and 0 not in observed_keys:
        return {}
    return {
        name: tuple(range(output.scores.shape[1]))
        for name, output in outputs.items()
        if output.scores is not None
        and output.scores.ndim == 2
        and observed_keys <= set(range(output.scores.shape[1]))
    }
