"""Where each model is worse, and where the models differ."""

from collections.abc import Iterator, Mapping
from math import isfinite
from typing import Any

import pandas as pd

from modeltradeoff.analysis.overview import get_disagreement_rate
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.report.blocks import Attachment, Block, Chart, Definitions, Section, Text
from modeltradeoff.report.changes import (
    describe_segment,
    describe_segment_loss,
    describe_segment_rows,
)
from modeltradeoff.report.wording import (
    describe_full_agreement,
    format_count,
    format_disagreement_verb,
    format_percent,
)
from modeltradeoff.views.rules import build_findings_view, build_segments_view

_MAX_LISTED_RULES = 2


def build_differences_section(tradeoff: Tradeoff) -> Section | None:
    """Return each rival's segments and rules against the reference. Only the first is unfolded."""
    if not tradeoff.rivals:
        return None
    test = tradeoff.data.test
    blocks: list[Block] = []
    if len(test.schema) or tradeoff.has_groups:
        check_rows = format_count(len(tradeoff.check_set), "held-out row")
        note = (
            f"Each description below was found on one set of rows and confirmed on {check_rows}, "
            "which played no part in the search. The counts are of those."
        )
        blocks.append(Text(note, "note"))
    for index, rival in enumerate(tradeoff.rivals):
        parts = _build_pair_blocks(tradeoff, tradeoff.reference, rival, has_charts=index == 0)
        title = f"{tradeoff.reference} and {rival}"
        if index and (count := _count_descriptions(tradeoff, rival)):
            title += f": {format_count(count, 'confirmed description')}"
        blocks.append(Section(title, parts, folded=index > 0))
    blocks.append(Attachment(tradeoff.rules, "rules"))
    if not tradeoff.has_labels:
        return Section("Where they differ", blocks)
    tables = [tradeoff.get_segments(tradeoff.reference, rival) for rival in tradeoff.rivals]
    blocks.append(Attachment(pd.concat(tables, ignore_index=True), "segments"))
    return Section("Where each is worse, and where they differ", blocks)


def describe_pair(tradeoff: Tradeoff, a: str, b: str) -> list[str]:
    """Return how often any two models differ, their main segment and their main rule."""
    sentences = [_describe_disagreement(tradeoff, a, b)]
    if not len(tradeoff.data.test.schema):
        return sentences
    if tradeoff.has_labels:
        segments = tradeoff.get_segments(a, b).head(1).to_dict("records")
        sentences += [describe_segment(tradeoff.metric, segment) for segment in segments]
    rules = tradeoff.get_rules(a, b)
    findings = rules[rules["holds"]].head(1).to_dict("records")
    return sentences + [
        f"Where {finding['rule']}: {describe_finding(tradeoff, finding)}" for finding in findings
    ]


def describe_finding(tradeoff: Tradeoff, finding: Mapping[Any, Any]) -> str:
    """Return what holds within a rule of disagreement, with the count behind each claim."""
    test = tradeoff.data.test
    a = finding["a"]
    b = finding["b"]
    if test.is_regression:
        direction = f"{a} is the {finding['a_says']} one"
    else:
        names = dict(zip(test.classes, test.class_names, strict=True))
        direction = (
            f"{a} says “{names[finding['a_says']]}” and {b} says “{names[finding['b_says']]}”"
        )
    portion = "all" if finding["matching"] == finding["differing"] else f"{finding['matching']:,}"
    weighted = "" if test.sample_weight is None else " by weight"
    sentences = [
        f"They {format_disagreement_verb(test)} on "
        f"{finding['differing']:,} of {format_count(finding['rows'], 'row')} "
        f"({format_percent(finding['differ'])}{weighted}); in {portion} of those, {direction}.",
        f"These rows hold {format_percent(finding['share'])} of all their disagreements.",
    ]
    if isinstance(finding["better"], str):
        sentences.append(f"By {tradeoff.metric.title}, {finding['better']} is better there.")
    elif tradeoff.has_labels:
        sentences.append("The data cannot tell which is better there.")
    return " ".join(sentences)


