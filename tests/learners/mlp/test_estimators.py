import numpy as np
import pytest
from sklearn import neural_network
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_score

from modeltradeoff.learners import MLPClassifier, MLPRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def build_rows(class_count=2):
    """Return scaled rows with duplicates and a scaled 0/1 column, and their classes."""
    X, y = make_classification(450, 6, n_informative=4, n_classes=class_count, random_state=0)
    X[:, 0] = X[:, 0] > 1
    X[300:] = X[:150]
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def assert_same_training(estimator_class, X, y, sample_weight=None, **params):
    params = {"hidden_layer_sizes": 40, "max_iter": 15, "alpha": 0.5, "random_state": 3} | params
    actual = estimator_class(**params).fit(X, y, sample_weight)
    expected = getattr(neural_network, estimator_class.__name__)(**params).fit(X, y, sample_weight)
    np.testing.assert_allclose(actual.loss_curve_, expected.loss_curve_, rtol=1e-4)
    for actual_array, expected_array in zip(
        actual.coefs_ + actual.intercepts_, expected.coefs_ + expected.intercepts_, strict=True
    ):
        np.testing.assert_allclose(actual_array, expected_array, atol=1e-3)
    assert (actual.n_iter_, actual.t_) == (expected.n_iter_, expected.t_)


@pytest.mark.parametrize("solver", ["sgd", "adam"])
@pytest.mark.parametrize("activation", ["identity", "logistic", "relu", "tanh"])
@pytest.mark.parametrize("class_count", [2, 3])
def test_classifier_loss_curve_equals_scikit_learn(solver, activation, class_count):
    params = {"solver": solver, "activation": activation, "learning_rate_init": 0.005}
    assert_same_training(MLPClassifier, *build_rows(class_count), **params)


@pytest.mark.parametrize(
    "params",
    [
        {"learning_rate": "invscaling"},
        {"learning_rate": "adaptive", "tol": 1, "n_iter_no_change": 2, "max_iter": 99},
        {"learning_rate": "constant", "tol": 1, "max_iter": 99},
        {"nesterovs_momentum": False, "momentum": 0.5, "batch_size": 32, "shuffle": False},
        {"hidden_layer_sizes": (5, 5)},
        {"early_stopping": True},
    ],
)
def test_classifier_sgd_options_equal_scikit_learn(params):
    assert_same_training(MLPClassifier, *build_rows(), solver="sgd", **params)


@pytest.mark.parametrize("target_columns", [0, [0, 1]])
def test_regressor_weighted_loss_curve_equals_scikit_learn(target_columns):
    X, _ = build_rows()
    rng = np.random.default_rng(0)
    y = (X + rng.normal(size=X.shape))[:, target_columns]
    assert_same_training(MLPRegressor, X, y, rng.gamma(1, 1, len(X)), activation="logistic")


def test_classifier_unscaled_cv_accuracy_is_within_spread_over_seeds():
    X, y = build_rows()
    X = X * [1, 10, 100, 1000, 1, 1] + 500

    def compute_accuracies(estimator_class):
        models = [estimator_class(20, max_iter=60, random_state=seed) for seed in range(4)]
        return np.array([cross_val_score(model, X, y, cv=3).mean() for model in models])

    expected = compute_accuracies(neural_network.MLPClassifier)
    assert np.abs(compute_accuracies(MLPClassifier) - expected).max() < expected.std()


def test_classifier_max_iter_warns():
    with pytest.warns(ConvergenceWarning, match="max_iter=2"):
        MLPClassifier(max_iter=2).fit(*build_rows())


def test_regressor_divergence_raises():
    X, y = build_rows()
    with pytest.raises(ValueError, match="scale X and y"):
        MLPRegressor(solver="sgd", random_state=0).fit(X * 1e6, y * 1e9)
