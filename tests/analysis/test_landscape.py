import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.metrics import confusion_matrix, roc_curve
from sklearn.preprocessing import scale

from modeltradeoff.analysis import landscape
from modeltradeoff.analysis.landscape import (
    compute_landscape,
    compute_merges,
    compute_model_vectors,
)
from modeltradeoff.data.decision import Bins
from modeltradeoff.errors import InputError


@pytest.fixture
def predictions(loans, make_predictions):
    return make_predictions({model: loans[model].to_numpy() for model in "ABC"}, loans.Y)


def test_landscape_and_merges_equal_scikit_learn_and_scipy(predictions, loans):
    labels = loans[["Y", "A", "B", "C"]].T
    vectors = compute_model_vectors(predictions)
    actual = compute_landscape(vectors)
    pca = PCA(2, svd_solver="full")
    np.testing.assert_allclose(actual.table.abs(), abs(pca.fit_transform(labels)), atol=1e-6)
    np.testing.assert_allclose(actual.axes.variance_fractions, pca.explained_variance_ratio_)
    np.testing.assert_allclose(compute_merges(vectors)["distance"], linkage(labels, "ward")[:, 2])


def test_prediction_vectors_of_unordered_classes_count_weighted_mismatches(make_predictions):
    outputs = {"A": [0, 0, 0], "B": [1, 0, 0], "C": [0, 2, 0]}
    weights = np.array([0.5, 2, 0.5])
    predictions = make_predictions(outputs, classes=tuple("xyz"), sample_weight=weights)
    actual = pdist(compute_model_vectors(predictions), "sqeuclidean")
    np.testing.assert_allclose(actual, [1, 4, 5])


def test_confusion_vectors_equal_scikit_learn(predictions, loans):
    expected = scale([confusion_matrix(loans.Y, loans[model]).ravel() for model in "ABC"])
    np.testing.assert_allclose(compute_model_vectors(predictions, "confusion"), expected)


def test_roc_vectors_equal_scikit_learn_with_weights_and_ties(make_predictions):
    rng = np.random.default_rng(0)
    y_true = rng.integers(0, 2, 500)
    scores = ((y_true + 3 * rng.random(500)) / 4).round(1)
    weights = rng.random(500)
    predictions = make_predictions({"A": scores}, y_true, sample_weight=weights)
    curve = roc_curve(y_true, scores, sample_weight=weights)[:2]
    expected = np.interp(np.linspace(0, 1, 101), *curve)
    np.testing.assert_allclose(compute_model_vectors(predictions, "roc").loc["A"], expected)


@pytest.mark.parametrize("by", ["confusion", "roc", "information"])
def test_similar_models_merge_first(predictions, by):
    first = compute_merges(compute_model_vectors(predictions, by)).iloc[0]
    assert {first.left_model, first.right_model} == {"A", "C"}


def test_compute_model_vectors_unknown_basis_raises(predictions):
    with pytest.raises(InputError, match="did you mean 'confusion'"):
        compute_model_vectors(predictions, "confusions")


def test_authors_predictions_give_table_1(authors, config, make_predictions):
    table = pd.read_csv(authors / "Adult_testdata_and_prediction.csv")
    expected = pd.DataFrame(config.paper.table1, ["DR1", "DR2"]).T
    outputs = {model: table[model].to_numpy(int) for model in expected.index.drop("Y")}
    actual = compute_landscape(compute_model_vectors(make_predictions(outputs, table["Y"]))).table
    for axis in expected:
        sign = np.sign(actual[axis] @ expected[axis])
        assert (sign * actual[axis]).round(2).to_dict() == expected[axis].to_dict()


def test_weighted_band_distances_do_not_depend_on_batches(make_predictions, monkeypatch):
    monkeypatch.setattr(landscape, "_BATCH_ROWS", 7)
    rng = np.random.default_rng(0)
    values = rng.integers(3, size=(3, 50))
    weights = 9 * rng.random(50)
    predictions = make_predictions(
        dict(zip("ABC", values, strict=True)),
        task="regression",
        classes=tuple("LMH"),
        sample_weight=weights,
    ).replace_decisions(dict.fromkeys("ABC", Bins((1, 2))))
    expected = pdist(values, w=weights / weights.mean())
    np.testing.assert_allclose(pdist(compute_model_vectors(predictions)), expected)


def test_confusion_vectors_of_three_classes_equal_scikit_learn(make_predictions):
    y_true, *y_preds = np.random.default_rng(0).integers(3, size=(4, 100))
    predictions = make_predictions(
        dict(zip("ABC", y_preds, strict=True)), y_true, classes=tuple("xyz")
    )
    expected = scale([confusion_matrix(y_true, y_pred).ravel() for y_pred in y_preds])
    np.testing.assert_allclose(compute_model_vectors(predictions, "confusion"), expected, atol=1e-9)


def test_farthest_model_has_positive_coordinates():
    vectors = pd.DataFrame([[-9.0, 0], [2, -3], [3, 1], [3, 1], [1, 1]])
    for sign in (1, -1):
        table = compute_landscape(sign * vectors).table
        assert table.max().equals(table.abs().max())
