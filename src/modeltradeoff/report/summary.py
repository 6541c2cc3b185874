"""The first screen of a report: the recommendation and the table of models."""

from collections.abc import Iterator

from modeltradeoff.analysis.overview import count_entities
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.report.blocks import (
    Attachment,
    Block,
    Bullets,
    Chart,
    Definitions,
    Section,
    Text,
)
from modeltradeoff.report.model_table import (
    build_model_table,
    describe_target,
    describe_test_ranking,
    describe_unequal_selection,
    describe_unused_threshold,
)
from modeltradeoff.report.recommendation import (
    describe_reasons,
    describe_recommendation,
    describe_runner_up,
)
from modeltradeoff.report.substitute import build_substitute_section
from modeltradeoff.report.wording import (
    describe_full_agreement,
    format_count,
    format_disagreement_verb,
    format_percent,
)
from modeltradeoff.views.performance import build_ties_view


def build_summary_section(tradeoff: Tradeoff, *, has_details: bool = False) -> Section:
    """Return which model to pick, why, the runner-up, who loses, and the table of models.

    `has_details` adds the folded parts of a page: a substitute's rules and the figure of the ties.
    """
    report = describe_recommendation(tradeoff)
    entries = {
        "Why": [" ".join(describe_reasons(tradeoff))],
        "Runner-up": [describe_runner_up(tradeoff)],
        "Who loses": report.who_loses,
    }
    is_clear = report.is_decided and report.model not in tradeoff.choice.rejected_models
    blocks: list[Block] = [
        Text(report.headline, "lead" if is_clear else "warning"),
        Definitions({term: texts for term, texts in entries.items() if any(texts)}),
    ]
    cautions = describe_unused_threshold(tradeoff), describe_unequal_selection(tradeoff)
    blocks += [Text(caution, "caution") for caution in cautions if caution]
    if tradeoff.has_labels:
        blocks.append(Text(describe_target(tradeoff), "note"))
    blocks.append(build_model_table(tradeoff))
    for sentences in (describe_test_ranking(tradeoff), describe_multiplicity(tradeoff)):
        if paragraph := " ".join(sentences):
            blocks.append(Text(paragraph))
    if report.what_would_change:
        blocks.append(Section("What would change this", [Bullets(report.what_would_change)]))
    if substitute_section := build_substitute_section(tradeoff, show_rules=has_details):
        blocks.append(substitute_section)
    if has_details:
        view = build_ties_view(tradeoff)
        blocks.append(Attachment(view.table, "ties"))
        if tradeoff.has_labels:
            title = "The evidence for each model's status"
            blocks.append(Section(title, [Chart(view)], folded=True))
    return Section("Recommendation", blocks)


def build_ties_section(tradeoff: Tradeoff) -> Section:
    """Return the table of models alone, which needs no search unless a reference is named."""
    return Section("", [Text(f"{describe_scope(tradeoff)}."), build_model_table(tradeoff)])


def format_ties(tradeoff: Tradeoff) -> str:
    """Return the table of models as text that fits a terminal."""
    return repr(build_ties_section(tradeoff))


def describe_scope(tradeoff: Tradeoff) -> str:
    """Return the numbers of models, rows and features as a phrase."""
    test = tradeoff.data.test
    rows = format_count(len(test), "test row")
    if entity_count := count_entities(test):
        rows += f" of {entity_count:,} {'entity' if entity_count == 1 else 'entities'}"
    models = format_count(len(test.models), "model")
    return f"{models}, {rows}, {format_count(len(test.schema), 'feature')}"


def describe_multiplicity(tradeoff: Tradeoff) -> Iterator[str]:
    """Yield how often the models that are not shown to be worse contradict the reference."""
    result = tradeoff.multiplicity
    if not result.models:
        return
    reference = tradeoff.reference
    verb = format_disagreement_verb(tradeoff.data.test)
    count = len(result.models)
    adjective = " close" if tradeoff.has_labels else ""
    others = result.models[0] if count == 1 else f"the {count} other{adjective} models"
    if not result.ambiguity:
        yield f"{describe_full_agreement(tradeoff.data.test, reference, others)}."
        return
    share = format_percent(result.ambiguity)
    if count == 1:
        yield f"On {share} of test rows, {reference} and {others} {verb}."
        return
    yield f"On {share} of test rows, {reference} and at least one of {others} {verb}."
    yield f"For any single one of them it is at most {format_percent(result.discrepancy)}."
    if not tradeoff.has_labels:
        return
    yield "A close model is one whose status is best, tied or undecided."
    if not result.tied_models:
        yield "None of these is shown to be tied."
    elif result.tied_models != result.models:
        yield f"Without the undecided ones it is {format_percent(result.tied_ambiguity)}."
