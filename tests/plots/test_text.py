import numpy as np
import pytest
from matplotlib.textpath import TextPath

from modeltradeoff.plots.text import (
    fit_labels,
    measure_width,
    shorten_labels,
    wrap_rule,
    wrap_text,
)
from modeltradeoff.plots.theme import FONT_SIZE


@pytest.mark.parametrize("text", ["GradientBoostingClassifier", "WWWW MMMM", "illicit 0.25 ≤ x"])
def test_measure_width_is_slightly_above_matplotlib(text):
    expected = TextPath((0, 0), text, size=FONT_SIZE).get_extents().x1
    assert expected <= measure_width(text) <= 1.08 * expected


def test_measure_width_gives_a_chinese_character_one_em():
    assert measure_width("随机森林") == pytest.approx(4 * FONT_SIZE, rel=0.03)


@pytest.mark.parametrize("seed", range(10))
def test_shortened_and_fitted_labels_stay_distinct_and_within_the_width(seed):
    rng = np.random.default_rng(seed)
    labels = set()
    for _ in range(30):
        characters = list("GradientBoosting_with_a_long_suffix_模型_0")
        for index in rng.integers(0, len(characters), 2):
            characters[index] = rng.choice(list("XW1"))
        labels.add("".join(characters))
    max_width = rng.uniform(45, 150)
    for actual in (shorten_labels(labels, max_width), fit_labels(labels, max_width)):
        assert len(set(actual)) == len(labels)
        assert max(map(measure_width, actual)) <= max_width + 1e-9
        assert max(label.count("\n") for label in actual) <= 1


def test_shorten_labels_keeps_the_part_that_differs():
    labels = [f"GradientBoosting_depth_{depth}_with_a_long_suffix" for depth in (3, 5)]
    first, second = shorten_labels(labels, 80)
    assert "_3" in first and "_5" in second


def test_fit_labels_wraps_a_camel_case_name_whole():
    actual = fit_labels(["HistGradientBoostingClassifier"], 110)
    assert actual == ["HistGradientBoosting\nClassifier"]


def test_wrap_text_replaces_control_characters():
    assert wrap_text("a\x00b\tc", 100) == "a b c"


def test_wrap_rule_breaks_between_conditions():
    assert wrap_rule("age ≤ 30 and income > 1000", 110) == "age ≤ 30\nand income > 1000"
