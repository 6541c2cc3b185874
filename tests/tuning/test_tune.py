import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff.config.models import Search
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.errors import InputError
from modeltradeoff.io.signing import load_signed
from modeltradeoff.learners import OptimalTreeClassifier, TreeDiscretizer
from modeltradeoff.tuning.folds import fit_transformers
from modeltradeoff.tuning.partitions import assign_folds
from modeltradeoff.tuning.prediction_table import to_response
from modeltradeoff.tuning.results import FOLD_COLUMNS
from modeltradeoff.tuning.tune import tune

LOGISTIC = "sklearn.linear_model.LogisticRegression"
NEIGHBORS = "modeltradeoff.learners.KNeighborsClassifier"
KERNEL = "modeltradeoff.learners.KernelSVC"


def read_response(result, rows, prefix=""):
    return to_response(result.predictions[rows], result.summary["score_kind"], prefix)


@pytest.mark.parametrize("class_count", [2, 3])
def test_tune_out_of_fold_predictions_come_from_fresh_partition(build_dataset, class_count):
    dataset = build_dataset(class_count=class_count)
    X, y = dataset.train.features, dataset.train.target
    result = tune(Search(estimator=LOGISTIC, metric="accuracy", grid={"C": [1e-3, 1]}), dataset, 7)
    winner = LogisticRegression(**result.summary["chosen"])
    fresh_split = PredefinedSplit(assign_folds(dataset, 7))
    expected = cross_val_predict(winner, X, y, cv=fresh_split, method="predict_proba")
    actual = read_response(result, slice(240), "fold_")
    np.testing.assert_allclose(actual.get_score_matrix(), expected, atol=1e-9)
    np.testing.assert_array_equal(actual.labels, expected.argmax(axis=1))
    assert result.summary["cv_mean"] == pytest.approx(cross_val_score(winner, X, y).mean())
    assert result.predictions.filter(like="fold_")[240:].isna().all(axis=None)
    assert result.predictions["score"].isna().all() == (class_count == 3)
    expected = winner.fit(X, y).predict_proba(dataset.features)
    np.testing.assert_allclose(read_response(result, slice(None)).get_score_matrix(), expected)


@pytest.mark.parametrize("grid", [{}, {"criterion": ["gini", "entropy"]}])
def test_tune_memorized_noise_scores_chance_out_of_fold(tree_search, grid):
    rng = np.random.default_rng(0)
    entity_ids = np.arange(900) // 3
    X = pd.DataFrame(rng.normal(size=(300, 3))[entity_ids]).add_prefix("x")
    dataset = Dataset.from_frame(X, rng.integers(0, 2, 300)[entity_ids])
    dataset = replace(dataset, entity_ids=entity_ids).split_rows()
    result = tune(tree_search.model_copy(update={"grid": grid}), dataset)
    is_correct = result.predictions[: dataset.n_train].eq(dataset.train.target, axis=0)
    assert is_correct["prediction"].all()
    assert is_correct["fold_prediction"].mean() < 0.6
    assert result.summary["cv_mean"] < 0.6


def test_tune_discretizer_is_fitted_inside_each_fold(build_dataset):
    dataset = build_dataset()
    search = Search(
        estimator="modeltradeoff.learners.OptimalTreeClassifier",
        input="conditions",
        metric="accuracy",
        grid={"max_depth": [1, 2]},
    )
    result = tune(search, dataset)
    pipeline = make_pipeline(TreeDiscretizer(), OptimalTreeClassifier(**result.summary["chosen"]))
    X, y = dataset.train.features, dataset.train.target
    expected = cross_val_predict(pipeline, X, y, cv=PredefinedSplit(assign_folds(dataset, 40)))
    np.testing.assert_array_equal(result.predictions["fold_prediction"][:240], expected)
    assert result.summary["cv_mean"] == pytest.approx(cross_val_score(pipeline, X, y).mean())
    assert result.summary["proved_optimal"] is True
    transformers = fit_transformers(TreeDiscretizer(dataset.schema), dataset)
    reused = tune(search, dataset, transformers=transformers)
    assert reused.pipeline["features"] is transformers.final
    pd.testing.assert_frame_equal(reused.predictions, result.predictions)
    pd.testing.assert_frame_equal(reused.candidates, result.candidates)


def test_tune_missing_values_are_filled_inside_each_fold(build_dataset):
    dataset = build_dataset()
    features = dataset.features.assign(x0=dataset.features.x0.mask(np.arange(300) % 3 == 0))
    dataset = replace(Dataset.from_frame(features, dataset.target), n_train=240)
    result = tune(Search(estimator=LOGISTIC, metric="log_loss"), dataset)
    X, y = dataset.train.features, dataset.train.target
    expected = -cross_val_score(clone(result.pipeline), X, y, scoring="neg_log_loss")
    np.testing.assert_allclose([result.summary[column] for column in FOLD_COLUMNS], expected)


@pytest.mark.parametrize("params", [{"normalize": True}, {"algorithm": "brute"}])
def test_tune_test_rows_decide_nothing(build_dataset, params):
    dataset = build_dataset()
    altered = replace(dataset, features=dataset.features.copy(), target=dataset.target.copy())
    altered.features.iloc[240:] *= -100
    altered.target[240:] = 0
    search = Search(estimator=NEIGHBORS, params=params, grid={"n_neighbors": [1, 9]})
    actual = tune(search, altered)
    expected = tune(search, dataset)
    pd.testing.assert_frame_equal(actual.candidates, expected.candidates)
    pd.testing.assert_frame_equal(actual.predictions[:240], expected.predictions[:240])


