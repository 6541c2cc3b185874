import numpy as np

from modeltradeoff.views import groups


def test_switch_view_puts_harms_first_with_sizes_and_both_rates(loan_tradeoff, loans, list_texts):
    view = groups.build_switch_view(loan_tradeoff, "A", "B")
    axes = view.plot().axes
    assert " ".join(axes[0].texts[0].get_text().split()).startswith("Share of “yes” rows wrongly")
    renters = loans[loans.housing == "rent"]
    labels = [" ".join(label.get_text().split()) for label in axes[1].get_yticklabels()]
    assert labels[:2] == ["All rows (3,000)", f"housing: rent ({len(renters):,})"]
    old, new = 1 - renters.loc[renters.Y == 1, ["A", "B"]].mean()
    assert f"{100 * old:.0f} → {new:.0%}" in list_texts(view)


def test_switch_view_of_regressors_starts_with_values(make_tradeoff, list_texts):
    tradeoff = make_tradeoff(None, 3, has_long_names=False)
    texts = list_texts(groups.build_switch_view(tradeoff, "model0", "model1"))
    means = [tradeoff.data.test[model].values.mean() / 1000 for model in ("model0", "model1")]
    assert texts[0] == "Mean prediction"
    assert f"{means[0]:.0f}k → {means[1]:.0f}k" in texts


def test_disparity_view_circles_the_least_disparate_tied_model(loan_tradeoff, loans):
    view = groups.build_disparity_view(loan_tradeoff, "housing")
    rates = loans.groupby("housing")[loan_tradeoff.ties.tied].mean()
    ratios = rates.min() / rates.max()
    expected = [[ratios.max(), (loans[ratios.idxmax()] == loans.Y).mean()]]
    np.testing.assert_allclose(view.plot().axes[1].collections[-1].get_offsets(), expected)
    assert {"model", "group", "rows", "selection_rate", "impact_ratio"} <= set(view.table)


def test_disparity_view_without_labels_draws_a_row_per_model(wrap_predictions, loans):
    tradeoff = wrap_predictions({"A": loans.A, "B": loans.B}, groups=loans[["housing"]])
    ax = groups.build_disparity_view(tradeoff).plot().axes[1]
    assert [label.get_text() for label in ax.get_yticklabels()] == ["A", "B"]


def test_churn_view_writes_the_flip_rate(loan_tradeoff, loans, list_texts):
    expected = (loans[loan_tradeoff.close_models].nunique(axis=1) > 1).mean()
    assert expected > 0
    assert f"{expected:.1%}" in list_texts(groups.build_churn_view(loan_tradeoff))
