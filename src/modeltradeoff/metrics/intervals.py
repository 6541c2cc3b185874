"""Intervals and one-sided tests for means and rates, with sampling weights and entities."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isfinite, nan, sqrt

import numpy as np
from scipy.special import stdtr, stdtrit

from modeltradeoff.metrics.sampling import SamplingDesign, compute_effective_count

ALPHA = 0.05


@dataclass(frozen=True)
class Interval:
    """A point estimate `value`, with the confidence limits `low` and `high`."""

    value: float
    low: float
    high: float

    def clip_limits(self, minimum: float, maximum: float) -> Interval:
        """Return the interval with `low` at least `minimum` and `high` at most `maximum`."""
        return Interval(self.value, max(self.low, minimum), min(self.high, maximum))


@dataclass(frozen=True)
class Estimate:
    """An estimate with Student's t interval, widened on the side of its long tail.

    Attributes
    ----------
    value : float
        The point estimate. NaN if there are no rows.
    standard_error : float
        Infinite with fewer than two entities: the interval is then unbounded and p-values are 1.
    degrees_of_freedom : float
        Satterthwaite's, which are few when a few entities make up the variance.
    skewness : float
        The skewness of the estimator, for the Cornish-Fisher term.
    """

    value: float
    standard_error: float
    degrees_of_freedom: float = inf
    skewness: float = 0.0

    def get_interval(self, alpha: float = ALPHA) -> Interval:
        """Return the two-sided interval at the confidence level 1 - `alpha`."""
        if self.standard_error == inf:
            return Interval(self.value, -inf, inf)
        quantile = -float(stdtrit(self.degrees_of_freedom, alpha / 2))
        correction = self.skewness * (2 * quantile**2 + 1) / 6
        low = self.value - self.standard_error * (quantile + max(-correction, 0))
        high = self.value + self.standard_error * (quantile + max(correction, 0))
        return Interval(self.value, low, high)

    def get_p_value_above(self, bound: float = 0.0) -> float:
        """Return the one-sided p-value that is small if the true value is above `bound`."""
        return self._get_p_value(self.value - bound, -self.skewness)

    def get_p_value_below(self, bound: float = 0.0) -> float:
        """Return the one-sided p-value that is small if the true value is below `bound`."""
        return self._get_p_value(bound - self.value, self.skewness)

    def _get_p_value(self, distance: float, skewness: float) -> float:
        """Invert `get_interval` for a bound at `distance`, on the side with this `skewness`."""
        if self.standard_error == inf:
            return 1.0
        if self.standard_error == 0:
            return float(distance <= 0)
        statistic = distance / self.standard_error
        skewness = max(skewness, 0)
        shifted = statistic - skewness / 6
        quantile = 2 * shifted / (1 + sqrt(1 + 4 * skewness * max(shifted, 0) / 3))
        return float(stdtr(self.degrees_of_freedom, -quantile))


@dataclass(frozen=True)
class RateEstimate(Estimate):
    """A rate with Wilson's interval and the score test, at `effective_count` independent rows."""

    effective_count: float = 0.0

    def get_interval(self, alpha: float = ALPHA) -> Interval:
        """Return Wilson's interval at the confidence level 1 - `alpha`."""
        if self.standard_error == inf:
            return Interval(self.value, 0.0, 1.0)
        ratio = float(stdtrit(self.degrees_of_freedom, alpha / 2)) ** 2 / self.effective_count
        center = (self.value + ratio / 2) / (1 + ratio)
        radius = sqrt(ratio * self.value * (1 - self.value) + ratio**2 / 4) / (1 + ratio)
        # Rounding must not leave a rate of 0 or 1 outside its interval.
        low = min(center - radius, self.value)
        high = max(center + radius, self.value)
        return Interval(self.value, low, high).clip_limits(0.0, 1.0)

    def get_p_value_above(self, bound: float = 0.0) -> float:
        """Return the score test's p-value, which is small if the true rate is above `bound`."""
        return self._get_score_p_value(self.value - bound, bound)

    def get_p_value_below(self, bound: float = 0.0) -> float:
        """Return the score test's p-value, which is small if the true rate is below `bound`."""
        return self._get_score_p_value(bound - self.value, bound)

    def _get_score_p_value(self, distance: float, bound: float) -> float:
        if self.standard_error == inf:
            return 1.0
        if not 0 < bound < 1:
            return float(distance <= 0)
        statistic = distance / sqrt(bound * (1 - bound) / self.effective_count)
        return float(stdtr(self.degrees_of_freedom, -statistic))


