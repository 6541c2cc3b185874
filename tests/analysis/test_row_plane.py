import numpy as np
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from modeltradeoff.analysis.feature_space import fit_feature_space
from modeltradeoff.analysis.row_plane import fit_row_plane
from modeltradeoff.data.comparison_data import ComparisonData


def test_project_rows_matches_scikit_learn_for_any_rows(make_predictions, loans):
    X = loans[["age", "income", "debt"]]
    predictions = make_predictions({"A": loans.A}, X=X)
    plane = fit_row_plane(fit_feature_space(ComparisonData(test=predictions)))
    row_indices = np.array([40, 3, 900])
    actual = plane.project_rows(predictions.take_rows(row_indices))
    np.testing.assert_allclose(actual, PCA(2).fit_transform(scale(X))[row_indices], atol=1e-8)
