"""The best decision stump by Gini impurity, for many weightings of the same rows."""

import numpy as np

from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.sparse_rows import find_common_values

# As in scikit-learn's trees, no split separates values that are closer than this.
_MIN_GAP = np.float32(1e-7)


class StumpSearch:
    """Sorts each column once, from both ends towards its common value, whose rows are skipped.

    Parameters
    ----------
    X : ndarray of float32
        The rows.
    labels : ndarray
        Their class indices.
    feature_order : ndarray
        The order in which to try the columns. The first of equally good splits wins.
    """

    def __init__(self, X: np.ndarray, labels: np.ndarray, feature_order: np.ndarray) -> None:
        common_values = find_common_values(X)
        row_runs = []
        threshold_runs = []
        for feature_index in feature_order:
            column = X[:, feature_index]
            common_value = common_values[feature_index]
            below = np.flatnonzero(column < common_value)
            above = np.flatnonzero(column > common_value)
            for rows in (below[np.argsort(column[below])], above[np.argsort(-column[above])]):
                values = np.append(column[rows], common_value)
                low = np.minimum(values[:-1], values[1:])
                high = np.maximum(values[:-1], values[1:])
                midpoints = (low.astype(float) + high) / 2
                row_runs.append(rows)
                threshold_runs.append(np.where(high > low + _MIN_GAP, midpoints, np.nan))
        run_lengths = [len(rows) for rows in row_runs]
        self._labels = labels
        self._run_starts = np.cumsum([0, *run_lengths])
        self._rows = np.concatenate(row_runs).astype(np.uint32)
        self._entry_labels = labels[self._rows].astype(np.uint32)
        self._thresholds = np.concatenate(threshold_runs)
        self._features = np.repeat(np.repeat(feature_order, 2), run_lengths)

    def find_split(self, weights: np.ndarray) -> tuple[int, float]:
        """Return the feature index and the threshold, which is infinite if there is no split."""
        totals = np.bincount(self._labels, weights)
        entry = _find_best_entry(
            self._run_starts,
            self._rows,
            self._entry_labels,
            self._thresholds,
            weights,
            totals,
            np.empty_like(totals),
        )
        if entry < 0:
            return 0, np.inf
        return int(self._features[entry]), float(self._thresholds[entry])


@compile_kernel(error_model="numpy")
def _find_best_entry(
    run_starts: np.ndarray,
    rows: np.ndarray,
    labels: np.ndarray,
    thresholds: np.ndarray,
    weights: np.ndarray,
    totals: np.ndarray,
    side_totals: np.ndarray,
) -> int:
    best_entry = -1
    max_purity = -1.0
    for run in range(len(run_starts) - 1):
        for label in range(len(totals)):
            side_totals[label] = 0.0
        for entry in range(run_starts[run], run_starts[run + 1]):
            side_totals[labels[entry]] += weights[rows[entry]]
            if np.isnan(thresholds[entry]):
                continue
            side_weight = side_squares = rest_weight = rest_squares = 0.0
            for label in range(len(totals)):
                rest = max(totals[label] - side_totals[label], 0.0)
                side_weight += side_totals[label]
                side_squares += side_totals[label] ** 2
                rest_weight += rest
                rest_squares += rest**2
            purity = side_squares / side_weight + rest_squares / rest_weight
            if purity > max_purity:
                max_purity = purity
                best_entry = int(entry)
    return best_entry
