import numpy as np
import pandas as pd
import pytest

from modeltradeoff.io.from_arrays import build_comparison_data


@pytest.fixture(scope="session")
def make_data():
    """Return a function that builds two models that differ on young renters, plus `noise`."""

    def make_comparison_data(row_count=1500, noise=0.0, rows_per_entity=None):
        rng = np.random.default_rng(0)
        X = pd.DataFrame(
            {
                "age": rng.integers(18, 70, row_count),
                "income": rng.normal(50, 15, row_count).round(1),
                "housing": rng.choice(["own", "rent", "family"], row_count),
            }
        )
        is_mismatch = (X.age < 35) & (X.housing == "rent")
        is_mismatch ^= rng.random(row_count) < noise
        predictions = pd.DataFrame({"A": X.income > 30, "B": (X.income > 30) ^ is_mismatch})
        entity_id = np.arange(row_count) // rows_per_entity if rows_per_entity else None
        return build_comparison_data(X, predictions.astype(int), None, entity_id=entity_id)

    return make_comparison_data
