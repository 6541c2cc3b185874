"""Which features make a model's score what it is: SHAP, LIME and partial dependence.

The score is a regressor's value, or the probability of one class. A margin's distance from its
threshold is put through the logistic function, so that two models can be set side by side.
"""

import warnings
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from types import ModuleType

import numpy as np
import pandas as pd
from scipy.special import expit

from modeltradeoff.data.comparison_data import FittedModel
from modeltradeoff.data.decision import Threshold
from modeltradeoff.data.response import Response
from modeltradeoff.errors import InputError
from modeltradeoff.individuals.batching import replace_values
from modeltradeoff.individuals.search_space import SearchSpace

type Scorer = Callable[[np.ndarray], np.ndarray]

_BACKGROUND_ROWS = 40
_COALITION_COUNT = 400
_LIME_ROWS = 3000
_DEPENDENCE_ROWS = 200
_MAX_DEPENDENCE_LEVELS = 12


def get_class_scores(response: Response, class_index: int) -> np.ndarray:
    """Return the score that attributions explain. A regressor's ignores `class_index`."""
    if response.kind == "value":
        return response.values
    if response.kind == "label":
        return (response.labels == class_index).astype(float)
    if response.kind == "margin" and isinstance(response.decision, Threshold):
        # Uncentered, a scorecard's points would all give 1, and so every attribution 0.
        return expit((response.values - response.decision.value) * (2 * class_index - 1))
    scores = response.get_score_matrix()[:, class_index]
    return expit(scores) if response.kind == "margin" else scores


def compute_attributions(
    models: Mapping[str, FittedModel], space: SearchSpace, row: np.ndarray, class_index: int
) -> pd.DataFrame:
    """Return, by method and feature, two models' attributions `a` and `b` and their difference."""
    value_texts = [
        feature.format_value(value) for feature, value in zip(space.schema, row, strict=True)
    ]
    scorers = [_make_scorer(model, space, class_index) for model in models.values()]
    tables = []
    for method, explain_row in (("SHAP", _compute_shap_values), ("LIME", _compute_lime_weights)):
        with warnings.catch_warnings(action="ignore"):
            a, b = (explain_row(scorer, space, row) for scorer in scorers)
        columns = {"method": method, "feature": space.schema.names, "value": value_texts}
        tables.append(pd.DataFrame(columns).assign(a=a, b=b, difference=a - b))
    return pd.concat(tables, ignore_index=True)


def compute_partial_dependence(
    models: Mapping[str, FittedModel], space: SearchSpace, features: Sequence[str], class_index: int
) -> pd.DataFrame:
    """Return each model's mean score over typical rows, with one feature set to each value."""
    rows = space.rows[:_DEPENDENCE_ROWS]
    tables = []
    for index in map(space.get_feature_index, features):
        feature = space.schema.features[index]
        values = space.typical_values[index][:_MAX_DEPENDENCE_LEVELS]
        level_names = None
        if feature.is_ordered and not feature.levels:
            low, high = np.quantile(values, [0.1, 0.9])
            values = np.unique(space.round_values(np.linspace(low, high, 20), index))
        else:
            level_names = [feature.format_value(value) for value in values]
        grid = replace_values(
            np.tile(rows, (len(values), 1)),
            np.full(len(rows) * len(values), index),
            np.repeat(values, len(rows)),
        )
        for name, model in models.items():
            scores = _make_scorer(model, space, class_index)(grid).reshape(len(values), -1)
            columns = {"feature": feature.name, "model": name, "x": values, "level": level_names}
            tables.append(pd.DataFrame(columns).assign(score=scores.mean(axis=1)))
    return pd.concat(tables, ignore_index=True)


def _make_scorer(model: FittedModel, space: SearchSpace, class_index: int) -> Scorer:
    def score_rows(rows: np.ndarray) -> np.ndarray:
        frame = space.schema.to_frame(np.where(space.is_discrete, np.round(rows), rows))
        return get_class_scores(model.predict_response(frame), class_index)

    return score_rows


def _import_explainer(name: str) -> ModuleType:
    try:
        return import_module(name)
    except ImportError as error:
        raise InputError(f"attributions need {name}; install the extra `explain`") from error


def _compute_shap_values(scorer: Scorer, space: SearchSpace, row: np.ndarray) -> np.ndarray:
    explainer = _import_explainer("shap").KernelExplainer(scorer, space.rows[:_BACKGROUND_ROWS])
    # It samples from NumPy's global generator, which is seeded here and then restored.
    state = np.random.get_state()  # noqa: NPY002
    try:
        np.random.seed(0)  # noqa: NPY002
        sample_count = _COALITION_COUNT + 2 * len(row)
        return explainer.shap_values(row, nsamples=sample_count, l1_reg=False, silent=True)
    finally:
        np.random.set_state(state)  # noqa: NPY002


def _compute_lime_weights(scorer: Scorer, space: SearchSpace, row: np.ndarray) -> np.ndarray:
    rows = pd.DataFrame(space.rows)
    # LIME accepts no missing values.
    medians = rows.quantile(0.5, interpolation="nearest").fillna(0)
    categorical_indices = [
        index
        for index, feature in enumerate(space.schema)
        if feature.levels or not feature.is_ordered
    ]
    explainer = _import_explainer("lime.lime_tabular").LimeTabularExplainer(
        rows.fillna(medians).to_numpy(),
        "regression",
        categorical_features=categorical_indices,
        random_state=0,
    )
    explanation = explainer.explain_instance(
        np.where(np.isnan(row), medians, row), scorer, num_features=len(row), num_samples=_LIME_ROWS
    )
    return np.array([weight for _, weight in sorted(explanation.as_map()[1])])
