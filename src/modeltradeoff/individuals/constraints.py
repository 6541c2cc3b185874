"""What a counterfactual may change: as users state it, and as bounds on one encoded row."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from modeltradeoff.data.feature import Feature
from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.individuals.search_space import SearchSpace, find_changes
from modeltradeoff.io.containers import to_name_list

type FeatureNames = Collection[str] | None
type Ranges = Mapping[str, Sequence[Any]] | None
type Weights = Mapping[str, float] | None


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """The constraints by feature name. `Counterfactuals.find` describes them."""

    locked: FeatureNames = None
    up: FeatureNames = None
    down: FeatureNames = None
    ranges: Ranges = None
    weights: Weights = None

    def __post_init__(self) -> None:
        for name, weight in (self.weights or {}).items():
            if not weight > 0:
                raise InputError(f"weights[{name!r}] must be positive; got {weight!r}")

    def reverse_directions(self) -> Self:
        """Return the constraints with `up` and `down` swapped."""
        return replace(self, up=self.down, down=self.up)


@dataclass(frozen=True, eq=False)
class RowBounds:
    """The constraints on one row, by feature index.

    Attributes
    ----------
    origin : ndarray
        The row, with each value that lies outside its range moved to the nearest one inside.
        Searches start here.
    forced_count : int
        The number of values that were moved.
    is_feasible : bool
        False if such a value is locked, or may not move in that direction.
    is_free, low, high : ndarray
        Whether each feature may change, and between which encoded values.
    levels : dict
        The permitted levels of the categories that are restricted.
    weights : ndarray
        The cost of changing each feature.
    """

    origin: np.ndarray
    forced_count: int
    is_feasible: bool
    is_free: np.ndarray
    low: np.ndarray
    high: np.ndarray
    levels: dict[int, np.ndarray]
    weights: np.ndarray

    def find_permitted_cells(self, rows: np.ndarray) -> np.ndarray:
        """Return, for each cell, whether it equals `origin` or has changed as permitted."""
        is_inside = self.is_free & (rows >= self.low) & (rows <= self.high)
        for feature_index, levels in self.levels.items():
            is_inside[:, feature_index] &= np.isin(rows[:, feature_index], levels)
        return is_inside | ~find_changes(self.origin, rows)

    def find_permitted_rows(self, rows: np.ndarray) -> np.ndarray:
        """Return whether all cells of each row are permitted."""
        return self.find_permitted_cells(rows).all(axis=1) & self.is_feasible


def build_row_bounds(space: SearchSpace, row: np.ndarray, constraints: Constraints) -> RowBounds:
    """Apply `constraints` to one encoded row."""

    def get_indices(names: FeatureNames) -> list[int]:
        return [space.get_feature_index(name) for name in to_name_list(names)]

    is_regular = space.find_regular_values(row[None])[0]
    origin = row.copy()
    low = space.low.copy()
    high = space.high.copy()
    levels = {}
    for name, permitted in (constraints.ranges or {}).items():
        index = space.get_feature_index(name)
        feature = space.schema.features[index]
        if feature.is_ordered:
            lower, upper = _encode_range(feature, permitted, space.low[index])
            nearest = np.clip(row[index], lower, upper)
            # An open end stops at the data's extreme, unless the other end lies beyond that.
            low[index] = lower if np.isfinite(lower) else min(low[index], upper)
            high[index] = upper if np.isfinite(upper) else max(high[index], lower)
        else:
            levels[index] = _encode_levels(feature, permitted)
            nearest = row[index] if row[index] in levels[index] else levels[index][0]
        if is_regular[index]:
            origin[index] = nearest
    for index in get_indices(constraints.up):
        low[index] = max(low[index], row[index])
    for index in get_indices(constraints.down):
        high[index] = min(high[index], row[index])
    is_free = is_regular & (low <= high)
    is_free[get_indices(constraints.locked)] = False
    weights = np.ones(len(row))
    for name, weight in (constraints.weights or {}).items():
        weights[space.get_feature_index(name)] = weight
    is_forced = find_changes(row, origin)
    is_feasible = bool((is_free & (low <= origin) & (origin <= high))[is_forced].all())
    return RowBounds(origin, int(is_forced.sum()), is_feasible, is_free, low, high, levels, weights)


def _encode_range(feature: Feature, ends: Sequence[Any], minimum: float) -> tuple[float, float]:
    """Encode (lowest, highest), of which an end that is None or infinite is open."""
    if len(ends) != 2 or (None not in ends and ends[0] > ends[1]):
        raise InputError(f"ranges[{feature.name!r}] must be (lowest, highest); got {ends!r}")

    def encode_end(end: Any, open_value: float) -> float:
        if end is None or end == open_value:
            return open_value
        if feature.kind == "band":
            return float(np.searchsorted(feature.levels, end, side="right") - 1)
        if feature.kind == "date":
            return feature.encode_column(pd.DataFrame({feature.name: [end]}))[0]
        return float(end)

    low = encode_end(ends[0], -np.inf)
    high = encode_end(ends[1], np.inf)
    if feature.codes or feature.levels:
        # Special codes lie below every regular value.
        low = max(low, minimum)
    return (np.ceil(low), np.floor(high)) if feature.is_discrete else (low, high)


def _encode_levels(feature: Feature, levels: Sequence[Any]) -> np.ndarray:
    levels = [levels] if isinstance(levels, str) else levels
    if not len(levels):
        raise InputError(f"ranges[{feature.name!r}] must list at least one level; got {levels!r}")
    for level in levels:
        if feature.levels and level not in feature.levels:
            raise make_unknown_name_error(f"level of {feature.name}", level, feature.levels)
    return np.array([feature.encode_value(level) for level in levels])
