"""A run's directory with made-up tuned models, so that no test here waits for tuning."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from modeltradeoff.config.jobs import ComparisonSettings
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.io.dataset_store import save_dataset
from modeltradeoff.io.formats import write_json


@pytest.fixture(scope="session")
def save_model():
    def write_files(directory, probabilities, training_count, **summary):
        directory.mkdir(parents=True)
        table = pd.DataFrame(
            {"prediction": (probabilities >= 0.5).astype(int), "score": probabilities}
        )
        # Out-of-fold scores are shrunk, so that a test can tell them from the refitted model's.
        fold_table = table[:training_count].assign(score=0.25 + table["score"] / 2)
        table.join(fold_table.add_prefix("fold_")).to_parquet(directory / "predictions.parquet")
        defaults = {"metric": "accuracy", "score_kind": "probability", "cv_std": 0.01, "chosen": {}}
        write_json(defaults | summary, directory / "summary.json")

    return write_files


@pytest.fixture(scope="session")
def settings(tmp_path_factory, loans, save_model):
    """A has the true score, B also refuses young renters, and C ignores debt."""
    directory = tmp_path_factory.mktemp("run") / "loans"
    dataset = Dataset.from_frame(loans.iloc[:, :4], loans["Y"], loans[["housing"]])
    dataset = replace(dataset, classes=("no", "yes")).split_rows()
    save_dataset(dataset, directory / "data")
    X = dataset.features
    income = (X["income"].to_numpy() - 45) / 15
    margin = income - X["debt"].to_numpy() / 2
    is_young_renter = (X["age"] < 30) & (X["housing"] == "rent")
    margins = {"A": margin, "B": np.where(is_young_renter, -3, margin), "C": income}
    for (name, values), cv_mean in zip(margins.items(), (0.86, 0.80, 0.855), strict=True):
        probabilities = 1 / (1 + np.exp(-3 * values))
        save_model(directory / "models" / name, probabilities, dataset.n_train, cv_mean=cv_mean)
    return ComparisonSettings(
        directory=str(directory),
        titles={"A": "Model A", "B": "Model B", "C": "Model C"},
        interpretable=["C"],
        metric="accuracy",
    )
