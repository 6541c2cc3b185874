from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from modeltradeoff import InputError
from modeltradeoff.analysis.cases import _rank_contested_rows, compute_dependence, find_row_index
from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.tradeoff import RESULT_TYPES, Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.io.from_estimators import build_data_from_estimators
from modeltradeoff.io.results import load_results, save_results
from modeltradeoff.report.cases import build_cases_section

pytestmark = pytest.mark.filterwarnings("ignore:::shap")


@pytest.fixture(scope="module")
def X(loans):
    return loans[["age", "income", "debt"]][:600].set_axis(np.arange(600) % 300)


def test_cases_follow_constraints_and_survive_storage(X, loans, tmp_path):
    y = loans["Y"][:600].to_numpy()
    models = {
        "linear": LogisticRegression().fit(X, y),
        "tree": DecisionTreeClassifier(max_depth=4, random_state=0).fit(X, y),
    }
    data = build_data_from_estimators(models, X, y)
    data = replace(data, constraints={"locked": ["income"], "down": ["debt"]})
    tradeoff = Tradeoff(data, AnalysisOptions(metric="accuracy", margin=0.1))
    result = tradeoff.get_cases(2)
    explanations = [item for case in result.cases for item in case.explanations]
    assert [item.label for item in explanations] == [1, 0, 0, 1]
    assert sum(len(item.changes) for item in explanations) >= 4
    for item in explanations:
        debt_changes = item.changes[item.changes["feature"] == "debt"]
        assert "income" not in set(item.changes["feature"])
        assert ((debt_changes["new_float"] > debt_changes["old_float"]) == item.label).all()
    assert result.advice.robust_count > 0

    expected = repr(build_cases_section(tradeoff, 2))
    save_results(tradeoff.results, tmp_path / "results")
    results = load_results(tmp_path / "results", RESULT_TYPES)
    restored = Tradeoff(replace(data, estimators={}), tradeoff.options, results)
    assert repr(build_cases_section(restored, 2)) == expected


def test_regressors_aim_at_each_others_band(X):
    y = (X["income"] - 10 * X["debt"]).to_numpy()
    models = {
        "linear": LinearRegression().fit(X, y),
        "tree": DecisionTreeRegressor(max_depth=3).fit(X, y),
    }
    tradeoff = Tradeoff(build_data_from_estimators(models, X, y, cuts=[40, 60]))
    for case in tradeoff.get_cases(2).cases:
        first, second = case.explanations
        assert (first.target, second.target) == (second.label, first.label)
        assert len(first.changes) > 0
        assert len(second.changes) > 0
    assert "to reach “medium (40 to 60)”" in repr(build_cases_section(tradeoff, 2))


def test_cases_without_fitted_models_raise(make_predictions):
    data = ComparisonData(test=make_predictions({"A": [0, 1], "B": [1, 1]}, X={"u": [1, 2]}))
    with pytest.raises(InputError, match="needs the fitted model 'A'"):
        Tradeoff(data).get_cases(1)


def test_contested_rows_alternate_directions_from_the_sharpest(make_predictions):
    outputs = {"A": [0.6, 0.9, 0.1, 0.4, 0.99, 0.9], "B": [0.45, 0.2, 0.7, 0.9, 0.51, 0.2]}
    predictions = make_predictions(outputs, X={"u": [0, 1, 2, 3, 4, 1]})
    assert _rank_contested_rows(predictions, "A", "B") == [1, 2, 0, 3]


@pytest.mark.parametrize(("label", "match_count"), [(0, 2), (7, 0)])
def test_row_label_must_match_one_row(make_predictions, label, match_count):
    predictions = make_predictions({"A": [0, 1, 1]}).take_rows(np.array([0, 2, 0]))
    assert find_row_index(predictions, 2) == 1
    with pytest.raises(InputError, match=f"{match_count} have {label}"):
        find_row_index(predictions, label)


def test_dependence_covers_four_features_with_largest_effect():
    X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(100, 6)), columns=list("abcdef"))
    y = (X @ [1.0, 6, 3, -5, 2, 4]).to_numpy()
    data = build_data_from_estimators(dict.fromkeys("AB", LinearRegression().fit(X, y)), X, y)
    assert compute_dependence(data, ["A"])["feature"].unique().tolist() == list("bdfc")
    assert compute_dependence(data, ["A"], list("abcde"))["feature"].nunique() == 5
