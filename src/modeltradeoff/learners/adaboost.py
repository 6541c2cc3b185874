"""AdaBoost with SAMME.R, which scikit-learn has removed (Zhu, Zou, Rosset and Hastie, 2009)."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from modeltradeoff.errors import make_unknown_name_error
from modeltradeoff.learners.distinct import merge_duplicate_rows
from modeltradeoff.learners.parameters import check_integer_ranges
from modeltradeoff.learners.stumps import StumpSearch
from modeltradeoff.learners.two_class import validate_sample_weight

_ALGORITHMS = ("SAMME", "SAMME.R")
_EPSILON = np.finfo(float).eps


class AdaBoostClassifier(ClassifierMixin, BaseEstimator):
    """Boosted decision stumps.

    Parameters
    ----------
    n_estimators : int, default=50
        The number of stumps. Boosting stops early after one that makes no error.
    algorithm : {"SAMME.R", "SAMME"}, default="SAMME.R"
        SAMME adds up the stumps' weighted votes, and SAMME.R their log-probabilities.
    random_state : int, RandomState or None, default=None
        Breaks ties between features that split equally well.

    Examples
    --------
    >>> AdaBoostClassifier(5).fit([[1], [2], [3], [4]], [0, 1, 1, 0]).predict([[1], [3]])
    array([0, 1])
    """

    def __init__(
        self,
        n_estimators: int = 50,
        algorithm: str = "SAMME.R",
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.algorithm = algorithm
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the stumps in turn, each to the rows that the earlier ones got wrong.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The training rows.
        y : array-like of shape (n_samples,)
            Their classes.
        sample_weight : array-like of shape (n_samples,) or None
            Their initial weights.

        Returns
        -------
        self
            The fitted estimator.
        """
        rows, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        check_integer_ranges(self, n_estimators=(1, 10**6))
        if self.algorithm not in _ALGORITHMS:
            raise make_unknown_name_error("algorithm", self.algorithm, _ALGORITHMS)
        self.classes_, labels = np.unique(y, return_inverse=True)
        weights = validate_sample_weight(sample_weight, rows)
        rows, labels, weights = merge_duplicate_rows(rows, labels, weights)
        rows = np.asfortranarray(rows[weights > 0])
        labels = labels[weights > 0]
        weights = weights[weights > 0]
        feature_order = check_random_state(self.random_state).permutation(rows.shape[1])
        search = StumpSearch(rows, labels, feature_order)
        class_count = len(self.classes_)
        self.splits_: list[tuple[int, float]] = []
        self.votes_: list[np.ndarray] = []
        for _ in range(self.n_estimators):
            weights = np.maximum(weights / weights.sum(), _EPSILON)
            split = search.find_split(weights)
            # A cell is a leaf and a class.
            cells = _find_leaves(rows, *split) * class_count + labels
            totals = np.bincount(cells, weights, 2 * class_count).reshape(2, class_count)
            is_predicted = np.eye(class_count, dtype=bool)[totals.argmax(axis=1)]
            error = totals[~is_predicted].sum() / totals.sum()
            if self.algorithm == "SAMME.R":
                fractions = totals / np.maximum(totals.sum(axis=1, keepdims=True), _EPSILON)
                log_fractions = np.log(np.maximum(fractions, _EPSILON))
                votes = log_fractions - log_fractions.mean(axis=1, keepdims=True)
            else:
                odds = (1 - error) / max(error, _EPSILON) * max(class_count - 1, 1)
                votes = np.log(odds) * is_predicted
            self.splits_.append(split)
            self.votes_.append(votes)
            if error == 0:
                break
            weights = weights * np.exp(-votes).ravel()[cells]
        return self

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the class with the most votes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples,)
            The class of each row.
        """
        class_indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[class_indices]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Compute the softmax of the summed votes.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The probabilities, in the order of `classes_`.
        """
        *_, votes = self._accumulate_votes(X)
        return softmax(votes, axis=0).T

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """Compute the probabilities after each stump.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        iterator of ndarray of shape (n_samples, n_classes)
            What `predict_proba` would return with 1, 2, ... stumps.
        """
        return (softmax(votes, axis=0).T for votes in self._accumulate_votes(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """Predict the class after each stump.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        iterator of ndarray of shape (n_samples,)
            What `predict` would return with 1, 2, ... stumps.
        """
        return (self.classes_[votes.argmax(axis=0)] for votes in self._accumulate_votes(X))

    def _accumulate_votes(self, X: ArrayLike) -> Iterator[np.ndarray]:
        """Yield one array of shape (n_classes, n_samples), updated in place after each stump."""
        check_is_fitted(self)
        rows = validate_data(self, X, dtype=np.float32, order="F", reset=False)
        total = np.zeros((len(self.classes_), len(rows)))
        for split, votes in zip(self.splits_, self.votes_, strict=True):
            total += votes.T.take(_find_leaves(rows, *split), axis=1)
            yield total


def _find_leaves(rows: np.ndarray, feature_index: int, threshold: float) -> np.ndarray:
    # A Python float would be rounded to the rows' single precision, and so onto one of them.
    return (rows[:, feature_index] > np.float64(threshold)).astype(np.intp)
