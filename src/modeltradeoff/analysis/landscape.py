"""Visual model landscapes: each model as a vector, and those vectors as points or as a tree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeltradeoff.analysis.agreement import compute_mutual_information
from modeltradeoff.analysis.projection import PlaneAxes, Projection, embed_vectors, is_pca
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError, make_unknown_name_error

_BATCH_ROWS = 50_000
_FALSE_POSITIVE_RATES = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False)
class Landscape:
    """The coordinates `DR1` and `DR2` of each model, and what the axes are."""

    table: pd.DataFrame
    axes: PlaneAxes


def compute_model_vectors(predictions: PredictionSet, by: str = "predictions") -> pd.DataFrame:
    """Return a vector per model, such that distances say how different the models are.

    `by` is "predictions", "confusion", "roc" or "information". The first and the last add a vector
    for the true labels.
    """
    functions = {
        "predictions": _compute_prediction_vectors,
        "confusion": _compute_confusion_vectors,
        "roc": _compute_roc_vectors,
        "information": _compute_information_vectors,
    }
    if by not in functions:
        raise make_unknown_name_error("basis", by, functions)
    return functions[by](predictions)


def compute_landscape(vectors: pd.DataFrame, projection: Projection = "pca") -> Landscape:
    """Project the vectors onto a plane."""
    embedding = embed_vectors(vectors.to_numpy(dtype=float), projection)
    points = embedding.points
    if is_pca(projection):
        # The vectors' basis is arbitrary, so the signs are fixed by the points.
        points = points * np.sign(points[np.abs(points).argmax(axis=0), [0, 1]])
    # Rounding makes identical models coincide, and adding zero removes negative zeros.
    points = points.round(9) + 0.0
    table = pd.DataFrame(points, pd.Index(vectors.index, name="model"), ["DR1", "DR2"])
    return Landscape(table, embedding.axes)


def compute_merges(vectors: pd.DataFrame) -> pd.DataFrame:
    """Return Ward's clustering as SciPy's linkage matrix, with the names of the leaves."""
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist

    if len(vectors) < 2:
        raise InputError(f"a dendrogram needs at least 2 models; got {len(vectors)}")
    merges = linkage(pdist(vectors.to_numpy(dtype=float)), "ward")
    table = pd.DataFrame(merges, columns=["left", "right", "distance", "models"])
    names = dict(enumerate(vectors.index))
    return table.assign(left_model=table["left"].map(names), right_model=table["right"].map(names))


def _compute_prediction_vectors(predictions: PredictionSet) -> pd.DataFrame:
    """Return short vectors with the same inner products as the columns of labels."""
    labels = predictions.get_labels_with_truth()
    values = labels.to_numpy()
    weights = predictions.sample_weight
    root_weights = np.ones(len(values)) if weights is None else np.sqrt(weights / weights.mean())
    class_count = len(predictions.classes)
    is_ordinal = class_count == 2 or predictions.is_regression
    gram = np.zeros((labels.shape[1], labels.shape[1]))
    for start in range(0, len(values), _BATCH_ROWS):
        batch = values[start : start + _BATCH_ROWS]
        for encoded in [batch] if is_ordinal else (batch == k for k in range(class_count)):
            weighted = encoded * root_weights[start : start + _BATCH_ROWS, None]
            gram += weighted.T @ weighted
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    eigenvalues[eigenvalues <= 1e-12 * eigenvalues.max()] = 0
    return pd.DataFrame(eigenvectors * np.sqrt(eigenvalues), labels.columns)


def _compute_information_vectors(predictions: PredictionSet) -> pd.DataFrame:
    labels = predictions.get_labels_with_truth()
    return compute_mutual_information(labels, predictions.sample_weight)


def _compute_confusion_vectors(predictions: PredictionSet) -> pd.DataFrame:
    predictions.require_y_true()
    class_count = len(predictions.classes)
    offsets = np.asarray(predictions.true_labels, dtype=np.intp) * class_count
    counts = pd.DataFrame(
        {
            model: np.bincount(offsets + labels, predictions.sample_weight, class_count**2)
            for model, labels in predictions.labels.items()
        }
    ).T
    is_constant = counts.max() == counts.min()
    return (counts - counts.mean()) / counts.std(ddof=0).mask(is_constant, np.inf)


def _compute_roc_vectors(predictions: PredictionSet) -> pd.DataFrame:
    if len(predictions.classes) != 2 or predictions.is_regression:
        raise InputError("by='roc' needs a task with two classes; use 'predictions' or 'confusion'")
    y_true = predictions.require_y_true()
    weights = (
        np.ones(len(y_true)) if predictions.sample_weight is None else predictions.sample_weight
    )
    if not np.bincount(y_true, weights, 2).all():
        raise InputError("by='roc' needs rows of both classes; use by='predictions'")
    curves = {}
    for model, response in predictions.responses.items():
        # Each distinct score is a threshold, from the highest to the lowest.
        _, ranks = np.unique(-response.values, return_inverse=True)
        false_rates, true_rates = (
            np.append(0, np.cumsum(np.bincount(ranks, class_weights))) / class_weights.sum()
            for class_weights in (weights * (y_true == 0), weights * (y_true == 1))
        )
        curves[model] = np.interp(_FALSE_POSITIVE_RATES, false_rates, true_rates)
    return pd.DataFrame(curves).T
