"""The cross-validation folds, each with its own fitted encoder or discretizer."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.preprocessing import StandardScaler

from modeltradeoff.data.dataset import Dataset
from modeltradeoff.learners.distinct import merge_duplicate_rows
from modeltradeoff.learners.encoder import FeatureEncoder
from modeltradeoff.tuning.estimators import fit_estimator
from modeltradeoff.tuning.partitions import FOLD_COUNT, assign_folds


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to fit and rows to predict, as the estimator takes them.

    Attributes
    ----------
    dataset : Dataset
        All rows, which the indices refer to.
    steps : tuple of (str, transformer)
        The fitted pipeline steps from the original features to `X_all`.
    X_all : ndarray or DataFrame
        Every row of `dataset` after `steps`.
    fit_indices, validation_indices : ndarray
        The rows to fit and to predict, in increasing order.
    is_sample : bool
        Whether `fit_indices` are only the first of the fold's rows.
    shares_rows : bool
        Whether all folds of the dataset have this `X_all`.
    """

    dataset: Dataset
    steps: tuple[tuple[str, Any], ...]
    X_all: Any
    fit_indices: np.ndarray
    validation_indices: np.ndarray
    is_sample: bool = False
    shares_rows: bool = False

    @property
    def X(self) -> Any:
        return self.X_all.take(self.fit_indices, axis=0)

    @property
    def X_val(self) -> Any:
        return self.X_all.take(self.validation_indices, axis=0)

    @cached_property
    def y(self) -> np.ndarray:
        return self.dataset.target[self.fit_indices]

    @cached_property
    def y_val(self) -> np.ndarray:
        return self.dataset.target[self.validation_indices]

    @cached_property
    def sample_weight(self) -> np.ndarray | None:
        """The weights of the rows to fit, with a mean of 1 so that penalties keep their meaning."""
        if self.dataset.sample_weight is None:
            return None
        weights = self.dataset.sample_weight[self.fit_indices]
        return weights / weights.mean()

    @cached_property
    def validation_weight(self) -> np.ndarray | None:
        weights = self.dataset.sample_weight
        return None if weights is None else weights[self.validation_indices]

    @cached_property
    def merged(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The distinct pairs of a row to fit and its target, with their total weights."""
        return merge_duplicate_rows(np.asarray(self.X), self.y, self.sample_weight)

    @cached_property
    def is_binary(self) -> bool:
        return bool(np.isin(self.X, (0, 1)).all())

    def sample_rows(self, max_rows: int | None) -> Self:
        """Return the fold with only its first rows to fit. The split has shuffled them already."""
        return replace(self, fit_indices=self.fit_indices[:max_rows], is_sample=True)


# Searches go fold by fold, so one entry serves all candidates and holds one copy of the rows.
@lru_cache(maxsize=1)
def normalize_fold(fold: Fold) -> Fold:
    """Return the fold with its numeric columns standardized on the rows to fit."""
    scaler = StandardScaler()
    if isinstance(fold.X_all, pd.DataFrame):
        scaler = make_column_transformer(
            (scaler, make_column_selector(dtype_include="number")),
            remainder="passthrough",
            verbose_feature_names_out=False,
        ).set_output(transform="pandas")
    X_all = scaler.fit(fold.X).transform(fold.X_all)
    return replace(fold, steps=(*fold.steps, ("scale", scaler)), X_all=X_all, shares_rows=False)


@dataclass(frozen=True)
class FoldTransformers:
    """An encoder or discretizer fitted to the rows of each fold, for jobs to share."""

    search: tuple[Any, ...]
    fresh: tuple[Any, ...]
    final: Any


class FoldSet:
    """The folds of a dataset, each built on first use.

    Parameters
    ----------
    transformer : transformer or FoldTransformers
        An unfitted encoder or discretizer, or the result of `fit_transformers`.
    dataset : Dataset
        The rows.
    seed : int
        Determines the fresh partition.
    max_fit_rows : int or None
        The limit on each fold's rows to fit. It takes the first, which the split has shuffled.
    """

    def __init__(
        self, transformer: Any, dataset: Dataset, seed: int, max_fit_rows: int | None = None
    ) -> None:
        self.dataset = dataset
        self._transformer = transformer
        self._fitted = transformer if isinstance(transformer, FoldTransformers) else None
        self._seed = seed
        self._max_fit_rows = max_fit_rows

    @cached_property
    def search(self) -> tuple[Fold, ...]:
        """The folds that choose among the candidates."""
        return self._build_partition(None, self._fitted.search if self._fitted else None)

    @cached_property
    def fresh(self) -> tuple[Fold, ...]:
        """Other folds, for out-of-fold predictions that the choice has not favoured."""
        return self._build_partition(self._seed, self._fitted.fresh if self._fitted else None)

    @cached_property
    def final(self) -> Fold:
        """All training rows to fit, and the test rows to predict."""
        is_test = np.arange(len(self.dataset.target)) >= self.dataset.n_train
        transformer = self._fitted.final if self._fitted else None
        fit_indices = np.flatnonzero(~is_test)[: self._max_fit_rows]
        return self._build_fold(fit_indices, np.flatnonzero(is_test), transformer)

    def _build_partition(
        self, seed: int | None, transformers: tuple[Any, ...] | None
    ) -> tuple[Fold, ...]:
        assignment = assign_folds(self.dataset, seed)
        folds = []
        for index, transformer in enumerate(transformers or [None] * FOLD_COUNT):
            fit_indices = np.flatnonzero(assignment != index)[: self._max_fit_rows]
            validation_indices = np.flatnonzero(assignment == index)
            if self.final.shares_rows:
                fold = replace(
                    self.final, fit_indices=fit_indices, validation_indices=validation_indices
                )
            else:
                fold = self._build_fold(fit_indices, validation_indices, transformer)
            folds.append(fold)
        return tuple(folds)

    def _build_fold(
        self, fit_indices: np.ndarray, validation_indices: np.ndarray, transformer: Any
    ) -> Fold:
        features = self.dataset.features
        if transformer is None:
            transformer = clone(self._transformer)
            rows = self.dataset.take_rows(fit_indices)
            fit_estimator(transformer, rows.features, rows.target, rows.sample_weight)
        steps = (("features", transformer),)
        X_all = transformer.transform(features)
        # An encoder learns only what fills a missing value, so without any, one fit serves all.
        shares_rows = isinstance(transformer, FeatureEncoder) and not any(
            feature.nullable for feature in self.dataset.schema
        )
        return Fold(
            self.dataset, steps, X_all, fit_indices, validation_indices, shares_rows=shares_rows
        )


def fit_transformers(transformer: Any, dataset: Dataset, seed: int = 40) -> FoldTransformers:
    """Fit a copy of an encoder or discretizer to the rows of every fold."""
    folds = FoldSet(transformer, dataset, seed)
    return FoldTransformers(
        search=tuple(fold.steps[0][1] for fold in folds.search),
        fresh=tuple(fold.steps[0][1] for fold in folds.fresh),
        final=folds.final.steps[0][1],
    )
