"""The mean cost of decisions, from the user's cost of each kind of error."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from modeltradeoff.errors import InputError
from modeltradeoff.metrics.base import MeanLoss
from modeltradeoff.metrics.label_metrics import get_cell_values
from modeltradeoff.metrics.sampling import SamplingDesign


@dataclass(frozen=True, init=False)
class CostMatrix:
    """The cost of each outcome. As a `metric`, it judges models by their mean cost per row.

    Parameters
    ----------
    matrix : array-like of shape (n_classes, n_classes), optional
        The cost by true class (row) and predicted class (column), in the order of the classes.
        A gain is a negative cost. Give either this or the costs of two classes' outcomes.
    false_positive : float, optional
        The cost of predicting the positive class for a negative row.
    false_negative : float, optional
        The cost of predicting the negative class for a positive row.
    true_positive : float, default 0
        The cost of predicting the positive class for a positive row.
    true_negative : float, default 0
        The cost of predicting the negative class for a negative row.

    Examples
    --------
    >>> CostMatrix(false_positive=1, false_negative=5)
    CostMatrix(matrix=((0.0, 1.0), (5.0, 0.0)))
    """

    matrix: tuple[tuple[float, ...], ...]

    def __init__(
        self,
        matrix: Sequence[Sequence[float]] | np.ndarray | None = None,
        *,
        false_positive: float | None = None,
        false_negative: float | None = None,
        true_positive: float = 0.0,
        true_negative: float = 0.0,
    ) -> None:
        if matrix is None:
            if false_positive is None or false_negative is None:
                raise InputError(
                    "CostMatrix needs matrix, or both false_positive and false_negative; got "
                    f"false_positive={false_positive!r}, false_negative={false_negative!r}"
                )
            matrix = [[true_negative, false_positive], [false_negative, true_positive]]
        elif (false_positive, false_negative, true_positive, true_negative) != (None, None, 0, 0):
            raise InputError("CostMatrix takes matrix or the costs of outcomes; got both")
        object.__setattr__(self, "matrix", tuple(map(tuple, _validate_costs(matrix).tolist())))


def _validate_costs(matrix: Sequence[Sequence[float]] | np.ndarray) -> np.ndarray:
    message = f"costs must be a square matrix of finite numbers, at least 2 × 2; got {matrix!r}"
    try:
        costs = np.array(matrix, dtype=float)
    except TypeError, ValueError:
        raise InputError(message) from None
    if costs.ndim != 2 or not 2 <= costs.shape[0] == costs.shape[1] or not np.isfinite(costs).all():
        raise InputError(message)
    if (costs <= costs.diagonal()[:, None]).all():
        raise InputError(f"some error must cost more than the correct prediction; got {matrix!r}")
    return costs


class MeanCost(MeanLoss):
    """The mean cost per row under a `CostMatrix`."""

    name = "cost"
    title = "mean cost"
    description = "The mean cost per row, from the given cost of each outcome. Lower is better."
    response = "label"

    def __init__(self, costs: CostMatrix, class_count: int) -> None:
        super().__init__(class_count)
        self.matrix = np.array(costs.matrix)
        if len(self.matrix) != class_count:
            raise InputError(
                f"the cost matrix must have a row for each of the {class_count} classes; "
                f"got {len(self.matrix)} rows"
            )
        self.bounds = (float(self.matrix.min()), float(self.matrix.max()))

    def compute_row_losses(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the cost of each row's outcome."""
        return get_cell_values(self.matrix, y_true, y_pred)

    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return the effect of the most expensive error on one entity of its class."""
        steps = [
            np.ptp(costs) * (design.weights @ (y_true == class_index)) / count
            for class_index, costs in enumerate(self.matrix)
            if (count := design.count_effective_entities(y_true == class_index))
        ]
        return float(max(steps))

    def _get_margin_scale(self, y_true: np.ndarray, sample_weight: np.ndarray | None) -> float:
        least_cost = np.average(self.matrix.min(axis=1)[y_true], weights=sample_weight)
        return self.compute_baseline_value(y_true, sample_weight) - float(least_cost)

    def format_value(self, value: float) -> str:
        """Return the cost with its unit."""
        return f"{super().format_value(value)} per row"

    def format_difference(self, difference: float) -> str:
        """Return the difference in cost with its unit."""
        return f"{super().format_difference(difference)} per row"
