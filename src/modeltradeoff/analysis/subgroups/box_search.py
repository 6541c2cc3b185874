"""Coordinate ascent on a box: a conjunction of conditions with the greatest total gain.

A box is a boolean table that says which bin codes of each feature are allowed. Each row has a
mass and a weight, and gains `mass - threshold * weight` if the box covers it. One step replaces
the condition on one feature by the best one given the others.

The kernels use scalar loops and caller-allocated arrays only, which keeps compilation short.
"""

import numpy as np

from modeltradeoff.analysis.subgroups.binning import CODE_COUNT, MISSING_CODE
from modeltradeoff.learners.bitsets import count_bits, find_lowest_bit
from modeltradeoff.learners.compilation import compile_kernel

_MAX_NAMED_LEVELS = 4
# Each level that a condition names must gain this fraction of the penalty of a condition.
_LEVEL_PENALTY_FRACTION = 0.25
# The fraction of the penalty below which a gain is rounding error.
_RELATIVE_TOLERANCE = 1e-6


@compile_kernel
def optimize_box(
    allowed: np.ndarray,
    condition_counts: np.ndarray,
    row_sets: np.ndarray,
    histograms: np.ndarray,
    candidate_rows: np.ndarray,
    row_values: np.ndarray,
    codes: np.ndarray,
    cumulative_rows: np.ndarray,
    bin_counts: np.ndarray,
    is_ordered: np.ndarray,
    is_searched: np.ndarray,
    anchor_row: int,
    max_conditions: int,
    threshold: float,
    penalty: float,
    bitset_buffer: np.ndarray,
    gains: np.ndarray,
    proposals: np.ndarray,
) -> float:
    """Improve a box in place until no step gains, and return its gain less its penalties.

    Parameters
    ----------
    allowed, condition_counts : ndarray
        The box, and the number of conditions that it has on each feature.
    row_sets, histograms : ndarray
        A cache that is updated in place. `row_sets[-1]` is the bitset of the covered rows, and
        `histograms[0]` their mass and weight by feature and code. `row_sets[f]` holds the rows that
        fail only the condition on feature `f`, and `histograms[1, f]` their sums.
    candidate_rows : ndarray
        The bitset of the rows that count.
    row_values : ndarray of shape (n_rows, 2)
        Each row's mass and weight.
    codes, cumulative_rows, bin_counts, is_ordered : ndarray
        The binned rows. `cumulative_rows[f, c]` is the bitset of the rows with codes up to `c`.
    is_searched : ndarray of bool
        The features whose condition may change.
    anchor_row : int
        A row that must stay covered, or -1.
    max_conditions : int
        The limit on the sum of `condition_counts`.
    threshold, penalty : float
        The cost of a unit of covered weight, and of a condition.
    bitset_buffer, gains, proposals : ndarray
        Work space for `n_features + 2` bitsets, 256 floats and a table like `allowed`.
    """
    feature_count, word_count = len(allowed), len(candidate_rows)
    covered = bitset_buffer[feature_count]
    nearly_covered = bitset_buffer[feature_count + 1]
    while True:
        for word in range(word_count):
            covered[word] = candidate_rows[word]
            nearly_covered[word] = candidate_rows[word]
        total_conditions = 0
        for feature in range(feature_count):
            if condition_counts[feature]:
                total_conditions += condition_counts[feature]
                passing = bitset_buffer[feature]
                _select_rows(cumulative_rows[feature], allowed[feature], passing)
                for word in range(word_count):
                    nearly_covered[word] = (nearly_covered[word] & passing[word]) | covered[word]
                    covered[word] &= passing[word]
        for feature in range(feature_count + 1):
            rows = bitset_buffer[feature]
            if feature == feature_count:
                layer, start, stop = 0, 0, feature_count
            else:
                layer, start, stop = 1, feature, feature + 1
                if not condition_counts[feature]:
                    continue
                for word in range(word_count):
                    rows[word] = nearly_covered[word] & ~rows[word]
            _update_histograms(
                histograms[layer], row_sets[feature], rows, codes, row_values, start, stop
            )

        total_gain = 0.0
        for code in range(CODE_COUNT):
            total_gain += histograms[0, 0, code, 0] - threshold * histograms[0, 0, code, 1]
        best_improvement = _RELATIVE_TOLERANCE * penalty
        best_feature = -1
        best_count = 0
        for feature in range(feature_count):
            remaining_conditions = max_conditions - total_conditions + condition_counts[feature]
            if remaining_conditions <= 0 or not is_searched[feature]:
                continue
            sums = histograms[:, feature]
            has_condition = 1.0 if condition_counts[feature] else 0.0
            bin_count = bin_counts[feature]
            for index in range(bin_count + 1):
                code = index if index < bin_count else MISSING_CODE
                mass = sums[0, code, 0] + has_condition * sums[1, code, 0]
                weight = sums[0, code, 1] + has_condition * sums[1, code, 1]
                gains[code] = mass - threshold * weight
            anchor_code = np.int64(codes[anchor_row, feature]) if anchor_row >= 0 else -1
            if is_ordered[feature]:
                gain, count = _find_best_range(
                    gains, bin_count, anchor_code, remaining_conditions, penalty, proposals[feature]
                )
            else:
                gain, count = _find_best_levels(
                    gains, bin_count, anchor_code, penalty, proposals[feature]
                )
            improvement = gain - total_gain + penalty * condition_counts[feature]
            if improvement > best_improvement:
                best_improvement = improvement
                best_feature = feature
                best_count = count
        if best_feature < 0:
            return total_gain - penalty * total_conditions
        condition_counts[best_feature] = best_count
        for code in range(CODE_COUNT):
            allowed[best_feature, code] = proposals[best_feature, code]


