import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression

from modeltradeoff.data.decision import Threshold
from modeltradeoff.io.adapters import adapt_model, adapt_pipeline


def test_adapt_model_reads_classes_and_columns_from_classifier(loans):
    X = loans[["income", "debt"]]
    model = LogisticRegression().fit(X, loans.Y.map({0: "no churn", 1: "churn"}))
    adapter = adapt_model(model, loans)
    assert adapter.encoding.classes == ("no churn", "churn")
    assert adapter.get_model_input(loans).equals(X)
    np.testing.assert_array_equal(adapter.predict_labels(loans), model.predict(X) == "churn")
    actual = adapter.replace_decision(Threshold(0.8)).predict_labels(loans)
    np.testing.assert_array_equal(actual, model.predict_proba(X)[:, 0] >= 0.8)


def test_adapt_model_assigns_bands_to_regressor(loans):
    model = LinearRegression().fit(loans[["income"]], loans.income + 0.01)
    actual = adapt_model(model, loans, cuts=[50]).predict_response(loans)
    np.testing.assert_allclose(actual.values, loans.income + 0.01)
    np.testing.assert_array_equal(actual.labels, loans.income >= 50)


def test_adapt_pipeline_gives_unseen_class_probability_zero(loans):
    X = loans[["income"]]
    model = LogisticRegression().fit(X, 2 * loans.Y)
    actual = adapt_pipeline(model, 3).predict_response(X)
    np.testing.assert_allclose(actual.values, np.insert(model.predict_proba(X), 1, 0, axis=1))
    np.testing.assert_array_equal(actual.labels, model.predict(X))
