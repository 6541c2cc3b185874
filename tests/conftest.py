import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


def get_directory(variable, contents):
    if variable not in os.environ:
        pytest.skip(f"set {variable} to the directory that holds {contents}")
    return Path(os.environ[variable])


@pytest.fixture(scope="session", autouse=True)
def isolate_signing_key(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
        yield


@pytest.fixture(scope="session")
def raw_data():
    return get_directory("MODELTRADEOFF_DATA", "the raw datasets")


@pytest.fixture(scope="session")
def authors():
    return get_directory("MODELTRADEOFF_AUTHORS", "the authors' published predictions")


@pytest.fixture(scope="session")
def config():
    from modeltradeoff.config.study import StudyConfig

    return StudyConfig.load(Path(__file__).parents[1] / "config")


@pytest.fixture(scope="session")
def demo_results(tmp_path_factory):
    """The demo's results. Its tests share `xdist_group("demo")`, so that it runs only once."""
    directory = tmp_path_factory.mktemp("demo")
    command = [Path(sys.executable).with_name("modeltradeoff"), "run", "demo", "--cores", "2"]
    process = subprocess.run(command, cwd=directory, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return directory / "results"


@pytest.fixture(scope="session")
def loans():
    """Synthetic applicants. B equals A, except that it wrongly refuses young renters."""
    rng = np.random.default_rng(0)
    row_count = 3000
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 70, row_count),
            "income": rng.normal(50, 15, row_count).round(1),
            "debt": rng.normal(0, 1, row_count).round(3),
            "housing": rng.choice(["own", "rent", "family"], row_count),
        }
    )
    score = (table.income - 45) / 15 - table.debt / 2
    table["Y"] = (score + rng.normal(0, 0.5, row_count) > 0).astype(int)
    table["A"] = (score > 0).astype(int)
    table["B"] = table.A * ~((table.age < 30) & (table.housing == "rent"))
    table["C"] = table.A ^ (rng.random(row_count) < 0.002)
    return table


@pytest.fixture(scope="session")
def comparison(loans):
    from modeltradeoff import Comparison

    return Comparison(loans.iloc[:, :4], loans[["A", "B", "C"]], loans.Y, groups=["housing"])


@pytest.fixture(scope="session")
def make_predictions():
    """Return a function that builds a PredictionSet from arrays, bypassing the readers.

    Integer arrays are labels. Float arrays are probabilities, or values if `task` is regression.
    """
    from modeltradeoff.data.decision import Argmax, Bins, Threshold
    from modeltradeoff.data.prediction_set import PredictionSet
    from modeltradeoff.data.response import Response
    from modeltradeoff.data.schema import Schema

    def make_response(values, task):
        values = np.asarray(values)
        if task == "regression":
            return Response("value", values.astype(float), Bins())
        if values.dtype.kind != "f":
            return Response("label", values.astype(np.int8))
        return Response("probability", values, Threshold() if values.ndim == 1 else Argmax())

    def make_set(outputs, y_true=None, X=None, task="classification", groups=None, **fields):
        responses = {name: make_response(values, task) for name, values in outputs.items()}
        index = pd.RangeIndex(len(next(iter(responses.values()))))
        features = pd.DataFrame(X, index=index)
        fields.setdefault("classes", ("B1",) if task == "regression" else ("no", "yes"))
        if y_true is not None:
            y_true = np.asarray(y_true, dtype=float if task == "regression" else np.int8)
        return PredictionSet(
            task=task,
            features=features,
            schema=Schema.infer(features),
            responses=responses,
            y_true=y_true,
            groups=pd.DataFrame(groups, index=index),
            **fields,
        )

    return make_set
