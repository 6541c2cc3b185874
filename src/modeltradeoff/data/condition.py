"""A boolean test of one feature."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from modeltradeoff.data.condition_text import format_condition
from modeltradeoff.data.feature import Feature
from modeltradeoff.data.schema import Schema


@dataclass(frozen=True, repr=False)
class Condition:
    """A set of values of one feature. `~` negates it, and `&` intersects two on one feature.

    It evaluates to `lowest` up to and including the first cut, and flips after each cut. It is
    `missing` for a missing value. Its text does not name the level indices in `rare_levels`.

    >>> age = Feature("age", "integer", dtype="int64")
    >>> ~Condition.from_upper_bound(age, 20) & Condition.from_upper_bound(age, 22.7)
    age 21–22
    """

    feature: Feature
    cuts: tuple[float, ...]
    lowest: bool = True
    missing: bool = False
    rare_levels: frozenset[int] = field(default=frozenset(), compare=False)

    @classmethod
    def from_upper_bound(cls, feature: Feature, threshold: float) -> Self:
        """Build the condition that the feature's float is at most `threshold`."""
        cut = math.floor(threshold) + 0.5 if feature.is_discrete else float(threshold)
        return cls(feature, (cut,))

    @classmethod
    def from_values(cls, feature: Feature, floats: Iterable[float]) -> Self:
        """Build the condition that the feature's float is one of these integers."""
        cuts: set[float] = set()
        for value in set(map(float, floats)):
            cuts ^= {value - 0.5, value + 0.5}
        return cls(feature, tuple(sorted(cuts)), lowest=False)

    @classmethod
    def from_missing(cls, feature: Feature) -> Self:
        """Build the condition that the feature is missing."""
        return cls(feature, (), lowest=False, missing=True)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild a condition from what `to_dict` returned."""
        (feature,) = Schema.from_dict(stored["schema"])
        rare_levels = frozenset(stored["rare_levels"])
        return cls(feature, tuple(stored["cuts"]), stored["lowest"], stored["missing"], rare_levels)

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON form, which includes the schema of the one feature."""
        return {
            "schema": Schema((self.feature,), tuple(self.feature.columns)).to_dict(),
            "cuts": [float(cut) for cut in self.cuts],
            "lowest": bool(self.lowest),
            "missing": bool(self.missing),
            "rare_levels": sorted(self.rare_levels),
        }

    def evaluate_values(self, floats: np.ndarray) -> np.ndarray:
        """Return whether each of the feature's floats satisfies the condition."""
        is_true = np.full(len(floats), self.lowest)
        for cut in self.cuts:
            is_true ^= floats > cut
        is_true[np.isnan(floats)] = self.missing
        return is_true

    def covers(self, X: pd.DataFrame) -> np.ndarray:
        """Return whether each row of the original table satisfies the condition."""
        return self.evaluate_values(self.feature.encode_column(X))

    def hide_rare_levels(self, floats: np.ndarray, min_rows: int = 10) -> Self:
        """Return the condition with the levels that occur under `min_rows` times marked rare."""
        return replace(self, rare_levels=find_rare_levels(self.feature, floats, min_rows))

    def __invert__(self) -> Self:
        return replace(self, lowest=not self.lowest, missing=not self.missing)

    def __and__(self, other: Self) -> Self:
        cuts = sorted({*self.cuts, *other.cuts})
        probes = np.array([*cuts, np.inf])
        is_true = self.evaluate_values(probes) & other.evaluate_values(probes)
        is_boundary = np.diff(is_true)
        return replace(
            self,
            cuts=tuple(cut for cut, keep in zip(cuts, is_boundary, strict=True) if keep),
            lowest=bool(is_true[0]),
            missing=self.missing and other.missing,
            rare_levels=self.rare_levels | other.rare_levels,
        )

    def __repr__(self) -> str:
        return format_condition(self)


def find_rare_levels(feature: Feature, floats: np.ndarray, min_rows: int = 10) -> frozenset[int]:
    """Return the indices of a category's levels that occur under `min_rows` times in `floats`."""
    if feature.kind != "category":
        return frozenset()
    counts = np.bincount(floats[~np.isnan(floats)].astype(int), minlength=len(feature.levels))
    return frozenset(np.flatnonzero(counts < min_rows).tolist())
