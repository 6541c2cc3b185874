import numpy as np
import pytest
from sklearn import preprocessing
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff.config.models import Search
from modeltradeoff.errors import InputError
from modeltradeoff.tuning.variations import predict_with_candidates, score_preprocessing


@pytest.mark.parametrize(("chosen", "counts"), [({"n_neighbors": 99}, [99]), (None, [99, 7])])
def test_score_preprocessing_equals_scikit_learn(build_dataset, chosen, counts):
    dataset = build_dataset()
    search = Search(
        estimator="modeltradeoff.learners.KNeighborsClassifier",
        metric="accuracy",
        params={"normalize": True},
        grid={"n_neighbors": [99, 7]},
    )
    actual = score_preprocessing(search, dataset, chosen).set_index("preprocessing")["score"]
    scalers = {
        "none": "passthrough",
        "min-max": preprocessing.MinMaxScaler(),
        "standard": preprocessing.StandardScaler(),
        "normalizer": preprocessing.Normalizer(),
    }
    for name, scaler in scalers.items():
        grid = {"kneighborsclassifier__n_neighbors": counts}
        model = GridSearchCV(make_pipeline(scaler, KNeighborsClassifier()), grid)
        model.fit(dataset.train.features, dataset.train.target)
        assert actual[name] == pytest.approx(
            model.score(dataset.test.features, dataset.test.target)
        )


def test_score_preprocessing_rule_learner_needs_binary_columns(config, build_dataset):
    table = score_preprocessing(config.get_search("results", "demo", "OSDT"), build_dataset(), {})
    assert table.dropna()["preprocessing"].tolist() == ["k-bins", "tree discretizer"]
    assert table["note"][0] == "needs 0/1 columns"


@pytest.mark.parametrize("chosen", [None, {"C": 1}])
def test_score_preprocessing_unconverged_model_has_no_score(build_dataset, chosen):
    search = Search(
        estimator="modeltradeoff.learners.KernelSVC", params={"max_iter": 2}, grid={"C": [1, 2]}
    )
    table = score_preprocessing(search, build_dataset(), chosen)
    assert table["score"].isna().all()
    assert table["note"].str.contains("reached max_iter").all()


def test_predict_with_candidates_equals_separate_fits(build_dataset, tree_search):
    dataset = build_dataset()
    search = tree_search.model_copy(update={"grid": {"max_depth": [-1, 2, 1]}})
    actual = predict_with_candidates(search, dataset)
    assert actual.columns.tolist() == ["max_depth=2", "max_depth=1"]
    for depth in (1, 2):
        model = DecisionTreeClassifier(max_depth=depth)
        model.fit(dataset.train.features, dataset.train.target)
        expected = model.predict(dataset.test.features)
        np.testing.assert_array_equal(actual[f"max_depth={depth}"], expected)


def test_predict_with_candidates_regression_gives_values(scripted):
    actual = predict_with_candidates(scripted.build_search({"losses": 0.25}), scripted.dataset)
    np.testing.assert_array_equal(actual.iloc[:, 0], np.arange(100, 120) + 0.5)
    with pytest.raises(InputError, match="too many rows"):
        predict_with_candidates(scripted.build_search({"max_rows": 1}), scripted.dataset)
