import numpy as np
import pytest
from sklearn.metrics import accuracy_score

from modeltradeoff.errors import InputError
from modeltradeoff.views import similarity
from modeltradeoff.views.registry import get_view_builder


def test_landscape_view_has_each_models_accuracy(loan_tradeoff, loans):
    actual = similarity.build_landscape_view(loan_tradeoff).table
    assert actual.loc["B", "accuracy"] == pytest.approx(accuracy_score(loans.Y, loans.B))
    assert np.isnan(actual.loc["Y", "accuracy"]) and actual.loc["Y", "kind"] == "truth"


def test_landscape_view_gives_identical_models_one_label(wrap_predictions, loans, list_texts):
    tradeoff = wrap_predictions({"A": loans.A, "B": loans.B, "twin": loans.B, "C": loans.Y})
    assert "B twin" in list_texts(similarity.build_landscape_view(tradeoff))


def test_dendrogram_view_starts_each_branch_at_its_models_label(make_tradeoff):
    view = similarity.build_dendrogram_view(make_tradeoff(2, 12, has_long_names=False))
    ax = view.plot().axes[0]
    names = {label.get_position()[1]: label.get_text() for label in ax.get_yticklabels()}
    forks = ax.lines[0].get_xydata().reshape(len(view.table), 5, 2)
    np.testing.assert_allclose(forks[:, 1, 0], view.table["distance"])
    for column, corner_index in (("left_model", 1), ("right_model", 2)):
        expected = view.table[column].dropna()
        assert [names[y] for y in forks[expected.index, corner_index, 1]] == expected.tolist()


def test_agreement_view_of_regressors_names_the_bands(make_tradeoff):
    view = similarity.build_agreement_view(make_tradeoff(None, 3, has_long_names=False))
    assert "low (under 180,000)" in view.notes[-1]


def test_get_view_builder_unknown_name_raises():
    with pytest.raises(InputError, match="did you mean 'landscape'"):
        get_view_builder("landscapes")
