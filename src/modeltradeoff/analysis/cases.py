"""Contested rows, explained under two fitted models."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd

from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError
from modeltradeoff.individuals import attributions, cohort
from modeltradeoff.individuals.constraints import Constraints
from modeltradeoff.individuals.counterfactuals import Counterfactuals
from modeltradeoff.individuals.targets import choose_targets
from modeltradeoff.io.containers import to_name_list

_COHORT_ROWS = 40
_DICE_COUNT = 3
_MAX_ADVICE_MODELS = 6
_SCREENED_FEATURES = 40
_DEPENDENCE_FEATURES = 4


@dataclass(frozen=True, eq=False)
class Explanation:
    """One model's decision on one row, and what would change it.

    Attributes
    ----------
    model : str
        The model.
    label, target : int
        The index of the predicted class or band, and of the one that counterfactuals reach.
    score : float
        The score that the attributions explain.
    key_features : tuple of str or None
        None if five features do not keep the class.
    changes : DataFrame
        `Counterfactuals.changes`, with the `method` of each counterfactual.
    measures : Series
        DiCE's measures.
    """

    model: str
    label: int
    target: int
    score: float
    key_features: tuple[str, ...] | None
    changes: pd.DataFrame
    measures: pd.Series


@dataclass(frozen=True, eq=False)
class Case:
    """The test row at `row_index`, with two models' scores for `class_index` explained."""

    row_index: int
    class_index: int
    explanations: tuple[Explanation, ...]
    attributions: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Advice:
    """Counterfactuals for rows that all close models put in the first class.

    `failure_rates` says how often one model's counterfactual fails under another, and `changes`
    lists the `robust_count` counterfactuals that hold under all of them.
    """

    row_count: int
    failure_rates: pd.DataFrame
    robust_count: int
    changes: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Cohort:
    """The tables of `cohort.aggregate`, for rows that the reference puts in the first class."""

    row_count: int
    by_feature: pd.DataFrame
    combinations: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Cases:
    """Worked cases of the two `models`, or of one, and then the picture over many rows."""

    models: tuple[str, ...]
    locked: tuple[str, ...]
    cases: tuple[Case, ...]
    dependence: pd.DataFrame | None
    advice: Advice | None
    cohort: Cohort | None


def build_explainer(data: ComparisonData, *models: str) -> Counterfactuals:
    """Return the search for counterfactuals that hold under all these models."""
    estimators = [data.get_estimator(model) for model in models]
    reference_set = data.test if data.train is None else data.train
    return Counterfactuals(estimators, reference_set.features, reference_set.schema)


def merge_constraints(data: ComparisonData, overrides: Constraints) -> Constraints:
    """Return the dataset's constraints, replaced by those in `overrides` that are not None.

    `up` and `down` lead towards a later class. Reverse them for a target before the current one.
    """
    values = {field.name: getattr(overrides, field.name) for field in fields(overrides)}
    changes = {name: value for name, value in values.items() if value is not None}
    return replace(Constraints(), **{**data.constraints, **changes})


def find_row_index(predictions: PredictionSet, label: Hashable) -> int:
    """Return the integer index of the one row that has this index label."""
    matches = np.flatnonzero(predictions.features.index.isin([label]))
    if len(matches) != 1:
        raise InputError(f"row must be the index label of one row; {len(matches)} have {label!r}")
    return int(matches[0])


def explain_case(
    data: ComparisonData, row_index: int, a: str, b: str, constraints: Constraints
) -> Case:
    """Explain one test row under two models. Each aims at the other's class, if they differ."""
    test = data.test
    explainers = {model: build_explainer(data, model) for model in (a, b)}
    row = test.features.iloc[[row_index]]
    labels = {model: int(test[model].labels[row_index]) for model in (a, b)}
    class_index = 1 if len(test.classes) == 2 else labels[a]
    explanations = []
    for model, other in ((a, b), (b, a)):
        explainer = explainers[model]
        target = labels[other]
        if target == labels[model]:
            [target] = choose_targets(explainer.models[0], row)
        directed = constraints if target > labels[model] else constraints.reverse_directions()
        greedy = explainer.search_rows(row, directed, target)
        diverse = explainer.search_rows(row, directed, target, dice_count=_DICE_COUNT)
        changes = [
            explainer.changes(row, counterfactuals).assign(method=method).drop(columns="row")
            for method, counterfactuals in (("ViCE", greedy), ("DiCE", diverse))
        ]
        explanation = Explanation(
            model=model,
            label=labels[model],
            target=target,
            score=float(attributions.get_class_scores(test[model], class_index)[row_index]),
            key_features=explainer.key_features(row)["features"].iloc[0],
            changes=pd.concat(changes, ignore_index=True).infer_objects(),
            measures=explainer.measures(row, diverse, _DICE_COUNT),
        )
        explanations.append(explanation)
    table = attributions.compute_attributions(
        {model: data.get_estimator(model) for model in (a, b)},
        explainers[a].space,
        test.schema.to_matrix(row)[0],
        class_index,
    )
    return Case(row_index, class_index, tuple(explanations), table)


