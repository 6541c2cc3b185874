from itertools import combinations, product

import numpy as np
import pytest

from modeltradeoff.analysis.subgroups import box_optimizer
from modeltradeoff.analysis.subgroups.binning import CODE_COUNT, MISSING_CODE
from modeltradeoff.analysis.subgroups.box_optimizer import BoxOptimizer
from modeltradeoff.analysis.subgroups.box_search import _find_best_levels, _find_best_range
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.learners.bitsets import pack_bits, unpack_bits

PENALTY = 0.5


def enumerate_conditions(codes, bin_count, is_ordered):
    """Yield the rows and the condition count of every condition on one feature."""
    yield np.ones(len(codes), dtype=bool), 0
    if is_ordered:
        yield codes == MISSING_CODE, 1
        for low, high, with_missing in product(range(bin_count), range(bin_count), (False, True)):
            is_covered = (codes >= low) & (codes <= high) | with_missing & (codes == MISSING_CODE)
            yield is_covered, 2 if low > 0 and high < bin_count - 1 else 1
    else:
        for size in range(1, bin_count):
            for levels in combinations(range(bin_count), size):
                yield np.isin(codes, levels), 1


@pytest.mark.parametrize("max_conditions", [1, 2, 4])
@pytest.mark.parametrize("seed", range(6))
def test_grown_box_has_stated_gain_and_no_better_neighbor(make_predictions, seed, max_conditions):
    rng = np.random.default_rng(seed)
    X = {
        "count": rng.integers(8, size=200),
        "amount": np.where(rng.random(200) < 0.2, np.nan, rng.integers(6, size=200)),
        "level": rng.choice(list("abcd"), 200),
    }
    rows = SearchContext(make_predictions({"a": np.zeros(200, dtype=int)}, X=X)).rows
    masses = rng.normal(size=len(rows))
    weights = rng.random(len(rows))
    is_candidate = rng.random(len(rows)) < 0.8
    optimizer = BoxOptimizer(
        rows,
        masses[None],
        weights,
        is_searched=np.ones(3, dtype=bool),
        max_conditions=max_conditions,
        penalty=PENALTY,
    )
    box = optimizer.grow_box(0, seed, pack_bits(is_candidate), np.array([0.0, 0.3, 0.1]))

    gains = (masses - 0.1 * weights) * is_candidate
    passes = box.allowed[np.arange(3), rows.codes]
    total_count = box.condition_counts.sum()
    assert 0 < total_count <= max_conditions
    actual_rows = unpack_bits(optimizer.select_rows(box), len(rows))
    np.testing.assert_array_equal(actual_rows, passes.all(axis=1))
    assert box.gain == pytest.approx(gains @ actual_rows - PENALTY * total_count)
    for index in range(3):
        other_gains = gains * np.delete(passes, index, axis=1).all(axis=1)
        other_count = total_count - box.condition_counts[index]
        # A level is named only if it gains a quarter of the penalty.
        slack = 1e-6 if rows.bins.is_ordered[index] else PENALTY / 4
        for is_covered, count in enumerate_conditions(
            rows.codes[:, index], rows.bins.bin_counts[index], rows.bins.is_ordered[index]
        ):
            if other_count + count <= max_conditions:
                gain = other_gains @ is_covered - PENALTY * (other_count + count)
                assert gain <= max(box.gain + slack, 0)


def draw_gains(rng, bin_count):
    """Return the codes in use, the gains by code, and an anchor code or -1."""
    codes = np.append(np.arange(bin_count), MISSING_CODE)
    gains = np.zeros(CODE_COUNT)
    gains[codes] = rng.normal(size=len(codes))
    return codes, gains, int(rng.choice([-1, -1, *codes]))


