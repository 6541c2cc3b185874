import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.tree import DecisionTreeRegressor

from modeltradeoff.analysis import surrogate
from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.analysis.surrogate import fit_surrogate_trees


def test_greedy_tree_equals_scikit_learn(make_predictions):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(20, size=(1500, 3)), columns=list("uvw"))
    y_pred = 1000 + 3 * X.u + 2 * X.v + rng.normal(size=1500)
    weights = rng.integers(1, 4, 1500) * 1.0
    predictions = make_predictions({"A": y_pred}, X=X, task="regression", sample_weight=weights)
    (tree,) = fit_surrogate_trees(predictions, "A", uses_labels=False)
    expected = DecisionTreeRegressor(max_depth=3).fit(X, y_pred, weights).predict(X)
    assert tree.predict_response(predictions).values == pytest.approx(expected, abs=0.5)


def test_leaves_partition_rows_with_missing_values_and_categories(make_predictions):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"u": rng.normal(size=900), "job": rng.choice(["a", "b", "c"], 900)})
    X.loc[::7, "u"] = np.nan
    y_pred = expit(X.u.fillna(20) + 2 * (X.job == "b"))
    predictions = make_predictions({"A": y_pred}, X=X)
    (tree,) = fit_surrogate_trees(predictions, "A", uses_labels=False)
    coverage = np.array([rule.covers(X) for rule in tree.rules])
    assert (coverage.sum(axis=0) == 1).all() and coverage.sum(axis=1).min() >= 10
    assert np.corrcoef(tree.predict_response(predictions).values, y_pred)[0, 1] > 0.9
    assert tree.values.max() == 0.999


def test_many_classes_are_recovered_without_redundant_leaves(make_predictions):
    X = pd.DataFrame({"u": np.arange(600) // 10, "v": np.arange(600) % 10})
    labels = np.digitize(X.u, [10, 22, 33, 45, 52])
    noisy_labels = np.where((X.u < 10) & (X.v < 3), 1, labels)
    predictions = make_predictions({"A": noisy_labels}, X=X, classes=tuple("abcdef"))
    (tree,) = fit_surrogate_trees(predictions, "A", uses_labels=True)
    assert tree.predict_response(predictions).labels.tolist() == noisy_labels.tolist()
    assert len(tree.rules) == 7


def test_splits_that_change_no_label_are_pruned(make_predictions):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"u": rng.random(2000)})
    labels = np.where(rng.random(2000) < 0.3 * X.u, 1, 2)
    predictions = make_predictions({"A": labels}, X=X, classes=tuple("abc"))
    (tree,) = fit_surrogate_trees(predictions, "A", uses_labels=True)
    assert tree.labels.tolist() == [2]


@pytest.mark.parametrize(("positive_count", "tree_count"), [(0, 1), (99, 2), (100, 1), (301, 2)])
def test_imbalanced_labels_get_a_second_tree(make_predictions, positive_count, tree_count):
    labels = (np.arange(400) < positive_count).astype(int)
    predictions = make_predictions({"A": labels}, X={"u": np.arange(400)})
    trees = fit_surrogate_trees(predictions, "A", uses_labels=True)
    assert len(trees) == tree_count
    for tree in trees:
        assert tree.predict_response(predictions).labels.tolist() == labels.tolist()


def test_leaf_values_have_three_digits_where_that_separates_them(make_predictions):
    is_high = np.arange(100) % 2
    predictions = make_predictions(
        {"A": 1.2345 + 4 * is_high, "B": 2020.123 + is_high}, X={"u": is_high}, task="regression"
    )
    actual = [fit_surrogate_trees(predictions, m, uses_labels=False)[0].values for m in "AB"]
    assert np.sort(actual).tolist() == [[1.23, 5.23], [2020.12, 2021.12]]


@pytest.mark.parametrize(("extra_rows", "leaf_count"), [(-1, 1), (0, 2), (1, 2)])
def test_greedy_split_requires_minimum_leaf_size(make_predictions, extra_rows, leaf_count):
    is_high = (np.arange(100) < MIN_GROUP_ROWS + extra_rows).astype(int)
    predictions = make_predictions({"A": 5.0 * is_high}, X={"u": is_high}, task="regression")
    (tree,) = fit_surrogate_trees(predictions, "A", uses_labels=False)
    assert len(tree.rules) == leaf_count


@pytest.mark.parametrize(("factor", "leaf_count"), [(0.98, 1), (1.02, 2)])
def test_greedy_split_requires_minimum_explained_variance(make_predictions, factor, leaf_count):
    u = np.arange(200) % 2
    residuals = np.repeat([-1, 1], 100)
    fraction = factor * surrogate._MIN_GAIN
    y_pred = 30 + 7 * (np.sqrt(fraction) * (2 * u - 1) + np.sqrt(1 - fraction) * residuals)
    predictions = make_predictions({"A": y_pred}, X={"u": u}, task="regression")
    (tree,) = fit_surrogate_trees(predictions, "A", uses_labels=False)
    assert len(tree.rules) == leaf_count


@pytest.mark.parametrize("rare_label", [0, 1])
def test_second_tree_weights_classes_equally(make_predictions, rare_label):
    # The rare class is 10% of all rows, and 30%, 15%, 5% and 0% of the rows with each value.
    u = np.repeat([0, 1, 2, 3, 3], 200)
    is_rare = np.arange(1000) % 200 < np.array([60, 30, 10, 0])[u]
    predictions = make_predictions({"A": is_rare == rare_label}, X={"u": u})
    trees = fit_surrogate_trees(predictions, "A", uses_labels=True)
    actual = [tree.predict_response(predictions).labels == rare_label for tree in trees]
    np.testing.assert_array_equal(actual, [np.zeros(1000), u < 2])
