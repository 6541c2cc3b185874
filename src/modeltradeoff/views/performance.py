"""Views of how well the models do."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from modeltradeoff.analysis.curves import compute_curves
from modeltradeoff.analysis.performance import (
    compute_metrics,
    compute_scores,
    compute_values_by_target,
)
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.prediction_set import TRUTH
from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import to_name_list
from modeltradeoff.metrics.registry import list_metrics
from modeltradeoff.plots.curves import MAX_NAMED_MODELS, plot_curves, plot_threshold_curves
from modeltradeoff.plots.matrix import plot_metrics
from modeltradeoff.plots.rendering import PlotFunction
from modeltradeoff.plots.scores import (
    plot_intervals,
    plot_mean_agreement,
    plot_ties,
    plot_values_by_target,
)
from modeltradeoff.views.axes import format_gap_label, format_metric_label, is_percentage
from modeltradeoff.views.view import View

_CURVE_TITLES = {
    "roc": "ROC curves",
    "precision_recall": "Precision-recall curves",
    "calibration": "Calibration",
    "threshold": "Rates by threshold",
}
_CURVE_NOTES = {
    "roc": "Each point is one threshold. A curve nearer the top left ranks the rows better.",
    "precision_recall": "Each point is one threshold. A curve nearer the top right is better.",
    "calibration": (
        "Rows are binned by their prediction. Below the dotted line a model predicts too much, and "
        "above it too little. The bars are the first model's 95% intervals."
    ),
    "threshold": "Each panel shows what moving that model's threshold would change.",
}


def add_model_kinds(table: pd.DataFrame, tradeoff: Tradeoff) -> pd.DataFrame:
    """Add the column `kind`, which says whether each model in the index is interpretable."""
    interpretable = tradeoff.data.interpretable
    kinds = dict.fromkeys(tradeoff.data.test.models, "standard" if interpretable else "model")
    kinds = {TRUTH: "truth"} | kinds | dict.fromkeys(interpretable, "interpretable")
    return table.assign(kind=[kinds[name] for name in table.index])


def build_scores_view(tradeoff: Tradeoff) -> View:
    """Show each model's metric on the test rows, with a 95% interval and the baseline."""
    metric = tradeoff.metric
    test = tradeoff.data.test
    table = tradeoff.get_or_compute(("scores",), partial(compute_scores, test, metric))
    table = table.sort_values(metric.name, ascending=not metric.greater_is_better, kind="stable")
    baseline = tradeoff.test_ties.baseline
    plot_function = partial(
        plot_intervals,
        value=metric.name,
        label=format_metric_label(metric),
        is_percent=is_percentage(metric),
        baseline=None if baseline is None else baseline.value,
    )
    note = "Each line is one model's 95% interval on the test rows."
    return View(f"Test {metric.title}", add_model_kinds(table, tradeoff), plot_function, (note,))


def build_ties_view(tradeoff: Tradeoff) -> View:
    """Show which models are tied with the best, worse or undecided."""
    ties = tradeoff.ties
    metric = tradeoff.metric
    title = "Ties with the best"
    if ties.baseline is None:
        return View(title, ties.table, plot_mean_agreement, ("Without labels, all count as tied.",))
    plot_function = partial(
        plot_ties,
        margin=ties.margin,
        label=format_gap_label(metric, "Gap to the best"),
        is_percent=is_percentage(metric),
        baseline=(ties.baseline.value, ties.baseline.gap, ties.baseline.low, ties.baseline.high),
    )
    source = "test rows" if tradeoff.data.out_of_fold is None else "out-of-fold predictions"
    notes = (
        f"From the {source}. The 95% intervals are paired, and hold for all models at once.",
        f"A model is tied if its whole line is within the gray margin of "
        f"{metric.format_difference(ties.margin)}. At the right is its {metric.title}.",
    )
    return View(title, ties.table, plot_function, notes)


def build_metrics_view(tradeoff: Tradeoff) -> View:
    """Show every applicable metric for each model and the baseline."""
    test = tradeoff.data.test
    table = tradeoff.get_or_compute(("metrics",), partial(compute_metrics, test, tradeoff.metric))
    metrics = {metric.name: metric for metric in [*list_metrics(test), tradeoff.metric]}
    texts = [metrics[name].format_value(value) for name, value in table[["metric", "value"]].values]
    note = "On the test rows. The baseline is the best constant prediction for each metric."
    return View("Metrics", table, partial(plot_metrics, texts=texts), (note,))


def build_curves_view(
    tradeoff: Tradeoff, kind: str = "roc", *, models: str | Sequence[str] | None = None
) -> View:
    """Show the "roc", "precision_recall", "calibration" or "threshold" curves of `models`."""
    test = tradeoff.data.test
    if models is None:
        names = list(dict.fromkeys([tradeoff.reference, *tradeoff.ties.table.index]))
    elif not (names := list(dict.fromkeys(to_name_list(models)))):
        raise InputError(f"models must name at least one model; got {models!r}")
    compute = partial(compute_curves, test.select_models(names), kind)
    table = tradeoff.get_or_compute(("curves", kind, *names), compute)
    available = table["model"].unique().tolist()
    notes = [_CURVE_NOTES[kind]]
    if table["class"].nunique() > 1:
        notes.append("Each class is set against all the others.")
    elif not test.is_regression:
        notes.append(f"The positive class is “{table['class'].iloc[0]}”.")
    if omitted := [name for name in names if name not in available]:
        notes.append(f"Left out for lack of the scores that it needs: {', '.join(omitted)}.")
    if len(available) > MAX_NAMED_MODELS:
        notes.append(f"The figure names {MAX_NAMED_MODELS} of the {len(available)} models.")
    plot_function = _select_curve_plot(tradeoff, kind, available)
    return View(_CURVE_TITLES[kind], table, plot_function, tuple(notes))


def build_by_target_view(tradeoff: Tradeoff) -> View:
    """Show each regressor's predictions at each true value, from the worst model to the best."""
    test = tradeoff.data.test
    table = tradeoff.get_or_compute(("by_target",), partial(compute_values_by_target, test))
    models = list(tradeoff.test_ties.table.index[::-1])
    target_name = "value" if test.target_name == TRUTH else test.target_name
    plot_function = partial(plot_values_by_target, models=models, target_name=target_name)
    note = f"The models run from the worst {tradeoff.metric.title} to the best."
    return View("Predictions by true value", table, plot_function, (note,))


def _select_curve_plot(tradeoff: Tradeoff, kind: str, models: list[str]) -> PlotFunction:
    if kind == "threshold":
        return partial(plot_threshold_curves, models=models)
    if kind == "roc":
        return partial(
            plot_curves,
            models=models,
            columns=("false_positive_rate", "true_positive_rate"),
            axis_labels=("False positive rate", "True positive rate"),
            diagonal_label="chance",
        )
    if kind == "precision_recall":
        return partial(
            plot_curves,
            models=models,
            columns=("recall", "precision"),
            axis_labels=("Recall", "Precision"),
        )
    is_regression = tradeoff.data.test.is_regression
    rate_labels = ("Mean predicted probability", "Observed rate")
    return partial(
        plot_curves,
        models=models,
        columns=("predicted", "observed"),
        axis_labels=("Mean prediction", "Mean true value") if is_regression else rate_labels,
        diagonal_label="perfect calibration",
        is_rate=not is_regression,
        is_binned=True,
    )
