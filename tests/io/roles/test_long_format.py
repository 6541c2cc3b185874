import numpy as np
import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.from_files import build_data_from_files
from modeltradeoff.io.suggestions import AmbiguousInputError


@pytest.fixture
def long_table(applicants):
    table = applicants[["age", "Y", "A", "B", "D"]].rename_axis("id").reset_index()
    return table.melt(["id", "age", "Y"], var_name="model", value_name="prediction")


@pytest.mark.parametrize("models", [[], ["B", "A"]])
def test_pivot_long_table_matches_rows_by_id(load_frame, applicants, long_table, models):
    actual = load_frame(long_table.sample(frac=1, random_state=0), id="id", models=models).test
    expected = applicants.loc[actual.features.index.astype(int)]
    assert sorted(actual.models) == sorted(models or ["A", "B", "D"])
    assert list(actual.features) == ["age"]
    np.testing.assert_array_equal(actual.labels[["A", "B"]], expected[["A", "B"]])
    np.testing.assert_array_equal(actual.y_true, expected["Y"])


def test_pivot_long_table_without_id_matches_by_order(load_frame, applicants, long_table):
    actual = load_frame(long_table.drop(columns="id")).test
    np.testing.assert_array_equal(actual.labels, applicants[["A", "B", "D"]])


def test_pivot_long_table_keeps_class_and_probability(load_frame, applicants, long_table):
    data = load_frame(long_table.assign(proba=np.tile(applicants["C"], 3), seconds=range(1200)))
    np.testing.assert_array_equal(data.test["B"].labels, applicants["B"])
    np.testing.assert_array_equal(data.test["B"].values, applicants["C"])
    assert any("“seconds” differs" in note for note in data.notes)


def test_pivot_long_table_in_predictions_file(tmp_path, applicants, long_table):
    applicants[["age", "Y"]].to_csv(tmp_path / "features.csv", index_label="id")
    long_table[["id", "model", "prediction"]].to_csv(tmp_path / "long.csv", index=False)
    data = build_data_from_files(
        tmp_path / "features.csv", predictions=tmp_path / "long.csv", id="id"
    )
    np.testing.assert_array_equal(data.test.labels, applicants[["A", "B", "D"]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.drop(index=405), "'B' has none to match row 6"),
        (lambda table: pd.concat([table, table[:1]]), "incomplete or repeated"),
        (
            lambda table: table.assign(Y=table["Y"] ^ (table.index == 3)),
            "label 'Y' must be the same",
        ),
    ],
)
def test_pivot_long_table_inconsistent_rows_raise(load_frame, long_table, change, message):
    with pytest.raises(InputError, match=message):
        load_frame(change(long_table))


@pytest.mark.parametrize("has_id", [False, True])
def test_pivot_long_table_car_model_is_feature(load_frame, applicants, has_id):
    table = pd.DataFrame({"model": ["Golf", "Polo"] * 200, "score": applicants["age"]})
    table = table.assign(id=range(400)) if has_id else table
    actual = load_frame(table.join(applicants[["income", "Y", "A", "B"]])).test
    assert list(actual.features) == ["model", "score", "income"]


def test_pivot_long_table_reads_default_names_of_melt(load_frame, applicants, long_table):
    table = long_table.rename(columns={"model": "variable", "prediction": "value"})
    np.testing.assert_array_equal(load_frame(table).test.labels, applicants[["A", "B", "D"]])


def test_pivot_long_table_shuffled_rows_suggest_id(load_frame, long_table):
    table = long_table.rename(columns={"id": "case"}).sample(frac=1, random_state=0)
    with pytest.raises(AmbiguousInputError) as raised:
        load_frame(table)
    assert raised.value.options == {"id": "case"}


def test_pivot_long_table_payment_method_is_feature(load_frame, applicants):
    table = pd.DataFrame({"customer_id": np.arange(400) // 4, "method": applicants["city"]})
    table = table.assign(value=applicants["income"]).join(applicants[["Y", "A", "B"]])
    assert list(load_frame(table).test.features) == ["method", "value"]
