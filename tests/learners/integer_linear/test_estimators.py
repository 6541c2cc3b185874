from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.preprocessing import scale

from modeltradeoff.learners import IntegerLinearClassifier, IntegerLinearRegressor


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("is_regression", [False, True])
@pytest.mark.parametrize(("seed", "alpha"), list(product(range(3), [0.1, 2])))
def test_objective_is_no_worse_than_imodels(make_numeric_problem, seed, alpha, is_regression):
    import imodels

    X, y = make_numeric_problem(seed)
    X = np.hstack([cut < X for cut in (-1, 0, 1)]).astype(float)
    model, peer = IntegerLinearClassifier(alpha), imodels.SLIMClassifier(alpha)
    if is_regression:
        y = X @ np.random.default_rng(seed).normal(0, 2, 15) + y
        model, peer = IntegerLinearRegressor(alpha), imodels.SLIMRegressor(alpha)

    def compute_objective(fitted):
        scores = X @ fitted.coef_.ravel() + fitted.intercept_
        losses = (scores - y) ** 2 if is_regression else np.logaddexp(0, (1 - 2 * y) * scores)
        return losses.sum() + alpha * abs(fitted.coef_).sum()

    actual = compute_objective(model.fit(X, y))
    assert actual == pytest.approx(model.objective_)
    assert actual <= compute_objective(peer.fit(X, y).model_) + 1e-9


def test_regressor_equals_brute_force():
    rng = np.random.default_rng(1)
    X = (rng.random((200, 4)) < 0.5).astype(float)
    y = X @ [1.4, -0.6, 2.5, 0] + rng.normal(0, 1, 200)
    expected = min(
        np.var(y - X @ weights) * 200 + np.abs(weights).sum()
        for weights in product(range(-3, 4), repeat=4)
    )
    assert IntegerLinearRegressor(1).fit(X, y).objective_ == pytest.approx(expected)


@pytest.mark.parametrize(("spread", "mean"), [(15_000, 50_000), (1e-5, 0), (3, 2020), (1e7, 0)])
def test_column_scale_does_not_give_constant_model(spread, mean):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"income": rng.normal(mean, spread, 1000), "age": rng.integers(18, 70, 1000)})
    values = scale(X) @ [2, -1] + rng.normal(size=1000)
    y = values > 0
    expected = LogisticRegression().fit(scale(X), y).score(scale(X), y)
    assert IntegerLinearClassifier().fit(X, y).score(X, y) > expected - 0.02
    expected = LinearRegression().fit(scale(X), values).score(scale(X), values)
    assert IntegerLinearRegressor().fit(X, values).score(X, values) > expected - 0.05


def test_regressor_fits_small_target_on_binary_columns():
    X = np.random.default_rng(0).random((500, 2)) < 0.5
    y = X @ [0.02, -0.03]
    assert IntegerLinearRegressor(1e-4).fit(X, y).predict(X) == pytest.approx(y)


def test_str_names_the_unit():
    X = pd.DataFrame({"income": np.linspace(0, 100_000, 200)})
    assert "per 100,000 of income" in str(IntegerLinearClassifier().fit(X, X.income > 40_000))
