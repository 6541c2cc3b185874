"""The interface of a metric: a value, and each row's influence on it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from math import floor, inf, isfinite, log10
from typing import Literal

import numpy as np

from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.sampling import SamplingDesign, normalize_weights

type MetricResponse = Literal["label", "score", "probability", "value"]

DEFAULT_MARGIN = 0.01
RESPONSE_KINDS = {
    "label": ("label", "probability", "margin"),
    "score": ("probability", "margin"),
    "probability": ("probability",),
    "value": ("value",),
}


@dataclass(frozen=True, eq=False)
class Linearization:
    """A metric's `value`, and the `terms`, one per row or entity, whose sum is its error."""

    value: float
    terms: np.ndarray


class Metric(ABC):
    """A measure of how well predictions match `y_true`, which holds class indices or values.

    Attributes
    ----------
    name : str
        The identifier, which also names the metric's column in tables.
    title : str
        The name inside a sentence.
    description : str
        A definition for a glossary.
    response : {"label", "score", "probability", "value"}
        What `y_pred` holds. Scores and probabilities of two classes are the positive class's, in
        one dimension; those of more classes have a column per class.
    greater_is_better : bool
        The direction.
    bounds : tuple of float
        The least and the greatest possible value.
    is_row_mean : bool
        Whether a row's loss depends on no other row. Only then is the mean difference in loss
        within a subset the difference between two models' values there.
    has_stored_form : bool
        Whether a loaded study can compute the metric.
    class_count : int or None
        The number of classes, or None in regression.
    """

    name: str
    title: str
    description: str
    response: MetricResponse
    greater_is_better: bool = True
    bounds: tuple[float, float] = (0.0, 1.0)
    is_row_mean: bool = False
    has_stored_form: bool = True

    def __init__(self, class_count: int | None = None) -> None:
        self.class_count = class_count

    def __repr__(self) -> str:
        return f"Metric({self.name!r})"

    @property
    def loss_sign(self) -> int:
        """The factor that orients a value so that higher is worse."""
        return -1 if self.greater_is_better else 1

    def is_applicable(self, response: Response) -> bool:
        """Return whether `response` holds what the metric needs."""
        return response.kind in RESPONSE_KINDS[self.response]

    def get_y_pred(self, response: Response) -> np.ndarray:
        """Return the part of `response` that the metric is computed from."""
        if not self.is_applicable(response):
            raise InputError(
                f"metric {self.name!r} needs a {self.response} response; got {response.kind!r}"
            )
        return response.labels if self.response == "label" else response.values

    @abstractmethod
    def compute_row_losses(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return each row's loss, in the context of all rows. Higher is worse.

        The weighted mean is the value times `loss_sign`, plus a constant.
        """

    @abstractmethod
    def compute_value(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> float:
        """Return the metric, or NaN where it is undefined."""

    @abstractmethod
    def compute_linearization(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> Linearization:
        """Return the value and each row's influence on it."""

    @abstractmethod
    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return how far the value moves if one more entity is predicted badly."""

    def compute_influence(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the value's derivative by each row's share of the weight. Its mean is 0."""
        return self.compute_linearization(y_true, y_pred, sample_weight).terms

    def compute_totals(
        self, y_true: np.ndarray, y_pred: np.ndarray, design: SamplingDesign
    ) -> Linearization:
        """Return the value and independent terms whose squares sum to its variance."""
        linearization = self.compute_linearization(y_true, y_pred, design.sample_weight)
        return Linearization(linearization.value, design.compute_totals(linearization.terms))

    def compute_loss_differences(
        self,
        y_true: np.ndarray,
        y_pred_a: np.ndarray,
        y_pred_b: np.ndarray,
        sample_weight: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return how much worse b is than a in each row. The weighted mean is the gap."""
        losses_a = self.compute_row_losses(y_true, y_pred_a, sample_weight)
        return self.compute_row_losses(y_true, y_pred_b, sample_weight) - losses_a

    def fit_baseline(
        self, y_true: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the best constant prediction, repeated for each row as a `y_pred`."""
        weights = normalize_weights(sample_weight, len(y_true))
        constants: list[np.ndarray]
        if self.class_count is None:
            median = np.quantile(y_true, 0.5, weights=weights, method="inverted_cdf")
            constants = [weights @ y_true, median]
        else:
            shares = np.bincount(y_true, weights, self.class_count)
            constants = [shares[1] if self.class_count == 2 else shares]
            if self.response == "label":
                constants = list(np.argsort(-shares, kind="stable"))
        candidates = [np.broadcast_to(c, (len(y_true), *np.shape(c))) for c in constants]
        values = [self.compute_value(y_true, y_pred, sample_weight) for y_pred in candidates]
        losses = np.nan_to_num(self.loss_sign * np.array(values), nan=inf)
        return candidates[int(np.argmin(losses))]

    def compute_baseline_value(
        self, y_true: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> float:
        """Return the value of the best constant prediction."""
        return self.compute_value(y_true, self.fit_baseline(y_true, sample_weight), sample_weight)

    def resolve_margin(self, margin: float | None, predictions: PredictionSet) -> float:
        """Return the user's `margin`, or the default for None, in the metric's units."""
        if margin is not None:
            self._check_margin(margin)
            return float(margin)
        if predictions.y_true is None:
            return DEFAULT_MARGIN
        scale = self._get_margin_scale(predictions.y_true, predictions.sample_weight)
        return DEFAULT_MARGIN * scale

    def _check_margin(self, margin: float, limit: float | None = None) -> None:
        limit = limit or self.bounds[1] - self.bounds[0]
        if not 0 <= margin < limit:
            raise InputError(f"margin must be in [0, {limit:g}) for {self.name}; got {margin!r}")

    def _get_margin_scale(self, y_true: np.ndarray, sample_weight: np.ndarray | None) -> float:
        # A loss has no natural scale: with rare events, a fixed margin would tie a constant.
        return 1.0 if self.greater_is_better else self.compute_baseline_value(y_true, sample_weight)

    def format_value(self, value: float) -> str:
        """Return a value of the metric as text."""
        return format_number(value, digits=4)

    def format_difference(self, difference: float) -> str:
        """Return a difference between two values as text."""
        return format_number(difference, digits=2)


class MeanLoss(Metric):
    """A metric that is the weighted mean of a loss that each row has on its own."""

    greater_is_better = False
    bounds = (0.0, inf)
    is_row_mean = True

    def compute_value(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> float:
        """Return the weighted mean of the row losses."""
        return float(np.average(self.compute_row_losses(y_true, y_pred), weights=sample_weight))

    def compute_linearization(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> Linearization:
        """Return the mean loss and each row's deviation from it."""
        losses = self.compute_row_losses(y_true, y_pred)
        value = float(np.average(losses, weights=sample_weight))
        return Linearization(value, losses - value)


def count_rarest_class(y_true: np.ndarray, design: SamplingDesign) -> float:
    """Return the least effective number of entities in any class that has some."""
    counts = [design.count_effective_entities(y_true == k) for k in range(int(y_true.max()) + 1)]
    return min(count for count in counts if count)


def format_number(value: float, digits: int = 3) -> str:
    """Return `value` to `digits` significant digits, with words for millions and more.

    >>> [format_number(value) for value in (0.012345, 12345.6, -1198551719.3, 0)]
    ['0.0123', '12,300', '-1.20 billion', '0']
    """
    if not isfinite(value):
        return "undefined" if np.isnan(value) else f"{value}".replace("inf", "∞")
    value = float(f"{value:.{digits}g}")
    if not 1e-6 <= abs(value) < 1e15:
        return f"{value + 0.0:.{digits}g}"
    for size, word in ((1e12, "trillion"), (1e9, "billion"), (1e6, "million")):
        if abs(value) >= size:
            return f"{format_number(value / size, digits)} {word}"
    return f"{value:,.{max(digits - 1 - floor(log10(abs(value))), 0)}f}"
