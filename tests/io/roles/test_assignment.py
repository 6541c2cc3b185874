import numpy as np
import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.from_files import build_data_from_files
from modeltradeoff.io.suggestions import AmbiguousInputError


@pytest.fixture(scope="module")
def columns(applicants):
    """`applicants` with columns that are easily mistaken, and a regression on `target`."""
    rng = np.random.default_rng(1)
    table = applicants
    area = rng.integers(40, 160, len(table))

    def predict_price(noise):
        return (2 * area + rng.normal(0, noise, len(table))).round(1)

    return table.assign(
        id=range(len(table)),
        rf=table["D"],
        pred_d=table["D"],
        alpha=table["A"],
        beta=table["B"],
        gamma=table["D"],
        repaid=table["Y"],
        y_test=table["Y"],
        signs=2 * table["A"] - 1,
        words=table["A"].map({0: "bad", 1: "good"}),
        margin=table["logit"],
        A_score=table["income"] / 9,
        A_correct=table["A"] == table["Y"],
        missed=(table["B"] != table["Y"]).astype(int),
        fold=np.arange(len(table)) % 2,
        bucket=rng.integers(2, size=len(table)),
        cart_abandoned=rng.integers(2, size=len(table)),
        strong=(table["income"] + rng.normal(0, 9, len(table)) > 50).astype(int),
        v1=rng.random(len(table)),
        v2=rng.random(len(table)),
        rain_probability=rng.random(len(table)),
        rank=rng.integers(9, size=len(table)),
        is_test=1,
        weight=1.0,
        batch=1,
        dummy=0,
        area=area,
        target=predict_price(20),
        price=predict_price(20),
        last_year=predict_price(25),
        M1=predict_price(5),
        M2=predict_price(15),
        M3=1.8 * predict_price(10),
    ).assign(residual=lambda table: table["target"] - table["M1"])


def assert_roles(data, models, features):
    assert data.test.models == models.split()
    assert list(data.test.features) == features.split()


@pytest.mark.parametrize(
    ("layout", "models", "features"),
    [
        ("age smoker ratio Y A B C", "A B C", "age smoker ratio"),
        ("id age Y alpha beta gamma", "alpha beta gamma", "age"),
        ("Y A B", "A B", ""),
        ("age y_test A B", "A B", "age"),
        ("age Y A B dummy", "A B dummy", "age"),
        ("age Y A B is_test", "A B", "age"),
        ("age Y rf A gamma", "rf A gamma", "age"),
        ("age strong Y A B", "A B", "age strong"),
        ("age Y A B A_correct missed", "A B", "age"),
        ("age Y A B fold id", "A B", "age"),
        ("area target M1 M2 residual", "M1 M2", "area"),
    ],
)
def test_assign_roles_settled_layout_needs_no_option(load_frame, columns, layout, models, features):
    data = load_frame(columns[layout.split()])
    assert_roles(data, models, features)
    assert data.test.y_true is not None
    assert data.roles["column"].tolist() == layout.split()


@pytest.mark.parametrize(
    ("layout", "models", "features"),
    [
        ("Y age smoker ratio income A B", "A B", "age smoker ratio income"),
        ("Y smoker ratio A B", "A B", "smoker ratio"),
        ("Y age cart_abandoned A B", "A B", "age cart_abandoned"),
        ("age Y A B city", "A B", "age city"),
        ("age Y A B bucket", "A B", "age bucket"),
        ("age Y A B batch weight", "A B", "age"),
        ("Y age strong A B", "A B", "age strong"),
        ("repaid age income A B", "A B", "age income"),
        ("age rf Y B C", "rf B C", "age"),
        ("age gamma Y A B", "gamma A B", "age"),
        ("age smoker A B C Y", "A B C", "age smoker"),
        ("age alpha beta Y", "alpha beta", "age"),
        ("age repaid A B", "A B", "age"),
        ("age A B repaid", "A B", "age"),
        ("age repaid alpha beta", "alpha beta", "age"),
        ("age smoker A B", "A B", "age smoker"),
        ("age Y A B margin", "A B margin", "age"),
        ("age Y y_test A B", "A B", "age"),
        ("city target area last_year M1 M2", "M1 M2", "city area last_year"),
        ("area target last_year M1 M2", "M1 M2", "area last_year"),
        ("area target M1 M2 M3", "M1 M2 M3", "area"),
        ("area target M1 M2 last_year", "M1 M2 last_year", "area"),
        ("Y v1 v2 A B", "A B", "v1 v2"),
        ("age Y rain_probability A B", "A B", "age rain_probability"),
        ("area price M1 M2", "M1 M2", "area"),
    ],
)
def test_assign_roles_unsettled_layout_suggests_working_options(
    load_frame, columns, layout, models, features
):
    table = columns[layout.split()]
    with pytest.raises(AmbiguousInputError) as raised:
        load_frame(table)
    data = load_frame(table, **raised.value.options)
    assert_roles(data, models, features)
    assert (data.test.y_true is None) == (layout == "age smoker A B")


