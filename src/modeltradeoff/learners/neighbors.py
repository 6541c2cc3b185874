"""scikit-learn's nearest-neighbour models, with a faster search where it would use brute force."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn import neighbors
from sklearn.utils.validation import check_is_fitted, validate_data

from modeltradeoff.learners.neighbor_search import find_nearest_rows

_PARAMETER_DOCS = """Parameters
----------
n_neighbors : int, default=5
    The number of neighbours.
weights : {"uniform", "distance"} or callable, default="uniform"
    How neighbours are weighted: equally, or by the inverse of their distance.
algorithm : {"auto", "brute", "kd_tree", "ball_tree"}, default="auto"
    The search. "auto" is brute force above 15 columns.
leaf_size : int, default=30
    The rows in a leaf of a search tree.
metric, p, metric_params : str, float and dict, default="minkowski", 2 and None
    The distance, the exponent of Minkowski's, and other arguments of it.
n_jobs : int or None, default=None
    The threads of scikit-learn's searches.
"""


class _SparseSearchMixin:
    @property
    def is_order_stable_(self: Any) -> bool:
        """Whether the compiled search is in use, in which a tie goes to the earlier row."""
        return (
            self._fit_method == "brute"
            and self.effective_metric_ in ("euclidean", "manhattan")
            and isinstance(self._fit_X, np.ndarray)
            and self.weights in ("uniform", "distance")
            and self._y.ndim == 1
        )

    def kneighbors(
        self: Any,
        X: ArrayLike | None = None,
        n_neighbors: int | None = None,
        return_distance: bool = True,
    ) -> Any:
        """Find the nearest training rows.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features) or None
            The queries. None stands for the training rows, each without itself.
        n_neighbors : int or None
            How many to find, if not the estimator's `n_neighbors`.
        return_distance : bool, default=True
            Whether to return the distances too.

        Returns
        -------
        distances : ndarray of shape (n_queries, n_neighbors)
            Only if `return_distance` is true.
        indices : ndarray of shape (n_queries, n_neighbors)
            The indices of the training rows, nearest first.
        """
        check_is_fitted(self)
        count = self.n_neighbors if n_neighbors is None else n_neighbors
        if not self._can_search(X) or not 0 < count <= self.n_samples_fit_:
            return super().kneighbors(X, n_neighbors, return_distance)  # type: ignore[misc]
        distances, indices = find_nearest_rows(
            self._fit_X.astype(float, copy=False),
            validate_data(self, X, dtype=float, reset=False),
            count,
            is_manhattan=self.effective_metric_ == "manhattan",
        )
        return (distances, indices) if return_distance else indices

    def _can_search(self: Any, X: ArrayLike | None) -> bool:
        check_is_fitted(self)
        return X is not None and not hasattr(X, "nnz") and self.is_order_stable_


class KNeighborsClassifier(_SparseSearchMixin, neighbors.KNeighborsClassifier):
    __doc__ = f"""scikit-learn's `KNeighborsClassifier`, with a compiled brute-force search.

That search takes dense rows under the Euclidean or Manhattan metric. Of equidistant training
rows it prefers the earlier, where scikit-learn's choice is unspecified.

{_PARAMETER_DOCS}"""

    def predict(self, X: ArrayLike | None) -> np.ndarray:
        """Predict the class with the most weight among the neighbours.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features) or None
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_queries,)
            The class of each row.
        """
        if not self._can_search(X):
            return super().predict(X)
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def predict_proba(self, X: ArrayLike | None) -> np.ndarray:
        """Compute each class's fraction of the neighbours' weight.

        Parameters
        ----------
        X : array-like of shape (n_queries, n_features) or None
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_queries, n_classes)
            The fractions, in the order of `classes_`.
        """
        # scikit-learn's method has a fast path that does not call `kneighbors`.
        if not self._can_search(X):
            return super().predict_proba(X)
        distances, indices = self.kneighbors(X)
        classes = np.arange(len(self.classes_))
        return compute_class_fractions(self._y[indices], classes, distances, self.weights)


class KNeighborsRegressor(_SparseSearchMixin, neighbors.KNeighborsRegressor):
    __doc__ = f"""scikit-learn's `KNeighborsRegressor`, with the search of `KNeighborsClassifier`.

{_PARAMETER_DOCS}"""


def average_targets(targets: np.ndarray, distances: np.ndarray, weights: str) -> np.ndarray:
    """Return each row's mean of its neighbours' `targets`, under scikit-learn's `weights`."""
    if weights == "uniform":
        return targets.mean(axis=1)
    is_equal = distances == 0
    inverse_distances = 1 / np.where(is_equal, 1, distances)
    neighbor_weights = np.where(is_equal.any(axis=1, keepdims=True), is_equal, inverse_distances)
    return np.average(targets, axis=1, weights=neighbor_weights)


def compute_class_fractions(
    labels: np.ndarray, classes: np.ndarray, distances: np.ndarray, weights: str
) -> np.ndarray:
    """Return, for each row of neighbours' `labels`, the weighted fraction of each class."""
    fractions = [average_targets(labels == label, distances, weights) for label in classes]
    return np.column_stack(fractions)
