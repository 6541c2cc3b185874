"""The interpretable substitute in words."""

from collections.abc import Iterator

from modeltradeoff.analysis.substitute import Substitute
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.report.blocks import Block, Rules, Section, Text
from modeltradeoff.report.wording import (
    format_count,
    format_gap_interval,
    format_model_name,
    format_percent,
    format_tolerance,
)


def build_substitute_section(tradeoff: Tradeoff, *, show_rules: bool) -> Section | None:
    """Return what an interpretable model would cost, unless the best model is one."""
    if tradeoff.best in tradeoff.data.interpretable:
        return None
    substitute = tradeoff.substitute
    if substitute is None:
        if tradeoff.data.interpretable:
            return None
        sentence = "No model was marked as interpretable, so none is offered as a substitute."
        return Section("", [Text(sentence, "note")])
    blocks: list[Block] = [Text(" ".join(describe_substitute(tradeoff, substitute)))]
    if show_rules and substitute.rules:
        blocks.append(Section("The tree's rules", [Rules(substitute.rules)], folded=True))
    return Section("An interpretable substitute", blocks)


def describe_substitute(tradeoff: Tradeoff, substitute: Substitute) -> Iterator[str]:
    """Yield which model the substitute is, how often it agrees, and how much worse or better."""
    model = substitute.model
    test = tradeoff.data.test
    if not substitute.is_surrogate:
        name = format_model_name(tradeoff.data, substitute.name)
        yield f"Of the models marked as interpretable, {name} comes closest to {model}."
    else:
        reason = "No model was marked as interpretable"
        if substitute.has_marked_models:
            reason = "The models marked as interpretable are constant"
        rules = format_count(len(substitute.leaves), "rule")
        yield f"{reason}, so a tree of {rules} was fitted to imitate {model}."
    agreement = f"agrees with {model}"
    if test.is_regression:
        agreement = f"is within {format_tolerance(test)} of {model}"
    rows = format_count(len(tradeoff.check_set), "held-out row")
    yield f"It {agreement} on {format_percent(substitute.fidelity)} of {rows}."
    if (cost := substitute.cost) is not None:
        metric = tradeoff.metric
        yield f"On those rows its {metric.title} is {format_gap_interval(metric, cost)}."
