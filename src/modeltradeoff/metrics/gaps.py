"""Paired estimates of how much worse one model is than another."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from math import inf, nan

import numpy as np
from scipy.special import ndtr

from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.intervals import (
    ALPHA,
    Estimate,
    Interval,
    estimate_from_totals,
    estimate_rate,
)
from modeltradeoff.metrics.label_metrics import Accuracy
from modeltradeoff.metrics.sampling import SamplingDesign

_DRAW_COUNT = 10_000


class GapEstimator:
    """The values of several `y_preds` on the labelled rows of `predictions`, and their gaps.

    Attributes
    ----------
    values : ndarray
        The metric for each of `y_preds`.
    event_step : float
        How far one badly predicted entity moves a value.
    """

    def __init__(
        self, predictions: PredictionSet, metric: Metric, y_preds: Sequence[np.ndarray]
    ) -> None:
        y_true = predictions.require_y_true()
        self.metric = metric
        self.design = SamplingDesign(len(y_true), predictions.sample_weight, predictions.entity_ids)
        self.event_step = metric.compute_event_step(y_true, self.design)
        self.values = np.empty(len(y_preds))
        self._totals = []
        for index, y_pred in enumerate(y_preds):
            linearization = metric.compute_totals(y_true, y_pred, self.design)
            self.values[index] = linearization.value
            # Single precision halves the memory, and its error is far below `event_step`.
            self._totals.append(linearization.terms.astype(np.float32))

    def _build_estimate(self, value: float, totals: np.ndarray) -> Estimate:
        return estimate_from_totals(value, totals, self.event_step, self.design.effective_count)

    def estimate_value(self, index: int) -> Estimate:
        """Estimate the metric of the predictions at `index`."""
        return self._build_estimate(float(self.values[index]), self._totals[index].astype(float))

    def estimate_gap(self, index: int, reference_index: int) -> Estimate:
        """Estimate how much worse the predictions at `index` are than the reference."""
        if self.metric.greater_is_better:
            index, reference_index = reference_index, index
        totals = np.subtract(self._totals[index], self._totals[reference_index], dtype=float)
        gap = float(self.values[index] - self.values[reference_index])
        return self._build_estimate(gap, totals)

    def compute_simultaneous_intervals(
        self, indices: Sequence[int], alpha: float = ALPHA
    ) -> dict[tuple[int, int], Interval]:
        """Return intervals that hold at once for the gaps of all ordered pairs of `indices`."""
        estimates = {}
        variances = np.zeros((len(indices), len(indices)))
        for first, second in combinations(range(len(indices)), 2):
            estimate = self.estimate_gap(indices[first], indices[second])
            estimates[indices[first], indices[second]] = estimate
            variances[first, second] = variances[second, first] = estimate.standard_error**2
        pair_alpha = compute_pair_alpha(variances, alpha)
        intervals = {(index, index): Interval(0.0, 0.0, 0.0) for index in indices}
        for (first, second), estimate in estimates.items():
            gap = get_gap_interval(estimate, self.metric, pair_alpha)
            intervals[first, second] = gap
            intervals[second, first] = Interval(0.0 - gap.value, -gap.high, -gap.low)
        return intervals


def estimate_metric(predictions: PredictionSet, metric: Metric, y_pred: np.ndarray) -> Interval:
    """Return the metric of `y_pred` with its 95% interval, which for accuracy is Wilson's."""
    if isinstance(metric, Accuracy):
        is_correct = y_pred == predictions.require_y_true()
        rate = estimate_rate(is_correct, predictions.sample_weight, predictions.entity_ids)
        return rate.get_interval()
    estimate = GapEstimator(predictions, metric, [y_pred]).estimate_value(0)
    return estimate.get_interval().clip_limits(*metric.bounds)


def get_gap_interval(estimate: Estimate, metric: Metric, alpha: float = ALPHA) -> Interval:
    """Return the interval of a gap, within the differences that `metric` can have."""
    span = metric.bounds[1] - metric.bounds[0]
    return estimate.get_interval(alpha).clip_limits(-span, span)


