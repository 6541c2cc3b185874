import re

from modeltradeoff import Comparison
from modeltradeoff.report.changes import describe_segment
from modeltradeoff.report.differences import (
    build_differences_section,
    describe_finding,
    describe_pair,
)


def test_finding_states_count_of_its_direction(switch_tradeoff, people):
    rows = people.loc[switch_tradeoff.check_set.features.index]
    findings = switch_tradeoff.findings.to_dict("records")
    assert any(finding["matching"] < finding["differing"] for finding in findings)
    for finding in findings:
        covered = rows[finding["rule"].covers(rows[["age", "income"]])]
        a, b = ((covered[finding[key]] >= 0.5).map({True: "yes", False: "no"}) for key in "ab")
        actual = describe_finding(switch_tradeoff, finding)
        portion, a_says, b_says = re.search(r"in (\w+) of those.*“(.+)”.*“(.+)”", actual).groups()
        expected = ((a == a_says) & (b == b_says)).sum()
        assert f"on {(a != b).sum()} of {len(covered)} rows" in actual
        assert portion == ("all" if expected == (a != b).sum() else str(expected))


def test_section_names_planted_segment_and_prints_no_p_value(loans, to_text):
    tradeoff = Comparison(loans.iloc[:, :4], loans[["A", "B"]], loans.Y).tradeoff
    actual = to_text(build_differences_section(tradeoff))
    segment = tradeoff.get_segments("A", "B").iloc[0]
    rows = loans.loc[tradeoff.check_set.features.index]
    rows = rows[segment["rule"].covers(rows.iloc[:, :4])]
    a_accuracy, b_accuracy = rows[["A", "B"]].eq(rows.Y, axis=0).mean()
    assert "housing = rent" in str(segment["rule"])
    assert (
        f"({len(rows)} held-out rows) B is worse than A: its accuracy there is "
        f"{b_accuracy:.1%}, against {a_accuracy:.1%}."
    ) in actual
    assert "By accuracy, A is better there." in actual
    assert "No segment was confirmed in which A is worse than B." in actual
    assert not re.search(r"\bp\b", actual)


def test_segment_by_auc_states_effect_on_overall_metric(compare_people):
    tradeoff = compare_people(["old", "new"], metric="roc_auc").tradeoff
    segment = tradeoff.get_segments("old", "new").iloc[0].to_dict()
    actual = describe_segment(tradeoff.metric, segment)
    stated = float(re.search(r"overall ROC AUC ([\d.]+) worse", actual)[1])
    assert abs(stated / (segment["difference"] * segment["row_fraction"]) - 1) < 0.05


def test_section_without_features_says_nothing_was_searched(loans, to_text):
    tradeoff = Comparison(loans[[]], loans[["A", "B"]], loans.Y).tradeoff
    actual = to_text(build_differences_section(tradeoff))
    assert "The input has no features" in actual
    assert "confirmed" not in actual


def test_regression_pair_differs_by_tolerance(price_comparison, prices):
    actual = describe_pair(price_comparison.tradeoff, "new", "current")[0]
    tolerance = price_comparison.data.test.tolerance
    share = (prices.sex == "female").mean()
    expected = f"new and current differ by {tolerance:,.0f} or more on {share:.0%} of test rows."
    assert actual == expected
