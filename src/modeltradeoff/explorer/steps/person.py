"""Step 4: one row's answers, what they rest on, and what would change them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from modeltradeoff.analysis.cases import merge_constraints
from modeltradeoff.analysis.cohorts import CohortSpec, get_row_scores
from modeltradeoff.analysis.histograms import compute_excess_divergence
from modeltradeoff.analysis.what_if import choose_rival_targets, find_changes_to_targets
from modeltradeoff.data.decision import Threshold
from modeltradeoff.data.response import Response
from modeltradeoff.errors import InputError
from modeltradeoff.explorer.address import Address
from modeltradeoff.explorer.charts.histograms import (
    MAX_PANELS,
    SIDE_COLORS,
    Panel,
    draw_histograms,
    select_changes,
)
from modeltradeoff.explorer.editing import Field, build_edited_row, resolve_fields, resolve_row
from modeltradeoff.explorer.formatting import (
    describe_score,
    format_amount,
    format_cell,
    format_feature_value,
    get_amount_name,
)
from modeltradeoff.explorer.page import Page
from modeltradeoff.individuals.constraints import Constraints
from modeltradeoff.plots.theme import GRAY, INK
from modeltradeoff.report.cases import describe_changes
from modeltradeoff.views.axes import capitalize_first


@dataclass(frozen=True, eq=False)
class _Explanation:
    """A model's key features, and the changes that would take it to the class called `target`."""

    key_features: tuple[str, ...] | None
    target: str
    changes: pd.DataFrame

    @property
    def phrase(self) -> str:
        return "".join(describe_changes(self.changes))


@dataclass(frozen=True, eq=False)
class _Card:
    model: str
    answer: str
    score: str
    is_searched: bool
    explanation: _Explanation | None


def build_person_step(page: Page) -> dict[str, Any]:
    """Return the values that person.html shows. For an unknown id, `cards` is empty."""
    with page.report_errors():
        return _build_person(page, *resolve_row(page))
    return {"cards": [], "namesakes": [], "neighbors": _link_neighbors(page, -1)}


def _build_person(page: Page, row_index: int, namesake_indices: np.ndarray) -> dict[str, Any]:
    test = page.test
    fields = resolve_fields(page, row_index)
    is_edited = any(field.is_edited for field in fields)
    responses = {model: test[model].take_rows(np.array([row_index])) for model in page.pair}
    if is_edited:
        row = build_edited_row(page, fields)
        responses = {model: _predict_row(page, model, row) for model in page.pair}
    cards = []
    for model, rival in (page.pair, page.pair[::-1]):
        response = responses[model]
        is_searched = page.is_fitted(model) and len(test.classes) > 1
        labels = (int(response.labels[0]), int(responses[rival].labels[0]))
        card = _Card(
            model=model,
            answer=_describe_answer(page, response, None if is_edited else row_index),
            score=_describe_response(page, response),
            is_searched=is_searched,
            explanation=_explain_row(page, model, fields, labels) if is_searched else None,
        )
        cards.append(card)
    return {
        "cards": cards,
        "truth": _describe_truth(page, row_index),
        "fields": fields,
        "groups": [
            f"{name} = {format_cell(values.iloc[row_index])}"
            for name, values in test.groups.items()
            if name not in test.schema.names
        ],
        "namesakes": namesake_indices,
        "neighbors": _link_neighbors(page, row_index),
        "chart": _draw_chart(page, fields, cards) if fields else None,
    }


def _predict_row(page: Page, model: str, row: pd.DataFrame) -> Response:
    estimator = page.tradeoff.data.get_estimator(model)
    try:
        return estimator.predict_response(row)
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"{model} cannot predict the edited row ({error}); go back") from error


def _explain_row(
    page: Page, model: str, fields: list[Field], labels: tuple[int, int]
) -> _Explanation | None:
    """Return the explanation, or None while pending. `labels` are the model's and its rival's."""
    locked = tuple(field.name for field in fields if field.is_locked)

    def search_row() -> _Explanation:
        explainer = page.workspace.get_explainer(page.settings.thresholds, model)
        row = build_edited_row(page, fields)
        own_labels, rival_labels = np.array(labels)[:, None]
        targets = choose_rival_targets(explainer, row, own_labels, rival_labels)
        constraints = merge_constraints(page.tradeoff.data, Constraints(locked=locked))
        arguments = explainer, row, own_labels, targets, constraints
        changes = find_changes_to_targets(*arguments)
        if changes.empty:
            # ViCE moves by at most five whole bins, so it can miss a distant or narrow target.
            changes = find_changes_to_targets(*arguments, dice_count=1)
        return _Explanation(
            key_features=explainer.key_features(row)["features"].iloc[0],
            target=page.test.class_names[targets[0]],
            changes=changes,
        )

    values = np.array([field.value for field in fields]).tobytes()
    return page.run_search(("explanation", model, values, labels, locked), search_row)


