"""Tuned models against the authors' predictions and the paper's numbers."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from modeltradeoff.experiment.prepare import prepare_dataset
from modeltradeoff.tuning.tune import tune


@pytest.fixture(scope="module")
def load_dataset(config, raw_data):
    @cache
    def load_dataset(name):
        entry = config.dataset_definitions[name]
        return prepare_dataset(entry, [raw_data / file for file in entry.raw], 40)

    return load_dataset


@pytest.fixture(scope="module")
def predict_magic(config, load_dataset, authors):
    def predict_magic(name):
        """Return the tuned model's test predictions, and the authors' table."""
        dataset = load_dataset("magic")
        table = pd.read_csv(authors / "Magic_testdata_and_prediction.csv")
        np.testing.assert_array_equal(dataset.test.target, table["Y"])
        result = tune(config.get_search("results", "magic", name), dataset, out_of_fold=False)
        return result.pipeline.predict(dataset.test.features), table

    return predict_magic


@pytest.mark.parametrize("name", ["DTC", "GNB", "RBFSVC", "ADB", "GP"])
def test_tune_magic_equals_authors_row_for_row(predict_magic, name):
    actual, table = predict_magic(name)
    # The tree has a tie between two splits, which the seed breaks, and which decides one row.
    assert np.count_nonzero(actual != table[name]) <= (1 if name == "DTC" else 0)


@pytest.mark.parametrize("name", ["BRCG", "CORELS", "OSDT", "SLIM", "EBM"])
def test_tune_magic_is_as_accurate_as_authors(predict_magic, name):
    actual, table = predict_magic(name)
    assert np.mean(actual == table["Y"]) >= np.mean(table[name] == table["Y"]) - 0.01


@pytest.mark.parametrize(("name", "expected"), [("LinearR", 4.678), ("BR", 4.675), ("GPR", 4.753)])
def test_tune_compas_regression_gives_figure_18(config, load_dataset, name, expected):
    search = config.get_search("results", "compas_regression", name)
    assert round(tune(search, load_dataset("compas_regression")).summary["cv_mean"], 3) == expected
