from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

from modeltradeoff.analysis.subgroups import context as context_module
from modeltradeoff.analysis.subgroups.context import SearchContext


@pytest.mark.parametrize("class_index", [None, 0, 1, 2])
def test_estimator_outputs_are_exact_in_batches(make_predictions, monkeypatch, class_index):
    monkeypatch.setattr(context_module, "_MAX_BATCH_CELLS", 141)
    u, v = np.random.default_rng(0).integers(9, size=(2, 50))
    fields = {"task": "regression"} if class_index is None else {"classes": tuple("abc")}
    predictions = make_predictions({"A": (u + 2 * v) % 3}, X={"u": u, "v": v}, **fields)
    batch_sizes = []

    def predict_response(X):
        batch_sizes.append(len(X))
        outputs = ((X["u"] + 2 * X["v"]) % 3).to_numpy()
        return SimpleNamespace(**{"values" if class_index is None else "labels": outputs})

    estimator = Mock()
    estimator.replace_decision.return_value.predict_response = predict_response
    context = SearchContext(predictions, {"A": estimator})
    actual = context.estimate_outputs("A", class_index)
    expected = np.vstack([context.predictions.features, context.rows.synthetic_matrix]) @ [1, 2] % 3
    expected = expected if class_index is None else expected == class_index
    np.testing.assert_array_equal(actual, expected)
    assert batch_sizes == [70] * 5 + [50]


@pytest.mark.parametrize("class_count", [2, 3])
def test_imitation_of_each_class_is_its_indicator(make_predictions, class_count):
    labels = np.arange(150) % class_count
    predictions = make_predictions(
        {"A": labels}, X={"u": labels}, classes=tuple("abc")[:class_count]
    )
    context = SearchContext(predictions)
    for class_index in range(class_count):
        expected = context.predictions["A"].labels == class_index
        np.testing.assert_allclose(
            context.get_imitation("A", class_index)[:150], expected, atol=0.05
        )


def test_sample_keeps_rows_of_each_entity_adjacent(make_predictions, monkeypatch):
    monkeypatch.setattr(context_module, "MAX_SEARCH_ROWS", 90)
    predictions = make_predictions({"A": [0] * 100}, entity_ids=np.arange(100) % 10)
    actual = SearchContext(predictions).predictions.entity_ids
    assert len(actual) == 90
    assert np.count_nonzero(np.diff(actual)) == 9
    assert (np.diff(actual) < 0).any()
