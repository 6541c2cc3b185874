"""Step 2: where two models differ, where one is worse, and each group's rates."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote

import numpy as np
import pandas as pd
from markupsafe import Markup

from modeltradeoff.analysis.cohorts import CohortSpec, sample_indices
from modeltradeoff.analysis.row_plane import RowPlane
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.explorer.charts.row_map import Layer, draw_row_map
from modeltradeoff.explorer.cohort_choices import CohortChoice, CohortChoices
from modeltradeoff.explorer.page import Page
from modeltradeoff.explorer.tables import build_page_table
from modeltradeoff.plots import theme
from modeltradeoff.report.changes import describe_segment_loss, format_old_and_new
from modeltradeoff.report.differences import describe_finding
from modeltradeoff.report.wording import (
    format_disagreement_verb,
)
from modeltradeoff.views.axes import capitalize_first, format_axis_labels
from modeltradeoff.views.groups import describe_error

_MAX_CONTESTED_POINTS = 500
_MAX_OTHER_POINTS = 700
_MIN_LAYER_POINTS = 30
_MAX_CONTESTED_LAYERS = 6


@dataclass(frozen=True)
class _RateTable:
    """One rate by group: each row has the group, its size, A's value, B's value and a verdict."""

    title: str
    rows: list[list[str]]


def build_pair_step(page: Page) -> dict[str, Any]:
    """Return the values that pair.html shows."""
    choices = CohortChoices(page)
    choice = choices.resolve_choice("rule", "differ")
    findings = choices.get_findings()
    segments = choices.get_segments()
    rates = page.run_search(("rates", page.pair), lambda: _build_rate_tables(page))
    is_selected = np.ones(len(page.test), dtype=bool)
    if choice.key != "differ":
        is_selected = _to_mask(page, page.get_cohort(choice.spec).row_indices)
    contested_rows = page.get_cohort(CohortSpec("differ", page.pair)).row_indices
    plane = page.workspace.plane
    return {
        "choice": choice,
        "verb": format_disagreement_verb(page.test),
        "contested_count": len(contested_rows),
        "selected_count": np.count_nonzero(is_selected),
        "selected_contested_count": np.count_nonzero(is_selected[contested_rows]),
        "findings": None if findings is None else findings.to_dict("records"),
        "segments": None if segments is None else segments.to_dict("records"),
        "describe_finding": lambda record: describe_finding(page.pair_tradeoff, record),
        "describe_segment": lambda record: describe_segment_loss(page.tradeoff.metric, record),
        "map": plane and _draw_map(page, plane, choices, is_selected),
        "rates": rates,
        "table": build_page_table(page, choice),
    }


def _to_mask(page: Page, row_indices: np.ndarray) -> np.ndarray:
    mask = np.zeros(len(page.test), dtype=bool)
    mask[row_indices] = True
    return mask


def _draw_map(
    page: Page, plane: RowPlane, choices: CohortChoices, is_selected: np.ndarray
) -> Markup:
    """Sample each color among the selected rows, so that a rare one keeps its points."""

    def project_rows(row_indices: np.ndarray) -> np.ndarray:
        return plane.project_rows(page.test.select_models([]).take_rows(row_indices))

    def select_rows(choice: CohortChoice) -> np.ndarray:
        row_indices = page.get_cohort(choice.spec).row_indices
        return row_indices[is_selected[row_indices]]

    directions = choices.directions[:_MAX_CONTESTED_LAYERS]
    contested = [(c.name, _get_color(page, c), select_rows(c)) for c in directions]
    if len(directions) < len(choices.directions):
        is_other = _to_mask(page, select_rows(choices.get_choice("differ")))
        is_other[np.concatenate([row_indices for _, _, row_indices in contested])] = False
        contested.append(("Other differences", theme.PURPLE, np.flatnonzero(is_other)))
    has_two_classes = not page.test.is_regression and len(page.test.classes) == 2
    agreements = choices.agreements if has_two_classes else [choices.get_choice("agree")]
    agreed = [(c.name, _get_color(page, c), select_rows(c)) for c in agreements]

    layers = []
    for groups, max_points in ((contested, _MAX_CONTESTED_POINTS), (agreed, _MAX_OTHER_POINTS)):
        total = sum(len(row_indices) for _, _, row_indices in groups)
        for name, color, row_indices in groups:
            if len(row_indices):
                count = max(max_points * len(row_indices) // total, _MIN_LAYER_POINTS)
                sample = sample_indices(row_indices, count)
                points = project_rows(sample)
                layers.append(
                    Layer(name, color, groups is contested, len(row_indices), sample, points)
                )
    faded_points = project_rows(sample_indices(np.flatnonzero(~is_selected), _MAX_OTHER_POINTS))
    row_ids = page.workspace.row_ids
    # Encoding the whole address for each of a thousand points would take most of the request.
    url_prefix = str(page.address.remove_prefixed("edit.", "occurrence").link_row("", 1))

    def describe_row(row_index: int) -> tuple[str, str]:
        row_id = row_ids.texts[row_index]
        if row_ids.occurrences[row_index] > 1 or row_id == page.address["row"]:
            return row_id, str(page.make_row_link(row_index))
        return row_id, f"{url_prefix}&row={quote(row_id, safe='')}"

    axis_labels = format_axis_labels(plane.axes)
    return draw_row_map(layers, faded_points, plane.bounds, axis_labels, describe_row)


def _get_color(page: Page, choice: CohortChoice) -> str:
    spec = choice.spec
    if spec.kind == "joint":
        return theme.get_joint_color(spec.indices[0], spec.indices[1], len(page.test.classes))
    if spec.kind == "higher":
        is_a_higher = spec.models == page.pair
        return theme.get_joint_color(is_a_higher, not is_a_higher)
    return theme.GRAY


def _build_rate_tables(page: Page) -> list[_RateTable]:
    tradeoff = page.workspace.get_pair_tradeoff(page.settings.thresholds, None)
    switch = tradeoff.get_switch(*page.pair)
    if tradeoff.has_labels and not page.test.is_regression:
        # Without its labels, the same call gives the rates at which each class is predicted.
        unlabeled = Tradeoff(ComparisonData(test=replace(page.test, y_true=None)))
        switch = pd.concat([unlabeled.get_switch(*page.pair), switch])
    tables = []
    for _, outcome in switch.groupby("error", sort=False):
        records = outcome[outcome["rows"] > 0].to_dict("records")
        if records:
            title = capitalize_first(describe_error(records[0]))
            tables.append(_RateTable(title, list(map(_format_rate_row, records))))
    return tables


def _format_rate_row(record: Mapping[Any, Any]) -> list[str]:
    group = "All rows" if record["by"] == "all" else f"{record['by']} = {record['group']}"
    verdict = "higher" if record["low"] > 0 else "lower" if record["high"] < 0 else "unclear"
    if record["old"] == record["new"]:
        verdict = "equal"
    return [group, f"{record['rows']:,}", *format_old_and_new(record), verdict]
