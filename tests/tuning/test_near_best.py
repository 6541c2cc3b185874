import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff.errors import InputError
from modeltradeoff.tuning.near_best import refit_near_best
from modeltradeoff.tuning.partitions import assign_folds
from modeltradeoff.tuning.tune import tune


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [3.5, 3.7]),
        ({"margin": 1}, [3.5, 3.7, 3.72]),
        ({"margin": 0.6}, [3.5]),
        ({"max_count": 1}, [3.5]),
        ({"max_count": 0}, []),
    ],
)
def test_refit_near_best_selects_distinct_close_candidates(scripted, options, expected):
    # The best has mean 3 and standard error 0.7071.
    search = scripted.build_search(
        {"losses": 3.7},
        {"losses": [1, 2, 3, 4, 5]},
        {"losses": [1, 2, 3, 4, 5], "size": 1},
        {"losses": 3.1, "max_rows": 80},
        {"losses": 3.5},
        {"losses": 3.72},
    )
    table = tune(search, scripted.dataset).candidates
    actual = refit_near_best(search, scripted.dataset, table, model_name="M", **options)
    assert [result.summary["cv_mean"] for result in actual.values()] == pytest.approx(expected)


def test_refit_near_best_names_and_predictions(build_dataset, tree_search):
    dataset = build_dataset()
    search = tree_search.model_copy(update={"grid": tree_search.grid | {"max_depth": [9]}})
    table = tune(search, dataset).candidates
    actual = refit_near_best(search, dataset, table, model_name="DTC", max_count=2, margin=1)
    leaf_sizes = table.sort_values("mean", ascending=False)["min_samples_leaf"].tolist()[1:3]
    assert list(actual) == [f"DTC (min_samples_leaf={size})" for size in leaf_sizes]
    X, y = dataset.train.features, dataset.train.target
    for size, (name, result) in zip(leaf_sizes, actual.items(), strict=True):
        model = DecisionTreeClassifier(max_depth=9, min_samples_leaf=size, random_state=40)
        expected = cross_val_predict(model, X, y, cv=PredefinedSplit(assign_folds(dataset, 40)))
        np.testing.assert_array_equal(result.predictions["fold_prediction"][:240], expected)
        expected = model.fit(X, y).predict(dataset.features)
        np.testing.assert_array_equal(result.predictions["prediction"], expected)
        assert result.summary["name"] == name


@pytest.mark.parametrize(
    ("row_count", "options", "message"),
    [(2, {"margin": -1}, "margin"), (2, {"max_count": -1}, "max_count"), (1, {}, "got 1")],
)
def test_refit_near_best_bad_argument_raises(scripted, row_count, options, message):
    search = scripted.build_search({"losses": 1}, {"losses": 4})
    table = tune(search, scripted.dataset).candidates[:row_count]
    with pytest.raises(InputError, match=message):
        refit_near_best(search, scripted.dataset, table, model_name="M", **options)
