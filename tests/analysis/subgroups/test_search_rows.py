import numpy as np
import pandas as pd
import pytest

from modeltradeoff.analysis.subgroups.binning import MISSING_CODE
from modeltradeoff.analysis.subgroups.search_rows import build_search_rows
from modeltradeoff.learners.bitsets import unpack_bits

WEIGHTS = np.arange(100) % 5 + 1.0


@pytest.fixture(scope="module")
def rows(make_predictions):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"x": rng.normal(size=100), "job": rng.choice(["a", "b", "c"], 100)})
    X.loc[:9, "x"] = np.nan
    groups = {"sex": rng.choice(["f", "m"], 100)}
    predictions = make_predictions({"A": X["x"] > 0}, X=X, groups=groups, sample_weight=WEIGHTS)
    return build_search_rows(predictions, rng, 2)


def test_synthetic_rows_follow_real_rows_with_source_weights(rows):
    assert (rows.real_count, rows.codes.shape) == (100, (1700, 3))
    assert rows.schema_indices.tolist() == [0, 1]
    np.testing.assert_allclose(rows.weights, np.tile(WEIGHTS / 3, 17))


def test_cumulative_bitsets_equal_comparisons(rows):
    for codes, count, bitsets in zip(
        rows.codes.T, rows.bins.bin_counts, rows.cumulative_rows, strict=True
    ):
        for code in [*range(count), MISSING_CODE - 1, MISSING_CODE]:
            np.testing.assert_array_equal(unpack_bits(bitsets[code], len(rows)), codes <= code)


def test_blend_weights_put_fraction_on_synthetic_rows(rows):
    actual = rows.compute_blend_weights(0.3)
    np.testing.assert_allclose(actual[:100], 0.7 * WEIGHTS / 3)
    assert actual[100:].sum() == pytest.approx(30)


@pytest.mark.parametrize(("synthetic_rate", "expected"), [(0.05, 1), (0.14, 1), (0.3, 1 / 64)])
def test_reliability_falls_with_excess_disagreement(rows, synthetic_rate, expected):
    probabilities = np.repeat([0.1, synthetic_rate], [100, 1600])
    assert rows.compute_reliability(probabilities) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("row_count", "expected"), [(50, (450, 128)), (2000, (18_000, 55)), (5000, (36_000, 32))]
)
def test_rows_and_features_stay_within_budget(make_predictions, row_count, expected):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(2, size=(row_count, expected[1] + 5))).add_prefix("x")
    predictions = make_predictions({"A": X["x0"], "B": X["x1"]}, X=X)
    assert build_search_rows(predictions, rng, 1).codes.shape == expected
