"""What the rule list, the rule set and the optimal tree share: all but the search."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from modeltradeoff.errors import InputError
from modeltradeoff.learners.discretizer import TreeDiscretizer, get_column_conditions
from modeltradeoff.learners.rule_problem import RuleProblem, Step, find_first_match
from modeltradeoff.learners.two_class import encode_two_classes, validate_sample_weight


class RuleLearner(ClassifierMixin, BaseEstimator, ABC):
    """A binary classifier in which the first of `branches_` whose rule holds decides a row."""

    class_weight: dict[Any, float] | str | None

    @abstractmethod
    def _search_steps(self, problem: RuleProblem) -> list[Step]:
        """Return the model's steps in order. Together they cover every row."""

    @abstractmethod
    def _format_lines(self) -> list[str]:
        """Return the lines of `describe`."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Search for the rules.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            0/1 columns. Other numbers go through a `TreeDiscretizer` first.
        y : array-like of shape (n_samples,)
            The classes, of which there are at most two.
        sample_weight : array-like of shape (n_samples,), optional
            The non-negative weight of each row.

        Returns
        -------
        self
            The fitted model.
        """
        return self._solve_problem(self._build_problem(X, y, sample_weight))

    def fit_each(
        self,
        X: ArrayLike,
        y: ArrayLike,
        settings: Iterable[Mapping[str, Any]],
        sample_weight: ArrayLike | None = None,
    ) -> Iterator[Self]:
        """Fit a copy for each setting of the parameters, sharing work between them.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            As in `fit`.
        y : array-like of shape (n_samples,)
            As in `fit`.
        settings : iterable of mapping
            The parameters to change in each copy.
        sample_weight : array-like of shape (n_samples,), optional
            As in `fit`.

        Yields
        ------
        RuleLearner
            A model equal to `clone(self).set_params(**setting).fit(X, y, sample_weight)`.
        """
        prepared = {}
        for setting in settings:
            model = clone(self).set_params(**setting)
            key = repr(model.class_weight)
            if key not in prepared:
                prepared[key] = model, model._build_problem(X, y, sample_weight)
            template, problem = prepared[key]
            yield copy(template).set_params(**model.get_params())._solve_problem(problem)

    @property
    def size_(self) -> int:
        """The number of conditions in all rules."""
        return sum(len(branch.literals) for branch in self.branches_)

    def apply(self, X: ArrayLike) -> np.ndarray:
        """Find the rule that decides each row.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            Indices into `branches_`.
        """
        check_is_fitted(self)
        conjunctions = [branch.literals for branch in self.branches_]
        return find_first_match(conjunctions, self._evaluate_conditions(X))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict the class of the first rule that holds.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray of shape (n_samples,)
            The class of each row.
        """
        branch_indices = self.apply(X)
        predictions = [branch.prediction for branch in self.branches_]
        return np.array(predictions, self.classes_.dtype)[branch_indices]

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Predict the training rate of each class under the first rule that holds.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the columns of `fit`.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The rates, in the order of `classes_`.
        """
        branch_indices = self.apply(X)
        rates = np.array([branch.rate for branch in self.branches_])[branch_indices]
        return np.column_stack([1 - rates, rates])[:, : len(self.classes_)]

    def describe(self) -> str:
        """Format the fitted model, as `print` shows it.

        Returns
        -------
        str
            The rules, one per line.
        """
        check_is_fitted(self)
        return "\n".join(self._format_lines())

    def __str__(self) -> str:
        return self.describe() if hasattr(self, "branches_") else repr(self)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _build_problem(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> RuleProblem:
        # A discretizer that found no condition returns a frame without columns.
        min_features = 0 if hasattr(X, "attrs") else 1
        rows, y = validate_data(self, X, y, ensure_min_features=min_features)
        self.classes_, labels = encode_two_classes(y)
        weights = validate_sample_weight(sample_weight, rows)

        self.discretizer_ = None
        if _is_binary(rows):
            names = getattr(X, "columns", [f"x{index}" for index in range(rows.shape[1])])
            self.conditions_ = get_column_conditions(X, names)
            rows = rows.astype(bool)
        else:
            self.discretizer_ = TreeDiscretizer().fit(X, y, weights)
            self.conditions_ = self.discretizer_.conditions_
            rows = self._evaluate_conditions(X)
        class_weights = np.ones(2)
        class_weights[: len(self.classes_)] = compute_class_weight(
            self.class_weight, classes=self.classes_, y=y, sample_weight=weights
        )
        problem = RuleProblem.from_rows(rows, labels, weights)
        return problem.apply_class_weights(*np.nan_to_num(class_weights, posinf=0))

    def _solve_problem(self, problem: RuleProblem) -> Self:
        steps = self._search_steps(problem)
        self.branches_ = problem.build_branches(steps, self.conditions_, list(self.classes_))
        return self

    def _evaluate_conditions(self, X: ArrayLike) -> np.ndarray:
        min_features = min(self.n_features_in_, 1)
        rows = validate_data(self, X, reset=False, ensure_min_features=min_features)
        if self.discretizer_ is not None:
            return self.discretizer_.transform(X).to_numpy(dtype=bool)
        if not _is_binary(rows):
            value = rows[(rows != 0) & (rows != 1)][0]
            raise InputError(f"X must hold only 0 and 1, as it did in fit; got {value}")
        return rows.astype(bool)


def _is_binary(rows: np.ndarray) -> bool:
    return bool(((rows == 0) | (rows == 1)).all())
