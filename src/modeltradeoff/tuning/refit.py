"""A chosen candidate fitted to all training rows, with its scores and predictions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from modeltradeoff.data.response import Response
from modeltradeoff.tuning.candidates import Candidate
from modeltradeoff.tuning.evaluators.base import Evaluation
from modeltradeoff.tuning.folds import Fold
from modeltradeoff.tuning.prediction_table import to_prediction_table
from modeltradeoff.tuning.results import FOLD_COLUMNS, FoldScore
from modeltradeoff.tuning.search import SearchPlan, score_outcome
from modeltradeoff.tuning.tasks import CandidateError, capture_failure, select_fold


@dataclass(frozen=True, eq=False)
class Refit:
    """One candidate after the search.

    Attributes
    ----------
    pipeline : Pipeline
        Fitted to all training rows.
    scores : sequence of FoldScore
        Its scores on the five whole search folds.
    summary, predictions
        As in `TuningResult`.
    """

    pipeline: Pipeline
    scores: Sequence[FoldScore]
    summary: dict[str, Any]
    predictions: pd.DataFrame


def refit_candidate(
    plan: SearchPlan,
    candidate: Candidate,
    known_scores: Sequence[FoldScore] = (),
    *,
    out_of_fold: bool = True,
) -> Refit:
    """Fit a candidate to all training rows, or raise `CandidateError`.

    Parameters
    ----------
    plan : SearchPlan
        The search.
    candidate : Candidate
        One of its candidates.
    known_scores : sequence of FoldScore
        Its scores on the first whole search folds. The other folds are fitted here.
    out_of_fold : bool
        Whether to add out-of-fold predictions.
    """
    fold = select_fold(plan.folds.final, candidate.params)
    all_rows = replace(fold, validation_indices=np.arange(len(fold.dataset.target)))
    with capture_failure():
        model = plan.evaluator.fit_model(candidate.params, fold)
        response = plan.evaluator.predict_response(model, all_rows)

    scores = list(known_scores)
    search_responses = []
    for fold_index, search_fold in list(enumerate(plan.folds.search))[len(scores) :]:
        evaluation = _evaluate_candidate(plan, candidate, search_fold)
        score = score_outcome(plan, candidate, evaluation, search_fold, fold_index)
        if score.error:
            raise CandidateError(score.error)
        scores.append(score)
        search_responses.append(evaluation.response)

    predictions = to_prediction_table(response)
    if out_of_fold:
        # Without a choice, the search's folds have favoured nothing.
        folds, responses = plan.folds.search, search_responses
        if plan.has_choice or known_scores:
            folds = plan.folds.fresh
            responses = [_evaluate_candidate(plan, candidate, fold).response for fold in folds]
        predictions = predictions.join(_tabulate_out_of_fold(folds, responses))

    summary = _summarize_scores(plan, scores) | {"score_kind": response.kind}
    if hasattr(model, "optimal_"):
        summary["proved_optimal"] = bool(model.optimal_)
    summary["chosen"] = candidate.grid_params
    summary["params"] = candidate.params
    summary["sampled"] = plan.is_sampled
    summary["search"] = plan.search.model_dump()
    return Refit(Pipeline([*fold.steps, ("model", model)]), scores, summary, predictions)


def _evaluate_candidate(plan: SearchPlan, candidate: Candidate, fold: Fold) -> Evaluation:
    with capture_failure():
        fold = select_fold(fold, candidate.params)
        return plan.evaluator.evaluate_model(plan.evaluator.fit_model(candidate.params, fold), fold)


def _tabulate_out_of_fold(folds: Sequence[Fold], responses: Sequence[Response]) -> pd.DataFrame:
    tables = [
        to_prediction_table(response).set_index(fold.validation_indices)
        for fold, response in zip(folds, responses, strict=True)
    ]
    return pd.concat(tables).add_prefix("fold_")


def _summarize_scores(plan: SearchPlan, scores: Sequence[FoldScore]) -> dict[str, Any]:
    values = [score.value for score in scores]
    summary = {
        "metric": plan.scorer.metric.name,
        "greater_is_better": plan.scorer.metric.greater_is_better,
        "cv_mean": float(np.mean(values)),
        "cv_std": float(np.std(values)),
    }
    if not plan.folds.dataset.is_regression:
        summary["cv_precision"] = float(np.mean([score.precision for score in scores]))
        summary["cv_recall"] = float(np.mean([score.recall for score in scores]))
    return summary | dict(zip(FOLD_COLUMNS, values, strict=True))
