import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.metrics import roc_auc_score

from modeltradeoff.analysis.substitute import SURROGATE, find_substitute, fit_surrogate
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.intervals import estimate_mean
from modeltradeoff.metrics.registry import get_metric

ACCURACY = get_metric("accuracy", 2)


@pytest.fixture(scope="module")
def loan_sets(make_predictions, loans):
    outputs = {"oracle": loans.Y, "B": loans.B, "A": loans.A, "flat": 0 * loans.A}
    return make_predictions(outputs, loans.Y, X=loans.iloc[:, :4]).split_rows()


@pytest.mark.parametrize(("is_chosen", "alpha"), [(True, 0.05 / 4), (False, 0.05)])
def test_cost_is_measured_on_check_rows(loan_sets, is_chosen, alpha):
    actual = find_substitute(
        *loan_sets, "oracle", {"A", "B"}, ACCURACY, is_chosen_on_check_set=is_chosen
    )
    is_wrong = loan_sets[1]["A"].labels != loan_sets[1].y_true
    assert (actual.name, actual.model, actual.rules) == ("A", "oracle", "")
    assert actual.has_marked_models and not actual.is_surrogate
    assert actual.fidelity == pytest.approx(1 - is_wrong.mean())
    assert vars(actual.cost) == pytest.approx(vars(estimate_mean(is_wrong).get_interval(alpha)))


@pytest.mark.parametrize(("has_labels", "expected"), [(True, "accurate"), (False, "similar")])
def test_choice_uses_only_search_rows(make_predictions, has_labels, expected):
    y_true = np.arange(100) % 2
    model = y_true ^ (np.arange(100) < 30)
    outputs = {"model": model, "similar": model, "accurate": y_true}
    search_set = make_predictions(outputs, y_true if has_labels else None)
    check_set = make_predictions(
        {**outputs, "similar": y_true, "accurate": model}, search_set.y_true
    )
    actual = find_substitute(search_set, check_set, "model", set(outputs), ACCURACY)
    assert actual.name == expected
    assert (actual.cost is not None) == has_labels


@pytest.mark.parametrize("interpretable", [set(), {"flat"}])
def test_tree_stands_in_for_missing_or_constant_candidates(loan_sets, interpretable):
    actual = find_substitute(*loan_sets, "A", interpretable, ACCURACY)
    assert (actual.name, actual.is_surrogate) == (SURROGATE, True)
    assert actual.has_marked_models == bool(interpretable)
    assert actual.fidelity > 0.85 and actual.cost.value < 0.1


def test_constant_tree_or_no_features_give_no_substitute(loan_sets, make_predictions):
    assert find_substitute(*loan_sets, "flat", set(), ACCURACY) is None
    assert fit_surrogate(*loan_sets, "flat", ACCURACY).rules == "If every row: predict no"
    featureless = make_predictions({"A": [0, 1]}, [0, 1])
    assert find_substitute(featureless, featureless, "A", set(), ACCURACY) is None
    with pytest.raises(InputError, match="needs features"):
        fit_surrogate(featureless, featureless, "A", ACCURACY)


def parse_printed_tree(substitute, X):
    """Return, for each row, the text after "predict" in the one printed line that covers it."""
    lines = dict(line.split(": predict ") for line in substitute.rules.splitlines())
    coverage = np.array([rule.covers(X) for rule in substitute.leaves["rule"]])
    assert (coverage.sum(axis=0) == 1).all()
    assert substitute.leaves["rows"].tolist() == coverage.sum(axis=1).tolist()
    return np.array([lines[f"If {rule}"] for rule in substitute.leaves["rule"]])[coverage.argmax(0)]


@pytest.mark.parametrize("name", ["accuracy", "roc_auc"])
@pytest.mark.parametrize("class_count", [2, 4])
def test_printed_tree_is_the_scored_model(make_predictions, class_count, name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(2000, class_count))).add_prefix("x")
    probabilities = softmax(2 * X.to_numpy(), axis=1)
    y_true = (2 * X.to_numpy() + rng.gumbel(size=X.shape)).argmax(axis=1)
    outputs = {"A": probabilities[:, 1] if class_count == 2 else probabilities}
    classes = tuple("abcd"[:class_count])
    search_set, check_set = make_predictions(outputs, y_true, X=X, classes=classes).split_rows()
    actual = fit_surrogate(search_set, check_set, "A", get_metric(name, class_count))
    texts = parse_printed_tree(actual, check_set.features)
    labels = np.array([classes.index(text[0]) for text in texts])
    assert 0.65 < actual.fidelity == pytest.approx(np.mean(labels == check_set["A"].labels))
    y_check = check_set.y_true
    expected = np.mean(check_set["A"].labels == y_check) - np.mean(labels == y_check)
    if name == "roc_auc":
        scores = np.array([re.findall(r": ([\d.e-]+)", text) for text in texts], float).squeeze()
        targets = y_check if class_count == 2 else np.eye(class_count)[y_check]
        expected = roc_auc_score(targets, check_set["A"].values) - roc_auc_score(targets, scores)
        assert actual.leaves["score"].between(0, 1).all()
    assert actual.cost.value == pytest.approx(expected)


def test_printed_regression_tree_is_the_scored_model(make_predictions, loans):
    y_pred = 1234.5 * loans.income
    predictions = make_predictions({"A": y_pred}, y_pred, X=loans[["income"]], task="regression")
    search_set, check_set = predictions.split_rows()
    actual = find_substitute(search_set, check_set, "A", set(), get_metric("mse", None))
    texts = parse_printed_tree(actual, check_set.features)
    values = np.array([float(text.replace(",", "")) for text in texts])
    assert actual.cost.value == pytest.approx(np.mean((values - check_set.y_true) ** 2))
    assert actual.cost.value < 0.1 * y_pred.var()


def test_rare_labels_get_a_tree_that_is_not_constant(make_predictions):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"u": rng.random(8000)})
    labels = ((X.u > 0.9) & (rng.random(8000) < 0.2)).astype(int)
    sets = make_predictions({"A": labels}, labels, X=X).split_rows()
    actual = find_substitute(*sets, "A", set(), get_metric("balanced_accuracy", 2))
    assert 0 < actual.cost.value < 0.1  # a constant costs 0.5
