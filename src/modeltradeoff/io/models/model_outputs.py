"""Call a fitted estimator or a native booster, and say what its output is."""

import json
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from modeltradeoff.data.response import ResponseKind
from modeltradeoff.io.models.model_inputs import get_booster_library
from modeltradeoff.io.responses.raw_predictions import RawPrediction, parse_prediction
from modeltradeoff.io.tasks import Task

_CLASSIFICATION_OBJECTIVES: dict[str, ResponseKind] = {
    # LightGBM
    "binary": "probability",
    "multiclass": "probability",
    "multiclassova": "probability",
    # XGBoost
    "binary:logistic": "probability",
    "binary:logitraw": "margin",
    "binary:hinge": "label",
    "multi:softprob": "probability",
    "multi:softmax": "probability",
}
# These serve both tasks, so the values decide.
_AMBIGUOUS_OBJECTIVES = ("custom", "cross_entropy", "reg:logistic")


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """How a model is called.

    Attributes
    ----------
    model : object
        The fitted model.
    task : {"classification", "regression"} or None
        The task, if the model states it.
    score_kind : {"probability", "margin"} or None
        What its scores are, if it has any.
    classes : tuple or None
        The class of each column of its scores, if it states them.
    interface : {"estimator", "catboost", "lightgbm", "xgboost"}
        Whether it has scikit-learn's methods or those of a native booster.
    objective : str
        A native booster's objective.
    """

    model: Any
    task: Task | None = None
    score_kind: ResponseKind | None = None
    classes: tuple[Any, ...] | None = None
    interface: Literal["estimator", "catboost", "lightgbm", "xgboost"] = "estimator"
    objective: str = ""

    @property
    def reports_labels(self) -> bool:
        """Whether the model predicts labels or values, besides any scores."""
        return self.score_kind is None or self.interface in ("estimator", "catboost")

    def predict_raw(
        self, model_input: Any, name: str, *, with_values: bool = True, with_scores: bool = True
    ) -> RawPrediction:
        """Call the model. Turning off `with_values` or `with_scores` saves one of two calls."""
        index = pd.RangeIndex(model_input.shape[0])
        if self.score_kind is None or not with_scores:
            predicted = self._predict_values(model_input)
            if isinstance(predicted, pd.Series | pd.DataFrame):
                predicted = predicted.reset_index(drop=True)
            parsed = parse_prediction(predicted, index, name)
            return parsed if self.classes is None else replace(parsed, classes=self.classes)
        values = None
        if with_values and self.reports_labels:
            values = pd.Series(np.ravel(self._predict_values(model_input)), name=name)
        scores = np.asarray(self._predict_scores(model_input), dtype=float)
        if scores.size == len(scores) and len(self.classes or ()) != 1:
            scores = scores.ravel()
            negative_scores = 1 - scores if self.score_kind == "probability" else -scores
            scores = np.column_stack([negative_scores, scores])
        return RawPrediction(values, scores, self.classes, self.score_kind)

    def _predict_values(self, model_input: Any) -> Any:
        if self.interface == "xgboost":
            return self.model.predict(_make_dmatrix(model_input))
        if self.interface == "catboost" and self.task == "classification":
            return self.model.predict(model_input, prediction_type="Class")
        if self.objective in ("Poisson", "Tweedie"):  # CatBoost's raw values are logarithms
            return self.model.predict(model_input, prediction_type="Exponent")
        return self.model.predict(model_input)

    def _predict_scores(self, model_input: Any) -> Any:
        if self.interface == "estimator":
            has_probabilities = self.score_kind == "probability"
            method = self.model.predict_proba if has_probabilities else self.model.decision_function
            return method(model_input)
        if self.interface == "catboost":
            return self.model.predict(model_input, prediction_type="Probability")
        if self.objective == "multi:softmax":  # its `predict` gives only the class
            from scipy.special import softmax

            margins = self.model.predict(_make_dmatrix(model_input), output_margin=True)
            return softmax(margins.astype(float), axis=1)
        return self._predict_values(model_input)


def resolve_model_output(model: Any) -> ModelOutput:
    """Find out how to call a fitted model and what it returns."""
    library = get_booster_library(model)
    class_names = {base.__name__ for base in type(model).__mro__}
    if library == "lightgbm" and "Booster" in class_names:
        objective = model.dump_model(num_iteration=1).get("objective", "custom").split()[0]
        return _describe_booster(model, "lightgbm", objective)
    if library == "xgboost" and "Booster" in class_names:
        objective = json.loads(model.save_config())["learner"]["objective"]["name"]
        return _describe_booster(model, "xgboost", objective)

    stated_classes = getattr(model, "classes_", None)
    classes = None
    if stated_classes is not None and len(stated_classes):
        classes = tuple(np.asarray(stated_classes).tolist())
    if library == "catboost" and not class_names & {"CatBoostClassifier", "CatBoostRegressor"}:
        if classes is not None:
            return ModelOutput(model, "classification", "probability", classes, "catboost")
        objective = model.get_all_params()["loss_function"].partition(":")[0]
        return ModelOutput(model, "regression", interface="catboost", objective=objective)
    if hasattr(model, "predict_proba"):
        return ModelOutput(model, "classification", "probability", classes)
    if classes is None:
        return ModelOutput(model, "regression" if _is_regressor(model) else None)
    final_step = model[-1] if hasattr(model, "named_steps") else model
    has_pairwise_margins = getattr(final_step, "decision_function_shape", "") == "ovo"
    if hasattr(model, "decision_function") and not (has_pairwise_margins and len(classes) > 2):
        return ModelOutput(model, "classification", "margin", classes)
    return ModelOutput(model, "classification", None, classes)


def _describe_booster(
    model: Any, interface: Literal["lightgbm", "xgboost"], objective: str
) -> ModelOutput:
    kind = _CLASSIFICATION_OBJECTIVES.get(objective)
    if kind is not None:
        score_kind = None if kind == "label" else kind
        return ModelOutput(model, "classification", score_kind, None, interface, objective)
    task: Task | None = None if objective in _AMBIGUOUS_OBJECTIVES else "regression"
    return ModelOutput(model, task, interface=interface, objective=objective)


def _is_regressor(model: Any) -> bool:
    if hasattr(model, "get_params") and hasattr(model, "__sklearn_tags__"):
        return model.__sklearn_tags__().estimator_type == "regressor"
    return getattr(model, "_estimator_type", None) == "regressor"


def _make_dmatrix(model_input: Any) -> Any:
    import xgboost

    return xgboost.DMatrix(model_input, enable_categorical=True)