def _describe_answer(page: Page, response: Response, row_index: int | None) -> str:
    """Return the rest of a sentence about a model. `row_index` is None for an edited row."""
    test = page.test
    name = test.class_names[response.labels[0]]
    answer = f"says “{name}”"
    if test.is_regression:
        answer = f"predicts {format_amount(response.values[0])}"
    if row_index is None:
        return f"{answer} for the edited row."
    if test.y_true is None:
        return f"{answer}."
    if test.is_regression:
        error = response.values[0] - test.y_true[row_index]
        direction = f"{format_amount(abs(error))} too {'high' if error > 0 else 'low'}"
        return f"{answer}, which is {direction if error else 'exact'}."
    is_right = response.labels[0] == test.y_true[row_index]
    return f"{answer}, which is {'right' if is_right else 'wrong'}."


def _describe_response(page: Page, response: Response) -> str:
    test = page.test
    if test.is_regression:
        band = test.class_names[response.labels[0]]
        return f"That {get_amount_name(test)} is in the band “{band}”." if test.cuts else ""
    if not response.has_scores:
        return ""
    score = format_amount(get_row_scores(response)[0])
    sentence = f"{capitalize_first(describe_score(test, response))}: {score}"
    if isinstance(response.decision, Threshold):
        sentence += f", against a threshold of {format_amount(response.decision.value)}"
    return f"{sentence}."


def _describe_truth(page: Page, row_index: int) -> str:
    test = page.test
    sentences = []
    if test.y_true is None:
        sentences.append("The true answer is not known.")
    elif test.is_regression:
        sentences.append(f"True {get_amount_name(test)}: {format_amount(test.y_true[row_index])}.")
    else:
        sentences.append(f"The true answer is “{test.class_names[test.y_true[row_index]]}”.")
    if test.cuts:
        sentences.append(f"Bands: {', '.join(test.class_names)}.")
    return " ".join(sentences)


def _link_neighbors(page: Page, row_index: int) -> dict[str, Address | None]:
    """Return the addresses of the contested rows before and after this one."""
    contested_rows = page.get_cohort(CohortSpec("differ", page.pair)).row_indices
    previous_index = np.searchsorted(contested_rows, row_index) - 1
    next_index = np.searchsorted(contested_rows, row_index, side="right")
    return {
        name: page.make_row_link(contested_rows[i]) if 0 <= i < len(contested_rows) else None
        for name, i in (("Previous", previous_index), ("Next", next_index))
    }


def _draw_chart(page: Page, fields: Sequence[Field], cards: Sequence[_Card]) -> Markup:
    test = page.test
    density = CohortSpec("all")
    density_name = "all rows"
    for index, name in enumerate(test.class_names):
        if page.address["density"] == str(index):
            density = CohortSpec("class", () if test.y_true is not None else (page.a,), (index,))
            source = "the truth is" if test.y_true is not None else f"{page.a} says"
            density_name = f"the rows where {source} “{name}”"
    cohort = page.get_cohort(density)
    first_class = page.get_cohort(CohortSpec("class", (page.a,), (0,)))
    all_rows = page.get_cohort(CohortSpec("all"))
    ranked_panels = []
    for index, field in enumerate(fields):
        binned = field.binned
        captions = []
        changes = []
        for card, color in zip(cards, SIDE_COLORS, strict=True):
            explanation = card.explanation
            changes.append(select_changes(explanation and explanation.changes, binned))
            if explanation and field.name in (explanation.key_features or ()):
                captions.append((color, f"★ a key feature for {card.model}"))
        title = f"{field.name} = {format_feature_value(binned.feature, field.value)}"
        title += " (edited)" if field.is_edited else ""
        panel = Panel(binned, title, captions, [cohort.get_counts(index)], [field.value], changes)
        is_marked = field.is_edited or bool(captions) or any(map(len, changes))
        counts = first_class.get_counts(index)
        divergence = compute_excess_divergence(counts, all_rows.get_counts(index) - counts)
        ranked_panels.append((not is_marked, -divergence, index, panel))
    legend = [("●", INK, "this row"), ("■", GRAY, f"share of {density_name}")]
    for card, color in zip(cards, SIDE_COLORS, strict=True):
        if card.is_searched:
            legend.append(("↑", color, f"to change {card.model}'s answer"))
    panels = [panel for *_, panel in sorted(ranked_panels)[:MAX_PANELS]]
    return draw_histograms("This row among the others", panels, legend, column_count=3)
