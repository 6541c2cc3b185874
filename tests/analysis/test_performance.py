from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import MetricFrame, false_positive_rate
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint

from modeltradeoff.analysis import performance
from modeltradeoff.data.decision import Bins
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.registry import get_metric

RATES = {
    "accuracy": sk.accuracy_score,
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "false_positive_rate": false_positive_rate,
}


@pytest.fixture(scope="module")
def weighted(make_predictions):
    rng = np.random.default_rng(0)
    y_true = (rng.random(300) < 0.3).astype(int)
    outputs = {"soft": 0.3 * y_true + 0.7 * rng.random(300), "hard": rng.integers(2, size=300)}
    return make_predictions(outputs, y_true, sample_weight=rng.lognormal(size=300))


def test_compute_scores_has_wilson_interval_by_default(weighted):
    actual = performance.compute_scores(replace(weighted, sample_weight=None))
    assert list(actual) == ["accuracy", "low", "high", *list(RATES)[1:]]
    correct_count = (weighted["hard"].labels == weighted.y_true).sum()
    expected = (correct_count / 300, *proportion_confint(correct_count, 300, 0.05, "wilson"))
    assert actual.loc["hard"].tolist()[:3] == pytest.approx(expected)


def test_compute_scores_leads_with_the_metric(weighted):
    actual = performance.compute_scores(weighted, get_metric("f1", 2)).loc["soft"]
    assert list(actual.index) == ["f1", "low", "high", *RATES]
    for name, function in {"f1": sk.f1_score, **RATES}.items():
        expected = function(
            weighted.y_true, weighted["soft"].labels, sample_weight=weighted.sample_weight
        )
        assert actual[name] == pytest.approx(expected)
    assert actual["low"] < actual["f1"] < actual["high"]


def test_compute_scores_in_regression(make_predictions):
    y_true, y_pred = np.random.default_rng(0).random((2, 5000))
    predictions = make_predictions({"A": y_pred}, y_true, task="regression")
    actual = performance.compute_scores(predictions)
    expected = stats.ttest_1samp((y_true - y_pred) ** 2, 0).confidence_interval()
    assert list(actual) == ["mse", "low", "high"]
    assert actual.loc["A", ["low", "high"]].tolist() == pytest.approx(list(expected), rel=1e-3)
    banded = replace(predictions, cuts=(0.5,), classes=("L", "H"))
    banded = banded.replace_decisions({"A": Bins((0.5,))})
    actual = performance.compute_scores(banded, get_metric("mae", None)).loc["A"]
    assert actual["mse"] == pytest.approx(sk.mean_squared_error(y_true, y_pred))
    assert actual["band_accuracy"] == pytest.approx(np.mean((y_true < 0.5) == (y_pred < 0.5)))


def test_compute_rates_averages_many_classes():
    y_true, y_pred = np.random.default_rng(0).integers(3, size=(2, 100))
    actual = performance.compute_rates(sk.confusion_matrix(y_true, y_pred))
    assert actual["recall"] == pytest.approx(sk.recall_score(y_true, y_pred, average="macro"))
    expected = np.mean([false_positive_rate(y_true == k, y_pred == k) for k in range(3)])
    assert actual["false_positive_rate"] == pytest.approx(expected)


def test_compute_rates_is_nan_where_undefined():
    actual = performance.compute_rates(np.array([[[3, 0], [0, 0]], [[0, 0], [0, 0]]]))
    expected = [[1, np.nan], [np.nan, np.nan], [np.nan, np.nan], [0, np.nan]]
    np.testing.assert_array_equal(list(actual.values()), expected)


def test_compute_metrics_lists_applicable_metrics_and_the_baseline(weighted):
    actual = performance.compute_metrics(weighted, get_metric("f1", 2))
    assert actual.groupby("metric", sort=False).size().to_dict() == {
        **dict.fromkeys(["f1", "accuracy", "balanced_accuracy"], 3),
        **dict.fromkeys(["roc_auc", "average_precision", "log_loss", "brier"], 2),
    }
    assert actual["metric"][0] == "f1"
    values = actual.set_index(["model", "metric"])["value"]
    weights = weighted.sample_weight
    expected = sk.log_loss(weighted.y_true, weighted["soft"].values, sample_weight=weights)
    assert values["soft", "log_loss"] == pytest.approx(expected)
    baseline = actual[actual["is_baseline"]].set_index("metric")["value"]
    assert baseline["accuracy"] == pytest.approx(1 - np.average(weighted.y_true, weights=weights))
    assert ((actual["low"] <= actual["value"]) & (actual["value"] <= actual["high"])).all()


def test_compute_metrics_omits_undefined_values(make_predictions):
    actual = performance.compute_metrics(make_predictions({"A": [0.2, 0.9, 0.4]}, [0, 0, 0]))
    assert set(actual["metric"]) == {"accuracy", "balanced_accuracy", "f1", "log_loss", "brier"}


def test_compute_class_balance_is_weighted(make_predictions):
    predictions = make_predictions({"A": [0] * 3}, [0, 0, 1], sample_weight=np.array([1.0, 1, 6]))
    actual = performance.compute_class_balance(predictions)
    assert actual.to_numpy().tolist() == [["no", 2, 0.25], ["yes", 1, 0.75]]


def test_compute_rates_by_cluster_equals_fairlearn(weighted):
    clusters = np.arange(300) % 7 % 3
    actual = performance.compute_rates_by_cluster(weighted, clusters).loc["hard"]
    expected = MetricFrame(
        metrics=RATES,
        y_true=weighted.y_true,
        y_pred=weighted["hard"].labels,
        sensitive_features=clusters,
        sample_params={name: {"sample_weight": weighted.sample_weight} for name in RATES},
    ).by_group
    assert actual["rows"].to_dict() == {1: 128, 2: 86, 3: 86}
    assert actual[list(RATES)].to_numpy() == pytest.approx(expected.to_numpy())


@pytest.mark.parametrize("level_count", [12, 1000])
def test_compute_values_by_target_equals_pandas(make_predictions, level_count):
    rng = np.random.default_rng(0)
    y_true = pd.Series(rng.integers(level_count, size=600) / 10)
    y_pred = y_true + rng.normal(size=600)
    predictions = make_predictions({"A": y_pred}, y_true, task="regression")
    actual = performance.compute_values_by_target(predictions).drop(columns="model")
    if level_count > 12:
        y_true = y_true.groupby(pd.qcut(y_true, 12)).transform("mean")
    expected = y_pred.groupby(y_true).agg(["mean", "std", "size"]).reset_index()
    assert actual.to_numpy() == pytest.approx(expected.to_numpy())


def test_compute_values_by_target_is_weighted(make_predictions):
    weights = np.array([3.0, 1, 1, 0])
    predictions = make_predictions(
        {"A": [0, 4, 7, 9]}, [1, 1, 2, 3], task="regression", sample_weight=weights
    )
    assert performance.compute_values_by_target(predictions)["mean"].tolist() == [1, 7]


def test_missing_labels_or_wrong_task_raise(make_predictions, weighted):
    with pytest.raises(InputError, match="true labels"):
        performance.compute_scores(make_predictions({"A": [0, 1]}))
    with pytest.raises(InputError, match="regression"):
        performance.compute_values_by_target(weighted)
