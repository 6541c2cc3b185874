from functools import cache
from itertools import product

import numpy as np
import pytest

from modeltradeoff.learners import OptimalTreeClassifier


@pytest.mark.parametrize("seed", range(24))
def test_objective_equals_brute_force(make_boolean_problem, compute_leaf_error, seed):
    X, y, weights = make_boolean_problem(seed, 60, 5)
    lamb = [0.002, 0.02][seed % 2]
    max_depth = 1 + seed // 6
    max_leaves = [3, 5, 7, 16][seed % 4]

    @cache
    def find_best_objective(rows, depth, leaf_count):
        objectives = [compute_leaf_error(y, weights, rows) + lamb]
        for column, true_count in product(range(5), range(1, leaf_count)) if depth else ():
            true_rows = frozenset(row for row in rows if X[row, column])
            objectives.append(
                find_best_objective(true_rows, depth - 1, true_count)
                + find_best_objective(rows - true_rows, depth - 1, leaf_count - true_count)
            )
        return min(objectives)

    model = OptimalTreeClassifier(lamb, max_depth, max_leaves).fit(X, y, weights)
    actual = np.average(model.predict(X) != y, weights=weights) + lamb * len(model.branches_)
    assert actual == pytest.approx(find_best_objective(frozenset(range(60)), max_depth, max_leaves))
    assert actual == pytest.approx(model.objective_)
    assert len(model.branches_) <= max_leaves
    assert max(len(leaf.literals) for leaf in model.branches_) <= max_depth


def test_describe_reports_screened_conditions(make_boolean_problem):
    X, y, _ = make_boolean_problem(0, 800, 14)
    assert "the best 5 of 14" in str(OptimalTreeClassifier(max_conditions=5).fit(X, y))
