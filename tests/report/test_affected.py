import numpy as np
import pandas as pd
from fairlearn.metrics import demographic_parity_ratio
from scipy.special import expit

from modeltradeoff import Comparison
from modeltradeoff.analysis.group_changes import find_clear_changes, get_group_score_gaps
from modeltradeoff.report.affected import build_affected_section, build_switch_section
from modeltradeoff.report.blocks import Table
from modeltradeoff.report.disparity import build_churn_section, build_disparity_section


def get_rates_table(section):
    return next(part for part in section.parts if isinstance(part, Table)).frame.set_index("Group")


def test_switch_states_womens_harm_before_their_gain(switch_tradeoff, people, to_text):
    section = build_switch_section(switch_tradeoff, "old", "new")
    harms, gains = to_text(section).split("In rows")[0].split("Gains")
    women = people[people.sex == "female"]
    old_rate, new_rate = (women.loc[women.repaid == "yes", ["old", "new"]] < 0.5).mean()
    assert f"“yes” rows wrongly predicted “no” rises from {old_rate:.0%} to {new_rate:.0%}" in harms
    assert (
        f"female ({len(women)} rows), the share of “no” rows wrongly predicted “yes” falls" in gains
    )
    actual = get_rates_table(section).loc["sex = female"]
    assert actual["Rows"] == str(len(women))
    assert actual.iloc[1].endswith("▼")
    assert actual.iloc[2] == f"{old_rate:.0%} → {new_rate:.0%} ▲"


def test_switch_is_told_from_reference(switch_tradeoff, to_text):
    actual = to_text(build_affected_section(switch_tradeoff))
    assert "If new replaces old" in actual
    assert "replaces new" not in actual


def test_regression_switch_states_mean_amounts(price_comparison, prices, to_text):
    actual = to_text(build_switch_section(price_comparison.tradeoff, "current", "new"))
    old, new = prices.loc[prices.sex == "female", ["current", "new"]].mean().round(-3)
    assert f"the mean prediction rises from {old:,.0f} to {new:,.0f}" in actual


def test_switch_hides_rate_of_fewer_than_ten_rows():
    y = np.r_[np.ones(9, int), np.zeros(31, int), np.arange(200) % 2]
    groups = pd.DataFrame({"ward": ["small"] * 40 + ["large"] * 200})
    comparison = Comparison(groups[[]], {"A": y, "B": y * (np.arange(240) > 60)}, y, groups=groups)
    actual = get_rates_table(build_switch_section(comparison.tradeoff, "A", "B"))
    assert list(actual.loc["ward = small"]) == ["40", "0% → 0%", "–"]


def test_changes_among_equal_models_are_seldom_confirmed():
    rng = np.random.default_rng(0)
    clear_count = 0
    confirmed_count = 0
    for _ in range(20):
        y = rng.integers(0, 2, 2000)
        predictions = {name: y ^ (rng.random(2000) < 0.2) for name in "AB"}
        groups = pd.DataFrame({"region": rng.choice(list("abcdefghij"), 2000)})
        tradeoff = Comparison(groups[[]], predictions, y, groups=groups).tradeoff
        changes = find_clear_changes(tradeoff.get_switch("A", "B"))
        clear_count += len(changes) > 0
        confirmed_count += changes["is_confirmed"].any()
    assert clear_count >= 8
    assert confirmed_count <= 3


def test_switch_names_group_whose_scores_worsen_while_no_answer_changes(to_text):
    rng = np.random.default_rng(0)
    score = rng.normal(-3, 1, 6000).clip(max=-0.1)
    y = rng.random(6000) < expit(2 * score + 4)
    groups = pd.DataFrame({"job": rng.choice(["retired", "clerk"], 6000, p=[0.3, 0.7])})
    shuffled = np.where(groups.job == "retired", rng.permutation(score), score)
    predictions = {"A": expit(score), "B": expit(shuffled)}
    tradeoff = Comparison(groups[[]], predictions, y, groups=groups).tradeoff
    actual = to_text(build_switch_section(tradeoff, "A", "B"))
    assert "No test row's answer changes. For job = retired" in actual
    assert "the scores get worse" in actual
    assert get_group_score_gaps(tradeoff, "B", "A")["contribution"].iloc[0] < 0


def test_disparity_sentence_equals_fairlearn(switch_tradeoff, people, to_text):
    is_selected = people.new >= 0.5
    ratio = demographic_parity_ratio(is_selected, is_selected, sensitive_features=people.sex)
    female_rate, male_rate = is_selected.groupby(people.sex).mean()
    assert (
        f"By sex, new predicts “yes” for {female_rate:.0%} of “female” and {male_rate:.0%} of "
        f"“male”: an impact ratio of {ratio:.2f}"
    ) in to_text(build_disparity_section(switch_tradeoff))


def test_churn_sentence_equals_direct_count(compare_people, people, to_text):
    actual = to_text(build_churn_section(compare_people(margin=0.5).tradeoff))
    is_flip = (people[["old", "new", "noisy"]] >= 0.5).nunique(axis=1) > 1
    assert f"On {is_flip.mean():.0%} of test rows, at least two of the 3 close models" in actual
    assert f"it is {is_flip[people.sex == 'female'].mean():.0%}" in actual
