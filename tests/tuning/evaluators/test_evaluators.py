"""Shared work must give the scores of separate fits."""

import subprocess
import sys

import numpy as np
import pytest
from sklearn import config_context
from sklearn.linear_model import BayesianRidge, Ridge
from sklearn.metrics import make_scorer, mean_squared_error, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from modeltradeoff.config.models import Search
from modeltradeoff.tuning.estimators import get_default_params, import_estimator_class
from modeltradeoff.tuning.evaluators.base import CandidateEvaluator
from modeltradeoff.tuning.evaluators.registry import find_evaluator
from modeltradeoff.tuning.results import FOLD_COLUMNS
from modeltradeoff.tuning.search import plan_fold_tasks, plan_search
from modeltradeoff.tuning.tune import tune

NEIGHBOR_GRID = {
    "n_neighbors": [1, 3, 9],
    "weights": ["uniform", "distance"],
    "algorithm": ["brute", "kd_tree"],
}
GRIDS = {
    "ADB": {"n_estimators": [8, 3], "algorithm": ["SAMME", "SAMME.R"]},
    "DTC": {"max_depth": [1, 2], "max_leaf_nodes": [None, 3]},
    "GNB": {"var_smoothing": [1e-5, 0.5, 5]},
    "KNN": NEIGHBOR_GRID,
    "LR": {"l1_ratio": [0, 1], "solver": ["lbfgs", "saga"], "tol": [1e-4, 0.3]},
    "LSVC": {"tol": [1e-4, 1e-3, 3], "max_iter": [5, 9999]},
    "MLP": {
        "solver": ["sgd", "adam"],
        "learning_rate": ["adaptive", "constant"],
        "max_iter": [20],
        "tol": [1e-4, 1],
    },
    "RBFSVC": {"kernel": ["poly", "rbf"], "degree": [2, 3], "C": [0.1, 1]},
    "RF": {"n_estimators": [3, 7], "max_depth": [2, 3]},
    "ADBR": {"n_estimators": [2, 5], "loss": ["linear", "square"]},
    "BR": {"max_iter": [1, 50], "tol": [1e-3, 0.3], "alpha_1": [1e-6, 9], "lambda_2": [1e-6, 9]},
    "DTR": {"splitter": ["best", "random"], "max_depth": [1, 2]},
    "KNR": NEIGHBOR_GRID,
    "Lasso": {"alpha": [1e-3, 1e3], "tol": [1e-8, 0.1], "max_iter": [2, 1000]},
    "RFR": {"n_estimators": [2, 5], "max_depth": [1, 2]},
    "Ridge": {"solver": ["auto", "lsqr"], "tol": [1e-9, 0.1], "fit_intercept": [True, False]},
    "SVR": {"C": [0.1, 1]},
}


def build_search(config, name, **settings):
    search = config.get_search("results", "german", name).to_exhaustive()
    metric = "mse" if search.task == "regression" else "roc_auc"
    return search.model_copy(update={"metric": metric} | settings)


def get_fold_scores(peer):
    return np.transpose([peer.cv_results_[f"split{index}_test_score"] for index in range(5)])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", GRIDS)
def test_tune_fold_scores_equal_grid_search_cv(config, build_dataset, name):
    search = build_search(config, name, grid=GRIDS[name])
    is_regression = search.task == "regression"
    dataset = build_dataset(is_regression=is_regression, is_rounded=name.startswith("KN"))
    estimator = import_estimator_class(search.estimator)(**get_default_params(search, 40))
    scoring = make_scorer(mean_squared_error) if is_regression else "roc_auc"
    peer = GridSearchCV(estimator, search.grid, scoring=scoring, refit=False)
    peer.fit(dataset.train.features.to_numpy(), dataset.train.target)
    result = tune(search, dataset)
    np.testing.assert_allclose(result.candidates[FOLD_COLUMNS], get_fold_scores(peer), rtol=1e-6)
    expected = result.pipeline.predict(dataset.features)
    np.testing.assert_allclose(result.predictions["prediction"], expected)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["ADB", "BR", "GNB", "Lasso", "RBFSVC", "RF"])
