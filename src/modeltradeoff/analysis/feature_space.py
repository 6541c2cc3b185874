"""The features as standardized numbers: the input of projections and clusters."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.feature import Feature
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError

_MAX_FIT_ROWS = 30_000
_MAX_SAMPLE_ROWS = 100_000
_MAX_FIT_CELLS = 2_000_000
_MAX_SAMPLE_CELLS = 10_000_000
_MAX_LEVELS = 30
# Divided by its own small standard deviation, each rare level would get a cluster to itself.
_MIN_INDICATOR_SCALE = 0.3


@dataclass(frozen=True)
class Dimension:
    """One column of the space: a feature's value or, with `level`, an indicator of that value.

    A `level` of NaN indicates a missing value.
    """

    feature: Feature
    level: float | None = None

    @property
    def name(self) -> str:
        if self.level is None or (self.feature.kind == "flag" and self.level == 1):
            return str(self.feature.name)
        return f"{self.feature.name} = {self.feature.format_value(self.level)}"

    def encode_values(self, values: np.ndarray) -> np.ndarray:
        """Return this column, given the feature's encoded values."""
        if self.level is None:
            return values
        return np.isnan(values) if np.isnan(self.level) else values == self.level


@dataclass(frozen=True, eq=False)
class FeatureSpace:
    """Standardized features.

    Attributes
    ----------
    dimensions : tuple of Dimension
        The columns. A level with fewer than `MIN_GROUP_ROWS` rows has none, since its name
        could identify a person.
    means, scales : ndarray
        The mean and standard deviation of each column on the rows that the space was fitted to.
        An indicator's scale is at least 0.3.
    fitted_vectors : ndarray
        Those rows, standardized: a sample of the training rows or, without any, of the test rows.
    """

    dimensions: tuple[Dimension, ...]
    means: np.ndarray
    scales: np.ndarray
    fitted_vectors: np.ndarray

    @property
    def max_rows(self) -> int:
        """The number of rows that can be transformed within the work budget."""
        return min(_MAX_SAMPLE_ROWS, _MAX_SAMPLE_CELLS // len(self.dimensions))

    def standardize_rows(self, predictions: PredictionSet) -> np.ndarray:
        """Return each row's vector. A missing number gets the mean."""
        vectors = _encode_rows(self.dimensions, predictions)
        vectors -= self.means
        vectors /= self.scales
        vectors[np.isnan(vectors)] = 0
        return vectors


def fit_feature_space(data: ComparisonData) -> FeatureSpace:
    """Standardize the features on the training rows or, without any, on the test rows."""
    schema = data.test.schema
    if not len(schema):
        raise InputError("this view needs features, and X has no columns")
    max_rows = min(_MAX_FIT_ROWS, _MAX_FIT_CELLS // len(schema))
    samples = [part.sample_rows(max_rows) for part in (data.train, data.test) if part]
    matrices = [schema.to_matrix(sample.features) for sample in samples]
    dimensions = tuple(
        dimension
        for index, feature in enumerate(schema)
        for dimension in _find_dimensions(feature, [matrix[:, index] for matrix in matrices])
    )
    if not dimensions:
        raise InputError(
            "this view needs features that vary, and each is constant or has only levels with "
            f"fewer than {MIN_GROUP_ROWS} rows"
        )
    fitted_rows = samples[0].sample_rows(2 * _MAX_FIT_CELLS // len(dimensions))
    vectors = np.ma.masked_invalid(_encode_rows(dimensions, fitted_rows))
    means = vectors.mean(axis=0).filled(0)
    centered = (vectors - means).filled(0)
    scales = centered.std(axis=0)
    is_indicator = np.array([dimension.level is not None for dimension in dimensions])
    scales[is_indicator] = np.maximum(scales[is_indicator], _MIN_INDICATOR_SCALE)
    scales[scales == 0] = 1
    return FeatureSpace(dimensions, means, scales, centered / scales)


def _find_dimensions(feature: Feature, samples: list[np.ndarray]) -> Iterator[Dimension]:
    """Yield the columns of one feature, given its values in each set of rows."""
    if feature.is_ordered:
        non_missing = samples[0][~np.isnan(samples[0])]
        if len(non_missing) and np.ptp(non_missing) > 0:
            yield Dimension(feature)
        levels = []
    elif feature.kind == "flag":
        levels = [1.0]
    else:
        levels = pd.Series(samples[0]).value_counts().index[:_MAX_LEVELS].sort_values().tolist()
        # Of two levels, each is the other's complement, and both would count the feature twice.
        levels = levels[1:] if len(feature.levels) == 2 else levels
    for level in [*levels, np.nan]:
        dimension = Dimension(feature, level)
        if all(_is_common_indicator(dimension.encode_values(values)) for values in samples):
            yield dimension


def _is_common_indicator(indicator: np.ndarray) -> bool:
    return MIN_GROUP_ROWS <= int(indicator.sum()) <= len(indicator) - MIN_GROUP_ROWS


def _encode_rows(dimensions: tuple[Dimension, ...], predictions: PredictionSet) -> np.ndarray:
    values = predictions.schema.to_matrix(predictions.features)
    feature_indices = {name: index for index, name in enumerate(predictions.schema.names)}
    vectors = np.empty((len(predictions), len(dimensions)), order="F")
    for index, dimension in enumerate(dimensions):
        feature_index = feature_indices[dimension.feature.name]
        vectors[:, index] = dimension.encode_values(values[:, feature_index])
    vectors[np.isinf(vectors)] = np.nan
    return vectors
