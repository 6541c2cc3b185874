"""What the `literal` protocol would take on a cluster: `python benchmarks/literal.py`.

The slow models are timed on one fold of each dataset, in a small form, and scaled up. The other
jobs' times are the estimates by which the workflow schedules them.
"""

import heapq
from dataclasses import dataclass

import numpy as np
import pandas as pd
from common import CONFIG, load_dataset, measure_cpu_seconds, print_table

from modeltradeoff.config.schedule import estimate_seconds
from modeltradeoff.tuning.partitions import FOLD_COUNT
from modeltradeoff.tuning.search import plan_search

RUN_DIRECTORY = "results/runs/literal-40"
TIMED_ITERATIONS = 20_000
TIMED_INNER_BAGS = 10
# The winner is fitted to all training rows and to the folds of the fresh partition.
REFIT_COUNT = 1 + FOLD_COUNT


@dataclass(frozen=True)
class Workload:
    """The shards of one search and the refit that waits for them, in wall seconds."""

    shard_count: int
    shard_seconds: float
    refit_seconds: float
    thread_count: int


def estimate_fit_seconds(plan, params):
    overrides = {}
    if "outer_bags" in params:
        overrides = {"outer_bags": 1, "inner_bags": TIMED_INNER_BAGS}
    elif "kernel" in params:
        overrides = {"max_iter": TIMED_ITERATIONS}
    fold = plan.folds.search[0]
    model = plan.evaluator.build_model(params | overrides, fold)
    try:
        seconds, _ = measure_cpu_seconds(model.fit, fold.X, fold.y)
    except ValueError:  # a polynomial kernel that overflows
        return 0
    if "outer_bags" in params:
        return seconds * params["outer_bags"] * params["inner_bags"] / TIMED_INNER_BAGS
    if getattr(model, "converged_", True):
        return seconds
    return seconds * params["max_iter"] / TIMED_ITERATIONS


def estimate_search_seconds(search, dataset_name):
    """Return the core-seconds of all shards, and of the refit, from a random candidate."""
    plan = plan_search(search.limit_threads(1), load_dataset(dataset_name))
    candidates = plan.distinct_candidates
    sample_size = None if "kernel" in search.grid else 1  # kernels differ most from each other
    indices = np.random.default_rng(0).permutation(len(candidates))[:sample_size]
    durations = [estimate_fit_seconds(plan, candidates[index].params) for index in indices]
    search_seconds = FOLD_COUNT * len(candidates) * np.mean(durations)
    return search_seconds, REFIT_COUNT * min(filter(None, durations))


def simulate_hours(workloads, core_count):
    """Return the wall hours on `core_count` cores, if the longest workloads start first."""
    idle_times = [0.0] * core_count

    def schedule_job(seconds, thread_count, ready_time=0):
        start_time = max(ready_time, *(heapq.heappop(idle_times) for _ in range(thread_count)))
        for _ in range(thread_count):
            heapq.heappush(idle_times, start_time + seconds)
        return start_time + seconds

    workloads = sorted(workloads, key=lambda work: -work.shard_seconds - work.refit_seconds)
    ready_times = []
    for work in workloads:
        end_times = [
            schedule_job(work.shard_seconds, work.thread_count) for _ in range(work.shard_count)
        ]
        ready_times.append(max(end_times, default=0))
    for index in np.argsort(ready_times):
        work = workloads[index]
        schedule_job(work.refit_seconds, work.thread_count, ready_times[index])
    return max(idle_times) / 3600


def run_benchmark():
    workloads = []
    records = []
    for dataset_name in CONFIG.datasets:
        for model in CONFIG.get_models(dataset_name):
            search = CONFIG.get_search(RUN_DIRECTORY, dataset_name, model)
            thread_count = search.thread_count
            if search.shards == 1:
                seconds = estimate_seconds(CONFIG, RUN_DIRECTORY, dataset_name, model)
                workloads.append(Workload(0, 0, seconds / thread_count, thread_count))
                records.append(("others", seconds / 3600))
                continue
            search_seconds, refit_seconds = estimate_search_seconds(search, dataset_name)
            print(dataset_name, model, round(search_seconds), round(refit_seconds), flush=True)
            shard_seconds = search_seconds / search.shards / thread_count
            workloads.append(
                Workload(search.shards, shard_seconds, refit_seconds / thread_count, thread_count)
            )
            records.append((model, (search_seconds + refit_seconds) / 3600))
    table = pd.DataFrame(records, columns=["model", "core_hours"])
    print_table(table.groupby("model", as_index=False).sum())
    print_table(
        {"cores": count, "hours": simulate_hours(workloads, count)} for count in (16, 64, 256)
    )


if __name__ == "__main__":
    run_benchmark()
