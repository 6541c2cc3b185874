"""The values that features take in the data, and distances between encoded rows."""

import numpy as np
import pandas as pd

from modeltradeoff.data.feature import Feature
from modeltradeoff.data.schema import Schema

_MAX_REFERENCE_ROWS = 20_000
_QUANTILES = np.array([0, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 1])


class SearchSpace:
    """Statistics of each feature in `X`, which leave out special codes and missing values.

    Attributes
    ----------
    rows : ndarray
        A shuffled sample of `X`, encoded.
    low, high, mean, std : ndarray
        By feature.
    scale : ndarray
        The median absolute deviation, or the mean one where that is 0.
    typical_values : list of ndarray
        Every level or band that occurs, or a few quantiles of a numeric feature.
    """

    def __init__(self, schema: Schema, X: pd.DataFrame) -> None:
        self.schema = schema
        self.rows = schema.to_matrix(X.sample(min(len(X), _MAX_REFERENCE_ROWS), random_state=0))
        self.is_ordered = np.array([feature.is_ordered for feature in schema])
        self.is_discrete = np.array([feature.is_discrete for feature in schema])
        values = pd.DataFrame(np.where(self.find_regular_values(self.rows), self.rows, np.nan))
        self.low = values.min().to_numpy()
        self.high = values.max().to_numpy()
        self.mean = values.mean().to_numpy()
        self.std = values.std().fillna(0).to_numpy()
        deviations = (values - values.median()).abs()
        scale = deviations.median().replace(0, np.nan).fillna(deviations.mean())
        self.scale = scale.replace(0, np.nan).fillna(1).to_numpy()
        # Four significant digits of the scale are enough, and read better than sixteen.
        self._steps_per_unit = np.where(
            self.is_discrete, 1, 10.0 ** np.ceil(3 - np.log10(self.scale))
        )
        self.typical_values = [
            _find_typical_values(feature, values[index]) for index, feature in enumerate(schema)
        ]

    def find_regular_values(self, rows: np.ndarray) -> np.ndarray:
        """Return, for each cell, whether it is neither missing nor a special code."""
        is_regular = ~np.isnan(rows)
        for index, feature in enumerate(self.schema):
            special_values: list[object] = [code for code, _ in feature.codes]
            if None in feature.levels:
                special_values.append(None)
            for value in special_values:
                is_regular[:, index] &= rows[:, index] != feature.encode_value(value)
        return is_regular

    def round_values(self, values: np.ndarray, feature_indices: np.ndarray | int) -> np.ndarray:
        """Round each value to its feature's precision, which for a discrete one is an integer."""
        steps = self._steps_per_unit[feature_indices]
        return np.round(values * steps) / steps

    def compute_distances(self, start: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return each cell's change in units of `scale`, or 1 for another category."""
        numeric_distances = np.nan_to_num(np.abs(rows - start)) / self.scale
        return np.where(self.is_ordered, numeric_distances, find_changes(start, rows))

    def get_feature_index(self, name: str) -> int:
        """Return the index of the feature that has, or is stored in a column with, this name."""
        return self.schema.names.index(self.schema[str(name)].name)


def find_changes(start: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Return, for each cell of `rows`, whether it differs from `start`."""
    return (rows != start) & ~(np.isnan(rows) & np.isnan(start))


def _find_typical_values(feature: Feature, values: pd.Series) -> np.ndarray:
    if feature.is_ordered:
        values = values.dropna()
        if not feature.levels:
            values = values.quantile(_QUANTILES, "nearest")
    return np.unique(values).astype(float)
