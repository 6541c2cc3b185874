from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact
from sklearn.metrics import recall_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from modeltradeoff.analysis.subgroups import context as context_module
from modeltradeoff.analysis.subgroups.findings import (
    RULE_COLUMNS,
    check_rules,
    find_rules,
    swap_models,
)
from modeltradeoff.data.condition import Condition
from modeltradeoff.data.rule import Rule
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.cost import CostMatrix
from modeltradeoff.metrics.registry import get_metric

ACCURACY = get_metric("accuracy", 2)
PAIRS = [("A", "B")]


@pytest.fixture(scope="module")
def table(loans):
    """The loans, with disagreements in both directions inside and outside the planted region."""
    is_flipped = np.random.default_rng(1).random(len(loans)) < 0.05
    return loans.assign(B=loans["B"] ^ is_flipped)[:600]


@pytest.fixture(scope="module")
def predictions(make_predictions, table):
    return make_predictions(table[["A", "B"]], table["Y"], table.iloc[:, :4])


def make_age_rule(predictions, max_age=29):
    return Rule((Condition.from_upper_bound(predictions.schema["age"], max_age),))


def check_age_rule(predictions, metric=ACCURACY, **options):
    rules = [("A", "B", make_age_rule(predictions), "yes", "no")]
    return check_rules(predictions, rules, metric, **options).iloc[0]


def test_check_rules_equals_independent_counts_and_tests(predictions, table):
    actual = check_age_rule(predictions.take_rows(np.arange(500)), test_set=predictions)
    rows = table[:500].assign(is_covered=table["age"] <= 29, differs=table["A"] != table["B"])
    rows["matches"] = rows["A"] > rows["B"]
    inside = rows[rows["is_covered"]]
    assert actual["rows"] == len(inside)
    assert actual["differing"] == inside["differs"].sum()
    assert actual["matching"] == inside["matches"].sum() < actual["differing"]
    assert actual["differ"] == pytest.approx(inside["differs"].mean())
    expected_interval = proportion_confint(inside["differs"].sum(), len(inside), method="wilson")
    assert (actual["low"], actual["high"]) == pytest.approx(expected_interval)
    assert actual["lift"] == pytest.approx(inside["differs"].mean() / rows["differs"].mean())
    assert actual["share"] == pytest.approx(inside["differs"].sum() / rows["differs"].sum())
    subsets = [
        (rows, "differs"),
        (rows.query("A == 1"), "matches"),
        (rows.query("B == 0"), "matches"),
    ]
    expected_p_value = max(
        fisher_exact(pd.crosstab(part["is_covered"], part[event]), alternative="greater").pvalue
        for part, event in subsets
    )
    assert actual["p_differ"] == pytest.approx(expected_p_value, rel=1e-6, abs=0)
    a_errors, b_errors = (inside[model] != inside["Y"] for model in "AB")
    assert (actual["a_error"], actual["b_error"]) == pytest.approx(
        (a_errors.mean(), b_errors.mean())
    )
    assert actual["p_error"] == pytest.approx(mcnemar(pd.crosstab(a_errors, b_errors)).pvalue)
    assert actual["holds"]
    assert actual["better"] == "A"
    assert actual["test_rows"] == (table["age"] <= 29).sum()
    assert actual["test_differing"] == len(table.query("age <= 29 and A != B"))
    assert actual["test_matching"] == len(table.query("age <= 29 and A > B"))


def test_p_values_are_adjusted_over_all_rules(predictions):
    rules = [("A", "B", make_age_rule(predictions, age), "yes", "no") for age in (20, 29, 55, 67)]
    singles = pd.concat([check_rules(predictions, [rule], ACCURACY) for rule in rules])
    actual = check_rules(predictions, rules, ACCURACY)
    for column in ("p_differ", "p_error"):
        np.testing.assert_allclose(actual[column], multipletests(singles[column], method="holm")[1])
    assert actual["holds"].tolist() == (actual["p_differ"] <= 0.05).tolist()
    assert 0 < actual["holds"].sum() < 4
    assert actual["better"][~actual["holds"]].isna().all()


def test_errors_and_better_model_follow_the_metric(predictions, table):
    actual = check_age_rule(
        predictions, get_metric(CostMatrix(false_positive=200, false_negative=1), 2)
    )
    inside = table[table["age"] <= 29]
    costs = 200 * (inside["A"] > inside["Y"]) + (inside["A"] < inside["Y"])
    assert actual["a_error"] == pytest.approx(costs.mean())
    assert actual["better"] != "A"
    assert recall_score(inside["Y"], inside["A"]) > recall_score(inside["Y"], inside["B"])


