"""How rows were sampled: their weights, and which of them belong to one entity."""

from functools import cached_property

import numpy as np
import pandas as pd


def normalize_weights(sample_weight: np.ndarray | None, row_count: int) -> np.ndarray:
    """Return weights that sum to 1, or zeros if no row has any weight."""
    weights = np.ones(row_count) if sample_weight is None else np.asarray(sample_weight, float)
    return weights / (weights.sum() or 1.0)


class SamplingDesign:
    """Sampling weights and entities, from which sandwich variances follow.

    Parameters
    ----------
    row_count : int
        The number of rows.
    sample_weight : ndarray or None
        Each row's non-negative weight. Its scale changes no variance.
    entity_ids : ndarray or None
        Each row's entity. With None, every row is an entity.
    """

    def __init__(
        self,
        row_count: int,
        sample_weight: np.ndarray | None = None,
        entity_ids: np.ndarray | None = None,
    ) -> None:
        self.sample_weight = sample_weight
        self.weights = normalize_weights(sample_weight, row_count)
        self.entity_codes = None if entity_ids is None else pd.factorize(entity_ids)[0]
        self.entity_weights = self.sum_by_entity(self.weights)

    @cached_property
    def entity_count(self) -> int:
        """The number of entities with a positive weight."""
        return int(np.count_nonzero(self.entity_weights))

    @cached_property
    def effective_count(self) -> float:
        """Kish's effective number of entities."""
        return compute_effective_count(self.entity_weights)

    @cached_property
    def _leverage_factors(self) -> np.ndarray:
        # Bell and McCaffrey's correction: a heavy entity pulls the mean towards itself.
        return 1 / np.sqrt(np.maximum(1 - self.entity_weights, 1e-12))

    def sum_by_entity(self, values: np.ndarray) -> np.ndarray:
        """Return the sum of `values` over each entity's rows."""
        return values if self.entity_codes is None else np.bincount(self.entity_codes, values)

    def compute_totals(self, influence: np.ndarray) -> np.ndarray:
        """Return each entity's weighted influence. The squares sum to the sandwich variance."""
        return self.sum_by_entity(self.weights * influence) * self._leverage_factors

    def count_effective_entities(self, mask: np.ndarray) -> float:
        """Return Kish's effective number of entities among the rows where `mask` is true."""
        return compute_effective_count(self.sum_by_entity(self.weights * mask))


def compute_effective_count(weights: np.ndarray) -> float:
    """Return Kish's effective sample size, which is 0 if no weight is positive.

    >>> compute_effective_count(np.array([1.0, 1.0, 4.0]))
    2.0
    """
    return float(weights.sum() ** 2 / (weights @ weights or 1.0))
