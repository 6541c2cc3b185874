from itertools import product

import pytest

from modeltradeoff.plots.theme import get_joint_color, interpolate_color


@pytest.mark.parametrize("class_count", [2, 3, 6])
def test_get_joint_color_is_distinct_for_each_label(class_count):
    colors = {get_joint_color(a, b, class_count) for a, b in product(range(class_count), repeat=2)}
    assert len(colors) == class_count**2


def test_interpolate_color_is_linear_between_stops():
    assert interpolate_color(["#000000", "#FF0040", "#FFFFFF"], 0.25) == "#800020"
