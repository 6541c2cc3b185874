import numpy as np
import pandas as pd
import polars
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from modeltradeoff.data.decision import Threshold
from modeltradeoff.errors import InputError
from modeltradeoff.io.from_arrays import build_comparison_data
from modeltradeoff.io.suggestions import AmbiguousInputError

X = pd.DataFrame({"age": [20, 30, 40, 50]})
LABELS = {"A": [0, 0, 1, 1], "B": [0, 1, 1, 1]}


def build_test_set(*args, **kwargs):
    return build_comparison_data(*args, **kwargs).test


def get_predicted_names(predictions, model):
    return [predictions.classes[index] for index in predictions[model].labels]


@pytest.fixture(scope="module")
def probability(loans):
    return expit((loans.income - 45) / 8 - loans.debt)


@pytest.mark.parametrize(
    "other",
    [
        ["no", "no", " yes", "YES"],
        [0, 0, 1, 1],
        [False, False, True, True],
        ["0", "0", "1.0", "1"],
        [0.1, 0.4, 0.5, 0.9],
        np.array([-1e-8, 0.4, 0.5, 1.0000001], np.float32),
    ],
)
def test_spellings_of_one_label_agree(other):
    actual = build_test_set(X, {"A": ["No", "No", "Yes", "Yes"], "B": other})
    assert actual["B"].labels.tolist() == actual["A"].labels.tolist() == [0, 0, 1, 1]
    assert actual.classes == ("No", "Yes")
    assert 0 <= actual["B"].values.min() <= actual["B"].values.max() <= 1


@pytest.mark.parametrize(
    ("predictions", "message"),
    [
        ({"A": ["bad", "bad", "good", "good"], "B": [0, 0, 1, 1]}, "same labels"),
        ({"A": [-1, -1, 1, 1], "B": [0, 0, 1, 1]}, "same labels"),
        ({"A": [0, 1, 1, 1], "B": [0, 1, 1]}, "'B' has 3 rows"),
        ({"A": [0, 1, 1, 1], "B": [0, None, 1, 1]}, "'B' has no usable value in 1 of 4 rows"),
        ({"A": [0, 1, 1, 1], "B": [0.1, np.nan, 0.6, 0.7]}, "first in row 2"),
        ({"A": [0, 1, 1, 1], "B": pd.Series([0, 1, 1, 1], [4, 5, 6, 7])}, "another index"),
        ({"A": [0, 1, 2, 2], "B": [0.1, 0.2, 0.9, 0.3]}, "probabilities"),
        ({"A": [0, 1, 1, 1], "B": [-2.5, 0.3, 1.7, 1]}, "'B'"),
        ({"A": ["low", "medium", "high", "low"], "B": ["low", "med", "high", "low"]}, "'B'"),
        ({"A": ["low", "medium", "high", "low"], "B": ["low", "?", "medium", "high"]}, "'B'"),
        ({"A": list("abab"), "B": np.full((4, 3), 1 / 3)}, "3 columns of scores"),
        ({"A": list("abab"), "B": pd.DataFrame(0.5, range(4), ["c", "d"])}, "same labels"),
        ({"A": [0, 1, 1, 1]}, "2 to 100 models"),
        ({"A": [0, 1, 1, 1], "Y": [0, 1, 1, 1]}, "named 'Y'"),
        ([[0, 1, 1, 1], [0, 1, 1, 1]], "dict or a DataFrame"),
    ],
)
def test_bad_predictions_raise(predictions, message):
    with pytest.raises(InputError, match=message):
        build_comparison_data(X, predictions)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": 0.3}, "only labels"),
        ({"tolerance": 1}, "needs a regression"),
        ({"tolerance": -1}, "at least 0"),
        ({"task": "ranking"}, "task must be"),
        ({"cuts": [2, 1]}, "increasing"),
        ({"cuts": [0.5], "threshold": 0.5}, "needs two classes"),
        ({"sample_weight": [1, -1, 1, 1]}, "got -1 in row 2"),
        ({"sample_weight": [0, 0, 0, 0]}, "must be positive"),
        ({"entity_id": "agee"}, "did you mean 'age'"),
        ({"entity_id": [7, 7, 7, 7]}, "at least 2 distinct"),
        ({"interpretable": "C"}, "unknown model 'C'"),
        ({"scores": {"C": [0.1, 0.2, 0.3, 0.4]}}, "unknown model 'C'"),
    ],
)
def test_bad_options_raise(options, message):
    with pytest.raises(InputError, match=message):
        build_comparison_data(X, LABELS, **options)


def test_series_are_matched_by_index():
    labels = pd.Series([0, 0, 0, 1])
    actual = build_test_set(X, {"A": labels, "B": labels[::-1]}, labels[[2, 3, 0, 1]])
    assert actual["B"].labels.tolist() == actual.y_true.tolist() == [0, 0, 0, 1]


