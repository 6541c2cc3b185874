from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.decision import Argmax, Bins, Threshold
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.data.schema import Schema

ROW_COUNT = 1500


def build_names(kind, count, has_long_names):
    """Return names; long ones have 40 characters and differ only in the middle."""
    if not has_long_names:
        return [f"{kind}{index}" for index in range(count)]
    return [f"GradientBoosting_{kind:_<7}{index:02}_WithWideWords" for index in range(count)]


@cache
def build_tradeoff(class_count, model_count, has_long_names):
    """Return models of one signal, of which the second is shifted in a region."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(ROW_COUNT, 4)) @ rng.normal(size=(4, 4))
    numbers /= numbers.std(axis=0)
    features = pd.DataFrame(numbers.round(2), columns=build_names("feature", 4, has_long_names))
    group_column = build_names("group", 1, has_long_names)[0]
    features[group_column] = rng.choice(build_names("level", 3, has_long_names), ROW_COUNT)
    signal = numbers[:, 0] + numbers[:, 1] / 2
    signals = signal + rng.normal(0, 0.1, (model_count, ROW_COUNT))
    signals[1] -= 1.5 * (numbers[:, 2] > 0.5)
    target = signal + rng.normal(0, 0.4, ROW_COUNT)
    if class_count is None:
        cuts = (180_000.0, 220_000.0)
        responses = [Response("value", 2e5 + 5e4 * values, Bins(cuts)) for values in signals]
        fields = {"classes": ("L", "M", "H"), "cuts": cuts, "tolerance": 1e4}
        y_true = 2e5 + 5e4 * target
    else:
        centers = np.linspace(-1, 1, class_count) * class_count / 4
        weights = np.exp(-3 * (signals[..., None] - centers) ** 2)
        probabilities = weights / weights.sum(axis=2, keepdims=True)
        if class_count == 2:
            responses = [Response("probability", p[:, 1], Threshold()) for p in probabilities]
        else:
            responses = [Response("probability", p, Argmax()) for p in probabilities]
        fields = {"classes": tuple(build_names("class", class_count, has_long_names))}
        y_true = np.abs(target[:, None] - centers).argmin(axis=1).astype(np.int8)
    models = build_names("model", model_count, has_long_names)
    predictions = PredictionSet(
        task="regression" if class_count is None else "classification",
        features=features,
        schema=Schema.infer(features),
        responses=dict(zip(models, responses, strict=True)),
        y_true=y_true,
        groups=features[[group_column]],
        **fields,
    )
    train, test = predictions.split_rows()
    data = ComparisonData(test=test, train=train, interpretable=frozenset(models[1:2]))
    return Tradeoff(data, AnalysisOptions(reference=models[0], rivals=(models[1],)))


@pytest.fixture(scope="session")
def make_tradeoff():
    return build_tradeoff


@pytest.fixture(scope="session")
def make_long_names():
    return lambda kind, count: build_names(kind, count, has_long_names=True)


@pytest.fixture(scope="session")
def loan_tradeoff(loans, make_predictions):
    features = loans.iloc[:, :4]
    outputs = {model: loans[model].to_numpy() for model in "ABC"}
    predictions = make_predictions(outputs, loans.Y, features, groups=features[["housing"]])
    return Tradeoff(ComparisonData(test=predictions))


@pytest.fixture(scope="session")
def wrap_predictions(make_predictions):
    """Return a function that builds a Tradeoff from the arguments of `make_predictions`."""
    return lambda *args, **kwargs: Tradeoff(ComparisonData(test=make_predictions(*args, **kwargs)))


@pytest.fixture(scope="session")
def list_texts():
    """Return a function that gives the texts of a view's figure, each on one line."""

    def read_texts(view):
        texts = view.plot().findobj(Text)
        return [" ".join(text.get_text().split()) for text in texts if text.get_text()]

    return read_texts
