"""The views that only the workflow has, because they need more than a comparison holds."""

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from modeltradeoff.analysis.landscape import compute_landscape
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.config.jobs import ComparisonSettings
from modeltradeoff.experiment.collect import build_score_table, find_tuned_models
from modeltradeoff.io.formats import read_result_table
from modeltradeoff.plots.landscape import plot_candidates
from modeltradeoff.plots.linear_models import plot_two_lines
from modeltradeoff.plots.matrix import plot_heatmap
from modeltradeoff.plots.scores import plot_intervals
from modeltradeoff.views.axes import format_axis_labels
from modeltradeoff.views.view import View


def build_cv_scores_view(tradeoff: Tradeoff, settings: ComparisonSettings) -> View:
    """Show each model's mean and standard deviation over the tuning folds, best first."""
    metric = tradeoff.metric
    scores = build_score_table(tradeoff.data, find_tuned_models(settings), metric)
    scores = scores.sort_values("cv_mean", ascending=not metric.greater_is_better, kind="stable")
    table = scores[["cv_mean", "cv_std"]].assign(
        low=scores["cv_mean"] - scores["cv_std"],
        high=scores["cv_mean"] + scores["cv_std"],
        kind=np.where(scores.index.isin(settings.interpretable), "interpretable", "standard"),
    )
    title = f"Cross-validated {metric.title}"
    plot = partial(plot_intervals, value="cv_mean", label=f"CV {metric.title} ± sd")
    return View(title, table, plot, ("A bar is one standard deviation over the five folds.",))


def build_candidates_view(tradeoff: Tradeoff, settings: ComparisonSettings) -> View:
    """Show every candidate of the models' grids as a point, by its test predictions."""
    tables = {
        model: pd.read_parquet(_get_path(settings, model, "candidate_predictions.parquet")).T
        for model in tradeoff.data.test.models
    }
    vectors = pd.concat(tables, names=["family", "parameters"])
    landscape = compute_landscape(vectors.reset_index(drop=True).astype(float))
    return View(
        "Landscape of candidates",
        landscape.table.set_axis(vectors.index).reset_index(),
        partial(plot_candidates, axis_labels=format_axis_labels(landscape.axes)),
        ("A mark's area is the number of candidates that make the same predictions.",),
    )


def build_preprocessing_view(tradeoff: Tradeoff, settings: ComparisonSettings) -> View:
    """Show each model's test score behind each preprocessing."""
    tables = {
        model: read_result_table(_get_path(settings, model, "preprocessing.csv"), index_col=0)
        for model in tradeoff.data.test.models
    }
    table = pd.DataFrame({model: scores["score"] for model, scores in tables.items()}).T
    reasons = pd.concat(tables)["note"].dropna()
    notes = tuple(
        f"Blank for {', '.join(cells.index.unique(0))}: {reason}."
        for reason, cells in reasons.groupby(reasons)
    )
    plot = partial(plot_heatmap, label=f"Test {tradeoff.metric.title}", xlabel="Preprocessing")
    return View("Preprocessing", table.rename_axis("model"), plot, notes)


def _get_path(settings: ComparisonSettings, model: str, file_name: str) -> Path:
    return Path(settings.directory, "models", model, file_name)


def build_two_lines_view() -> View:
    """Show synthetic rows that are symmetric about a diagonal, and two mirrored linear models."""
    rng = np.random.default_rng(3)
    y_true = np.repeat([0, 1], 25)
    points = rng.normal(1.6 * y_true[:, None] - 0.8, 0.8, (50, 2))
    rows = pd.DataFrame(np.vstack([points, points[:, ::-1]]), columns=["x", "y"])
    rows["truth"] = np.tile(y_true, 2)
    axis = np.linspace(-3.2, 3.2, 80)
    grid = pd.DataFrame({"x": np.tile(axis, len(axis)), "y": np.repeat(axis, len(axis))})
    table = pd.concat([grid, rows], ignore_index=True)
    table["score_a"] = table["x"] + table["y"] / 3
    table["score_b"] = table["x"] / 3 + table["y"]
    table["a"] = (table["score_a"] > 0).astype(int)
    table["b"] = (table["score_b"] > 0).astype(int)
    table["joint"] = "A " + table["a"].astype(str) + ", B " + table["b"].astype(str)
    return View("Two linear models", table, plot_two_lines, ("The rows are synthetic.",))


OWN_VIEW_BUILDERS = {
    "cv_scores": build_cv_scores_view,
    "candidates": build_candidates_view,
    "preprocessing": build_preprocessing_view,
}
