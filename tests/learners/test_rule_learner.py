from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from modeltradeoff.errors import InputError
from modeltradeoff.learners import (
    OptimalTreeClassifier,
    RuleListClassifier,
    RuleSetClassifier,
    TreeDiscretizer,
)


@pytest.fixture(params=[RuleListClassifier, RuleSetClassifier, OptimalTreeClassifier])
def model(request):
    return request.param()


def test_constant_label_is_predicted(model, make_boolean_problem):
    X, y, _ = make_boolean_problem(0)
    assert (model.fit(X, np.full(len(y), 7)).predict(X) == 7).all()


def test_class_weight_finds_rare_label(model):
    rng = np.random.default_rng(0)
    X = rng.random((2000, 5)) < 0.3
    expected = X[:, 0] & X[:, 1]
    y = expected & (rng.random(2000) < 0.3)
    assert not model.fit(X, y).predict(X).any()
    actual = model.set_params(class_weight="balanced").fit(X, y).predict(X)
    np.testing.assert_array_equal(actual, expected)


def test_rules_use_original_feature_names(model):
    X = pd.DataFrame(product(range(18, 38), ["felony", "misdemeanor"]), columns=["age", "charge"])
    y = (X.age >= 24) & (X.charge == "felony")
    conditions = TreeDiscretizer().fit_transform(X, y)
    assert (model.fit(conditions, y).predict(conditions) == y).all()
    assert "age ≥ 24" in str(model)
    assert "charge = felony" in str(model)


def test_branch_statistics_equal_direct_counts(model, make_boolean_problem):
    X, y, weights = make_boolean_problem(1, 300)
    branch_indices = model.fit(X, y, weights).apply(X)
    for index, branch in enumerate(model.branches_):
        rows = branch_indices == index
        is_correct = y[rows] == branch.prediction
        assert branch.size == weights[rows].sum()
        assert branch.rate == pytest.approx(np.average(y[rows], weights=weights[rows]))
        assert branch.accuracy == pytest.approx(np.average(is_correct, weights=weights[rows]))


def test_predict_on_non_binary_values_raises(model, make_boolean_problem):
    X, y, _ = make_boolean_problem(0)
    with pytest.raises(InputError, match=r"only 0 and 1.*got 2"):
        model.fit(X, y).predict(X * 2)


@pytest.mark.parametrize(
    ("estimator", "settings"),
    [
        (RuleSetClassifier(), [{"iterMax": 1}, {"iterMax": 50}, {"eps": 0.05}, {"CNF": True}]),
        (RuleListClassifier(), [{"c": 0.001}, {"c": 0.05}, {"class_weight": {0: 1, 1: 5}}]),
        (OptimalTreeClassifier(), [{"max_depth": 4}, {"lamb": 0.001}, {"max_leaves": 3}]),
    ],
)
def test_fit_each_equals_separate_fits(make_boolean_problem, estimator, settings):
    X, y, _ = make_boolean_problem(0, 400, 9)
    expected = [str(clone(estimator).set_params(**setting).fit(X, y)) for setting in settings]
    assert [str(fitted) for fitted in estimator.fit_each(X, y, settings)] == expected