def compute_dependence(
    data: ComparisonData, models: Sequence[str], features: Sequence[str] = ()
) -> pd.DataFrame:
    """Return the partial dependence on `features`, or on the main four of the first 40."""
    table = attributions.compute_partial_dependence(
        {model: data.get_estimator(model) for model in models},
        build_explainer(data, *models).space,
        features or data.test.schema.names[:_SCREENED_FEATURES],
        class_index=1,
    )
    if features:
        return table
    spans = table.groupby(["feature", "model"])["score"].agg(np.ptp).groupby("feature").max()
    return table.set_index("feature").loc[spans.nlargest(_DEPENDENCE_FEATURES).index].reset_index()


def explain_cases(
    data: ComparisonData,
    models: Sequence[str],
    close_models: Sequence[str],
    count: int,
    constraints: Constraints,
) -> Cases:
    """Explain `count` rows on which the two `models` differ, and then advice over many rows."""
    test = data.test
    data.get_estimator(models[0])
    is_contested = test[models[0]].labels != test[models[-1]].labels
    cases: tuple[Case, ...] = ()
    dependence = None
    if is_contested.any():
        row_indices = _rank_contested_rows(test, models[0], models[1])[:count]
        cases = tuple(
            explain_case(data, index, models[0], models[1], constraints) for index in row_indices
        )
        dependence = compute_dependence(data, models)
    is_member = (is_contested | ~is_contested.any()) & (test[models[0]].labels == 0)
    return Cases(
        models=tuple(models),
        locked=tuple(to_name_list(constraints.locked)),
        cases=cases,
        dependence=dependence,
        advice=_compute_advice(data, close_models[:_MAX_ADVICE_MODELS], constraints),
        cohort=_compute_cohort(data, models[0], is_member, constraints),
    )


def _rank_contested_rows(predictions: PredictionSet, a: str, b: str) -> list[int]:
    """Return the distinct contested rows, sharpest first, taking the two directions in turn."""
    row_indices = np.flatnonzero(predictions[a].labels != predictions[b].labels)
    row_indices = row_indices[~predictions.features.iloc[row_indices].duplicated()]
    scores = [attributions.get_class_scores(predictions[model], 1) for model in (a, b)]
    order = row_indices[np.argsort((scores[0] - scores[1])[row_indices], kind="stable")]
    return list(dict.fromkeys(np.column_stack([order[::-1], order]).ravel().tolist()))


def _sample_cohort(predictions: PredictionSet, is_member: np.ndarray) -> pd.DataFrame:
    rows = predictions.features[is_member]
    rows = rows.sample(min(len(rows), _COHORT_ROWS), random_state=0)
    return rows[~rows.index.duplicated()]


def _compute_advice(
    data: ComparisonData, models: Sequence[str], constraints: Constraints
) -> Advice | None:
    models = [model for model in models if model in data.estimators]
    rows = _sample_cohort(data.test, (data.test.labels[models] == 0).all(axis=1).to_numpy())
    if len(models) < 2 or rows.empty:
        return None
    explainers = {model: build_explainer(data, model) for model in models}
    failure_rates = cohort.compute_failure_rates(explainers, rows, constraints)
    joint_explainer = build_explainer(data, *models)
    robust = joint_explainer.search_rows(rows, constraints, dice_count=1)
    changes = joint_explainer.changes(rows, robust)[["row", "feature", "old", "new"]]
    return Advice(len(rows), failure_rates, len(robust), changes)


def _compute_cohort(
    data: ComparisonData, model: str, is_member: np.ndarray, constraints: Constraints
) -> Cohort | None:
    rows = _sample_cohort(data.test, is_member)
    if rows.empty:
        return None
    explainer = build_explainer(data, model)
    counterfactuals = explainer.search_rows(rows, constraints)
    return Cohort(len(rows), *cohort.count_changes(explainer, rows, counterfactuals))
