import numpy as np
import pandas as pd
import pytest

from modeltradeoff import InputError
from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.stability import compute_stability
from modeltradeoff.analysis.tradeoff import RESULT_TYPES, Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.io.results import load_results, save_results


@pytest.fixture(scope="module")
def predictions(make_predictions, loans):
    outputs = {model: loans[model] for model in "ABC"}
    return make_predictions(outputs, loans["Y"], loans.iloc[:, :4], groups=loans[["housing"]])


@pytest.fixture(scope="module")
def tradeoff(predictions):
    return Tradeoff(ComparisonData(test=predictions), AnalysisOptions(reference="A"))


def test_models_are_chosen_on_out_of_fold_rows(make_predictions):
    y_true = np.arange(400) % 2
    noisy = y_true ^ (np.arange(400) < 100)
    data = ComparisonData(
        test=make_predictions({"A": noisy, "B": y_true}, y_true),
        out_of_fold=make_predictions({"A": y_true, "B": noisy}, y_true),
    )
    tradeoff = Tradeoff(data)
    assert (tradeoff.best, tradeoff.choice.model, tradeoff.test_ties.best) == ("A", "A", "B")
    assert tradeoff.search_set is data.out_of_fold
    assert tradeoff.check_set is data.test


def test_rules_are_counted_on_rows_that_did_not_find_them(tradeoff):
    check_features = tradeoff.check_set.features
    assert not set(check_features.index) & set(tradeoff.search_set.features.index)
    finding = tradeoff.get_rules("A", "B").iloc[0]
    assert str(finding["rule"]).count("housing = rent") == 1
    assert finding["rows"] == finding["rule"].covers(check_features).sum()


def test_swapped_pair_gives_same_rules(tradeoff):
    forward = tradeoff.get_rules("A", "B")
    backward = tradeoff.get_rules("B", "A")
    assert backward["a_says"].tolist() == forward["b_says"].tolist()
    assert set(backward["a"]) == {"B"}


def test_reference_leads_every_pair(predictions):
    tradeoff = Tradeoff(ComparisonData(test=predictions), AnalysisOptions(reference="B"))
    assert sorted(tradeoff.rivals) == sorted(tradeoff.contenders) == ["A", "C"]
    assert set(tradeoff.rules["a"]) == {"B"}


def test_rivals_skip_duplicates_and_respect_count(make_predictions, loans):
    outputs = {"A": loans["A"], "copy": loans["A"], "B": loans["B"], "bad": 1 - loans["A"]}
    data = ComparisonData(test=make_predictions(outputs, loans["Y"]))
    assert Tradeoff(data, AnalysisOptions(rivals=1)).rivals == ["B"]
    assert Tradeoff(data, AnalysisOptions(rivals=["bad", "A"])).rivals == ["bad"]


def test_stored_results_give_same_tables(tradeoff, tmp_path):
    tradeoff.compute_all()
    tradeoff.check_candidate("B")
    save_results(tradeoff.results, tmp_path / "results")
    results = load_results(tmp_path / "results", RESULT_TYPES)
    restored = Tradeoff(tradeoff.data, tradeoff.options, results)
    assert restored.rules is results["rules", *(("A", rival) for rival in restored.rivals)]
    assert restored.choice == tradeoff.choice
    for name, expected in tradeoff.get_tables().items():
        pd.testing.assert_frame_equal(restored.get_tables()[name], expected)


def test_replace_options_recomputes_only_dependent_results(tradeoff):
    segments = tradeoff.get_segments("A", "B")
    assert tradeoff.ties.table.loc["B", "status"] == "worse"
    wider = tradeoff.replace_options(AnalysisOptions(reference="A", margin=0.2))
    assert wider.ties.table.loc["B", "status"] == "tied"
    assert wider.get_segments("B", "A") is segments
    assert tradeoff.replace_options(AnalysisOptions(metric="f1")).results == {}


def test_stability_counts_other_splits(tradeoff, predictions, make_predictions, loans):
    outputs = dict.fromkeys("ABC", loans["A"])
    agreeing = make_predictions(outputs, loans["Y"], predictions.features)
    stability = compute_stability(tradeoff, [tradeoff, Tradeoff(ComparisonData(test=agreeing))])
    assert stability.statuses.loc["B"].tolist() == [0, 1, 0, 2]
    assert stability.findings["holds_again"].tolist() == [1] * len(tradeoff.findings)


def test_unknown_reference_raises(predictions):
    with pytest.raises(InputError, match="unknown model 'Z'"):
        Tradeoff(ComparisonData(test=predictions), AnalysisOptions(reference="Z"))


def test_equal_options_reuse_tradeoff(tradeoff):
    assert tradeoff.replace_options(AnalysisOptions(reference="A")) is tradeoff


def test_identical_pair_raises(tradeoff):
    with pytest.raises(InputError, match="must differ"):
        tradeoff.get_switch("A", "A")


def test_tables_cover_groups_and_each_rival(tradeoff):
    expected = {"ties", "rules", "contested", "churn", "disparity", "segments"}
    assert set(tradeoff.get_tables()) == expected | {"switch_to_B", "switch_to_C"}


def test_compute_all_stores_each_reported_result(predictions):
    tradeoff = Tradeoff(ComparisonData(test=predictions), AnalysisOptions(reference="A"))
    tradeoff.compute_all()
    expected = {("multiplicity",), ("recommendation",), ("substitute",), ("churn", "housing")}
    for rival in "BC":
        expected |= {("segments", "A", rival), ("switch", "A", rival, "housing")}
    assert expected <= set(tradeoff.results)


def test_pair_without_reference_has_own_rules(tradeoff):
    actual = tradeoff.get_rules("B", "C")
    assert set(zip(actual["a"], actual["b"], strict=True)) == {("B", "C")}


@pytest.mark.parametrize(("rivals", "expected"), [(0, []), (1, ["B"]), (2, ["B", "C"])])
def test_rivals_are_closest_models(make_predictions, rivals, expected):
    y_true = np.arange(400) % 2
    outputs = {name: y_true ^ (np.arange(400) < 40 * index) for index, name in enumerate("ABCD")}
    data = ComparisonData(test=make_predictions(outputs, y_true))
    tradeoff = Tradeoff(data, AnalysisOptions(rivals=rivals))
    assert tradeoff.rivals == expected
    # No model is close, so the rows are those on which the first rival contradicts the best model.
    assert len(tradeoff.contested) == (40 if rivals else 0)
