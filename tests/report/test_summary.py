import re
import unicodedata

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import accuracy_score, mean_absolute_error

from modeltradeoff import Comparison
from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.report.model_table import build_model_table, describe_test_ranking
from modeltradeoff.report.summary import build_summary_section, describe_multiplicity
from modeltradeoff.views.groups import describe_error


def flip_labels(labels, start, stop):
    flipped = labels.copy()
    flipped[start:stop] ^= 1
    return flipped


def test_summary_states_pick_runner_up_and_losers_before_table(switch_tradeoff, people, to_text):
    actual = to_text(build_summary_section(switch_tradeoff))
    women = people[(people.sex == "female") & (people.repaid == "yes")]
    old_rate, new_rate = (women[["old", "new"]] < 0.5).mean()
    error = describe_error({"kind": "error", "true_class": "yes", "predicted_class": "no"})
    accuracy = accuracy_score(people.repaid == "yes", people.new >= 0.5)
    expected = [
        "new is better than old overall, but fails the release check.",
        f"new has the best accuracy, {accuracy:.1%}",
        "Runner-up old",
        f"For sex = female ({(people.sex == 'female').sum()} rows), {error} rises from "
        f"{old_rate:.0%} to {new_rate:.0%} with new in place of old.",
        "Differs from the pick",
    ]
    indices = [actual.index(text) for text in expected]
    assert indices == sorted(indices)


def test_model_table_equals_scikit_learn(switch_tradeoff, people):
    actual = build_model_table(switch_tradeoff).frame
    assert list(actual["Model"][:3]) == ["new [pick]", "old [in use]", "noisy"]
    for model in ("old", "noisy"):
        accuracy = accuracy_score(people.repaid == "yes", people[model] >= 0.5)
        disagreement = ((people[model] >= 0.5) != (people.new >= 0.5)).mean()
        assert actual.loc[model].iloc[1].startswith(f"{accuracy:.1%} (")
        assert actual.loc[model, "Differs from the pick"] == f"{disagreement:.0%}"
    shares = people.repaid.value_counts(normalize=True)
    expected = [f"Baseline: always “{shares.idxmax()}”", f"{shares.max():.1%}", "beaten", ""]
    assert list(actual.iloc[-1]) == expected


def test_summary_of_unbeaten_baseline_says_so_first(to_text):
    rng = np.random.default_rng(0)
    y, a, b = rng.integers(0, 2, (3, 400))
    actual = to_text(Comparison(pd.DataFrame(index=range(400)), {"A": a, "B": b}, y).summary())
    assert actual.startswith("Recommendation No model is shown to beat a constant prediction")
    assert "not beaten" in actual


def test_summary_counts_rows_that_lose_when_no_group_does(to_text):
    y = np.arange(1000) % 2
    predictions = {"A": flip_labels(y, 0, 30), "B": flip_labels(y, 20, 90)}
    actual = to_text(Comparison(pd.DataFrame(index=range(1000)), predictions, y).summary())
    assert "the answer turns wrong for 20 test rows, and right for 60." in actual


def test_model_table_shows_both_row_sets_and_their_disagreement(make_predictions):
    y = np.arange(1000) % 2

    def build_set(**error_counts):
        outputs = {name: flip_labels(y, 0, count) for name, count in error_counts.items()}
        return make_predictions(outputs, y)

    data = ComparisonData(
        test=build_set(RF=150, ADB=100, LR=120),
        out_of_fold=build_set(RF=100, ADB=160, LR=170),
        titles={"RF": "Random forest"},
    )
    tradeoff = Tradeoff(data, AnalysisOptions(metric="accuracy"))
    row = build_model_table(tradeoff).frame.loc["RF"]
    assert row["Model"] == "RF (Random forest) [pick]"
    assert row["Accuracy, cross-validated"].startswith("90.0%")
    assert row["Accuracy, test rows"].startswith("85.0%")
    actual = " ".join(describe_test_ranking(tradeoff))
    assert "RF is first in cross-validation, but 3rd on the test rows" in actual
    assert "5.0 points worse than ADB" in actual
    assert "more than chance explains" in actual
    agreeing = ComparisonData(test=data.out_of_fold, out_of_fold=data.out_of_fold)
    assert list(describe_test_ranking(Tradeoff(agreeing))) == []


