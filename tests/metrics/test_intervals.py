import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint, proportions_ztest

from modeltradeoff.metrics.intervals import (
    Estimate,
    Interval,
    adjust_holm,
    estimate_from_totals,
    estimate_mean,
    estimate_rate,
)


def get_limits(estimate, alpha=0.05):
    interval = estimate.get_interval(alpha)
    return interval.low, interval.high


def test_estimate_mean_of_symmetric_values_equals_t_test():
    values = np.array([1.0, 2, 3, 5, 7, 8, 9])
    actual = estimate_mean(values, event_size=0)
    expected = stats.ttest_1samp(values, 3, alternative="greater")
    assert actual.degrees_of_freedom == pytest.approx(6)
    assert actual.get_p_value_above(3) == pytest.approx(expected.pvalue)
    assert actual.get_p_value_below(3) == pytest.approx(1 - expected.pvalue)
    expected_interval = stats.ttest_1samp(values, 0).confidence_interval(0.95)
    assert (actual.get_interval().low, actual.get_interval().high) == pytest.approx(
        tuple(expected_interval)
    )


def test_estimate_mean_with_weights_equals_hc2():
    rng = np.random.default_rng(0)
    values = rng.normal(size=50)
    weights = rng.lognormal(size=50)
    actual = estimate_mean(values, weights, event_size=0)
    # Leverage is a row's share of the weight, as in weighted least squares.
    expected = sm.WLS(values, np.ones(50), weights).fit(cov_type="HC2")
    assert actual.value == pytest.approx(expected.params[0])
    assert actual.standard_error == pytest.approx(expected.bse[0])


def test_estimate_mean_with_entities_equals_clustered_standard_error():
    rng = np.random.default_rng(0)
    entity_ids = rng.permutation(np.repeat(np.arange(20) * 7, 4))
    values = rng.normal(size=80) + entity_ids / 50
    expected = sm.OLS(values, np.ones(80)).fit(cov_type="cluster", cov_kwds={"groups": entity_ids})
    actual = estimate_mean(values, None, entity_ids, event_size=0)
    assert actual.standard_error == pytest.approx(expected.bse[0])


@pytest.mark.parametrize("estimate", [estimate_mean, estimate_rate])
def test_estimates_ignore_copies_within_an_entity(estimate):
    values = (np.random.default_rng(0).random(300) < 0.3).astype(float)
    actual = estimate(np.repeat(values, 8), np.full(2400, 3.0), np.repeat(np.arange(300), 8))
    assert get_limits(actual) == pytest.approx(get_limits(estimate(values)), abs=3e-4)


def test_estimate_from_totals_includes_an_unseen_event_in_each_direction():
    totals = np.r_[6.0, np.full(6, -1.0), np.zeros(91)]
    actual = estimate_from_totals(1.0, totals, 2.0, 98)
    padded = np.r_[totals, 2, -2]
    assert actual.standard_error == pytest.approx(np.linalg.norm(padded))
    assert actual.skewness == pytest.approx(stats.skew(padded) / 10)
    assert actual.degrees_of_freedom == pytest.approx(2 * 100 / (stats.kurtosis(padded) + 2))


@pytest.mark.parametrize("event_count", [0, 1, 2, 5, 20])
def test_estimate_mean_of_few_events_is_close_to_exact_upper_limit(event_count):
    values = np.arange(10_000) < event_count
    expected = stats.binomtest(event_count, 10_000).proportion_ci().high
    assert 0.99 * expected <= estimate_mean(values).get_interval().high <= 1.08 * expected


@pytest.mark.parametrize(
    ("values", "event_size"), [([5, 5, 5, 8, 1], 12.5**0.5), ([0, 0, 0], 1), ([-3, -3, -3], 3)]
)
def test_estimate_mean_infers_event_size(values, event_size):
    assert estimate_mean(values) == estimate_mean(values, event_size=event_size)


def test_estimate_mean_ignores_rows_without_weight():
    actual = estimate_mean([1, 2, 4, 1000], np.array([1, 1, 1, 0]))
    assert get_limits(actual) == pytest.approx(get_limits(estimate_mean([1, 2, 4])))


def test_get_interval_widens_only_the_skewed_side():
    z = stats.norm.isf(0.025)
    widened = z + 0.3 * (2 * z**2 + 1) / 6
    assert get_limits(Estimate(1, 2, skewness=0.3)) == pytest.approx((1 - 2 * z, 1 + 2 * widened))
    assert get_limits(Estimate(1, 2, skewness=-0.3)) == pytest.approx((1 - 2 * widened, 1 + 2 * z))


