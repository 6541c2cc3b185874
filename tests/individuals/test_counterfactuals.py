import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff import Counterfactuals, InputError
from modeltradeoff.io.from_estimators import build_data_from_estimators
from modeltradeoff.learners import FeatureEncoder

METHODS = ["find", "greedy"]


@pytest.fixture(scope="module")
def normal_rows():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 3)), columns=list("abc"))


@pytest.mark.parametrize("name", ["logistic", "svm", "forest", "rules"])
@pytest.mark.parametrize("method", METHODS)
def test_counterfactuals_are_valid_and_meet_constraints(models, X, name, method):
    search = getattr(Counterfactuals(models[name], X), method)
    rows = X[:30]
    actual = search(rows, locked=["age"], ranges={"debt": (-1.5, 1.5), "housing": ["own"]})
    starts = rows.loc[actual.index]
    assert actual.index.nunique() >= 24
    assert (models[name].predict(actual) != models[name].predict(starts)).all()
    assert actual.dtypes.equals(X.dtypes)
    assert actual["age"].equals(starts["age"])
    assert actual["debt"].between(-1.5, 1.5).all()
    assert (actual["housing"] == "own").all()


@pytest.mark.parametrize("method", METHODS)
def test_moving_into_range_can_suffice(normal_rows, method):
    model = LogisticRegression().fit(normal_rows, normal_rows["a"] > 0)
    search = getattr(Counterfactuals(model, normal_rows), method)
    actual = search({"a": -1, "b": 0.3, "c": 0.2}, ranges={"a": (9, None)})
    assert actual.iloc[0].tolist() == [9, 0.3, 0.2]


@pytest.mark.parametrize("conflict", [{"locked": ["b"]}, {"down": ["b"]}])
@pytest.mark.parametrize("method", METHODS)
def test_unreachable_range_gives_no_counterfactual(normal_rows, method, conflict):
    model = LogisticRegression().fit(normal_rows, normal_rows["a"] > 0)
    search = getattr(Counterfactuals(model, normal_rows), method)
    row = {"a": -0.5, "b": 0, "c": 0}
    assert len(search(row, ranges={"b": (1, 2)})) > 0
    assert search(row, ranges={"b": (1, 2)}, **conflict).empty


def test_directions_and_weights_steer_search(models, X):
    explainer = Counterfactuals(models["logistic"], X)
    rows = X[(models["logistic"].predict(X) == "no") & (X["income"] > 35)][:10]
    actual = explainer.find(rows, down=["income"])
    assert len(actual) > 0
    assert (actual["income"] <= rows["income"][actual.index]).all()
    cheap, costly = (
        explainer.changes(rows, explainer.find(rows, 1, weights={"income": weight}))
        for weight in (0.01, 100)
    )
    assert (cheap["feature"] == "income").sum() > (costly["feature"] == "income").sum()


def test_nearest_counterfactual_is_close_to_exact_boundary(normal_rows):
    model = LogisticRegression().fit(normal_rows, normal_rows["a"] + 0.3 * normal_rows["b"] > 0)
    rows = normal_rows[:20]
    actual = Counterfactuals(model, normal_rows).find(rows, 1)
    min_distances = abs(model.decision_function(rows)) / model.coef_[0, 0]
    assert actual.index.equals(rows.index)
    assert ((actual - rows).abs().sum(axis=1) <= 1.2 * min_distances + 0.01).all()


def test_greedy_moves_at_most_five_features_by_five_bins():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 12))).add_prefix("x")
    model = LogisticRegression().fit(X, X.sum(axis=1) > 0)
    actual = Counterfactuals(model, X).greedy(X[:40])
    moves = (actual - X.loc[actual.index]).abs()
    assert len(actual) > 30
    assert (moves > 0).sum(axis=1).max() <= 5
    assert (moves <= 5.5 * X.std() / 2).where(X.loc[actual.index].abs() < 2, True).all(axis=None)


@pytest.mark.parametrize("method", METHODS)
def test_search_crosses_plateau_to_third_class(method):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 20, (2000, 3)), columns=list("abc"))
    y = np.select([(X["a"] > 14) & (X["b"] > 14), X["c"] > 15], ["far", "near"], "home")
    model = DecisionTreeClassifier().fit(X, y)
    actual = getattr(Counterfactuals(model, X), method)({"a": 8, "b": 8, "c": 8}, target="far")
    assert set(model.predict(actual)) == {"far"}


