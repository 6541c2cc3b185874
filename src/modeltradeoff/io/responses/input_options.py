"""The settings that say how predictions and features are to be read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from modeltradeoff.data.thresholds import ThresholdSetting
from modeltradeoff.errors import InputError
from modeltradeoff.io.tasks import Task, check_cuts


@dataclass(frozen=True, eq=False, kw_only=True)
class InputOptions:
    """The keywords of `build_comparison_data`, which describes them."""

    groups: Any = None
    scores: Any = None
    cuts: Sequence[float] = ()
    threshold: ThresholdSetting = None
    selection_rate: float | None = None
    positive: Any = None
    interpretable: Collection[str] = ()
    sample_weight: Any = None
    entity_id: Any = None
    tolerance: float | None = None
    task: Task | None = None
    requested_features: Collection[str] = ()

    def __post_init__(self) -> None:
        if self.task not in (None, "classification", "regression"):
            raise InputError(f"task must be 'classification' or 'regression'; got {self.task!r}")
        object.__setattr__(self, "cuts", () if self.cuts is None else check_cuts(self.cuts))
        tolerance = self.tolerance
        is_valid = isinstance(tolerance, Real) and np.isfinite(tolerance) and float(tolerance) >= 0
        if tolerance is not None and not is_valid:
            raise InputError(
                f"tolerance must be a finite number that is at least 0; got {tolerance!r}"
            )
        if self.cuts and self.task == "classification":
            raise InputError(f"cuts needs a regression; got task={self.task!r}")

    @property
    def has_thresholds(self) -> bool:
        return self.threshold is not None or self.selection_rate is not None

    def get_thresholded_models(self, models: Collection[str]) -> list[str]:
        """Return the models that `threshold` or `selection_rate` may apply to."""
        if isinstance(self.threshold, Mapping):
            return [str(model) for model in self.threshold]
        return list(models) if self.has_thresholds else []
