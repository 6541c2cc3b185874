"""Partitions of the training rows into cross-validation folds."""

import warnings

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from modeltradeoff.data.dataset import Dataset
from modeltradeoff.errors import InputError

FOLD_COUNT = 5


def assign_folds(dataset: Dataset, seed: int | None = None) -> np.ndarray:
    """Return the index of the fold that holds out each training row.

    Parameters
    ----------
    dataset : Dataset
        Classes are stratified, and the rows of an entity share a fold.
    seed : int or None
        None gives the search's partition, which without entities is scikit-learn's unshuffled
        `cv=5`. A seed gives a partition that is independent of that one.
    """
    y = dataset.target[: dataset.n_train]
    if dataset.entity_ids is not None:
        strata = np.zeros(len(y), dtype=int) if dataset.is_regression else y
        rng = np.random.default_rng(0 if seed is None else seed + 1)
        return _assign_entities(dataset.entity_ids[: dataset.n_train], strata, rng)
    _check_count("rows", len(y))
    is_stratified = not dataset.is_regression and np.bincount(y).max() >= FOLD_COUNT
    splitter_class = StratifiedKFold if is_stratified else KFold
    splitter = splitter_class(FOLD_COUNT, shuffle=seed is not None, random_state=seed)
    fold_indices = np.empty(len(y), dtype=int)
    with warnings.catch_warnings(action="ignore"):  # about a class with under five rows
        for fold_index, (_, validation_indices) in enumerate(splitter.split(y, y)):
            fold_indices[validation_indices] = fold_index
    return fold_indices


def _assign_entities(
    entity_ids: np.ndarray, strata: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Sort the entities by their rarest class and size, and spread each run of five over the folds.

    `StratifiedGroupKFold` loops over the entities in Python, which takes longer than most fits.
    """
    _, entity_indices, sizes = np.unique(entity_ids, return_inverse=True, return_counts=True)
    _check_count("entities", len(sizes))
    rarest_class_sizes = np.full(len(sizes), len(strata))
    np.minimum.at(rarest_class_sizes, entity_indices, np.bincount(strata)[strata])
    order = np.lexsort((rng.random(len(sizes)), -sizes, rarest_class_sizes))
    runs = np.tile(np.arange(FOLD_COUNT), (len(sizes) // FOLD_COUNT + 1, 1))
    entity_folds = np.empty(len(sizes), dtype=int)
    entity_folds[order] = rng.permuted(runs, axis=1).ravel()[: len(sizes)]
    return entity_folds[entity_indices]


def _check_count(unit: str, count: int) -> None:
    if count < FOLD_COUNT:
        raise InputError(
            f"cross-validation needs at least {FOLD_COUNT} training {unit}; got {count}"
        )