def test_tune_normalized_weighted_scores_equal_grid_search_cv(config, build_dataset, name):
    grid = {key: values[:1] if key == "tol" else values for key, values in GRIDS[name].items()}
    search = build_search(config, name, grid=grid, params={"normalize": True})
    dataset = build_dataset(is_regression=search.task == "regression", is_weighted=True)
    params = get_default_params(search, 40)
    del params["normalize"]

    class NormalizedWeights(import_estimator_class(search.estimator)):
        def fit(self, X, y, sample_weight, check_input=True):
            return super().fit(X, y, sample_weight / sample_weight.mean())

    with config_context(enable_metadata_routing=True):
        scoring = make_scorer(roc_auc_score, response_method=("predict_proba", "decision_function"))
        if dataset.is_regression:
            scoring = make_scorer(mean_squared_error)
        pipeline = make_pipeline(
            StandardScaler().set_fit_request(sample_weight=False),
            NormalizedWeights(**params).set_fit_request(sample_weight=True),
        )
        peer = GridSearchCV(
            pipeline,
            {f"normalizedweights__{key}": values for key, values in grid.items()},
            scoring=scoring.set_score_request(sample_weight=True),
            refit=False,
        )
        train = dataset.train
        peer.fit(train.features.to_numpy(), train.target, sample_weight=train.sample_weight)
    actual = tune(search, dataset).candidates[FOLD_COLUMNS]
    np.testing.assert_allclose(actual, get_fold_scores(peer), rtol=1e-5)


@pytest.mark.parametrize("name", ["BRCG", "CORELS", "OSDT"])
def test_tune_rule_groups_equal_separate_fits(config, build_dataset, name):
    grid = {
        "BRCG": {"iterMax": [1, 3]},
        "CORELS": {"c": [0.01, 0.2], "min_support": [1e-9, 0.3], "n_iter": [100]},
        "OSDT": {"lamb": [0.01, 0.2], "max_depth": [1, 2]},
    }[name]
    search = build_search(config, name, grid=grid)
    dataset = build_dataset(is_weighted=True, is_rounded=True)
    table = tune(search, dataset, out_of_fold=False).candidates
    for index in (0, len(table) - 1):
        single_grid = {key: [table[key].tolist()[index]] for key in grid}
        expected = tune(search.model_copy(update={"grid": single_grid}), dataset).summary["cv_mean"]
        assert table["mean"][index] == pytest.approx(expected)


def test_tune_every_model_takes_normalize_weights_and_three_classes(config, build_dataset):
    for name, entry in config.model_definitions.items():
        if not entry.run_by_default:
            continue
        search = config.get_search("results", "demo", name)
        is_regression = search.task == "regression"
        # The grids are for thousands of rows.
        grid = {"max_rounds": [20], "outer_bags": [1]} if name.startswith("EBM") else {}
        grid |= {"max_iter": [10]} if name.startswith("HGB") else {}
        grid |= {"n_estimators": [5]} if name.startswith("RF") else {}
        grid |= {"n_iter": [100]} if name == "CORELS" else {}
        grid |= {"alpha": [0.1]} if name == "Lasso" else {}
        grid |= {"iterMax": [2]} if name == "BRCG" else {}
        params = search.params | {"normalize": True}
        search = search.model_copy(update={"params": params, "grid": grid, "metric": "auto"})
        dataset = build_dataset(class_count=3, is_regression=is_regression, is_weighted=True)
        result = tune(search, dataset)
        actual = result.pipeline.predict(dataset.features)
        np.testing.assert_allclose(actual, result.predictions["prediction"], err_msg=name)
        if is_regression:
            assert np.corrcoef(actual, dataset.target)[0, 1] > 0.4, name
        else:
            assert set(actual) == {0, 1, 2}, name
            assert result.summary["cv_mean"] > 0.55, name


@pytest.mark.parametrize(
    ("name", "grid", "expected"),
    [
        ("DTC", {"max_depth": [-1, 3]}, "failed"),
        ("RF", {"n_estimators": [0, 3]}, "failed"),
        ("ADB", {"n_estimators": [0, 3]}, "failed"),
        ("KNN", {"n_neighbors": [200, 3], "algorithm": ["brute"]}, "failed"),
        ("KNN", {"n_neighbors": [0, 3]}, "invalid"),
        ("KNN", {"weights": ["heavy", "uniform"]}, "invalid"),
        ("GNB", {"var_smoothing": [-1, 0]}, "invalid"),
        ("LR", {"l1_ratio": [1, 0]}, "invalid"),
    ],
)
def test_tune_bad_member_does_not_affect_its_group(config, build_dataset, name, grid, expected):
    table = tune(build_search(config, name, grid=grid), build_dataset()).candidates
    assert table["status"].tolist() == [expected, "chosen"]
    assert table["note"][0]


