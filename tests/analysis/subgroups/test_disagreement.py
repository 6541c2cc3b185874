import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff import DisagreementRules
from modeltradeoff.errors import InputError


def test_planted_region_is_recovered(loans):
    X = loans.iloc[:, :4]
    is_different = loans["A"] != loans["B"]
    rules = DisagreementRules().fit(X[:2000], loans["A"][:2000], loans["B"][:2000])
    assert f1_score(is_different[2000:], rules.predict(X[2000:])) > 0.85
    actual = rules.rules_.iloc[0]
    assert "age ≤ 29" in str(actual["rule"])
    assert "housing = rent" in str(actual["rule"])
    assert (actual["a"], actual["b"]) == (1, 0)
    is_covered = actual["rule"].covers(X[:2000])
    assert actual["rows"] == is_covered.sum()
    assert actual["differ"] == pytest.approx(is_different[:2000][is_covered].mean())
    assert rules.rules_["rows"].min() >= 10


def test_limits_are_obeyed(loans):
    rules = DisagreementRules(max_rules=2, max_conditions=2)
    rules.fit(loans.iloc[:800, :4], loans["A"][:800], loans["income"][:800] > 50)
    assert len(rules.rules_) == 2
    assert rules.rules_["rule"].map(len).max() == 2


def test_three_classes_with_missing_values_and_dates():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"size": rng.random(2000), "day": pd.date_range("2020", periods=2000)})
    X.loc[rng.random(2000) < 0.1, "size"] = np.nan
    a = np.where(X["day"] < "2022-06-01", "low", "medium")
    b = np.where(X["size"].isna() & (a == "medium"), "high", a)
    rules = DisagreementRules().fit(X, a, b)
    assert "size is missing" in str(rules.rules_["rule"][0])
    assert "2022" in str(rules.rules_["rule"][0])
    assert f1_score(a != b, rules.predict(X)) > 0.97


def test_fitted_models_are_called_on_rows_that_could_exist(loans):
    X = pd.get_dummies(loans[["age", "housing"]])
    calls = []

    def predict_young(rows):
        calls.append(rows)
        return rows["age"] < 30

    tree = DecisionTreeClassifier().fit(X, X["age"] < 40)
    rules = DisagreementRules().fit(X, X["age"] < 30, tree.predict(X), [predict_young, tree])
    assert list(map(str, rules.rules_["rule"])) == ["age 30–39"]
    assert len(calls[0]) > len(X)
    assert (calls[0].filter(like="housing").sum(axis=1) == 1).all()


def test_models_that_share_a_hidden_input_are_explained_by_real_rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.integers(20, 70, 1000), "noise": rng.random(1000)})
    a = rng.random(1000) < 0.5
    rules = DisagreementRules().fit(X, a, a ^ (X["age"] >= 65))
    assert f1_score(X["age"] >= 65, rules.predict(X)) > 0.97


def test_rows_without_weight_get_no_rule():
    ages = np.arange(600) % 50 + 20
    a = np.zeros(600, dtype=bool)
    rules = DisagreementRules().fit(
        ages[:, None], a, (ages < 30) | (ages > 59), sample_weight=1.0 * (ages > 35)
    )
    assert rules.predict([[40], [65]]).tolist() == [False, True]
    assert rules.rules_["differ"].tolist() == [1]


def test_equal_models_give_no_rules():
    X = pd.DataFrame({"age": np.arange(50)})
    assert not DisagreementRules().fit(X, X["age"] > 9, X["age"] > 9).predict(X).any()


def test_invalid_input_raises():
    X = pd.DataFrame({"age": np.arange(100)})
    a = X["age"] > 20
    b = X["age"] > 60
    with pytest.raises(NotFittedError):
        DisagreementRules().predict(X)
    with pytest.raises(InputError, match="max_rules"):
        DisagreementRules(max_rules=0).fit(X, a, b)
    with pytest.raises(InputError, match="2 entries"):
        DisagreementRules().fit(X, a, b, [None])
    with pytest.raises(InputError, match="maybe"):
        DisagreementRules().fit(X, a, b, [None, lambda rows: ["maybe"] * len(rows)])
    with pytest.raises(InputError, match="age"):
        DisagreementRules().fit(X, a, b).predict(X.rename(columns={"age": "years"}))


def test_fit_scores_raises():
    X = pd.DataFrame({"age": np.arange(100)})
    with pytest.raises(InputError, match=r"b must hold at most 20 classes.*Comparison"):
        DisagreementRules().fit(X, X["age"] > 20, X["age"] / 100)


def test_predict_needs_no_weight_column():
    X = pd.DataFrame({"age": np.arange(100)})
    rules = DisagreementRules().fit(
        X.assign(weight=2.0), X["age"] > 20, X["age"] > 60, sample_weight="weight"
    )
    np.testing.assert_array_equal(rules.predict(X), X["age"].between(21, 60))


def test_region_with_many_directions_is_covered(simulate_customers):
    X, _, scores = simulate_customers(1200)
    is_different = (X["w"] > 1).to_numpy()
    a = np.digitize(scores, np.linspace(-5, 5, 19))
    b = (a + is_different * np.random.default_rng(1).integers(1, 4, len(X))) % 20
    rules = DisagreementRules().fit(X, a, b)
    assert f1_score(is_different, rules.predict(X)) > 0.95
    actual = rules.rules_.iloc[0]
    expected = actual["rule"].covers(X) & (a == actual["a"]) & (b == actual["b"])
    assert 0 < actual["matching"] == expected.sum() < actual["rows"]
