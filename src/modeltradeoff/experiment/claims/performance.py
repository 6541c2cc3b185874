"""Checks of what the paper says about the models' scores."""

from collections.abc import Sequence

import numpy as np

from modeltradeoff.errors import make_unknown_name_error
from modeltradeoff.experiment.claims.base import (
    CLOSE_ACCURACY,
    Panel,
    Reading,
    format_names,
    get_verdict,
)

_CLUSTER_ACCURACY_RANGE = 0.1


def check_best_scores_close(panels: Sequence[Panel]) -> Reading:
    """Check that on most datasets several models are within a point of the best."""
    counts = {}
    interpretable_count = 0
    for panel in panels:
        table = panel.view.table
        close = table[table["cv_mean"] >= table["cv_mean"].max() - CLOSE_ACCURACY]
        counts[panel.dataset_title] = len(close)
        interpretable_count += (close["kind"] == "interpretable").any()
    listing = format_names([f"{count} on {title}" for title, count in counts.items()])
    text = (
        f"The models within one point of the best, itself included, number {listing}. An "
        f"interpretable model is among them on {interpretable_count} of {len(panels)} datasets."
    )
    is_frequent = np.mean([count > 1 for count in counts.values()]) >= 0.5
    return Reading(text, get_verdict([bool(is_frequent)]))


def check_top_models(panels: Sequence[Panel], *, models: Sequence[str]) -> Reading:
    """Check that the named models lead the figure, whose table has the best model first."""
    panel = panels[0]
    panel.test_set.select_models(models)
    scores = panel.view.table.iloc[:, 0]
    scores = scores[scores.index.isin(panel.test_set.models)]
    cutoff = scores.iloc[len(models) - 1]
    leaders = [name for rank, name in enumerate(scores.index) if rank < len(models)]
    leaders += [name for name in scores.index[len(models) :] if scores[name] == cutoff]
    text = (
        f"The best are {format_names(leaders)}, from {scores.iloc[0]:.3f} to {cutoff:.3f}; the "
        f"last is {scores.index[-1]}, at {scores.iloc[-1]:.3f}."
    )
    if others := [f"{name} ({scores[name]:.3f})" for name in models if name not in leaders]:
        text += f" Of the paper's best, that leaves out {format_names(others)}."
    return Reading(text, get_verdict(name in leaders for name in models))


def check_positive_rates(panels: Sequence[Panel], *, low: str, high: str) -> Reading:
    """Check that `low` predicts the positive class less often than most models, `high` more."""
    test_set = panels[0].test_set
    rates = test_set.labels.mean()
    low_rate = test_set[low].labels.mean()
    high_rate = test_set[high].labels.mean()
    text = (
        f"“{test_set.class_names[1]}” is true of {test_set.require_y_true().mean():.0%} of the "
        f"rows. {low} predicts it for {low_rate:.0%}, {high} for {high_rate:.0%}, and the median "
        f"model for {rates.median():.0%}."
    )
    return Reading(text, get_verdict([low_rate < rates.median(), high_rate > rates.median()]))


def check_clusters_differ(panels: Sequence[Panel]) -> Reading:
    """Check that the median accuracy varies by cluster, and so does the most accurate model."""
    table = panels[0].view.table.reset_index()
    accuracies = table.pivot_table("accuracy", "model", "cluster")
    medians = accuracies.median()
    winners = sorted(set(accuracies.idxmax()))
    text = (
        f"The median model is right on {medians.min():.0%} of cluster {medians.idxmin()} and on "
        f"{medians.max():.0%} of cluster {medians.idxmax()}. The most accurate in at least one "
        f"cluster: {format_names(winners)}."
    )
    is_uneven = medians.max() - medians.min() >= _CLUSTER_ACCURACY_RANGE
    return Reading(text, get_verdict([is_uneven, len(winners) > 1]))


def check_preprocessing(panels: Sequence[Panel], *, linear_models: Sequence[str]) -> Reading:
    """Check that discretizing helps linear models, the normalizer is worst, and none dominates."""
    table = panels[0].view.table
    for model in linear_models:
        if model not in table.index:
            raise make_unknown_name_error("model", model, table.index)
    linear_scores = table.loc[list(linear_models)]
    discretized = ["k-bins", "tree discretizer"]
    gains = linear_scores[discretized].max(axis=1)
    gains -= linear_scores.drop(columns=discretized).max(axis=1)
    complete = table.dropna()
    means = complete.mean()
    best_counts = complete.idxmax(axis=1).value_counts()
    gain_list = format_names([f"{100 * gain:+.1f} points for {m}" for m, gain in gains.items()])
    best_list = format_names([f"“{name}” for {count}" for name, count in best_counts.items()])
    text = (
        f"Discretizing gives {gain_list}. Over the {len(complete)} models that take every "
        f"preprocessing, “{means.idxmin()}” has the lowest mean accuracy, {means.min():.3f}, and "
        f"the best is {best_list}."
    )
    outcomes = [(gains > 0).all(), means.idxmin() == "normalizer", len(best_counts) > 1]
    return Reading(text, get_verdict(outcomes))


def check_predictions_shrink(panels: Sequence[Panel]) -> Reading:
    """Check that every regressor is too high at the lowest target and too low at the highest."""
    test_set = panels[0].test_set
    y_true = test_set.require_y_true()
    lowest = y_true.min()
    highest = y_true.max()
    values = np.array([test_set[model].values for model in test_set.models])
    at_lowest = values[:, y_true == lowest].mean(axis=1)
    at_highest = values[:, y_true == highest].mean(axis=1)
    text = (
        f"Where the true value is {lowest:g}, the models' mean predictions run from "
        f"{at_lowest.min():.1f} to {at_lowest.max():.1f}; where it is {highest:g}, from "
        f"{at_highest.min():.1f} to {at_highest.max():.1f}."
    )
    return Reading(text, get_verdict((at_lowest > lowest) & (at_highest < highest)))