@pytest.mark.parametrize(
    ("name", "grid", "expected"),
    [
        ("RBFSVC", {"degree": [2, 3], "kernel": ["poly", "rbf"]}, [0, 1, 2, 1]),
        ("MLP", {"learning_rate": ["constant", "adaptive"]}, [0, 0]),
        ("DTR", {"criterion": ["squared_error", "friedman_mse", "poisson"]}, [0, 0, 2]),
        ("LinearR", {"fit_intercept": [True, False], "normalize": [True, False]}, [0, 1, 2, 2]),
        ("Ridge", {"tol": [0.1, 0.2]}, [0, 0]),
        ("CORELS", {"min_support": [1e-9, 0.004, 0.005]}, [0, 0, 2]),
        ("EBM", {"feature_types": ["uniform", "quantile"]}, [0, 1]),
    ],
)
def test_plan_search_merges_equivalent_candidates(config, build_dataset, name, grid, expected):
    search = build_search(config, name, grid=grid)
    plan = plan_search(search, build_dataset(is_regression=search.task == "regression"))
    assert [candidate.same_as for candidate in plan.candidates] == expected


def test_tune_searches_neighbors_once(build_dataset, monkeypatch):
    from modeltradeoff.learners import neighbors

    query_counts = []
    find_nearest_rows = neighbors.find_nearest_rows

    def count_queries(rows, queries, count, **options):
        query_counts.append(len(queries))
        return find_nearest_rows(rows, queries, count, **options)

    monkeypatch.setattr(neighbors, "find_nearest_rows", count_queries)
    grid = {"n_neighbors": [1, 5], "weights": ["uniform", "distance"]}
    search = Search(estimator="modeltradeoff.learners.KNeighborsClassifier", grid=grid)
    tune(search, build_dataset(feature_count=16))
    assert 300 <= sum(query_counts) < 330


def test_find_evaluator_knows_shipped_classes_and_not_subclasses(config):
    for name in [*GRIDS, "BRCG", "CORELS", "OSDT", "EBM", "EBMR", "MLPR", "LinearR"]:
        estimator_class = import_estimator_class(config.model_definitions[name].estimator)
        assert type(find_evaluator(estimator_class)) is not CandidateEvaluator, name
    subclass = type("Subclass", (Ridge,), {"__module__": Ridge.__module__})
    assert type(find_evaluator(subclass)) is CandidateEvaluator


def test_find_evaluator_imports_no_other_family():
    script = (
        "import sys; from sklearn.naive_bayes import GaussianNB; import modeltradeoff.tuning.tune;"
        "from modeltradeoff.tuning.evaluators.registry import find_evaluator;"
        "find_evaluator(GaussianNB); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "highspy", "interpret", "sklearn.ensemble"} & set(modules)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", GRIDS)
def test_evaluate_group_needs_no_fallback(config, build_dataset, name):
    # `run_task` refits each member of a group that raises, so the scores would not show the error.
    search = build_search(config, name, grid=GRIDS[name])
    plan = plan_search(search, build_dataset(is_regression=search.task == "regression"))
    for task in plan_fold_tasks(plan, plan.distinct_candidates, 0):
        group = [candidate.params for candidate in task.candidates]
        group.sort(key=plan.evaluator.get_sort_key)
        assert len(list(plan.evaluator.evaluate_group(group, task.fold))) == len(group)


def test_bayesian_ridge_group_equals_scikit_learn_with_strong_priors(config, build_dataset):
    grid = {name: [0.3, 7.0] for name in ("alpha_1", "alpha_2", "lambda_1", "lambda_2")}
    plan = plan_search(build_search(config, "BR", grid=grid), build_dataset(is_regression=True))
    fold = plan.folds.search[0]
    group = [candidate.params for candidate in plan.candidates]
    for params, actual in zip(group, plan.evaluator.evaluate_group(group, fold), strict=True):
        expected = BayesianRidge(**params).fit(fold.X, fold.y).predict(fold.X_val)
        np.testing.assert_allclose(actual.response.values, expected, rtol=1e-8)
