"""Metrics of predicted classes: accuracy, balanced accuracy and F1."""

from abc import abstractmethod

import numpy as np

from modeltradeoff.metrics.base import Linearization, Metric, count_rarest_class
from modeltradeoff.metrics.sampling import SamplingDesign, normalize_weights


def divide_or_zero(numerator: np.ndarray | float, denominator: np.ndarray) -> np.ndarray:
    """Divide elementwise, with 0 where `denominator` is 0."""
    return numerator / np.where(denominator > 0, denominator, np.inf)


class ConfusionMetric(Metric):
    """A function of the confusion matrix, in which a row counts only through its cell."""

    response = "label"
    class_count: int

    def _compute_confusion(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None
    ) -> np.ndarray:
        """Return the share of the weight by true class and predicted class."""
        size = self.class_count
        counts = np.bincount(y_true.astype(np.intp) * size + y_pred, sample_weight, size * size)
        return normalize_weights(counts, len(counts)).reshape(size, size)

    @abstractmethod
    def _get_value(self, confusion: np.ndarray) -> float:
        """Return the metric."""

    @abstractmethod
    def _get_cell_losses(self, confusion: np.ndarray) -> np.ndarray:
        """Return the loss of a row in each cell. The mean loss is 1 minus the value."""

    @abstractmethod
    def _get_cell_influences(self, confusion: np.ndarray) -> np.ndarray:
        """Return the influence of a row in each cell."""

    def compute_value(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> float:
        """Return the metric of the weighted confusion matrix."""
        return self._get_value(self._compute_confusion(y_true, y_pred, sample_weight))

    def compute_row_losses(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the loss of each row's cell."""
        confusion = self._compute_confusion(y_true, y_pred, sample_weight)
        return get_cell_values(self._get_cell_losses(confusion), y_true, y_pred)

    def compute_linearization(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> Linearization:
        """Return the value and the influence of each row's cell."""
        confusion = self._compute_confusion(y_true, y_pred, sample_weight)
        influence = get_cell_values(self._get_cell_influences(confusion), y_true, y_pred)
        return Linearization(self._get_value(confusion), influence)

    def compute_loss_differences(
        self,
        y_true: np.ndarray,
        y_pred_a: np.ndarray,
        y_pred_b: np.ndarray,
        sample_weight: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return the differences, without rounding errors where the predictions agree."""
        differences = super().compute_loss_differences(y_true, y_pred_a, y_pred_b, sample_weight)
        return np.where(y_pred_a == y_pred_b, 0.0, differences)

    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return the effect of one more error in the rarest class."""
        return 1 / (self.class_count * count_rarest_class(y_true, design))

    def format_value(self, value: float) -> str:
        """Return the value as a percentage."""
        return f"{value:.1%}" if np.isfinite(value) else super().format_value(value)

    def format_difference(self, difference: float) -> str:
        """Return the difference in percentage points."""
        points = 100 * difference
        if 0 < abs(points) < 0.095 or not np.isfinite(points):
            return f"{super().format_difference(points)} points"
        return f"{points:z.1f} points"


def get_cell_values(matrix: np.ndarray, y_true: np.ndarray, y_pred: np.ndarray) -> np.ndarray:
    """Return each row's entry in a `matrix` by true class and predicted class."""
    return matrix[y_true.astype(np.intp), y_pred.astype(np.intp)]


class Accuracy(ConfusionMetric):
    """The share of rows whose class is predicted correctly."""

    name = "accuracy"
    title = "accuracy"
    description = "The share of rows whose class is predicted correctly."
    is_row_mean = True

    def _get_value(self, confusion: np.ndarray) -> float:
        return min(float(confusion.trace()), 1.0)

    def _get_cell_losses(self, confusion: np.ndarray) -> np.ndarray:
        return 1 - np.eye(self.class_count)

    def _get_cell_influences(self, confusion: np.ndarray) -> np.ndarray:
        return np.eye(self.class_count) - confusion.trace()

    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return the effect of one more error."""
        return 1 / design.effective_count


class BalancedAccuracy(ConfusionMetric):
    """The mean recall of the classes that occur in `y_true`."""

    name = "balanced_accuracy"
    title = "balanced accuracy"
    description = "The share of each class that is predicted correctly, averaged over the classes."

    def _get_class_factors(self, confusion: np.ndarray) -> np.ndarray:
        shares = confusion.sum(axis=1)
        return divide_or_zero(1.0, shares * np.count_nonzero(shares))

    def _get_value(self, confusion: np.ndarray) -> float:
        return min(float(confusion.diagonal() @ self._get_class_factors(confusion)), 1.0)

    def _get_cell_losses(self, confusion: np.ndarray) -> np.ndarray:
        return (1 - np.eye(self.class_count)) * self._get_class_factors(confusion)[:, None]

    def _get_cell_influences(self, confusion: np.ndarray) -> np.ndarray:
        recalls = divide_or_zero(confusion.diagonal(), confusion.sum(axis=1))
        deviations = np.eye(self.class_count) - recalls[:, None]
        return deviations * self._get_class_factors(confusion)[:, None]


class F1(ConfusionMetric):
    """The positive class's F1 or, with more classes, the mean over those true or predicted."""

    name = "f1"
    title = "F1"
    description = "The harmonic mean of precision and recall."

    def _get_class_terms(self, confusion: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each class's F1, that ratio's denominator, and the class's weight in the mean."""
        denominators = confusion.sum(axis=0) + confusion.sum(axis=1)
        scores = divide_or_zero(2 * confusion.diagonal(), denominators)
        is_averaged = np.array([0, 1]) if self.class_count == 2 else denominators > 0
        return scores, denominators, normalize_weights(is_averaged, self.class_count)

    def _get_gradient(self, scores: np.ndarray, factors: np.ndarray) -> np.ndarray:
        penalties = scores * factors
        return 2 * np.diag(factors) - penalties[:, None] - penalties

    def _get_value(self, confusion: np.ndarray) -> float:
        scores, _, class_weights = self._get_class_terms(confusion)
        return float(scores @ class_weights)

    def _get_cell_losses(self, confusion: np.ndarray) -> np.ndarray:
        _, denominators, class_weights = self._get_class_terms(confusion)
        factors = divide_or_zero(class_weights, denominators)
        return (1 - np.eye(self.class_count)) * (factors[:, None] + factors)

    def _get_cell_influences(self, confusion: np.ndarray) -> np.ndarray:
        scores, denominators, class_weights = self._get_class_terms(confusion)
        return self._get_gradient(scores, divide_or_zero(class_weights, denominators))

    def compute_loss_differences(
        self,
        y_true: np.ndarray,
        y_pred_a: np.ndarray,
        y_pred_b: np.ndarray,
        sample_weight: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return differences that are 0 where the predictions agree, and average to the gap.

        Between two ratios N/D, the difference is exactly (ΔN - mean ratio × ΔD) / mean D.
        """
        terms = [
            self._get_class_terms(self._compute_confusion(y_true, y_pred, sample_weight))
            for y_pred in (y_pred_a, y_pred_b)
        ]
        scores, denominators, class_weights = np.mean(terms, axis=0)
        gradient = self._get_gradient(scores, divide_or_zero(class_weights, denominators))
        gains_a = get_cell_values(gradient, y_true, y_pred_a)
        return gains_a - get_cell_values(gradient, y_true, y_pred_b)

    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return the effect of one more missed row of a class that is averaged."""
        if self.class_count > 2:
            return super().compute_event_step(y_true, design)
        return 1 / max(design.count_effective_entities(y_true == 1), 1)
