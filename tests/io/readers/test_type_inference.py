import numpy as np
import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.readers import delimited
from modeltradeoff.io.suggestions import AmbiguousInputError


def format_column(values, name="value"):
    return f"n;{name}\n" + "".join(f"1;{value}\n" for value in values)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("value", ["00501", "10115"]),
        ("value", ["2E5", "1E10", "300"]),
        ("value", ["1.1", "1.10", "1.2"]),
        ("value", ["038.9", "250.0"]),
        ("value", ["0x10", "12"]),
        ("value", ["12345678901234567", "12345678901234568"]),
        ("value", ["5'9", "5'11"]),
        ("value", ["NA", "EU", "APAC"]),
        ("region", ["NA", "Europe"]),
        ("store_id", ["1", "2"]),
        ("zip", ["10115", "75001"]),
    ],
)
def test_read_table_codes_stay_text(read_text, name, values):
    assert read_text(format_column(values, name))[name].tolist() == values


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (["1e-05", "2E5", "0.5"], [1e-5, 2e5, 0.5]),
        (["1", "1.0", "0.5", "0.50"], [1, 1, 0.5, 0.5]),
        (["1'200", "12 500"], [1200, 12500]),
        (["12,5 %", "−3 %"], [0.125, -0.03]),
        (["€ 5", "+7 €"], [5, 7]),
        (["3", "?", "NA", "-"], [3, np.nan, np.nan, np.nan]),
        (["1.234", "2.345"], [1.234, 2.345]),
    ],
)
def test_read_table_numbers_are_parsed(read_text, values, expected):
    np.testing.assert_array_equal(read_text(format_column(values))["value"], expected)


@pytest.mark.parametrize(("name", "values"), [("state_ID", [0, 1]), ("id_score", [0.25, 3.5])])
def test_read_table_flag_or_measurement_with_id_name_is_number(read_text, name, values):
    assert read_text(format_column(values, name))[name].tolist() == values


@pytest.mark.parametrize("levels", [["Lyon", "Oslo"], ["YES", "NO"]])
def test_read_table_na_beside_words_is_missing(read_text, levels):
    actual = read_text(format_column([*levels, "NA"]))["value"]
    assert actual.isna().tolist() == [False, False, True]


@pytest.mark.parametrize("values", [["1,234"], ["1.200", "950"]])
def test_read_table_ambiguous_separator_raises(read_text, values):
    with pytest.raises(InputError, match=r"'value'.*decimal mark or a thousands"):
        read_text(format_column(values))


def test_read_table_other_column_settles_decimal_mark(read_text):
    assert read_text("a;b\n0,5;1,234\n")["b"].tolist() == [1.234]
    assert read_text("a;b\n0.5;1,234\n")["b"].tolist() == [1234]


@pytest.mark.parametrize(
    ("last_value", "expected"),
    [("00501", "00501"), ("2.5", 2.5), ("unknown", "unknown"), (" 7 ", 7), ("1,200.5", 1200.5)],
)
def test_read_table_late_value_changes_column_type(read_text, monkeypatch, last_value, expected):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 2000)
    actual = read_text(format_column([*range(1000, 3000), last_value]))["value"]
    assert actual.iloc[-1] == expected
    assert actual.iloc[:-1].astype(int).tolist() == list(range(1000, 3000))


@pytest.mark.parametrize("seed", range(3))
def test_read_table_round_trips_random_frame(read_text, monkeypatch, seed):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 20_000)
    rng = np.random.default_rng(seed)
    expected = pd.DataFrame(
        {
            "float": rng.normal(size=1000) * 10.0 ** rng.integers(-20, 20, 1000),
            "sparse": np.where(rng.random(1000) < 0.01, np.nan, rng.random(1000)),
            "integer": rng.integers(-(10**12), 10**12, 1000),
            "flag": rng.integers(2, size=1000),
            "text": rng.choice(["a,b", 'say "x"', "é"], 1000),
        }
    )
    pd.testing.assert_frame_equal(
        read_text(expected.to_csv(index=False)), expected, check_exact=True
    )


def test_read_table_ambiguous_dates_need_order(read_text):
    text = format_column(["01/02/2024"])
    with pytest.raises(AmbiguousInputError, match="day-first or month-first"):
        read_text(text)
    assert read_text(text, dates="day-first")["value"][0].month == 2
    assert read_text(text, dates="month-first")["value"][0].month == 1


def test_read_table_two_digit_years_span_1950_to_2049(read_text):
    actual = read_text(format_column(["5/25/65", "1/2/03"]))["value"]
    assert actual.tolist() == [pd.Timestamp("1965-05-25"), pd.Timestamp("2003-01-02")]


def test_read_table_mixed_date_orders_raise(read_text):
    with pytest.raises(InputError, match="mixes day-first and month-first"):
        read_text(format_column(["25/01/2024", "01/25/2024"]))


def test_read_table_unifies_category_spellings_only(read_text):
    cities = ["São Paulo"] * 5 + ["SÃO PAULO", "Sa\u0303o Paulo", "são  paulo"]
    keys = ["ab", "aB", "Ab", "AB", "cd", "cD", "Cd", "CD"]
    table = pd.DataFrame({"city": cities, "key": keys, "code": list("aA" * 4)})
    assert read_text(table.to_csv(index=False)).equals(table.assign(city="São Paulo"))
