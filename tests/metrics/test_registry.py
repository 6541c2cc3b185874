import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from modeltradeoff.data.decision import Threshold
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.cost import CostMatrix
from modeltradeoff.metrics.registry import (
    deserialize_metric,
    get_metric,
    list_metrics,
    resolve_metric,
    serialize_metric,
)

SCORES = np.linspace(0, 1, 100)
LABELS = np.arange(100) % 2


@pytest.mark.parametrize(
    ("outputs", "y_true", "expected"),
    [
        ({"A": SCORES, "B": SCORES}, LABELS, "roc_auc"),
        ({"A": SCORES}, np.arange(100) < 2, "roc_auc"),
        ({"A": SCORES, "B": LABELS}, LABELS, "accuracy"),
        ({"A": LABELS}, np.arange(100) < 25, "accuracy"),
        ({"A": LABELS}, np.arange(100) < 24, "balanced_accuracy"),
        ({"A": SCORES}, np.ones(100), "accuracy"),
        ({"A": SCORES}, None, "accuracy"),
    ],
)
def test_resolve_metric_auto(make_predictions, outputs, y_true, expected):
    assert resolve_metric("auto", make_predictions(outputs, y_true)).name == expected


@pytest.mark.parametrize("source", ["user", "selection_rate"])
def test_resolve_metric_auto_with_threshold(make_predictions, source):
    predictions = make_predictions({"A": SCORES, "B": SCORES}, LABELS)
    predictions = predictions.replace_decisions({"B": Threshold(0.5, source)})
    assert resolve_metric("auto", predictions).name == "balanced_accuracy"


def test_resolve_metric_auto_uses_weights_and_task(make_predictions):
    weighted = make_predictions({"A": LABELS}, LABELS, sample_weight=1.0 + 9 * LABELS)
    assert resolve_metric("auto", weighted).name == "balanced_accuracy"
    regression = make_predictions({"A": SCORES}, SCORES, task="regression")
    assert resolve_metric("auto", regression).name == "mse"
    assert [metric.name for metric in list_metrics(regression)] == ["mse", "mae"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("roc_auc", "model 'B' has only a label.* from accuracy, balanced_accuracy, f1$"),
        ("mse", "must suit classification"),
        ("rocauc", "did you mean 'roc_auc'"),
        (3, "must be a name, a CostMatrix or a function; got 3"),
        ({"false_positiv": 1}, "did you mean 'false_positive'"),
    ],
)
def test_resolve_metric_invalid_spec_raises(make_predictions, spec, message):
    with pytest.raises(InputError, match=message):
        resolve_metric(spec, make_predictions({"A": SCORES, "B": LABELS}, LABELS))


@pytest.mark.parametrize("spec", ["f1", CostMatrix(false_positive=1, false_negative=2)])
def test_get_metric_of_classes_in_regression_raises(spec):
    with pytest.raises(InputError, match=r"must suit regression \(mse, mae\)"):
        get_metric(spec, None)


@pytest.mark.parametrize("spec", ["f1", CostMatrix(false_positive=1, false_negative=2)])
def test_serialize_metric_round_trips(spec):
    for source in (spec, get_metric(spec, 2)):
        assert deserialize_metric(json.loads(json.dumps(serialize_metric(source)))) == spec


def test_serialize_metric_stores_no_code():
    metric = get_metric(json.loads(json.dumps(serialize_metric(roc_auc_score, 2))), 2)
    assert (metric.name, metric.response, metric.loss_sign) == ("roc_auc_score", "score", -1)
    with pytest.raises(InputError, match="pass it as metric again"):
        metric.compute_value(LABELS, SCORES)


def test_verdicts_import_no_slow_library():
    code = (
        "import sys, modeltradeoff.metrics.registry;"
        "from modeltradeoff.analysis import curves, performance, substitute, switch, ties;"
        "print({'sklearn', 'statsmodels', 'scipy.stats', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
