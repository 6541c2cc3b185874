"""Tuning of any learner as a meta-model."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from modeltradeoff.analysis.meta_models.result import FittedMetaModel
from modeltradeoff.analysis.meta_models.structure import (
    Structure,
    extract_additive_terms,
    extract_rule_list,
    extract_rule_set,
    extract_tree,
)
from modeltradeoff.analysis.meta_models.target import Target
from modeltradeoff.analysis.meta_models.task import (
    F1_POSITIVE_WEIGHTS,
    MetaModelTask,
    validate_metric,
)
from modeltradeoff.analysis.meta_models.tree import fit_tree_meta_model
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.condition import find_rare_levels
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError, make_unknown_name_error

if TYPE_CHECKING:
    from sklearn.pipeline import Pipeline

    from modeltradeoff.config.models import Search

_BATCH_ROWS = 100_000


def fit_meta_model(
    data: ComparisonData,
    target: Target,
    learner: str | Search = "corels",
    metric: str = "accuracy",
    seed: int = 40,
) -> FittedMetaModel:
    """Tune a learner on the models' training rows, or else on 70% of their test rows.

    Parameters
    ----------
    data : ComparisonData
        The models' predictions.
    target : Target
        The rows to identify.
    learner : str or Search, default="corels"
        "corels", "brcg", "osdt" or "ebm"; "tree" for `fit_tree_meta_model`; or a search over one
        of those estimators. By name, the choice is the smallest candidate within one standard
        error of the best.
    metric : {"accuracy", "f1"}, default="accuracy"
        What candidates are chosen by. With "f1", rule learners also try class weights.
    seed : int, default=40
        The seed of the folds and the learner.

    Returns
    -------
    FittedMetaModel
        The storable result, and a function that predicts the target for new rows.
    """
    validate_metric(metric)
    if isinstance(learner, str) and learner.lower() == "tree":
        return fit_tree_meta_model(data, target, metric, seed)
    search = _resolve_learner(learner, metric)
    task = MetaModelTask.from_data(data, target)
    if not task.is_learnable:
        return task.build_constant_model()

    from modeltradeoff.tuning.tune import tune

    train = task.train
    dataset = Dataset(
        train.features,
        task.y_train.astype(int),
        train.schema,
        n_train=len(train),
        sample_weight=train.sample_weight,
        entity_ids=train.entity_ids,
    )
    tuned = tune(search, dataset, seed, out_of_fold=False)
    predict = partial(_predict_target, tuned.pipeline)
    structure = _extract_structure(tuned.pipeline, train)
    return task.build_model(predict, structure, tuned.summary["chosen"])


def _resolve_learner(learner: str | Search, metric: str) -> Search:
    # Imported here, since the report's tree needs no pydantic.
    from modeltradeoff.config.meta_models import META_MODELS
    from modeltradeoff.config.models import Protocol, Search, resolve_search

    if isinstance(learner, Search):
        search = learner
    elif (name := str(learner).lower()) in META_MODELS:
        search = resolve_search(name, META_MODELS[name], Protocol())
        search = search.model_copy(update={"one_standard_error": search.prefer_smaller})
    else:
        raise make_unknown_name_error("learner", learner, [*META_MODELS, "tree"])
    grid = search.grid
    if metric == "f1" and search.input == "conditions":
        class_weights = [None if w == 1 else {0: 1, 1: w} for w in F1_POSITIVE_WEIGHTS]
        grid = grid | {"class_weight": class_weights}
    # The dataset's decision rule belongs to the compared models, not to their meta-model.
    update = {"metric": metric, "grid": grid, "threshold": None, "selection_rate": None}
    return search.model_copy(update=update)


def _predict_target(pipeline: Pipeline, frame: pd.DataFrame) -> np.ndarray:
    is_target = np.zeros(len(frame), dtype=bool)
    for start in range(0, len(frame), _BATCH_ROWS):
        batch = slice(start, start + _BATCH_ROWS)
        is_target[batch] = pipeline.predict(frame.iloc[batch]) == 1
    return is_target


def _extract_structure(pipeline: Pipeline, train: PredictionSet) -> Structure:
    from modeltradeoff.learners import OptimalTreeClassifier, RuleListClassifier
    from modeltradeoff.learners.rule_set.base import RuleSetLearner

    model = pipeline[-1]
    if isinstance(model, OptimalTreeClassifier):
        return extract_tree(model.branches_, model.conditions_)
    if isinstance(model, RuleListClassifier):
        return extract_rule_list(model.branches_)
    if isinstance(model, RuleSetLearner):
        return extract_rule_set(model.branches_)
    if hasattr(model, "term_scores_"):
        return extract_additive_terms(model, _name_encoded_columns(pipeline, train))
    raise InputError(
        "learner must be a rule list, a rule set, an optimal tree or a boosting machine; "
        f"got {type(model).__name__}"
    )


def _name_encoded_columns(pipeline: Pipeline, train: PredictionSet) -> list[str]:
    """Return the names of the model's input columns, without the names of rare levels."""
    replacements: dict[str, str] = {}
    for feature in train.schema:
        rare_levels = find_rare_levels(feature, feature.encode_column(train.features))
        for number, level_index in enumerate(sorted(rare_levels), 1):
            names = [f"{feature.name} = {feature.format_value(level_index)}"]
            level = feature.levels[level_index]
            names += [item.column for item in feature.indicators if item.values == (level,)]
            replacements |= dict.fromkeys(names, f"{feature.name} = rare level {number}")
    return [replacements.get(name, name) for name in pipeline[0].get_feature_names_out()]
