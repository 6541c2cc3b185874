import numpy as np
import pytest
from sklearn.impute import KNNImputer

from modeltradeoff.learners.neighbor_imputation import impute_from_neighbors


@pytest.mark.parametrize("donor_count", [6, 200])
def test_imputation_equals_scikit_learn(donor_count):
    rng = np.random.default_rng(0)
    table = rng.normal(size=(donor_count + 50, 5))
    table[rng.random(table.shape) < 0.25] = np.nan
    table[-1] = np.nan
    donors, rows = np.split(table, [donor_count])
    expected = KNNImputer().fit(donors).transform(rows)
    np.testing.assert_allclose(impute_from_neighbors(rows, donors), expected)
