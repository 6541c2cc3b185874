import numpy as np
import pandas as pd
import pytest

from modeltradeoff.analysis.subgroups.binning import CODE_COUNT, MISSING_CODE, FeatureBins
from modeltradeoff.data.schema import Schema


def fit_bins(X):
    schema = Schema.infer(X)
    matrix = schema.to_matrix(X)
    bins = FeatureBins(schema.features, matrix)
    return bins, bins.encode_matrix(matrix)


@pytest.mark.parametrize("seed", range(5))
def test_to_rule_covers_the_rows_with_allowed_codes(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "amount": np.where(rng.random(3000) < 0.1, np.nan, rng.lognormal(size=3000)),
            "count": rng.integers(40, size=3000),
            "level": rng.zipf(1.6, 3000).astype(str),
        }
    )
    bins, codes = fit_bins(X)
    allowed = np.zeros((3, CODE_COUNT), dtype=bool)
    allowed[0, 20 + seed : 150] = True
    allowed[1, : 25 + seed] = True
    allowed[2, :3] = True
    if seed % 2:
        allowed[0, MISSING_CODE] = True
        allowed[2] = ~allowed[2]
    expected = allowed[np.arange(3), codes].all(axis=1)
    assert expected.any()
    np.testing.assert_array_equal(bins.to_rule(allowed).covers(X), expected)


def test_level_with_nine_rows_has_no_bin_and_is_never_named():
    X = pd.DataFrame({"city": ["Oslo"] * 50 + ["Rome"] * 10 + ["Tiny"] * 9})
    bins, codes = fit_bins(X)
    assert codes[[0, 50, 60], 0].tolist() == [0, 1, MISSING_CODE]
    allowed = np.arange(CODE_COUNT)[None] < 2
    assert "Tiny" not in str(bins.to_rule(allowed))
    assert "Tiny" not in str(bins.to_rule(~allowed))
