import numpy as np
import pytest

from modeltradeoff import InputError
from modeltradeoff.data.comparison_data import ComparisonData


def test_threshold_applies_to_models_with_probabilities(make_predictions):
    predictions = make_predictions({"A": [0.1, 0.2, 0.6], "B": [1, 0, 0]})
    data = ComparisonData(test=predictions, train=predictions).apply_thresholds(0.2)
    for actual in (data.test, data.train):
        assert actual.labels.to_dict("list") == {"A": [0, 1, 1], "B": [1, 0, 0]}


def test_selection_rate_is_weighted(make_predictions):
    scores = np.linspace(0, 1, 10)
    predictions = make_predictions({"A": scores}, sample_weight=np.array([1.0] * 9 + [6]))
    labels = ComparisonData(test=predictions).apply_thresholds(selection_rate=0.4).test["A"].labels
    assert labels.tolist() == [0] * 9 + [1]


def test_selection_rate_is_chosen_on_out_of_fold_rows(make_predictions):
    data = ComparisonData(
        test=make_predictions({"A": [0.1, 0.2, 0.3, 0.9]}),
        out_of_fold=make_predictions({"A": [0.5, 0.6, 0.7, 0.8]}),
    )
    assert data.apply_thresholds(selection_rate=0.5).test["A"].decision.value == 0.7


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 2}, r"threshold must be in \[0, 1\].*got 2"),
        ({"threshold": {"B": 0.5}}, "'B' has only labels"),
        ({"threshold": float("nan")}, "finite"),
        ({"selection_rate": 1}, r"selection_rate must be in \(0, 1\); got 1"),
        ({"threshold": 0.5, "selection_rate": 0.1}, "both set"),
    ],
)
def test_invalid_threshold_raises(make_predictions, options, message):
    data = ComparisonData(test=make_predictions({"A": [0.1, 0.9], "B": [1, 0]}))
    with pytest.raises(InputError, match=message):
        data.apply_thresholds(**options)


def test_threshold_without_any_scores_raises(make_predictions):
    data = ComparisonData(test=make_predictions({"A": [0, 1], "B": [1, 0]}))
    with pytest.raises(InputError, match="'A' has only labels"):
        data.apply_thresholds(0.2)