def test_rates_are_weighted_and_counts_are_not(predictions, table):
    weights = np.where(table["housing"] == "rent", 3.0, 1.0)
    actual = check_age_rule(replace(predictions, sample_weight=weights))
    covered_weights = weights * (table["age"] <= 29)
    assert actual["rows"] == np.count_nonzero(covered_weights)
    assert actual["differ"] == pytest.approx(
        np.average(table.A != table.B, weights=covered_weights)
    )
    assert actual["b_error"] == pytest.approx(
        np.average(table.Y != table.B, weights=covered_weights)
    )


def test_copies_of_an_entity_add_no_evidence(predictions):
    entities = np.arange(len(predictions)).repeat(8)
    expected = check_age_rule(predictions)
    actual = check_age_rule(replace(predictions.take_rows(entities), entity_ids=entities))
    assert actual["p_differ"] == pytest.approx(expected["p_differ"], rel=1e-6, abs=0)
    assert actual["low"] == pytest.approx(expected["low"], abs=0.005)
    assert actual["p_error"] > expected["p_error"] / 10


def test_rule_with_nine_rows_never_holds(make_predictions):
    ages = np.arange(200)
    for row_count, expected in ((9, False), (10, True)):
        a = (ages < row_count) | (ages > 100)
        predictions = make_predictions({"A": a, "B": ages > 100}, X={"age": ages})
        rules = [("A", "B", make_age_rule(predictions, row_count - 1), "yes", "no")]
        actual = check_rules(predictions, rules, None).iloc[0]
        assert actual["p_differ"] < 1e-6
        assert actual["holds"] == expected


def test_check_rules_keeps_a_rule_without_rows_and_rejects_unknown_class(predictions):
    rule = make_age_rule(predictions, 0)
    actual = check_rules(predictions, [("A", "B", rule, "yes", "no")], ACCURACY).iloc[0]
    assert (actual["rows"], actual["p_differ"], actual["holds"]) == (0, 1, False)
    with pytest.raises(InputError, match="maybe"):
        check_rules(predictions, [("A", "B", rule, "maybe", "no")], ACCURACY)


def test_swap_models_equals_check_of_reversed_pair(predictions):
    rule = make_age_rule(predictions)
    actual = swap_models(check_rules(predictions, [("A", "B", rule, "yes", "no")], ACCURACY))
    expected = check_rules(predictions, [("B", "A", rule, "no", "yes")], ACCURACY)
    pd.testing.assert_frame_equal(actual, expected)


def test_rules_are_found_on_search_rows_and_checked_on_check_rows(make_predictions, loans):
    X = loans.iloc[:, :4]
    planted = make_predictions(loans[["A", "B"]], loans["Y"], X)
    moved = make_predictions({"A": loans["A"], "B": loans["A"] * (X["age"] < 60)}, loans["Y"], X)
    search_set = planted.take_rows(np.arange(1500))
    check_rows = np.arange(1500, 3000)
    confirmed = find_rules(search_set, planted.take_rows(check_rows), PAIRS, {}, ACCURACY).iloc[0]
    assert "age ≤ 29" in str(confirmed["rule"])
    assert "housing = rent" in str(confirmed["rule"])
    assert confirmed["holds"]
    assert confirmed["rows"] == confirmed["rule"].covers(X[1500:]).sum()
    assert (confirmed["a_says"], confirmed["b_says"]) == ("yes", "no")
    refuted = find_rules(search_set, moved.take_rows(check_rows), PAIRS, {}, ACCURACY)
    assert confirmed["rule"] in refuted["rule"].tolist()
    assert not refuted["holds"].any()
    assert refuted["rows"].min() >= 10
    assert refuted["rule"].map(len).max() <= 4


@pytest.mark.parametrize("kept_fraction", [0, 0.5])
def test_one_models_own_boundary_is_no_finding(make_predictions, loans, kept_fraction):
    b = loans["A"] * (np.random.default_rng(0).random(len(loans)) < kept_fraction)
    predictions = make_predictions({"A": loans["A"], "B": b}, loans["Y"], loans.iloc[:, :4])
    actual = find_rules(*predictions.split_rows(), PAIRS, {}, ACCURACY)
    assert len(actual) > 0
    assert not actual["holds"].any()


