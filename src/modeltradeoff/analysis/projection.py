"""Projections of vectors, and of rows, onto a plane."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modeltradeoff.analysis.feature_space import FeatureSpace
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError, make_unknown_name_error

# For projections other than PCA, whose cost grows faster than the number of rows.
_MAX_EMBEDDED_ROWS = 3_000
_MAX_DENSE_DIMENSIONS = 300
_MAX_LOADINGS = 8
_NAMED_PROJECTIONS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "isomap": ("sklearn.manifold", "Isomap", {"eigen_solver": "dense"}),
    "umap": ("umap", "UMAP", {"random_state": 0, "n_jobs": 1}),
    "trimap": ("trimap", "TRIMAP", {}),
    "pacmap": ("pacmap", "PaCMAP", {"random_state": 0}),
}


class Transformer(Protocol):
    """A dimensionality reduction with scikit-learn's interface."""

    def fit_transform(self, X: np.ndarray) -> ArrayLike:
        """Return at least two coordinates for each row of `X`."""


type Projection = str | Transformer


@dataclass(frozen=True)
class PlaneAxes:
    """The `method` behind a plane's axes and, for PCA, each one's fraction of the variance."""

    method: str
    variance_fractions: tuple[float, ...] = ()


@dataclass(frozen=True, eq=False)
class Embedding:
    """Points of shape (n, 2), and for PCA the `components`, of shape (2, n_dimensions)."""

    points: np.ndarray
    axes: PlaneAxes
    components: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class ProjectedSet:
    """A `sample` of `all_rows`, and the coordinates of its rows."""

    all_rows: PredictionSet
    sample: PredictionSet
    points: np.ndarray


@dataclass(frozen=True, eq=False)
class RowMap:
    """The "test" rows, and optionally the "training" rows, in one plane.

    For PCA, `loadings` has the `feature`, `x` and `y` of the main features.
    """

    sets: Mapping[str, ProjectedSet]
    axes: PlaneAxes
    loadings: pd.DataFrame | None = None


def is_pca(projection: Projection) -> bool:
    """Return whether `projection` names the built-in PCA."""
    return isinstance(projection, str) and projection.lower() == "pca"


def to_two_columns(coordinates: ArrayLike) -> np.ndarray:
    """Return the first two columns, padded with zeros if there are fewer."""
    columns = np.asarray(coordinates, dtype=float)[:, :2]
    return np.pad(columns, [(0, 0), (0, 2 - columns.shape[1])])


def embed_vectors(vectors: np.ndarray, projection: Projection = "pca") -> Embedding:
    """Fit a named projection or a transformer to `vectors`, and return their coordinates."""
    if is_pca(projection):
        return _fit_pca(vectors)
    transformer = _build_transformer(projection)
    points = to_two_columns(transformer.fit_transform(vectors))
    return Embedding(points, PlaneAxes(type(transformer).__name__))


def project_rows(
    space: FeatureSpace, sets: Mapping[str, PredictionSet], projection: Projection = "pca"
) -> RowMap:
    """Project a sample of each set. PCA is fitted to the space's rows, others to the samples."""
    max_rows = space.max_rows if is_pca(projection) else _MAX_EMBEDDED_ROWS
    samples = [rows.sample_rows(max_rows) for rows in sets.values()]
    vectors = np.concatenate([space.standardize_rows(sample) for sample in samples])
    embedding = embed_vectors(space.fitted_vectors if is_pca(projection) else vectors, projection)
    points = embedding.points
    loadings = None
    if embedding.components is not None:
        points = vectors @ embedding.components.T
        names = [dimension.name for dimension in space.dimensions]
        loadings = find_main_loadings(embedding.components, names)
    parts = np.split(points, np.cumsum([len(sample) for sample in samples])[:-1])
    projected_sets = {
        name: ProjectedSet(sets[name], sample, part)
        for name, sample, part in zip(sets, samples, parts, strict=True)
    }
    return RowMap(projected_sets, embedding.axes, loadings)


def find_main_loadings(components: np.ndarray, names: Sequence[str]) -> pd.DataFrame:
    """Return the features with the largest loadings on the first two principal components."""
    table = pd.DataFrame(to_two_columns(components.T), columns=["x", "y"]).assign(feature=names)
    lengths = np.hypot(table["x"], table["y"])
    return table.iloc[np.argsort(-lengths, kind="stable")[:_MAX_LOADINGS]]


def _fit_pca(vectors: np.ndarray) -> Embedding:
    centered = vectors - vectors.mean(axis=0)
    if min(centered.shape) > _MAX_DENSE_DIMENSIONS:
        from scipy.sparse.linalg import svds

        components = svds(centered, k=2, rng=0)[2][::-1]
    elif len(centered) > centered.shape[1]:
        components = np.linalg.eigh(centered.T @ centered).eigenvectors.T[::-1]
    else:
        components = np.linalg.svd(centered, full_matrices=False).Vh
    components = to_two_columns(components.T).T
    # scikit-learn's convention, which fixes the sign: the largest loading is positive.
    components *= np.sign(components[[0, 1], np.abs(components).argmax(axis=1)])[:, None]
    points = centered @ components.T
    fractions = np.square(points).sum(axis=0) / (np.square(centered).sum() or 1)
    return Embedding(points, PlaneAxes("PCA", tuple(fractions.tolist())), components)


def _build_transformer(projection: Projection) -> Transformer:
    if not isinstance(projection, str):
        if not hasattr(projection, "fit_transform"):
            raise InputError(f"projection must be a name or have fit_transform; got {projection!r}")
        from sklearn.base import clone

        return clone(projection, safe=False)
    if projection.lower() not in _NAMED_PROJECTIONS:
        raise make_unknown_name_error("projection", projection, ["pca", *_NAMED_PROJECTIONS])
    module, class_name, params = _NAMED_PROJECTIONS[projection.lower()]
    try:
        return getattr(import_module(module), class_name)(**params)
    except ImportError as error:
        message = f"projection {projection!r} needs the extra modeltradeoff[projections]"
        raise InputError(message) from error
