"""The one mechanism by which candidates share work. A subclass knows one kind of estimator."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from modeltradeoff.config.models import Params
from modeltradeoff.data.decision import Bins
from modeltradeoff.data.response import Response, ResponseKind
from modeltradeoff.tuning.estimators import build_estimator, fit_estimator, get_classifier_kind
from modeltradeoff.tuning.folds import Fold


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A candidate's response for a fold's validation rows, and the size of its model."""

    response: Response
    size: int = 0


class CandidateEvaluator:
    """Fits candidates and predicts with them. This base class shares nothing between them.

    Candidates that `simplify_params` makes equal are fitted once. Those that differ only in
    `nested_params` form a group, which `evaluate_group` evaluates together.

    Parameters
    ----------
    estimator_class : type
        The estimator.
    """

    nested_params: tuple[str, ...] = ()
    # Whether the label is always the class with the highest score, so that one pass gives both.
    is_argmax = False

    def __init__(self, estimator_class: Any) -> None:
        self.estimator_class = estimator_class
        self._sample_fits: dict[object, tuple[Fold, Any]] = {}

    def get_invalid_reason(self, params: Params) -> str | None:
        """Return why the estimator would reject `params`, or None."""
        return None

    def simplify_params(self, params: Params, fold: Fold) -> Params:
        """Return fixed values for those parameters that have no effect."""
        return {}

    def get_shared_params(self, params: Params) -> Params:
        """Return what the members of a group have in common."""
        return {name: value for name, value in params.items() if name not in self.nested_params}

    def get_sort_key(self, params: Params) -> Any:
        """Return the key that sorts first those fits of a group which others can reuse."""
        return 0

    def can_reuse_fit(self, model: Any, fitted_params: Params, requested_params: Params) -> bool:
        """Return whether fitting with `requested_params` would give `model` again."""
        return False

    def build_model(self, params: Params, fold: Fold) -> Any:
        """Return an unfitted estimator."""
        return build_estimator(self.estimator_class, params, fold.X_all, fold.y)

    def fit_model(self, params: Params, fold: Fold) -> Any:
        """Return an estimator fitted to the fold."""
        model = self.build_model(params, fold)
        if not fold.is_sample:
            return fit_estimator(model, fold.X, fold.y, fold.sample_weight)
        # The folds after the first often start with the same rows, and so have the same sample.
        key = repr(params), id(fold.X_all), fold.fit_indices.tobytes()
        if key not in self._sample_fits:
            fit_estimator(model, fold.X, fold.y, fold.sample_weight)
            self._sample_fits[key] = fold, model  # holding the fold keeps the id unique
        return self._sample_fits[key][1]

    def evaluate_group(self, group: list[Params], fold: Fold) -> Iterator[Evaluation]:
        """Yield an evaluation for each candidate of a group that is sorted by `get_sort_key`."""
        fits: list[tuple[Any, Params, Evaluation]] = []
        for params in group:
            for model, fitted_params, evaluation in fits:
                if self.can_reuse_fit(model, fitted_params, params):
                    yield evaluation
                    break
            else:
                model = self.fit_model(params, fold)
                fits.append((model, params, self.evaluate_model(model, fold)))
                yield fits[-1][2]

    def evaluate_model(self, model: Any, fold: Fold) -> Evaluation:
        """Return the evaluation of a fitted model."""
        return Evaluation(self.predict_response(model, fold), getattr(model, "size_", 0))

    def predict_response(self, model: Any, fold: Fold) -> Response:
        """Return the response of a model that was fitted to `fold`, for its validation rows."""
        X = fold.X_val
        if fold.dataset.is_regression:
            return build_value_response(model.predict(X))
        kind = get_classifier_kind(model)
        if kind == "label":
            return Response("label", np.ravel(model.predict(X)).astype(np.int8))
        scores = model.predict_proba(X) if kind == "probability" else model.decision_function(X)
        labels = None if self.is_argmax else np.ravel(model.predict(X))
        return build_class_response(kind, np.asarray(scores), model.classes_, fold, labels)


def build_value_response(values: np.ndarray) -> Response:
    """Return a regressor's response, or raise `ArithmeticError` if it is not finite."""
    return Response("value", _check_finite(np.ravel(values).astype(float)), Bins())


def build_class_response(
    kind: ResponseKind,
    scores: np.ndarray,
    fitted_classes: np.ndarray,
    fold: Fold,
    labels: np.ndarray | None = None,
) -> Response:
    """Return a classifier's response, with a score for every class of the dataset.

    Parameters
    ----------
    kind : {"probability", "margin"}
        What `scores` are.
    scores : ndarray
        A column for each of `fitted_classes`, or the margin of the second of two.
    fitted_classes : ndarray
        The class indices that the model saw. The others get the lowest score.
    fold : Fold
        The fold that the model was fitted to.
    labels : ndarray or None
        The model's predictions, if they may differ from the class with the highest score.
    """
    scores = _check_finite(np.outer(scores, [-1, 1]) if scores.ndim == 1 else scores)
    fitted_classes = np.asarray(fitted_classes).astype(int)
    if labels is None:
        labels = fitted_classes[scores.argmax(axis=1)]
    class_count = len(fold.dataset.classes)
    lowest_score = 0.0 if kind == "probability" else scores.min() - 1
    matrix = np.full((len(scores), class_count), lowest_score, dtype=float)
    matrix[:, fitted_classes] = scores
    values = matrix[:, 1].copy() if class_count == 2 else matrix
    return Response(kind, values, reported_labels=labels.astype(np.int8))


def _check_finite(values: np.ndarray) -> np.ndarray:
    if not np.isfinite(values).all():
        raise ArithmeticError("predicted a value that is not finite")
    return values
