"""The workflow's figures: from an entry of `figures.yaml` and tuned models to files."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path

from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.config.entries import FigureEntry
from modeltradeoff.config.jobs import FigureJob, FigureSource
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.errors import make_unknown_name_error
from modeltradeoff.experiment.claims.base import MIN_TARGET_ROWS, Panel, get_meta_model
from modeltradeoff.experiment.claims.registry import check_claim, get_check
from modeltradeoff.experiment.collect import assemble_data, get_analysis_options
from modeltradeoff.experiment.own_views import (
    OWN_VIEW_BUILDERS,
    build_cv_scores_view,
    build_two_lines_view,
)
from modeltradeoff.io.formats import write_json, write_table
from modeltradeoff.views.registry import VIEW_BUILDERS
from modeltradeoff.views.view import View, combine

_TOY_VIEW = "two_lines"


def validate_figure(entry: FigureEntry) -> None:
    """Raise `InputError` if the entry names an unknown view or check."""
    known_names = [*VIEW_BUILDERS, *OWN_VIEW_BUILDERS, _TOY_VIEW]
    for name in entry.view:
        if name not in known_names:
            raise make_unknown_name_error("view", name, known_names)
    if entry.claim:
        get_check(entry.claim.check)


def build_panels(job: FigureJob, data: Mapping[str, ComparisonData] | None = None) -> list[Panel]:
    """Compute a figure's panels, from the tuned models or else from `data`, by dataset."""
    tradeoffs = {
        dataset: Tradeoff(data[dataset], get_analysis_options(source.comparison))
        if data
        else _load_tradeoff(source, job.entry.best)
        for dataset, source in job.sources.items()
    }
    panels = []
    for view_name, dataset in job.entry.panels:
        if view_name == _TOY_VIEW:
            panels.append(Panel("", build_two_lines_view(), job.entry))
            continue
        source = job.sources[dataset]
        for view in _build_views(view_name, job.entry, source, tradeoffs[dataset]):
            panels.append(Panel(source.title, view, job.entry, tradeoffs[dataset]))
    return panels


def save_figure(job: FigureJob, panels: list[Panel], stem: str | Path) -> None:
    """Write the figure as PNG and PDF, its table as CSV, and its notes and reading as JSON."""
    views = [
        replace(panel.view, title=panel.dataset_title) if len(job.sources) > 1 else panel.view
        for panel in panels
    ]
    if job.entry.otherwise and len(job.entry.panels) == 1 and len(views) == 2:
        # A meta-model's plot already states its target, which is also its title.
        titles = ("The first pair", "A pair that differs more")
        views = [replace(view, title=title) for view, title in zip(views, titles, strict=True)]
    view = combine(job.entry.caption, views, job.entry.columns) if len(views) > 1 else views[0]
    view.save(f"{stem}.png", f"{stem}.pdf")
    write_table(view.table, f"{stem}.csv")
    claim = job.entry.claim
    is_meta_model = job.entry.view[0] == "meta_model"
    details = {
        "notes": view.notes,
        "reading": asdict(check_claim(claim, panels)) if claim else None,
        "confusion": get_meta_model(views[0]).get_counts("test").ravel() if is_meta_model else None,
    }
    write_json(details, f"{stem}.json")


def _load_tradeoff(source: FigureSource, best_count: int | None) -> Tradeoff:
    settings = source.comparison
    tradeoff = Tradeoff(assemble_data(settings), get_analysis_options(settings))
    if best_count is None:
        return tradeoff
    best_models = build_cv_scores_view(tradeoff, settings).table.index[:best_count]
    titles = {model: settings.titles[model] for model in best_models}
    reference = settings.reference if settings.reference in titles else None
    settings = settings.model_copy(update={"titles": titles, "reference": reference})
    return Tradeoff(assemble_data(settings), get_analysis_options(settings))


def _build_views(
    name: str, entry: FigureEntry, source: FigureSource, tradeoff: Tradeoff
) -> list[View]:
    if name in OWN_VIEW_BUILDERS:
        return [OWN_VIEW_BUILDERS[name](tradeoff, source.comparison)]
    options = entry.options | ({"learner": source.search} if source.search else {})
    views = [VIEW_BUILDERS[name](tradeoff, *entry.pair, **options)]
    if name == "meta_model" and entry.otherwise:
        meta_model = get_meta_model(views[0])
        if not meta_model.has_rules or meta_model.get_counts("test")[1].sum() < MIN_TARGET_ROWS:
            views.append(VIEW_BUILDERS[name](tradeoff, *entry.otherwise, **options))
    return views
