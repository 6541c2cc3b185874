import numpy as np
import pandas as pd
import pytest
from scipy.special import expit


@pytest.fixture(scope="session")
def simulate_customers():
    """Return a function that gives features, labels and the labels' log-odds."""

    def simulate_rows(row_count, seed=0):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(row_count, 4)).round(3), columns=["u", "v", "w", "z"])
        X["job"] = rng.choice(["clerk", "nurse", "retired", "student"], row_count)
        scores = 2.5 * (X["u"] + 0.5 * X["v"]).to_numpy()
        return X, (rng.random(row_count) < expit(scores)).astype(int), scores

    return simulate_rows
