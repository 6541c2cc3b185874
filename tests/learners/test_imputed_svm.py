import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from modeltradeoff.errors import InputError
from modeltradeoff.learners import ImputedLinearSVC


def test_complete_rows_equal_scikit_learn(make_numeric_problem):
    X, y = make_numeric_problem()
    expected = LinearSVC(intercept_scaling=100, tol=1e-8).fit(scale(X), y).coef_[0]
    assert ImputedLinearSVC().fit(X, y).coef_ == pytest.approx(expected, abs=0.01)


def test_directions_bound_the_weights(make_numeric_problem):
    X, y = make_numeric_problem()
    assert (ImputedLinearSVC(down=range(5)).fit(X, y).coef_ <= 0).all()
    assert (ImputedLinearSVC(up=range(5)).fit(X, y).coef_ >= 0).all()


def test_array_with_missing_values_equals_frame(make_numeric_problem):
    X, y = make_numeric_problem()
    X[::7, 1] = np.nan
    frame = pd.DataFrame(X, columns=list("abcde"))
    expected = ImputedLinearSVC(regressed=["b"], up=["a"]).fit(frame, y).decision_function(frame)
    actual = ImputedLinearSVC(regressed=[1], up=["x0"]).fit(X, y).decision_function(X)
    assert actual == pytest.approx(expected)


def test_unknown_column_raises():
    with pytest.raises(InputError, match="`up` column 'incom'; did you mean 'income'"):
        ImputedLinearSVC(up=["incom"]).fit(pd.DataFrame({"income": [1, 2]}), [0, 1])


def test_empty_column_raises():
    with pytest.raises(InputError, match="'x1' of X must have a value"):
        ImputedLinearSVC().fit([[1, np.nan], [2, np.nan]], [0, 1])
