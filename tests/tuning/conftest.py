import sys
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.datasets import make_classification

from modeltradeoff.config.models import Search
from modeltradeoff.data.dataset import Dataset


@pytest.fixture(scope="session")
def build_dataset():
    def build_dataset(
        *, class_count=2, is_regression=False, is_weighted=False, is_rounded=False, feature_count=5
    ):
        """Return 240 training rows and 60 test rows."""
        X, y = make_classification(
            300,
            feature_count,
            n_informative=4,
            n_redundant=0,
            n_classes=class_count,
            random_state=1,
        )
        X = pd.DataFrame(X.round() if is_rounded else X * 3 + 1).add_prefix("x")
        dataset = replace(Dataset.from_frame(X, y), classes=tuple("abc"[:class_count]))
        if is_regression:
            target = (X.x0 - X.x1 + 9 * y).to_numpy()
            dataset = replace(dataset, target=target, task="regression", classes=())
        if is_weighted:
            dataset = replace(dataset, sample_weight=np.random.default_rng(0).gamma(1, 500, 300))
        return dataset.split_rows()

    return build_dataset


@pytest.fixture
def tree_search():
    return Search(
        estimator="sklearn.tree.DecisionTreeClassifier",
        metric="accuracy",
        grid={"min_samples_leaf": [1, 3, 9, 27, 60]},
    )


class ScriptedRegressor(RegressorMixin, BaseEstimator):
    """Has the mean squared errors that `script` dictates, on the rows of `scripted.dataset`.

    The keys of `script` are `losses` (one number, or one per search fold), `sample_loss` (after
    a fit to under 80 rows), `size`, and `max_rows` (beyond which the fit fails).
    """

    fitted_row_counts = None

    def __init__(self, script=None, factor=1):
        self.script = script
        self.factor = factor

    def fit(self, X, y):
        if len(X) > self.script.get("max_rows", 100):
            raise ValueError("too many rows\nsecond line")
        self.fitted_row_counts.append(len(X))
        self.row_count_ = len(X)
        self.size_ = self.script.get("size", 0)
        return self

    def predict(self, X):
        losses = self.script["losses"]
        if self.row_count_ < 80:
            losses = self.script.get("sample_loss", losses)
        fold_indices = (X[:, 0] // 20 % 5).astype(int)
        return X[:, 0] + np.sqrt(self.factor * np.broadcast_to(losses, 5)[fold_indices])


@pytest.fixture
def scripted(monkeypatch):
    """100 training rows whose target is their index, and searches over `ScriptedRegressor`."""
    monkeypatch.setitem(sys.modules, "scripted", SimpleNamespace(Regressor=ScriptedRegressor))
    monkeypatch.setattr(ScriptedRegressor, "fitted_row_counts", [])
    target = np.arange(120.0)
    dataset = Dataset.from_frame(pd.DataFrame({"row_index": target}), target)

    def build_search(*scripts, **settings):
        grid = {"script": list(scripts)}
        return Search(estimator="scripted.Regressor", task="regression", grid=grid, **settings)

    return SimpleNamespace(
        dataset=replace(dataset, task="regression", classes=(), n_train=100),
        build_search=build_search,
        fitted_row_counts=ScriptedRegressor.fitted_row_counts,
    )
