import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from statsmodels.stats.multitest import multipletests

from modeltradeoff.analysis.subgroups import segments as segments_module
from modeltradeoff.analysis.subgroups.columns import find_covered_rows
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.analysis.subgroups.segments import SEGMENT_COLUMNS, find_segments
from modeltradeoff.data.condition import Condition
from modeltradeoff.data.rule import Rule
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.cost import CostMatrix
from modeltradeoff.metrics.gaps import PairedLosses
from modeltradeoff.metrics.registry import get_metric

ACCURACY = get_metric("accuracy", 2)


def get_feature_names(rule):
    return {condition.feature.name for condition in rule.conditions}


@pytest.fixture(scope="module")
def planted(make_predictions, simulate_customers):
    """B predicts "no" for retirees, and A the wrong class for students with a high `w`."""
    X, y, scores = simulate_customers(4000)
    a = (scores > 0) ^ ((X["job"] == "student") & (X["w"] > 0.8))
    b = (scores > 0) & (X["job"] != "retired")
    weights = np.random.default_rng(1).uniform(0.5, 1.5, len(X))
    search_set, check_set = make_predictions(
        {"A": a, "B": b}, y, X, sample_weight=weights
    ).split_rows()
    return search_set, check_set, SearchContext(search_set)


def find_planted_segments(planted, metric=ACCURACY, **options):
    search_set, check_set, context = planted
    return find_segments(search_set, check_set, "A", "B", metric, context=context, **options)


def test_both_directions_are_found_and_described(planted):
    check_set = planted[1]
    table = find_planted_segments(planted)
    assert table["worse_model"].tolist() == ["B", "A"]
    assert "job = retired" in str(table["rule"][0])
    assert get_feature_names(table["rule"][1]) == {"job", "w"}
    y = check_set.y_true
    weights = check_set.sample_weight
    for actual in table.itertuples():
        inside = actual.rule.covers(check_set.features)
        worse = check_set[actual.worse_model].labels
        better = check_set[actual.better_model].labels
        values = [accuracy_score(y, p, sample_weight=weights * inside) for p in (worse, better)]
        overall = [accuracy_score(y, p, sample_weight=weights) for p in (worse, better)]
        combined = accuracy_score(y, np.where(inside, better, worse), sample_weight=weights)
        assert actual.rows == inside.sum()
        assert [actual.worse_value, actual.better_value] == pytest.approx(values)
        assert actual.difference == pytest.approx(values[1] - values[0])
        assert 0 < actual.low < actual.difference < actual.high
        assert actual.row_fraction == pytest.approx(np.average(inside, weights=weights))
        assert actual.overall_value == pytest.approx(overall[0])
        assert actual.combined_value == pytest.approx(combined)
        assert actual.contribution == pytest.approx(combined - overall[0])
        gap = overall[1] - overall[0]
        expected_share = actual.contribution / gap if gap > 0 else np.nan
        assert actual.gap_share == pytest.approx(expected_share, nan_ok=True)


def test_worse_model_and_tolerance_limit_the_segments(planted):
    assert find_planted_segments(planted, worse_model="A")["worse_model"].tolist() == ["A"]
    assert find_planted_segments(planted, tolerance=0.9).empty


def test_candidates_are_tested_against_tolerance_with_holm(planted, monkeypatch):
    check_set = planted[1]
    job = check_set.schema["job"]
    rules = [Rule((Condition.from_values(job, levels),)) for levels in ([2], [1, 2], [1])]
    monkeypatch.setattr(segments_module, "search_segments", lambda *arguments: rules)
    losses = PairedLosses(check_set, ACCURACY, "A", "B")
    gaps = [losses.estimate_gap(rule.covers(check_set.features)) for rule in rules]
    tolerance = gaps[1].get_interval(0.05).low
    expected = multipletests([gap.get_p_value_above(tolerance) for gap in gaps], method="holm")[1]
    assert expected[1] == pytest.approx(0.05)
    for alpha, count in ((0.04, 1), (0.06, 2)):
        actual = find_planted_segments(planted, tolerance=tolerance, alpha=alpha, worse_model="B")
        np.testing.assert_allclose(sorted(actual["p_value"]), expected[:count])


def test_segment_is_confirmed_only_by_check_rows(planted):
    search_set, check_set, context = planted
    equal_set = replace(check_set, responses={"A": check_set["A"], "B": check_set["A"]})
    actual = find_planted_segments((search_set, equal_set, context))
    assert actual.empty
    assert tuple(actual.columns) == SEGMENT_COLUMNS
    assert find_segments(equal_set, search_set, "A", "B", ACCURACY).empty


@pytest.mark.parametrize(
    "spec", ["balanced_accuracy", "f1", f1_score, CostMatrix(false_positive=1, false_negative=5)]
)
def test_other_label_metrics_find_the_defect(planted, spec):
    actual = find_planted_segments(planted, get_metric(spec, 2), worse_model="B")
    assert "job = retired" in str(actual["rule"][0])