@pytest.mark.parametrize("method", METHODS)
def test_search_obeys_threshold(normal_rows, method):
    y = normal_rows["a"] + np.random.default_rng(1).normal(size=2000) > 0
    model = LogisticRegression().fit(normal_rows, y)
    data = build_data_from_estimators({"A": model, "B": model}, normal_rows, y, threshold=0.85)
    rows = normal_rows[model.predict_proba(normal_rows)[:, 1].round(1) == 0.6][:10]
    actual = getattr(Counterfactuals(data.get_estimator("A"), normal_rows), method)(rows)
    assert actual.index.nunique() == 10
    assert (model.predict_proba(actual)[:, 1] >= 0.85).all()


@pytest.mark.parametrize(
    ("target", "low", "high"), [("H", 60, 999), ("low", 0, 50), (None, 60, 999)]
)
@pytest.mark.parametrize("method", METHODS)
def test_regressor_reaches_requested_band(normal_rows, method, target, low, high):
    model = LinearRegression().fit(normal_rows, 55 + 10 * normal_rows["a"] + normal_rows["b"])
    explainer = Counterfactuals(model, normal_rows, cuts=[50, 60])
    row = {"a": 0.2, "b": 0, "c": 0}
    actual = getattr(explainer, method)(row, target=target)
    assert list(explainer.changes(row, actual[:1])["feature"]) == ["a"]
    assert ((model.predict(actual) >= low) & (model.predict(actual) < high)).all()


@pytest.mark.parametrize("method", METHODS)
def test_empty_result_says_so(models, X, method):
    actual = getattr(Counterfactuals(models["forest"], X), method)(X.iloc[0], locked=list(X))
    assert actual.empty
    assert "No counterfactual was found" in repr(actual)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"locked": ["agee"]}, "did you mean 'age'"),
        ({"ranges": {"age": (50, 20)}}, r"must be \(lowest, highest\); got \(50, 20\)"),
        ({"ranges": {"housing": ["owns"]}}, "did you mean 'own'"),
        ({"weights": {"age": 0}}, "must be positive; got 0"),
        ({"target": "maybe"}, "unknown class 'maybe'"),
        ({"n": 0}, "n must be from 1 to 50; got 0"),
    ],
)
def test_invalid_option_raises(models, X, options, message):
    with pytest.raises(InputError, match=message):
        Counterfactuals(models["logistic"], X).find(X.iloc[0], **options)


def test_joint_counterfactuals_hold_under_every_model(models, X):
    rows = X[np.all([model.predict(X) == "no" for model in models.values()], axis=0)][:20]
    robust = Counterfactuals(models, X).find(rows, 2)
    assert robust.index.nunique() == 20
    assert all((model.predict(robust) == "yes").all() for model in models.values())
    explainer = Counterfactuals(models["logistic"], X)
    advice = explainer.find(rows, 1)
    expected = np.mean(models["rules"].predict(advice) == "no")
    assert explainer.fails_under(models["rules"], advice) == expected > 0


def test_measures_equal_manual_values():
    X = pd.DataFrame({"a": [0, 1, 2, 3, 4], "b": [0, 2, 4, 6, 8]})
    explainer = Counterfactuals(DecisionTreeClassifier().fit(X[["a"]], X["a"] > 2), X)
    actual = explainer.measures(X[:1], pd.DataFrame({"a": [3, 2], "b": [0, 4]}, [0, 0]), n=2)
    assert actual.tolist() == [0.5, 1.75, 0.25, 1.5]


def test_unusual_values_stay_unchanged(X, loans):
    table = X.assign(housing=X["housing"].where(X["housing"] != "rent"))
    model = make_pipeline(FeatureEncoder(), RandomForestClassifier(5, random_state=0))
    model.fit(table, loans["B"])
    rows = table[:20].assign(age=table["age"] + 0.5, extra=1).iloc[:, ::-1]
    actual = Counterfactuals(model, table).find(rows, locked="age")
    is_always_refused = rows["housing"].isna() & (rows["age"] < 30)
    assert set(actual.index) >= set(rows.index[~is_always_refused])
    assert actual["age"].equals(rows["age"][actual.index])
    assert actual["housing"].isna().equals(rows["housing"][actual.index].isna())
