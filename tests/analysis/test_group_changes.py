import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from modeltradeoff.analysis.group_changes import (
    RowChanges,
    count_row_changes,
    find_clear_changes,
    get_group_score_gaps,
)
from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData


@pytest.mark.parametrize("class_count", [2, 3])
def test_row_changes_count_each_row_once(make_predictions, class_count):
    y_true, old, new = np.random.default_rng(0).integers(class_count, size=(3, 300))
    predictions = make_predictions(
        {"A": old, "B": new},
        y_true,
        groups={"all": np.resize(["a", "b"], 300), "unit": np.resize(["rows", "c"], 300)},
        classes=tuple("xyz"[:class_count]),
    )
    actual = count_row_changes(Tradeoff(ComparisonData(test=predictions)).get_switch("A", "B"))
    is_old_correct = old == y_true
    is_new_correct = new == y_true
    expected = RowChanges(
        sum(is_old_correct > is_new_correct), sum(is_old_correct < is_new_correct)
    )
    assert actual == expected


def test_clear_changes_are_classified_and_corrected():
    # The weak changes have a z-score of 2.45, which is too little among the four tests left.
    records = [
        ("harm", "error", 10, 0.2, 0.1, 0.9),
        ("gain", "error", 50, -0.3, -0.9, -0.15),
        ("shift", "prediction", 50, 0.1, 0.05, 0.9),
        ("weak_harm", "error", 50, 0.5, 0.1, 0.6),
        ("weak_gain", "error", 50, -0.4, -0.5, -0.08),
        ("unclear", "error", 50, 0.1, 0.0, 0.2),
        ("unclear_gain", "error", 50, -0.1, -0.2, 0.0),
        ("small", "error", 9, 0.9, 0.8, 1.0),
    ]
    switch = pd.DataFrame(records, columns=["group", "kind", "rows", "change", "low", "high"])
    actual = find_clear_changes(switch.assign(old=0.0, new=0.0, unit="rate"))
    assert actual["group"].tolist() == ["gain", "harm", "shift", "weak_harm", "weak_gain"]
    assert actual["effect"].tolist() == ["gain", "harm", "shift", "harm", "gain"]
    assert actual["is_confirmed"].tolist() == [True, True, True, False, False]


@pytest.mark.parametrize(("old", "new", "sign"), [("A", "B", 1), ("B", "A", -1)])
def test_score_gap_of_only_changed_group_is_overall_gap(make_predictions, old, new, sign):
    rng = np.random.default_rng(0)
    scores = rng.normal(size=2000)
    jobs = np.resize(["retired", "clerk", "nurse"], 2000)
    y_true = rng.random(2000) < expit(scores)
    outputs = {"A": expit(scores), "B": expit(scores - 2 * (jobs == "retired"))}
    data = ComparisonData(test=make_predictions(outputs, y_true, groups={"job": jobs}))
    actual = get_group_score_gaps(Tradeoff(data, AnalysisOptions(metric="brier")), old, new)
    expected = sign * np.mean((outputs["B"] - y_true) ** 2 - (outputs["A"] - y_true) ** 2)
    assert actual[["group", "group_rows"]].to_numpy().tolist() == [["retired", 667]]
    assert actual["contribution"].item() == pytest.approx(expected)
    assert get_group_score_gaps(Tradeoff(data, AnalysisOptions(metric="f1")), old, new).empty
