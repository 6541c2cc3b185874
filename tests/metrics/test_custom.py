from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk

from modeltradeoff.errors import InputError
from modeltradeoff.metrics.custom import CustomMetric
from modeltradeoff.metrics.registry import get_metric
from modeltradeoff.metrics.sampling import SamplingDesign


def compute_hit_rate(y_true, y_pred, sample_weight=None):
    return np.average(y_true == y_pred, weights=sample_weight)


def compute_absolute_error(y_true, y_pred, sample_weight=None):
    return np.average(np.abs(y_true - y_pred), weights=sample_weight)


@pytest.mark.parametrize(
    ("function", "class_count", "expected"),
    [
        (sk.matthews_corrcoef, 3, ("matthews_corrcoef", "label", True)),
        (sk.zero_one_loss, 2, ("zero_one_loss", "label", False)),
        (sk.recall_score, 2, ("recall_score", "label", True)),
        (partial(sk.fbeta_score, beta=2), 2, ("fbeta_score", "label", True)),
        (sk.roc_auc_score, 2, ("roc_auc_score", "score", True)),
        (sk.log_loss, 3, ("log_loss", "probability", False)),
        (sk.brier_score_loss, 2, ("brier_score_loss", "probability", False)),
        (sk.r2_score, None, ("r2_score", "value", True)),
        (sk.mean_poisson_deviance, None, ("mean_poisson_deviance", "value", False)),
        (lambda y, p: np.mean(y != p), 2, ("custom", "label", False)),
    ],
)
def test_function_name_response_and_direction_are_inferred(function, class_count, expected):
    metric = get_metric(function, class_count)
    assert (metric.name, metric.response, metric.greater_is_better) == expected


def test_custom_metric_declaration_overrides_inference():
    spec = CustomMetric(compute_hit_rate, response="score", greater_is_better=False, name="my_rate")
    metric = get_metric(spec, 2)
    assert (metric.title, metric.response, metric.greater_is_better) == ("my rate", "score", False)


@pytest.mark.parametrize(
    ("build_spec", "message"),
    [
        (lambda: CustomMetric(len, response="proba"), "response must be one of"),
        (lambda: CustomMetric("f1"), "function must be callable"),
        (lambda: lambda y_true, y_pred: 1.0, "direction of metric 'custom' is unknown"),
        (lambda: lambda y_true, y_pred: y_true == y_pred, "must return a number"),
        (lambda: sk.get_scorer("f1"), "must return a number"),
    ],
)
def test_invalid_function_raises(build_spec, message):
    with pytest.raises(InputError, match=message):
        get_metric(build_spec(), 2)


def test_function_without_sample_weight_raises_for_weighted_rows():
    metric = get_metric(lambda y_true, y_pred: np.mean(y_true == y_pred), 2)
    with pytest.raises(InputError, match="sample_weight"):
        metric.compute_value(np.zeros(3, int), np.zeros(3, int), np.ones(3))


def test_function_gets_wide_copies():
    def compute_profit(y_true, y_pred):
        y_pred *= 1000
        return (y_true * y_pred).sum()

    labels = np.ones(2, dtype=np.int8)
    assert get_metric(compute_profit, 2).compute_value(labels, labels) == 2000
    assert labels.tolist() == [1, 1]


def test_jackknife_of_a_mean_equals_the_built_in_metric(make_sample, make_predictions):
    actual = get_metric(compute_hit_rate, 2)
    expected = get_metric("accuracy", 2)
    y_true, a, weights = make_sample(expected, row_count=200)
    b = make_sample(expected, seed=3, row_count=200)[1]
    assert actual.compute_influence(y_true, a, weights) == pytest.approx(
        expected.compute_influence(y_true, a, weights)
    )
    assert actual.compute_loss_differences(y_true, a, b, weights) == pytest.approx(
        expected.compute_loss_differences(y_true, a, b, weights)
    )
    design = SamplingDesign(200, weights, np.arange(200) % 40)
    assert np.sort(actual.compute_totals(y_true, a, design).terms) == pytest.approx(
        np.sort(expected.compute_totals(y_true, a, design).terms)
    )
    assert actual.compute_event_step(y_true, SamplingDesign(200)) == pytest.approx(1 / 200)
    assert actual.resolve_margin(None, make_predictions({"A": a}, y_true)) == 0.01


def test_regression_function_has_the_built_in_margin_and_step(make_sample, make_predictions):
    actual = get_metric(compute_absolute_error, None)
    expected = get_metric("mae", None)
    y_true, y_pred, _ = make_sample(expected)
    predictions = make_predictions({"A": y_pred}, y_true, task="regression")
    design = SamplingDesign(len(y_true))
    assert actual.resolve_margin(None, predictions) == expected.resolve_margin(None, predictions)
    assert actual.compute_event_step(y_true, design) == expected.compute_event_step(y_true, design)


@pytest.mark.parametrize(
    ("name", "class_count"), [("f1", 2), ("roc_auc", 2), ("log_loss", 3), ("mae", None)]
)
def test_cell_influences_approximate_exact_ones(make_sample, name, class_count):
    exact = get_metric(name, class_count)
    metric = get_metric(CustomMetric(exact.compute_value, response=exact.response), class_count)
    y_true, a, _ = make_sample(exact, row_count=2000)
    expected = exact.compute_influence(y_true, a)
    assert np.std(metric.compute_influence(y_true, a) - expected) < 0.3 * np.std(expected)
    b = np.concatenate([a[:1000], make_sample(exact, seed=2, row_count=2000)[1][1000:]])
    differences = metric.compute_loss_differences(y_true, a, b)
    assert not differences[:1000].any()
    assert differences.mean() == pytest.approx(exact.compute_loss_differences(y_true, a, b).mean())


@pytest.mark.parametrize(("row_count", "expected"), [(30, 31), (5000, 61), (200_000, 21)])
def test_jackknife_call_count_is_bounded(row_count, expected):
    calls = []

    def count_calls(y_true, y_pred):
        calls.append(len(y_true))
        return 0.0

    metric = get_metric(CustomMetric(count_calls, greater_is_better=True), 2)
    labels = np.zeros(row_count, dtype=np.int8)
    metric.compute_totals(labels, labels, SamplingDesign(row_count))
    assert len(calls) == expected


def test_function_without_a_finite_range_has_the_absolute_default_margin(make_predictions):
    metric = get_metric(lambda y, p: np.log(np.abs(y - p).mean()), None)
    predictions = make_predictions({"A": [1, 2]}, [1, 3], task="regression")
    assert metric.resolve_margin(None, predictions) == 0.01


@pytest.mark.parametrize(
    ("class_count", "y_true"), [(None, np.arange(4000.0)), (2, np.arange(4000) % 2)]
)
def test_rows_share_a_bounded_number_of_influences(class_count, y_true):
    metric = get_metric(
        CustomMetric(compute_absolute_error, response="score" if class_count else None), class_count
    )
    noise = np.random.default_rng(0).random(4000)
    y_pred = noise if class_count else y_true + noise
    assert len(np.unique(metric.compute_influence(y_true, y_pred))) == 64


def test_event_step_of_a_function_of_many_classes_equals_one_error():
    actual = get_metric(compute_hit_rate, 4).compute_event_step(
        np.arange(80) % 4, SamplingDesign(80)
    )
    assert actual == pytest.approx(1 / 80)
