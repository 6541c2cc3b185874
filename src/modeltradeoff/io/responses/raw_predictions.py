"""A model's output as the user or the model gave it, and its conversion to a `Response`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.data.decision import Argmax, DecisionRule, Threshold
from modeltradeoff.data.response import Response, ResponseKind
from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import align_rows
from modeltradeoff.io.labels import (
    LabelEncoding,
    format_labels,
    is_in_unit_interval,
    to_numeric_values,
)
from modeltradeoff.io.suggestions import AmbiguousInputError

# Rounding to two decimals moves each probability by up to this much.
ROUNDING_ERROR = 0.005


@dataclass(frozen=True, eq=False)
class RawPrediction:
    """One model's output before the classes are known.

    Attributes
    ----------
    values : Series or None
        One value per row. Beside `scores` these are labels; alone they may also be probabilities,
        margins or regression values.
    scores : ndarray or None
        Scores of shape (n_rows, n_classes), or the positive class's of shape (n_rows,).
    classes : tuple or None
        The class of each column of `scores`. None stands for the classes in sorted order.
    kind : {"probability", "margin"} or None
        What `scores` holds, if the model says so.
    """

    values: pd.Series | None = None
    scores: np.ndarray | None = None
    classes: tuple[Any, ...] | None = None
    kind: ResponseKind | None = None

    @property
    def has_single_score(self) -> bool:
        """Whether `scores` is one column, which is the positive class's."""
        return self.scores is not None and self.scores.ndim == 1


def parse_prediction(prediction: Any, index: pd.Index, name: str) -> RawPrediction:
    """Align a column, or a table with a column per class, with the rows of `index`."""
    if isinstance(prediction, RawPrediction):
        return prediction
    aligned = align_rows(prediction, index, name)
    if isinstance(aligned, pd.Series):
        return RawPrediction(values=aligned)
    scores = np.column_stack([to_numeric_values(part.rename(name)) for _, part in aligned.items()])
    is_unnamed = list(aligned.columns) == list(range(aligned.shape[1]))
    return RawPrediction(scores=scores, classes=None if is_unnamed else tuple(aligned.columns))


def strip_shared_affixes(names: Sequence[Any]) -> tuple[str, ...]:
    """Return column names without the words that all of them start or end with.

    >>> strip_shared_affixes(["p_cat", "p_cow"]), strip_shared_affixes(["P(0)", "P(1)"])
    (('cat', 'cow'), ('0', '1'))
    """
    tokens = [re.findall(r"-?\d+|[^\W\d_]+|.", str(name)) for name in names]
    start = _count_shared_tokens(tokens)
    suffix_length = _count_shared_tokens([words[start:][::-1] for words in tokens])
    return tuple("".join(words[start : len(words) - suffix_length]) for words in tokens)


def _count_shared_tokens(tokens: Sequence[Sequence[str]]) -> int:
    """Return the length of the longest prefix that all sequences share."""
    is_shared = [len(set(column)) == 1 for column in zip(*tokens, strict=False)]
    return [*is_shared, False].index(False)


def infer_score_kind(scores: np.ndarray) -> ResponseKind:
    """Return "probability" for values in [0, 1] that sum to 1 over classes, else "margin"."""
    if not is_in_unit_interval(scores):
        return "margin"
    if scores.ndim == 1:
        return "probability"
    error = np.abs(scores.sum(axis=1) - 1).max()
    return "probability" if error <= ROUNDING_ERROR * scores.shape[1] + 1e-9 else "margin"


def _get_score_indices(raw: RawPrediction, encoding: LabelEncoding, name: str) -> np.ndarray | None:
    """Return the class index of each column of `raw.scores`, or None if it is no matrix."""
    if raw.scores is None or raw.scores.ndim == 1:
        return None
    column_count = raw.scores.shape[1]
    if raw.classes is not None:
        indices = encoding.get_indices(np.array(raw.classes, dtype=object))
        if len(set(indices)) < column_count or (indices < 0).any():
            raise InputError(
                f"{name!r} has scores for {format_labels(raw.classes)}, but the classes are "
                f"{format_labels(encoding.values)}; name each column after one class"
            )
        return indices
    if column_count != len(encoding.values):
        raise InputError(
            f"{name!r} has {column_count} columns of scores, but there are {len(encoding.values)} "
            "classes; pass a DataFrame whose columns are named after the classes"
        )
    if "true" in encoding.indices and "false" in encoding.indices:
        return np.array([encoding.indices["false"], encoding.indices["true"]])
    # scikit-learn orders the columns by sorting the labels, whichever is the positive one.
    sort_keys = [(isinstance(label, str), label) for label in encoding.values]
    return np.array(sorted(range(column_count), key=sort_keys.__getitem__))


