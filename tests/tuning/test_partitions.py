from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.model_selection import check_cv

from modeltradeoff.errors import InputError
from modeltradeoff.tuning.partitions import assign_folds


@pytest.mark.parametrize("is_regression", [False, True])
def test_assign_folds_equals_scikit_learn_cv(build_dataset, is_regression):
    dataset = build_dataset(is_regression=is_regression)
    y = dataset.train.target
    actual = assign_folds(dataset)
    splits = check_cv(5, y, classifier=not is_regression).split(y, y)
    for fold_index, (_, expected) in enumerate(splits):
        np.testing.assert_array_equal(np.flatnonzero(actual == fold_index), expected)


@pytest.mark.parametrize("entity_ids", [None, np.arange(300) // 2])
@pytest.mark.parametrize("seed", [0, 40])
def test_assign_folds_seed_gives_independent_partition(build_dataset, entity_ids, seed):
    dataset = replace(build_dataset(), entity_ids=entity_ids)
    fresh = assign_folds(dataset, seed)
    assert abs(adjusted_rand_score(assign_folds(dataset), fresh)) < 0.1
    assert abs(adjusted_rand_score(assign_folds(dataset, seed + 1), fresh)) < 0.1
    np.testing.assert_array_equal(assign_folds(dataset, seed), fresh)


@pytest.mark.parametrize("seed", [None, 1, 2])
def test_assign_folds_keeps_entities_whole_and_spreads_rare_class(build_dataset, seed):
    entity_ids = np.random.default_rng(3).integers(0, 60, 300) * 7
    target = np.zeros(300, dtype=int)
    target[np.unique(entity_ids[:240], return_index=True)[1][:5]] = 1
    actual = assign_folds(replace(build_dataset(), entity_ids=entity_ids, target=target), seed)
    assert (pd.Series(actual).groupby(entity_ids[:240]).nunique() == 1).all()
    assert sorted(actual[target[:240] == 1]) == [0, 1, 2, 3, 4]
    assert np.ptp(np.bincount(actual)) <= 12


def test_assign_folds_five_entities_suffice_and_four_raise(build_dataset):
    dataset = build_dataset(is_regression=True)
    assert set(assign_folds(replace(dataset, entity_ids=np.arange(300) % 5))) == set(range(5))
    with pytest.raises(InputError, match="at least 5 training entities; got 4"):
        assign_folds(replace(dataset, entity_ids=np.arange(300) % 4))


def test_assign_folds_too_few_rows_raises(build_dataset):
    assert set(assign_folds(replace(build_dataset(), n_train=5))) == set(range(5))
    with pytest.raises(InputError, match="at least 5 training rows; got 4"):
        assign_folds(replace(build_dataset(), n_train=4))
