"""The contract of `Metric`, for every built-in metric."""

from functools import partial

import numpy as np
import pytest
from sklearn import metrics as sk

from modeltradeoff.errors import InputError
from modeltradeoff.metrics.base import format_number
from modeltradeoff.metrics.cost import CostMatrix
from modeltradeoff.metrics.registry import get_metric
from modeltradeoff.metrics.sampling import SamplingDesign

COSTS = CostMatrix(false_positive=1, false_negative=5, true_positive=-1)


def compute_cost(y_true, y_pred, sample_weight):
    confusion = sk.confusion_matrix(y_true, y_pred, sample_weight=sample_weight, normalize="all")
    return (confusion * [[0, 1], [5, -1]]).sum()


REFERENCES = [
    *(
        (name, class_count, function)
        for class_count in (2, 4)
        for name, function in {
            "accuracy": sk.accuracy_score,
            "balanced_accuracy": sk.balanced_accuracy_score,
            "f1": partial(sk.f1_score, average="binary" if class_count == 2 else "macro"),
            "roc_auc": partial(sk.roc_auc_score, multi_class="ovr"),
            "average_precision": sk.average_precision_score,
            "log_loss": sk.log_loss,
            "brier": sk.brier_score_loss,
        }.items()
    ),
    (COSTS, 2, compute_cost),
    ("mse", None, sk.mean_squared_error),
    ("mae", None, sk.mean_absolute_error),
]


@pytest.fixture(params=REFERENCES, ids=lambda case: f"{case[0]}-{case[1]}")
def metric(request):
    spec, class_count, _ = request.param
    return get_metric(spec, class_count)


@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(("spec", "class_count", "function"), REFERENCES)
def test_compute_value_equals_scikit_learn(make_sample, spec, class_count, function, is_weighted):
    metric = get_metric(spec, class_count)
    y_true, y_pred, weights = make_sample(metric)
    weights = np.where(np.arange(60) % 9, weights, 0) if is_weighted else None
    expected = pytest.approx(function(y_true, y_pred, sample_weight=weights), rel=1e-12)
    assert metric.compute_value(y_true, y_pred, weights) == expected
    assert metric.compute_linearization(y_true, y_pred, weights).value == expected


def test_compute_influence_equals_derivative_by_weight(make_sample, metric):
    y_true, y_pred, weights = make_sample(metric)
    steps = 1e-6 * weights.sum() * np.eye(len(weights))
    expected = [
        metric.compute_value(y_true, y_pred, weights + step)
        - metric.compute_value(y_true, y_pred, weights - step)
        for step in steps
    ]
    actual = metric.compute_influence(y_true, y_pred, weights)
    assert actual == pytest.approx(np.array(expected) / 2e-6, abs=1e-6)


def test_row_losses_average_to_the_loss_and_differences_to_the_gap(make_sample, metric):
    y_true, a, weights = make_sample(metric)
    b = make_sample(metric, seed=5)[1]
    losses = [metric.compute_value(y_true, y_pred, weights) for y_pred in (a, b)]
    if metric.name in ("accuracy", "balanced_accuracy", "f1", "roc_auc", "average_precision"):
        losses = [1 - value for value in losses]
    assert metric.loss_sign == (-1 if metric.greater_is_better else 1)
    row_losses = metric.compute_row_losses(y_true, a, weights)
    assert np.average(row_losses, weights=weights) == pytest.approx(losses[0])
    differences = metric.compute_loss_differences(y_true, a, b, weights)
    assert np.average(differences, weights=weights) == pytest.approx(losses[1] - losses[0])
    if metric.response == "label":
        assert not differences[a == b].any()


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("accuracy", 0.75),
        ("balanced_accuracy", 0.5),
        ("f1", 0.4),
        ("roc_auc", 0.5),
        ("average_precision", 0.25),
        ("log_loss", -0.25 * np.log(0.25) - 0.75 * np.log(0.75)),
        ("brier", 0.1875),
        (COSTS, 0.5),
    ],
)
def test_compute_baseline_value_is_that_of_the_best_constant(spec, expected):
    actual = get_metric(spec, 2).compute_baseline_value(np.array([0, 1, 1]), np.array([6.0, 1, 1]))
    assert actual == pytest.approx(expected)


def test_fit_baseline_gives_mean_median_and_class_shares():
    y_true = np.array([0.0, 1, 2, 13])
    weights = np.array([1.0, 1, 4, 1])
    assert get_metric("mse", None).fit_baseline(y_true, weights) == pytest.approx([22 / 7] * 4)
    assert get_metric("mae", None).fit_baseline(y_true, weights).tolist() == [2] * 4
    actual = get_metric("brier", 3).fit_baseline(np.array([0, 1, 1, 1]))
    assert actual.tolist() == [[0.25, 0.75, 0]] * 4


