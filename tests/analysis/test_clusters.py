import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from modeltradeoff.analysis.clusters import Clustering, find_cluster_traits, fit_clusters
from modeltradeoff.analysis.feature_space import fit_feature_space
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.errors import InputError

PLANTED = np.repeat([2, 0, 1], [100, 400, 250])


@pytest.fixture
def predictions(make_predictions):
    noise = np.random.default_rng(0).normal(size=(len(PLANTED), 3))
    shifts = 30 * np.column_stack([PLANTED == 1, PLANTED == 2, PLANTED == 2])
    X = pd.DataFrame(noise + shifts * [1, -1, 1], columns=["age", "debt", "income"])
    return make_predictions({"A": PLANTED * 0}, X=X)


@pytest.fixture
def space(predictions):
    return fit_feature_space(ComparisonData(test=predictions))


def test_fit_clusters_finds_planted_clusters_from_the_largest(predictions, space):
    actual = fit_clusters(space, 3).assign_rows(predictions)
    np.testing.assert_array_equal(actual, PLANTED)
    expected = KMeans(3, n_init=3, random_state=0).fit_predict(space.fitted_vectors)
    assert adjusted_rand_score(actual, expected) == 1


def test_fit_clusters_is_limited_to_the_distinct_rows(make_predictions):
    predictions = make_predictions({"A": [0] * 40}, X={"flag": [0, 1] * 20})
    assert len(fit_clusters(fit_feature_space(ComparisonData(test=predictions)), 10).centers) == 2


@pytest.mark.parametrize("count", [0, 31, 2.5])
def test_fit_clusters_invalid_count_raises(space, count):
    with pytest.raises(InputError, match="n must be an integer"):
        fit_clusters(space, count)


def test_find_cluster_traits_gives_the_planted_features_and_their_means(predictions, space):
    traits = find_cluster_traits(fit_clusters(space, 3), predictions)
    actual = traits[traits["cluster"] == 3].set_index("feature")[:2]
    assert np.sign(actual["deviation"]).to_dict() == {"debt": -1, "income": 1}
    features = predictions.features[actual.index]
    np.testing.assert_allclose(actual["mean"], features[PLANTED == 2].mean())
    np.testing.assert_allclose(actual["overall_mean"], features.mean())


@pytest.mark.parametrize(("member_count", "is_named"), [(9, False), (10, True)])
def test_find_cluster_traits_names_a_level_only_for_ten_members(
    make_predictions, member_count, is_named
):
    is_veteran = np.isin(np.arange(500), [*range(member_count), *range(100, 105)])
    X = {"age": [90] * 20 + [30] * 480, "is_veteran": is_veteran.astype(int)}
    predictions = make_predictions({"A": [0] * 500}, X=X)
    space = fit_feature_space(ComparisonData(test=predictions))
    clustering = Clustering(space, np.array([[0.0, 0.0], [5.0, 0.0]]))
    actual = find_cluster_traits(clustering, predictions)["feature"].tolist()
    assert ("is_veteran" in actual) == is_named


def test_rows_go_to_nearest_center(predictions, space):
    centers = np.random.default_rng(0).normal(size=(6, 3))
    expected = cdist(space.standardize_rows(predictions), centers).argmin(axis=1)
    np.testing.assert_array_equal(Clustering(space, centers).assign_rows(predictions), expected)


def test_trait_deviations_are_relative_to_the_given_rows(predictions, space):
    is_kept = np.arange(len(PLANTED)) < 600
    traits = find_cluster_traits(
        fit_clusters(space, 3), predictions.take_rows(np.flatnonzero(is_kept))
    )
    features = predictions.features
    means = features[is_kept].groupby(PLANTED[is_kept] + 1).mean()
    deviations = ((means - features[is_kept].mean()) / features.std(ddof=0)).stack()
    actual = traits.set_index(["cluster", "feature"])["deviation"].to_dict()
    assert actual == pytest.approx(deviations[deviations.abs() >= 0.5].to_dict(), rel=1e-3)
    assert (traits["level"] == -1).all()
