import catboost
import lightgbm
import numpy as np
import pandas as pd
import polars
import pytest
import xgboost
from scipy.sparse import csr_matrix
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from modeltradeoff.errors import InputError
from modeltradeoff.io.from_estimators import build_data_from_estimators

FITTED_COLUMNS = ["net pay", "housing", "age"]


@pytest.fixture(scope="module")
def table(loans):
    columns = loans[["age", "debt", "housing", "income"]].head(400)
    return columns.rename(columns={"income": "net pay"}).astype({"housing": "category"})


def make_target(table, class_count):
    """Return class indices or, if `class_count` is 0, values."""
    values = table["net pay"] + 15 * (table.housing == "own") + table.debt
    return pd.qcut(values, class_count, labels=False) if class_count else values


def fit_booster(library, is_native, X, y, class_count):
    """Return the model, and its own scores or values on `X`."""
    is_frame = isinstance(X, pd.DataFrame)
    if library == "catboost":
        params = {"iterations": 5, "depth": 3, "verbose": 0, "allow_writing_files": False}
        params |= {"thread_count": 1, "cat_features": ["housing"] if is_frame else None}
        params["loss_function"] = {0: "RMSE", 2: "Logloss", 3: "MultiClass"}[class_count]
        wrapper = catboost.CatBoostClassifier if class_count else catboost.CatBoostRegressor
        model = (catboost.CatBoost(params) if is_native else wrapper(**params)).fit(X, y)
        return model, model.predict(X, "Probability" if class_count else "RawFormulaVal")
    if library == "lightgbm":
        wrapper = lightgbm.LGBMClassifier if class_count else lightgbm.LGBMRegressor
        model = wrapper(n_estimators=5, verbose=-1, n_jobs=1).fit(X, y)
        booster = lightgbm.Booster(model_str=model.booster_.model_to_string())
    else:
        wrapper = xgboost.XGBClassifier if class_count else xgboost.XGBRegressor
        model = wrapper(n_estimators=5, enable_categorical=True, n_jobs=1).fit(X, y)
        booster = model.get_booster()
    expected = model.predict_proba(X) if class_count else model.predict(X)
    return (booster if is_native else model), expected


def build_with_copy(model, *args, **kwargs):
    return build_data_from_estimators({"model": model, "copy": model}, *args, **kwargs)


def assert_responses_equal(data, expected):
    """Check the stored response, and the adapter's on rows that are rebuilt from the schema."""
    test = data.test
    rebuilt = test.schema.to_frame(test.schema.to_matrix(test.features))
    adapter = data.get_estimator("model")
    for response in (test["model"], adapter.predict_response(rebuilt)):
        actual = response.get_score_matrix() if response.has_scores else response.values
        np.testing.assert_allclose(actual, expected, atol=1e-6)
        np.testing.assert_array_equal(response.labels, test["model"].labels)
    np.testing.assert_array_equal(adapter.predict_labels(rebuilt), test["model"].labels)


@pytest.mark.parametrize("class_count", [0, 2, 3])
@pytest.mark.parametrize("is_native", [False, True])
@pytest.mark.parametrize("library", ["catboost", "lightgbm", "xgboost"])
def test_booster_gets_its_fitted_columns(table, library, is_native, class_count):
    y = make_target(table, class_count)
    model, expected = fit_booster(library, is_native, table[FITTED_COLUMNS], y, class_count)
    reordered = table.housing.cat.reorder_categories(["rent", "own", "family"])
    as_text = table.astype({"housing": "str"})
    for X in (table, table.assign(housing=reordered), as_text, polars.from_pandas(table)):
        assert_responses_equal(build_with_copy(model, X, y.to_numpy()), expected)


@pytest.mark.parametrize("is_native", [False, True])
@pytest.mark.parametrize("library", ["catboost", "lightgbm", "xgboost"])
def test_booster_fitted_on_array_is_matched_by_position(table, library, is_native):
    X = table[["net pay", "age"]]
    y = make_target(table, 2)
    model, expected = fit_booster(library, is_native, X.to_numpy(), y, 2)
    assert_responses_equal(build_with_copy(model, X.to_numpy(), y), expected)
    assert_responses_equal(build_with_copy(model, X.assign(w=2), y, sample_weight="w"), expected)
    with pytest.raises(InputError, match="fitted on 2 columns, but X has 4"):
        build_with_copy(model, table, y)


