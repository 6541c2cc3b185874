"""Candidates that came close to the winner, refitted as models of their own."""

import pandas as pd

from modeltradeoff.config.models import Search
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.errors import InputError
from modeltradeoff.tuning.candidates import Candidate, format_params
from modeltradeoff.tuning.folds import FoldTransformers
from modeltradeoff.tuning.partitions import FOLD_COUNT
from modeltradeoff.tuning.refit import refit_candidate
from modeltradeoff.tuning.results import FOLD_COLUMNS
from modeltradeoff.tuning.search import SearchPlan, plan_search
from modeltradeoff.tuning.tasks import CandidateError
from modeltradeoff.tuning.tune import TuningResult


def refit_near_best(
    search: Search,
    dataset: Dataset,
    candidates: pd.DataFrame,
    seed: int = 40,
    *,
    model_name: str,
    max_count: int = 3,
    margin: float | None = None,
    transformers: FoldTransformers | None = None,
) -> dict[str, TuningResult]:
    """Refit the candidates of a finished search whose mean score is near the best.

    A candidate is left out if a race dropped it, if its refit fails, or if all its fold scores
    equal those of the winner or of a better candidate, which marks it as the same model.

    Parameters
    ----------
    search, dataset, seed, transformers
        As they were given to `tune`.
    candidates : DataFrame
        The `candidates` of its result.
    model_name : str
        What each name starts with.
    max_count : int
        The maximum number of models.
    margin : float or None
        The largest gap to the best mean score, in the metric's units. By default, one standard
        error of that mean.

    Returns
    -------
    dict from str to TuningResult
        The models, best first and without the winner, under names such as "RF (max_depth=3)".
    """
    if max_count < 0:
        raise InputError(f"max_count must be at least 0; got {max_count!r}")
    if margin is not None and not margin >= 0:
        raise InputError(f"margin must be at least 0; got {margin!r}")
    plan = plan_search(search, dataset, seed, transformer=transformers)
    if len(candidates) != len(plan.candidates):
        raise InputError(
            f"candidates must have a row for each of the search's {len(plan.candidates)} "
            f"candidates; got {len(candidates)}"
        )
    candidates = candidates.reset_index(drop=True)
    results: dict[str, TuningResult] = {}
    for candidate in _select_near_best(plan, candidates, margin):
        if len(results) == max_count:
            break
        try:
            refit = refit_candidate(plan, candidate)
        except CandidateError:
            continue
        varied_params = {
            name: value
            for name, value in candidate.grid_params.items()
            if len(search.grid[name]) > 1
        }
        name = f"{model_name} ({format_params(varied_params)})"
        summary = refit.summary | {"name": name}
        results[name] = TuningResult(refit.pipeline, candidates, summary, refit.predictions)
    return results


def _select_near_best(
    plan: SearchPlan, table: pd.DataFrame, margin: float | None
) -> list[Candidate]:
    complete = table[table["status"].isin(["chosen", "complete"])]
    ranking = complete.sort_values(
        "mean", ascending=not plan.scorer.metric.greater_is_better, kind="stable"
    )
    if margin is None:
        margin = ranking[FOLD_COLUMNS].iloc[0].std() / FOLD_COUNT**0.5
    is_close = (ranking["mean"] - ranking["mean"].iloc[0]).abs() <= margin
    winner = complete[complete["status"] == "chosen"]
    distinct = pd.concat([winner, ranking[is_close]]).drop_duplicates(FOLD_COLUMNS)
    return [plan.candidates[index] for index in distinct.index[1:]]