def test_tune_normalize_equals_scaler_pipeline(build_dataset):
    dataset = build_dataset()
    X, y = dataset.train.features, dataset.train.target
    for input_kind in ("numbers", "original"):
        search = Search(
            estimator=LOGISTIC, input=input_kind, metric="log_loss", params={"normalize": True}
        )
        result = tune(search, dataset)
        pipeline = make_pipeline(StandardScaler(), LogisticRegression())
        expected = -cross_val_score(pipeline, X, y, scoring="neg_log_loss").mean()
        assert result.summary["cv_mean"] == pytest.approx(expected)
        expected = pipeline.fit(X, y).predict_proba(dataset.features)
        np.testing.assert_allclose(result.pipeline.predict_proba(dataset.features), expected)


def test_tune_normalize_target_makes_fit_independent_of_units(build_dataset):
    dataset = build_dataset(is_regression=True, is_weighted=True)
    search = Search(
        estimator="sklearn.linear_model.Lasso",
        task="regression",
        params={"normalize_target": True},
        grid={"alpha": [0.3, 0.5]},
    )
    actual = tune(search, replace(dataset, target=dataset.target * 1000)).predictions
    pd.testing.assert_frame_equal(actual, tune(search, dataset).predictions * 1000)


@pytest.mark.parametrize("class_count", [2, 3])
@pytest.mark.parametrize("normalize", [False, True])
def test_tune_unconverged_kernel_machine_cannot_win(build_dataset, class_count, normalize):
    grid = {"max_iter": [3, -1], "C": [1, -1]}
    search = Search(estimator=KERNEL, params={"normalize": normalize}, grid=grid)
    table = tune(search, build_dataset(class_count=class_count)).candidates
    assert table["status"].tolist() == ["failed", "chosen", "failed", "failed"]
    assert table["note"][0] == "ArithmeticError: reached max_iter"


@pytest.mark.parametrize("normalize_target", [False, True])
def test_tune_only_unconverged_candidates_raises(build_dataset, normalize_target):
    search = Search(
        estimator="modeltradeoff.learners.KernelSVR",
        task="regression",
        params={"max_iter": 3, "normalize_target": normalize_target},
        grid={"C": [1, 2]},
    )
    with pytest.raises(InputError, match="reached max_iter"):
        tune(search, build_dataset(is_regression=True))


def test_tune_weights_reach_each_one_vs_rest_model(build_dataset):
    dataset = build_dataset(class_count=3, is_weighted=True)
    result = tune(Search(estimator=KERNEL, params={"gamma": 0.02}), dataset)
    train = dataset.train
    weights = train.sample_weight / train.sample_weight.mean()
    assert result.summary["score_kind"] == "margin"
    for class_index in range(3):
        model = SVC(gamma=0.02).fit(train.features, train.target == class_index, weights)
        expected = model.decision_function(dataset.features)
        np.testing.assert_allclose(result.predictions[f"score_{class_index}"], expected, atol=0.01)


@pytest.mark.parametrize("estimator", [LOGISTIC, "sklearn.svm.LinearSVC"])
def test_tune_class_absent_from_training_rows_gets_lowest_score(build_dataset, estimator):
    dataset = build_dataset()
    dataset = replace(dataset, target=dataset.target * 2, classes=("a", "b", "c"))
    response = read_response(tune(Search(estimator=estimator), dataset), slice(None))
    assert (response.values.argmin(axis=1) == 1).all()
    np.testing.assert_array_equal(response.labels, response.values.argmax(axis=1))


def test_tune_classifier_without_scores_stores_labels(build_dataset, tree_search, monkeypatch):
    monkeypatch.delattr(DecisionTreeClassifier, "predict_proba")
    dataset = build_dataset()
    result = tune(tree_search.model_copy(update={"metric": "auto"}), dataset)
    assert (result.summary["score_kind"], result.summary["metric"]) == ("label", "accuracy")
    assert result.predictions["score"].isna().all()
    actual = read_response(result, slice(None)).labels
    np.testing.assert_array_equal(actual, result.pipeline.predict(dataset.features))


def test_to_response_regression_has_bands(scripted):
    predictions = tune(scripted.build_search({"losses": 0.25}), scripted.dataset).predictions
    actual = to_response(predictions[:3], "value", "fold_", cuts=[1, 2])
    assert actual.values.tolist() == predictions["score"][:3].tolist() == [0.5, 1.5, 2.5]
    assert actual.labels.tolist() == [0, 1, 2]


def test_save_writes_signed_pipeline_and_tables(build_dataset, tree_search, tmp_path):
    dataset = build_dataset()
    tune(tree_search, dataset, 7).save(tmp_path / "models" / "DTC")
    directory = tmp_path / "models" / "DTC"
    actual = load_signed(directory / "pipeline.joblib").predict(dataset.features)
    expected = pd.read_parquet(directory / "predictions.parquet")["prediction"]
    np.testing.assert_array_equal(actual, expected)
    summary = json.loads((directory / "summary.json").read_text())
    assert summary["params"]["random_state"] == 7
    assert Search(**summary["search"]) == tree_search
    columns = ["min_samples_leaf", *FOLD_COLUMNS, "mean", "final", "status", "same_as", "note"]
    assert pd.read_csv(directory / "candidates.csv").columns.tolist() == columns


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"estimator": "sklearn.tree.Shrub"}, "cannot import the estimator"),
        ({"grid": {"max_dept": [1]}}, "did you mean 'max_depth'"),
        ({"params": {"normalize_target": True}}, "unknown parameter"),
        ({"metric": "mse"}, "must suit classification"),
    ],
)
def test_tune_bad_settings_raise(build_dataset, tree_search, settings, message):
    with pytest.raises(InputError, match=message):
        tune(tree_search.model_copy(update=settings), build_dataset())
