"""Each feature's histogram for any set of rows. The rows are assigned to bins only once."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import rel_entr

from modeltradeoff.data.feature import Feature

MAX_LEVEL_BINS = 50
_MAX_NUMERIC_BINS = 10
_MAX_EDGE_SAMPLE = 20_000


@dataclass(frozen=True)
class Bin:
    """The encoded values from `low` up to, but without, `high`; or only `low`, if they are equal.

    `low` is NaN for missing values. `merged_count` is the number of rare levels that share the bin.
    """

    low: float
    high: float
    merged_count: int = 0


@dataclass(frozen=True, eq=False)
class BinnedFeature:
    """One feature's values in all rows, and their bins.

    Attributes
    ----------
    values, bin_indices : ndarray
        By row, the encoded value and its index in `bins`.
    bins : tuple of Bin
        First the `special_count` bins of missing values and special codes, then the others, rising.
    minimum, maximum : float
        The range of the values that are neither missing nor a code.
    """

    feature: Feature
    values: np.ndarray
    bin_indices: np.ndarray
    bins: tuple[Bin, ...]
    special_count: int
    minimum: float
    maximum: float

    def count_rows(self, row_indices: np.ndarray) -> np.ndarray:
        """Return the number of these rows in each bin."""
        return np.bincount(self.bin_indices.take(row_indices), minlength=len(self.bins))

    def compute_median(self, row_indices: np.ndarray, counts: np.ndarray) -> float:
        """Return the median of these rows' regular values, given their `count_rows`.

        Of two middle bands or dates it is the lower. It is NaN for a category and without values.
        """
        cumulative_counts = np.cumsum([0, *counts[self.special_count :]])
        total = cumulative_counts[-1]
        if not self.feature.is_ordered or not total:
            return np.nan
        ranks = np.array([(total - 1) // 2, total // 2])
        # Only the one or two bins that hold the middle ranks need to be searched.
        first, last = np.searchsorted(cumulative_counts, ranks, side="right") - 1
        bin_indices = self.bin_indices.take(row_indices)
        is_middle = bin_indices >= int(self.special_count + first)
        is_middle &= bin_indices <= int(self.special_count + last)
        values = np.sort(self.values.take(row_indices.compress(is_middle)))
        middle = values[ranks - cumulative_counts[first]]
        return float(middle[0] if self.feature.kind in ("band", "date") else middle.mean())

    def locate_value(self, value: float) -> float:
        """Return the index of a value's bin plus its fraction of that bin. NaN if it has none."""
        regular_bins = self.bins[self.special_count :]
        for index, bin_ in enumerate(self.bins):
            if bin_.low == bin_.high == value:
                return index + 0.5
        if np.isnan(value) or not regular_bins:
            return 0.5 if np.isnan(value) and np.isnan(self.bins[0].low) else np.nan
        if np.isnan(self.minimum):
            return self.special_count + 0.5
        if not self.feature.is_ordered:
            return self.special_count + 0.5 if regular_bins[0].merged_count else np.nan
        lows = [max(bin_.low, self.minimum) for bin_ in regular_bins]
        if regular_bins[0].low == regular_bins[0].high:
            position = np.interp(value, lows, np.arange(len(lows)) + 0.5)
        else:
            # A whole number occupies one unit of its bin, and is shown in the middle of that.
            unit = 1 if self.feature.is_discrete else 0
            edges = [*lows, self.maximum + unit]
            position = np.interp(value + unit / 2, edges, np.arange(len(edges)))
        return self.special_count + min(float(position), len(regular_bins) - 0.01)

    def is_out_of_range(self, value: float) -> bool:
        """Return whether an ordered feature's value is beyond every regular value in the rows."""
        if not self.feature.is_ordered or value in _encode_codes(self.feature):
            return False
        return value < self.minimum or value > self.maximum


