import numpy as np
import pytest
from scipy.special import softmax


@pytest.fixture(scope="session")
def make_sample():
    """Return a function that draws `y_true`, a `y_pred` with ties for a metric, and weights."""

    def draw_sample(metric, seed=0, row_count=60):
        rng = np.random.default_rng(0)
        weights = rng.lognormal(size=row_count)
        if metric.class_count is None:
            y_true = rng.gamma(2, size=row_count)
            return y_true, y_true + np.random.default_rng(seed).normal(size=row_count), weights
        size = metric.class_count
        y_true = np.minimum(rng.integers(size + 1, size=row_count), size - 1).astype(np.int8)
        noise = np.random.default_rng(seed + 1).integers(4, size=(row_count, size))
        probabilities = softmax(np.eye(size)[y_true] + noise, axis=1)
        if metric.response == "label":
            return y_true, probabilities.argmax(axis=1).astype(np.int8), weights
        return y_true, probabilities[:, 1] if size == 2 else probabilities, weights

    return draw_sample