def test_multiplicity_covers_undecided_models_with_tied_figure_beside(make_predictions):
    y = np.arange(4000) % 2
    best = flip_labels(y, 0, 400)
    outputs = {
        "best": best,
        "tied": flip_labels(best, 396, 408),
        "undecided": flip_labels(best, 200, 640),
        "worse": flip_labels(best, 1000, 2000),
    }
    tradeoff = Tradeoff(ComparisonData(test=make_predictions(outputs, y)))
    assert list(tradeoff.ties.table["status"]) == list(outputs)
    actual = " ".join(describe_multiplicity(tradeoff))
    assert "On 11% of test rows, best and at least one of the 2 other close models" in actual
    assert "Without the undecided ones it is 0.3%" in actual


def test_summary_warns_of_default_threshold_with_rare_events(to_text):
    rng = np.random.default_rng(0)
    score = rng.normal(-4, 1, 3000)
    y = rng.random(3000) < expit(score)
    predictions = {"A": expit(score), "B": expit(score + rng.normal(0, 0.5, 3000))}
    X = pd.DataFrame(index=range(3000))
    expected = "At the default threshold of 0.5"
    assert expected in to_text(Comparison(X, predictions, y).summary())
    assert expected not in to_text(Comparison(X, predictions, y, selection_rate=0.001).summary())


def test_summary_states_unequal_selection_rates(people, to_text):
    predictions = {"smooth": people.new, "stepped": people.new.round(1)}
    comparison = Comparison(people[[]], predictions, people.repaid, selection_rate=0.1)
    rates = comparison.data.test.labels.mean()
    expected = f"{rates.idxmax()} selects {rates.max():.1%} and {rates.idxmin()} {rates.min():.1%}"
    assert expected in to_text(comparison.summary())


def test_losses_are_told_from_kept_reference(people):
    predictions = {"old": people.new.where(people.sex == "male", people.old), "new": people.new}
    options = {"groups": people[["sex"]], "metric": "accuracy", "reference": "old"}
    report = Comparison(people[[]], predictions, people.repaid, **options).recommend_model()
    assert report.headline == "Keep old."
    assert report.who_loses[1].startswith("For sex = female")
    assert "with new in place of old" in report.who_loses[1]
    assert not any("in place of new" in sentence for sentence in report.who_loses)


def test_defect_by_balanced_accuracy_is_stated_as_part_of_overall_gap():
    y = (np.arange(2000) % 20 == 0).astype(int)
    groups = pd.DataFrame({"job": np.where(np.arange(2000) < 600, "retired", "clerk")})
    predictions = {"A": y, "B": y * (groups.job == "clerk")}
    comparison = Comparison(groups[[]], predictions, y, groups=groups, reference="A")
    actual = " ".join(comparison.check_candidate("B").reasons)
    assert "these rows make its overall balanced accuracy 15.0 points worse" in actual


def test_regression_summary_has_amounts_with_sensible_digits(price_comparison, prices, to_text):
    actual = to_text(price_comparison.summary())
    error = round(mean_absolute_error(prices.price, prices.current), -2)
    assert f"{error:,.0f}" in actual
    assert "billion" in actual
    assert "units of price" in actual
    assert not re.search(r"\d{7}|\de\+", actual)


def test_summary_with_function_undefined_for_constant_still_compares(people, to_text):
    def compute_spread(y_true, y_pred):
        return np.mean(y_true == y_pred) if len(set(y_pred)) > 1 else np.nan

    predictions = people[["old", "new"]] >= 0.5
    X = pd.DataFrame(index=people.index)
    comparison = Comparison(X, predictions, people.repaid == "yes", metric=compute_spread)
    actual = to_text(comparison.summary())
    assert "new has the best" in actual
    assert "Baseline" not in actual


@pytest.mark.parametrize(
    "prefix", ["Gradient_Boosting_Classifier_" + "x" * 50, "随机森林" * 6, "a\x1b[2J"]
)
def test_printed_summary_fits_terminal(people, prefix):
    predictions = people[["old", "new"]].add_prefix(prefix)
    comparison = Comparison(people[["age"]], predictions, people.repaid, groups=people[["sex"]])
    lines = f"{comparison.summary()}\n{comparison}\n{comparison.recommend_model()}".splitlines()
    widths = [sum(1 + (unicodedata.east_asian_width(c) == "W") for c in line) for line in lines]
    assert 70 < max(widths) <= 80
    assert all(line.isprintable() for line in lines)
