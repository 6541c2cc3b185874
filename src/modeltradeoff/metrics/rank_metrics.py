"""Metrics of how scores rank the rows: ROC AUC and average precision."""

from abc import abstractmethod
from collections.abc import Iterator
from math import nan

import numpy as np

from modeltradeoff.metrics.base import Linearization, Metric, count_rarest_class
from modeltradeoff.metrics.label_metrics import divide_or_zero
from modeltradeoff.metrics.sampling import SamplingDesign, normalize_weights


class Ranking:
    """Rows in levels of equal score, from the highest score down.

    Attributes
    ----------
    thresholds : ndarray
        Each level's score.
    last_indices : ndarray
        The sorted index of each level's last row.
    positives, negatives : ndarray
        Each level's weight in the class and outside it.
    """

    def __init__(self, is_positive: np.ndarray, scores: np.ndarray, weights: np.ndarray) -> None:
        self._order = np.argsort(scores)[::-1]
        self._is_positive = is_positive[self._order]
        sorted_scores = scores[self._order]
        is_first = np.r_[True, sorted_scores[1:] != sorted_scores[:-1]]
        self._levels = np.cumsum(is_first) - 1
        self.last_indices = np.flatnonzero(np.r_[is_first[1:], True])
        self.thresholds = sorted_scores[self.last_indices]
        sorted_weights = weights[self._order]
        self.positives = np.bincount(self._levels, sorted_weights * self._is_positive)
        self.negatives = np.bincount(self._levels, sorted_weights * ~self._is_positive)

    def expand_to_rows(self, for_positives: np.ndarray, for_negatives: np.ndarray) -> np.ndarray:
        """Return each row's entry of two arrays by level, in the original order of the rows."""
        values = np.empty(len(self._order))
        values[self._order] = np.where(
            self._is_positive, for_positives[self._levels], for_negatives[self._levels]
        )
        return values


class RankMetric(Metric):
    """A metric of two classes. With more, it is the mean of each class against the rest."""

    response = "score"
    class_count: int

    @abstractmethod
    def _get_value(self, ranking: Ranking) -> float:
        """Return the metric of one class."""

    @abstractmethod
    def _get_influence(self, ranking: Ranking, value: float) -> np.ndarray:
        """Return each row's influence on one class's `value`."""

    @abstractmethod
    def _get_losses(self, ranking: Ranking) -> np.ndarray:
        """Return row losses that divide each misordered pair's loss between its two rows."""

    def _iterate_rankings(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None
    ) -> Iterator[Ranking]:
        """Yield a ranking for each averaged class, and none if `y_true` has only one class."""
        weights = normalize_weights(sample_weight, len(y_true))
        present_classes = np.flatnonzero(np.bincount(y_true, weights))
        if len(present_classes) < 2:
            return
        if y_pred.ndim == 1:
            yield Ranking(y_true == 1, y_pred, weights)
        else:
            for class_index in present_classes:
                yield Ranking(y_true == class_index, y_pred[:, class_index], weights)

    def compute_value(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> float:
        """Return the metric, or NaN if `y_true` has only one class."""
        values = list(map(self._get_value, self._iterate_rankings(y_true, y_pred, sample_weight)))
        return sum(values) / len(values) if values else nan

    def compute_linearization(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> Linearization:
        """Return the value and each row's influence, from one sort per class."""
        values = []
        influence = np.zeros(len(y_true))
        for ranking in self._iterate_rankings(y_true, y_pred, sample_weight):
            values.append(self._get_value(ranking))
            influence += self._get_influence(ranking, values[-1])
        if not values:
            return Linearization(nan, influence)
        return Linearization(sum(values) / len(values), influence / len(values))

    def compute_row_losses(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return each row's half of the loss of the misordered pairs that it is in."""
        losses = np.zeros(len(y_true))
        ranking_count = 0
        for ranking in self._iterate_rankings(y_true, y_pred, sample_weight):
            losses += self._get_losses(ranking)
            ranking_count += 1
        return losses / max(ranking_count, 1)

    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return the effect of one more entity of the rarest class being ranked at random."""
        averaged_count = 1 if self.class_count == 2 else self.class_count
        return 0.5 / (averaged_count * count_rarest_class(y_true, design))

    def format_value(self, value: float) -> str:
        """Return the value with three decimals."""
        return f"{value:.3f}" if np.isfinite(value) else super().format_value(value)


class RocAuc(RankMetric):
    """The area under the ROC curve, with DeLong's placements as influences."""

    name = "roc_auc"
    title = "ROC AUC"
    description = (
        "How often a row of a class scores higher for that class than a row outside it: "
        "0.5 is chance and 1 is perfect."
    )

    def _get_outranked_shares(self, weights: np.ndarray) -> np.ndarray:
        """Return the share of `weights` above each level, with half of the level's own."""
        cumulative = np.cumsum(weights)
        return (cumulative - weights / 2) / cumulative[-1]

    def _get_value(self, ranking: Ranking) -> float:
        placements = self._get_outranked_shares(ranking.positives)
        return float(placements @ ranking.negatives / ranking.negatives.sum())

    def _get_deviations(self, ranking: Ranking, center: float) -> np.ndarray:
        """Return each row's placement minus `center`, divided by its class's share."""
        positive_placements = 1 - self._get_outranked_shares(ranking.negatives)
        negative_placements = self._get_outranked_shares(ranking.positives)
        return ranking.expand_to_rows(
            (positive_placements - center) / ranking.positives.sum(),
            (negative_placements - center) / ranking.negatives.sum(),
        )

    def _get_influence(self, ranking: Ranking, value: float) -> np.ndarray:
        return self._get_deviations(ranking, value)

    def _get_losses(self, ranking: Ranking) -> np.ndarray:
        return -self._get_deviations(ranking, 1.0) / 2


class AveragePrecision(RankMetric):
    """The mean, over the positive rows, of the precision at the row's score."""

    name = "average_precision"
    title = "average precision"
    description = (
        "The precision averaged over all levels of recall: the class's share of the rows is "
        "chance and 1 is perfect."
    )

    def _get_precisions(self, ranking: Ranking) -> np.ndarray:
        selected = np.cumsum(ranking.positives + ranking.negatives)
        return divide_or_zero(np.cumsum(ranking.positives), selected)

    def _sum_over_lower_positives(self, ranking: Ranking, values: np.ndarray | float) -> np.ndarray:
        """Sum `values` per selected weight, over the positives at or below each level."""
        selected = np.cumsum(ranking.positives + ranking.negatives)
        return np.cumsum(divide_or_zero(ranking.positives * values, selected)[::-1])[::-1]

    def _get_value(self, ranking: Ranking) -> float:
        return float(self._get_precisions(ranking) @ ranking.positives / ranking.positives.sum())

    def _get_influence(self, ranking: Ranking, value: float) -> np.ndarray:
        precisions = self._get_precisions(ranking)
        gains = self._sum_over_lower_positives(ranking, 1 - precisions)
        losses = self._sum_over_lower_positives(ranking, precisions)
        return ranking.expand_to_rows(precisions - value + gains, -losses) / ranking.positives.sum()

    def _get_losses(self, ranking: Ranking) -> np.ndarray:
        losses = ranking.expand_to_rows(
            1 - self._get_precisions(ranking), self._sum_over_lower_positives(ranking, 1.0)
        )
        return losses / (2 * ranking.positives.sum())
