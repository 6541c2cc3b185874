import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from modeltradeoff.analysis.subgroups.binning import FeatureBins
from modeltradeoff.analysis.subgroups.boosting import BoostingParams, fit_boosted_trees
from modeltradeoff.data.schema import Schema


@pytest.mark.parametrize(("is_binary", "depth"), [(True, 2), (False, 2), (False, 4)])
def test_scores_equal_scikit_learn(is_binary, depth):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(12, size=(3000, 3)), columns=list("abc"))
    targets = (X["a"] * X["b"] / 60 - X["c"] / 12 + rng.normal(0, 0.7, len(X))).to_numpy()
    targets = targets > 0 if is_binary else targets
    matrix = X.to_numpy(dtype=float)
    bins = FeatureBins(Schema.infer(X).features, matrix)
    codes = bins.encode_matrix(matrix)
    params = BoostingParams(depth=depth, round_count=6, learning_rate=0.3, l2_penalty=20.0)
    actual = fit_boosted_trees(codes, targets, bins, params, is_binary=is_binary)
    reference_type = HistGradientBoostingClassifier if is_binary else HistGradientBoostingRegressor
    reference = reference_type(
        max_depth=depth, max_iter=6, learning_rate=0.3, l2_regularization=20.0, min_samples_leaf=1
    ).fit(X, targets)
    expected = reference.decision_function(X) if is_binary else reference.predict(X)
    np.testing.assert_allclose(actual.predict_scores(codes), expected, atol=1e-5)


@pytest.mark.parametrize("sign", [1, -1])
def test_stump_isolates_one_level_and_caps_its_step(sign):
    X = pd.DataFrame({"x": np.arange(400) % 3, "level": np.resize(list("abcd"), 400)})
    X.loc[:9, "x"] = np.nan
    schema = Schema.infer(X)
    matrix = schema.to_matrix(X)
    bins = FeatureBins(schema.features, matrix)
    codes = bins.encode_matrix(matrix)
    is_level = (X["level"] == "c").to_numpy()
    params = BoostingParams(depth=1, round_count=1, learning_rate=1.0, l2_penalty=1e-9)
    trees = fit_boosted_trees(codes, sign * 8.0 * is_level, bins, params, is_binary=False)
    expected = sign * np.where(is_level, 2 + 3, 0)
    np.testing.assert_allclose(trees.predict_scores(codes), expected, atol=1e-6)
