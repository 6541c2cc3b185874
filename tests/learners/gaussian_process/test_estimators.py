import numpy as np
import pytest
from sklearn import gaussian_process

from modeltradeoff.errors import InputError
from modeltradeoff.learners import GaussianProcessClassifier, GaussianProcessRegressor


@pytest.mark.parametrize("scales", [0.3, 1, 8, [8, 1, 1, 1, 1], [1e4, 1, 1, 1, 1]])
def test_classifier_equals_scikit_learn(make_numeric_problem, scales):
    X, y = make_numeric_problem(row_count=600)
    X = (X * scales).round()
    expected = gaussian_process.GaussianProcessClassifier(optimizer=None).fit(X[:400], y[:400])
    actual = GaussianProcessClassifier().fit(X[:400], y[:400])
    latent_means, _ = expected.latent_mean_and_variance(X)
    assert actual.decision_function(X) == pytest.approx(latent_means, abs=2e-3)
    assert np.mean(actual.predict(X) == expected.predict(X)) > 0.995


def test_regressor_on_duplicate_rows_equals_scikit_learn(make_numeric_problem):
    X, y = make_numeric_problem()
    X = (X > 0).astype(float)
    expected = gaussian_process.GaussianProcessRegressor(alpha=0.1, optimizer=None).fit(X, y)
    assert GaussianProcessRegressor(0.1).fit(X, y).predict(X) == pytest.approx(expected.predict(X))


def test_regressor_with_too_many_rows_raises():
    with pytest.raises(InputError, match="got 10,001"):
        GaussianProcessRegressor().fit(np.arange(10_001)[:, None], np.zeros(10_001))