@pytest.mark.parametrize(
    ("layout", "models", "features"),
    [
        ("age income Y A B C margin", "A B", "age income"),
        ("Y A B income age A_score logit", "A B", "income age"),
        ("id Y A B income age A_score logit", "A B", "income age"),
        ("age Y A B income city A_score logit", "A B", "age income city"),
        ("pred_d age Y A B", "A B", "age"),
        ("age Y alpha beta gamma", "gamma beta", "age"),
        ("age D A B Y", "A B", "age"),
        ("age A B D Y", "A B", "age"),
        ("age A B C", "B C", "age"),
        ("age Y A B A_correct fold rank", "A B", "age rank"),
        ("target M1 M2 area last_year city", "M1 M2", "area last_year city"),
        ("area target M1 M2 M3", "M1 M2", "area"),
    ],
)
def test_assign_roles_other_models_are_no_features(load_frame, columns, layout, models, features):
    assert_roles(load_frame(columns[layout.split()], models=models.split()), models, features)


def test_assign_roles_named_roles_override_evidence(load_frame, columns):
    table = columns[["age", "rf", "Y", "repaid", "A", "fold", "city"]]
    data = load_frame(table, label="REPAID", models=["fold", "a"], features=["rf", "Y"])
    assert_roles(data, "fold A", "rf Y")
    assert data.test.target_name == "repaid"


def test_assign_roles_signed_labels_are_no_error_flags(load_frame, columns):
    table = 2 * columns[["age", "Y", "repaid", "B"]].rename(columns={"repaid": "A"}) - 1
    assert_roles(load_frame(table), "A B", "age")


@pytest.mark.parametrize("name", ["signs", "words"])
def test_assign_roles_recoded_model_is_refused(load_frame, columns, name):
    with pytest.raises(AmbiguousInputError) as raised:
        load_frame(columns[["age", "Y", "A", "B", name]], models=["A", "B"])
    assert raised.value.options == {"exclude": [name]}


@pytest.mark.parametrize(
    ("layout", "name", "role", "note"),
    [
        ("age Y A B gamma", "gamma", "left out", "Left out as other models: 'gamma'"),
        ("rf age Y A B", "rf", "left out", "Left out as other models: 'rf'"),
        ("Y age strong A B", "strong", "feature", "could be predictions: 'strong'"),
        ("age Y A B bucket", "bucket", "feature", "could be predictions: 'bucket'"),
    ],
)
def test_assign_roles_close_call_gets_note(load_frame, columns, layout, name, role, note):
    data = load_frame(columns[layout.split()], models=["A", "B"])
    assert data.roles.set_index("column").loc[name, "role"] == role
    assert any(note in actual for actual in data.notes)


def test_assign_roles_named_features_keep_inferred_entity(load_frame, columns):
    table = columns[["age", "income", "Y", "A", "B"]].assign(customer_id=np.arange(400) // 4)
    actual = load_frame(table, features=["age"]).test
    np.testing.assert_array_equal(actual.entity_ids, table["customer_id"])


def test_assign_roles_predictions_file_needs_no_conventional_names(columns, tmp_path):
    columns[["id", "age", "Y"]].to_csv(tmp_path / "features.csv", index=False)
    predictions = columns[["id", "alpha", "city", "bucket"]].assign(seconds=columns["v1"] * 99)
    predictions.to_csv(tmp_path / "scores.csv", index=False)
    data = build_data_from_files(
        tmp_path / "features.csv", predictions=tmp_path / "scores.csv", id="id"
    )
    assert_roles(data, "alpha bucket", "age")


def test_assign_roles_coordinate_is_no_label(load_frame, columns):
    table = columns[["age", "income", "A", "B"]].set_axis(["x", "y", "A", "B"], axis=1)
    assert_roles(load_frame(table, models=["A", "B"]), "A B", "x y")


def test_assign_roles_group_is_feature_only_if_named(load_frame, columns):
    table = pd.get_dummies(columns[["age", "city"]], dtype=int).join(columns[["Y", "A", "B"]])
    data = load_frame(table, groups=["city"])
    assert data.test.groups["city"].tolist() == columns["city"].tolist()
    assert data.test.schema.names == ["age"]
    data = load_frame(table, groups=["city"], features=["age", "city"])
    assert data.test.schema.names == ["age", "city"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "incme"}, "unknown column 'incme'; did you mean 'income'"),
        ({"models": ["A"]}, "at least two models"),
        ({"models": ["A", "B"], "exclude": ["B"]}, "'B' is named as left out and as model"),
        ({"label": "Y", "features": ["Y"]}, "'Y' is named as label and as feature"),
    ],
)
def test_assign_roles_bad_names_raise(load_frame, columns, options, message):
    with pytest.raises(InputError, match=rf"input\.csv: .*{message}"):
        load_frame(columns[["income", "Y", "A", "B"]], **options)


@pytest.mark.parametrize(("name", "feature_count"), [("Adult", 14), ("Magic", 8)])
def test_assign_roles_authors_files(authors, name, feature_count):
    path = authors / f"{name}_testdata_and_prediction.csv"
    assert len(build_data_from_files(path).test.models) == 15
    data = build_data_from_files(path, "Y", ["EBM", "LR"])
    assert len(data.test.schema) == feature_count
    assert data.roles["reason"].str.startswith("another model").sum() == 13
    assert data.test.entity_ids is None
