import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn import neighbors

from modeltradeoff.learners import KNeighborsClassifier, KNeighborsRegressor


@pytest.mark.parametrize(
    ("metric", "scipy_metric"), [("euclidean", "euclidean"), ("manhattan", "cityblock")]
)
def test_kneighbors_tie_goes_to_earlier_row(metric, scipy_metric):
    X = np.random.default_rng(0).poisson(0.3, (700, 18)) + 5.0
    model = KNeighborsClassifier(7, metric=metric).fit(X[:600], np.arange(600) % 2)
    distances, indices = model.kneighbors(X[500:])
    expected = cdist(X[500:], X[:600], scipy_metric)
    np.testing.assert_array_equal(indices, expected.argsort(axis=1, kind="stable")[:, :7])
    np.testing.assert_allclose(distances, np.sort(expected, axis=1)[:, :7])


@pytest.mark.parametrize("metric", ["minkowski", "manhattan", "chebyshev"])
@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_predictions_without_ties_equal_scikit_learn(metric, weights):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 18))
    classes = rng.choice(["a", "b", "c"], 300)
    params = {"metric": metric, "weights": weights}
    actual = KNeighborsClassifier(**params).fit(X[:300], classes)
    expected = neighbors.KNeighborsClassifier(**params, algorithm="ball_tree").fit(X[:300], classes)
    np.testing.assert_allclose(actual.predict_proba(X), expected.predict_proba(X))
    np.testing.assert_array_equal(actual.predict(X), expected.predict(X))
    actual = KNeighborsRegressor(**params).fit(X[:300], X[:300, 0])
    expected = neighbors.KNeighborsRegressor(**params, algorithm="ball_tree")
    np.testing.assert_allclose(actual.predict(X), expected.fit(X[:300], X[:300, 0]).predict(X))


def test_kneighbors_more_neighbors_than_rows_raises():
    with pytest.raises(ValueError, match="n_neighbors <= n_samples_fit"):
        KNeighborsClassifier(4).fit(np.eye(3, 20), [0, 1, 1]).predict(np.eye(3, 20))
