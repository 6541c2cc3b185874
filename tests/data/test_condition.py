import numpy as np
import pytest

from modeltradeoff.data.condition import Condition
from modeltradeoff.data.feature import Feature

AGE = Feature("age", "integer", dtype="int64")
DEBT = Feature("debt", "number", dtype="float64", nullable=True)
CODES = ((-9, "no record"), (-8, "none usable"))
MONTHS = Feature("months", "integer", codes=CODES, dtype="int64")
RISK = Feature("risk", "band", (-9, 0, 64, 76), CODES[:1])
GRADE = Feature("grade", "category", ("low", "medium", "high", "top", None), dtype="ordered")
TOWN = Feature("town", "category", ("Eigg", "Leeds", "York"), dtype="str")
FLAG = Feature("owns home", "flag", dtype="int8")


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        (~Condition.from_upper_bound(AGE, 20), "age ≥ 21"),
        (~Condition.from_values(AGE, [21]), "age ≠ 21"),
        (~Condition.from_values(AGE, [21, 22]), "(age ≤ 20 or age ≥ 23)"),
        (~Condition.from_upper_bound(DEBT, 1.5), "(debt > 1.5 or debt is missing)"),
        (~Condition.from_missing(DEBT), "debt is not missing"),
        (Condition.from_values(MONTHS, [-8]), "months is “none usable”"),
        (~Condition.from_values(MONTHS, [-8]), "(months has a value or is “no record”)"),
        (~Condition.from_values(MONTHS, [-8, -9]), "months has a value"),
        (Condition.from_upper_bound(MONTHS, 5), "(months 0–5 or has a special code)"),
        (Condition.from_values(RISK, [1, 2]), "risk 0–75"),
        (~Condition.from_values(RISK, [1, 2]), "(risk ≥ 76 or is “no record”)"),
        (Condition.from_upper_bound(GRADE, 1), "grade ≤ medium"),
        (~Condition.from_upper_bound(GRADE, 1), "(grade ≥ high or grade is missing)"),
        (Condition.from_values(GRADE, [1, 2]), "medium ≤ grade ≤ high"),
        (Condition.from_values(GRADE, [2, 0]), "grade in {low, high}"),
        (~Condition.from_values(TOWN, [1]), "town ≠ Leeds"),
        (~Condition.from_values(FLAG, [1]), "“owns home” is false"),
    ],
)
def test_str_states_allowed_values(condition, expected):
    assert str(condition) == expected


@pytest.mark.parametrize(
    ("level_indices", "counts", "expected"),
    [
        ([0], [10, 10, 10], "town = Eigg"),
        ([0], [9, 10, 10], "town not in {Leeds, York}"),
        ([1, 2], [9, 10, 10], "town in {Leeds, York}"),
        ([0], [9, 9, 10], "town = a rare level"),
    ],
)
def test_hide_rare_levels_omits_their_names(level_indices, counts, expected):
    floats = np.repeat([0.0, 1, 2], counts)
    assert str(Condition.from_values(TOWN, level_indices).hide_rare_levels(floats)) == expected


@pytest.mark.parametrize("seed", range(20))
def test_operators_equal_boolean_algebra(seed):
    rng = np.random.default_rng(seed)
    first = Condition.from_values(AGE, rng.integers(0, 8, 4))
    second = Condition.from_upper_bound(AGE, rng.uniform(0, 8))
    floats = np.append(np.arange(-1, 10), np.nan)
    expected = ~first.evaluate_values(floats) & ~second.evaluate_values(floats)
    np.testing.assert_array_equal((~first & ~second).evaluate_values(floats), expected)
