import subprocess
import sys

import numpy as np

from modeltradeoff.analysis.meta_models.target import Target
from modeltradeoff.analysis.meta_models.tree import (
    assign_folds,
    fit_tree_meta_model,
    select_smallest_candidate,
)


def test_noisy_planted_rule_gives_three_leaves(make_data):
    result = fit_tree_meta_model(make_data(4000, noise=0.05), Target("A", "B")).result
    (rule,) = result.rules.loc[result.rules["predicted"], "rule"]
    assert sorted(map(str, rule.conditions)) == ["age ≤ 34", "housing = rent"]
    assert (len(result.rules), len(result.splits)) == (3, 2)


def test_select_smallest_candidate_uses_one_standard_error():
    # The best candidate's standard error is 0.1.
    scores = np.array([[0.8, 1.0], [0.81, 0.81], [0.85, 0.85], [0.79, 0.79]])
    assert select_smallest_candidate(scores, np.array([7, 3, 3, 2])) == 2


def test_assign_folds_keeps_entities_and_spreads_rare_class():
    entity_ids = np.arange(300) // 3
    y = np.isin(entity_ids, [3, 8, 13, 18, 23])
    folds = assign_folds(y, entity_ids, seed=0)
    assert (np.ptp(folds.reshape(100, 3), axis=1) == 0).all()
    assert np.bincount(folds[y]).tolist() == [3] * 5


def test_import_does_not_load_scikit_learn():
    code = "import sys, modeltradeoff.analysis.meta_models.fitting; print('sklearn' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
