import numpy as np
import pandas as pd
import pytest

from modeltradeoff.data.schema import Schema
from modeltradeoff.learners.optimal_tree.sparse_tree import (
    MAX_ROWS_PER_CLASS,
    fit_sparse_tree,
    sample_by_class,
)


def fit_tree(X, y, sample_weight=None):
    schema = Schema.infer(X)
    return fit_sparse_tree(schema.to_matrix(X), schema, np.asarray(y), sample_weight=sample_weight)


@pytest.mark.parametrize("shape", [(30_000, 3), (2000, 150)])
def test_planted_rule_is_recovered(shape):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 10, shape)).add_prefix("x")
    expected = (X.iloc[:, -1] >= 6) & (X.x1 <= 3)
    tree = fit_tree(X, expected)
    assert len(tree.branches) == 3
    np.testing.assert_array_equal(tree.predict(X), expected)


def test_sample_weight_decides_the_leaves():
    X = pd.DataFrame({"flag": [0, 0, 1, 1] * 10})
    tree = fit_tree(X, [True, False] * 20, np.tile([3.0, 1, 1, 3], 10))
    assert tree.predict_rate(X[:4]).tolist() == [0.75, 0.75, 0.25, 0.25]


@pytest.mark.parametrize("label", [False, True])
def test_constant_target_gives_one_leaf(label):
    X = pd.DataFrame({"age": range(30)})
    assert fit_tree(X, [label] * 30).predict(X).tolist() == [label] * 30


def test_rules_do_not_name_rare_level():
    X = pd.DataFrame({"town": ["Leeds"] * 30 + ["York"] * 30 + ["Eigg"] * 5})
    tree = fit_tree(X, X.town == "Eigg")
    assert tree.predict(X).sum() == 5
    assert "Eigg" not in str([leaf.rule for leaf in tree.branches])


def test_sample_by_class_keeps_rare_class_and_class_totals():
    y = np.arange(100_000) < 70
    row_indices, weights = sample_by_class(y)
    assert len(row_indices) <= MAX_ROWS_PER_CLASS + 70
    assert weights[y[row_indices]].tolist() == [1] * 70
    assert weights.sum() == pytest.approx(100_000, rel=1e-3)
