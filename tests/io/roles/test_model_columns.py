import numpy as np
import pandas as pd
import pytest


@pytest.mark.parametrize(
    ("class_name", "score_name"),
    [("{}_pred", "{}_proba"), ("{}", "{}_score"), ("pred_{}", "prob_{}"), ("{} class", "{} P")],
)
@pytest.mark.parametrize("models", [(), ["A", "B"]])
def test_class_and_score_columns_are_one_model(
    load_frame, applicants, class_name, score_name, models
):
    table = applicants[["age", "Y"]]
    for model in "AB":
        table[class_name.format(model)] = applicants[model]
        table[score_name.format(model)] = applicants["C"]
    actual = load_frame(table, models=models).test
    assert actual.models == ["A", "B"]
    assert list(actual.features) == ["age"]
    np.testing.assert_array_equal(actual["B"].labels, applicants["B"])
    np.testing.assert_array_equal(actual["B"].values, applicants["C"])


@pytest.mark.parametrize("template", ["{model}_{name}", "p_{name}_{model}", "{model} P({name})"])
@pytest.mark.parametrize(
    "classes", [["0", "1"], ["churn", "no churn"], ["0", "1", "2"], ["very low", "low", "high"]]
)
@pytest.mark.parametrize("scale", [1, 100])
def test_probability_column_per_class_is_one_model(load_frame, template, classes, scale):
    rng = np.random.default_rng(0)
    expected = pd.DataFrame(rng.dirichlet(np.ones(len(classes)), 100), columns=classes)
    table = pd.DataFrame({"u": rng.normal(size=100), "label": expected.idxmax(axis=1)})
    for model in ("rf", "mine"):
        for name in reversed(classes):
            table[template.format(model=model, name=name)] = scale * expected[name]
    actual = load_frame(table).test
    assert actual.models == ["rf", "mine"]
    assert list(actual.features) == ["u"]
    np.testing.assert_allclose(actual["mine"].get_score_matrix(), expected[list(actual.classes)])


def test_numbered_models_are_no_class_columns(load_frame, applicants):
    table = applicants[["age", "Y"]].assign(model_0=applicants["C"], model_1=applicants["C"] ** 2)
    assert load_frame(table).test.models == ["model_0", "model_1"]


def test_shares_that_sum_to_one_stay_features(load_frame, applicants):
    shares = pd.DataFrame({"share_rent": applicants["ratio"], "share_own": 1 - applicants["ratio"]})
    actual = load_frame(shares.join(applicants[["Y", "A", "B"]])).test
    assert list(actual.features) == list(shares)


def test_confidence_beside_classes_is_no_feature(load_frame, applicants):
    confidence = np.maximum(applicants["C"], 1 - applicants["C"])
    table = applicants[["age", "Y"]].assign(
        A_pred=applicants["A"], A_proba=confidence, B_pred=applicants["B"], B_proba=confidence
    )
    actual = load_frame(table).test
    assert actual.models == ["A", "B"]
    assert actual["A"].kind == "label"
    assert list(actual.features) == ["age"]


@pytest.mark.parametrize(
    "names", [["{}_predict", "{}_p0", "{}_p1"], ["{}.pred_class", "{}.pred_no", "{}.pred_yes"]]
)
def test_exported_class_and_probability_columns_are_one_model(load_frame, applicants, names):
    expected = ["gbm", "glm"]
    table = applicants[["age"]].assign(Y=applicants["Y"].map({0: "no", 1: "yes"}))
    labels = applicants["A"].map({0: "no", 1: "yes"})
    for model in expected:
        for name, column in zip(names, [labels, 1 - applicants["C"], applicants["C"]], strict=True):
            table[name.format(model)] = column
    actual = load_frame(table).test
    assert actual.models == expected
    np.testing.assert_allclose(actual["glm"].values, applicants["C"])


def test_numbered_class_and_score_columns_pair_by_number(load_frame, applicants):
    sources = {"y_pred_1": "A", "y_pred_2": "B", "y_proba_1": "C", "y_proba_2": "C"}
    table = applicants[["age", "Y"]].assign(**{k: applicants[v] for k, v in sources.items()})
    actual = load_frame(table).test
    assert actual.models == ["y_pred_1", "y_pred_2"]
    np.testing.assert_array_equal(actual["y_pred_1"].values, applicants["C"])


def test_confidence_with_rare_positives_is_no_score(load_frame, applicants):
    probability = applicants["C"] ** 4 * 0.7
    table = applicants[["age", "Y", "B"]].assign(
        A_pred=(probability > 0.5).astype(int), A_proba=np.maximum(probability, 1 - probability)
    )
    assert load_frame(table).test["A"].kind == "label"
