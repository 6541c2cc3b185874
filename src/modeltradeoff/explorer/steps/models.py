"""Step 1: the recommendation, the table of models, who flips, and how alike the models are."""

from dataclasses import dataclass
from typing import Any

import pandas as pd
from markupsafe import Markup

from modeltradeoff.analysis.churn import Churn
from modeltradeoff.analysis.landscape import Landscape, compute_landscape, compute_model_vectors
from modeltradeoff.analysis.multiplicity import compute_disagreement_rates
from modeltradeoff.data.decision import Threshold
from modeltradeoff.explorer.address import Address
from modeltradeoff.explorer.charts.similarity import ModelMark, draw_agreement, draw_landscape
from modeltradeoff.explorer.page import Page
from modeltradeoff.metrics.custom import CustomMetric
from modeltradeoff.metrics.registry import list_metrics
from modeltradeoff.report.model_table import build_model_table, describe_target
from modeltradeoff.report.recommendation import describe_recommendation
from modeltradeoff.report.summary import describe_multiplicity, describe_scope
from modeltradeoff.views.axes import format_axis_labels

_MAX_DRAWN_MODELS = 30


@dataclass(frozen=True, eq=False)
class _Overview:
    table: pd.DataFrame
    caption: str
    multiplicity: str
    churn: Churn
    landscape: Landscape
    agreement: pd.DataFrame


@dataclass(frozen=True)
class _ThresholdBox:
    stored_text: str
    is_enabled: bool


def build_models_step(page: Page) -> dict[str, Any]:
    """Return the values that models.html shows."""
    tradeoff = page.tradeoff
    overview = page.run_search(("overview", page.settings), lambda: _compute_overview(page))
    recommendation = page.run_search(
        ("recommendation", page.settings), lambda: describe_recommendation(tradeoff)
    )
    example_margin = tradeoff.metric.resolve_margin(0.02, tradeoff.data.selection_set)
    next_side = "b" if page.address["next"] == "b" else "a"
    return {
        "scope": describe_scope(tradeoff),
        "overview": overview,
        "recommendation": recommendation,
        "example_margin": tradeoff.metric.format_difference(example_margin),
        "metrics": _list_metric_options(page),
        "thresholds": {model: _get_threshold_box(page, model) for model in page.test.models},
        # A stored comparison holds a metric function's results, but not its code.
        "is_metric_missing": isinstance(tradeoff.options.metric, CustomMetric),
        "next_side": next_side,
        "link_model": lambda side, model: _link_model(page, side, model),
        "charts": None if overview is None else _draw_charts(page, overview, next_side),
    }


def _compute_overview(page: Page) -> _Overview:
    def compare_models() -> tuple[Landscape, pd.DataFrame]:
        landscape = compute_landscape(compute_model_vectors(page.test))
        return landscape, 1 - compute_disagreement_rates(page.test)

    tradeoff = page.tradeoff
    # Neither the metric nor the margin changes how alike the models are.
    base = page.workspace.get_pair_tradeoff(page.settings.thresholds, None)
    landscape, agreement = base.get_or_compute("similarity", compare_models, is_stored=False)
    table = build_model_table(tradeoff)
    multiplicity = " ".join(describe_multiplicity(tradeoff))
    churn = tradeoff.get_churn()
    caption = f"{table.caption} {describe_target(tradeoff) if tradeoff.has_labels else ''}"
    return _Overview(table.frame, caption, multiplicity, churn, landscape, agreement)


def _list_metric_options(page: Page) -> dict[str, str]:
    """Return the title of each metric that every model has the response for, by its parameter."""
    default = page.workspace.get_pair_tradeoff(page.settings.thresholds, None)
    options = {"": f"{default.metric.title} (default)"}
    for metric in list_metrics(page.test):
        if all(map(metric.is_applicable, page.test.responses.values())):
            options[metric.name] = metric.title
    return options


def _get_threshold_box(page: Page, model: str) -> _ThresholdBox:
    response = page.workspace.stored.data.test[model]
    is_enabled = response.has_scores and len(page.test.classes) == 2
    decision = response.decision
    stored_text = f"{decision.value:.6g}" if isinstance(decision, Threshold) else ""
    return _ThresholdBox(stored_text, is_enabled)


def _link_model(page: Page, side: str, model: str) -> Address:
    """Return the address with `model` on one side. If it is on the other, the page says so."""
    other_side = "b" if side == "a" else "a"
    if model == page.address[other_side]:
        return page.make_link(a=page.b, b=page.a, swapped=1)
    return page.make_link(**{side: model})


def _draw_charts(page: Page, overview: _Overview, next_side: str) -> dict[str, Markup]:
    statuses = page.tradeoff.ties.table["status"]
    sides = {page.a: "A", page.b: "B"}
    marks = []
    for rank, (model, status) in enumerate(statuses.items()):
        if rank < _MAX_DRAWN_MODELS or model in sides:
            link = _link_model(page, next_side, str(model))
            link = link.update_parameters({"next": "b" if next_side == "a" else ""})
            status = status if page.tradeoff.has_labels else "model"
            marks.append(ModelMark(str(model), status, sides.get(str(model), ""), str(link)))
    points = overview.landscape.table
    truth_marks = [
        ModelMark(name, "the true labels") for name in points.index if name not in statuses
    ]
    landscape_marks = [*marks, *truth_marks]
    return {
        "landscape": draw_landscape(
            landscape_marks,
            points.loc[[mark.name for mark in landscape_marks]].to_numpy(),
            format_axis_labels(overview.landscape.axes),
        ),
        "agreement": draw_agreement(
            marks, overview.agreement, lambda a, b: str(page.make_link(a=a, b=b))
        ),
    }