@pytest.mark.parametrize("objective", ["multi:softmax", "binary:logitraw", "binary:hinge"])
def test_xgboost_objective_decides_how_output_is_read(table, objective):
    is_multiclass = objective.startswith("multi")
    y = make_target(table, 3 if is_multiclass else 2)
    matrix = xgboost.DMatrix(table, y, enable_categorical=True)
    params = {"objective": objective, "nthread": 1} | ({"num_class": 3} if is_multiclass else {})
    booster = xgboost.train(params, matrix, 5)
    expected = booster.predict(matrix) if is_multiclass else booster.predict(matrix) > 0
    np.testing.assert_array_equal(build_with_copy(booster, table, y).test["model"].labels, expected)


def test_native_booster_follows_positive_class(table):
    y = make_target(table, 2)
    model, expected = fit_booster("lightgbm", True, table, y, 2)
    assert_responses_equal(build_with_copy(model, table, y, positive=0), expected[:, ::-1])


def test_lightgbm_name_of_two_columns_raises(table):
    model, _ = fit_booster("lightgbm", False, table, make_target(table, 2), 2)
    with pytest.raises(InputError, match="both 'net pay' and 'net_pay'"):
        build_with_copy(model, table.assign(net_pay=table.debt))


def test_booster_in_pipeline_gets_its_fitted_columns(table):
    y = make_target(table, 2)
    model, expected = fit_booster("catboost", False, table[FITTED_COLUMNS], y, 2)
    assert_responses_equal(build_with_copy(make_pipeline(model), table, y), expected)


def test_calibrated_catboost_gets_its_fitted_columns(table):
    X = table[["net pay", "age"]]
    y = make_target(table, 2)
    booster = catboost.CatBoostClassifier(5, verbose=0, allow_writing_files=False, thread_count=1)
    model = CalibratedClassifierCV(booster, cv=2).fit(X, y)
    assert_responses_equal(build_with_copy(model, X[["age", "net pay"]], y), model.predict_proba(X))


def test_xgboost_fitted_on_sparse_matrix_gets_sparse_rows(table):
    X = csr_matrix(table[["net pay", "age"]].to_numpy() * (table[["debt"]].to_numpy() > 0))
    y = make_target(table, 2)
    model, expected = fit_booster("xgboost", False, X, y, 2)
    assert not np.allclose(model.predict_proba(X.toarray()), expected)
    assert_responses_equal(build_with_copy(model, X, y), expected)


def test_pipeline_with_polars_expression_gets_polars_rows(table):
    X = polars.from_pandas(table)
    y = make_target(table, 2).to_numpy()
    selector = FunctionTransformer(lambda rows: rows.select(polars.col("net pay") / 50))
    model = make_pipeline(selector, LogisticRegression()).fit(X, y)
    assert_responses_equal(build_with_copy(model, X, y), model.predict_proba(X))


@pytest.mark.parametrize("as_array", [False, True])
def test_estimator_is_called_on_test_and_training_rows(loans, as_array):
    X = loans[["age", "income", "debt"]].assign(one=1)
    X = X.to_numpy() if as_array else X
    y = loans.Y.map({0: "refuse", 1: "accept"}).to_numpy()
    model = LogisticRegression().fit(X[:2000], y[:2000])
    data = build_with_copy(
        model, X[2000:], y[2000:], X_train=X[:2000], y_train=y[:2000], positive="accept"
    )
    assert_responses_equal(data, model.predict_proba(X[2000:])[:, ::-1])
    assert data.get_estimator("model").get_score_column(1) == 0
    np.testing.assert_array_equal(data.train.y_true, y[:2000] == "accept")
    np.testing.assert_allclose(data.train["model"].values, model.predict_proba(X[:2000])[:, 0])


def test_estimator_keeps_its_own_labels_on_ties(loans):
    X = loans[["income"]]
    model = KNeighborsClassifier(2).fit(X, loans.Y)
    actual = build_with_copy(model, X, loans.Y).test["model"]
    assert (actual.values == 0.5).any()
    np.testing.assert_array_equal(actual.labels, model.predict(X))


