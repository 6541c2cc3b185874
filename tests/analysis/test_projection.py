import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from sklearn.random_projection import GaussianRandomProjection

from modeltradeoff.analysis.feature_space import fit_feature_space
from modeltradeoff.analysis.projection import embed_vectors, project_rows
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.errors import InputError


@pytest.mark.parametrize("shape", [(200, 5), (6, 40), (350, 400)])
def test_embed_vectors_pca_equals_scikit_learn(shape):
    vectors = np.random.default_rng(0).normal(size=shape) * np.linspace(1, 5, shape[1])
    actual = embed_vectors(vectors)
    pca = PCA(2, svd_solver="full")
    np.testing.assert_allclose(actual.points, pca.fit_transform(vectors), atol=1e-6)
    np.testing.assert_allclose(actual.axes.variance_fractions, pca.explained_variance_ratio_)


def test_embed_vectors_of_one_column_has_a_zero_second_coordinate():
    actual = embed_vectors(np.array([[1.0], [2.0], [6.0]]))
    assert actual.points.tolist() == [[-2, 0], [-1, 0], [3, 0]]


def test_embed_vectors_fits_a_copy_of_the_transformer():
    vectors = np.random.default_rng(0).normal(size=(30, 4))
    transformer = GaussianRandomProjection(2, random_state=0)
    actual = embed_vectors(vectors, transformer)
    assert not hasattr(transformer, "components_")
    np.testing.assert_allclose(actual.points, transformer.fit_transform(vectors))


@pytest.mark.parametrize(("projection", "message"), [("isomop", "'isomap'"), (3, "fit_transform")])
def test_embed_vectors_invalid_projection_raises(projection, message):
    with pytest.raises(InputError, match=message):
        embed_vectors(np.eye(3), projection)


def test_project_rows_is_fitted_to_the_training_rows(loans, make_predictions):
    rows = make_predictions({"A": loans.A.to_numpy()}, X=loans.iloc[:, :3])
    train, test = rows.split_rows()
    space = fit_feature_space(ComparisonData(test=test, train=train))
    actual = project_rows(space, {"training": train, "test": test})
    scaler = StandardScaler().fit(train.features)
    pca = PCA(2).fit(scaler.transform(train.features))
    expected = pca.transform(scaler.transform(test.features))
    np.testing.assert_allclose(actual.sets["test"].points, expected, atol=1e-8)
    loadings = actual.loadings.set_index("feature").loc[list(test.features)]
    np.testing.assert_allclose(loadings, pca.components_.T, atol=1e-8)
