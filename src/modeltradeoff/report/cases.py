"""Contested rows in words. These sections show individual rows."""

from collections.abc import Hashable, Iterator

import numpy as np
import pandas as pd

from modeltradeoff.analysis import cases
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.individuals.constraints import Constraints
from modeltradeoff.metrics.base import format_number
from modeltradeoff.report.blocks import Block, Chart, Rules, Section, Table, Text
from modeltradeoff.report.wording import format_count, format_list, format_percent
from modeltradeoff.views import cases as case_views

_ANSWERS_CAPTION = (
    "Key features are those that keep a model's answer. ViCE and DiCE are two searches for small "
    "changes that would alter it."
)


def build_cases_section(
    tradeoff: Tradeoff, count: int, constraints: Constraints | None = None
) -> Section:
    """Return worked cases of the reference and its first rival, then the picture over many rows."""
    result = tradeoff.get_cases(count, constraints)
    test = tradeoff.data.test
    note = (
        "A counterfactual is a change to a row that would alter a model's answer. It shows how "
        "the model behaves, and not what causes the outcome."
    )
    if result.locked:
        note += f" These may not change: {format_list(result.locked)}."
    blocks: list[Block] = [Text(note, "note")]
    for number, case in enumerate(result.cases, 1):
        blocks.append(build_case_section(test, case, f"case_{number}"))
    if result.dependence is None:
        model = result.models[0]
        blocks.append(
            Text(f"No row is contested, so this shows what would change {model}'s answers.")
        )
    else:
        blocks.append(_build_overall_section(tradeoff, result))
    if result.advice:
        blocks.append(_build_advice_section(test, result.advice))
    if result.cohort:
        blocks.append(_build_cohort_section(test, result, result.cohort))
    return Section("Contested cases", blocks)


def build_row_section(
    tradeoff: Tradeoff, row: Hashable, a: str, b: str, constraints: Constraints
) -> Section:
    """Return the case of the test row that has this index label."""
    return build_case_section(tradeoff.data.test, tradeoff.get_case(row, a, b, constraints))


def build_case_section(predictions: PredictionSet, case: cases.Case, name: str = "") -> Section:
    """Return one row's section. With a `name`, its tables get files whose names start with it."""
    records = [
        (explanation.model, *record)
        for explanation in case.explanations
        for record in _list_answers(predictions, explanation)
    ]
    blocks = [
        Text(_describe_case(predictions, case)),
        Chart(
            case_views.build_attributions_view(predictions, case),
            name=name and f"{name}_attributions",
        ),
        Table(
            pd.DataFrame(records, columns=["model", "method", "answer"]),
            _ANSWERS_CAPTION,
            name=name and f"{name}_counterfactuals",
        ),
    ]
    return Section(f"Row {predictions.features.index[case.row_index]}", blocks)


def describe_changes(changes: pd.DataFrame) -> list[str]:
    """Return a phrase for each counterfactual in a table of `Counterfactuals.changes`."""
    return [
        ", ".join(f"{change.feature} {change.old} → {change.new}" for change in rows.itertuples())
        for _, rows in changes.groupby("counterfactual")
    ]


def _describe_case(predictions: PredictionSet, case: cases.Case) -> str:
    names = predictions.class_names
    answers = [
        f"{explanation.model} predicts “{names[explanation.label]}” "
        f"({format_number(explanation.score, 3 if predictions.is_regression else 2)})"
        for explanation in case.explanations
    ]
    score = case_views.describe_score(predictions, case.class_index)
    sentences = [f"{format_list(answers)}; in brackets is the {score}."]
    if predictions.y_true is not None:
        y_true = predictions.y_true[case.row_index]
        if predictions.is_regression:
            sentences.append(f"The true value is {format_number(y_true)}.")
        else:
            sentences.append(f"The true class is “{names[y_true]}”.")
    shap_values = case.attributions[case.attributions["method"] == "SHAP"]
    top = shap_values.loc[shap_values["difference"].abs().idxmax()]
    sentences.append(
        f"By SHAP, which splits a score among the features, they differ most over "
        f"{top['feature']} = {top['value']}."
    )
    return " ".join(sentences)


def _list_answers(
    predictions: PredictionSet, explanation: cases.Explanation
) -> Iterator[tuple[str, str]]:
    if explanation.key_features is None:
        yield "key features", "none found"
    else:
        yield "key features", ", ".join(explanation.key_features) or "none needed"
    goal = f"to reach “{predictions.class_names[explanation.target]}”"
    for method in ("ViCE", "DiCE"):
        changes = explanation.changes[explanation.changes["method"] == method]
        for phrase in describe_changes(changes) or ["none found"]:
            yield method, f"{goal}: {phrase}"
    if explanation.measures["validity"]:
        measures = explanation.measures.dropna().items()
        yield "DiCE's measures", ", ".join(f"{name} {value:.2f}" for name, value in measures)


def _build_overall_section(tradeoff: Tradeoff, result: cases.Cases) -> Section:
    view = case_views.wrap_dependence_table(tradeoff.data.test, result.dependence)
    blocks: list[Block] = [Chart(view, name="partial_dependence")]
    if not tradeoff.data.test.is_regression:
        for model in result.models:
            tree = tradeoff.get_surrogate(model)
            fidelity = format_percent(tree.fidelity)
            title = f"A sparse tree matches {model} on {fidelity} of held-out rows"
            blocks.append(Section(title, [Rules(tree.rules)], folded=True))
    return Section("Both models overall", blocks)


def _build_advice_section(predictions: PredictionSet, advice: cases.Advice) -> Section:
    rates = advice.failure_rates
    mean_rate = rates.mask(np.eye(len(rates), dtype=bool)).stack().mean()
    sentence = (
        f"For {format_count(advice.row_count, 'row')} that {format_list(rates.index)} all predict "
        f"as “{predictions.class_names[0]}”, "
    )
    if not np.isnan(mean_rate):
        sentence += (
            "the nearest counterfactual under one model fails under another "
            f"{format_percent(mean_rate)} of the time, and "
        )
    sentence += (
        f"a counterfactual that holds under all of them was found for {advice.robust_count}."
    )
    blocks = [
        Text(sentence),
        Chart(case_views.build_advice_view(advice), name="advice"),
        Table(
            advice.changes.astype({"row": str}), "Those counterfactuals.", name="robust", max_rows=6
        ),
    ]
    return Section("Advice that holds under several close models", blocks)


def _build_cohort_section(
    predictions: PredictionSet, result: cases.Cases, cohort: cases.Cohort
) -> Section:
    rows = format_count(cohort.row_count, "row" if result.dependence is None else "contested row")
    caption = (
        f"Of {rows} that {result.models[0]} predicts as “{predictions.class_names[0]}”: in how "
        "many each feature is key, or is changed."
    )
    blocks = [
        Table(cohort.by_feature, caption, name="cohort", max_rows=12),
        Table(
            cohort.combinations, "The changes that go together.", name="combinations", max_rows=6
        ),
    ]
    return Section("Over a cohort", blocks)
