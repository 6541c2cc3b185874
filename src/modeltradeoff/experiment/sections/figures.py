"""The paper's figures, each with what it shows in this run and a verdict on the paper's reading."""

import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from modeltradeoff.experiment.claims.base import Verdict
from modeltradeoff.io.formats import read_json, read_result_table
from modeltradeoff.report.blocks import Block, Definitions, Image, Section, Table, Text
from modeltradeoff.report.wording import format_list

# A figure's `FigureEntry`, as a notebook's parameters hold it, by the figure's name.
type FigureEntries = Mapping[str, Mapping[str, Any]]


def format_figure_name(name: str) -> str:
    """Return a figure's name for readers.

    >>> format_figure_name("fig09"), format_figure_name("table1"), format_figure_name("figs")
    ('Figure 9', 'Table 1', 'figs')
    """
    return re.sub(r"^table0*(?=\d)", "Table ", re.sub(r"^fig0*(?=\d)", "Figure ", name))


def build_chapter(
    run_directory: str,
    figures: FigureEntries,
    chapter: str,
    introduction: str = "",
    *,
    title: str = "",
) -> Section | None:
    """Return the figures of one chapter under its name or `title`, or None if it has none."""
    blocks: list[Block] = []
    for name, entry in figures.items():
        if entry["chapter"] == chapter:
            blocks += build_figure_blocks(Path(run_directory, "figures", name), entry)
    if not blocks:
        return None
    return Section(title or chapter, [Text(introduction), *blocks] if introduction else blocks)


def build_figure_blocks(
    stem: Path, entry: Mapping[str, Any], subject: str = "In this run"
) -> list[Block]:
    """Return a saved figure or table, then its reading, which starts with `subject`."""
    details = read_json(f"{stem}.json")
    title = format_figure_name(stem.name)
    blocks: list[Block]
    if stem.name.startswith("table"):
        table = read_result_table(f"{stem}.csv")
        formats = dict.fromkeys(table.select_dtypes("number"), ".2f")
        blocks = [Table(table, f"{title}. {entry['caption']}", formats)]
    else:
        caption = " ".join([entry["caption"], *details["notes"]])
        blocks = [Image(Path(f"{stem}.png"), caption, title)]
    if reading := details["reading"]:
        verdict = f"The paper's reading {reading['verdict']}"
        blocks.append(Definitions({subject: [reading["text"]], verdict: [entry["claim"]["text"]]}))
    return blocks


def summarize_readings(run_directory: str, figures: FigureEntries) -> list[Block]:
    """Return a sentence that counts the verdicts, and names the figures whose reading fails."""
    readings = {
        name: read_json(Path(run_directory, "figures", f"{name}.json"))["reading"]
        for name in figures
    }
    verdicts = {name: reading["verdict"] for name, reading in readings.items() if reading}
    if not verdicts:
        return []
    counts = Counter(verdicts.values())
    parts = [f"{kind} for {counts[kind]}" for kind in get_args(Verdict.__value__) if counts[kind]]
    text = f"Of {len(verdicts)} figures and tables, the paper's reading {format_list(parts)}."
    failures = [name for name, verdict in verdicts.items() if verdict == "does not hold"]
    if failures:
        text += f" It does not hold for {format_list([*map(format_figure_name, failures)])}."
    return [Text(text)]
