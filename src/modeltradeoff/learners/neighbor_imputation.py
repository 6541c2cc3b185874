"""Missing values filled in from the nearest rows, as by scikit-learn's `KNNImputer`.

Counterfactual searches impute tens of thousands of rows, which that class takes minutes for.
"""

import numpy as np

from modeltradeoff.learners.compilation import compile_kernel

_NEIGHBOR_COUNT = 5


def impute_from_neighbors(rows: np.ndarray, donors: np.ndarray) -> np.ndarray:
    """Return `rows` with each NaN replaced by the mean of the 5 nearest `donors` that have a value.

    The distance is the mean squared difference over the columns that both rows have. Of equally
    near donors, the first counts. A row that shares no column with a donor gets the column's mean.
    """
    imputed = np.array(rows, dtype=float, order="C")
    is_known = np.ascontiguousarray(~np.isnan(donors.T), dtype=float)
    values = np.ascontiguousarray(np.nan_to_num(donors.T), dtype=float)
    _fill_missing_values(imputed, values, is_known, np.empty((2, len(donors))))
    return np.where(np.isnan(imputed), np.nanmean(donors, axis=0), imputed)


@compile_kernel(error_model="numpy")
def _fill_missing_values(
    rows: np.ndarray, values: np.ndarray, is_known: np.ndarray, buffer: np.ndarray
) -> None:
    """Fill `rows` in place. `values` and `is_known` have a row per column of the donors."""
    distances = buffer[0]
    shared_counts = buffer[1]
    for row in rows:
        if not np.isnan(row.sum()):
            continue
        buffer.fill(0.0)
        for column in range(len(row)):
            value = row[column]
            if not np.isnan(value):
                for donor in range(len(distances)):
                    distances[donor] += (
                        is_known[column, donor] * (values[column, donor] - value) ** 2
                    )
                    shared_counts[donor] += is_known[column, donor]
        for donor in range(len(distances)):
            distances[donor] /= shared_counts[donor]
        for column in range(len(row)):
            if np.isnan(row[column]):
                row[column] = _average_nearest(distances, values[column], is_known[column])


@compile_kernel(error_model="numpy")
def _average_nearest(distances: np.ndarray, values: np.ndarray, is_known: np.ndarray) -> float:
    """Return the mean of the nearest known values, or NaN if every distance is NaN."""
    nearest_distances = np.empty(_NEIGHBOR_COUNT)
    nearest_distances.fill(np.inf)
    nearest_values = np.zeros(_NEIGHBOR_COUNT)
    count = 0
    for donor in range(len(distances)):
        if distances[donor] < nearest_distances[-1] and is_known[donor]:
            rank = _NEIGHBOR_COUNT - 1
            while rank and distances[donor] < nearest_distances[rank - 1]:
                nearest_distances[rank] = nearest_distances[rank - 1]
                nearest_values[rank] = nearest_values[rank - 1]
                rank -= 1
            nearest_distances[rank] = distances[donor]
            nearest_values[rank] = values[donor]
            count = min(count + 1, _NEIGHBOR_COUNT)
    return nearest_values.sum() / count
