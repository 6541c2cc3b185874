"""A search divided among jobs."""

from collections.abc import Sequence
from dataclasses import asdict, fields

import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.tuning.partitions import FOLD_COUNT
from modeltradeoff.tuning.results import FoldScore, SearchResults
from modeltradeoff.tuning.search import SearchPlan, compare_finalists, plan_fold_tasks, score_tasks


def score_shard(plan: SearchPlan, shard_index: int) -> pd.DataFrame:
    """Run every `search.shards`-th fit task, and return a row per `FoldScore`."""
    shard_count = plan.search.shards
    if not 0 <= shard_index < shard_count:
        raise InputError(f"shard_index must be in [0, {shard_count}); got {shard_index}")
    tasks = [
        (fold_index, task)
        for fold_index in range(FOLD_COUNT)
        for task in plan_fold_tasks(plan, plan.distinct_candidates, fold_index)
    ]
    records = [
        asdict(score)
        for fold_index, task in tasks[shard_index::shard_count]
        for score in score_tasks(plan, [task], fold_index)
    ]
    return pd.DataFrame(records, columns=[field.name for field in fields(FoldScore)])


def merge_shards(plan: SearchPlan, shards: Sequence[pd.DataFrame]) -> SearchResults:
    """Return the results that one job would have reached, from the tables of all shards."""
    scores = [
        FoldScore(**record | {"error": record["error"] if pd.notna(record["error"]) else ""})
        for shard in shards
        for record in shard.to_dict("records")
    ]
    actual_keys = sorted((score.candidate_index, score.fold_index) for score in scores)
    expected_keys = [
        (candidate.index, fold_index)
        for candidate in plan.distinct_candidates
        for fold_index in range(FOLD_COUNT)
    ]
    if actual_keys != expected_keys:
        raise InputError(
            f"shards must hold each of the search's {len(expected_keys)} fold scores once; got "
            f"{len(actual_keys)} scores in {len(shards)} shards"
        )
    # A single job stops at a candidate's first error.
    failed_indices: set[int] = set()
    kept_scores = []
    for score in sorted(scores, key=lambda score: score.fold_index):
        if score.candidate_index not in failed_indices:
            kept_scores.append(score)
        if score.error:
            failed_indices.add(score.candidate_index)
    return compare_finalists(plan, plan.create_results().add_scores(kept_scores))
