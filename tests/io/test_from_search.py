import numpy as np
import pandas as pd
import pytest
from scipy.stats import loguniform
from sklearn.ensemble import RandomForestClassifier
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, HalvingGridSearchCV, RandomizedSearchCV
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff.errors import InputError
from modeltradeoff.io.from_search import build_data_from_search

COLUMNS = ["income", "debt"]


@pytest.fixture(scope="module")
def build_data(loans):
    def fit_and_build(search, target="Y", **options):
        train = loans[:600]
        test = loans[600:900]
        search.fit(train[COLUMNS], train[target])
        columns = [*COLUMNS, "age"] if "sample_weight" in options else COLUMNS
        return build_data_from_search(
            search,
            test[columns],
            test[target],
            X_train=train[columns],
            y_train=train[target],
            **options,
        )

    return fit_and_build


def make_tree_search(depths, **options):
    tree = DecisionTreeClassifier(random_state=0)
    return GridSearchCV(tree, {"max_depth": depths}, cv=3, **options)


def get_ranked_names(search, column="mean_test_score"):
    ranked = pd.DataFrame(search.cv_results_).sort_values(column, ascending=False, kind="stable")
    return [f"max_depth={params['max_depth']}" for params in ranked.params]


@pytest.mark.parametrize("refit", [True, False])
def test_candidates_are_refitted_on_training_rows_in_rank_order(loans, build_data, refit):
    search = make_tree_search([1, 2, 3, 4, 5], refit=refit)
    data = build_data(search, score_margin=1, max_models=3, sample_weight="age")
    assert data.test.models == get_ranked_names(search)[:3]
    for name in data.test.models:
        tree = DecisionTreeClassifier(max_depth=int(name[-1]), random_state=0)
        tree.fit(loans[COLUMNS][:600], loans.Y[:600])
        expected = tree.predict_proba(loans[COLUMNS][600:900])[:, 1]
        np.testing.assert_allclose(data.test[name].values, expected)


def test_candidates_beyond_margin_are_left_out(build_data):
    search = make_tree_search([1, 2, 3, 4, 5, 20])
    data = build_data(search)
    results = pd.DataFrame(search.cv_results_)
    margin = max(results.std_test_score[search.best_index_], 0.01 * search.best_score_)
    expected_count = max((results.mean_test_score >= search.best_score_ - margin).sum(), 2)
    assert len(data.test.models) == expected_count < 6
    assert build_data(search, score_margin=0).test.models == get_ranked_names(search)[:2]


def test_candidates_with_equal_predictions_count_once(build_data):
    data = build_data(make_tree_search([2, 50, 60, 70]), score_margin=1)
    assert sorted(data.test.models) == ["max_depth=2", "max_depth=50"]
    with pytest.raises(InputError, match="predict differently"):
        build_data(make_tree_search([50, 60]))


def test_multimetric_search_is_ranked_by_refit_metric_or_scoring(build_data):
    metrics = ["accuracy", "neg_log_loss"]
    search = make_tree_search([1, 3, 20], scoring=metrics, refit="neg_log_loss")
    by_refit = build_data(search, score_margin=100).test.models
    assert by_refit == get_ranked_names(search, "mean_test_neg_log_loss")
    by_accuracy = build_data(search, score_margin=100, scoring="accuracy").test.models
    assert by_accuracy == get_ranked_names(search, "mean_test_accuracy") != by_refit
    with pytest.raises(InputError, match="scoring must name"):
        build_data(search.set_params(refit=False))


def test_halving_candidates_get_the_full_resource(build_data):
    forest = RandomForestClassifier(random_state=0)
    search = HalvingGridSearchCV(
        forest, {"max_depth": [1, 2, 3, 4]}, resource="n_estimators", max_resources=6, cv=2
    )
    data = build_data(search, score_margin=1)
    assert data.test.models[0] == f"max_depth={search.best_params_['max_depth']}"
    sizes = [adapter.model.n_estimators for adapter in data.estimators.values()]
    assert sizes == [search.best_estimator_.n_estimators] * 4


def test_randomized_regression_search_has_short_names(build_data):
    pipeline = Pipeline([("ridge", Ridge())])
    distributions = {"ridge__alpha": loguniform(1, 1e5)}
    search = RandomizedSearchCV(pipeline, distributions, n_iter=4, cv=2, random_state=0)
    data = build_data(search, target="age")
    assert data.test.is_regression
    assert data.test.models[0] == f"alpha={search.best_params_['ridge__alpha']:.3g}"


def test_candidates_with_equal_descriptions_are_numbered(build_data):
    steps = [LogisticRegression(C=0.01), LogisticRegression(C=1)]
    search = GridSearchCV(Pipeline([("model", Ridge())]), {"model": steps}, cv=2)
    assert build_data(search).test.models == ["candidate 1", "candidate 2"]


def test_unfitted_search_raises(loans):
    with pytest.raises(InputError, match="fitted search"):
        build_data_from_search(make_tree_search([1]), loans, X_train=loans, y_train=loans.Y)
