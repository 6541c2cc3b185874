from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from modeltradeoff.config.models import Search
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.registry import get_metric
from modeltradeoff.tuning.tune import tune

LOGISTIC = "sklearn.linear_model.LogisticRegression"


def cross_validate(dataset, compute_score, method="predict", C=1):
    """Return the mean of `compute_score(y_true, y_pred, sample_weight=...)` over five folds."""
    X, y = dataset.train.features.to_numpy(), dataset.train.target
    weights = np.ones(len(y)) if dataset.sample_weight is None else dataset.train.sample_weight
    scores = []
    for fit, validation in StratifiedKFold(5).split(X, y):
        model = LogisticRegression(C=C).fit(X[fit], y[fit], weights[fit] / weights[fit].mean())
        y_pred = getattr(model, method)(X[validation])
        scores.append(compute_score(y[validation], y_pred, sample_weight=weights[validation]))
    return np.mean(scores)


@pytest.mark.parametrize(
    ("metric", "class_count", "compute_score", "method", "select_best"),
    [
        ("accuracy", 2, metrics.accuracy_score, "predict", max),
        ("f1", 2, metrics.f1_score, "predict", max),
        ("f1", 3, partial(metrics.f1_score, average="macro"), "predict", max),
        ("roc_auc", 2, metrics.roc_auc_score, "decision_function", max),
        ("log_loss", 3, metrics.log_loss, "predict_proba", min),
    ],
)
def test_tune_weighted_scores_equal_scikit_learn(
    build_dataset, metric, class_count, compute_score, method, select_best
):
    dataset = build_dataset(class_count=class_count, is_weighted=True)
    result = tune(Search(estimator=LOGISTIC, metric=metric, grid={"C": [1e-3, 1]}), dataset)
    expected = [cross_validate(dataset, compute_score, method, C) for C in (1e-3, 1)]
    np.testing.assert_allclose(result.candidates["mean"], expected)
    assert result.summary["cv_mean"] == pytest.approx(select_best(expected))
    assert result.summary["metric"] == metric


@pytest.mark.parametrize(("class_count", "average"), [(2, "binary"), (3, "macro")])
def test_tune_precision_and_recall_equal_scikit_learn(build_dataset, class_count, average):
    dataset = build_dataset(class_count=class_count, is_weighted=True)
    summary = tune(Search(estimator=LOGISTIC), dataset).summary
    for key, function in (("precision", metrics.precision_score), ("recall", metrics.recall_score)):
        expected = cross_validate(dataset, partial(function, average=average))
        assert summary[f"cv_{key}"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("settings", "find_threshold"),
    [
        ({"threshold": 0.2}, lambda scores: 0.2),
        ({"selection_rate": 0.25}, lambda scores: np.sort(scores)[-12]),
    ],
)
def test_tune_judges_labels_of_decision_rule(build_dataset, settings, find_threshold):
    def compute_score(y_true, probabilities, sample_weight):
        scores = probabilities[:, 1]
        return metrics.balanced_accuracy_score(y_true, scores >= find_threshold(scores))

    dataset = build_dataset()
    summary = tune(Search(estimator=LOGISTIC, **settings), dataset).summary
    assert summary["metric"] == "balanced_accuracy"
    expected = cross_validate(dataset, compute_score, "predict_proba")
    assert summary["cv_mean"] == pytest.approx(expected)


def test_tune_cost_matrix_as_setting_or_object(build_dataset):
    def compute_cost(y_true, y_pred, sample_weight):
        return np.mean((y_pred > y_true) + 5 * (y_pred < y_true))

    dataset = build_dataset()
    costs = {"false_positive": 1, "false_negative": 5}
    expected = pytest.approx(cross_validate(dataset, compute_cost))
    assert tune(Search(estimator=LOGISTIC, metric=costs), dataset).summary["cv_mean"] == expected
    result = tune(Search(estimator=LOGISTIC, metric="f1"), dataset, metric=get_metric(costs, 2))
    assert result.summary["cv_mean"] == expected


@pytest.mark.parametrize("metric", ["auto", "log_loss"])
def test_tune_model_without_probabilities_is_scored_by_auc(build_dataset, metric):
    summary = tune(
        Search(estimator="sklearn.svm.LinearSVC", metric=metric), build_dataset()
    ).summary
    assert (summary["metric"], summary["score_kind"]) == ("roc_auc", "margin")


def test_tune_metric_undefined_on_a_fold_raises(build_dataset):
    dataset = replace(build_dataset(), target=(np.arange(300) < 3).astype(int))
    with pytest.raises(InputError, match=r"roc_auc is not finite on fold \d"):
        tune(Search(estimator=LOGISTIC, metric="roc_auc"), dataset)


def test_tune_auto_metric_takes_class_with_under_five_rows(build_dataset):
    dataset = replace(build_dataset(), target=(np.arange(300) < 3).astype(int))
    assert tune(Search(estimator=LOGISTIC), dataset).summary["metric"] == "balanced_accuracy"
