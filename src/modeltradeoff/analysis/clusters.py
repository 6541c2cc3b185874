"""K-means clusters of the rows, and the features that set each one apart."""

import warnings
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeltradeoff.analysis.feature_space import FeatureSpace
from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError

MAX_CLUSTERS = 30
_MAX_FIT_CELLS = 300_000
_MIN_FIT_ROWS = 1_000
_RESTART_COUNT = 3
_ITERATION_COUNT = 30
_MAX_TRAITS = 3
_MIN_DEVIATION = 0.5
_TRAIT_COLUMNS = ["cluster", "feature", "level", "deviation", "mean", "overall_mean"]


@dataclass(frozen=True, eq=False)
class Clustering:
    """K-means `centers` in a feature space, from the largest cluster to the smallest."""

    space: FeatureSpace
    centers: np.ndarray

    def assign_rows(self, predictions: PredictionSet) -> np.ndarray:
        """Return the index of each row's nearest center."""
        return _compute_distances(self.space.standardize_rows(predictions), self.centers).argmin(1)


def fit_clusters(space: FeatureSpace, cluster_count: int) -> Clustering:
    """Run k-means with k-means++ starts. With few distinct rows, there are fewer clusters."""
    from scipy.cluster.vq import kmeans2

    if not isinstance(cluster_count, int | np.integer) or not 1 <= cluster_count <= MAX_CLUSTERS:
        raise InputError(f"n must be an integer in [1, {MAX_CLUSTERS}]; got {cluster_count!r}")
    rng = np.random.default_rng(0)
    max_rows = max(_MAX_FIT_CELLS // len(space.dimensions), _MIN_FIT_ROWS)
    vectors = space.fitted_vectors[rng.permutation(len(space.fitted_vectors))[:max_rows]]
    distinct_count = len({vector.tobytes() for vector in vectors})
    cluster_count = min(cluster_count, distinct_count)
    with warnings.catch_warnings():
        # An empty cluster is dropped below.
        warnings.filterwarnings("ignore", "One of the clusters is empty")
        candidates = [
            kmeans2(vectors, cluster_count, _ITERATION_COUNT, minit="++", rng=rng)[0]
            for _ in range(_RESTART_COUNT)
        ]
    centers = min(candidates, key=lambda start: _compute_distances(vectors, start).min(1).sum())
    sizes = np.bincount(_compute_distances(vectors, centers).argmin(1), minlength=cluster_count)
    return Clustering(space, centers[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]])


def find_cluster_traits(clustering: Clustering, predictions: PredictionSet) -> pd.DataFrame:
    """Find the features whose mean in each cluster is farthest from their overall mean.

    Returns
    -------
    DataFrame
        Up to three rows for each `cluster` (numbered from 1) of at least `MIN_GROUP_ROWS` rows:
        the `feature`, the encoded `level` that is counted (-1 for the value itself, NaN for a
        missing one), the `deviation` in standard deviations, the `mean` and the `overall_mean`.
    """
    space = clustering.space
    vectors = space.standardize_rows(predictions)
    cluster_indices = _compute_distances(vectors, clustering.centers).argmin(axis=1)
    overall_means = space.means + space.scales * vectors.mean(axis=0)
    is_indicator = np.array([dimension.level is not None for dimension in space.dimensions])
    records = []
    for cluster_index in np.flatnonzero(np.bincount(cluster_indices) >= MIN_GROUP_ROWS):
        members = vectors[cluster_indices == cluster_index]
        means = space.means + space.scales * members.mean(axis=0)
        deviations = (means - overall_means) / space.scales
        # A level that only a few members have would single them out.
        is_rare = is_indicator & (np.round(means * len(members)) < MIN_GROUP_ROWS)
        deviations[is_rare & (deviations > 0)] = 0
        for index in _select_dimensions(space, deviations):
            dimension = space.dimensions[index]
            level = -1.0 if dimension.level is None else dimension.level
            statistics = deviations[index], means[index], overall_means[index]
            records.append((cluster_index + 1, dimension.feature.name, level, *statistics))
    return pd.DataFrame(records, columns=_TRAIT_COLUMNS)


def _select_dimensions(space: FeatureSpace, deviations: np.ndarray) -> list[int]:
    """Return the indices of the largest deviations, with at most one for each feature."""
    is_category = np.array([item.feature.kind == "category" for item in space.dimensions])
    # A level that a cluster has says more than another level that it lacks.
    strengths = np.where(is_category & (deviations < 0), -deviations / 2, np.abs(deviations))
    indices_by_feature: dict[str, int] = {}
    for index in np.argsort(-strengths, kind="stable"):
        if strengths[index] < _MIN_DEVIATION or len(indices_by_feature) == _MAX_TRAITS:
            break
        indices_by_feature.setdefault(space.dimensions[index].feature.name, index)
    return list(indices_by_feature.values())


def _compute_distances(vectors: np.ndarray, centers: np.ndarray) -> np.ndarray:
    """Return squared distances, less each vector's squared norm, which ranks nothing."""
    return np.square(centers).sum(axis=1) - 2 * vectors @ centers.T
