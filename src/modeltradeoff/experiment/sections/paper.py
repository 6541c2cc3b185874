"""The sections of the whole study's report, apart from its figures."""

from collections.abc import Collection, Mapping
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd

from modeltradeoff.config.models import Protocol
from modeltradeoff.config.paper import PaperResults
from modeltradeoff.experiment.download import AUTHORS_VARIABLE
from modeltradeoff.experiment.scorecard import KINDS, build_scorecard, collect_results
from modeltradeoff.experiment.sections.figures import (
    FigureEntries,
    build_figure_blocks,
    format_figure_name,
    summarize_readings,
)
from modeltradeoff.io.formats import read_result_table
from modeltradeoff.plots.scores import plot_stacked_bars
from modeltradeoff.report.blocks import Block, Chart, Links, Section, Table, Text
from modeltradeoff.report.wording import format_list
from modeltradeoff.views.view import View

_PACKAGES = (
    "modeltradeoff snakemake numpy scipy pandas scikit-learn interpret-core numba highspy "
    "matplotlib"
)
_STATUSES = ("close", "explained", "unexplained", "outdated")


def build_overview(
    run_directory: str, titles: Mapping[str, str], figures: FigureEntries, *, has_case_study: bool
) -> Section:
    """Return a row and a link for each dataset. `titles` has the datasets' titles by name."""
    records = []
    for name, title in titles.items():
        ties = read_result_table(Path(run_directory, name, "tradeoff", "ties.csv"))
        rules = read_result_table(Path(run_directory, name, "tradeoff", "rules.csv"))
        counts = [(ties["status"] == status).sum() for status in ("tied", "undecided", "worse")]
        records.append((title, ties["model"].iloc[0], *counts, int(rules["holds"].sum())))
    columns = ["dataset", "best model", "tied with it", "undecided", "worse", "confirmed rules"]
    links = {title: f"{name}/report.html" for name, title in titles.items()}
    if has_case_study:
        links["The COMPAS case study"] = "compas_case_study.html"
    introduction = (
        "Models that are equally accurate can still give different answers for the same person. "
        "Choosing one of them is therefore a choice about who gets which answer. Each dataset's "
        "report says which model to pick, where the close ones differ and whom that affects."
    )
    caption = "The models by their out-of-fold predictions, and the rules for where they differ."
    return Section(
        "Overview",
        [
            Text(introduction),
            *summarize_readings(run_directory, figures),
            Table(pd.DataFrame(records, columns=columns), caption),
            Links(links),
        ],
    )


def build_scorecard_section(
    run_directory: str, paper: PaperResults, datasets: Collection[str], figures: Collection[str]
) -> Section | None:
    """Return the published results beside ours, or None if the run has none of them."""
    results = collect_results(paper, Path(run_directory), list(datasets), list(figures))
    if not results:
        return None
    table = build_scorecard(results, paper)
    is_authors = table["kind"].map(lambda kind: KINDS[kind].uses_authors_predictions)
    blocks: list[Block] = []
    if is_authors.any():
        introduction = "With their predictions, no difference can come from our models."
        title = "Our methods on the authors' predictions"
        blocks.append(_build_scorecard_part(title, introduction, table[is_authors]))
    elif paper.authors.keys() & set(datasets):
        note = (
            "The authors' predictions were not available, or are for another split. Set "
            f"{AUTHORS_VARIABLE} to a directory that holds them to test our methods on them."
        )
        blocks.append(Text(note, "note"))
    introduction = (
        "Here the models are ours too. A cause counts only while our result is the one that it was "
        "established on."
    )
    if not is_authors.all():
        blocks.append(_build_scorecard_part("Our models", introduction, table[~is_authors]))
    return Section("Scorecard", blocks)


def _build_scorecard_part(title: str, introduction: str, table: pd.DataFrame) -> Section:
    blocks: list[Block] = [
        Text(f"{introduction} Of {len(table)} results, {_count_statuses(table)}.")
    ]
    for kind, rows in table.groupby("kind", sort=False):
        caption = f"{KINDS[kind].title}. Close means within {KINDS[kind].tolerance:g}."
        if rows["same predictions"].notna().any():
            caption += " “Same predictions” is the share of test rows on which both models agree."
        shown = rows.drop(columns="kind").dropna(axis=1, how="all")
        shown["result"] = shown["result"].map(format_figure_name)
        shown = shown if shown["cause"].any() else shown.drop(columns="cause")
        blocks.append(Table(shown, caption, {"same predictions": ".1%"}, max_rows=len(shown)))
    return Section(title, blocks)


