"""Mean losses of probabilities and of values: log loss, Brier score, MSE and MAE."""

import numpy as np

from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.metrics.base import DEFAULT_MARGIN, MeanLoss
from modeltradeoff.metrics.sampling import SamplingDesign

_EPSILON = np.finfo(float).eps


def _get_true_class_probabilities(y_true: np.ndarray, y_pred: np.ndarray) -> np.ndarray:
    probabilities = np.asarray(y_pred, dtype=float)
    if probabilities.ndim == 1:
        return np.where(y_true == 1, probabilities, 1 - probabilities)
    return probabilities[np.arange(len(y_true)), y_true]


class LogLoss(MeanLoss):
    """The mean negative natural logarithm of the true class's probability."""

    name = "log_loss"
    title = "log loss"
    description = (
        "The mean negative logarithm of the probability given to the true class. Lower is better."
    )
    response = "probability"

    def compute_row_losses(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return each row's loss, with probabilities clipped at the machine epsilon."""
        return -np.log(_get_true_class_probabilities(y_true, y_pred).clip(_EPSILON, 1 - _EPSILON))

    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return the effect of one more nat of loss on one entity."""
        return 1 / design.effective_count


class Brier(MeanLoss):
    """The squared error of the positive class's probability, or its sum over more classes."""

    name = "brier"
    title = "Brier score"
    description = "The mean squared error of the predicted probabilities. Lower is better."
    response = "probability"
    bounds = (0.0, 2.0)

    def compute_row_losses(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return each row's squared error."""
        if y_pred.ndim == 1:
            return np.subtract(y_pred, y_true, dtype=float) ** 2
        return ((y_pred - np.eye(y_pred.shape[1])[y_true]) ** 2).sum(axis=1)

    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return the effect of half the greatest possible loss on one entity."""
        return (0.5 if self.class_count == 2 else 1.0) / design.effective_count


class RegressionLoss(MeanLoss):
    """A mean loss of predicted values."""

    response = "value"

    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return the effect of twice the baseline's loss, as if predicting an unrelated row."""
        baseline_loss = self.compute_baseline_value(y_true, design.sample_weight)
        return 2 * baseline_loss / design.effective_count


class MeanSquaredError(RegressionLoss):
    """The mean squared difference between the predicted and the true value."""

    name = "mse"
    title = "mean squared error"
    description = "The mean squared difference from the true value. Lower is better."

    def compute_row_losses(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return each row's squared error."""
        return np.subtract(y_pred, y_true, dtype=float) ** 2

    def resolve_margin(self, margin: float | None, predictions: PredictionSet) -> float:
        """Return `margin`, a fraction of the target's variance, in squared units."""
        fraction = DEFAULT_MARGIN if margin is None else margin
        self._check_margin(fraction, limit=1.0)
        if predictions.y_true is None:
            return fraction
        return fraction * self.compute_baseline_value(predictions.y_true, predictions.sample_weight)


class MeanAbsoluteError(RegressionLoss):
    """The mean absolute difference between the predicted and the true value."""

    name = "mae"
    title = "mean absolute error"
    description = "The mean distance from the true value, in its units. Lower is better."

    def compute_row_losses(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return each row's absolute error."""
        return np.abs(np.subtract(y_pred, y_true, dtype=float))
