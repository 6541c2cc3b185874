from functools import cache
from itertools import combinations

import numpy as np
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.learners import RuleListClassifier


@pytest.mark.parametrize("seed", range(24))
def test_objective_equals_brute_force(make_boolean_problem, compute_leaf_error, seed):
    X, y, weights = make_boolean_problem(seed, 24)
    c = [0.005, 0.02, 0.05][seed // 8]
    min_support = [0, 0.15][seed % 2]
    literals = [X[:, column] == value for column in range(4) for value in (0, 1)]
    rules = [
        frozenset(np.flatnonzero(cover))
        for cover in literals + [a & b for a, b in combinations(literals, 2)]
        if min_support <= weights @ cover / weights.sum() <= 1 - min_support
    ]

    @cache
    def find_best_objective(rows):
        objectives = [
            c + compute_leaf_error(y, weights, rows & rule) + find_best_objective(rows - rule)
            for rule in rules
            if rows & rule
        ]
        return min([compute_leaf_error(y, weights, rows), *objectives])

    model = RuleListClassifier(c, n_iter=10**6, min_support=min_support).fit(X, y, weights)
    actual = np.average(model.predict(X) != y, weights=weights) + c * (len(model.branches_) - 1)
    assert model.optimal_
    assert actual == pytest.approx(model.objective_)
    assert actual == pytest.approx(find_best_objective(frozenset(range(len(y)))))


def test_node_limit_is_reported(make_boolean_problem):
    model = RuleListClassifier(1e-4, n_iter=5).fit(*make_boolean_problem(0, 300, 10))
    assert not model.optimal_
    assert "the best within 5 nodes" in str(model)


def test_too_many_candidate_rules_raises(make_boolean_problem):
    with pytest.raises(InputError, match=r"max_card must .* got 6"):
        RuleListClassifier(max_card=6).fit(*make_boolean_problem(0, 40, 100))
