"""Cross-validation of a grid: plan the candidates, run their fit tasks, collect the results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import is_classifier
from sklearn.multiclass import OneVsRestClassifier

from modeltradeoff.config.models import Search
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.base import Metric
from modeltradeoff.tuning.candidates import Candidate, build_candidates
from modeltradeoff.tuning.estimators import (
    build_transformer,
    get_classifier_kind,
    import_estimator_class,
)
from modeltradeoff.tuning.evaluators.base import CandidateEvaluator, Evaluation
from modeltradeoff.tuning.evaluators.registry import find_evaluator
from modeltradeoff.tuning.folds import Fold, FoldSet
from modeltradeoff.tuning.partitions import FOLD_COUNT
from modeltradeoff.tuning.results import FoldScore, SearchResults
from modeltradeoff.tuning.scoring import Scorer, build_scorer
from modeltradeoff.tuning.tasks import CandidateError, FitTask, plan_tasks, run_task


@dataclass(frozen=True, eq=False)
class SearchPlan:
    """What the stages of one search have in common.

    Attributes
    ----------
    search : Search
        The settings.
    folds : FoldSet
        The rows.
    candidates : sequence of Candidate
        Every combination of the grid.
    evaluator : CandidateEvaluator
        Fits the candidates.
    scorer : Scorer
        Judges their responses.
    """

    search: Search
    folds: FoldSet
    candidates: Sequence[Candidate]
    evaluator: CandidateEvaluator
    scorer: Scorer

    @property
    def distinct_candidates(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.needs_fit]

    @property
    def has_choice(self) -> bool:
        return len(self.distinct_candidates) > 1

    @property
    def is_sampled(self) -> bool:
        """Whether the candidates are compared on a sample of each fold."""
        if self.search.sample_rows is None or not self.has_choice:
            return False
        fold = self.folds.search[0]
        row_count = len(fold.y if self.search.input == "original" else fold.merged[1])
        return row_count > self.search.sample_rows

    def create_results(self) -> SearchResults:
        """Return results with no scores yet."""
        return SearchResults(
            candidates=self.candidates,
            greater_is_better=self.scorer.metric.greater_is_better,
            prefer_smaller=self.search.prefer_smaller,
            one_standard_error=self.search.one_standard_error,
        )

    def build_failure_error(self, reason: str) -> InputError:
        """Return the error for a search in which every candidate fails."""
        return InputError(f"no candidate of {self.search.estimator} works: {reason}")


def plan_search(
    search: Search,
    dataset: Dataset,
    seed: int = 40,
    *,
    transformer: Any = None,
    metric: Metric | None = None,
) -> SearchPlan:
    """Return the plan of a search. Nothing but the transformer is fitted.

    Parameters
    ----------
    search, dataset, seed, metric
        As in `tune`.
    transformer : transformer, FoldTransformers or None
        What replaces the encoder or discretizer that `search.input` names.
    """
    if transformer is None:
        transformer = build_transformer(search, dataset.schema)
    folds = FoldSet(transformer, dataset, seed, search.max_fit_rows)
    evaluator = find_evaluator(import_estimator_class(search.estimator))
    candidates = build_candidates(search, evaluator, folds.final, seed)
    model = evaluator.build_model(candidates[0].params, folds.final)
    if is_classifier(model) and dataset.is_regression:
        raise InputError(f"task is 'regression', but {search.estimator} is a classifier")
    scales_target = any(candidate.params.get("normalize_target") for candidate in candidates)
    if scales_target or isinstance(model, OneVsRestClassifier):
        # An evaluator's shortcuts need the bare estimator.
        evaluator = CandidateEvaluator(evaluator.estimator_class)
    kind = "value" if dataset.is_regression else get_classifier_kind(model)
    scorer = build_scorer(search, dataset, kind, metric)
    return SearchPlan(search, folds, candidates, evaluator, scorer)


def run_search(plan: SearchPlan) -> SearchResults:
    """Score the candidates fold by fold. In a race, only the best continue."""
    search = plan.search
    is_race = search.shards == 1 and plan.folds.dataset.n_train >= search.race_from_rows
    race = search.race if is_race else []
    results = plan.create_results()
    running = plan.distinct_candidates
    for fold_index in range(FOLD_COUNT):
        tasks = plan_fold_tasks(plan, running, fold_index)
        results = results.add_scores(score_tasks(plan, tasks, fold_index))
        running = results.rank_candidates(fold_index + 1)
        if fold_index < len(race):
            running = _select_best_groups(results, running, race[fold_index])
    return compare_finalists(plan, results)


def plan_fold_tasks(
    plan: SearchPlan, candidates: Iterable[Candidate], fold_index: int
) -> list[FitTask]:
    """Return the tasks that score `candidates` on one search fold, or on its sample."""
    fold = plan.folds.search[fold_index]
    if not plan.is_sampled:
        return plan_tasks(candidates, fold)
    sample = fold.sample_rows(plan.search.sample_rows)
    return plan_tasks(candidates, sample, plan.search.sample_params)


def score_tasks(plan: SearchPlan, tasks: Iterable[FitTask], fold_index: int) -> list[FoldScore]:
    """Run tasks of one fold, and return a score or an error for each of their candidates."""
    return [
        score_outcome(plan, candidate, outcome, task.fold, fold_index)
        for task in tasks
        for candidate, outcome in run_task(task, plan.evaluator)
    ]


def score_outcome(
    plan: SearchPlan,
    candidate: Candidate,
    outcome: Evaluation | CandidateError,
    fold: Fold,
    fold_index: int,
) -> FoldScore:
    """Return the score of what `run_task` yielded for a candidate."""
    if isinstance(outcome, CandidateError):
        return FoldScore(candidate.index, fold_index, error=str(outcome))
    scores = plan.scorer.score_response(outcome.response, fold)
    if not np.isfinite(scores.value):
        error = f"{plan.scorer.metric.name} is not finite on fold {fold_index + 1}"
        return FoldScore(candidate.index, fold_index, error=error)
    return FoldScore(
        candidate.index, fold_index, scores.value, scores.precision, scores.recall, outcome.size
    )


def compare_finalists(plan: SearchPlan, results: SearchResults) -> SearchResults:
    """Score the best candidates of a sampled search on the whole first fold."""
    if not plan.is_sampled or plan.search.finalists == 1:
        return results
    finalists = results.rank_candidates()[: plan.search.finalists]
    scores = score_tasks(plan, plan_tasks(finalists, plan.folds.search[0]), 0)
    return replace(results, finalist_scores={score.candidate_index: score for score in scores})


def _select_best_groups(
    results: SearchResults, ranking: Sequence[Candidate], group_count: int
) -> list[Candidate]:
    """Return the members of the best groups: the rest of a group costs next to nothing."""
    group_keys = list(dict.fromkeys(candidate.group_key for candidate in ranking))[:group_count]
    if results.one_standard_error:
        # A candidate that is smaller than all better ones may still be chosen.
        min_size = np.inf
        for candidate in ranking:
            if results.get_total_size(candidate) < min_size:
                min_size = results.get_total_size(candidate)
                group_keys.append(candidate.group_key)
    return [candidate for candidate in ranking if candidate.group_key in group_keys]
