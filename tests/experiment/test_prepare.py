import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

from modeltradeoff import InputError
from modeltradeoff.config.entries import DatasetEntry
from modeltradeoff.experiment.prepare import prepare_dataset


@pytest.fixture
def prepare_table(tmp_path, loans):
    def prepare_with(extra_columns=None, row_count=600, **keys):
        table = loans.iloc[:row_count, :5].assign(**(extra_columns or {}))
        table.to_csv(tmp_path / "loans.csv", index=False)
        entry = DatasetEntry(file="loans.csv", **{"target": "Y", **keys})
        return prepare_dataset(entry, [tmp_path / "loans.csv"], 40)

    return prepare_with


def test_prepare_dataset_uses_the_papers_split(prepare_table):
    dataset = prepare_table()
    _, expected = train_test_split(np.arange(600), test_size=0.2, random_state=40)
    np.testing.assert_array_equal(dataset.test.features.index, expected)
    assert dataset.entity_ids is None


@pytest.mark.parametrize(("name", "keys"), [("customer_id", {}), ("shop", {"entity_id": "shop"})])
def test_prepare_dataset_keeps_entities_whole_and_out_of_features(prepare_table, name, keys):
    ids = np.arange(600) // 4
    dataset = prepare_table({name: ids}, **keys)
    assert name not in dataset.features
    assert not set(ids[dataset.train.features.index]) & set(ids[dataset.test.features.index])
    assert dataset.roles.set_index("column").loc[name, "role"] == "entity"


def test_prepare_dataset_records_roles_and_aligns_weights(prepare_table):
    weights = np.linspace(1, 2, 600)
    columns = {"w": weights, "constant": 1}
    dataset = prepare_table(columns, sample_weight="w", groups="housing", exclude="debt")
    assert dict(zip(dataset.roles["column"], dataset.roles["role"], strict=True)) == {
        "age": "feature",
        "income": "feature",
        "debt": "left out",
        "housing": "group",
        "Y": "label",
        "w": "weight",
        "constant": "left out",
    }
    assert list(dataset.features) == ["age", "income"]
    np.testing.assert_allclose(dataset.sample_weight, weights[dataset.features.index])


def test_prepare_dataset_cuts_at_training_tertiles(prepare_table):
    dataset = prepare_table(target="income", task="regression")
    assert dataset.cuts == pytest.approx(np.quantile(dataset.train.target, [1 / 3, 2 / 3]))
    assert dataset.target_name == "income"


def test_prepare_dataset_reads_named_sheet(tmp_path, loans):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as writer:
        loans.iloc[:60, :5].to_excel(writer, sheet_name="old", index=False)
        loans.iloc[:90, :5].to_excel(writer, sheet_name="new", index=False)
    entry = DatasetEntry(file="book.xlsx", target="Y", sheet="new")
    assert len(prepare_dataset(entry, [tmp_path / "book.xlsx"], 40).target) == 90


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"row_count": 20}, "at least 50 rows; got 20"),
        ({"target": "incme"}, "did you mean 'income'"),
        ({"extra_columns": {"Y": 1}}, "at least two classes"),
        ({"extra_columns": {"w": -1.0}, "sample_weight": "w"}, "must be at least 0"),
        ({"entity_id": "housing"}, "at least 10 values; got 3"),
        ({"exclude": ["age", "income", "debt", "housing"]}, "no column is left"),
    ],
)
def test_prepare_dataset_invalid_table_raises(prepare_table, arguments, message):
    with pytest.raises(InputError, match=rf"loans\.csv: .*{message}"):
        prepare_table(**arguments)


def test_demo_has_people_as_entities_and_ordered_levels(config):
    dataset = prepare_dataset(config.dataset_definitions["demo"], [], 40)
    assert len(dataset.target) == config.dataset_definitions["demo"].rows
    assert not set(dataset.train.entity_ids) & set(dataset.test.entity_ids)
    assert dataset.features.groupby(dataset.entity_ids)["sex"].nunique().max() == 1
    assert dataset.schema["health"].levels == ("poor", "fair", "good", "excellent")
    assert dataset.classes == ("0–1 visits", "2+ visits")