def estimate_from_totals(
    value: float, totals: np.ndarray, event_step: float, effective_count: float
) -> Estimate:
    """Return the estimate whose error is the sum of the independent terms `totals`.

    Parameters
    ----------
    value : float
        The point estimate.
    totals : ndarray
        Each entity's weighted influence on `value`.
    event_step : float
        How far one event that the sample happens to lack would move `value`. One such event in
        each direction joins `totals`, as in Bonett and Price's paired interval, so that a sample
        with no or few events proves no equality.
    effective_count : float
        The effective number of entities, which limits the degrees of freedom.
    """
    squares = totals * totals
    variance = float(squares.sum()) + 2 * event_step**2
    if effective_count <= 1 + 1e-9 or not isfinite(variance):
        return Estimate(value, inf)
    if variance == 0:
        return Estimate(value, 0.0)
    skewness = float(squares @ totals) / variance**1.5
    fourth_moment = (float(squares @ squares) + 2 * event_step**4) / variance**2
    relative_variance = max(fourth_moment - 1 / (len(totals) + 2), 1e-12)
    degrees_of_freedom = min(2 / relative_variance, max(effective_count - 1, 1))
    return Estimate(value, sqrt(variance), degrees_of_freedom, skewness)


def estimate_mean(
    values: np.ndarray,
    sample_weight: np.ndarray | None = None,
    entity_ids: np.ndarray | None = None,
    *,
    event_size: float | None = None,
) -> Estimate:
    """Estimate a weighted mean, with the sandwich variance by entity.

    Parameters
    ----------
    values : ndarray
        A number for each row.
    sample_weight, entity_ids : ndarray or None
        Each row's sampling weight and entity.
    event_size : float or None
        How far from the others a row that the sample lacks could lie: 1 for a difference of 0/1
        values. By default it is the root mean square of the non-zero deviations from the median.
    """
    values = np.asarray(values, dtype=float)
    design = SamplingDesign(len(values), sample_weight, entity_ids)
    if not design.entity_count:
        return Estimate(nan, inf)
    if event_size is None:
        event_size = _infer_event_size(values[design.weights > 0])
    mean = float(design.weights @ values)
    totals = design.compute_totals(values - mean)
    event_step = event_size / design.effective_count
    return estimate_from_totals(mean, totals, event_step, design.effective_count)


def _infer_event_size(values: np.ndarray) -> float:
    deviations = values - np.quantile(values, 0.5, method="lower")
    if not deviations.any():
        return abs(float(values[0])) or 1.0
    return sqrt(deviations @ deviations / np.count_nonzero(deviations))


def estimate_rate(
    values: np.ndarray,
    sample_weight: np.ndarray | None = None,
    entity_ids: np.ndarray | None = None,
) -> RateEstimate:
    """Estimate the weighted mean of 0/1 `values`.

    The interval is Wilson's. Weights and entities replace the row count by the effective count
    that the sandwich variance implies, as Korn and Graubard do.
    """
    values = np.asarray(values, dtype=float)
    design = SamplingDesign(len(values), sample_weight, entity_ids)
    if not design.entity_count:
        return RateEstimate(nan, inf)
    rate = float(np.average(values, weights=sample_weight))
    has_entities = design.entity_count < np.count_nonzero(design.weights)
    if has_entities and design.entity_count == 1:
        return RateEstimate(rate, inf)
    totals = design.sum_by_entity(design.weights * (values - rate))
    count = design.effective_count
    if 0 < rate < 1:
        variance = max(float(totals @ totals), 1e-300)
        count = min(rate * (1 - rate) / variance, compute_effective_count(design.weights))
    degrees_of_freedom = max(design.effective_count - 1, 1) if has_entities else inf
    return RateEstimate(rate, sqrt(rate * (1 - rate) / count), degrees_of_freedom, 0.0, count)


def adjust_holm(p_values: Sequence[float] | np.ndarray) -> np.ndarray:
    """Return p-values adjusted by Holm's method. NaN counts as a test with a p-value of 1.

    >>> adjust_holm([0.04, 0.01, 0.03])
    array([0.06, 0.03, 0.06])
    """
    values = np.nan_to_num(np.asarray(p_values, dtype=float), nan=1.0)
    order = np.argsort(values, kind="stable")
    adjusted = np.empty(len(values))
    adjusted[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(adjusted, 1)
