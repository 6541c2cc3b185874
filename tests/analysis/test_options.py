import json

import numpy as np
import pytest

from modeltradeoff import InputError
from modeltradeoff.analysis.options import AnalysisOptions


@pytest.mark.parametrize(
    "fields",
    [{"margin": -0.01}, {"margin": np.inf}, {"margin": np.nan}, {"margin": "1"}, {"rivals": -1}],
)
def test_invalid_option_raises(fields):
    with pytest.raises(InputError, match=f"{next(iter(fields))} must be"):
        AnalysisOptions(**fields)


@pytest.mark.parametrize(("rivals", "expected"), [(0, ["A"]), (["B", "A"], ["B", "A"])])
def test_options_survive_json(rivals, expected):
    options = AnalysisOptions(metric="f1", margin=0, rivals=rivals, reference="A")
    assert AnalysisOptions.from_dict(json.loads(json.dumps(options.to_dict(None)))) == options
    assert options.list_named_models() == expected


@pytest.mark.parametrize(
    ("metric", "expected"), [("accuracy", None), ("balanced_accuracy", 0.2), ("f1", None)]
)
def test_replace_metric_keeps_margin_only_for_same_metric(make_predictions, metric, expected):
    options = AnalysisOptions(metric="balanced_accuracy", margin=0.2)
    actual = options.replace_metric(metric, make_predictions({"A": [0, 1]}, [0, 1]))
    assert (actual.metric, actual.margin) == (metric, expected)
