import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from modeltradeoff.io.from_files import build_data_from_files


@pytest.fixture
def read_text(tmp_path):
    """Write text to a file and return the result of `read_table`."""
    from modeltradeoff.io.tables import read_table

    def write_and_read(text, encoding="utf-8", name="table.csv", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_table(tmp_path / name, **options)

    return write_and_read


@pytest.fixture
def load_frame(tmp_path):
    """Write a frame as CSV and return the result of `build_data_from_files`."""

    def write_and_load(table, **options):
        table.to_csv(tmp_path / "input.csv", index=False)
        return build_data_from_files(tmp_path / "input.csv", **options)

    return write_and_load


@pytest.fixture(scope="session")
def applicants():
    """Features, a label Y, classifiers A, B and D, the probability C, and their shared logit."""
    rng = np.random.default_rng(0)
    row_count = 400
    table = pd.DataFrame(
        {
            "age": rng.integers(18, 80, row_count),
            "income": rng.normal(50, 15, row_count).round(2),
            "smoker": rng.integers(2, size=row_count),
            "ratio": rng.random(row_count).round(2),
            "city": rng.choice(["Lyon", "Oslo", "Porto"], row_count),
        }
    )
    logit = (table["income"] - 50) / 8 + (table["age"] - 50) / 20
    table["Y"] = (rng.random(row_count) < expit(logit)).astype(int)
    for model in "ABD":
        table[model] = (logit + rng.normal(0, 0.7, row_count) > 0).astype(int)
    return table.assign(C=expit(logit).round(3), logit=logit.round(3))
