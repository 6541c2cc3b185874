import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from modeltradeoff.analysis.what_if import (
    choose_rival_targets,
    find_changes_to_targets,
    parse_bound,
    parse_value,
)
from modeltradeoff.data.feature import Feature
from modeltradeoff.errors import InputError
from modeltradeoff.individuals.constraints import Constraints
from modeltradeoff.individuals.counterfactuals import Counterfactuals

AGE = Feature("age", "integer", codes=((-7, "no record"),), dtype="int64")
DATE = Feature("day", "date", dtype="datetime64[us]", nullable=True, whole_days=True)
JOB = Feature("job", "category", ("clerk", "nurse", None), dtype="str")


@pytest.mark.parametrize(
    ("feature", "value"),
    [(AGE, 63), (AGE, -7), (DATE, 19_000), (DATE, np.nan), (JOB, 1), (JOB, 2)],
)
def test_parse_value_inverts_format_value(feature, value):
    np.testing.assert_equal(parse_value(feature, feature.format_value(value)), value)


@pytest.mark.parametrize(
    ("feature", "text", "message"),
    [
        (AGE, "old", "age must be a number; got 'old'"),
        (AGE, "missing", "must be a number"),
        (AGE, "6.5", "whole number"),
        (AGE, "nan", "finite"),
        (DATE, "31.12.", "must be a date"),
        (DATE, "0002-01-01", "must be a date"),
        (JOB, "nurze", "did you mean 'nurse'"),
    ],
)
def test_parse_value_invalid_text_raises(feature, text, message):
    with pytest.raises(InputError, match=message):
        parse_value(feature, text)


def test_changes_reach_the_rivals_band_and_else_the_nearest():
    X = pd.DataFrame({"x": np.arange(100.0)})
    explainer = Counterfactuals(LinearRegression().fit(X, X.x), X, cuts=[45.5, 55.5])
    rows = X.iloc[[40, 40, 58]]
    labels = np.array([0, 0, 2])

    targets = choose_rival_targets(explainer, rows, labels, np.array([2, 0, 0]))
    changes = find_changes_to_targets(
        explainer, rows, labels, targets, Constraints(up=["x"]), dice_count=1
    )

    assert targets.tolist() == [2, 1, 0]
    assert np.digitize(changes.sort_values("row")["new_float"], [45.5, 55.5]).tolist() == [2, 1, 0]


@pytest.mark.parametrize("text", ["1677-12-31", "1500-01-01", "2262-01-01", "9999-01-01", "soon"])
def test_parse_bound_date_out_of_range_raises(text):
    with pytest.raises(InputError, match="must be a date"):
        parse_bound(DATE, text)
