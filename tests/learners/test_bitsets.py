import numpy as np
import pytest

from modeltradeoff.learners.bitsets import (
    build_weighted_bitsets,
    pack_bits,
    unpack_bits,
    weigh_intersection,
)


@pytest.mark.parametrize("row_count", [1, 63, 64, 65, 200])
def test_unpack_bits_inverts_pack_bits(row_count):
    expected = np.random.default_rng(0).random((row_count, 3)) < 0.5
    np.testing.assert_array_equal(unpack_bits(pack_bits(expected), row_count), expected)


@pytest.mark.parametrize("seed", range(3))
def test_weigh_intersection_equals_sum_over_rows(make_boolean_problem, seed):
    X, y, weights = make_boolean_problem(seed, 300)
    signed_weights = np.where(y, weights, -weights)
    columns, _, word_weights = build_weighted_bitsets(X, signed_weights)
    actual = weigh_intersection(columns[0], columns[1], word_weights)
    assert actual == pytest.approx(signed_weights @ (X[:, 0] & X[:, 1]))