@compile_kernel
def _select_rows(cumulative_rows: np.ndarray, allowed: np.ndarray, rows: np.ndarray) -> None:
    """Set the bitset `rows` to the rows with an allowed code, with one XOR for each edge."""
    for word in range(len(rows)):
        rows[word] = 0
    for code in range(CODE_COUNT):
        if allowed[code] != (code < MISSING_CODE and allowed[code + 1]):
            for word in range(len(rows)):
                rows[word] ^= cumulative_rows[code, word]


@compile_kernel
def _update_histograms(
    histograms: np.ndarray,
    counted_rows: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    row_values: np.ndarray,
    start: int,
    stop: int,
) -> None:
    """Change the sums of features `start` to `stop` from those of `counted_rows` to `rows`.

    Late steps move few rows, so only those are added or subtracted.
    """
    changed_count = 0
    row_count = 0
    for word in range(len(rows)):
        changed_count += count_bits(rows[word] ^ counted_rows[word])
        row_count += count_bits(rows[word])
    if changed_count > row_count:
        for word in range(len(rows)):
            counted_rows[word] = 0
        for feature in range(start, stop):
            for code in range(CODE_COUNT):
                histograms[feature, code, 0] = 0.0
                histograms[feature, code, 1] = 0.0
    for word in range(len(rows)):
        changed = rows[word] ^ counted_rows[word]
        counted_rows[word] = rows[word]
        while changed:
            bit = find_lowest_bit(changed)
            changed &= changed - np.uint64(1)
            row = np.uint64(64 * word + bit)
            sign = 2.0 * ((rows[word] >> np.uint64(bit)) & np.uint64(1)) - 1.0
            mass = sign * row_values[row, 0]
            weight = sign * row_values[row, 1]
            # Unsigned indices skip the check for negative ones in this innermost loop.
            for column in range(np.uint64(start), np.uint64(stop)):
                row_code = codes[row, column]
                histograms[column, row_code, 0] += mass
                histograms[column, row_code, 1] += weight


@compile_kernel
def _find_best_range(
    gains: np.ndarray,
    bin_count: int,
    anchor_code: int,
    max_conditions: int,
    penalty: float,
    allowed: np.ndarray,
) -> tuple[float, int]:
    """Set `allowed` to the best range of bins. Return its net gain and its number of conditions."""
    tolerance = _RELATIVE_TOLERANCE * penalty
    allows_missing = gains[MISSING_CODE] > tolerance or anchor_code == MISSING_CODE
    missing_gain = gains[MISSING_CODE] if allows_missing else 0.0
    if anchor_code == MISSING_CODE:
        anchor_code = -1
    best_gain = gains[MISSING_CODE]
    for code in range(bin_count):
        best_gain += gains[code]
    low, high, count = 0, MISSING_CODE, 0
    if allows_missing and anchor_code < 0 and missing_gain - penalty > best_gain:
        best_gain = missing_gain - penalty
        high, count = -1, 1
    prefix_sum = 0.0
    min_prefix_sum = np.inf
    start = 0
    for code in range(bin_count):
        can_start = code > 0 and (anchor_code < 0 or code <= anchor_code)
        if can_start and prefix_sum < min_prefix_sum - tolerance:
            min_prefix_sum = prefix_sum
            start = code
        prefix_sum += gains[code]
        if code < anchor_code:
            continue
        gain = prefix_sum + missing_gain - penalty
        if gain > best_gain + tolerance:
            best_gain = gain
            low, high, count = 0, code, 1
        end_count = 1 if code == bin_count - 1 else 2
        gain -= min_prefix_sum + (end_count - 1) * penalty
        if end_count <= max_conditions and gain > best_gain + tolerance:
            best_gain = gain
            low, high, count = start, code, end_count
    for code in range(MISSING_CODE):
        allowed[code] = low <= code <= high
    allowed[MISSING_CODE] = allows_missing or count == 0
    return best_gain, count


@compile_kernel
def _find_best_levels(
    gains: np.ndarray, bin_count: int, anchor_code: int, penalty: float, allowed: np.ndarray
) -> tuple[float, int]:
    """Set `allowed` to a few levels, or to all but a few. Return as `_find_best_range` does."""
    total_gain = gains[MISSING_CODE]
    for code in range(bin_count):
        total_gain += gains[code]
    best_gain = total_gain
    best_form = -1
    # Form 0 lists the allowed levels and form 1 the excluded ones. Pass 2 rebuilds the better form.
    for attempt in range(3):
        form = attempt if attempt < 2 else best_form
        is_exclusion = form != 0
        for code in range(CODE_COUNT):
            allowed[code] = is_exclusion
        if form < 0 or (form == 0 and anchor_code == MISSING_CODE):
            continue
        sign = -1.0 if is_exclusion else 1.0
        gain = (total_gain if is_exclusion else 0.0) - penalty
        named_count = 0
        while named_count < min(_MAX_NAMED_LEVELS, bin_count - 1):
            level = -1
            level_gain = _LEVEL_PENALTY_FRACTION * penalty
            for code in range(bin_count):
                is_available = allowed[code] == is_exclusion and code != anchor_code
                if is_available and sign * gains[code] > level_gain:
                    level = code
                    level_gain = sign * gains[code]
            if not is_exclusion and named_count == 0 and anchor_code >= 0:
                level = anchor_code
            if level < 0:
                break
            allowed[level] = not is_exclusion
            gain += sign * gains[level]
            named_count += 1
        if named_count and gain > best_gain + _RELATIVE_TOLERANCE * penalty:
            best_gain = gain
            best_form = form
    return best_gain, int(best_form >= 0)
