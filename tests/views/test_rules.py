import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.views.rules import build_findings_view, build_segments_view


def test_findings_view_states_the_planted_rule_and_its_direction(loan_tradeoff, list_texts):
    view = build_findings_view(loan_tradeoff, "A", "B")
    first = view.table.iloc[0]
    texts = " ".join(list_texts(view))
    assert "rent" in str(first["rule"]) and str(first["rule"]) in texts
    assert f"{first['differing']} of {first['rows']} rows differ (A: yes, B: no)" in texts


def test_findings_view_with_one_model_raises(loan_tradeoff):
    with pytest.raises(InputError, match="must both name a model"):
        build_findings_view(loan_tradeoff, "A")


def test_segments_view_names_the_worse_model(loan_tradeoff, list_texts):
    actual = list_texts(build_segments_view(loan_tradeoff, "A", "B"))
    assert "B is worse" in actual and "A is worse" not in actual


@pytest.mark.parametrize("build_view", [build_findings_view, build_segments_view])
def test_view_without_evidence_says_so(loan_tradeoff, list_texts, build_view):
    view = build_view(loan_tradeoff, "A", "C")
    assert view.table.empty
    assert list_texts(view)[0].startswith("No ")
