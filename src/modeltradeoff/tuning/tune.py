"""The entry points: tune a model, or run one shard of its search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from modeltradeoff.config.models import Search
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.io.formats import write_json, write_table
from modeltradeoff.io.signing import dump_signed
from modeltradeoff.metrics.base import Metric
from modeltradeoff.tuning.candidates import Candidate
from modeltradeoff.tuning.folds import FoldTransformers
from modeltradeoff.tuning.refit import refit_candidate
from modeltradeoff.tuning.results import FoldScore, SearchResults
from modeltradeoff.tuning.search import SearchPlan, plan_search, run_search
from modeltradeoff.tuning.shards import merge_shards, score_shard
from modeltradeoff.tuning.tasks import CandidateError


@dataclass(frozen=True, eq=False)
class TuningResult:
    """A tuned model.

    Attributes
    ----------
    pipeline : Pipeline
        Takes the original features, and predicts class indices or values.
    candidates : DataFrame
        Every candidate's parameters, fold scores and status.
    summary : dict
        The chosen parameters, the metric, and their cross-validated scores.
    predictions : DataFrame
        A row per row of the dataset, with the predictions and scores of `pipeline`. Training rows
        also have out-of-fold ones, in columns with the prefix `fold_`.
    """

    pipeline: Pipeline
    candidates: pd.DataFrame
    summary: dict[str, Any]
    predictions: pd.DataFrame

    def save(self, directory: str | Path) -> None:
        """Write the four files of a tuned model into `directory`."""
        directory = Path(directory)
        directory.mkdir(parents=True, exist_ok=True)
        dump_signed(self.pipeline, directory / "pipeline.joblib")
        write_table(self.candidates, directory / "candidates.csv")
        write_json(self.summary, directory / "summary.json")
        self.predictions.to_parquet(directory / "predictions.parquet")


def tune(
    search: Search,
    dataset: Dataset,
    seed: int = 40,
    *,
    transformers: FoldTransformers | None = None,
    shards: Sequence[pd.DataFrame] = (),
    out_of_fold: bool = True,
    metric: Metric | None = None,
) -> TuningResult:
    """Choose among the candidates on the training rows, and refit the winner on all of them.

    Parameters
    ----------
    search : Search
        The estimator, its grid and how to choose.
    dataset : Dataset
        The rows, with any weights and entities. The test rows decide nothing.
    seed : int
        The estimator's `random_state`, and the seed of the fresh partition.
    transformers : FoldTransformers or None
        The result of `fit_transformers` for this dataset and seed, to reuse.
    shards : sequence of DataFrame
        The results of `run_shard` for every shard, in place of a search.
    out_of_fold : bool
        Whether to predict the training rows out of fold, which takes five more fits.
    metric : Metric or None
        What replaces `search.metric`.

    Returns
    -------
    TuningResult
        The first candidate of the ranking that can be fitted to all training rows.
    """
    plan = plan_search(search, dataset, seed, transformer=transformers, metric=metric)
    if shards or plan.has_choice:
        results = merge_shards(plan, shards) if shards else run_search(plan)
        ranking = results.rank_for_selection()
    else:
        results = plan.create_results()
        ranking = plan.distinct_candidates
    for candidate in ranking:
        known_scores = _get_whole_fold_scores(plan, results, candidate)
        try:
            refit = refit_candidate(plan, candidate, known_scores, out_of_fold=out_of_fold)
        except CandidateError as error:
            errors = {**results.refit_errors, candidate.index: f"in the refit, {error}"}
            results = replace(results, refit_errors=errors)
            continue
        if not results.scores:
            results = results.add_scores(refit.scores)
        table = results.to_table(candidate)
        return TuningResult(refit.pipeline, table, refit.summary, refit.predictions)
    raise plan.build_failure_error(results.get_failure_reason())


def run_shard(
    search: Search,
    dataset: Dataset,
    shard_index: int,
    seed: int = 40,
    *,
    transformers: FoldTransformers | None = None,
) -> pd.DataFrame:
    """Return the fold scores of one of the `search.shards` parts of a search, for `tune`."""
    return score_shard(plan_search(search, dataset, seed, transformer=transformers), shard_index)


def _get_whole_fold_scores(
    plan: SearchPlan, results: SearchResults, candidate: Candidate
) -> list[FoldScore]:
    if not plan.is_sampled:
        return results.get_scores(candidate)
    finalist_score = results.finalist_scores.get(candidate.index)
    return [finalist_score] if finalist_score else []
