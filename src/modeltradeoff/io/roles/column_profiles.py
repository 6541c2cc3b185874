"""Compare a column's values with the label's: could it be a prediction, and does it track one?"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from modeltradeoff.io.labels import (
    MAX_CLASSES,
    PROBABILITY_TOLERANCE,
    LabelEncoding,
    encode_labels,
    has_fractions,
    is_probability,
)

# A column keeps its role with a few bad cells, so that they are reported and not overlooked.
MIN_VALID_FRACTION = 0.8
_MIN_PERCENT_VALUES = 10


def to_numbers(column: pd.Series) -> np.ndarray | None:
    """Return a column as floats with NaN for bad cells, or None if it is not mostly numbers."""
    if column.dtype.kind in "iufb":
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
    elif column.dtype.kind == "O":
        codes, values = pd.factorize(column)
        parsed = pd.to_numeric(pd.Series(values, dtype=object), errors="coerce")
        numbers = np.append(parsed.to_numpy(dtype=float), np.nan)[codes]
    else:
        return None
    is_valid = np.isfinite(numbers)
    if not is_valid.any() or is_valid.sum() < MIN_VALID_FRACTION * column.count():
        return None
    return np.where(is_valid, numbers, np.nan)


def compute_unit_fraction(numbers: np.ndarray) -> float:
    """Return the fraction of the non-missing `numbers` that are in [0, 1]."""
    numbers = numbers[~np.isnan(numbers)]
    return float(np.mean(np.abs(numbers - 0.5) <= 0.5 + PROBABILITY_TOLERANCE))


@dataclass(frozen=True, eq=False)
class Target:
    """What a prediction looks like.

    Attributes
    ----------
    encoding : LabelEncoding or None
        The classes. None if the target has too many values to be classes.
    numbers : ndarray or None
        The target's values, if they could be quantities.
    class_rates : tuple of float
        The frequency of each class, if known.
    """

    encoding: LabelEncoding | None
    numbers: np.ndarray | None = None
    class_rates: tuple[float, ...] = ()

    @classmethod
    def from_column(cls, column: pd.Series, is_label: bool, is_regression: bool) -> Self:
        """Describe the target from the label's column or, without one, from a model's."""
        column = column.dropna()
        if not is_label and not is_regression and is_probability(column):
            return cls(encode_labels({"": pd.Series([0, 1])}))
        value_count = column.nunique()
        is_continuous = is_regression or value_count > MAX_CLASSES or is_probability(column)
        numbers = to_numbers(column) if is_continuous or value_count > 2 else None
        if is_continuous and numbers is not None:
            return cls(None, numbers)
        encoding = encode_labels({str(column.name): column}, min_class_count=2)
        rates = np.bincount(encoding.get_indices(column)) / max(len(column), 1)
        return cls(encoding, numbers, tuple(rates))

    @property
    def is_binary(self) -> bool:
        return self.encoding is not None and len(self.encoding.values) == 2

    def has_classes(self, column: pd.Series) -> bool:
        """Return whether nearly all of a column's values are among the classes."""
        if self.encoding is None or column.dtype.kind == "M" or column.nunique() > 2 * MAX_CLASSES:
            return False
        known_count = np.count_nonzero(self.encoding.get_indices(column) >= 0)
        return bool(known_count >= max(1, MIN_VALID_FRACTION * column.count()))

    def is_compatible(self, column: pd.Series) -> bool:
        """Return whether a column holds classes, probabilities or values on the target's scale."""
        if self.has_classes(column):
            return True
        numbers = to_numbers(column)
        if numbers is None:
            return False
        if self.is_binary:
            return compute_unit_fraction(numbers) >= MIN_VALID_FRACTION
        if self.numbers is None or (self.encoding and not has_fractions(column)):
            return False
        spread = np.nanstd(self.numbers)
        offset = abs(np.nanmean(numbers) - np.nanmean(self.numbers))
        return bool(offset <= spread and np.nanstd(numbers) <= 2 * spread)

    def is_percentage(self, column: pd.Series) -> bool:
        """Return whether scores in [0, 100] span both sides of 50, or average a class's rate."""
        numbers = to_numbers(column) if self.is_binary else None
        if numbers is None:
            return False
        numbers = numbers[~np.isnan(numbers)]
        if compute_unit_fraction(numbers / 100) < 1 or compute_unit_fraction(numbers) > 0.95:
            return False
        is_varied = len(np.unique(numbers[:1000])) > _MIN_PERCENT_VALUES
        if numbers.min() < 50 < numbers.max() and is_varied:
            return True
        mean = numbers.mean() / 100
        is_calibrated = any(rate / 2 <= mean <= 2 * rate for rate in self.class_rates)
        return is_calibrated and has_fractions(numbers)

    def compute_correlation(self, column: pd.Series, others: pd.DataFrame) -> float:
        """Return the highest absolute correlation of a column with one of `others`, or 0."""
        vector = self._to_vector(column)
        vectors = [self._to_vector(other) for _, other in others.items()]
        return max((_correlate_vectors(vector, other) for other in vectors), default=0.0)

    def _to_vector(self, column: pd.Series) -> np.ndarray | None:
        """Return a column as numbers, or as a one-hot matrix if it has more than two classes."""
        numbers = to_numbers(column)
        if self.encoding is not None and self.has_classes(column):
            indices = self.encoding.get_indices(column)
            if self.is_binary and not has_fractions(column):
                return np.where(indices < 0, np.nan, indices)
            if not self.is_binary and self.numbers is None:
                return np.eye(len(self.encoding.values))[indices]
        if numbers is None and column.nunique() == 2:
            return pd.factorize(column)[0].astype(float)
        return numbers


def _correlate_vectors(first: np.ndarray | None, second: np.ndarray | None) -> float:
    if first is None or second is None or first.shape != second.shape:
        return 0.0
    is_valid = np.isfinite(first + second).reshape(len(first), -1).all(axis=1)
    if is_valid.sum() < 2:
        return 0.0
    first = first[is_valid] - first[is_valid].mean(axis=0)
    second = second[is_valid] - second[is_valid].mean(axis=0)
    scale = np.sqrt((first**2).sum() * (second**2).sum())
    return float(abs((first * second).sum()) / scale) if scale else 0.0
