"""Call a fitted model on feature rows and get a typed `Response`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from modeltradeoff.data.decision import Bins, DecisionRule
from modeltradeoff.data.response import Response, ResponseKind
from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import to_feature_frame
from modeltradeoff.io.labels import LabelEncoding
from modeltradeoff.io.models.model_inputs import (
    ModelInput,
    get_booster_library,
    get_container,
    resolve_model_input,
)
from modeltradeoff.io.models.model_outputs import ModelOutput, resolve_model_output
from modeltradeoff.io.responses.class_responses import resolve_class_outputs
from modeltradeoff.io.responses.raw_predictions import ResponseBuilder
from modeltradeoff.io.tasks import Task, check_cuts, infer_task

# The rows on which a model without `classes_` shows what it predicts.
_MAX_PROBE_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class ModelAdapter:
    """A fitted model that returns responses. It implements `FittedModel`.

    Attributes
    ----------
    output : ModelOutput
        How the model is called.
    input : ModelInput or None
        How rows become its input. None passes them as they are.
    builder : ResponseBuilder
        How its output becomes a response.
    decision : Threshold, Argmax, Bins or None
        The rule that gives labels. None keeps the model's own.
    default_row : DataFrame or None
        One row of the columns that the model takes but that are no features, such as an id.
    """

    output: ModelOutput
    input: ModelInput | None
    builder: ResponseBuilder
    decision: DecisionRule | None = None
    default_row: pd.DataFrame | None = None

    @property
    def model(self) -> Any:
        """The user's own object."""
        return self.output.model

    @property
    def kind(self) -> ResponseKind:
        return self.builder.kind

    @property
    def encoding(self) -> LabelEncoding | None:
        return self.builder.encoding

    @property
    def input_columns(self) -> tuple[str, ...] | None:
        """The columns that the model takes, in its order. None means all that it is given."""
        return None if self.input is None else self.input.columns

    def get_model_input(self, X: pd.DataFrame) -> Any:
        """Return what `model` is called with for the rows of `X`."""
        if self.default_row is not None:
            missing_columns = [name for name in self.default_row if name not in X]
            defaults = self.default_row[missing_columns].iloc[np.zeros(len(X), dtype=int)]
            X = pd.concat([X, defaults.set_axis(X.index)], axis=1)
        return X if self.input is None else self.input.convert_rows(X)

    def get_score_column(self, class_index: int) -> int | None:
        """Return the column of a class in the model's own scores, or None if it has none."""
        indices = self.builder.score_indices
        if indices is None or class_index not in indices:
            return None
        return indices.tolist().index(class_index)

    def predict_response(self, X: pd.DataFrame) -> Response:
        """Return the response for rows with the original feature columns."""
        is_regression = self.kind == "value"
        raw = self.output.predict_raw(
            self.get_model_input(X),
            self.builder.name,
            with_values=self.decision is None,
            with_scores=not is_regression,
        )
        return self.builder.build_response(raw, self.decision)

    def predict_labels(self, X: pd.DataFrame) -> np.ndarray:
        """Return each row's class index or band index, with one call of the model."""
        if self.decision is not None:
            return self.predict_response(X).labels
        raw = self.output.predict_raw(self.get_model_input(X), self.builder.name, with_scores=False)
        return self.builder.encode_values(raw.values)

    def replace_decision(self, decision: DecisionRule | None) -> Self:
        """Return the model with this decision rule."""
        return self if decision == self.decision else replace(self, decision=decision)


def adapt_model(
    model: Any,
    X: Any,
    *,
    task: Task | None = None,
    cuts: Sequence[float] = (),
    positive: Any = None,
) -> ModelAdapter:
    """Wrap one of a user's fitted models.

    Parameters
    ----------
    model : object
        An estimator, a pipeline, a native booster or anything with `predict`. An adapter is
        returned as it is.
    X : table or array-like
        Rows that the model accepts.
    task : {"classification", "regression"}, optional
        By default, what the model states or its predictions show.
    cuts : sequence of float
        In regression, the bounds between bands.
    positive : optional
        Of two classes, the positive one.
    """
    if isinstance(model, ModelAdapter):
        return model
    name = type(model).__name__
    check_fitted_model(model, name)
    rows = to_feature_frame(X).head(_MAX_PROBE_ROWS)
    model_input = resolve_model_input(model, rows, name, get_container(X))
    output = resolve_model_output(model)
    raw = output.predict_raw(model_input.convert_rows(rows), name)
    task = task or ("regression" if len(cuts) else output.task)
    if task is None and raw.scores is None and raw.values is not None:
        task = infer_task(None, {name: raw.values})
    if task == "regression":
        bins = Bins(check_cuts(cuts))
        return ModelAdapter(output, model_input, ResponseBuilder(name, "value"), bins)
    resolved = resolve_class_outputs({name: raw}, None, positive)
    builder = resolved.builders[name]
    decision = builder.get_default_decision(resolved.raw[name])
    return ModelAdapter(output, model_input, builder, decision)


def adapt_pipeline(
    pipeline: Any, class_count: int = 0, *, cuts: Sequence[float] = ()
) -> ModelAdapter:
    """Wrap a tuned pipeline, which predicts class indices or, if `class_count` is 0, values."""
    name = type(pipeline).__name__
    if not class_count:
        builder = ResponseBuilder(name, "value")
        return ModelAdapter(ModelOutput(pipeline, "regression"), None, builder, Bins(tuple(cuts)))
    output = resolve_model_output(pipeline)
    class_indices = tuple(range(class_count))
    encoding = LabelEncoding(class_indices, {float(index): index for index in class_indices})
    score_indices = None if output.score_kind is None else encoding.get_indices(output.classes)
    builder = ResponseBuilder(name, output.score_kind or "label", encoding, score_indices)
    return ModelAdapter(output, None, builder)


def check_fitted_model(model: Any, name: str) -> None:
    """Raise `InputError` if `model` cannot predict."""
    if isinstance(model, type) or not hasattr(model, "predict"):
        raise InputError(
            f"model {name!r} must be a fitted estimator with a predict method; got "
            f"{type(model).__name__}"
        )
    is_fitted = getattr(model, "__sklearn_is_fitted__", getattr(model, "is_fitted", None))
    if get_booster_library(model) and callable(is_fitted) and not is_fitted():
        raise InputError(f"model {name!r} is not fitted; call its fit method first")
