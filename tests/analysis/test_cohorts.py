import numpy as np
import pytest

from modeltradeoff.analysis.cohorts import CohortSpec, find_cohort_rows, sample_indices
from modeltradeoff.data.feature import Feature

CODED = Feature("x", "integer", codes=((-7, "no record"),), dtype="int64")
COLOR = Feature("color", "category", ("blue", "red"), dtype="str")


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (CohortSpec("all"), [0, 1, 2, 3]),
        (CohortSpec("differ", ("A", "B")), [1, 2]),
        (CohortSpec("agree", ("A", "B")), [0, 3]),
        (CohortSpec("flips", ("A", "B", "C")), [0, 1, 2]),
        (CohortSpec("joint", ("A", "B"), (0, 1)), [1]),
        (CohortSpec("cell", ("A",), (1, 0)), [0, 1]),
        (CohortSpec("class", ("B",), (1,)), [1, 3]),
        (CohortSpec("class", (), (0,)), [2]),
        (CohortSpec("score", ("A",), low=0.2, high=0.7), [1, 2]),
        (CohortSpec("range", feature=CODED, high=5), [1, 2]),
        (CohortSpec("level", indices=(1,), feature=COLOR), [0, 3]),
    ],
)
def test_find_cohort_rows_selects_the_described_rows(make_predictions, spec, expected):
    outputs = {"A": [0.1, 0.2, 0.7, 0.9], "B": [0, 1, 0, 1], "C": [1, 0, 1, 1]}
    X = {"x": [-7, 0, 5, 6], "color": ["red", "blue", "blue", "red"]}
    predictions = make_predictions(outputs, [1, 1, 0, 1], X)
    assert np.flatnonzero(find_cohort_rows(predictions, spec)).tolist() == expected


def test_find_cohort_rows_compares_amounts_by_the_tolerance(make_predictions):
    outputs = {"A": [5, 5, 5], "B": [3, 4, 8]}
    predictions = make_predictions(outputs, task="regression", tolerance=2)
    actual = find_cohort_rows(predictions, CohortSpec("higher", ("A", "B")))
    assert actual.tolist() == [True, False, False]


def test_sample_indices_is_reproducible_and_keeps_a_small_cohort_whole():
    row_indices = np.arange(100, 200)
    assert sorted(sample_indices(row_indices, 500)) == row_indices.tolist()
    assert len(set(sample_indices(row_indices, 25))) == 25
    assert sample_indices(row_indices, 25).tolist() == sample_indices(row_indices, 25).tolist()
