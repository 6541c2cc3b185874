"""Step 3: two cohorts compared on each feature."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from modeltradeoff.analysis.cases import merge_constraints
from modeltradeoff.analysis.cohorts import CohortSpec, sample_indices
from modeltradeoff.analysis.histograms import compute_excess_divergence, compute_median_distance
from modeltradeoff.analysis.what_if import choose_rival_targets, find_changes_to_targets
from modeltradeoff.explorer.charts.histograms import (
    MAX_PANELS,
    SIDE_COLORS,
    Panel,
    draw_histograms,
    select_changes,
)
from modeltradeoff.explorer.cohort_choices import CohortChoice, CohortChoices
from modeltradeoff.explorer.formatting import format_feature_value
from modeltradeoff.explorer.page import Page
from modeltradeoff.explorer.tables import build_page_table
from modeltradeoff.individuals.constraints import Constraints
from modeltradeoff.plots.theme import INK
from modeltradeoff.report.wording import format_count

MAX_ARROW_ROWS = 25
_ORDERS = {
    "": "how much the cohorts differ",
    "median": "distance between the medians",
    "changes": "number of arrows",
    "columns": "their order in the data",
}


def build_cohorts_step(page: Page) -> dict[str, Any]:
    """Return the values that cohorts.html shows."""
    choices = CohortChoices(page)
    default_keys = [choice.key for choice in choices.directions] + ["agree", "all"]
    chosen = [choices.resolve_choice(f"cohort{side + 1}", default_keys[side]) for side in (0, 1)]
    has_arrows = page.is_fitted(page.a) and len(page.test.classes) > 1
    changes = [find_cohort_changes(page, choice.spec) if has_arrows else None for choice in chosen]
    sections = choices.list_sections()
    sections["Other"] = [choices.get_choice("flips")]
    listed_side = 1 if page.address["table"] == "2" else 0
    return {
        "chosen": chosen,
        "row_counts": [len(page.get_cohort(choice.spec).row_indices) for choice in chosen],
        "sections": sections,
        "orders": _ORDERS,
        "has_arrows": has_arrows,
        "chart": _draw_chart(page, chosen, changes, has_arrows) if len(page.test.schema) else None,
        "listed_side": listed_side,
        "table": build_page_table(page, chosen[listed_side]),
    }


def find_cohort_changes(page: Page, spec: CohortSpec) -> pd.DataFrame | None:
    """Return what would change A's answer for a sample of a cohort, or None while pending."""
    sample = sample_indices(page.get_cohort(spec).row_indices, MAX_ARROW_ROWS)

    def find_changes() -> pd.DataFrame:
        explainer = page.workspace.get_explainer(page.settings.thresholds, page.a)
        rows = page.test.features.iloc[sample]
        labels = page.test[page.a].labels[sample]
        targets = choose_rival_targets(explainer, rows, labels, page.test[page.b].labels[sample])
        constraints = merge_constraints(page.tradeoff.data, Constraints())
        return find_changes_to_targets(explainer, rows, labels, targets, constraints)

    return page.run_search(("arrows", page.pair, spec), find_changes) if len(sample) else None


def _draw_chart(
    page: Page,
    chosen: Sequence[CohortChoice],
    changes: Sequence[pd.DataFrame | None],
    has_arrows: bool,
) -> Markup:
    features = page.workspace.features
    cohorts = [page.get_cohort(choice.spec) for choice in chosen]

    def compute_rank(index: int) -> float:
        match page.address["order"]:
            case "columns":
                return index
            case "changes":
                return -sum(len(select_changes(part, features[index])) for part in changes)
            case "median":
                medians = [cohort.get_median(index) for cohort in cohorts]
                return -compute_median_distance(features[index], *medians)
        return -compute_excess_divergence(*(cohort.get_counts(index) for cohort in cohorts))

    panels = []
    for index in sorted(range(len(features)), key=compute_rank)[:MAX_PANELS]:
        binned = features[index]
        medians = [cohort.get_median(index) for cohort in cohorts]
        texts = [
            "none" if np.isnan(median) else format_feature_value(binned.feature, median)
            for median in medians
        ]
        caption = f"Median: {texts[0]} (left), {texts[1]} (right)"
        panel = Panel(
            binned=binned,
            title=str(binned.feature.name),
            captions=[(INK, caption)] if binned.feature.is_ordered else [],
            counts=[cohort.get_counts(index) for cohort in cohorts],
            marks=medians,
            changes=[select_changes(part, binned) for part in changes],
        )
        panels.append(panel)
    legend = [
        ("■", color, f"{side}: {choice.name} ({format_count(len(cohort.row_indices), 'row')})")
        for side, color, choice, cohort in zip(
            ("Left", "Right"), SIDE_COLORS, chosen, cohorts, strict=True
        )
    ]
    legend.append(("—", INK, "median"))
    if has_arrows:
        text = f"what would change {page.a}'s answer, for up to {MAX_ARROW_ROWS} rows of each"
        legend.append(("↑", INK, text))
    return draw_histograms("The two cohorts on each feature", panels, legend, column_count=4)
