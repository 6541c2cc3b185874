"""The rows that a meta-model is to identify."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Literal

import numpy as np

from modeltradeoff.analysis.joint import parse_joint_label, validate_pair
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError

type TargetKind = Literal["joint", "match", "mismatch", "exceeds"]


@dataclass(frozen=True)
class Target:
    """A relation between the predictions of the models `first` and `second`.

    `joint` is a joint label such as "01" or "LM", or "match" or "mismatch". With `exceeds`, the
    target is the rows where the first regressor's value minus the second's is above that number.
    """

    first: str
    second: str
    joint: str | Sequence[object] = "mismatch"
    exceeds: float | None = None

    def __post_init__(self) -> None:
        is_finite = isinstance(self.exceeds, Real) and math.isfinite(self.exceeds)
        if self.exceeds is not None and not is_finite:
            raise InputError(f"exceeds must be a finite number; got {self.exceeds!r}")

    @property
    def kind(self) -> TargetKind:
        if self.exceeds is not None:
            return "exceeds"
        if not isinstance(self.joint, str) or self.joint not in ("match", "mismatch"):
            return "joint"
        return "match" if self.joint == "match" else "mismatch"

    def mark_rows(self, predictions: PredictionSet) -> np.ndarray:
        """Return whether each row belongs to the target."""
        validate_pair(predictions, self.first, self.second)
        if self.exceeds is not None:
            if not predictions.is_regression:
                raise InputError(
                    f"exceeds must be None for classifiers; got {self.exceeds!r}; pass joint"
                )
            return predictions[self.first].values - predictions[self.second].values > self.exceeds
        if self.kind == "joint":
            joint = parse_joint_label(self.joint, self.first, self.second, predictions)
            return joint.find_rows(predictions)
        is_mismatch = predictions.find_disagreements(self.first, self.second)
        return is_mismatch if self.kind == "mismatch" else ~is_mismatch

    def find_joint_classes(self, predictions: PredictionSet) -> tuple[int, ...]:
        """Return the two class indices of a joint label, or () for any other target."""
        if self.kind != "joint":
            return ()
        joint = parse_joint_label(self.joint, self.first, self.second, predictions)
        return joint.a, joint.b
