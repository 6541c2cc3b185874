import hashlib
import io
import sys

import numpy as np
import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io import tables
from modeltradeoff.io.from_files import build_data_from_files
from modeltradeoff.io.suggestions import AmbiguousInputError


@pytest.fixture
def table(applicants):
    return applicants[["age", "income", "Y", "A", "B", "C"]].copy()


def load_with_suggestion(load_frame, table, **options):
    with pytest.raises(AmbiguousInputError) as raised:
        load_frame(table, **options)
    return load_frame(table, **options | raised.value.options)


def test_build_data_numbers_rows_and_hashes_input(load_frame, table, tmp_path):
    data = load_frame(table)
    assert data.test.features.index.tolist() == list(range(1, 401))
    expected = hashlib.sha256((tmp_path / "input.csv").read_bytes()).hexdigest()
    assert data.input_hashes == {"input.csv": expected}


@pytest.mark.parametrize("template", ["{:06}", "{}", "{}.10"])
def test_build_data_id_stays_text(load_frame, table, template):
    expected = list(map(template.format, range(400)))
    data = load_frame(table.assign(case=expected), id="case")
    assert data.test.features.index.tolist() == expected
    assert data.roles.iloc[0].tolist() == ["case", "id", "as asked"]


@pytest.mark.parametrize(
    ("name", "options"),
    [("customer_id", {}), ("case", {"id": "case"}), ("case", {"entity_id": "case"})],
)
def test_build_data_repeating_id_is_entity(load_frame, table, name, options):
    table.insert(0, name, np.arange(400) // 4)
    data = load_frame(table, **options)
    np.testing.assert_array_equal(data.test.entity_ids, table[name])
    assert data.roles.set_index("column").loc[name, "role"] == "entity"
    assert list(data.test.features) == ["age", "income"]


def test_build_data_sample_weight_is_no_feature(load_frame, table):
    actual = load_frame(table, sample_weight="age", groups=["age"]).test
    np.testing.assert_allclose(
        actual.sample_weight / actual.sample_weight[0], table["age"] / table["age"][0]
    )
    assert list(actual.features) == ["income"]


@pytest.mark.parametrize("models", [[], ["A", "B", "C"]])
@pytest.mark.parametrize(
    "encode", [lambda p: 100 * p, lambda p: p * (1 + 1e-7), lambda p: p.map("{:.1%}".format)]
)
def test_build_data_percent_and_float32_are_probabilities(load_frame, table, models, encode):
    expected = table["C"].where(table.index > 0, 1.0)
    actual = load_frame(table.assign(C=encode(expected)), models=models).test["C"]
    assert actual.kind == "probability"
    np.testing.assert_allclose(actual.values, expected, atol=1e-6)


def test_build_data_rare_event_percent_is_probability(load_frame, table):
    table["Y"] = (table["C"] > 0.97).astype(int)
    actual = load_frame(table.assign(C=12 * table["C"])).test["C"]
    np.testing.assert_allclose(actual.values, 0.12 * table["C"])


@pytest.mark.parametrize(("offset", "threshold"), [(600, 620), (50, 40)])
def test_build_data_threshold_applies_to_points(load_frame, table, applicants, offset, threshold):
    points = (offset + 6 * applicants["logit"]).round().astype(int)
    actual = load_frame(table.assign(points=points), threshold={"points": threshold, "C": 0.2}).test
    np.testing.assert_array_equal(actual["points"].labels, points >= threshold)
    np.testing.assert_array_equal(actual["C"].labels, table["C"] >= 0.2)


def test_build_data_points_without_threshold_suggest_one(load_frame, table, applicants):
    points = (600 + 20 * applicants["logit"]).round().astype(int)
    actual = load_with_suggestion(load_frame, table.assign(scorecard=points)).test["scorecard"]
    assert 0.2 < actual.labels.mean() < 0.8


def test_build_data_selection_rate_sets_thresholds(load_frame, table, applicants):
    table = table.drop(columns=["A", "B"]).assign(svm=applicants["logit"])
    actual = load_frame(table, selection_rate=0.1).test
    np.testing.assert_allclose(actual.labels.mean(), 0.1, atol=0.005)


@pytest.mark.parametrize("classes", [("legit", "fraud"), ("no churn", "churn")])
def test_build_data_event_is_positive_class(load_frame, table, classes):
    table[["Y", "A", "B"]] = np.array(classes)[table[["Y", "A", "B"]]]
    assert load_frame(table).test.classes == classes


def test_build_data_inverted_probability_suggests_positive(load_frame, table):
    table[["Y", "A", "B"]] = np.array(["zebra", "horse"])[table[["Y", "A", "B"]]]
    assert load_with_suggestion(load_frame, table).test.classes == ("zebra", "horse")


def test_build_data_many_integer_classes_need_task(load_frame, table):
    codes = table["age"] % 22
    table = table[["income"]].assign(Y=codes, A=codes, B=codes.clip(2, 19))
    assert load_with_suggestion(load_frame, table).test.is_regression


def test_build_data_star_ratings_are_regression(load_frame, table):
    stars = table["age"] // 16 + 1
    table = table[["income"]].assign(y=stars, alpha=table["age"] / 16 + 0.5, beta=0.9 * stars + 0.3)
    actual = load_frame(table, tolerance=0.4).test
    assert (actual.task, actual.tolerance) == ("regression", 0.4)


@pytest.mark.parametrize(
    ("name", "value"),
    [("B", "yse"), ("B", "maybe"), ("B", 2), ("Y", "yse"), ("C", "error"), ("C", 1.7), ("C", -1)],
)
def test_build_data_bad_cell_is_named(load_frame, table, name, value):
    table[["Y", "A", "B"]] = np.array(["no", "yes"])[table[["Y", "A", "B"]]]
    table[name] = table[name].astype(object).where(table.index != 5, value)
    with pytest.raises(InputError, match=rf"'{name}' must hold .* got '{value}' in row 6"):
        load_frame(table)


@pytest.mark.parametrize("name", ["Y", "B", "C"])
def test_build_data_missing_cell_is_named(load_frame, table, name):
    table[name] = table[name].where(table.index != 4)
    with pytest.raises(
        InputError, match=rf"'{name}' has no usable value in 1 of 400 rows, first in row 5"
    ):
        load_frame(table)


def test_build_data_misspelled_third_class_is_named(load_frame, table):
    classes = np.array(["low", "medium", "high"])[table["age"] % 3]
    table = table[["income"]].assign(Y=classes, A=classes, B=["meduim", *classes[1:]])
    with pytest.raises(InputError, match="'meduim' in row 1"):
        load_frame(table)


def test_build_data_joins_two_files_on_id(table, tmp_path):
    table = table.assign(id=range(400), smoker=table["A"])
    table[["id", "Y", "age", "smoker"]].to_csv(tmp_path / "features.csv", index=False)
    predictions = table[["id", "Y", "A", "C"]].assign(note="x").sample(frac=1, random_state=0)
    predictions.to_parquet(tmp_path / "scores.parquet")
    options = {"predictions": tmp_path / "scores.parquet", "id": "id"}
    data = build_data_from_files(tmp_path / "features.csv", **options)
    assert data.test.models == ["A", "C"]
    assert list(data.test.features) == ["age", "smoker"]
    assert list(data.input_hashes) == ["features.csv", "scores.parquet"]
    np.testing.assert_array_equal(data.test["C"].values, table["C"])

    for changed, message in [
        (predictions[1:], "lacks 1 ids"),
        (pd.concat([predictions, predictions[:1]]), "must identify each row"),
        (predictions.assign(Y=0), "'Y' differs"),
    ]:
        changed.to_parquet(tmp_path / "scores.parquet")
        with pytest.raises(InputError, match=rf"scores\.parquet: .*{message}"):
            build_data_from_files(tmp_path / "features.csv", **options)


def test_build_data_suggestion_covers_reading_and_roles(load_frame, table):
    days = [f"0{1 + number % 9}/01/2024" for number in range(400)]
    data = load_with_suggestion(load_frame, table.assign(day=days))
    assert data.test.features["day"].max() == pd.Timestamp("2024-01-09")


def test_build_data_standard_input_is_read_once(table, monkeypatch):
    content = table[["Y", "age", "A", "B"]].to_csv(index=False).encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    with pytest.raises(AmbiguousInputError, match=r"^standard input: [^;]*; in doubt: 'age'; for"):
        build_data_from_files("-")


def test_build_data_too_many_features_raise_before_parsing(load_frame, monkeypatch):
    monkeypatch.delattr(tables, "read_delimited")
    table = pd.DataFrame(np.ones((3, 2001), int)).add_prefix("x").assign(Y=1, A=1, B=0)
    with pytest.raises(InputError, match="at most 2,000; got 2,001"):
        load_frame(table)
