import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone
from sklearn.metrics import f1_score

from modeltradeoff import LossDifferenceRules
from modeltradeoff.errors import InputError


def test_predict_marks_where_b_is_worse_and_not_where_it_is_better(loans):
    X = loans.iloc[:, :4]
    rules = LossDifferenceRules(metric="accuracy").fit(X, loans["Y"], loans["A"], loans["B"])
    differences = (loans["B"] != loans["Y"]).astype(int) - (loans["A"] != loans["Y"])
    is_marked = rules.predict(X)
    assert differences[is_marked].sum() > 0.9 * differences.sum()
    assert is_marked.mean() < 0.1
    actual = rules.rules_.iloc[0]
    is_covered = actual["rule"].covers(X)
    assert actual["rows"] == is_covered.sum()
    assert actual["difference"] == pytest.approx(differences[is_covered].mean())
    assert actual["contribution"] == pytest.approx((differences * is_covered).mean())
    assert clone(rules).fit(X, loans["Y"], loans["B"], loans["A"]).rules_.empty


def test_probabilities_are_judged_by_roc_auc(simulate_customers):
    X, y, scores = simulate_customers(3000)
    is_defective = (X["w"] > 0.8).to_numpy()
    b = expit(np.where(is_defective, -scores, scores))
    rules = LossDifferenceRules().fit(X, y, expit(scores), b)
    assert rules.metric_.name == "roc_auc"
    assert f1_score(is_defective, rules.predict(X)) > 0.85


def test_defect_is_found_when_the_features_predict_nothing_else():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(3000, 4)), columns=list("uvwz"))
    y = rng.random(3000) < 0.5
    a = y ^ (rng.random(3000) < 0.1)
    b = y ^ (rng.random(3000) < np.where(X["v"] > 1.2, 0.6, 0.1))
    rules = LossDifferenceRules("accuracy").fit(X, y, a, b)
    assert f1_score(X["v"] > 1.2, rules.predict(X)) > 0.85


@pytest.mark.parametrize("kind", ["flipped", "noisy_scores", "random_labels", "uniformly_worse"])
def test_no_evidence_gives_no_rules(simulate_customers, kind):
    rule_counts = []
    for seed in range(5):
        X, y, scores = simulate_customers(1000, seed)
        rng = np.random.default_rng(seed + 10)
        if kind == "flipped":
            a, b = y ^ (rng.random((2, len(X))) < 0.15)
        elif kind == "noisy_scores":
            a, b = expit(scores + rng.normal(size=(2, len(X))))
        elif kind == "random_labels":
            a = X["w"] > 0
            b = X["z"] > 0
            y = rng.random(len(X)) < 0.5
        else:
            a = y
            b = y ^ (rng.random(len(X)) < 0.2)
        rule_counts.append(len(LossDifferenceRules().fit(X, y, a, b).rules_))
    assert rule_counts == [0] * 5


def test_negative_tolerance_raises():
    with pytest.raises(InputError, match="tolerance"):
        LossDifferenceRules(tolerance=-1).fit(np.eye(4), *np.eye(4, dtype=int)[:3])


@pytest.mark.parametrize("copy_count", [1, 5])
def test_disagreement_on_random_labels_seldom_gives_rules(simulate_customers, copy_count):
    has_rules = []
    for seed in range(8):
        X, _, scores = simulate_customers(800, seed)
        is_predictable = (X["u"].abs() > 0.4).to_numpy()
        y = np.random.default_rng(seed + 10).random(len(X)) < expit(scores * is_predictable)
        a, b = (np.where(is_predictable, scores > 0, X[name] > 0) for name in "wz")
        indices = np.repeat(np.arange(len(X)), copy_count)
        rules = LossDifferenceRules().fit(
            X.iloc[indices], y[indices], a[indices], b[indices], entity_id=indices
        )
        has_rules.append(not rules.rules_.empty)
    assert sum(has_rules) <= 1


def test_predict_needs_no_weight_or_entity_column(loans):
    X = loans.iloc[:, :4]
    table = X.assign(weight=1.0, customer=np.arange(len(X)) // 2)
    rules = LossDifferenceRules().fit(
        table, loans["Y"], loans["A"], loans["B"], sample_weight="weight", entity_id="customer"
    )
    assert rules.predict(X).any()
    np.testing.assert_array_equal(rules.predict(X), rules.predict(table))
