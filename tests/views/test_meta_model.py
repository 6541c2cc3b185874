import numpy as np
import pytest

from modeltradeoff.views.meta_model import build_meta_model_view


@pytest.mark.parametrize("learner", ["corels", "brcg", "osdt", "ebm", "tree"])
def test_meta_model_view_words_a_region_and_scores_other_rows(wrap_predictions, loans, learner):
    X = loans.iloc[:1000, :4]
    b = ((X.age < 40) & (X.housing == "rent")).astype(int)
    tradeoff = wrap_predictions({"A": b * 0, "B": b}, X=X)
    view = build_meta_model_view(tradeoff, "A", "B", "01", learner, training=True)
    assert np.mean(view.predict(X) == b) > 0.97
    assert str(view).startswith("Where A says “no” and B says “yes”")
    assert "rent" in str(view) and "precision" in str(view)
    assert view.table.groupby("rows")["count"].sum().to_dict() == {"test": 300, "training": 700}
    assert "rent" in view.to_svg()


def test_tree_outline_follows_the_answers_to_the_target(wrap_predictions):
    flag = np.arange(400) % 4 == 0
    tradeoff = wrap_predictions({"A": [0] * 400, "B": flag.astype(int)}, X={"size": 9.5 * flag})
    _, question, yes, no, _ = str(build_meta_model_view(tradeoff, "A", "B", learner="tree")).split(
        "\n"
    )
    target_line, other_line = (yes, no) if ">" in question or "≥" in question else (no, yes)
    assert yes.startswith("    Yes: ") and no.startswith("    No: ")
    assert ": target (right on 100%" in target_line and ": not the target" in other_line


def test_meta_model_view_states_precision_and_recall_of_the_test_rows(loan_tradeoff):
    view = build_meta_model_view(loan_tradeoff, "A", "B", "10", "tree")
    (_, false_positives), (false_negatives, hits) = view.model.result.get_counts()
    precision, recall = hits / (hits + false_positives), hits / (hits + false_negatives)
    assert f"{precision:.0%}" != f"{recall:.0%}"
    assert f"precision {precision:.0%} and recall {recall:.0%}" in str(view)


def test_meta_model_view_says_when_there_is_nothing(loan_tradeoff, wrap_predictions, loans):
    assert "never occurs" in str(build_meta_model_view(loan_tradeoff, "A", "B", "01"))
    noisy = loans.A ^ (np.random.default_rng(0).random(len(loans)) < 0.05)
    tradeoff = wrap_predictions({"A": loans.A, "B": noisy}, X=loans.iloc[:, :4])
    view = build_meta_model_view(tradeoff, "A", "B", learner="tree")
    assert "No rule beats never predicting the target" in str(view)
    assert "No rule beats" in view.to_svg()
