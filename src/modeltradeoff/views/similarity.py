"""Views of how similar the models are."""

from functools import partial

import pandas as pd

from modeltradeoff.analysis.agreement import compute_agreement, compute_mutual_information
from modeltradeoff.analysis.landscape import (
    compute_landscape,
    compute_merges,
    compute_model_vectors,
)
from modeltradeoff.analysis.projection import Projection
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.prediction_set import TRUTH
from modeltradeoff.plots.landscape import plot_dendrogram, plot_landscape
from modeltradeoff.plots.matrix import plot_heatmap
from modeltradeoff.views.axes import format_axis_labels, list_band_notes
from modeltradeoff.views.performance import add_model_kinds
from modeltradeoff.views.view import View

_BASIS_NAMES = {
    "predictions": "predictions",
    "confusion": "standardized confusion matrices",
    "roc": "ROC curves",
    "information": "mutual information",
}


def build_agreement_view(tradeoff: Tradeoff) -> View:
    """Show the share of test rows on which each two models agree."""
    table = _get_agreement(tradeoff)
    plot_function = partial(plot_heatmap, label="Rows in agreement", is_percent=True)
    notes = ("Each cell is the percentage of test rows with the same answer.",)
    return View("Agreement", table, plot_function, notes + _list_label_notes(tradeoff, table))


def build_information_view(tradeoff: Tradeoff) -> View:
    """Show the mutual information of each two models' predictions."""
    test = tradeoff.data.test
    table = tradeoff.get_or_compute(
        ("information",),
        lambda: compute_mutual_information(test.get_labels_with_truth(), test.sample_weight),
    )
    plot_function = partial(plot_heatmap, label="Mutual information, in bits")
    return View("Mutual information", table, plot_function, _list_label_notes(tradeoff, table))


def build_landscape_view(
    tradeoff: Tradeoff, by: str = "predictions", projection: Projection = "pca"
) -> View:
    """Show the models as points, by "predictions", "confusion", "roc" or "information"."""
    landscape = compute_landscape(_get_model_vectors(tradeoff, by), projection)
    table = landscape.table
    notes = ["Models that lie close together behave alike."]
    if tradeoff.has_labels and not tradeoff.data.test.is_regression:
        table = table.assign(accuracy=_get_agreement(tradeoff).iloc[1:, 0])
        notes.append("The number after a model's name is its test accuracy.")
    plot_function = partial(plot_landscape, axis_labels=format_axis_labels(landscape.axes))
    title = f"Landscape of {_BASIS_NAMES[by]}"
    return View(title, add_model_kinds(table, tradeoff), plot_function, tuple(notes))


def build_dendrogram_view(tradeoff: Tradeoff, by: str = "predictions") -> View:
    """Show Ward's clustering of the models; `by` is as for `build_landscape_view`."""
    table = tradeoff.get_or_compute(
        ("merges", by), lambda: compute_merges(_get_model_vectors(tradeoff, by))
    )
    plot_function = partial(plot_dendrogram, label=f"Ward distance between {_BASIS_NAMES[by]}")
    note = "The farther to the right two branches join, the more they differ."
    return View(f"Tree of {_BASIS_NAMES[by]}", table, plot_function, (note,))


def _get_agreement(tradeoff: Tradeoff) -> pd.DataFrame:
    test = tradeoff.data.test
    return tradeoff.get_or_compute(
        ("agreement",), lambda: compute_agreement(test.get_labels_with_truth(), test.sample_weight)
    )


def _get_model_vectors(tradeoff: Tradeoff, by: str) -> pd.DataFrame:
    compute = partial(compute_model_vectors, tradeoff.data.test, by)
    return tradeoff.get_or_compute(("model_vectors", by), compute, is_stored=False)


def _list_label_notes(tradeoff: Tradeoff, table: pd.DataFrame) -> tuple[str, ...]:
    test = tradeoff.data.test
    notes = []
    if len(table) > len(test.models):
        notes.append(f"{TRUTH} stands for the true labels.")
    return (*notes, *list_band_notes(test))
