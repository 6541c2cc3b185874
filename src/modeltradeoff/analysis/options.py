"""The settings that analyses depend on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import to_name_list
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.registry import (
    MetricSpec,
    deserialize_metric,
    resolve_metric,
    serialize_metric,
)


@dataclass(frozen=True, kw_only=True)
class AnalysisOptions:
    """What the user decides by.

    Attributes
    ----------
    metric : str, CostMatrix or callable
        What models are judged by, or "auto".
    margin : float or None
        How far behind the best a tied model may be. None is the metric's default.
    rivals : int or sequence of str
        The models to search against the reference, or how many of the closest.
    reference : str or None
        The model in use. None is the best model.
    """

    metric: MetricSpec = "auto"
    margin: float | None = None
    rivals: int | Sequence[str] = 3
    reference: str | None = None

    def __post_init__(self) -> None:
        margin = self.margin
        if margin is not None and not (isinstance(margin, Real) and 0 <= margin < float("inf")):
            raise InputError(f"margin must be a finite number that is at least 0; got {margin!r}")
        if isinstance(self.rivals, int) and self.rivals < 0:
            raise InputError(f"rivals must be at least 0; got {self.rivals!r}")

    def list_named_models(self) -> list[str]:
        """Return the models that `rivals` and `reference` name."""
        names = [] if isinstance(self.rivals, int) else to_name_list(self.rivals)
        return list(dict.fromkeys([*names, *to_name_list(self.reference)]))

    def replace_metric(self, metric: MetricSpec, predictions: PredictionSet) -> Self:
        """Return the options with `metric`. A margin in another metric's units is dropped."""
        old, new = (
            serialize_metric(resolve_metric(spec, predictions)) for spec in (self.metric, metric)
        )
        return replace(self, metric=metric, margin=self.margin if new == old else None)

    def to_dict(self, metric: Metric) -> dict[str, Any]:
        """Return the JSON form. `metric` is what `self.metric` resolved to."""
        return {
            "metric": self.metric if isinstance(self.metric, str) else serialize_metric(metric),
            "margin": self.margin,
            "rivals": self.rivals if isinstance(self.rivals, int) else to_name_list(self.rivals),
            "reference": self.reference,
        }

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Return the options that `to_dict` stored. A missing key has its default."""
        return cls(**{**stored, "metric": deserialize_metric(stored.get("metric", "auto"))})
