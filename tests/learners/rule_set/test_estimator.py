import numpy as np
import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.learners import AIX360RuleSetClassifier, RuleSetClassifier


@pytest.mark.filterwarnings("ignore")
def test_mean_objective_is_no_worse_than_aix360(make_boolean_problem):
    gaps = []
    for seed in range(2):
        X, y, _ = make_boolean_problem(seed, 200, 6)
        parameters = {"lambda0": 0.004, "lambda1": 0.002, "CNF": bool(seed % 2)}
        actual = RuleSetClassifier(**parameters).fit(X, y).objective_
        gaps.append(actual - AIX360RuleSetClassifier(**parameters).fit(X, y).objective_)
    assert np.mean(gaps) <= 1e-9


def test_describe_states_cnf_for_the_second_class():
    X = pd.DataFrame(np.random.default_rng(0).random((200, 3)) < 0.5, columns=list("abc"))
    model = RuleSetClassifier(CNF=True).fit(X, np.where(X.a & (X.b | ~X.c), "yes", "no"))
    assert model.describe().splitlines() == [
        "Predict yes if ALL of these clauses hold:",
        "  a",
        "  b or not c",
        "Otherwise predict no",
    ]


@pytest.mark.filterwarnings("ignore")
def test_aix360_fractional_weight_raises():
    with pytest.raises(InputError, match=r"must be an integer for aix360; got 0\.5"):
        AIX360RuleSetClassifier().fit([[0], [1]], [0, 1], [0.5, 1])