def bin_feature(feature: Feature, values: np.ndarray) -> BinnedFeature:
    """Assign a feature's encoded values to bins: one for each level, or about ten for numbers."""
    is_missing = np.isnan(values)
    if None in feature.levels:
        is_missing |= values == feature.encode_value(None)
    special_masks = {np.nan: is_missing} | {code: values == code for code in _encode_codes(feature)}
    special_masks = {value: mask for value, mask in special_masks.items() if mask.any()}
    is_regular = np.ones(len(values), dtype=bool)
    bin_indices = np.zeros(len(values), dtype=np.uint8)
    for index, mask in enumerate(special_masks.values()):
        bin_indices[mask] = index
        is_regular &= ~mask
    bins = [Bin(value, value) for value in special_masks]
    regular_values = values[is_regular]
    finite_values = regular_values[np.isfinite(regular_values)]
    minimum = maximum = np.nan
    if len(finite_values):
        minimum = finite_values.min()
        maximum = finite_values.max()
        if feature.levels or feature.kind == "flag":
            regular_bins, indices = _bin_levels(feature, regular_values.astype(np.intp))
        else:
            regular_bins = _choose_numeric_bins(feature, finite_values)
            indices = np.zeros(len(regular_values), dtype=np.uint8)
            # With ten edges, comparisons are several times faster than a binary search.
            for bin_ in regular_bins[1:]:
                indices += regular_values >= bin_.low
        bin_indices[is_regular] = len(bins) + indices
        bins += regular_bins
    elif len(regular_values):
        bin_indices[is_regular] = len(bins)
        bins.append(Bin(-np.inf, np.inf))
    return BinnedFeature(
        feature, values, bin_indices, tuple(bins), len(special_masks), minimum, maximum
    )


def compute_divergence(first_counts: np.ndarray, second_counts: np.ndarray) -> float:
    """Return the Jensen-Shannon divergence of two histograms in bits, or 0 if one is empty."""
    if not first_counts.any() or not second_counts.any():
        return 0.0
    fractions = np.array([counts / counts.sum() for counts in (first_counts, second_counts)])
    return float(rel_entr(fractions, fractions.mean(axis=0)).sum() / (2 * np.log(2)))


def compute_excess_divergence(first_counts: np.ndarray, second_counts: np.ndarray) -> float:
    """Return the divergence less its first-order mean for two samples of one distribution.

    Without that correction, features with many levels would rank first by sampling noise alone.
    """
    if not first_counts.any() or not second_counts.any():
        return 0.0
    degrees_of_freedom = np.count_nonzero(first_counts + second_counts) - 1
    inverse_size = 1 / first_counts.sum() + 1 / second_counts.sum()
    bias = degrees_of_freedom * inverse_size / (8 * np.log(2))
    return compute_divergence(first_counts, second_counts) - float(bias)


def compute_median_distance(binned: BinnedFeature, first: float, second: float) -> float:
    """Return the distance between two medians as a fraction of the histogram, or 0 without one."""
    if np.isnan(first) or np.isnan(second):
        return 0.0
    distance = abs(binned.locate_value(first) - binned.locate_value(second))
    return distance / (len(binned.bins) - binned.special_count)


def _encode_codes(feature: Feature) -> list[float]:
    return [feature.encode_value(code) for code, _ in feature.codes]


def _bin_levels(feature: Feature, level_indices: np.ndarray) -> tuple[list[Bin], np.ndarray]:
    counts = np.bincount(level_indices)
    levels = np.flatnonzero(counts)
    bins = []
    if len(levels) > MAX_LEVEL_BINS and not feature.is_ordered:
        bins.append(Bin(np.inf, np.inf, len(levels) - MAX_LEVEL_BINS + 1))
        levels = np.sort(np.argsort(-counts, kind="stable")[: MAX_LEVEL_BINS - 1])
    bin_by_level = np.zeros(len(counts), dtype=np.uint8)
    bin_by_level[levels] = len(bins) + np.arange(len(levels))
    bins += [Bin(level, level) for level in levels.astype(float).tolist()]
    return bins, bin_by_level[level_indices]


def _choose_numeric_bins(feature: Feature, values: np.ndarray) -> list[Bin]:
    """Return a bin for each of a few distinct values, or else bins with round edges."""
    sample = values[:: len(values) // _MAX_EDGE_SAMPLE + 1]
    if len(np.unique(sample)) <= _MAX_NUMERIC_BINS:
        distinct_values = np.unique(values).tolist()
        if len(distinct_values) <= _MAX_NUMERIC_BINS:
            return [Bin(value, value) for value in distinct_values]
    # The outer bins are open, so that a few extreme values do not leave the others in one bin.
    low, high = np.quantile(sample, [0.01, 0.99])
    if low == high:
        low = values.min()
        high = values.max()
    min_step = (high - low) / (_MAX_NUMERIC_BINS - 1)
    exponent = int(np.floor(np.log10(min_step)))
    step = next(n * 10.0**exponent for n in (1, 2, 5, 10) if n * 10.0**exponent >= min_step)
    if feature.is_discrete or feature.whole_days:
        step = max(step, 1)
    multiples = range(int(low // step) + 1, int(high // step) + 1)
    edges = [round(multiple * step, max(-exponent, 0)) for multiple in multiples]
    return [Bin(*bounds) for bounds in pairwise([-np.inf, *edges, np.inf])]
