"""The choice of the features to search when a table has too many."""

import numpy as np

from modeltradeoff.data.prediction_set import PredictionSet

_BIN_COUNT = 16
_MAX_CLASS_TARGETS = 6


def screen_features(
    matrix: np.ndarray, is_ordered: np.ndarray, predictions: PredictionSet, max_count: int
) -> np.ndarray:
    """Return the sorted indices of the `max_count` columns of `matrix` that matter most.

    Half are chosen for their association with how a model departs from the others, which is where
    rules lie, and half for that with the models' mean output, which the imitations need.
    """
    if matrix.shape[1] <= max_count:
        return np.arange(matrix.shape[1])
    consensus, departures = _build_targets(predictions)
    targets = np.concatenate([consensus, departures])
    targets = targets - targets.mean(axis=1, keepdims=True)
    targets = (targets / (targets.std(axis=1, keepdims=True) + 1e-12)).T.astype(np.float32)
    scores = np.array(
        [
            _score_column(column, ordered, targets)
            for column, ordered in zip(matrix.T, is_ordered, strict=True)
        ]
    )
    ranks = [
        np.argsort(np.argsort(-part.max(axis=1), kind="stable"))
        for part in np.split(scores, [len(consensus)], axis=1)
    ]
    return np.sort(np.argsort(np.minimum(*ranks), kind="stable")[:max_count])


def _build_targets(predictions: PredictionSet) -> tuple[np.ndarray, np.ndarray]:
    """Return the models' mean outputs, and each one's signed and absolute departures."""
    responses = list(predictions.responses.values())
    if predictions.is_regression:
        outputs = [np.array([response.values for response in responses])]
    else:
        labels = np.array([response.labels for response in responses])
        by_frequency = np.argsort(-np.bincount(labels.ravel()), kind="stable")
        # The most frequent class follows from the others.
        classes = by_frequency[1 : _MAX_CLASS_TARGETS + 1] if len(by_frequency) > 1 else [0]
        outputs = [labels == class_index for class_index in classes]
        scores = [r.values for r in responses if r.kind == "probability" and r.values.ndim == 1]
        if len(scores) > 1:
            outputs.append(np.array(scores))
    consensus = np.array([output.mean(axis=0) for output in outputs])
    signed = np.concatenate([output - output.mean(axis=0) for output in outputs])
    return consensus, np.concatenate([signed, np.abs(signed)])


def _score_column(column: np.ndarray, is_ordered: bool, targets: np.ndarray) -> np.ndarray:
    """Return for each standardized target the greatest squared z-score of one condition."""
    order = np.argsort(column)
    sorted_values = np.nan_to_num(column[order], nan=np.inf)
    edges = np.flatnonzero(sorted_values[1:] != sorted_values[:-1]) + 1
    if is_ordered and len(edges) > _BIN_COUNT:
        quantiles = np.arange(1, 2 * _BIN_COUNT) * len(column) // (2 * _BIN_COUNT)
        edges = np.unique(edges[np.minimum(np.searchsorted(edges, quantiles), len(edges) - 1)])
    starts = np.append(0, edges)
    # Sums within bins do not depend on the order of tied values.
    sums = np.add.reduceat(targets[order], starts, dtype=np.float64)
    counts = np.diff(starts, append=len(column))
    if is_ordered:
        sums = np.concatenate([sums, sums.cumsum(axis=0)])
        counts = np.concatenate([counts, counts.cumsum()])
    # The added constant keeps a few rows with extreme targets from scoring highest.
    variances = counts * (1 - counts / len(column)) + _BIN_COUNT
    return (sums**2 / variances[:, None]).max(axis=0)
