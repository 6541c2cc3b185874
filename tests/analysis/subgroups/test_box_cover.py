from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import f1_score

from modeltradeoff.analysis.subgroups import box_cover
from modeltradeoff.analysis.subgroups.binning import MIN_RULE_ROWS
from modeltradeoff.analysis.subgroups.box_cover import BoxCover, SearchSettings, SelectedBox
from modeltradeoff.analysis.subgroups.box_optimizer import BoxOptimizer
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.learners.bitsets import pack_bits, unpack_bits

PENALTY = 0.7
SETTINGS = SearchSettings(max_rules=3, max_conditions=3, round_count=2)


@pytest.fixture(scope="module")
def rows(make_predictions):
    rng = np.random.default_rng(0)
    X = {name: rng.integers(8, size=400) for name in "uvw"}
    return SearchContext(make_predictions({"a": np.zeros(400, dtype=int)}, X=X)).rows


@pytest.fixture(scope="module")
def regions(rows):
    u, v, w = rows.codes.T
    return np.array([(u < 3) & (v > 2), (u > 5) & (w < 3)])


@pytest.fixture(scope="module")
def weights(rows):
    return np.random.default_rng(1).uniform(0.5, 2, len(rows))


def build_cover(rows, masses, weights, settings=SETTINGS):
    is_searched = np.ones(3, dtype=bool)
    return BoxCover(
        rows, masses, weights, is_searched=is_searched, penalty=PENALTY, settings=settings, seed=0
    )


@pytest.mark.parametrize("max_rules", [1, 2, 3])
def test_maximize_excess_returns_planted_boxes(rows, regions, weights, max_rules):
    cover = build_cover(rows, regions * weights, weights, replace(SETTINGS, max_rules=max_rules))
    boxes = cover.maximize_excess(0.3)
    assert sorted(selected.box.direction for selected in boxes) == [0, 1][:max_rules]
    for selected in boxes:
        expected = regions[selected.box.direction]
        np.testing.assert_array_equal(unpack_bits(selected.covered_rows, len(rows)), expected)
        assert selected.box.gain == pytest.approx((1 - 0.3) * weights @ expected - 2 * PENALTY)


def test_maximize_f1_uses_half_of_f1_as_threshold(rows, regions, weights):
    masses = 0.9 * regions * weights
    boxes = build_cover(rows, masses, weights).maximize_f1(masses.sum(axis=0))
    f1 = 2 * 0.9 / (0.9 + 1)
    actual = {selected.box.direction: selected.box.gain for selected in boxes}
    expected = (0.9 - f1 / 2) * regions @ weights - 2 * PENALTY
    assert actual == pytest.approx(dict(enumerate(expected)))


def test_compute_f1_equals_scikit_learn(rows, regions, weights):
    is_target = rows.codes[:, 0] < 4
    boxes = [SelectedBox(None, pack_bits(region)) for region in regions]
    actual = build_cover(rows, regions * weights, weights)._compute_f1(boxes, is_target * weights)
    assert actual == pytest.approx(f1_score(is_target, regions.any(axis=0), sample_weight=weights))


def test_draw_anchors_is_proportional_to_positive_candidate_mass(rows):
    masses = np.full((2, len(rows)), -1.0)
    masses[0, 5], masses[1, 7], masses[1, 9] = 0.1, 0.3, 0.6
    cover = build_cover(rows, masses, np.ones(len(rows)))
    actual = cover._draw_anchors(pack_bits(np.arange(len(rows)) != 9), 2000)
    assert len(actual) == 2000
    assert set(actual) == {(0, 5), (1, 7)}
    assert actual.count((0, 5)) / 2000 == pytest.approx(0.25, abs=0.03)


@pytest.mark.parametrize(
    ("extra_gain", "extra_rows", "expected"),
    [(0, 0, True), (1, 1, True), (-0.01, 0, False), (0, -1, False)],
)
def test_select_box_requires_minimum_gain_and_real_rows(
    rows, regions, weights, monkeypatch, extra_gain, extra_rows, expected
):
    cover = build_cover(rows, regions * weights, weights)
    box = cover.maximize_excess(0.3)[0].box
    box.gain = box_cover._BOX_PENALTY * PENALTY + extra_gain
    is_covered = np.arange(len(rows)) >= rows.real_count - MIN_RULE_ROWS - extra_rows
    monkeypatch.setattr(BoxOptimizer, "select_rows", lambda *_: pack_bits(is_covered))
    assert (cover._select_box(box) is not None) is expected


@pytest.mark.parametrize("noise_scale", [0, 8])
def test_simplify_boxes_charges_gain_fraction_or_noise(rows, regions, weights, noise_scale):
    region = regions[0]
    (selected,) = build_cover(rows, (region * weights)[None], weights).maximize_excess(0.3)
    # The noise sums to zero in each cell, so it changes the standard error but no box's mass.
    cells = np.unique(rows.codes, axis=0, return_inverse=True)[1]
    noise = np.random.default_rng(2).normal(0, noise_scale, len(rows))
    noise -= (np.bincount(cells, noise) / np.bincount(cells))[cells]
    cover = build_cover(rows, (region * weights + noise)[None], weights)
    (actual,) = cover.simplify_boxes([selected], 0.3)
    gain = (1 - 0.3) * weights @ region
    penalty = max(
        box_cover._MIN_GAIN_FRACTION * gain,
        box_cover._NOISE_PENALTY * np.linalg.norm(noise[region]),
    )
    np.testing.assert_array_equal(unpack_bits(actual.covered_rows, len(rows)), region)
    assert actual.box.gain == pytest.approx((1 - box_cover._THRESHOLD_RISE) * gain - 2 * penalty)
    assert len(cover.simplify_boxes([selected, selected], 0.3)) == 1
