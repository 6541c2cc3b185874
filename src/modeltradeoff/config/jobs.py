"""The settings that a job receives. A job reruns when they change, so they hold no more."""

from typing import Self

from pydantic import Field

from modeltradeoff.config.entries import FigureEntry
from modeltradeoff.config.models import MetricSetting, Search, Settings
from modeltradeoff.config.study import StudyConfig


class ComparisonSettings(Settings):
    """How one dataset's tuned models become a comparison. `titles` has every model, in order."""

    directory: str
    titles: dict[str, str]
    near_best_counts: dict[str, int] = Field({})
    interpretable: list[str] = Field([])
    thresholds: float | dict[str, float] | None = None
    selection_rate: float | None = None
    tolerance: float | None = None
    metric: MetricSetting = "auto"
    margin: float | None = None
    rivals: int = 3
    reference: str | None = None

    @classmethod
    def from_config(
        cls, config: StudyConfig, run_directory: str, dataset: str, figure: str | None = None
    ) -> Self:
        """Return the settings for a dataset's own results, or for its panels in a figure."""
        entry = config.dataset_definitions[dataset]
        names = config.get_figure_models(figure, dataset) if figure else config.get_models(dataset)
        models = {name: config.model_definitions[name] for name in names}
        counts = {name: 0 if figure else entry.get_near_best_count(name) for name in models}
        thresholds = entry.threshold
        if isinstance(thresholds, dict):
            thresholds = {name: value for name, value in thresholds.items() if name in models}
        return cls(
            directory=f"{run_directory}/{dataset}",
            titles={name: model.title or name for name, model in models.items()},
            near_best_counts={name: count for name, count in counts.items() if count},
            interpretable=[name for name, model in models.items() if model.interpretable],
            thresholds=thresholds,
            selection_rate=entry.selection_rate,
            tolerance=entry.tolerance,
            metric=entry.metric,
            margin=config.margin if entry.margin is None else entry.margin,
            rivals=config.rivals,
            reference=entry.reference if entry.reference in models else None,
        )


class FigureSource(Settings):
    """One dataset of a figure. `search` is that of the figure's meta-model, if it has one."""

    title: str
    comparison: ComparisonSettings
    search: Search | None = None


class FigureJob(Settings):
    """A figure and its datasets."""

    entry: FigureEntry
    sources: dict[str, FigureSource]

    @classmethod
    def from_config(cls, config: StudyConfig, run_directory: str, figure: str) -> Self:
        """Return the job that draws a figure of `config`."""
        entry = config.figures[figure]
        learner = entry.options.get("learner")
        sources = {
            dataset: FigureSource(
                title=config.get_title(dataset),
                comparison=ComparisonSettings.from_config(config, run_directory, dataset, figure),
                search=config.get_search(run_directory, dataset, learner) if learner else None,
            )
            for dataset in entry.dataset
        }
        return cls(entry=entry, sources=sources)

    def limit_threads(self, thread_count: int) -> Self:
        """Return the job with its meta-models' searches limited to `thread_count` threads."""
        sources = dict(self.sources)
        for dataset, source in self.sources.items():
            if source.search is not None:
                search = source.search.limit_threads(thread_count)
                sources[dataset] = source.model_copy(update={"search": search})
        return self.model_copy(update={"sources": sources})


def list_near_best_names(model: str, count: int) -> list[str]:
    """Return the names of a model's near-best candidates. No model of a config has such a name.

    >>> list_near_best_names("RF", 2)
    ['RF.2', 'RF.3']
    """
    return [f"{model}.{rank}" for rank in range(2, count + 2)]
