"""Synthetic rows near the real ones."""

from collections.abc import Sequence

import numpy as np

from modeltradeoff.analysis.subgroups.dense_learners import build_design_matrix
from modeltradeoff.data.feature import Feature

# Neighbors are sought within blocks of rows, so that the cost is linear in the number of rows.
_BLOCK_ROWS = 1000
_MAX_SOURCE_ROWS = 6000
_NEIGHBOR_FRACTION = 0.02
_MIN_NEIGHBORS = 15
_SWAP_PROBABILITY = 0.7


def generate_synthetic_rows(
    features: Sequence[Feature], matrix: np.ndarray, row_count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Copy rows of `matrix`, and move most of their features to or towards a neighbor's value.

    `matrix` must be in random order. Returns the new rows, and the index of each one's source row.
    """
    matrix = matrix[:_MAX_SOURCE_ROWS]
    neighbor_indices = _find_neighbors(features, matrix)
    source_indices = np.arange(row_count) % len(matrix)
    neighbor_count = neighbor_indices.shape[1]
    synthetic = np.empty((row_count, len(features)), order="F")
    for feature_index, feature in enumerate(features):
        column = matrix[:, feature_index]
        values = column[source_indices]
        ranks = rng.integers(neighbor_count, size=row_count)
        new_values = column[neighbor_indices.ravel()[source_indices * neighbor_count + ranks]]
        if not feature.is_discrete:
            interpolated = values + (new_values - values) * rng.random(row_count)
            new_values = np.where(np.isnan(interpolated), new_values, interpolated)
        is_swapped = rng.random(row_count) < _SWAP_PROBABILITY
        synthetic[:, feature_index] = np.where(is_swapped, new_values, values)
    return synthetic, source_indices


def compute_ranks(values: np.ndarray) -> np.ndarray:
    """Return the midrank of each value as a fraction in (0, 1). NaN stays NaN."""
    _, inverse_indices, counts = np.unique(values, return_inverse=True, return_counts=True)
    midranks = (np.cumsum(counts) - counts / 2) / len(values)
    return np.where(np.isnan(values), np.nan, midranks[inverse_indices])


def _find_neighbors(features: Sequence[Feature], matrix: np.ndarray) -> np.ndarray:
    """Return the indices of each row's nearest rows in its block, by ranks and one-hot levels."""
    is_ordered = np.array([feature.kind != "category" for feature in features])
    ranked = matrix.copy(order="F")
    for feature_index in np.flatnonzero(is_ordered):
        ranked[:, feature_index] = compute_ranks(matrix[:, feature_index])
    points = build_design_matrix(ranked, is_ordered, len(matrix))
    blocks = np.array_split(np.arange(len(matrix)), max(1, len(matrix) // _BLOCK_ROWS))
    block_size = len(blocks[-1])
    neighbor_count = min(block_size, max(_MIN_NEIGHBORS, round(_NEIGHBOR_FRACTION * block_size)))
    neighbor_indices = []
    for block in blocks:
        block_points = points[block]
        # A row's own squared norm does not change the order of its distances.
        distances = (block_points**2).sum(axis=1) - (2 * block_points) @ block_points.T
        nearest = np.argpartition(distances, neighbor_count - 1, axis=1)[:, :neighbor_count]
        neighbor_indices.append(block[np.sort(nearest, axis=1)])
    return np.concatenate(neighbor_indices)