def test_repeated_index_labels_are_kept():
    index = pd.Index([5, 5, 6, 6])
    predictions = pd.DataFrame(LABELS, index)
    actual = build_test_set(X.set_axis(index), predictions, predictions.A, groups=predictions.B)
    pd.testing.assert_frame_equal(actual.labels, predictions, check_dtype=False)
    assert actual.groups.B.tolist() == LABELS["B"]


def test_polars_columns_are_matched_by_position():
    table = polars.DataFrame(LABELS | {"sex": list("fmfm")})
    features = X.set_axis([3, 2, 1, 0])
    actual = build_test_set(features, table["A", "B"], table["A"], groups=table["sex"])
    assert actual.labels.to_dict("list") == LABELS
    assert actual.groups.sex.tolist() == list("fmfm")


def test_threshold_applies_to_positive_class():
    y = ["bad", "bad", "good", "good"]
    predictions = {"A": [0.9, 0.6, 0.3, 0.1], "B": y}
    actual = build_test_set(X, predictions, y, positive="bad", threshold=0.7)
    assert get_predicted_names(actual, "A") == ["bad", "good", "good", "good"]


@pytest.mark.parametrize("names", [("yes", "no"), ("p_yes", "p_no"), ("P(1)", "P(0)"), (1, 0)])
def test_probability_frame_is_matched_by_class_name(loans, probability, names):
    frame = pd.DataFrame({names[0]: probability, names[1]: 1 - probability})
    labels = np.where(probability >= 0.5, "yes", "no")
    actual = build_test_set(loans[["age"]], {"labels": labels, "frame": frame})
    np.testing.assert_allclose(actual["frame"].values, probability)


@pytest.mark.parametrize("positive", [None, "churn", "no churn"])
def test_probability_matrix_follows_positive_class(loans, positive):
    features = loans[["income", "debt"]]
    y = loans.Y.map({0: "no churn", 1: "churn"})
    model = LogisticRegression().fit(features, y)
    predictions = {"matrix": model.predict_proba(features), "labels": model.predict(features)}
    actual = build_test_set(features, predictions, y, positive=positive)
    assert get_predicted_names(actual, "matrix") == predictions["labels"].tolist()


def test_multiclass_matrices_are_kept_in_class_order():
    matrix = np.random.default_rng(0).dirichlet(np.ones(3), 4)
    predictions = {
        "matrix": matrix,
        "frame": pd.DataFrame(matrix, columns=["Z", "a", "b"])[["b", "Z", "a"]],
        "margins": np.log(matrix),
    }
    actual = build_test_set(X, predictions, ["a", "b", "Z", "a"])
    assert actual.classes == ("a", "b", "Z")
    np.testing.assert_allclose(actual["matrix"].values, matrix[:, [1, 2, 0]])
    np.testing.assert_allclose(actual["frame"].values, matrix[:, [1, 2, 0]])
    assert actual["margins"].kind == "margin"
    assert actual["margins"].labels.tolist() == actual["matrix"].labels.tolist()


@pytest.mark.parametrize("has_y", [True, False])
def test_inverted_probabilities_raise(loans, probability, has_y):
    predictions = {"A": 1 - probability, "B": loans.B}
    with pytest.raises(InputError, match=r"'A' are high where the label is '0'.*set positive='0'"):
        build_comparison_data(loans[["age"]], predictions, loans.Y if has_y else None)


def test_noise_on_repeated_entities_is_not_taken_for_inversion():
    rng = np.random.default_rng(0)
    entity_ids = np.arange(60).repeat(50)
    predictions = {f"M{number}": rng.random(60)[entity_ids] for number in range(20)}
    y = rng.integers(2, size=60)[entity_ids]
    features = pd.DataFrame({"u": rng.random(3000)})
    assert len(build_test_set(features, predictions, y, entity_id=entity_ids).models) == 20
    with pytest.raises(InputError, match="inverted"):
        build_comparison_data(features, predictions, y)


def test_probabilities_of_unsettled_class_need_evidence(loans, probability):
    y = loans.Y.map({0: "cat", 1: "dog"})
    assert build_test_set(loans[["age"]], {"A": probability, "B": y}, y).classes == ("cat", "dog")
    noise = np.random.default_rng(0).random(len(loans))
    with pytest.raises(InputError, match="could be those of 'cat' or of 'dog'"):
        build_comparison_data(loans[["age"]], {"A": noise, "B": y}, y)


