from math import inf

import pytest
from scipy.optimize import brentq

from modeltradeoff.metrics.intervals import Interval
from modeltradeoff.metrics.sample_size import estimate_required_rows, round_up


@pytest.mark.parametrize("value", [0.0, 0.02])
def test_required_rows_equal_power_formula(value):
    standard_error = 0.02
    interval = Interval(value, value - 1.96 * standard_error, value + 1.96 * standard_error)
    expected = 1000 * ((1.96 + 0.8416) * standard_error / 0.01) ** 2
    assert estimate_required_rows(interval, 0.01, 1000) == round_up(expected)


def test_required_rows_use_side_towards_limit():
    assert estimate_required_rows(Interval(0, -9, 2), 1, 100) == 820
    assert estimate_required_rows(Interval(2, 0, 9), 1, 100) == 820


def test_required_rows_solve_for_both_parts_of_width():
    # Of the half-width of 5, the allowance for unseen events is 4 and sampling error 3.
    factor = brentq(lambda k: (1.43 * 3) ** 2 / k + (4 / k) ** 2 - 2**2, 1, 100)
    actual = estimate_required_rows(Interval(0, -5, 5), 2, 1000, event_step=4 / 3.93)
    assert actual == round_up(1000 * factor)


@pytest.mark.parametrize(
    "interval", [Interval(0.01, -0.04, 0.06), Interval(0.0099, -0.04, 0.06), Interval(0, -inf, inf)]
)
def test_estimate_at_limit_or_unbounded_has_no_required_rows(interval):
    assert estimate_required_rows(interval, 0.01, 1000) is None


@pytest.mark.parametrize(
    ("interval", "limit"), [(Interval(0, -1, 1), 0.01), (Interval(0.79, 0.77, 0.81), 0.8)]
)
def test_estimate_near_limit_on_one_scale_has_required_rows(interval, limit):
    assert estimate_required_rows(interval, limit, 1000) > 1000
