import numpy as np
import pandas as pd
import pytest

from modeltradeoff.analysis.feature_space import fit_feature_space
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.errors import InputError


@pytest.fixture
def fit_space(make_predictions):
    def fit_features(columns, row_count=100):
        predictions = make_predictions({"A": [0] * row_count}, X=pd.DataFrame(columns))
        return fit_feature_space(ComparisonData(test=predictions))

    return fit_features


def test_fit_feature_space_leaves_out_levels_and_flags_with_under_ten_rows(fit_space):
    space = fit_space(
        {
            "job": ["clerk"] * 81 + ["nurse"] * 10 + ["astronaut"] * 9,
            "is_royal": [1] * 9 + [0] * 91,
            "is_married": [1] * 10 + [0] * 90,
            "constant": 5.5,
        }
    )
    actual = [dimension.name for dimension in space.dimensions]
    assert actual == ["job = clerk", "job = nurse", "is_married"]


def test_fit_feature_space_standardizes_missing_values_to_zero_and_flags_them(fit_space):
    space = fit_space({"income": [np.nan] * 20 + list(range(80))})
    assert [dimension.name for dimension in space.dimensions] == ["income", "income = missing"]
    assert not space.fitted_vectors[:20, 0].any()
    np.testing.assert_allclose(space.fitted_vectors.mean(axis=0), 0, atol=1e-12)
    np.testing.assert_allclose(space.fitted_vectors.std(axis=0), 1)


def test_fit_feature_space_gives_two_levels_one_column_with_a_least_scale(fit_space):
    space = fit_space({"job": ["clerk"] * 980 + ["nurse"] * 20}, row_count=1000)
    assert [dimension.name for dimension in space.dimensions] == ["job = nurse"]
    assert np.ptp(space.fitted_vectors) == pytest.approx(1 / 0.3)


@pytest.mark.parametrize("columns", [{}, {"constant": [2.5] * 100}])
def test_fit_feature_space_without_varying_features_raises(fit_space, columns):
    with pytest.raises(InputError, match="needs features"):
        fit_space(columns)
