from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest

from modeltradeoff.analysis.subgroups import segment_search
from modeltradeoff.analysis.subgroups.box_cover import READABLE_SETTINGS, SelectedBox
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.analysis.subgroups.expected_loss import LossDifferences
from modeltradeoff.learners.bitsets import pack_bits
from modeltradeoff.metrics.sampling import SamplingDesign


@pytest.mark.parametrize(("tolerance", "excess"), [(0.0, 5.625), (4.0, 3.0)])
@pytest.mark.parametrize(("factor", "expected"), [(0.999, True), (1.001, False)])
def test_is_supported_compares_synthetic_excess_with_noise(tolerance, excess, factor, expected):
    # The synthetic rows have mean 2.25. The boxes cover the values 7 and 5, each of weight 1 / 4.
    rows = MagicMock(real_count=3, weights=np.array([1.0, 1, 1, 2, 2, 4]))
    rows.__len__.return_value = 6
    differences = SimpleNamespace(
        expected=np.array([9.0, 9, 9, 7, 5, -1.5]), reliability=0.6, noise_level=1.7
    )
    boxes = [SelectedBox(None, pack_bits(np.isin(np.arange(6), [0, index]))) for index in (3, 4)]
    standard_error = factor * 0.6 * excess / 1.7
    actual = segment_search._is_supported(boxes, rows, differences, tolerance, standard_error)
    assert actual == expected
    assert not segment_search._is_supported([], rows, differences, tolerance, standard_error)


@pytest.mark.parametrize(("condition_count", "feature_count"), [(1, 3), (2, 5), (3, 40)])
def test_is_significant_equals_hoeffding_union_bound(condition_count, feature_count):
    rows = SimpleNamespace(real_count=100, bins=SimpleNamespace(features=range(feature_count)))
    box = SimpleNamespace(condition_counts=np.ones(condition_count, dtype=int))
    box_count = (segment_search._EFFECTIVE_CUT_COUNT * feature_count) ** condition_count
    for row_count in range(1, 100):
        selected = SelectedBox(box, pack_bits(np.arange(100) < row_count))
        actual = segment_search._is_significant(
            selected, rows, np.full(100, 0.3), SamplingDesign(100)
        )
        # With equal positive excesses, the squared self-normalized sum is `row_count`.
        expected = box_count * np.exp(-row_count / 2) < 0.05
        assert actual == expected


@pytest.mark.parametrize(("a", "b", "sign"), [("A", "B", 1), ("B", "A", -1)])
@pytest.mark.parametrize("is_short", [True, False])
def test_objective_blends_observed_and_expected_losses(
    make_predictions, monkeypatch, a, b, sign, is_short
):
    rng = np.random.default_rng(0)
    labels = np.arange(100) % 2
    context = SearchContext(make_predictions({"A": labels, "B": labels}, labels, {"u": range(100)}))
    differences = LossDifferences(rng.normal(size=100), rng.normal(0.5, 1, 900), reliability=0.6)
    cover_type = MagicMock()
    cover_type.return_value.maximize_excess.return_value = []
    monkeypatch.setattr(segment_search, "BoxCover", cover_type)
    monkeypatch.setattr(segment_search, "estimate_loss_differences", lambda *_: differences)
    monkeypatch.setattr(segment_search, "_SMOOTHED_ROWS", 100 if sign > 0 else 40)
    settings = replace(READABLE_SETTINGS, prefers_short_rules=is_short)
    assert segment_search.search_segments(context, a, b, None, 0.02, settings) == []

    (_, masses, weights), options = cover_type.call_args
    prefix = "_SHORT_RULE" if is_short else ""
    fraction = getattr(segment_search, f"{prefix}_SYNTHETIC_FRACTION") * (1 if sign > 0 else 0.4)
    assert weights[100:].sum() / weights.sum() == pytest.approx(0.6 * fraction)
    observed_weight = segment_search._OBSERVED_FRACTION
    values = differences.expected.copy()
    values[:100] = observed_weight * differences.observed + (1 - observed_weight) * values[:100]
    np.testing.assert_allclose(masses[0], sign * weights * values)
    standard_error = np.sqrt(100 / 99 * np.sum(differences.observed**2))
    penalty = getattr(segment_search, f"{prefix}_CONDITION_PENALTY") * standard_error
    assert options["penalty"] == pytest.approx(penalty)
    baseline = np.average(values, weights=weights) if sign > 0 else 0.02
    threshold = baseline + segment_search._ROW_PENALTY * np.abs(differences.observed).mean()
    cover_type.return_value.maximize_excess.assert_called_once_with(pytest.approx(threshold))
