import numpy as np
import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.feature_columns import encode_entity_ids, find_entity_ids, select_features


def make_customers(count, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 80, count),
            "income": rng.normal(50, 15, count).round(2),
            "sex": rng.choice(["f", "m"], count),
        }
    )


def test_select_features_excludes_constants_ids_and_free_text():
    numbers = np.arange(300)
    table = make_customers(300).assign(
        one=1,
        row_id=numbers * 7,
        counter=numbers,
        name=[f"p{number % 160}" for number in numbers],
        product_id=numbers % 50,
        store_id=numbers % 4,
        heat_index=numbers % 60,
    )
    actual = select_features(table)
    assert list(actual.features) == ["age", "income", "sex", "store_id", "heat_index"]
    assert list(actual.excluded) == ["one", "row_id", "counter", "name", "product_id"]
    assert "counter" in select_features(table, ["counter"]).features


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ([*map(str, range(99)), "unknown"], "'unknown' in row 100"),
        ([*"123456" * 10, "#DIV/0!"], "'#DIV/0!' in row 61"),
        ([1.0, np.inf], "infinity"),
    ],
)
def test_select_features_bad_cell_raises(values, message):
    with pytest.raises(InputError, match=message):
        select_features(pd.DataFrame({"debt": values}))


def test_select_features_too_many_columns_raises():
    with pytest.raises(InputError, match="at most 2,000; got 2,001"):
        select_features(pd.DataFrame(np.ones((2, 2001))))


@pytest.mark.parametrize("name", ["customer_id", "PatientID", "userid", "customer", "loan_id"])
def test_find_entity_ids_repeating_id_is_entity(name):
    expected = np.arange(400) % 100
    table = make_customers(400).assign(**{name: expected + 5000, "row_id": range(400)})
    actual = find_entity_ids(table)
    assert actual.column == name
    np.testing.assert_array_equal(actual.ids, expected)
    assert "5000" not in " ".join(actual.notes)
    assert name in select_features(table).excluded
    assert find_entity_ids(table, [name]).ids is None


def test_find_entity_ids_prefers_person():
    numbers = np.arange(400)
    table = make_customers(400).assign(item_id=numbers % 200, user_id=numbers % 40)
    assert find_entity_ids(table).column == "user_id"


def test_find_entity_ids_few_levels_give_note_only():
    actual = find_entity_ids(make_customers(400).assign(store_id=np.arange(400) % 6))
    assert actual.ids is None
    assert "store_id" in actual.notes[0]


def test_encode_entity_ids_missing_ids_are_separate():
    assert encode_entity_ids(pd.Series(["a", None, "a", None])).tolist() == [0, 1, 0, 2]


@pytest.mark.parametrize(("count", "copy_count"), [(60, 10), (1500, 8), (1500, 2)])
def test_find_entity_ids_row_copies_are_entities(count, copy_count):
    table = make_customers(count)
    table = table.loc[table.index.repeat(copy_count)].sample(frac=1, random_state=0)
    actual = find_entity_ids(table.assign(id=range(len(table)))).ids
    assert actual.max() + 1 <= 1.1 * count
    assert table.groupby(actual).nunique().max(axis=None) == 1


def make_chance_duplicates(kind, rng):
    count = 6000
    flags = {name: rng.integers(2, size=count) for name in ("sex", "felony")}
    columns = {
        "counts": {"age": rng.integers(18, 70, count), "priors": rng.geometric(0.2, count)},
        "one rounded value": {"u": rng.normal(size=count).round(2)},
        "two rounded values": {name: rng.normal(size=count).round(1) for name in "uv"},
        "mostly zero": {"claim": rng.gamma(2, 500, count) * (rng.random(count) < 0.3)},
        "regional rate": {"rate": rng.choice(rng.random(50), count)},
    }
    if kind == "few copies":
        table = make_customers(count)
        return pd.concat([table, table[:60]], ignore_index=True)
    return pd.DataFrame(columns[kind] | flags)


@pytest.mark.parametrize(
    "kind",
    [
        "counts",
        "one rounded value",
        "two rounded values",
        "mostly zero",
        "regional rate",
        "few copies",
    ],
)
def test_find_entity_ids_chance_duplicates_are_independent(kind):
    table = make_chance_duplicates(kind, np.random.default_rng(0))
    assert table.duplicated().any()
    assert find_entity_ids(table).ids is None


def test_find_entity_ids_lone_rounded_feature_is_independent():
    table = pd.DataFrame({"u": np.random.default_rng(0).normal(size=3000).round(2)})
    assert find_entity_ids(table).ids is None
