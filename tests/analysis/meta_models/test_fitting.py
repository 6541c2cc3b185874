from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from modeltradeoff.analysis.meta_models.fitting import fit_meta_model
from modeltradeoff.analysis.meta_models.result import MetaModel
from modeltradeoff.analysis.meta_models.target import Target
from modeltradeoff.analysis.meta_models.task import MetaModelTask
from modeltradeoff.config.models import Search
from modeltradeoff.errors import InputError
from modeltradeoff.io.from_arrays import build_comparison_data
from modeltradeoff.io.results import load_results, save_results

TARGET = Target("A", "B")


def evaluate_tables(result, X):
    """Predict from the stored tables alone, as their docstring says to read them."""
    covers = np.array([rule.covers(X) for rule in result.rules["rule"]])
    if result.form == "any":
        return covers.any(axis=0)
    if result.form == "all":
        return pd.DataFrame(covers).groupby(result.rules["clause"]).any().all().to_numpy()
    return result.rules["predicted"].to_numpy()[covers.argmax(axis=0)]


CNF_SEARCH = Search(
    estimator="modeltradeoff.learners.RuleSetClassifier",
    input="conditions",
    params={"CNF": True, "lambda0": 0.005},
)


@pytest.mark.parametrize(
    ("learner", "form"),
    [("corels", "list"), ("BRCG", "any"), (CNF_SEARCH, "all"), ("osdt", "tree"), ("tree", "tree")],
)
def test_tables_and_confusion_agree_with_predict(make_data, learner, form):
    data = make_data(noise=0.03)
    fitted = fit_meta_model(data, TARGET, learner)
    X = data.test.features
    actual = fitted.predict(X)
    assert fitted.result.form == form
    assert np.mean(actual == ((X.age < 35) & (X.housing == "rent"))) > 0.99
    np.testing.assert_array_equal(evaluate_tables(fitted.result, X), actual)
    test = MetaModelTask.from_data(data, TARGET).test
    expected = confusion_matrix(TARGET.mark_rows(test), fitted.predict(test.features))
    np.testing.assert_array_equal(fitted.result.get_counts("test"), expected)


def test_noise_adds_no_rules(make_data):
    result = fit_meta_model(make_data(3000, noise=0.1), TARGET, "brcg").result
    assert [len(rule) for rule in result.rules["rule"]] == [2]


def test_f1_finds_target_that_accuracy_ignores():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((2000, 2)) < 0.3, columns=["a", "b"])
    is_mismatch = X.a & (rng.random(2000) < 0.3)
    data = build_comparison_data(X, {"A": X.b * 1, "B": (X.b ^ is_mismatch) * 1}, None)
    for learner in ("osdt", "tree"):
        assert not fit_meta_model(data, TARGET, learner, "accuracy").result.has_rules
        np.testing.assert_array_equal(fit_meta_model(data, TARGET, learner, "f1").predict(X), X.a)


@pytest.mark.parametrize("learner", ["corels", "ebm"])
def test_result_does_not_name_rare_level(learner):
    X = pd.DataFrame({"town": ["Leeds"] * 40 + ["York"] * 40 + ["Eigg"] * 9})
    labels = np.arange(89) % 2
    data = build_comparison_data(X, {"A": labels, "B": labels ^ (X.town == "Eigg")}, None)
    result = fit_meta_model(replace(data, train=data.test), TARGET, learner).result
    text = "".join(table.to_string() for table in (result.rules, result.terms, result.shapes))
    assert "town" in text
    assert "Eigg" not in text


def test_absent_target_gives_constant_model():
    X = pd.DataFrame({"age": range(50)})
    data = build_comparison_data(X, {"A": X.age % 2, "B": X.age % 2}, None)
    fitted = fit_meta_model(data, TARGET)
    assert (fitted.result.form, fitted.result.has_rules) == ("none", False)
    assert not fitted.predict(X).any()


@pytest.mark.parametrize("learner", ["tree", "ebm"])
def test_result_survives_save_and_load(make_data, tmp_path, learner):
    expected = fit_meta_model(make_data(400), TARGET, learner).result
    save_results({"meta_model": expected}, tmp_path / "results")
    actual = load_results(tmp_path / "results", [MetaModel])["meta_model"]
    assert (actual.form, actual.chosen) == (expected.form, expected.chosen)
    for name in ("confusion", "rules", "splits", "terms", "shapes"):
        assert getattr(actual, name).to_csv() == getattr(expected, name).to_csv()


@pytest.mark.parametrize("options", [{"learner": "corel"}, {"metric": "auc"}])
def test_unknown_name_raises(make_data, options):
    with pytest.raises(InputError, match=f"unknown {next(iter(options))}"):
        fit_meta_model(make_data(), TARGET, **options)