def test_reported_labels_count_until_threshold_is_set(loans, probability):
    arguments = (loans[["age"]], loans[["A", "B"]], loans.Y)
    actual = build_test_set(*arguments, scores={"B": probability})["B"]
    np.testing.assert_array_equal(actual.labels, loans.B)
    np.testing.assert_array_equal(actual.values, probability)
    actual = build_test_set(*arguments, scores={"B": probability}, threshold=0.9)["B"]
    np.testing.assert_array_equal(actual.labels, probability >= 0.9)


@pytest.mark.parametrize("has_y", [True, False])
def test_scorecard_points_take_their_own_threshold(loans, probability, has_y):
    points = (500 + 200 * probability).round().astype(int)
    arguments = (loans[["age"]], {"A": probability, "B": points}, loans.Y if has_y else None)
    actual = build_test_set(*arguments, threshold={"A": 0.15, "B": 620})
    np.testing.assert_array_equal(actual["A"].labels, probability >= 0.15)
    np.testing.assert_array_equal(actual["B"].labels, points >= 620)
    rates = build_test_set(*arguments, selection_rate=0.1).labels.mean()
    np.testing.assert_allclose(rates, 0.1, atol=0.02)
    for options in ({}, {"threshold": 0.15}):
        with pytest.raises(InputError, match=r"set threshold=.*'B'"):
            build_comparison_data(*arguments, **options)


def test_signed_margin_is_cut_at_zero(loans):
    actual = build_test_set(loans[["age"]], {"A": loans.income - 45, "B": loans.B}, loans.Y)["A"]
    assert (actual.kind, actual.decision) == ("margin", Threshold(0.0))


def test_scores_slightly_outside_unit_interval_are_not_cut_at_zero(loans, probability):
    predictions = {"A": 1.2 * probability - 0.1, "B": loans.B}
    with pytest.raises(InputError, match=r"set threshold=\{'A': 0.5\}"):
        build_comparison_data(loans[["age"]], predictions, loans.Y)


@pytest.mark.parametrize("label", [0, 1, "yes", "cat"])
def test_one_class_and_constant_models_are_accepted(label):
    actual = build_test_set(X, {"A": [label] * 4, "B": [label] * 4}, [label] * 4)
    assert len(actual.classes) == 2
    assert get_predicted_names(actual, "A") == [str(label)] * 4


