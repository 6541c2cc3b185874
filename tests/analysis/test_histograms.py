import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from modeltradeoff.analysis.histograms import (
    MAX_LEVEL_BINS,
    bin_feature,
    compute_divergence,
    compute_excess_divergence,
    compute_median_distance,
)
from modeltradeoff.data.feature import Feature


@pytest.mark.parametrize("seed", range(20))
def test_counts_and_median_match_numpy(seed):
    rng = np.random.default_rng(seed)
    kind = ("number", "integer")[seed % 2]
    values = rng.lognormal(rng.uniform(-3, 9), rng.uniform(0.1, 2), 400) - rng.integers(3)
    values = values.round() if kind == "integer" else values
    values[rng.random(400) < 0.1] = np.nan
    values[rng.random(400) < 0.1] = -7
    binned = bin_feature(Feature("x", kind, codes=((-7, "no record"),)), values)
    row_indices = np.flatnonzero(rng.random(400) < 0.3)
    sample = values[row_indices]
    regular = sample[~np.isnan(sample) & (sample != -7)]

    counts = binned.count_rows(row_indices)

    expected = [np.isnan(sample).sum(), (sample == -7).sum()]
    for bin_ in binned.bins[2:]:
        expected.append(
            ((regular == bin_.low) | (regular > bin_.low) & (regular < bin_.high)).sum()
        )
    assert counts.tolist() == expected
    assert counts.sum() == len(sample)
    assert binned.compute_median(row_indices, counts) == np.median(regular)
    assert [int(binned.locate_value(value)) for value in values] == binned.bin_indices.tolist()


def test_median_of_values_in_distant_bins_is_their_mean():
    binned = bin_feature(Feature("x", "number"), np.arange(100.0))
    row_indices = np.array([3, 95])
    assert binned.compute_median(row_indices, binned.count_rows(row_indices)) == 49


def test_bin_feature_merges_only_the_rarest_levels():
    levels = tuple(f"level {index}" for index in range(80))
    values = np.repeat(np.arange(80.0), np.arange(1, 81))
    binned = bin_feature(Feature("x", "category", levels), values)
    counts = binned.count_rows(np.arange(len(values)))
    assert len(binned.bins) == MAX_LEVEL_BINS
    assert binned.bins[0].merged_count == 31
    assert counts.tolist() == [sum(range(1, 32)), *range(32, 81)]


@pytest.mark.parametrize("values", [[np.nan] * 3, [5.0] * 3, [np.inf, 1, 2], [np.inf] * 3])
def test_bin_feature_keeps_every_row_of_a_degenerate_column(values):
    binned = bin_feature(Feature("x", "number"), np.array(values))
    assert binned.count_rows(np.arange(3)).sum() == 3
    assert 0 <= binned.locate_value(values[0]) < len(binned.bins)


def test_is_out_of_range_ignores_special_codes():
    binned = bin_feature(Feature("x", "integer", codes=((-7, "none"),)), np.array([-7.0, 2, 9]))
    actual = [binned.is_out_of_range(value) for value in (-7, 1, 2, 9, 10)]
    assert actual == [False, True, False, False, True]


def test_compute_divergence_matches_scipy():
    first = np.array([5, 0, 2, 9])
    second = np.array([1, 7, 0, 3])
    assert compute_divergence(first, second) == pytest.approx(jensenshannon(first, second, 2) ** 2)
    assert compute_divergence(first, 0 * second) == 0


def test_compute_excess_divergence_averages_zero_for_equal_distributions():
    rng = np.random.default_rng(0)
    samples = [rng.multinomial(count, np.full(20, 0.05), 300) for count in (400, 900)]
    divergence = np.mean(list(map(compute_divergence, *samples, strict=True)))
    assert (
        abs(np.mean(list(map(compute_excess_divergence, *samples, strict=True)))) < 0.1 * divergence
    )


def test_compute_median_distance_is_a_fraction_of_the_histogram():
    binned = bin_feature(Feature("x", "integer"), np.arange(4.0))
    assert compute_median_distance(binned, 0, 2) == 0.5
    assert compute_median_distance(binned, np.nan, 2) == 0


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("integer", [0, 10, 30], {0: 1.5, 5: 2, 10: 2.5, 25: 3.25, 99: 3.5}),
        ("integer", range(40), {0: 1.1, 7: 2.5, 39: 8.9, 99: 8.99}),
        ("number", np.arange(80) / 2, {0: 1, 7.5: 2.5, 37.25: 8.5, 99: 8.99}),
    ],
)
def test_locate_value_interpolates_within_bins(kind, values, expected):
    binned = bin_feature(Feature("x", kind), np.array([np.nan, *values]))
    assert {value: binned.locate_value(value) for value in expected} == pytest.approx(expected)
    assert binned.locate_value(np.nan) == 0.5


def test_locate_value_of_absent_level_is_merged_bin_or_nan():
    feature = Feature("x", "category", tuple(f"level {index}" for index in range(80)))
    assert bin_feature(feature, np.array([np.nan, *range(80)])).locate_value(79) == 1.5
    assert np.isnan(bin_feature(feature, np.arange(50.0)).locate_value(79))
    assert np.isnan(bin_feature(feature, np.arange(50.0)).locate_value(np.nan))


@pytest.mark.parametrize(
    ("kind", "values", "expected"),
    [
        ("number", range(10), range(1, 10)),
        ("number", np.linspace(0, 0.85, 101), np.arange(1, 9) / 10),
        ("number", np.linspace(-5, 10, 101), [-4, -2, 0, 2, 4, 6, 8]),
        ("number", np.linspace(1000, 1400, 101), range(1050, 1400, 50)),
        ("number", [*np.linspace(0, 70, 200), 1e9], range(10, 70, 10)),
        ("number", [0] * 2000 + list(range(1, 12)), [2, 4, 6, 8, 10]),
        ("integer", [0, 1, 2] * 900 + list(range(3, 12)), [1, 2]),
    ],
)
def test_numeric_bins_have_round_edges(kind, values, expected):
    binned = bin_feature(Feature("x", kind), np.array(values, dtype=float))
    assert [bin_.low for bin_ in binned.bins[1:]] == list(expected)


def test_excess_divergence_subtracts_chi_square_mean():
    first = np.array([5, 0, 2, 9, 0])
    second = np.array([1, 7, 2, 3, 0])
    expected = compute_divergence(first, second) - 3 * (1 / 16 + 1 / 13) / (8 * np.log(2))
    assert compute_excess_divergence(first, second) == pytest.approx(expected)
    assert compute_excess_divergence(0 * first, second) == 0


def test_median_distance_ignores_special_bins():
    binned = bin_feature(Feature("x", "integer"), np.array([np.nan, np.nan, *range(5)]))
    assert compute_median_distance(binned, 4, 1) == pytest.approx(0.6)