def compute_pair_alpha(variances: np.ndarray, alpha: float = ALPHA) -> float:
    """Return the level for each pair at which all pairs' intervals hold at the level `alpha`.

    It comes from the simulated maximum of the pairs' absolute z-statistics. `variances` is the
    symmetric matrix of the variances of the pairs' differences.
    """
    model_count = len(variances)
    pair_variances = variances[np.triu_indices(model_count, 1)]
    bonferroni_alpha = alpha / max(len(pair_variances), 1)
    if model_count < 3 or not ((pair_variances > 0) & (pair_variances < inf)).all():
        return bonferroni_alpha
    # The differences from the first model are drawn by their correlations, so that one model
    # with a huge variance does not round the others away.
    errors = np.sqrt(variances)
    covariance = (variances[0, 1:, None] + variances[0, 1:] - variances[1:, 1:]) / 2
    correlation = covariance / np.outer(errors[0, 1:], errors[0, 1:])
    draws = np.zeros((model_count, _DRAW_COUNT))
    standard_draws = np.random.default_rng(0).multivariate_normal(
        np.zeros(model_count - 1), correlation, _DRAW_COUNT, check_valid="ignore", method="eigh"
    )
    draws[1:] = (standard_draws * errors[0, 1:]).T
    maxima = np.zeros(_DRAW_COUNT)
    for index in range(1, model_count):
        statistics = np.abs(draws[:index] - draws[index]) / errors[index, :index, None]
        maxima = np.maximum(maxima, statistics.max(axis=0))
    return float(np.clip(2 * ndtr(-np.quantile(maxima, 1 - alpha)), bonferroni_alpha, alpha))


class PairedLosses:
    """How much worse model `b` is than model `a`: in each row, overall and in subsets of rows."""

    def __init__(self, predictions: PredictionSet, metric: Metric, a: str, b: str) -> None:
        self._predictions = predictions
        self._metric = metric
        self._y_true = predictions.require_y_true()
        self._y_preds = [metric.get_y_pred(predictions[model]) for model in (a, b)]

    @cached_property
    def differences(self) -> np.ndarray:
        """Each row's loss under `b` minus that under `a`. The weighted mean is the gap."""
        y_pred_a, y_pred_b = self._y_preds
        weights = self._predictions.sample_weight
        return self._metric.compute_loss_differences(self._y_true, y_pred_a, y_pred_b, weights)

    @property
    def event_step(self) -> float:
        """How far one badly predicted entity moves the overall gap."""
        return self._estimator.event_step

    @cached_property
    def _estimator(self) -> GapEstimator:
        return GapEstimator(self._predictions, self._metric, self._y_preds)

    @cached_property
    def _context_influence(self) -> np.ndarray:
        """Each row's influence on the gap through other rows' losses, as by their placements."""
        influence_a, influence_b = (
            self._metric.compute_influence(self._y_true, y_pred, self._predictions.sample_weight)
            for y_pred in self._y_preds
        )
        direct_influence = self.differences - self._estimator.design.weights @ self.differences
        return self._metric.loss_sign * (influence_b - influence_a) - direct_influence

    def estimate_gap(self, mask: np.ndarray | None = None) -> Estimate:
        """Estimate the gap or, with a boolean `mask`, the mean of `differences` in those rows.

        A row's loss may depend on the other rows, so `estimate_mean` of `differences` can give too
        small a variance: a quarter of the right one for ROC AUC on all rows. That dependence is
        included here, taking it to be the same in the subset as in all rows.
        """
        if mask is None:
            return self._estimator.estimate_gap(1, 0)
        design = self._estimator.design
        share = float(design.weights @ mask)
        if not share:
            return Estimate(nan, inf)
        gap = float(design.weights @ (self.differences * mask)) / share
        influence = mask * (self.differences - gap) / share + self._context_influence
        event_step = self._estimator.event_step / share
        effective_count = design.count_effective_entities(mask)
        totals = design.compute_totals(influence)
        return estimate_from_totals(gap, totals, event_step, effective_count)