def _count_statuses(table: pd.DataFrame) -> str:
    counts = table["status"].value_counts()
    return format_list(
        [
            f"{counts[status]} {'is' if counts[status] == 1 else 'are'} {status}"
            for status in _STATUSES
            if status in counts
        ]
    )


def build_authors_section(
    run_directory: str, datasets: Collection[str], figures: FigureEntries
) -> Section | None:
    """Return the figures that were drawn from the authors' predictions, if there are any."""
    paths = [
        path for name in datasets for path in Path(run_directory, name, "authors").glob("*.json")
    ]
    blocks: list[Block] = []
    for path in sorted(paths, key=lambda path: path.name):
        stem = path.with_suffix("")
        blocks += build_figure_blocks(stem, figures[stem.name], "With the authors' predictions")
    introduction = (
        "These are our methods on the test predictions that the authors published, with our "
        "features. Their training predictions are not public, so each meta-model is fitted to 70% "
        "of the test rows and scored on the rest."
    )
    return (
        Section("With the authors' predictions", [Text(introduction), *blocks]) if blocks else None
    )


def build_protocol_section(
    protocol_settings: Mapping[str, Any], seed: int, hashes: Mapping[str, str]
) -> Section:
    """Return the departures from the paper, the input files' hashes and the libraries' versions."""
    protocol = Protocol(**protocol_settings)
    departures = [
        (", ".join(departure.models), departure.reason)
        for departure in protocol.departures
        if departure.reason
    ]
    blocks: list[Block] = [Text(f"{protocol.description} The seed is {seed}.")]
    if departures:
        table = pd.DataFrame(departures, columns=["models", "departure"])
        blocks.append(Table(table, "Where this run departs from the paper."))
    if hashes:
        blocks.append(Table(pd.DataFrame(hashes.items(), columns=["file", "SHA-256"]), "The data."))
    versions = ", ".join(f"{name} {version(name)}" for name in _PACKAGES.split())
    return Section("Protocol, data and versions", [*blocks, Text(f"{versions}.", "note")])


def build_timing_section(run_directory: str, datasets: Collection[str]) -> Section | None:
    """Return the jobs' run times by model or stage, from Snakemake's benchmark files."""
    jobs = _read_benchmarks(Path(run_directory, "benchmarks"), datasets)
    if jobs.empty:
        return None
    table = jobs.pivot_table("minutes", "work", "dataset", "sum", fill_value=0)
    table = table.loc[table.sum(axis=1).sort_values(ascending=False).index]
    megabytes = pd.to_numeric(jobs["megabytes"], errors="coerce").max()
    text = (
        f"{len(jobs)} jobs took {jobs['minutes'].sum():.0f} minutes in all. The longest took "
        f"{jobs['minutes'].max():.1f} minutes, and the largest {megabytes:,.0f} MB."
    )
    view = View("Minutes by model or stage", table, partial(plot_stacked_bars, label="Minutes"))
    return Section("Where the time went", [Text(text), Chart(view)])


def _read_benchmarks(directory: Path, datasets: Collection[str]) -> pd.DataFrame:
    records = []
    seen_searches: set[tuple[str, ...]] = set()
    # Newest first: an earlier run can have tuned the same models in other batches.
    for path in sorted(directory.rglob("*.tsv"), key=lambda path: -path.stat().st_mtime):
        stage, *names = path.relative_to(directory).with_suffix("").parts
        if stage != "figures" and names[0] not in datasets:
            continue
        work = f"({stage})"
        if stage == "tune":
            models = names[1].split("+")
            searches = {(names[0], model) for model in models}
            if searches & seen_searches:
                continue
            seen_searches |= searches
            work = models[0].split(".")[0] if len(models) == 1 else "(short searches)"
        job = pd.read_csv(path, sep="\t").iloc[0]
        dataset = "figures" if stage == "figures" else names[0]
        records.append((work, dataset, job["s"] / 60, job["max_rss"]))
    return pd.DataFrame(records, columns=["work", "dataset", "minutes", "megabytes"])
