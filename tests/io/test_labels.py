import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.labels import encode_labels, is_probability, to_numeric_values


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        ("no churn", "churn"),
        ("NotFraud", "Fraud"),
        ("non-smoker", "current smoker"),
        ("not approved", "approved"),
        ("legit", "fraud"),
        ("stayed", "churned"),
        ("no", "default"),
        ("-", "+"),
        ("No", "Yes"),
        (-1, 1),
    ],
)
def test_encode_labels_settles_positive_class(negative, positive):
    actual = encode_labels(pd.DataFrame({"y": [positive, negative]}))
    assert actual.values == (negative, positive)
    assert actual.is_positive_settled


def test_encode_labels_unrelated_names_are_sorted_and_unsettled():
    actual = encode_labels(pd.DataFrame({"y": ["normal", "nordic"]}))
    assert actual.values == ("nordic", "normal")
    assert not actual.is_positive_settled


def test_encode_labels_positive_overrides_convention():
    table = pd.DataFrame({"y": ["churn", "no churn"]})
    assert encode_labels(table, "No Churn").values == ("churn", "no churn")
    with pytest.raises(InputError, match="did you mean 'churn'"):
        encode_labels(table, "chrun")


def test_get_indices_marks_unknown_and_missing_labels():
    encoding = encode_labels(pd.DataFrame({"y": ["No", "Yes"]}))
    assert encoding.get_indices([" yes", False, "maybe", None]).tolist() == [1, 0, -1, -1]


def test_is_probability_allows_only_rounding_outside_unit_interval():
    assert is_probability(pd.Series([0.2, 1.0000001]))
    assert not is_probability(pd.Series([0.2, 1.01]))
    assert not is_probability(pd.Series([0.0, 1.0]))


def test_to_numeric_values_text_raises_with_row():
    with pytest.raises(InputError, match="'x' in row 2"):
        to_numeric_values(pd.Series(["1", "x"], name="A"))
