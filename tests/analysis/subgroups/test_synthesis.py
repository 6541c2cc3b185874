import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import rankdata

from modeltradeoff import Schema
from modeltradeoff.analysis.subgroups.synthesis import (
    _find_neighbors,
    compute_ranks,
    generate_synthetic_rows,
)


def encode_table(columns):
    table = pd.DataFrame(columns)
    schema = Schema.infer(table)
    return schema.features, schema.to_matrix(table)


def test_ranks_equal_scipy():
    values = np.array([3.0, 1, 3, 7, np.nan])
    expected = (rankdata(values, nan_policy="omit") - 0.5) / 5
    np.testing.assert_allclose(compute_ranks(values), expected)


@pytest.mark.parametrize(("row_count", "neighbor_count"), [(10, 10), (200, 15), (2200, 22)])
def test_neighbors_are_nearest_by_rank_within_block(row_count, neighbor_count):
    features, matrix = encode_table(np.random.default_rng(0).lognormal(size=(row_count, 2)))
    block_size = min(row_count, 1100)
    ranks = rankdata(matrix, axis=0)[:block_size]
    distances = cdist(ranks, ranks)
    indices = _find_neighbors(features, matrix)[:block_size]
    actual = np.sort(np.take_along_axis(distances, indices, axis=1))
    np.testing.assert_allclose(actual, np.sort(distances)[:, :neighbor_count], atol=0.01)


def test_synthetic_rows_lie_between_source_and_neighbor():
    rng = np.random.default_rng(0)
    features, matrix = encode_table({"x": rng.permutation(500) + 0.5})
    synthetic, source_indices = generate_synthetic_rows(features, matrix, 4000, rng)
    steps = (synthetic - matrix[source_indices])[np.abs(matrix[source_indices] - 250) < 240]
    assert np.bincount(source_indices).tolist() == [8] * 500
    assert np.abs(steps).max() <= 7
    # Of the 15 neighbors, one is the row itself, and the others are 4 away on average.
    assert np.mean(steps != 0) == pytest.approx(0.7 * 14 / 15, abs=0.02)
    assert np.abs(steps[steps != 0]).mean() == pytest.approx(2, abs=0.1)
    assert steps.mean() == pytest.approx(0, abs=0.1)


def test_synthetic_rows_keep_levels_and_missing_rate():
    rng = np.random.default_rng(0)
    features, matrix = encode_table(
        {
            "job": rng.choice(["clerk", "nurse", "retired"], 500),
            "x": np.where(rng.random(500) < 0.2, np.nan, rng.random(500)),
        }
    )
    synthetic, _ = generate_synthetic_rows(features, matrix, 4000, rng)
    assert set(synthetic[:, 0]) == set(matrix[:, 0])
    assert np.isnan(synthetic).mean() == pytest.approx(np.isnan(matrix).mean(), abs=0.02)
