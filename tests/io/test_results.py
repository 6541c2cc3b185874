import datetime
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from modeltradeoff.data.condition import Condition
from modeltradeoff.data.rule import Rule
from modeltradeoff.data.schema import Schema
from modeltradeoff.errors import InputError
from modeltradeoff.io.results import load_results, save_results

AGE = Schema.infer(pd.DataFrame({"age": [20, 30]}))["age"]
RULE = Rule((Condition(AGE, (25.5,), True, False),))


@dataclass(frozen=True)
class Finding:
    name: str
    table: pd.DataFrame
    bounds: tuple[float, float]


def save_and_load(value, directory, types=()):
    save_results({("key", 1): value}, directory)
    return load_results(directory, types)["key", 1]


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame(),
        pd.DataFrame(index=range(3)),
        pd.DataFrame(columns=["rule", "rows"]),
        pd.DataFrame({"rule": [RULE, None, Rule(())], "pair": [("A", 1), (), ("B",)]}),
        pd.DataFrame({"mixed": [1, "x", np.nan], "text": pd.Series(list("abc"), dtype=object)}),
        pd.DataFrame([[1, 2.5, "a"]], columns=[0, 0, "x"]),
        pd.DataFrame(np.eye(2), pd.Index(["A", "B"], name="model"), pd.Index([1, 2], name="k")),
        pd.DataFrame({"id": [1, 2]}, pd.Index([7, 7], name="id")),
        pd.DataFrame({"n": [1]}, pd.Index([RULE], name="rule")),
        pd.DataFrame({"n": [1, 2]}, pd.RangeIndex(1, 3, name="row")),
        pd.DataFrame({"n": [1, 2]}, pd.MultiIndex.from_tuples([("a", 1), (2, 2)], names=["x", 0])),
        pd.DataFrame({("a", "low"): [1.0], ("a", "high"): [np.inf]}),
        pd.DataFrame({"n": [1, 2]}, pd.CategoricalIndex(["b", "a"], ["c", "b", "a"], ordered=True)),
        pd.DataFrame({"code": pd.Categorical([3, None], [3, 1]), "band": pd.cut([1, 5], 2)}),
        pd.DataFrame({"day": pd.to_datetime(["2024-01-31", None], utc=True)}),
        pd.DataFrame({"n": pd.array([1, None]), "flag": pd.array([True, None])}),
    ],
)
def test_frame_reads_back_equal(tmp_path, frame):
    pd.testing.assert_frame_equal(save_and_load(frame, tmp_path), frame)


@pytest.mark.parametrize(
    "value",
    [
        None,
        -np.inf,
        RULE,
        {"tuple": [1]},
        {1: (2, [3.0, frozenset("ab")])},
        datetime.date(2024, 1, 31),
        pd.Timestamp("2024-01-31 12:00"),
    ],
)
def test_value_reads_back_with_its_type(tmp_path, value):
    actual = save_and_load(value, tmp_path)
    assert actual == value
    assert type(actual) is type(value)


@pytest.mark.parametrize(
    "array", [np.arange(6, dtype=np.int8).reshape(2, 3), np.array(["a", "bc"]), np.empty((0, 2))]
)
def test_array_reads_back_equal(tmp_path, array):
    np.testing.assert_array_equal(save_and_load(array, tmp_path), array, strict=True)


@pytest.mark.parametrize("name", [None, "gap"])
def test_series_reads_back_equal(tmp_path, name):
    series = pd.Series([0.5, np.nan], ["A", "B"], name=name)
    pd.testing.assert_series_equal(save_and_load(series, tmp_path), series)


def test_dataclass_is_built_only_if_its_type_is_allowed(tmp_path):
    finding = Finding("A", pd.DataFrame({"rule": [RULE]}), (0.0, np.inf))
    actual = save_and_load(finding, tmp_path, [Finding])
    assert (actual.name, actual.table.rule[0], actual.bounds) == ("A", RULE, (0.0, np.inf))
    with pytest.raises(InputError, match="unknown type 'Finding'"):
        load_results(tmp_path)


def test_table_reference_cannot_be_a_path(tmp_path):
    stored = {"format_version": 2, "results": {"frame": "../other"}}
    (tmp_path / "results.json").write_text(json.dumps(stored))
    with pytest.raises(InputError, match=r"damaged \(ValueError"):
        load_results(tmp_path)


def test_value_without_stored_form_raises(tmp_path):
    with pytest.raises(TypeError, match="builtin_function_or_method"):
        save_results({"metric": len}, tmp_path)
