"""Checks of what the paper says about which models are alike."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.spatial.distance import pdist, squareform

from modeltradeoff.analysis.agreement import compute_agreement
from modeltradeoff.analysis.landscape import compute_model_vectors
from modeltradeoff.experiment.claims.base import (
    CLOSE_ACCURACY,
    Panel,
    Reading,
    format_names,
    get_verdict,
)
from modeltradeoff.metrics.label_metrics import Accuracy
from modeltradeoff.metrics.rank_metrics import RocAuc

_MIN_CORRELATION = 0.5
# A group lies together if at most this many other models are as close to all of its members.
_MAX_OTHER_MODELS = 2


def check_close_models_disagree(
    panels: Sequence[Panel], *, min_disagreement: float = 2 * CLOSE_ACCURACY
) -> Reading:
    """Check that two models within a point of the best differ on `min_disagreement` of the rows."""
    sentences = []
    outcomes = []
    for panel in panels:
        accuracies = panel.accuracies
        models = accuracies.index[accuracies >= accuracies.max() - CLOSE_ACCURACY]
        if len(models) == 1:
            sentences.append(
                f"On {panel.dataset_title}, no model is within a point of {models[0]}."
            )
            continue
        disagreement = 1 - compute_agreement(panel.test_set.labels[models])
        a, b = max(combinations(models, 2), key=lambda pair: disagreement.loc[pair])
        sentences.append(
            f"On {panel.dataset_title}, {len(models)} models are within a point of the best test "
            f"accuracy, {accuracies.max():.1%}, and differ on up to {disagreement.loc[a, b]:.1%} "
            f"of the rows ({a} and {b})."
        )
        outcomes.append(disagreement.loc[a, b] >= min_disagreement)
    return Reading(" ".join(sentences), get_verdict(outcomes))


def check_models_agree(
    panels: Sequence[Panel], *, models: Sequence[str], min_agreement: float
) -> Reading:
    """Check that the named models agree on `min_agreement` of the rows, and no other does so."""
    test_set = panels[0].test_set
    test_set.select_models(models)
    agreement = compute_agreement(test_set.labels)[list(models)]
    inner_agreement = agreement.loc[list(models)].min(axis=None)
    outer_agreements = agreement.drop(index=list(models)).min(axis=1).sort_values()
    text = f"{format_names(models)} agree on at least {inner_agreement:.1%} of the rows."
    if len(outer_agreements):
        text += (
            f" The closest other model, {outer_agreements.index[-1]}, agrees with each of them on "
            f"at least {outer_agreements.iloc[-1]:.1%}."
        )
    if inner_agreement < min_agreement:
        return Reading(text, "does not hold")
    return Reading(text, get_verdict([True, (outer_agreements < inner_agreement).all()]))


def check_matrices_correlate(panels: Sequence[Panel]) -> Reading:
    """Check that two matrices of the same models rank their pairs alike."""
    first, second = (squareform(panel.view.table.to_numpy(), checks=False) for panel in panels)
    correlation = _compute_rank_correlation(first, second)
    text = f"Over the {len(first)} pairs, the two have a rank correlation of {correlation:.2f}."
    return Reading(text, get_verdict([correlation >= _MIN_CORRELATION]))


def check_groups_close(panels: Sequence[Panel], *, groups: Sequence[list[str]]) -> Reading:
    """Check that each group of models lies together in the first panel."""
    distances = _compute_distances(panels[0])
    sentences = []
    outcomes = []
    for group in groups:
        panels[0].test_set.select_models(group)
        farthest = distances[group].max(axis=1)
        others = farthest.drop(group)
        others = others.index[others <= farthest[group].max()].tolist()
        outcomes.append(len(others) <= _MAX_OTHER_MODELS)
        if not outcomes[-1]:
            sentences.append(f"{format_names(group)} lie apart: {len(others)} others are as close.")
        elif others:
            sentences.append(f"{format_names(group)} lie together, with {format_names(others)}.")
        else:
            sentences.append(f"{format_names(group)} lie together.")
    accuracies = panels[0].accuracies
    sentences.append(
        f"Test accuracy runs from {accuracies.min():.0%} ({accuracies.idxmin()}) to "
        f"{accuracies.max():.0%} ({accuracies.idxmax()})."
    )
    return Reading(f"On {panels[0].dataset_title}, {' '.join(sentences)}", get_verdict(outcomes))


def check_neighbors_perform_alike(panels: Sequence[Panel]) -> Reading:
    """Check that nearest neighbors differ in their score by under half as much as any two models.

    The score is accuracy, or ROC AUC in a figure of ROC curves.
    """
    metric = RocAuc(2) if panels[0].entry.options.get("by") == "roc" else Accuracy(2)
    phrases = []
    outcomes = []
    for panel in panels:
        distances = _compute_distances(panel).to_numpy(copy=True)
        np.fill_diagonal(distances, np.inf)
        is_nearest = distances == distances.min(axis=1, keepdims=True)
        y_true = panel.test_set.require_y_true()
        responses = panel.test_set.responses.values()
        gaps = pdist([[metric.compute_value(y_true, metric.get_y_pred(r))] for r in responses])
        neighbor_gap = np.average(squareform(gaps), axis=1, weights=is_nearest).mean()
        phrases.append(
            f"{100 * neighbor_gap:.1f} against {100 * gaps.mean():.1f} on {panel.dataset_title}"
        )
        outcomes.append(neighbor_gap < gaps.mean() / 2)
    text = (
        f"In points, the mean difference in {metric.title} between a model and its nearest "
        f"neighbor in the figure, against that between any two models, is {format_names(phrases)}."
    )
    return Reading(text, get_verdict(outcomes))


def check_families_cluster(panels: Sequence[Panel]) -> Reading:
    """Check that each family's candidates are closer to each other than to other families'."""
    table = panels[0].view.table
    distances = squareform(pdist(table[["DR1", "DR2"]]))
    ratios = {}
    for family in table["family"].unique():
        is_member = (table["family"] == family).to_numpy()
        inner_distances = squareform(distances[np.ix_(is_member, is_member)])
        ratios[family] = inner_distances.mean() / distances[np.ix_(is_member, ~is_member)].mean()
    listing = format_names([f"{ratio:.2f} for {family}" for family, ratio in ratios.items()])
    text = (
        "The mean distance between a family's candidates, as a fraction of their distance to the "
        f"other families', is {listing}."
    )
    return Reading(text, get_verdict(ratio < 1 for ratio in ratios.values()))


def _compute_distances(panel: Panel) -> pd.DataFrame:
    """Return the distances that a landscape shows, or the heights at which a tree joins models."""
    from scipy.cluster.hierarchy import cophenet, linkage

    if "DR1" in panel.view.table:
        names = panel.view.table.index
        distances = pdist(panel.view.table[["DR1", "DR2"]])
    else:
        basis = panel.entry.options.get("by", "predictions")
        vectors = compute_model_vectors(panel.test_set, basis)
        names = vectors.index
        distances = cophenet(linkage(vectors.to_numpy(float), "ward"))
    models = panel.test_set.models
    return pd.DataFrame(squareform(distances), names, names).loc[models, models]


def _compute_rank_correlation(first: np.ndarray, second: np.ndarray) -> float:
    return pd.Series(first).rank().corr(pd.Series(second).rank())