@pytest.mark.parametrize("alpha", [0.5, 0.05, 0.001])
@pytest.mark.parametrize(
    "estimate",
    [
        Estimate(1, 2, 7, 0.4),
        Estimate(1, 2, 7, -0.4),
        estimate_rate(np.arange(60) < 17, None, np.arange(60) // 3),
    ],
)
def test_p_values_invert_the_interval(estimate, alpha):
    low, high = get_limits(estimate, alpha)
    assert estimate.get_p_value_above(low) == pytest.approx(alpha / 2)
    assert estimate.get_p_value_below(high) == pytest.approx(alpha / 2)


def test_estimate_without_variance_is_certain():
    estimate = estimate_mean([2.0, 2.0], event_size=0)
    assert estimate.get_interval() == Interval(2, 2, 2)
    assert [estimate.get_p_value_above(bound) for bound in (1, 2, 3)] == [0, 1, 1]


@pytest.mark.parametrize(
    ("estimate", "limits"), [(estimate_mean, (-np.inf, np.inf)), (estimate_rate, (0, 1))]
)
def test_estimates_prove_nothing_from_one_entity_or_no_rows(estimate, limits):
    for actual in (estimate([1, 1, 0], None, np.zeros(3, int)), estimate([])):
        assert get_limits(actual) == limits
        assert actual.get_p_value_above(0.01) == actual.get_p_value_below(0.99) == 1
    assert np.isnan(estimate([]).value)


def test_estimate_mean_covers_a_heavy_tail_better_than_t_interval():
    samples = np.random.default_rng(0).lognormal(0, 1.5, (1000, 100))
    limits = np.array([get_limits(estimate_mean(sample)) for sample in samples])
    true_mean = np.exp(1.5**2 / 2)
    t_test_coverage = np.mean(stats.ttest_1samp(samples, true_mean, axis=1).pvalue > 0.05)
    coverage = np.mean((limits[:, 0] <= true_mean) & (true_mean <= limits[:, 1]))
    assert t_test_coverage < 0.88 < 0.92 < coverage


@pytest.mark.parametrize(("count", "total"), [(0, 12), (3, 12), (12, 12), (1, 1), (400, 1000)])
def test_estimate_rate_equals_wilson(count, total):
    actual = estimate_rate(np.arange(total) < count).get_interval()
    assert actual.low <= actual.value == count / total <= actual.high
    expected = proportion_confint(count, total, 0.05, "wilson")
    assert (actual.low, actual.high) == pytest.approx(expected, abs=1e-12)


def test_estimate_rate_equals_score_test():
    actual = estimate_rate(np.arange(80) < 30)
    expected = proportions_ztest(30, 80, 0.3, "larger", prop_var=0.3)[1]
    assert actual.get_p_value_above(0.3) == pytest.approx(expected)
    assert actual.standard_error == pytest.approx(stats.sem(np.arange(80) < 30, ddof=0))
    assert (actual.get_p_value_above(0), actual.get_p_value_above(1)) == (0, 1)


def test_estimate_rate_counts_entities_and_weights():
    entity_ids = np.arange(40) // 4
    assert estimate_rate(np.zeros(40), None, entity_ids).effective_count == pytest.approx(10)
    balanced = estimate_rate(np.arange(40) % 2, None, entity_ids)
    assert (balanced.effective_count, balanced.degrees_of_freedom) == pytest.approx((40, 9))
    weights = np.r_[np.full(10, 5.0), np.ones(30)]
    values = np.arange(40) < 5
    expected = sm.WLS(values * 1.0, np.ones(40), weights).fit(cov_type="HC0")
    assert estimate_rate(values, weights).standard_error == pytest.approx(expected.bse[0])


def test_adjust_holm_equals_statsmodels():
    p_values = np.random.default_rng(0).random(30) ** 4
    assert adjust_holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
    assert adjust_holm([np.nan, 0.01]).tolist() == [1, 0.02]
    assert adjust_holm([]).size == 0


@pytest.mark.parametrize("estimate", [Estimate(0.5, 1), estimate_rate([0, 1])])
def test_p_values_test_against_zero_by_default(estimate):
    assert estimate.get_p_value_above() == estimate.get_p_value_above(0)
    assert estimate.get_p_value_below() == estimate.get_p_value_below(0)
