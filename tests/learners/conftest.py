import numpy as np
import pytest
from sklearn.datasets import make_classification


@pytest.fixture(scope="session")
def make_boolean_problem():
    """Return a function from a seed to 0/1 rows, noisy labels, and one of three kinds of weight."""

    def make_problem(seed, row_count=40, column_count=4):
        rng = np.random.default_rng(seed)
        X = rng.random((row_count, column_count)) < rng.uniform(0.3, 0.7, column_count)
        y = (X[:, 0] & ~X[:, 1] | X[:, 2] & X[:, 3]) ^ (rng.random(row_count) < 0.2)
        integers = rng.integers(1, 5, row_count)
        fractions = rng.random(row_count)
        return X, y, [np.ones(row_count), integers, fractions / fractions.sum()][seed % 3]

    return make_problem


@pytest.fixture(scope="session")
def make_numeric_problem():
    """Return a function from a seed to five numeric columns and noisy labels."""

    def make_problem(seed=0, row_count=400):
        return make_classification(row_count, 5, n_informative=3, flip_y=0.1, random_state=seed)

    return make_problem


@pytest.fixture(scope="session")
def compute_leaf_error():
    """Return the weighted error rate that the majority class leaves on a set of row indices."""

    def compute_error(y, weights, row_indices):
        rows = list(row_indices)
        return min(weights[rows] @ y[rows], weights[rows] @ ~y[rows]) / weights.sum()

    return compute_error
