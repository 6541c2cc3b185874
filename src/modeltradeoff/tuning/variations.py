"""A tuned model fitted in other ways: behind other preprocessing, or with every candidate."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.pipeline import make_pipeline

from modeltradeoff.config.models import Params, Search
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.learners import FeatureEncoder, TreeDiscretizer
from modeltradeoff.tuning.candidates import format_params
from modeltradeoff.tuning.search import plan_search, run_search, score_tasks
from modeltradeoff.tuning.tasks import CandidateError, plan_tasks, run_task

_BINARY_PREPROCESSING = ("k-bins", "tree discretizer")


def score_preprocessing(
    search: Search, dataset: Dataset, chosen: Params | None, seed: int = 40
) -> pd.DataFrame:
    """Return the test score behind each kind of preprocessing.

    Parameters
    ----------
    search : Search
        The model. The preprocessing replaces any `normalize`.
    dataset : Dataset
        The training and test rows.
    chosen : dict or None
        The grid's values to use. If None, the model is tuned again for each preprocessing.
    seed : int
        The estimator's `random_state`.

    Returns
    -------
    DataFrame
        `preprocessing`, `score` and `note`. The score is NaN, and the note says why, where the
        model cannot take that input or does not converge on it.
    """
    grid = search.grid if chosen is None else {name: [value] for name, value in chosen.items()}
    search = search.model_copy(update={"grid": grid | {"normalize": [False]}})
    records = []
    for name, transformer in _build_transformers(dataset).items():
        if search.input == "conditions" and name not in _BINARY_PREPROCESSING:
            records.append((name, np.nan, "needs 0/1 columns"))
            continue
        with warnings.catch_warnings(action="ignore"):  # about bins that are too narrow
            records.append((name, *_score_on_test_rows(search, dataset, transformer, seed)))
    return pd.DataFrame(records, columns=["preprocessing", "score", "note"])


def predict_with_candidates(search: Search, dataset: Dataset, seed: int = 40) -> pd.DataFrame:
    """Return a column of test predictions for each candidate that fits all training rows."""
    plan = plan_search(search, dataset, seed)
    predictions = {}
    errors = []
    for task in plan_tasks(plan.distinct_candidates, plan.folds.final):
        for candidate, outcome in run_task(task, plan.evaluator):
            if isinstance(outcome, CandidateError):
                errors.append(str(outcome))
            elif dataset.is_regression:
                predictions[candidate.index] = outcome.response.values
            else:
                predictions[candidate.index] = outcome.response.labels.astype(int)
    if not predictions:
        raise plan.build_failure_error(errors[0] if errors else "every candidate is invalid")
    return pd.DataFrame(
        {
            format_params(candidate.grid_params): predictions[candidate.same_as]
            for candidate in plan.candidates
            if candidate.same_as in predictions
        }
    )


def _build_transformers(dataset: Dataset) -> dict[str, Any]:
    scalers = {
        "none": preprocessing.FunctionTransformer(),
        "min-max": preprocessing.MinMaxScaler(),
        "standard": preprocessing.StandardScaler(),
        "normalizer": preprocessing.Normalizer(),
        "k-bins": preprocessing.KBinsDiscretizer(encode="onehot-dense"),
    }
    transformers = {
        name: make_pipeline(FeatureEncoder(dataset.schema), scaler)
        for name, scaler in scalers.items()
    }
    discretizer = TreeDiscretizer(dataset.schema, regression=dataset.is_regression)
    return transformers | {"tree discretizer": discretizer}


def _score_on_test_rows(
    search: Search, dataset: Dataset, transformer: Any, seed: int
) -> tuple[float, str]:
    plan = plan_search(search, dataset, seed, transformer=transformer)
    results = run_search(plan) if plan.has_choice else plan.create_results()
    ranking = results.rank_for_selection() if plan.has_choice else plan.distinct_candidates
    if not ranking:
        return np.nan, results.get_failure_reason()
    [score] = score_tasks(plan, plan_tasks(ranking[:1], plan.folds.final), 0)
    return score.value, score.error
