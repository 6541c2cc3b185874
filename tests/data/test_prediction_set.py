import numpy as np
import pytest

from modeltradeoff import InputError
from modeltradeoff.data.decision import (
    Argmax,
    Bins,
    Threshold,
    deserialize_decision,
    format_band_names,
    serialize_decision,
)
from modeltradeoff.data.prediction_set import compute_default_tolerance
from modeltradeoff.data.response import Response


@pytest.mark.parametrize(
    ("decision", "values", "expected"),
    [
        (Threshold(0.3, "user"), [0.29, 0.3, 0.9], [0, 1, 1]),
        (Argmax(), [[0.2, 0.5, 0.3], [0.6, 0.1, 0.3]], [1, 0]),
        (Bins((4.5, 7.5)), [4.4, 4.5, 7.5], [0, 1, 2]),
    ],
)
def test_labels_follow_stored_decision(decision, values, expected):
    restored = deserialize_decision(serialize_decision(decision))
    assert restored == decision
    assert Response("margin", np.array(values), restored).labels.tolist() == expected


def test_decision_overrides_reported_labels():
    values = np.array([0.4, 0.6])
    reported_labels = np.array([1, 1])
    assert Response("probability", values, None, reported_labels).labels.tolist() == [1, 1]
    assert Response("probability", values, Threshold(), reported_labels).labels.tolist() == [0, 1]


def test_format_band_names_keeps_close_cuts_distinct():
    assert format_band_names([120000.4, 120001.6])[1] == "medium (120,000 to 120,002)"


def test_find_disagreements_compares_values_with_tolerance(make_predictions):
    outputs = {"A": [10, 10, 10, 10], "B": [10, 11.9, 12, 7]}
    predictions = make_predictions(outputs, task="regression", tolerance=2)
    assert predictions.find_disagreements("A", "B").tolist() == [False, False, True, True]


def test_split_rows_keeps_entities_and_alignment(make_predictions):
    entity_ids = np.random.default_rng(0).integers(100, size=1000)
    predictions = make_predictions(
        {"A": entity_ids % 2}, entity_ids % 2, entity_ids=entity_ids, sample_weight=entity_ids + 1.0
    )
    first, second = predictions.split_rows(0.3)
    assert not set(first.entity_ids) & set(second.entity_ids)
    assert len(first) + len(second) == 1000
    assert 300 <= len(first) < 325
    assert (first["A"].labels == first.entity_ids % 2).all()
    assert (first.y_true == first.entity_ids % 2).all()
    assert (first.sample_weight == entity_ids[first.features.index] + 1).all()


def test_split_rows_limits_first_set(make_predictions):
    first, second = make_predictions({"A": np.zeros(100, int)}).split_rows(0.5, max_rows=20)
    assert (len(first), len(second)) == (20, 80)
    assert not set(first.features.index) & set(second.features.index)


def test_compute_default_tolerance_ignores_outliers():
    values = np.random.default_rng(0).normal(0, 40, 10_000)
    values[:20] = 1e9
    assert compute_default_tolerance({"A": Response("value", values, Bins())}) == pytest.approx(
        10, abs=0.3
    )


def test_unknown_model_raises(make_predictions):
    with pytest.raises(InputError, match="did you mean 'forest'"):
        make_predictions({"forest": [0, 1]}).select_models(["forrest"])