@pytest.mark.parametrize(
    ("spec", "margin", "expected"),
    [
        ("accuracy", None, 0.01),
        ("roc_auc", 0, 0),
        ("brier", None, 0.001875),
        ("log_loss", 2, 2),
        (COSTS, None, 0.0075),
    ],
)
def test_resolve_margin_in_classification(make_predictions, spec, margin, expected):
    predictions = make_predictions({"A": [0.1] * 4}, [0, 0, 0, 1])
    assert get_metric(spec, 2).resolve_margin(margin, predictions) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "margin", "expected"),
    [("mse", None, 0.12), ("mse", 0.5, 6), ("mse", 0, 0), ("mae", None, 0.02), ("mae", 3, 3)],
)
def test_resolve_margin_in_regression(make_predictions, name, margin, expected):
    weights = np.array([3.0, 1])
    predictions = make_predictions({"A": [0, 0]}, [0, 8], task="regression", sample_weight=weights)
    assert get_metric(name, None).resolve_margin(margin, predictions) == pytest.approx(expected)
    unlabelled = make_predictions({"A": [0, 0]}, task="regression")
    assert get_metric(name, None).resolve_margin(None, unlabelled) == 0.01


@pytest.mark.parametrize("margin", [-0.1, 1, float("nan")])
@pytest.mark.parametrize(("name", "class_count"), [("accuracy", 2), ("mse", None)])
def test_resolve_margin_out_of_range_raises(make_predictions, name, class_count, margin):
    with pytest.raises(InputError, match=rf"margin must be in \[0, 1\) for {name}; got {margin}"):
        get_metric(name, class_count).resolve_margin(margin, make_predictions({"A": [0]}))


@pytest.mark.parametrize(
    ("spec", "class_count", "expected"),
    [
        ("accuracy", 2, 1 / 10),
        ("balanced_accuracy", 2, 1 / 4),
        ("f1", 2, 1 / 2),
        ("f1", 3, 1 / 6),
        ("roc_auc", 2, 1 / 4),
        ("roc_auc", 3, 1 / 12),
        ("log_loss", 2, 1 / 10),
        ("brier", 2, 1 / 20),
        ("brier", 3, 1 / 10),
        (COSTS, 2, 6 / 10),
        ("mse", None, 2 * 0.16 / 10),
    ],
)
def test_compute_event_step_counts_entities(spec, class_count, expected):
    y_true = np.repeat([0] * 8 + [1] * 2, 3)
    design = SamplingDesign(30, None, np.arange(30) // 3)
    actual = get_metric(spec, class_count).compute_event_step(y_true, design)
    assert actual == pytest.approx(expected)


@pytest.mark.parametrize(
    ("spec", "class_count", "number", "expected"),
    [
        ("accuracy", 2, 0.0123, ("1.2%", "1.2 points")),
        ("f1", 2, -0.00004, ("-0.0%", "-0.0040 points")),
        ("roc_auc", 2, 0.0123, ("0.012", "0.012")),
        ("roc_auc", 2, float("nan"), ("undefined", "undefined")),
        ("mse", None, 1198551719.3, ("1.199 billion", "1.2 billion")),
        (COSTS, 2, 1234.56, ("1,235 per row", "1,200 per row")),
    ],
)
def test_format_value_and_difference(spec, class_count, number, expected):
    metric = get_metric(spec, class_count)
    assert (metric.format_value(number), metric.format_difference(number)) == expected


def test_format_number_handles_extremes():
    actual = [format_number(value) for value in (999_999, 2e12, 1e15, 1e-6, 1e-9, -np.inf, -0.0)]
    assert actual == ["1.00 million", "2.00 trillion", "1e+15", "0.00000100", "1e-09", "-∞", "0"]


def test_get_y_pred_selects_the_response(make_predictions):
    predictions = make_predictions({"soft": [0.2, 0.7], "hard": [0, 1]})
    assert get_metric("f1", 2).get_y_pred(predictions["soft"]).tolist() == [0, 1]
    assert get_metric("brier", 2).get_y_pred(predictions["soft"]).tolist() == [0.2, 0.7]
    with pytest.raises(InputError, match="'roc_auc' needs a score response; got 'label'"):
        get_metric("roc_auc", 2).get_y_pred(predictions["hard"])
