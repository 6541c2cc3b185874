import json

import numpy as np
import pandas as pd
import pytest

from modeltradeoff import Schema


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    row_count = 200
    columns = {
        "count": rng.integers(5, size=row_count),
        "late_fraction": np.append(np.ones(row_count - 1), 0.5),
        "gaps": np.where(rng.random(row_count) < 0.2, np.nan, rng.normal(size=row_count)),
        "flag": rng.random(row_count) < 0.5,
        "city": rng.choice(["Oslo", "Lima", None], row_count),
        "grade": pd.Categorical(rng.choice(["low", "high"], row_count), ["low", "high"], True),
        "day": pd.date_range("2024-01-01", periods=row_count),
        "marital_status": rng.choice(["single", "married", "widowed"], row_count),
    }
    return pd.get_dummies(pd.DataFrame(columns), columns=["marital_status"], dtype=int)


def test_infer_finds_each_kind(table):
    assert {feature.name: feature.kind for feature in Schema.infer(table)} == {
        "count": "integer",
        "late_fraction": "number",
        "gaps": "number",
        "flag": "flag",
        "city": "category",
        "grade": "category",
        "day": "date",
        "marital_status": "category",
    }


def test_stored_schema_restores_table(table):
    schema = Schema.from_dict(json.loads(json.dumps(Schema.infer(table).to_dict())))
    pd.testing.assert_frame_equal(schema.to_frame(schema.to_matrix(table)), table)


def test_decode_features_accepts_repeated_index(table):
    table = table.set_axis(np.arange(len(table)) % 7)
    actual = Schema.infer(table).decode_features(table)["marital_status"]
    assert ((actual == "single") == table["marital_status_single"].astype(bool)).all()


def test_rare_flags_are_not_one_category():
    flags = pd.DataFrame({"has_cat": np.arange(100) == 1, "has_dog": np.arange(100) == 2})
    assert Schema.infer(flags).names == ["has_cat", "has_dog"]
