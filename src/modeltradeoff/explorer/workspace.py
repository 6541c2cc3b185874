"""One loaded comparison, and what is cached for it between requests."""

from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from modeltradeoff.analysis.cases import build_explainer
from modeltradeoff.analysis.cohorts import CohortSpec, find_cohort_rows
from modeltradeoff.analysis.histograms import bin_feature
from modeltradeoff.analysis.row_plane import RowPlane, fit_row_plane
from modeltradeoff.analysis.row_table import RowIds
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.errors import InputError
from modeltradeoff.individuals.counterfactuals import Counterfactuals
from modeltradeoff.views.clusters import get_feature_space

type Thresholds = tuple[tuple[str, float], ...]

# A tradeoff or a cohort can hold arrays as long as the data. A search's result is small.
_MAX_CACHED_TRADEOFFS = 8
_MAX_CACHED_COHORTS = 16
_MAX_CACHED_SEARCHES = 512


@dataclass(frozen=True)
class Settings:
    """What the user changed from the stored options. None or empty keeps the stored value."""

    thresholds: Thresholds = ()
    metric: str | None = None
    margin: float | None = None


@dataclass(frozen=True, eq=False)
class CohortRows:
    """A cohort's row indices, and its histogram of each feature."""

    row_indices: np.ndarray
    get_counts: Callable[[int], np.ndarray]
    get_median: Callable[[int], float]


class Workspace:
    """A stored tradeoff, its variants under other settings, and the rows' ids and bins.

    Parameters
    ----------
    name : str
        The dataset's name.
    stored : Tradeoff
        The comparison with its stored results.
    margin : float or None
        The margin for addresses that set neither a margin nor another metric.
    unloaded_models : collection of str
        The models whose pipelines are on disk, but were not loaded.
    """

    def __init__(
        self,
        name: str,
        stored: Tradeoff,
        *,
        margin: float | None = None,
        unloaded_models: Collection[str] = (),
    ) -> None:
        test = stored.data.test
        if len(test.models) < 2:
            raise InputError(
                f"the explorer needs at least 2 models; {name} has only {stored.best!r}"
            )
        self.name = name
        self.stored = stored
        self.unloaded_models = unloaded_models
        self._margin = margin
        self.row_ids = RowIds(test.features.index)
        self.features = [
            bin_feature(feature, feature.encode_column(test.features)) for feature in test.schema
        ]
        self.get_pair_tradeoff = lru_cache(_MAX_CACHED_TRADEOFFS)(self._build_pair_tradeoff)
        self.get_tradeoff = lru_cache(_MAX_CACHED_TRADEOFFS)(self._build_tradeoff)
        self.get_cohort = lru_cache(_MAX_CACHED_COHORTS)(self._build_cohort)
        # Each key has a list, which is empty until that search has finished.
        self.get_search_slot: Callable[[Hashable], list[Any]] = lru_cache(_MAX_CACHED_SEARCHES)(
            lambda key: []
        )
        self.get_tradeoff(Settings())
        self.plane = self._fit_plane()

    def get_explainer(self, thresholds: Thresholds, model: str) -> Counterfactuals:
        """Return the search for one fitted model's counterfactuals."""
        tradeoff = self.get_pair_tradeoff(thresholds, None)
        build = partial(build_explainer, tradeoff.data, model)
        return tradeoff.get_or_compute(("explainer", model), build, is_stored=False)

    def _build_pair_tradeoff(self, thresholds: Thresholds, metric: str | None) -> Tradeoff:
        """Return the tradeoff for a pair's searches, which no change of the margin repeats."""
        if metric is None and not thresholds:
            return self.stored
        if metric is None:
            data = self.stored.data.apply_thresholds(dict(thresholds))
            return Tradeoff(data, replace(self.stored.options, margin=None))
        parent = self.get_pair_tradeoff(thresholds, None)
        if metric == parent.metric.name:
            return parent
        return parent.replace_options(replace(parent.options, metric=metric, margin=None))

    def _build_tradeoff(self, settings: Settings) -> Tradeoff:
        parent = self.get_pair_tradeoff(settings.thresholds, settings.metric)
        margin = settings.margin
        # A margin is in its metric's units, and a threshold can change what "auto" stands for.
        if margin is None and parent.metric.name == self.stored.metric.name:
            margin = self.stored.options.margin if self._margin is None else self._margin
        return parent.replace_options(replace(parent.options, margin=margin))

    def _build_cohort(self, thresholds: Thresholds, spec: CohortSpec) -> CohortRows:
        test = self.get_pair_tradeoff(thresholds, None).data.test
        row_indices = np.flatnonzero(find_cohort_rows(test, spec))

        @lru_cache(None)
        def get_counts(feature_index: int) -> np.ndarray:
            return self.features[feature_index].count_rows(row_indices)

        @lru_cache(None)
        def get_median(feature_index: int) -> float:
            counts = get_counts(feature_index)
            return self.features[feature_index].compute_median(row_indices, counts)

        return CohortRows(row_indices, get_counts, get_median)

    def _fit_plane(self) -> RowPlane | None:
        try:
            return fit_row_plane(get_feature_space(self.stored))
        except InputError:
            # No feature varies. Everything but the map still works.
            return None
