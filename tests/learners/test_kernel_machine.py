import numpy as np
import pytest
from sklearn import svm
from sklearn.datasets import make_classification

from modeltradeoff.errors import InputError
from modeltradeoff.learners import KernelSVC, KernelSVR


def build_rows():
    """Return more rows than a block has, of which a third are duplicates."""
    X, y = make_classification(600, 7, n_informative=3, flip_y=0.1, random_state=0)
    X[:, :2] = X[:, :2] > 0.5
    X[400:] = X[:200]
    return X, y


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"gamma": "auto", "C": 10},
        {"gamma": 300},
        {"kernel": "linear", "C": 0.1},
        {"kernel": "sigmoid", "gamma": 0.01},
        *({"kernel": "poly", "degree": degree, "C": 0.3} for degree in range(1, 6)),
    ],
)
def test_kernel_machines_equal_scikit_learn(params):
    X, y = build_rows()
    actual = KernelSVC(**params).fit(X, y).decision_function(X)
    expected = svm.SVC(**params, tol=1e-5).fit(X, y).decision_function(X)
    np.testing.assert_allclose(actual, expected, atol=0.01, rtol=0.01)
    actual = KernelSVR(**params).fit(X, y + X[:, 3]).predict(X)
    expected = svm.SVR(**params, tol=1e-5).fit(X, y + X[:, 3]).predict(X)
    np.testing.assert_allclose(actual, expected, atol=0.01, rtol=0.01)


def test_kernel_svc_weights_equal_repeated_rows():
    X, y = build_rows()
    counts = np.random.default_rng(0).integers(0, 4, len(y))
    actual = KernelSVC().fit(X, y, counts).decision_function(X)
    expected = svm.SVC().fit(X.repeat(counts, axis=0), y.repeat(counts)).decision_function(X)
    np.testing.assert_allclose(actual, expected, atol=0.01)


def test_kernel_svc_result_does_not_depend_on_cache_size(monkeypatch):
    X, y = build_rows()
    expected = KernelSVC().fit(X, y).dual_coef_
    monkeypatch.setattr("modeltradeoff.learners.smo._CACHE_BYTES", 1)
    np.testing.assert_array_equal(KernelSVC().fit(X, y).dual_coef_, expected)


def test_kernel_svc_iteration_count_is_near_libsvm():
    X, y = make_classification(600, 7, random_state=0)
    model = KernelSVC().fit(X, y)
    assert model.converged_
    assert model.n_iter_ == pytest.approx(svm.SVC().fit(X, y).n_iter_[0], rel=0.25)
    assert not KernelSVC(max_iter=model.n_iter_ - 1).fit(X, y).converged_


def test_kernel_svr_constant_target_has_no_support_vectors():
    X, _ = build_rows()
    np.testing.assert_allclose(KernelSVR().fit(X, np.full(len(X), 7)).predict(X), 7)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"C": 0}, "C must be positive"),
        ({"kernel": "rfb"}, "did you mean 'rbf'"),
        ({"gamma": "large"}, "unknown gamma"),
        ({"gamma": -1}, "gamma must be"),
        ({"max_iter": -2}, "max_iter must be"),
    ],
)
def test_kernel_svc_bad_parameter_raises(params, message):
    with pytest.raises(InputError, match=message):
        KernelSVC(**params).fit(*build_rows())


def test_kernel_svc_overflowing_kernel_raises():
    X, y = build_rows()
    with pytest.raises(ValueError, match="overflows"):
        KernelSVC(kernel="poly", degree=5, gamma=1).fit(X * 1e6, y)