def test_threshold_holds_for_stored_and_new_rows(loans):
    X = loans[["income", "debt"]]
    models = {"LR": LogisticRegression().fit(X, loans.Y), "SVC": LinearSVC().fit(X, loans.Y)}
    data = build_data_from_estimators(
        models, X, loans.Y, X_train=X, threshold={"LR": 0.9, "SVC": 1}
    )
    expected = {
        "LR": models["LR"].predict_proba(X)[:, 1] >= 0.9,
        "SVC": models["SVC"].decision_function(X) >= 1,
    }
    for name, labels in expected.items():
        np.testing.assert_array_equal(data.test[name].labels, labels)
        np.testing.assert_array_equal(data.train[name].labels, labels)
        np.testing.assert_array_equal(data.get_estimator(name).predict_response(X).labels, labels)


def test_class_that_only_the_model_knows_is_kept(table):
    X = table[["net pay"]]
    y = make_target(table, 3).map({0: "low", 1: "mid", 2: "top"})
    model = LogisticRegression().fit(X, y)
    is_selected = (y != "top") & (model.predict(X) != "top")
    data = build_with_copy(model, X[is_selected], y[is_selected])
    assert_responses_equal(data, model.predict_proba(X[is_selected]))


def test_pairwise_margins_are_not_read_as_class_scores(table):
    model = make_pipeline(StandardScaler(), SVC(decision_function_shape="ovo"))
    model.fit(table[["net pay"]], make_target(table, 3))
    assert build_with_copy(model, table).test["model"].kind == "label"


def test_regressors_on_integer_target_are_a_regression(loans):
    X = loans[["income", "debt"]]
    y = loans.age % 5
    model = DecisionTreeRegressor().fit(X, y)
    data = build_with_copy(model, X, y, X_train=X, y_train=y)
    assert data.test.is_regression
    assert_responses_equal(data, model.predict(X))


def test_model_that_needs_excluded_column_is_not_callable(loans):
    X = loans[["income"]].assign(city=(loans.index % 230).map("c{}".format))
    transformers = {"city": (OneHotEncoder(), ["city"]), "income": ("passthrough", ["income"])}
    models = {
        name: make_pipeline(make_column_transformer(step), LogisticRegression()).fit(X, loans.Y)
        for name, step in transformers.items()
    }
    data = build_data_from_estimators(models, X, loans.Y)
    assert list(data.estimators) == ["income"]
    assert data.notes[-1].startswith("city depends on a column")


def test_predict_may_return_probabilities_and_training_rows_add_levels(loans):
    class AgeModel:
        def predict(self, rows):
            return rows.age / 100

    X = loans[["age", "housing"]]
    data = build_with_copy(AgeModel(), X, X_train=X[500:900].replace({"own": "rare"}))
    assert "rare" in data.test.schema["housing"].levels
    assert_responses_equal(data, np.column_stack([1 - X.age / 100, X.age / 100]))


def test_threshold_applies_to_model_without_stated_classes(loans):
    class IncomeModel:
        def predict(self, rows):
            return (rows.income > 50).astype(int)

        def predict_proba(self, rows):
            return rows[["income"]].clip(0, 100) / 100

    data = build_with_copy(IncomeModel(), loans[["income"]], loans.Y, threshold=0.7)
    np.testing.assert_array_equal(data.test["model"].labels, loans.income >= 70)


def test_given_scores_replace_the_models_own(loans):
    X = loans[["income"]]
    model = LogisticRegression().fit(X, loans.Y)
    test = build_with_copy(model, X, loans.Y, scores={"model": loans.debt}).test
    np.testing.assert_array_equal(test["model"].values, loans.debt)
    assert test["copy"].kind == "probability"
    with pytest.raises(InputError, match="cannot apply to the fitted model"):
        build_with_copy(model, X, loans.Y, scores={"model": loans.debt}, threshold={"model": 1})


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("LR", "must be a fitted estimator"),
        (LinearRegression(), "NotFittedError"),
        (lightgbm.LGBMClassifier(), "not fitted"),
        (xgboost.XGBClassifier(), "not fitted"),
        (catboost.CatBoostClassifier(), "not fitted"),
        (
            DecisionTreeClassifier().fit(pd.DataFrame({"tax": [0, 1]}), [0, 1]),
            "'tax', which X lacks",
        ),
    ],
)
def test_unusable_model_raises(table, model, message):
    with pytest.raises(InputError, match=message):
        build_with_copy(model, table)
