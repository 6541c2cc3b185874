"""The method, its limits, a glossary, how the input was read, and provenance."""

from collections.abc import Iterator
from datetime import UTC, datetime

import pandas as pd

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.report.blocks import (
    Attachment,
    Block,
    Bullets,
    Definitions,
    Section,
    Table,
    Text,
)
from modeltradeoff.report.model_table import describe_thresholds
from modeltradeoff.report.wording import (
    format_count,
    format_list,
    format_target_name,
    format_tolerance,
)
from modeltradeoff.views.axes import capitalize_first, is_percentage

_MAX_LISTED_COLUMNS = 24


def build_method_section(
    tradeoff: Tradeoff, *, show_rows: bool = False, command: str | None = None
) -> Section:
    """Return a page's last section. `command` is what the user ran."""
    blocks = [
        Bullets(list(_describe_method(tradeoff))),
        Section("Limits", [Bullets(list(_describe_limits(tradeoff)))]),
        Section("Glossary", [Definitions(_build_glossary(tradeoff))], folded=True),
        _build_input_section(tradeoff.data),
        Section("Provenance", [_build_provenance(tradeoff.data, show_rows, command)]),
    ]
    return Section("Method and provenance", list(filter(None, blocks)))


def describe_roles(data: ComparisonData) -> dict[str, str]:
    """Return the input's columns, as a list in words, by their role and the reason for it."""
    # A one-hot column's name is a category level, which few rows may have.
    family_names = {"feature": data.test.schema.names, "group": list(data.test.groups.columns)}
    descriptions = {}
    for role, role_rows in data.roles.groupby("role", sort=False):
        columns_by_reason = role_rows.groupby("reason", sort=False)["column"].agg(list).to_dict()
        if names := family_names.get(str(role)):
            columns_by_reason = {", ".join(filter(None, map(str, columns_by_reason))): names}
        for reason, columns in columns_by_reason.items():
            heading = f"{role} ({reason})" if reason else str(role)
            descriptions[heading] = format_list(columns, _MAX_LISTED_COLUMNS)
    return descriptions


def _describe_method(tradeoff: Tradeoff) -> Iterator[str]:
    data = tradeoff.data
    test = data.test
    metric = tradeoff.metric
    if tradeoff.has_labels:
        rows = f"the {format_count(len(test), 'test row')}"
        if data.out_of_fold is not None:
            rows = f"cross-validated predictions for {len(data.out_of_fold):,} training rows"
        origin = ", the default for such data" if tradeoff.options.metric == "auto" else ""
        yield (
            f"Models are judged by {metric.title}{origin}, on {rows}. Statuses come from comparing "
            "models on the same rows, so two models can be told apart although their own intervals "
            "overlap."
        )
        yield (
            "The order of preference: never a model that is shown to be worse; keep the model in "
            "use unless another is shown to be better; among tied models, an interpretable one; "
            f"then the best {metric.title}."
        )
    if tradeoff.rivals:
        role = "the model in use"
        if tradeoff.options.reference is None:
            role = "the best model" if tradeoff.has_labels else "the most typical model"
        yield f"{tradeoff.reference}, {role}, is compared with {format_list(tradeoff.rivals)}."
    if test.is_regression:
        yield (
            f"Two predictions of {format_target_name(test)} count as different answers if they are "
            f"{format_tolerance(test)} or more apart."
        )
    if thresholds := describe_thresholds(tradeoff):
        yield thresholds
    if test.sample_weight is not None:
        yield "Metrics, shares and rates use the sampling weights. Counts of rows do not."
    if test.entity_ids is not None:
        yield "The rows of one entity stay together in every split, interval and test."


def _describe_limits(tradeoff: Tradeoff) -> Iterator[str]:
    test = tradeoff.data.test
    yield (
        "The results hold for rows like these, and only if no model was fitted or tuned on the "
        "test rows. The intervals do not cover training the models again."
    )
    if test.entity_ids is None:
        yield "Rows are taken as independent. If a person has several, intervals are too narrow."
    if tradeoff.has_labels:
        yield "Errors are measured against recorded labels, which can be wrong or biased."
    yield (
        "Rules and segments describe where models differ, and not why. Finding none does not show "
        "that there is none."
    )
    if tradeoff.has_groups:
        yield (
            "Each group's interval stands alone, so among many groups a few changes look clear by "
            "chance. An impact ratio does not say whether a difference is justified."
        )


def _build_glossary(tradeoff: Tradeoff) -> dict[str, list[str]]:
    metric = tradeoff.metric
    terms = {}
    if tradeoff.has_labels:
        terms = {
            capitalize_first(metric.title): metric.description,
            "Baseline": "The best prediction that is the same for every row.",
            "Margin": "How far behind the best a model may be and still count as tied: here "
            f"{metric.format_difference(tradeoff.margin)}.",
            "Point": "One percentage point: 81% is 1 point above 80%.",
            "Segment": "Rows, described by a few conditions, on which one model is worse.",
        }
        if not is_percentage(metric):
            del terms["Point"]
    terms |= {
        "95% interval": "The range of values that the data is consistent with. A claim is “shown” "
        "or “clear” if it holds over the whole interval.",
        "Held-out rows": "Rows kept out of a search, so that they can test what it found.",
        "Interpretable": "Marked by the report's author as a model that a person can read.",
    }
    if tradeoff.data.out_of_fold is not None:
        terms["Cross-validation"] = "Predicting each training row with a model fitted without it."
    if tradeoff.data.test.entity_ids is not None:
        terms["Entity"] = "A person or thing that can have several rows."
    if tradeoff.has_groups:
        terms["Impact ratio"] = (
            "How often a group gets a prediction, divided by how often the group that gets it most "
            "does. 1 means equally often."
        )
    return {term: [terms[term]] for term in sorted(terms, key=str.casefold)}


def _build_input_section(data: ComparisonData) -> Section | None:
    blocks: list[Block] = []
    if len(data.roles):
        table = pd.DataFrame(describe_roles(data).items(), columns=["Role", "Columns"])
        blocks += [Table(table), Attachment(data.roles, "roles")]
    blocks += [Text(note, "note") for note in data.notes]
    return Section("How the input was read", blocks) if blocks else None


def _build_provenance(data: ComparisonData, show_rows: bool, command: str | None) -> Definitions:
    entries = {"Date": [f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC"]}
    if data.input_hashes:
        entries["Input"] = [
            f"{name}, SHA-256 {digest}" for name, digest in data.input_hashes.items()
        ]
    if command:
        entries["Command"] = [command]
    entries["Privacy"] = [
        "This page shows individual rows."
        if show_rows
        else f"This page holds aggregates only: no row, no id, and no group of under "
        f"{MIN_GROUP_ROWS} rows."
    ]
    return Definitions(entries)