@pytest.mark.parametrize("max_conditions", [1, 2])
def test_best_range_with_anchor_equals_brute_force(max_conditions):
    rng = np.random.default_rng(0)
    for bin_count in rng.integers(1, 7, 300).tolist():
        codes, gains, anchor_code = draw_gains(rng, bin_count)
        allowed = np.empty(CODE_COUNT, dtype=bool)
        gain, count = _find_best_range(gains, bin_count, anchor_code, max_conditions, 0.3, allowed)
        expected = max(
            gains[codes] @ is_covered - 0.3 * condition_count
            for is_covered, condition_count in enumerate_conditions(codes, bin_count, True)
            if condition_count <= max_conditions
            and is_covered.any()
            and anchor_code in [-1, *codes[is_covered]]
        )
        assert max(gain, 0) == pytest.approx(max(expected, 0))
        assert gain == pytest.approx(gains @ allowed - 0.3 * count)


def test_best_levels_with_anchor_equal_brute_force():
    rng = np.random.default_rng(0)
    for bin_count in rng.integers(2, 9, 300).tolist():
        codes, gains, anchor_code = draw_gains(rng, bin_count)
        # No gain is then too small for its level to be named.
        gains += np.sign(gains) * PENALTY / 4
        allowed = np.empty(CODE_COUNT, dtype=bool)
        gain, count = _find_best_levels(gains, bin_count, anchor_code, PENALTY, allowed)
        masks = [
            np.isin(codes, levels, invert=is_exclusion)
            for size in range(1, min(bin_count, 5))
            for levels in combinations(range(bin_count), size)
            for is_exclusion in (False, True)
        ]
        gains_by_mask = [
            gains[codes] @ mask - PENALTY for mask in masks if anchor_code in [-1, *codes[mask]]
        ]
        assert max(gain, 0) == pytest.approx(max(gains.sum(), *gains_by_mask, 0))
        assert gain == pytest.approx(gains @ allowed - PENALTY * count)


@pytest.mark.parametrize(("max_conditions", "expected"), [(1, [1, 1]), (4, [2, 3]), (7, [3, 6])])
def test_box_grows_in_stages_around_anchor(make_predictions, monkeypatch, max_conditions, expected):
    rows = SearchContext(make_predictions({"a": [0] * 20}, X={"u": range(20)})).rows
    weights = np.ones(len(rows))
    optimizer = BoxOptimizer(
        rows,
        weights[None],
        weights,
        is_searched=np.ones(1, dtype=bool),
        max_conditions=max_conditions,
        penalty=PENALTY,
    )
    calls = []
    # The anchor row, the limit on conditions and the threshold.
    monkeypatch.setattr(box_optimizer, "optimize_box", lambda *values: calls.append(values[11:14]))
    optimizer.grow_box(0, 5, pack_bits(weights > 0), np.array([0.2, 0.3, 0.1]))
    assert calls[1:] == [(5, expected[0], 0.2), (5, expected[1], 0.3), (-1, max_conditions, 0.1)]


@pytest.mark.parametrize("seed", range(4))
def test_anchor_row_stays_covered_and_improvement_never_loses_gain(make_predictions, seed):
    rng = np.random.default_rng(seed)
    X = {name: rng.integers(6, size=60) for name in "uvw"}
    rows = SearchContext(make_predictions({"a": [0] * 60}, X=X)).rows
    masses = rng.normal(size=len(rows))
    masses[seed] = -30
    optimizer = BoxOptimizer(
        rows,
        masses[None],
        np.ones(len(rows)),
        is_searched=np.array([True, False, True]),
        max_conditions=4,
        penalty=PENALTY,
    )
    all_rows = pack_bits(np.ones(len(rows), dtype=bool))
    box = optimizer._ascend_box(optimizer._roots[0].copy_arrays(), all_rows, 0.1, seed)
    is_covered = unpack_bits(optimizer.select_rows(box), len(rows))
    assert is_covered[seed]
    assert not is_covered.all()

    actual = optimizer.improve_box(box, all_rows, 0.1, PENALTY)
    actual_rows = unpack_bits(optimizer.select_rows(actual), len(rows))
    expected = (masses - 0.1) @ actual_rows - PENALTY * actual.condition_counts.sum()
    assert actual.gain == pytest.approx(expected)
    assert actual.gain >= optimizer._ascend_box(box.copy_arrays(), all_rows, 0.1).gain > box.gain
    assert actual.allowed[1].all()
    np.testing.assert_array_equal(unpack_bits(optimizer.select_rows(box), len(rows)), is_covered)
