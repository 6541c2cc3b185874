import numpy as np
import pandas as pd
import pytest

from modeltradeoff.analysis.row_table import RowIds, build_row_table, list_row_columns, sort_rows
from modeltradeoff.errors import InputError


@pytest.fixture
def columns(make_predictions):
    X = {"A": [2.0, np.nan, 10.0], "job_clerk": [0, 1, 0], "job_nurse": [1, 0, 1]}
    outputs = {"A": [0.9, 0.2, 0.6], "B": [0, 0, 1]}
    predictions = make_predictions(outputs, [1, 0, 0], X, groups={"sex": list("fmf")})
    return {column.name: column for column in list_row_columns(predictions, ["A", "B"])}


def test_build_row_table_names_classes_and_keeps_columns_distinct(columns):
    actual = build_row_table(list(columns.values()), np.array([2])).to_dict("records")
    expected = {"row": 2, "Y": "no", "A": "yes", "A probability": 0.6, "B": "yes", "sex": "f"}
    assert actual == [expected | {"A (feature)": 10, "job": "nurse"}]


@pytest.mark.parametrize(("descending", "expected"), [(False, [0, 2, 1]), (True, [2, 0, 1])])
def test_sort_rows_is_numeric_with_missing_values_last(columns, descending, expected):
    actual = sort_rows(columns["A (feature)"], np.arange(3), descending=descending)
    assert actual.tolist() == expected


def test_row_ids_number_repeated_labels():
    row_ids = RowIds(pd.Index([7, 70, 7]))
    assert row_ids.find_rows("7").tolist() == [0, 2]
    assert row_ids.occurrences.tolist() == [1, 1, 2]
    with pytest.raises(InputError, match="got '0'"):
        row_ids.find_rows("0")


def test_row_ids_join_the_levels_of_an_index():
    row_ids = RowIds(pd.MultiIndex.from_tuples([("a", 1), ("a", 2)]))
    assert row_ids.find_rows("a, 2").tolist() == [1]
