"""The sections of the COMPAS case study."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from modeltradeoff.experiment.sections.dataset import load_tradeoff
from modeltradeoff.report.affected import build_switch_section
from modeltradeoff.report.blocks import Block, Links, Section
from modeltradeoff.report.disparity import build_churn_section, build_disparity_section
from modeltradeoff.report.summary import build_summary_section

_TITLES = {"compas": "Predicting a new arrest", "compas_regression": "Predicting the COMPAS decile"}
_MAX_SWITCHES = 2


def build_case_study_sections(run_directory: str, datasets: Iterable[str]) -> Iterator[Section]:
    """Yield for each dataset which model to pick, who gains and loses, and each one's disparity."""
    for dataset in datasets:
        tradeoff = load_tradeoff(str(Path(run_directory, dataset)))
        blocks: list[Block | None] = [*build_summary_section(tradeoff).parts]
        for rival in tradeoff.rivals[:_MAX_SWITCHES]:
            blocks.append(build_switch_section(tradeoff, tradeoff.reference, rival))
        blocks.append(build_disparity_section(tradeoff))
        blocks.append(build_churn_section(tradeoff))
        blocks.append(Links({"The full report": f"{dataset}/report.html"}))
        yield Section(_TITLES[dataset], [block for block in blocks if block is not None])
