import json

import numpy as np
import pandas as pd
import pytest

from modeltradeoff.data.condition import Condition
from modeltradeoff.data.rule import Rule, negate_rules
from modeltradeoff.data.schema import Schema


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    is_clerk = rng.random(200) < 0.5
    columns = {
        "age": rng.integers(18, 70, 200),
        "town": ["Eigg", *rng.choice(["Leeds", "York"], 199)],
        "start": pd.date_range("2020-01-01", periods=200),
        "job_clerk": is_clerk,
        "job_nurse": ~is_clerk,
    }
    return pd.DataFrame(columns)


def test_json_round_trip_keeps_text_and_rows(table):
    schema = Schema.infer(table)
    conditions = [
        ~Condition.from_upper_bound(schema["age"], 30),
        Condition.from_values(schema["town"], [1, 2]),
        Condition.from_upper_bound(schema["start"], 18_400),
        Condition.from_values(schema["job"], [0]),
    ]
    expected = Rule.from_conditions(conditions).hide_rare_levels(table)
    actual = Rule.from_dict(json.loads(json.dumps(expected.to_dict(), allow_nan=False)))
    assert actual == expected
    assert str(actual) == (
        "age ≥ 31 and town in {Leeds, York} and start ≤ 2020-05-18 and job = clerk"
    )
    is_covered = table.eval("age > 30 and town != 'Eigg' and start <= '2020-05-18' and job_clerk")
    np.testing.assert_array_equal(actual.covers(table), is_covered)
    np.testing.assert_array_equal(actual.covers_matrix(schema.to_matrix(table), schema), is_covered)


def test_negate_rules_merges_unit_clauses(table):
    schema = Schema.infer(table)
    is_young = Condition.from_upper_bound(schema["age"], 20)
    is_old = ~Condition.from_upper_bound(schema["age"], 60)
    is_clerk = Condition.from_values(schema["job"], [0])
    in_york = Condition.from_values(schema["town"], [2])
    actual = negate_rules([Rule((is_young,)), Rule((is_clerk, in_york)), Rule((is_old,))])
    assert [list(map(str, clause)) for clause in actual] == [
        ["age 21–60"],
        ["job = nurse", "town ≠ York"],
    ]