@pytest.mark.parametrize("name", ["roc_auc", "log_loss"])
def test_shift_of_a_groups_scores_is_blamed_on_the_group_column(
    make_predictions, simulate_customers, name
):
    X, y, scores = simulate_customers(4000)
    is_member = np.random.default_rng(1).random(len(X)) < 0.2
    X["proxy"] = is_member + np.random.default_rng(2).normal(0, 0.4, len(X))
    outputs = {"A": expit(scores), "B": expit(scores - 4 * is_member)}
    groups = {"sex": np.where(is_member, "f", "m")}
    search_set, check_set = make_predictions(outputs, y, X, groups=groups).split_rows()
    actual = find_segments(search_set, check_set, "A", "B", get_metric(name, 2)).iloc[0]
    assert actual["worse_model"] == "B"
    assert "sex = f" in str(actual["rule"])
    assert "proxy" not in get_feature_names(actual["rule"])
    if name == "roc_auc":
        inside = find_covered_rows(actual["rule"], check_set)
        combined = np.where(inside, check_set["A"].values, check_set["B"].values)
        assert actual["worse_value"] == pytest.approx(actual["better_value"])
        assert actual["combined_value"] == pytest.approx(roc_auc_score(check_set.y_true, combined))


@pytest.mark.parametrize("name", ["mse", "mae", "accuracy", "roc_auc"])
def test_regression_and_three_classes(make_predictions, simulate_customers, name):
    X, _, scores = simulate_customers(3000)
    values = scores + np.random.default_rng(1).normal(size=len(X))
    shifted = scores + 5 * (X["z"] > 1).to_numpy()
    if name in ("mse", "mae"):
        predictions = make_predictions({"A": scores, "B": shifted}, values, X, task="regression")
    else:
        outputs = {
            model: softmax(-((output[:, None] - [-2, 0, 2]) ** 2) / 4, axis=1)
            for model, output in (("A", scores), ("B", shifted))
        }
        y = np.digitize(values, [-1, 1])
        predictions = make_predictions(outputs, y, X, classes=("low", "medium", "high"))
    metric = get_metric(name, None if predictions.is_regression else 3)
    actual = find_segments(*predictions.split_rows(), "B", "A", metric).iloc[0]
    assert actual["worse_model"] == "B"
    assert (X["z"][actual["rule"].covers(X)] > 1).mean() > 0.9


@pytest.mark.parametrize("seed", range(2))
def test_small_defect_in_two_features_is_named(make_predictions, simulate_customers, seed):
    X, y, scores = simulate_customers(20_000, seed)
    rng = np.random.default_rng(seed + 10)
    a, b = scores + rng.normal(0, 0.7, (2, len(X))) > 0
    b &= ~((X["job"] == "retired") & (X["w"] > 1.175) & (rng.random(len(X)) < 0.8)).to_numpy()
    sets = make_predictions({"A": a, "B": b}, y, X).split_rows()
    actual = find_segments(*sets, "A", "B", ACCURACY, tolerance=0.02, alpha=0.025, worse_model="B")
    assert {"job", "w"} <= get_feature_names(actual["rule"][0])


def test_exchangeable_models_in_repeated_entities_seldom_give_a_segment(make_predictions):
    entities = np.arange(120).repeat(10)
    finding_count = 0
    for seed in range(15):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(rng.normal(size=(120, 3))[entities], columns=list("uvw"))
        y, a, b = ((X["u"] > 0) ^ (rng.random(120) < 0.2)[entities] for _ in range(3))
        predictions = make_predictions({"A": a, "B": b}, y, X, entity_ids=entities)
        finding_count += len(find_segments(*predictions.split_rows(), "A", "B", ACCURACY)) > 0
    assert finding_count <= 1


@pytest.mark.parametrize(
    ("row_count", "source", "expected"), [(4, "X", 0), (400, None, 0), (400, "groups", 1)]
)
def test_degenerate_inputs(make_predictions, row_count, source, expected):
    indices = np.arange(row_count)
    columns = {source: {"site": np.where(indices % 2, "north", "south")}} if source else {}
    ones = np.ones(row_count, dtype=int)
    predictions = make_predictions({"A": ones, "B": indices % 2}, ones, **columns)
    assert len(find_segments(*predictions.split_rows(), "A", "B", ACCURACY)) == expected


@pytest.mark.parametrize(
    "options", [{"tolerance": -1}, {"tolerance": np.nan}, {"alpha": 0}, {"worse_model": "C"}]
)
def test_invalid_option_raises(planted, options):
    with pytest.raises(InputError, match=next(iter(options))):
        find_planted_segments(planted, **options)


def test_import_leaves_out_slow_libraries():
    code = (
        "import sys, modeltradeoff.analysis.subgroups.segments, "
        "modeltradeoff.analysis.subgroups.findings; "
        "print({'sklearn', 'scipy.stats', 'statsmodels'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
