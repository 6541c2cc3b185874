"""The options that say how to read a table of predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from modeltradeoff.data.thresholds import ThresholdSetting
from modeltradeoff.io.readers.date_inference import DateOrder
from modeltradeoff.io.tasks import Task


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """The keywords of `build_data_from_files`, which describes them."""

    label: str | None = None
    models: Sequence[str] = ()
    id: str | None = None
    features: Sequence[str] = ()
    exclude: Sequence[str] = ()
    groups: Sequence[str] = ()
    dates: DateOrder | None = None
    sheet: str | None = None
    task: Task | None = None
    positive: Any = None
    cuts: Sequence[float] = ()
    threshold: ThresholdSetting = None
    selection_rate: float | None = None
    sample_weight: str | None = None
    entity_id: str | Literal[False] | None = None
    tolerance: float | None = None
    interpretable: Sequence[str] = ()

    @property
    def is_regression(self) -> bool:
        """Whether the options ask for a regression."""
        return self.task == "regression" or len(self.cuts) > 0
