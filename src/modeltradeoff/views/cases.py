"""Views of attributions, partial dependence and advice."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from modeltradeoff.analysis.cases import Advice, Case, compute_dependence
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.plots.individual import plot_attributions, plot_dependence
from modeltradeoff.plots.matrix import plot_heatmap
from modeltradeoff.views.view import View


def describe_score(predictions: PredictionSet, class_index: int) -> str:
    """Return the name of the score that attributions explain."""
    if predictions.is_regression:
        return "predicted value"
    return f"score for “{predictions.class_names[class_index]}”"


def build_attributions_view(predictions: PredictionSet, case: Case) -> View:
    """Show what each feature adds to each model's score for one row."""
    models = [explanation.model for explanation in case.explanations]
    label = describe_score(predictions, case.class_index)
    plot = partial(plot_attributions, models=models, label=label)
    note = f"A bar to the right means that the feature's value raises that model's {label}."
    return View("Why each decides as it does", case.attributions, plot, (note,))


def build_dependence_view(tradeoff: Tradeoff, a: str, b: str, features: Sequence[str] = ()) -> View:
    """Show two fitted models' partial dependence."""
    table = compute_dependence(tradeoff.data, [a, b], features)
    return wrap_dependence_table(tradeoff.data.test, table)


def wrap_dependence_table(predictions: PredictionSet, table: pd.DataFrame) -> View:
    """Show a table of partial dependence."""
    plot = partial(plot_dependence, label=describe_score(predictions, class_index=1))
    note = "Where the lines part, the two models respond differently to that feature."
    return View("Partial dependence", table, plot, (note,))


def build_advice_view(advice: Advice) -> View:
    """Show how often one model's counterfactuals fail under another."""
    plot = partial(plot_heatmap, label="Share that fails", xlabel="Judged by", is_percent=True)
    note = "A dark cell means that advice from the row's model rarely works under the column's."
    return View("Advice from one model, judged by another", advice.failure_rates, plot, (note,))
