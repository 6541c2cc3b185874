import numpy as np
import pytest

from modeltradeoff.plots.axis import Axis, build_numeric_axis, choose_horizontal_ticks

SUFFIXES = {"k": 1e3, "M": 1e6, "B": 1e9, "T": 1e12, "%": 0.01}


def parse_tick(label):
    number = float(label.rstrip("".join(SUFFIXES)).replace(",", "").replace("−", "-"))
    return number * SUFFIXES.get(label[-1], 1)


@pytest.mark.parametrize("exponent", range(-7, 14, 2))
@pytest.mark.parametrize("is_percent", [False, True])
def test_tick_labels_state_their_positions(exponent, is_percent):
    axis = Axis((-0.3 * 10.0**exponent, 2.7 * 10.0**exponent), is_percent=is_percent)
    labels = choose_horizontal_ticks(axis, 400, 14).labels
    assert len(labels) >= 2
    np.testing.assert_allclose([parse_tick(label) for label in labels.values()], list(labels))


@pytest.mark.parametrize("values", [[3, 3], [0], [np.nan], [1, np.inf]])
def test_build_numeric_axis_has_a_finite_range_for_degenerate_values(values):
    low, high = build_numeric_axis("", values).limits
    assert 0 < high - low < np.inf
