import numpy as np
import pytest
from scipy.stats import binomtest, fisher_exact

from modeltradeoff.analysis.subgroups.enrichment import (
    compute_enrichment_p_value,
    compute_sign_p_value,
)


@pytest.mark.parametrize("counts", [(8, 4, 10, 60), (1, 9, 30, 60), (12, 0, 0, 9), (0, 5, 5, 5)])
@pytest.mark.parametrize("copy_count", [1, 7])
def test_p_value_equals_fisher_on_entities(counts, copy_count):
    entities = np.arange(sum(counts)).repeat(copy_count)
    is_event = np.repeat([True, False, True, False], counts)[entities]
    is_covered = np.repeat([True, True, False, False], counts)[entities]
    expected = fisher_exact(np.reshape(counts, (2, 2)), alternative="greater").pvalue
    actual = compute_enrichment_p_value(is_event, is_covered, np.full(len(entities), 0.3), entities)
    assert actual == pytest.approx(expected)


@pytest.mark.parametrize("design", ["weights", "entities"])
def test_false_positive_rate_is_controlled_and_effect_is_detected(design):
    rng = np.random.default_rng(0)
    entities = np.arange(200).repeat(5 if design == "entities" else 1)
    p_values = {0.0: [], 0.5: []}
    for effect, values in p_values.items():
        for _ in range(400):
            is_covered = rng.random(200) < 0.25
            is_event = (rng.random(200) < 0.15 + effect * is_covered)[entities]
            is_event ^= rng.random(len(entities)) < 0.03
            weights = rng.lognormal(size=200) if design == "weights" else None
            values.append(
                compute_enrichment_p_value(is_event, is_covered[entities], weights, entities)
            )
    assert np.mean(np.array(p_values[0.0]) <= 0.05) <= 0.06
    assert np.mean(np.array(p_values[0.5]) <= 0.05) >= 0.9


@pytest.mark.parametrize("counts", [(3, 12), (12, 3), (5, 5), (0, 40)])
def test_sign_p_value_equals_scipy(counts):
    assert compute_sign_p_value(*counts) == pytest.approx(binomtest(counts[0], sum(counts)).pvalue)


@pytest.mark.parametrize("outside_weight", [1.0, 40.0])
def test_light_covered_rows_count_as_their_number(outside_weight):
    is_covered = np.arange(100) < 20
    is_event = np.isin(np.arange(100), [*range(9), *range(20, 30)])
    weights = np.where(is_covered, 1.0, outside_weight)
    actual = compute_enrichment_p_value(is_event, is_covered, weights)
    expected = fisher_exact([[9, 11], [10, 70]], alternative="greater").pvalue
    # Heavier rows outside the rule add no evidence beyond a known rate there.
    assert binomtest(9, 20, 1 / 8, alternative="greater").pvalue <= actual <= expected * 1.001
