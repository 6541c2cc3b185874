"""The plane of the features' first two principal components, for any chosen rows."""

from dataclasses import dataclass

import numpy as np

from modeltradeoff.analysis.feature_space import FeatureSpace
from modeltradeoff.analysis.projection import PlaneAxes, embed_vectors
from modeltradeoff.data.prediction_set import PredictionSet


@dataclass(frozen=True, eq=False)
class RowPlane:
    """A fitted projection. `bounds` has the lower and the upper corner around nearly all rows."""

    space: FeatureSpace
    components: np.ndarray
    axes: PlaneAxes
    bounds: np.ndarray

    def project_rows(self, predictions: PredictionSet) -> np.ndarray:
        """Return each row's coordinates, clipped to `bounds`."""
        return (self.space.standardize_rows(predictions) @ self.components.T).clip(*self.bounds)


def fit_row_plane(space: FeatureSpace) -> RowPlane:
    """Fit the plane that `projection.project_rows` uses for PCA."""
    embedding = embed_vectors(space.fitted_vectors)
    assert embedding.components is not None
    bounds = np.quantile(embedding.points, [0.002, 0.998], axis=0)
    return RowPlane(space, embedding.components, embedding.axes, bounds)