def _count_descriptions(tradeoff: Tradeoff, rival: str) -> int:
    """Count the rules and segments, so that a folded heading says whether it hides any."""
    rule_count = int(tradeoff.get_rules(tradeoff.reference, rival)["holds"].sum())
    if not tradeoff.has_labels:
        return rule_count
    return rule_count + len(tradeoff.get_segments(tradeoff.reference, rival))


def _describe_disagreement(tradeoff: Tradeoff, a: str, b: str) -> str:
    verb = format_disagreement_verb(tradeoff.data.test)
    if rate := get_disagreement_rate(tradeoff, a, b):
        return f"{a} and {b} {verb} on {format_percent(rate)} of test rows."
    test = tradeoff.data.test
    scores = "" if test.is_regression or test.is_duplicate(a, b) else ", though their scores differ"
    return f"{describe_full_agreement(test, a, b)}{scores}."


def _build_pair_blocks(tradeoff: Tradeoff, a: str, b: str, *, has_charts: bool) -> list[Block]:
    test = tradeoff.data.test
    blocks: list[Block] = [Text(_describe_disagreement(tradeoff, a, b))]
    if test.is_duplicate(a, b):
        return blocks
    if tradeoff.has_labels and (len(test.schema) or tradeoff.has_groups):
        parts = list(_build_segment_blocks(tradeoff, a, b, has_charts))
        blocks.append(Section("Where one is worse", parts))
    if not len(test.schema):
        blocks.append(
            Text("The input has no features, so rules of disagreement were not searched.")
        )
    elif get_disagreement_rate(tradeoff, a, b):
        parts = list(_build_finding_blocks(tradeoff, a, b, has_charts))
        blocks.append(Section("Where they differ" if tradeoff.has_labels else "", parts))
    return blocks


def _build_segment_blocks(tradeoff: Tradeoff, a: str, b: str, has_charts: bool) -> Iterator[Block]:
    segments = tradeoff.get_segments(a, b)
    if segments.empty:
        yield Text("No segment was confirmed in which either is worse. A small one can be missed.")
        return
    entries = {
        describe_segment_rows(row): [
            " ".join(
                [describe_segment_loss(tradeoff.metric, row), *_describe_impact(tradeoff, row)]
            )
        ]
        for row in segments.groupby("worse_model").head(_MAX_LISTED_RULES).to_dict("records")
    }
    yield Definitions(entries, is_stacked=True)
    for model, other in ((a, b), (b, a)):
        if model not in set(segments["worse_model"]):
            yield Text(f"No segment was confirmed in which {model} is worse than {other}.")
    if has_charts and len(segments) > len(entries):
        caption = "The farther to the right, the worse that model does in the segment."
        yield Chart(build_segments_view(tradeoff, a, b), caption)


def _describe_impact(tradeoff: Tradeoff, segment: Mapping[Any, Any]) -> Iterator[str]:
    metric = tradeoff.metric
    share = segment["gap_share"]
    if share > 1:
        yield "These rows account for more than the whole gap between the two."
    elif isfinite(share):
        yield f"These rows account for {format_percent(share)} of the overall gap between the two."
    if isfinite(segment["combined_value"]):
        yield (
            f"With {segment['better_model']} used there and {segment['worse_model']} elsewhere, "
            f"the {metric.title} on all held-out rows would go from "
            f"{metric.format_value(segment['overall_value'])} to "
            f"{metric.format_value(segment['combined_value'])}."
        )


def _build_finding_blocks(tradeoff: Tradeoff, a: str, b: str, has_charts: bool) -> Iterator[Block]:
    view = build_findings_view(tradeoff, a, b)
    findings = view.table.to_dict("records")
    if not findings:
        yield Text("The search confirmed no short rule that says where they differ.")
        return
    entries: dict[str, list[str]] = {}
    for row in findings[:_MAX_LISTED_RULES]:
        entries.setdefault(f"Where {row['rule']}", []).append(describe_finding(tradeoff, row))
    yield Definitions(entries, is_stacked=True)
    if has_charts and len(findings) > _MAX_LISTED_RULES:
        yield Chart(view)
    elif len(findings) > _MAX_LISTED_RULES:
        note = f"These are the first {_MAX_LISTED_RULES} of {len(findings)} confirmed rules."
        yield Text(note, "note")
