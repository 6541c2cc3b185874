import numpy as np
import pytest

from modeltradeoff.metrics.sampling import SamplingDesign, normalize_weights


def test_normalize_weights_sums_to_one_or_stays_zero():
    assert normalize_weights(None, 4).tolist() == [0.25] * 4
    assert normalize_weights(np.array([1, 3]), 2).tolist() == [0.25, 0.75]
    assert normalize_weights(np.zeros(2), 2).tolist() == [0, 0]


def test_sampling_design_counts_entities_by_weight():
    design = SamplingDesign(5, np.array([1.0, 1, 2, 4, 0]), np.array([70, 70, 3, 9, 5]))
    assert design.entity_count == 3
    assert design.effective_count == pytest.approx(64 / 24)
    mask = np.array([True, False, True, False, True])
    assert design.count_effective_entities(mask) == pytest.approx(9 / 5)
    assert design.count_effective_entities(np.zeros(5, bool)) == 0
