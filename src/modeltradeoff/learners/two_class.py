"""The base of classifiers that predict the second of two classes where their score is positive."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from modeltradeoff.errors import InputError


class TwoClassScorer(ClassifierMixin, BaseEstimator, ABC):
    """A binary classifier that is defined by its `decision_function`."""

    @abstractmethod
    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return the score of each row."""

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the second class where the score is positive, and the first elsewhere.

        Parameters
        ----------
        X : array-like of shape (n_samples, n_features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (n_samples,)
            The class of each row.
        """
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def _validate_training_data(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        rows, y = validate_data(self, X, y, dtype=float, ensure_all_finite=self._finite_policy)
        self.classes_, labels = encode_two_classes(y)
        if len(self.classes_) < 2:
            raise InputError(f"y must have two classes; got only one class, {self.classes_[0]}")
        return rows, labels

    def _validate_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        return validate_data(
            self, X, dtype=float, reset=False, ensure_all_finite=self._finite_policy
        )

    @property
    def _finite_policy(self) -> bool | str:
        return "allow-nan" if self.__sklearn_tags__().input_tags.allow_nan else True

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def encode_two_classes(y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted classes, of which there may be at most two, and each row's class index."""
    check_classification_targets(y)
    classes, labels = np.unique(y, return_inverse=True)
    if len(classes) > 2:
        # scikit-learn's estimator checks require the first sentence.
        raise InputError(
            f"Only binary classification is supported. y has {len(classes)} classes; "
            "use OneVsRestClassifier"
        )
    return classes, labels


def validate_sample_weight(sample_weight: ArrayLike | None, rows: ArrayLike) -> np.ndarray:
    """Return a non-negative float for each row, which is 1 if `sample_weight` is None."""
    return _check_sample_weight(sample_weight, rows, dtype=float, ensure_non_negative=True)