@dataclass(frozen=True, eq=False)
class ResponseBuilder:
    """Convert one model's raw output, in the same way for stored rows and for new ones.

    Attributes
    ----------
    name : str
        The model's name, for errors.
    kind : {"label", "probability", "margin", "value"}
        The kind of the responses.
    encoding : LabelEncoding or None
        The classes. None in regression.
    score_indices : ndarray or None
        The class index of each column of the model's score matrix.
    """

    name: str
    kind: ResponseKind
    encoding: LabelEncoding | None = None
    score_indices: np.ndarray | None = None

    def build_response(self, raw: RawPrediction, decision: DecisionRule | None) -> Response:
        """Return the typed response. Without `decision`, the labels are those in `raw.values`."""
        if self.kind == "label":
            return Response("label", self.encode_values(raw.values))
        scores = to_numeric_values(raw.values) if raw.scores is None else raw.scores
        if not np.isfinite(scores).all():
            raise InputError(f"the scores of {self.name!r} must be finite; got NaN or infinity")
        if scores.ndim == 2:
            scores = self._order_scores(scores)
        if self.kind == "probability" and (scores.min() < 0 or scores.max() > 1):
            scores = scores.clip(0, 1)
        has_labels = raw.values is not None and raw.scores is not None
        labels = self.encode_values(raw.values) if has_labels else None
        return Response(self.kind, scores, decision, labels)

    def get_default_decision(self, raw: RawPrediction) -> DecisionRule | None:
        """Return a classifier's conventional rule, or None if it reports its own labels."""
        assert self.encoding is not None
        if self.kind == "label" or (raw.values is not None and raw.scores is not None):
            return None
        if len(self.encoding.values) > 2:
            return Argmax()
        return Threshold(0.5 if self.kind == "probability" else 0.0)

    def encode_values(self, labels: pd.Series | None) -> np.ndarray:
        """Return the class index of each predicted label."""
        assert self.encoding is not None and labels is not None
        indices = self.encoding.get_indices(labels)
        if (indices < 0).any():
            raise InputError(
                f"{self.name!r} predicts {labels.iloc[indices.argmin()]}, which is not among the "
                f"classes {', '.join(self.encoding.classes)}; give rows of every class"
            )
        return indices

    def _order_scores(self, scores: np.ndarray) -> np.ndarray:
        """Put the columns in class order. With two classes, return the positive one's score."""
        assert self.encoding is not None
        # A class that the model never saw gets a score that cannot win.
        fill_value = 0.0 if self.kind == "probability" else scores.min() - 1
        ordered = np.full((len(scores), len(self.encoding.values)), fill_value, dtype=float)
        ordered[:, self.score_indices] = scores
        if ordered.shape[1] == 2 and self.kind == "margin":
            return (ordered[:, 1] - ordered[:, 0]) / 2
        if ordered.shape[1] == 2:
            return ordered[:, 1].copy()
        if self.kind == "probability":
            ordered /= ordered.sum(axis=1, keepdims=True)
        return ordered


def make_response_builder(
    name: str, output: RawPrediction, encoding: LabelEncoding | None
) -> ResponseBuilder:
    """Return the builder for a model's output. Without `encoding`, the task is regression."""
    if encoding is None:
        return ResponseBuilder(name, "value")
    if output.scores is None:
        return ResponseBuilder(name, "label", encoding)
    class_count = len(encoding.values)
    if output.has_single_score and class_count != 2:
        cause = (
            f"{name!r} holds one column of probabilities or scores, which needs two classes and "
            f"not {class_count}; give predicted classes or a column per class"
        )
        # The expected count of a rare event is also in [0, 1].
        if not any(isinstance(label, str) for label in encoding.values):
            raise AmbiguousInputError(
                f"{cause}, unless they are quantities", {"task": "regression"}
            )
        raise InputError(cause)
    kind = output.kind or infer_score_kind(output.scores)
    return ResponseBuilder(name, kind, encoding, _get_score_indices(output, encoding, name))
