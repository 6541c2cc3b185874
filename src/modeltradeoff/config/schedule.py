"""Estimates of the work in a study, and which models share a job. No result depends on them."""

from math import prod
from pathlib import Path

from modeltradeoff.config.study import StudyConfig

_BYTES_PER_ROW = 50
_DEFAULT_ROW_COUNT = 10_000
# Starting Python and loading the data take about 1.5 s, which is much of a short search.
_MAX_MEMBER_SECONDS = 10
_MAX_BATCH_SECONDS = 30


def estimate_row_count(config: StudyConfig, dataset: str) -> int:
    """Return a dataset's `rows`, or else a guess from the size of its file."""
    entry = config.dataset_definitions[dataset]
    if entry.rows or not entry.file or not Path(entry.file).is_file():
        return entry.rows or _DEFAULT_ROW_COUNT
    return Path(entry.file).stat().st_size // _BYTES_PER_ROW + 1


def estimate_seconds(config: StudyConfig, run_directory: str, dataset: str, model: str) -> float:
    """Return about how long the whole search of a model takes."""
    entry = config.dataset_definitions[dataset]
    departures = config.get_protocol(run_directory).get_departures(model, entry.paper)
    slowdown = prod(departure.slowdown for departure in departures)
    thousands = estimate_row_count(config, dataset) / 1000
    return config.get_model_entry(model).cost * entry.cost_factor * thousands * slowdown


def plan_batches(config: StudyConfig, run_directory: str, dataset: str) -> list[list[str]]:
    """Return the groups of two or more models of a dataset that one process tunes.

    A model has a job of its own if its search is long, sharded or threaded; if a figure names it,
    so that the figure builds nothing else; or if the user defined it, so that it fails alone.
    """
    named_models = {
        model
        for figure in config.figures.values()
        if dataset in figure.dataset
        for model in figure.named_models
    }
    batches: list[list[str]] = []
    remaining_seconds = 0.0
    for model in config.get_models(dataset):
        if model in named_models or not config.is_shipped_model(model):
            continue
        seconds = estimate_seconds(config, run_directory, dataset, model)
        search = config.get_search(run_directory, dataset, model)
        if seconds > _MAX_MEMBER_SECONDS or search.shards > 1 or search.thread_count > 1:
            continue
        if seconds > remaining_seconds:
            batches.append([])
            remaining_seconds = _MAX_BATCH_SECONDS
        batches[-1].append(model)
        remaining_seconds -= seconds
    return [batch for batch in batches if len(batch) > 1]


def list_batches(config: StudyConfig, run_directory: str) -> list[tuple[str, int, list[str]]]:
    """Return the dataset, the number from 1 and the models of every batch."""
    return [
        (dataset, number, batch)
        for dataset in config.dataset_definitions
        for number, batch in enumerate(plan_batches(config, run_directory, dataset), 1)
    ]