def test_weight_and_entity_columns_are_no_features(loans):
    table = loans[["age"]].assign(w=loans.debt.abs(), family=loans.index // 3)
    data = build_comparison_data(table, loans[["A", "B"]], sample_weight="w", entity_id="family")
    assert data.test.schema.names == ["age"]
    assert data.roles.role.tolist() == ["feature", "weight", "entity"]
    np.testing.assert_array_equal(data.test.sample_weight, table.w)
    np.testing.assert_array_equal(data.test.entity_ids, table.family)


def test_repeating_id_is_the_default_entity(loans):
    table = loans[["income"]].assign(customer_id=loans.index // 3 + 777_000)
    data = build_comparison_data(table, loans[["A", "B"]])
    np.testing.assert_array_equal(data.test.entity_ids, loans.index // 3)
    assert "777" not in " ".join(data.notes)
    assert build_test_set(table, loans[["A", "B"]], entity_id=False).entity_ids is None


def test_ids_and_constants_are_left_out_and_one_hot_family_is_a_group(loans):
    table = pd.get_dummies(loans[["age", "housing"]]).assign(
        one=1, row_id=loans.index * 7, name=loans.index.map("p{}".format)
    )
    actual = build_test_set(table, loans[["A", "B"]], groups="housing")
    assert actual.schema.names == ["age", "housing"]
    assert actual.groups.housing.tolist() == loans.housing.tolist()


def test_dropped_first_level_is_still_one_category(loans):
    table = pd.get_dummies(loans[["housing"]], drop_first=True)
    actual = build_test_set(table, loans[["A", "B"]]).schema["housing"].levels
    assert actual == ("own", "rent", "(other)")


def test_features_and_probabilities_are_not_copied(loans, probability):
    matrix = np.random.default_rng(0).random((len(loans), 3))
    scores = probability.to_numpy()
    actual = build_test_set(matrix, {"A": scores, "B": loans.B}, loans.Y, sample_weight="x2")
    assert np.shares_memory(actual.features["x1"].to_numpy(), matrix)
    assert np.shares_memory(actual["A"].values, scores)


def test_regression_uses_given_cuts_and_tolerance():
    predictions = {"A": [1, 4.5, 7, 9], "B": [1, 4.4, 7, 7.4]}
    actual = build_test_set(X, predictions, [1, 5, 7, 9], cuts=[4.5, 7.5], tolerance=1)
    assert actual.labels.to_dict("list") == {"A": [0, 1, 1, 2], "B": [0, 0, 1, 1]}
    assert actual.find_disagreements("A", "B").tolist() == [False, False, False, True]


def test_regression_defaults_to_tertiles_and_stated_tolerance(loans):
    predictions = {"A": loans.income + 1, "B": loans.income - 1}
    data = build_comparison_data(loans[["age"]], predictions, loans.income)
    assert data.test.cuts == pytest.approx(loans.income.quantile([1 / 3, 2 / 3]).tolist())
    assert data.test.tolerance == pytest.approx(loans.income.std() / 4, rel=0.05)
    assert f"at least {data.test.tolerance:g}" in " ".join(data.notes)


def test_regression_never_raises_because_of_bands(loans):
    y = loans.income * (loans.age > 60)
    predictions = {"A": y / 2, "B": y}
    assert len(set(build_test_set(loans[["age"]], predictions, y).true_labels)) == 3
    assert set(build_test_set(loans[["age"]], predictions, y, cuts=[-5]).true_labels) == {1}
    assert build_test_set(X, LABELS, [3, 3, 3, 3], task="regression").cuts == ()


def test_star_ratings_are_a_regression(loans):
    stars = loans.age % 5 + 1
    predictions = {"A": stars + loans.debt / 3, "B": stars}
    assert build_test_set(loans[["income"]], predictions, stars).is_regression
    assert not build_test_set(loans[["income"]], {"A": stars, "B": stars}, stars).is_regression


@pytest.mark.parametrize("has_y", [True, False])
def test_many_integer_classes_raise_unless_regression_is_requested(loans, has_y):
    codes = loans.age % 22
    arguments = (loans[["income"]], {"A": codes, "B": (codes + 1) % 22}, codes if has_y else None)
    with pytest.raises(InputError, match=r"22 distinct.*set task='regression'"):
        build_comparison_data(*arguments)
    assert build_test_set(*arguments, task="regression").is_regression


def test_rounded_values_are_a_regression_but_exact_codes_raise(loans):
    prices = (10 * loans.income).round().astype(int)
    noisy_prices = prices + (30 * loans.debt).round().astype(int)
    predictions = {"A": noisy_prices, "B": noisy_prices + 1}
    assert build_test_set(loans[["age"]], predictions, prices).is_regression
    codes = pd.Series(loans.index % 200)
    with pytest.raises(InputError, match="200 distinct whole numbers"):
        build_comparison_data(loans[["age"]], {"A": codes * loans.A, "B": codes * loans.B}, codes)


@pytest.mark.parametrize("classes", [["low", "medium", "high"], list("abcdefhg")])
def test_unnamed_matrix_out_of_sorted_order_raises(classes):
    rng = np.random.default_rng(0)
    indices = rng.integers(len(classes), size=600)
    scores = np.eye(len(classes))[indices] + 2 * rng.random((600, len(classes)))
    matrix = scores / scores.sum(axis=1, keepdims=True)
    X = rng.normal(size=(600, 2))
    y = np.array(classes)[indices]
    sorted_matrix = matrix[:, np.argsort(classes)]
    named = pd.DataFrame(matrix, columns=classes)
    actual = build_comparison_data(X, {"A": sorted_matrix, "B": named}, y).test
    np.testing.assert_array_equal(actual["A"].labels, actual["B"].labels)
    with pytest.raises(InputError, match="columns of 'B' must be in the sorted order"):
        build_comparison_data(X, {"A": sorted_matrix, "B": matrix}, y)


def test_label_and_predictions_inside_features_are_left_out(applicants):
    table = applicants[["age", "Y", "A", "B"]]
    predictions = {"A": table["A"], "B": applicants["D"]}
    actual = build_comparison_data(table, predictions, table["Y"])
    assert list(actual.test.features) == ["age", "B"]


def test_expected_counts_below_one_suggest_regression(applicants):
    predictions = {"A": applicants["C"], "B": applicants["ratio"]}
    with pytest.raises(AmbiguousInputError) as raised:
        build_comparison_data(applicants[["age"]], predictions, applicants["age"] % 4)
    assert raised.value.options == {"task": "regression"}


def test_percentages_suggest_threshold_50(applicants):
    predictions = {"A": 100 * applicants["C"] ** 2, "B": applicants["B"]}
    with pytest.raises(AmbiguousInputError) as raised:
        build_comparison_data(applicants[["age"]], predictions, applicants["Y"])
    assert raised.value.options == {"threshold": {"A": 50}}


def test_selection_rate_note_gives_attained_rate(applicants):
    predictions = {"coarse": applicants["C"].round(1), "fine": applicants["C"]}
    data = build_comparison_data(
        applicants[["age"]], predictions, applicants["Y"], selection_rate=0.1
    )
    rate = data.test["coarse"].labels.mean()
    assert rate != 0.1
    assert any(note.startswith("coarse") and f"selects {rate:.1%}" in note for note in data.notes)
