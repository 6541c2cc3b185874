"""One feature, and its conversion to and from the columns that store it."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

type Kind = Literal["number", "integer", "date", "flag", "category", "band"]

_EPOCH = pd.Timestamp("1970-01-01")
_DAY = pd.Timedelta(days=1)


@dataclass(frozen=True)
class Indicator:
    """A 0/1 column that is 1 where its feature takes one of `values`."""

    column: str
    values: tuple[Any, ...]


@dataclass(frozen=True)
class Feature:
    """A numeric or categorical feature, and its encoding as floats.

    A number is encoded as itself, a date as days since 1970, a flag as 0 or 1, and a category or
    band as its index in `levels`. Missing and unknown values are NaN.

    Attributes
    ----------
    name : str
        The name that rules use.
    kind : {"number", "integer", "date", "flag", "category", "band"}
        The type of its values.
    levels : tuple
        A category's values, where None stands for missing, or the first integer of each band.
    codes : tuple of (int, str)
        Special values that are not quantities, such as FICO's -7, each with its meaning.
    indicators : tuple of Indicator
        The 0/1 columns that are derived from this feature.
    dtype : str or None
        The type of the column called `name`; None if only `indicators` store the feature.
    nullable : bool
        Whether values can be missing, so that rules must say what happens to them.
    whole_days : bool
        Whether a date has no time of day.
    """

    name: str
    kind: Kind
    levels: tuple[Any, ...] = ()
    codes: tuple[tuple[int, str], ...] = ()
    indicators: tuple[Indicator, ...] = ()
    dtype: str | None = None
    nullable: bool = False
    whole_days: bool = False

    @property
    def is_ordered(self) -> bool:
        return self.kind not in ("category", "flag")

    @property
    def is_discrete(self) -> bool:
        return self.kind not in ("number", "date")

    @property
    def columns(self) -> list[str]:
        named_columns = [self.name] if self.dtype else []
        return named_columns + [indicator.column for indicator in self.indicators]

    def encode_value(self, value: Any) -> float:
        """Return the float that encodes one value."""
        return float(self.levels.index(value) if self.levels else value)

    def encode_column(self, X: pd.DataFrame) -> np.ndarray:
        """Return the float that encodes this feature in each row of `X`."""
        if self.dtype is None:
            return self._encode_indicators(X)
        column = X[self.name]
        if self.kind == "date":
            column = (pd.to_datetime(column, utc=True).dt.tz_localize(None) - _EPOCH) / _DAY
        elif self.levels:
            inverse_indices, values = pd.factorize(column)
            level_indices = {level: index for index, level in enumerate(self.levels)}
            # factorize gives a missing value the index -1, which selects the last entry.
            encoded = [level_indices.get(value, np.nan) for value in [*values, None]]
            return np.array(encoded, dtype=float)[inverse_indices]
        return column.to_numpy(dtype=float, na_value=np.nan)

    def decode_columns(self, floats: np.ndarray) -> dict[str, Any]:
        """Return the columns that store `floats`: the inverse of `encode_column`."""
        columns: dict[str, Any] = {}
        for indicator in self.indicators:
            encoded_values = [self.encode_value(value) for value in indicator.values]
            columns[indicator.column] = np.isin(floats, encoded_values).astype(int)
        if self.dtype:
            columns[self.name] = self._decode_named_column(floats)
        return columns

    def format_value(self, value: float) -> str:
        """Return the text for one encoded value."""
        if np.isnan(value):
            return "missing"
        if self.kind == "flag":
            return "yes" if value else "no"
        if self.kind == "date":
            return str((_EPOCH + value * _DAY).round("s")).removesuffix(" 00:00:00")
        level: Any = self.levels[int(value)] if self.levels else value
        if self.kind == "category":
            return "missing" if level is None else str(level).strip()
        meanings = dict(self.codes)
        if level in meanings:
            return meanings[level]
        if self.kind != "band":
            return f"{value:.12g}"
        if level == self.levels[-1]:
            return f"{level}+"
        upper_bound = self.levels[int(value) + 1] - 1
        return str(level) if upper_bound == level else f"{level}–{upper_bound}"

    def _encode_indicators(self, X: pd.DataFrame) -> np.ndarray:
        patterns = np.array(
            [[level in indicator.values for level in self.levels] for indicator in self.indicators],
            dtype=np.float32,
        )
        # With patterns of ±1, the product reaches its maximum only where every indicator matches.
        matches = X[self.columns].to_numpy(np.float32) @ (2 * patterns - 1) == patterns.sum(axis=0)
        return np.where(matches.any(axis=1), matches.argmax(axis=1), np.nan)

    def _decode_named_column(self, floats: np.ndarray) -> Any:
        if self.kind == "date":
            return self._decode_dates(floats)
        if self.levels:
            return self._decode_levels(floats)
        dtype = pd.api.types.pandas_dtype(self.dtype)
        if not isinstance(dtype, np.dtype):
            return pd.Series(floats).astype(dtype).array
        is_lossless = dtype.kind == "f" or (
            not np.isnan(floats).any() and (floats.astype(dtype) == floats).all()
        )
        return floats.astype(dtype) if is_lossless else floats

    def _decode_dates(self, floats: np.ndarray) -> Any:
        timezone = getattr(pd.api.types.pandas_dtype(self.dtype), "tz", None)
        resolution = "D" if self.whole_days and not timezone else "ms"
        dates = pd.Series(pd.to_datetime(floats, unit="D").round(resolution))
        return (dates.dt.tz_localize("UTC") if timezone else dates).astype(self.dtype).array

    def _decode_levels(self, floats: np.ndarray) -> Any:
        levels = [level for level in self.levels if level is not None]
        level_indices = np.where(np.isnan(floats) | (floats == len(levels)), -1, floats).astype(int)
        if self.dtype == "object":
            return pd.Series(np.array([*levels, None], dtype=object)[level_indices], dtype=object)
        values = pd.Categorical.from_codes(level_indices, levels, self.dtype == "ordered")
        return values if self.dtype in ("category", "ordered") else values.astype(self.dtype)
