import numpy as np
import pytest

from modeltradeoff.analysis.multiplicity import (
    Multiplicity,
    compute_disagreement_rates,
    compute_multiplicity,
    find_contested_rows,
)

OUTPUTS = {"A": [0, 0, 0, 1], "B": [1, 0, 0, 1], "C": [0, 1, 0, 0], "D": [0, 0, 0, 0]}


def test_compute_multiplicity_is_weighted_and_separates_the_tied(make_predictions):
    predictions = make_predictions(OUTPUTS, sample_weight=np.array([1.0, 2, 9, 4]))
    actual = compute_multiplicity(predictions, "A", ["A", "B", "C", "D"], ["A", "B", "D"])
    assert actual == Multiplicity(7 / 16, 6 / 16, 5 / 16, 4 / 16, ("B", "C", "D"), ("B", "D"))
    assert compute_multiplicity(predictions, "A", [], []) == Multiplicity(0, 0, 0, 0, (), ())


def test_compute_disagreement_rates_equals_hamming_distance(make_predictions):
    labels = np.array(list(OUTPUTS.values()))
    actual = compute_disagreement_rates(make_predictions(OUTPUTS))
    assert actual.to_numpy() == pytest.approx((labels[:, None] != labels).mean(axis=2))


def test_find_contested_rows_puts_most_dissent_first(make_predictions):
    predictions = make_predictions(OUTPUTS, [0, 1, 0, 1], X={"dissent": [5, 6, 7, 8]})
    actual = find_contested_rows(predictions, "A", ["C", "D"]).reset_index()
    assert list(actual) == ["row", "dissent", "Y", "A", "C", "D", "dissent (feature)"]
    assert actual.to_numpy().tolist() == [
        [3, 2, "yes", "yes", "no", "no", 8],
        [1, 1, "yes", "no", "yes", "no", 6],
    ]
    assert find_contested_rows(predictions, "A", []).empty


def test_regression_rows_are_contested_by_tolerance(make_predictions):
    outputs = {"A": [10, 10, 10, 10], "B": [10, 11, 12, 5]}
    predictions = make_predictions(outputs, task="regression", tolerance=2.0)
    assert find_contested_rows(predictions, "A", ["B"])["B"].to_dict() == {2: 12, 3: 5}
    assert compute_multiplicity(predictions, "A", ["B"], []).ambiguity == 0.5