def test_noise_in_repeated_entities_is_seldom_a_finding(make_predictions):
    entities = np.arange(120).repeat(10)
    finding_count = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(120, 3))[entities], columns=list("uvw"))
        a = X["u"] > 0
        b = a ^ (rng.random(120) < 0.2)[entities]
        predictions = make_predictions({"A": a, "B": b}, X=X, entity_ids=entities)
        finding_count += find_rules(*predictions.split_rows(), PAIRS, {}, None)["holds"].any()
    assert finding_count <= 1


@pytest.mark.parametrize(("factor", "expected"), [(1.4, "lower"), (0.6, "higher")])
def test_regression_rule_compares_amounts(make_predictions, factor, expected):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"hours": rng.integers(10, 80, 2000), "sex": rng.choice(["f", "m"], 2000)})
    a = 60 * np.exp(0.02 * X["hours"])
    b = a.mask((X["hours"] > 62) & (X["sex"] == "f"), factor * a) + rng.normal(0, 3, 2000)
    y = a + rng.normal(0, 20, 2000)
    predictions = make_predictions({"A": a, "B": b}, y, X, task="regression", tolerance=20.0)
    search_set, check_set = predictions.split_rows()
    rules = find_rules(search_set, check_set, PAIRS, {}, get_metric("mse", None))
    actual = rules.iloc[0]
    assert len(rules) == 1
    assert str(actual["rule"]) == "hours ≥ 63 and sex = f"
    assert (actual["a_says"], actual["holds"], actual["better"]) == (expected, True, "A")
    assert actual["matching"] == actual["rows"]
    inside = check_set.features.index[actual["rule"].covers(check_set.features)]
    assert actual["mean_difference"] == pytest.approx((a - b)[inside].mean())
    assert actual["b_error"] == pytest.approx(((b - y)[inside] ** 2).mean())
    assert swap_models(rules)["mean_difference"][0] == -actual["mean_difference"]


def test_wide_table_is_screened_and_keeps_the_planted_features(make_predictions):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1000, 400))).add_prefix("x")
    a = X["x7"] > -1
    predictions = make_predictions({"A": a, "B": a & ~((X["x311"] > 0.3) & (X["x150"] < 0))}, X=X)
    search_set, check_set = predictions.split_rows()
    context = context_module.SearchContext(search_set)
    actual = find_rules(search_set, check_set, PAIRS, {}, None, context=context).iloc[0]
    assert {"x150", "x311"} <= {condition.feature.name for condition in actual["rule"].conditions}
    assert context.rows.codes.shape == (9 * 500, 128)


def test_result_does_not_depend_on_thread_count(make_predictions, loans, monkeypatch):
    sets = make_predictions(loans[["A", "B", "C"]], loans["Y"], loans.iloc[:, :4]).split_rows(0.3)
    pairs = [("A", "B"), ("C", "B")]
    expected = find_rules(*sets, pairs, {}, ACCURACY)
    monkeypatch.setattr(context_module, "_MAX_THREADS", 1)
    assert set(expected["a"]) == {"A", "C"}
    pd.testing.assert_frame_equal(find_rules(*sets, pairs, {}, ACCURACY), expected)


@pytest.mark.parametrize(("row_count", "has_features"), [(4, True), (200, False)])
def test_nothing_to_search_gives_empty_table(make_predictions, row_count, has_features):
    values = np.arange(row_count)
    X = {"age": values} if has_features else None
    predictions = make_predictions({"A": values % 2, "B": values % 3 == 0}, values % 2, X)
    actual = find_rules(*predictions.split_rows(), PAIRS, {}, ACCURACY)
    assert actual.empty
    assert tuple(actual.columns) == RULE_COLUMNS


def test_region_without_dominant_direction_is_one_finding(make_predictions, simulate_customers):
    X, _, scores = simulate_customers(1200)
    a = np.digitize(scores, [-3, -1, 1, 3])
    b = (a + (X["w"] > 1).to_numpy() * np.random.default_rng(1).integers(1, 4, len(X))) % 5
    predictions = make_predictions({"A": a, "B": b}, X=X, classes=tuple("pqrst"))
    actual = find_rules(*predictions.split_rows(), PAIRS, {}, None).iloc[0]
    assert [condition.feature.name for condition in actual["rule"].conditions] == ["w"]
    assert actual["holds"]
    assert actual["share"] > 0.8
