import re

import numpy as np

from modeltradeoff import Comparison
from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.report.blocks import Rules
from modeltradeoff.report.substitute import build_substitute_section


def test_substitute_that_is_better_is_not_called_a_cost(make_predictions, to_text):
    y = np.arange(1000) % 2
    worse = y ^ (np.arange(1000) < 35)
    data = ComparisonData(
        test=make_predictions({"RF": worse, "LR": y}, y),
        out_of_fold=make_predictions({"RF": y, "LR": worse}, y),
        interpretable=frozenset({"LR"}),
    )
    tradeoff = Tradeoff(data, AnalysisOptions(metric="accuracy"))
    actual = to_text(build_substitute_section(tradeoff, show_rules=True))
    assert "Of the models marked as interpretable, LR comes closest to RF" in actual
    assert "its accuracy is 3.5 points better" in actual
    assert not re.search(r"-\d", actual)


def test_printed_tree_of_four_classes_is_scored_one(four_classes, to_text):
    table = four_classes.assign(A=four_classes.A.mask(four_classes.index % 10 == 0, "west"))
    comparison = Comparison(table[["u", "v"]], table[["A", "B"]].assign(B="east"), table.Y)
    section = build_substitute_section(comparison.tradeoff, show_rules=True)
    [rules] = section.parts[-1].parts
    assert isinstance(rules, Rules)
    rows = table.loc[comparison.tradeoff.check_set.features.index].assign(tree="")
    for condition, prediction in re.findall(r"If (.*): predict (\w+)", rules.text):
        query = re.sub(r"(\w) (\d+)–(\d+)", r"\2 <= \1 <= \3", condition)
        query = query.replace("≤", "<=").replace("≥", ">=").replace(" = ", " == ")
        rows.loc[rows.eval(query), "tree"] = prediction
    actual = to_text(section)
    stated = float(re.search(r"agrees with A on ([\d.]+)%", actual)[1])
    assert rows.tree.nunique() == 4
    assert abs(stated - 100 * (rows.tree == rows.A).mean()) <= 0.5
    assert "No model was marked as interpretable, so a tree of" in actual


def test_interpretable_best_model_needs_no_substitute(compare_people):
    tradeoff = compare_people(interpretable=["new"]).tradeoff
    assert build_substitute_section(tradeoff, show_rules=True) is None
