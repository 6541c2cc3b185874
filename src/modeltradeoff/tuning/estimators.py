"""From a search's settings to scikit-learn objects, and from those to typed responses."""

from inspect import Parameter, signature
from pkgutil import resolve_name
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.compose import TransformedTargetRegressor
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

from modeltradeoff import learners
from modeltradeoff.config.models import Params, Search
from modeltradeoff.data.response import ResponseKind
from modeltradeoff.data.schema import Schema
from modeltradeoff.errors import InputError, make_unknown_name_error

# Parameters that the search applies around any estimator.
SCALING_PARAMS = ("normalize", "normalize_target")


def import_estimator_class(import_path: str) -> Any:
    """Return the class at `import_path`, or raise `InputError`."""
    try:
        return resolve_name(import_path)
    except (ImportError, AttributeError) as error:
        raise InputError(f"cannot import the estimator {import_path} ({error})") from error


def get_default_params(search: Search, seed: int) -> Params:
    """Return the estimator's defaults, overridden by `seed`, one thread and `search.params`."""
    accepted = signature(import_estimator_class(search.estimator)).parameters
    accepts_any = any(parameter.kind is Parameter.VAR_KEYWORD for parameter in accepted.values())
    known_names = [*accepted, "normalize"]
    if search.task == "regression":
        known_names.append("normalize_target")
    for name in (*search.params, *search.grid):
        if name not in known_names and not accepts_any:
            raise make_unknown_name_error(f"parameter of {search.estimator}", name, known_names)
    defaults = {
        name: parameter.default
        for name, parameter in accepted.items()
        if parameter.default is not parameter.empty
    }
    if "random_state" in defaults:
        defaults["random_state"] = seed
    if defaults.get("n_jobs"):
        defaults["n_jobs"] = 1
    return defaults | search.params


def build_transformer(search: Search, schema: Schema) -> Any:
    """Return the unfitted step from the original features to the estimator's input."""
    if search.input == "conditions":
        return learners.TreeDiscretizer(schema, regression=search.task == "regression")
    if search.input == "numbers":
        return learners.FeatureEncoder(schema)
    return FunctionTransformer()


def build_estimator(estimator_class: Any, params: Params, X: Any, y: np.ndarray) -> Any:
    """Return an unfitted estimator for these rows. `normalize` is the fold's job."""
    arguments = {name: value for name, value in params.items() if name not in SCALING_PARAMS}
    if isinstance(arguments.get("feature_types"), str):  # the paper's `binning`, for every column
        arguments["feature_types"] = [arguments["feature_types"]] * X.shape[1]
    model = estimator_class(**arguments)
    if params.get("normalize_target"):
        return TransformedTargetRegressor(model, transformer=StandardScaler(), check_inverse=False)
    classifier_tags = get_tags(model).classifier_tags if hasattr(model, "get_params") else None
    if classifier_tags is not None and not classifier_tags.multi_class and y.max() > 1:
        return OneVsRestClassifier(model)
    return model


def fit_estimator(model: Any, X: Any, y: np.ndarray, sample_weight: np.ndarray | None) -> Any:
    """Fit `model`, with `sample_weight` if it takes any, and check that it converged."""
    inner_model = model
    if isinstance(model, OneVsRestClassifier):
        inner_model = model.estimator
    elif isinstance(model, TransformedTargetRegressor):
        inner_model = model.regressor
    if sample_weight is None or not has_fit_parameter(inner_model, "sample_weight"):
        model.fit(X, y)
    elif isinstance(model, OneVsRestClassifier):  # it passes weights on only by metadata routing
        with config_context(enable_metadata_routing=True):
            inner_model.set_fit_request(sample_weight=True)
            model.fit(X, y, sample_weight=sample_weight)
    else:
        model.fit(X, y, sample_weight=sample_weight)
    check_convergence(model)
    return model


def check_convergence(model: Any) -> None:
    """Raise `ArithmeticError` for a kernel machine that was stopped: its output is arbitrary."""
    parts = [model]
    if isinstance(model, OneVsRestClassifier):
        parts = model.estimators_
    elif isinstance(model, TransformedTargetRegressor):
        parts = [model.regressor_]
    if not all(getattr(part, "converged_", True) for part in parts):
        raise ArithmeticError("reached max_iter")


def get_classifier_kind(model: Any) -> ResponseKind:
    """Return the most informative response that a classifier gives."""
    if hasattr(model, "predict_proba"):
        return "probability"
    return "margin" if hasattr(model, "decision_function") else "label"
