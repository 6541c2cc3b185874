"""Convex losses as functions of the rows' scores."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit


@dataclass(frozen=True, eq=False)
class LogisticLoss:
    """The weighted logistic loss of 0/1 labels."""

    y_true: np.ndarray
    sample_weight: np.ndarray

    def compute_total(self, scores: np.ndarray) -> float:
        """Return the loss summed over the rows."""
        softplus = np.maximum(scores, 0) + np.log1p(np.exp(-np.abs(scores)))
        return self.sample_weight @ (softplus - self.y_true * scores)

    def compute_derivatives(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the first and second derivatives by each row's score."""
        probabilities = expit(scores)
        gradients = self.sample_weight * (probabilities - self.y_true)
        return gradients, self.sample_weight * probabilities * (1 - probabilities)


@dataclass(frozen=True, eq=False)
class SquaredLoss:
    """The weighted squared error."""

    y_true: np.ndarray
    sample_weight: np.ndarray

    def compute_total(self, scores: np.ndarray) -> float:
        """Return the loss summed over the rows."""
        return self.sample_weight @ (scores - self.y_true) ** 2

    def compute_derivatives(self, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the first and second derivatives by each row's score."""
        return 2 * self.sample_weight * (scores - self.y_true), 2 * self.sample_weight


type Loss = LogisticLoss | SquaredLoss
