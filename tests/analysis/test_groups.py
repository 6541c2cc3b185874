import numpy as np
import pandas as pd
import pytest

from modeltradeoff import InputError
from modeltradeoff.analysis.groups import assign_groups


@pytest.fixture
def count_groups(make_predictions):
    def count_rows(columns, by=None, **options):
        table = pd.DataFrame(columns)
        predictions = make_predictions({"A": np.zeros(len(table), int)}, groups=table)
        groups = assign_groups(predictions, by or list(table), **options)
        return list(groups.value_counts().items())

    return count_rows


def test_assign_groups_merges_small_levels(count_groups):
    values = ["a"] * 30 + ["b"] * 10 + ["c"] * 9 + ["d"] * 2 + [None] * 12
    assert count_groups({"g": values}) == [("a", 30), ("b", 10), ("missing", 12), ("(other)", 11)]


def test_assign_groups_omits_remainder_under_minimum(count_groups):
    assert count_groups({"g": ["a"] * 30 + ["b"] * 9}) == [("a", 30)]


def test_assign_groups_keeps_largest_levels(count_groups):
    values = np.repeat(list("abcd"), [20, 40, 30, 15])
    assert count_groups({"g": values}, max_groups=3) == [("b", 40), ("c", 30), ("(other)", 35)]


def test_assign_groups_keeps_category_order(count_groups):
    values = pd.Categorical(["low", "high"] * 10, ["low", "medium", "high"], ordered=True)
    assert count_groups({"g": values}) == [("low", 10), ("high", 10)]


def test_assign_groups_cuts_numbers_into_quartiles(count_groups):
    expected = ["under 25", "25 to under 50", "50 to under 75", "75 or more"]
    assert count_groups({"g": np.arange(100)}) == [(name, 25) for name in expected]


def test_assign_groups_separates_common_value(count_groups):
    actual = count_groups({"g": np.append(np.zeros(140), np.arange(1, 61))})
    assert actual == [("0", 140), ("1 to under 21", 20), ("21 to under 41", 20), ("41 or more", 20)]


def test_assign_groups_cuts_dates(count_groups):
    actual = count_groups({"g": pd.date_range("2024-01-01", periods=40)})
    assert actual[0] == ("under 2024-01-11", 10)


def test_assign_groups_crosses_columns(count_groups):
    columns = {"sex": ["f"] * 25 + ["m"] * 25, "age": np.repeat(list("yoyo"), [20, 5, 6, 19])}
    assert count_groups(columns) == [("f, y", 20), ("m, o", 19), ("(other)", 11)]


def test_assign_groups_reads_one_hot_feature(make_predictions):
    X = pd.get_dummies(pd.DataFrame({"sex": ["f"] * 12 + ["m"] * 18}), dtype=int)
    groups = assign_groups(make_predictions({"A": np.zeros(30, int)}, X=X), "sex")
    assert groups.value_counts().to_dict() == {"f": 12, "m": 18}


def test_assign_groups_unknown_column_raises(count_groups):
    with pytest.raises(InputError, match="unknown group column 'Sex'; did you mean 'sex'"):
        count_groups({"sex": ["f"] * 10}, by="Sex")
