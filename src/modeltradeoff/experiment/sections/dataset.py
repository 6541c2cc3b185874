"""What a dataset's report has beyond the sections of `modeltradeoff compare`."""

from collections.abc import Sequence
from pathlib import Path

from modeltradeoff.analysis.stability import compute_stability
from modeltradeoff.analysis.tradeoff import RESULT_TYPES, Tradeoff
from modeltradeoff.comparison import Comparison
from modeltradeoff.io.formats import read_result_table
from modeltradeoff.io.results import load_results
from modeltradeoff.report.blocks import Block, Section, Table, Text
from modeltradeoff.report.wording import format_count


def load_tradeoff(directory: str, *, has_cases: bool = False) -> Tradeoff:
    """Return a dataset's stored results, with those of its cases. No fitted model is loaded."""
    tradeoff = Comparison.load(directory).tradeoff
    if not has_cases:
        return tradeoff
    case_results = load_results(Path(directory, "cases", "results"), RESULT_TYPES)
    return Tradeoff(tradeoff.data, tradeoff.options, tradeoff.results | case_results)


def build_tuning_section(tradeoff: Tradeoff, directory: str) -> Section:
    """Return each model's chosen parameters and its scores."""
    scores = read_result_table(Path(directory, "scores.csv"))
    format_value = tradeoff.metric.format_value
    table = scores[["model"]].assign(
        **{
            "tuning folds": scores["cv_mean"].map(format_value),
            "test rows": scores["test_score"].map(format_value),
            "chosen parameters": scores["parameters"].fillna("its defaults"),
        }
    )
    if (scores["tuning_metric"] != scores["metric"]).any():
        table["tuned by"] = scores["tuning_metric"]
    if scores["proved_optimal"].notna().any():
        table["proved optimal"] = scores["proved_optimal"]
    caption = (
        f"Each model's {tradeoff.metric.title}, and the parameters that five-fold cross-validation "
        "chose. The tuning folds favor a model with a large grid, so the models are compared on "
        "other folds."
    )
    return Section("Tuning", [Table(table, caption, max_rows=len(table))])


def build_stability_section(tradeoff: Tradeoff, other_directories: Sequence[str]) -> Section | None:
    """Return what the runs with other seeds confirm, or None if there are none."""
    if not other_directories:
        return None
    others = [load_tradeoff(directory) for directory in other_directories]
    stability = compute_stability(tradeoff, others)
    caption = f"In how many of the {len(others) + 1} splits each model has each status."
    blocks: list[Block] = [Table(stability.statuses, caption)]
    findings = stability.findings
    if len(findings):
        stable_count = (findings["holds_again"] == len(others)).sum()
        text = (
            f"Of {format_count(len(findings), 'finding')}, {stable_count} can be confirmed in "
            "every other split, with the models tuned anew. The splits share rows, so these are "
            "not independent replications."
        )
        caption = f"Each finding, checked in the {format_count(len(others), 'other split')}."
        formats = dict.fromkeys(["min_differ", "max_differ"], ".0%")
        blocks += [Text(text), Table(findings, caption, formats)]
    return Section("What persists across splits", blocks)
