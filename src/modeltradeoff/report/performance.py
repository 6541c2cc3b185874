"""Curves, calibration and the metrics that did not decide."""

import pandas as pd

from modeltradeoff.analysis.curves import list_curve_kinds
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.metrics.registry import list_metrics
from modeltradeoff.report.blocks import Attachment, Block, Chart, Section, Table, Text
from modeltradeoff.views.axes import capitalize_first
from modeltradeoff.views.performance import (
    build_by_target_view,
    build_curves_view,
    build_metrics_view,
    build_scores_view,
)

_SHOWN_CURVES = ("roc", "precision_recall", "calibration")


def build_performance_section(tradeoff: Tradeoff) -> Section | None:
    """Return the curves of the reference and its rivals, and every model's other metrics."""
    if not tradeoff.has_labels:
        return None
    test = tradeoff.data.test
    models = [tradeoff.reference, *tradeoff.rivals]
    kinds = [k for k in list_curve_kinds(test.select_models(models)) if k in _SHOWN_CURVES]
    blocks: list[Block] = [
        Chart(build_curves_view(tradeoff, kind, models=models), name=kind) for kind in kinds
    ]
    if all(test[model].kind == "label" for model in models):
        note = "Curves and calibration need scores, and these models gave only classes."
        blocks.append(Text(note, "note"))
    if test.is_regression:
        chart = Chart(build_by_target_view(tradeoff), name="by_target")
        blocks.append(Section("Every model's predictions, by true value", [chart], folded=True))
    metrics = build_metrics_view(tradeoff).table
    blocks += [
        Section(
            "Other metrics" if kinds else "", [_build_metrics_table(tradeoff, metrics)], folded=True
        ),
        Attachment(metrics, "metrics"),
        Attachment(build_scores_view(tradeoff).table, "scores"),
    ]
    return Section("Curves and calibration" if kinds else "Other metrics", blocks)


def _build_metrics_table(tradeoff: Tradeoff, table: pd.DataFrame) -> Table:
    metrics = {m.name: m for m in [*list_metrics(tradeoff.data.test), tradeoff.metric]}
    rows = {(False, model): {"Model": model} for model in tradeoff.ties.table.index}
    for record in table.to_dict("records"):
        metric = metrics[record["metric"]]
        heading = f"{capitalize_first(metric.title)} {'↑' if metric.greater_is_better else '↓'}"
        row = rows.setdefault((record["is_baseline"], record["model"]), {"Model": "Baseline"})
        row[heading] = metric.format_value(record["value"])
    caption = (
        "On the test rows. ↑: higher is better; ↓: lower is better. The baseline is the best "
        "constant prediction for each metric."
    )
    frame = pd.DataFrame(rows.values())
    return Table(
        frame, caption, max_rows=len(frame), row_styles={len(tradeoff.ties.table): "muted"}
    )
