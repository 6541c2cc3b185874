import numpy as np
import pytest
from sklearn import ensemble
from sklearn.datasets import make_classification
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff.errors import InputError
from modeltradeoff.learners import AdaBoostClassifier


def build_rows(class_count=2):
    X, y = make_classification(
        600, 5, n_informative=3, n_classes=class_count, flip_y=0.1, random_state=0
    )
    X[:, 0] = X[:, 0].round()
    X[:, 1] = X[:, 1] > 0
    return X, y


@pytest.mark.parametrize("class_count", [2, 3])
def test_samme_stages_equal_scikit_learn(class_count):
    X, y = build_rows(class_count)
    weights = np.random.default_rng(0).gamma(1, 1, 400)
    actual = AdaBoostClassifier(30, "SAMME").fit(X[:400], y[:400], weights)
    expected = ensemble.AdaBoostClassifier(n_estimators=30).fit(X[:400], y[:400], weights)
    np.testing.assert_array_equal(list(actual.staged_predict(X)), list(expected.staged_predict(X)))


def test_samme_r_on_two_classes_is_real_adaboost():
    X, y = build_rows()
    margins = np.zeros(len(y))
    for _ in range(20):
        stump = DecisionTreeClassifier(max_depth=1).fit(X, y, np.exp(-(2 * y - 1) * margins))
        margins += np.log(stump.predict_proba(X).clip(np.finfo(float).eps)) @ [-0.5, 0.5]
    actual = AdaBoostClassifier(20).fit(X, y).predict_proba(X)[:, 1]
    np.testing.assert_allclose(actual, 1 / (1 + np.exp(-2 * margins)), atol=1e-9)


@pytest.mark.parametrize("algorithm", ["SAMME", "SAMME.R"])
def test_fit_constant_columns_predicts_majority(algorithm):
    model = AdaBoostClassifier(3, algorithm).fit(np.ones((3, 2)), ["a", "b", "b"])
    assert model.predict([[0, 5]]).tolist() == ["b"]


def test_fit_separates_adjacent_floats_and_stops():
    X = np.array([[2**24 - 1], [2**24]], dtype=np.float32)
    model = AdaBoostClassifier().fit(X, [0, 1])
    assert (model.predict(X).tolist(), len(model.splits_)) == ([0, 1], 1)


def test_fit_unknown_algorithm_raises():
    with pytest.raises(InputError, match="unknown algorithm"):
        AdaBoostClassifier(algorithm="real").fit(*build_rows())
