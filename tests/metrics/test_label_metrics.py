import numpy as np
import pytest
from sklearn.metrics import f1_score

from modeltradeoff.metrics.label_metrics import F1, Accuracy, BalancedAccuracy


def test_absent_classes_are_not_averaged():
    y_true = np.array([0, 0, 1, 1, 1])
    y_pred = np.array([0, 2, 1, 1, 0])
    assert BalancedAccuracy(4).compute_value(y_true, y_pred) == pytest.approx((1 / 2 + 2 / 3) / 2)
    expected = f1_score(y_true, y_pred, average="macro")
    assert F1(4).compute_value(y_true, y_pred) == pytest.approx(expected)


def test_f1_without_positives_is_zero():
    assert F1(2).compute_value(np.zeros(3, int), np.zeros(3, int)) == 0


def test_many_classes_do_not_overflow_int8():
    y_true = np.arange(100, dtype=np.int8)
    assert Accuracy(100).compute_value(y_true, np.minimum(y_true, 79)) == pytest.approx(0.8)


def test_correct_predictions_never_round_above_one():
    rng = np.random.default_rng(0)
    y_true = np.arange(7)
    for metric in (Accuracy(7), BalancedAccuracy(7)):
        assert max(metric.compute_value(y_true, y_true, rng.random(7)) for _ in range(200)) == 1
