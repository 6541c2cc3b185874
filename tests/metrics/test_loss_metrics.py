import numpy as np
import pytest
from sklearn.metrics import log_loss

from modeltradeoff.metrics.loss_metrics import LogLoss, MeanSquaredError


def test_log_loss_clips_certain_errors_as_scikit_learn_does():
    y_true = np.array([0, 1, 1])
    y_pred = np.array([1.0, 0.0, 1.0])
    assert LogLoss(2).compute_value(y_true, y_pred) == pytest.approx(log_loss(y_true, y_pred))


def test_mean_squared_error_does_not_overflow_integers():
    y_true = np.array([0, 0], dtype=np.int32)
    assert MeanSquaredError().compute_value(y_true, y_true + 100_000) == 1e10
