import numpy as np
import pytest
from sklearn.metrics import accuracy_score, precision_score, roc_auc_score

from modeltradeoff.errors import InputError
from modeltradeoff.views import performance


def test_scores_view_ranks_the_models_and_writes_their_values(loan_tradeoff, loans, list_texts):
    view = performance.build_scores_view(loan_tradeoff)
    assert view.table.index[-1] == "B"
    assert view.table.loc["B", "precision"] == pytest.approx(precision_score(loans.Y, loans.B))
    texts = list_texts(view)
    assert f"{accuracy_score(loans.Y, loans.B):.1%}" in texts
    assert f"best constant prediction: {loans.Y.mean():.1%}" in texts


def test_scores_view_of_a_loss_puts_the_lowest_first(make_tradeoff):
    table = performance.build_scores_view(make_tradeoff(None, 5, has_long_names=True)).table
    assert table["mse"].is_monotonic_increasing


def test_scores_view_without_labels_raises(wrap_predictions):
    with pytest.raises(InputError, match="needs the true labels"):
        performance.build_scores_view(wrap_predictions({"A": [0, 1], "B": [1, 1]}))


def test_ties_view_draws_gaps_in_percentage_points(loan_tradeoff, loans):
    ax = performance.build_ties_view(loan_tradeoff).plot().axes[0]
    names = [label.get_text() for label in ax.get_yticklabels()]
    intervals = ax.collections[2].get_segments()
    expected = 100 * loan_tradeoff.ties.table.loc[names[1], ["low", "high"]].to_numpy(float)
    np.testing.assert_allclose(intervals[1][:, 0], expected)
    assert "percentage points of accuracy" in " ".join(ax.get_xlabel().split())
    assert "baseline" in names[-1]


def test_ties_view_without_labels_draws_the_mean_agreement(wrap_predictions, list_texts):
    view = performance.build_ties_view(wrap_predictions({"A": [0, 1], "B": [1, 1]}))
    assert {"Mean agreement with all models", "75.0%"} <= set(list_texts(view))


def test_metrics_view_writes_each_value_in_its_own_cell(loan_tradeoff, loans):
    ax = performance.build_metrics_view(loan_tradeoff).plot().axes[0]
    rows = [label.get_text() for label in ax.get_yticklabels()]
    columns = [label.get_text() for label in ax.get_xticklabels()]
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    actual = cells[columns.index("accuracy"), rows.index("B")]
    assert actual == f"{accuracy_score(loans.Y, loans.B):.1%}"
    assert rows[-1] == "(baseline)"


def test_curves_view_draws_each_models_roc_curve(make_tradeoff):
    tradeoff = make_tradeoff(2, 3, has_long_names=False)
    test = tradeoff.data.test
    ax = performance.build_curves_view(tradeoff, "roc", models="model1").plot().axes[0]
    x, y = ax.lines[-1].get_data()
    expected = roc_auc_score(test.y_true, test["model1"].values)
    assert np.trapezoid(y, x) == pytest.approx(expected, abs=0.005)


def test_curves_view_names_the_models_without_scores(wrap_predictions):
    tradeoff = wrap_predictions({"A": [0.2, 0.7] * 20, "B": [0, 1] * 20}, [0, 1] * 20)
    assert performance.build_curves_view(tradeoff).notes[-1].endswith(": B.")


def test_by_target_view_runs_from_the_worst_model(make_tradeoff):
    tradeoff = make_tradeoff(None, 3, has_long_names=False)
    assert performance.build_by_target_view(tradeoff).plot().axes[0].get_title() == "model1"
