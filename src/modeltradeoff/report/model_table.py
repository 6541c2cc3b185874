"""The one table of the models, beside the baseline and the class balance."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import pandas as pd

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.analysis.overview import (
    compute_requested_selection_rates,
    compute_target_mean,
    count_positive_predictions,
    get_model_overview,
)
from modeltradeoff.analysis.performance import BASELINE, compute_class_balance
from modeltradeoff.analysis.ties import Baseline
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.decision import Threshold
from modeltradeoff.metrics.base import Metric, format_number
from modeltradeoff.report.blocks import Table
from modeltradeoff.report.wording import (
    format_count,
    format_disagreement_verb,
    format_gap_interval,
    format_list,
    format_model_name,
    format_ordinal,
    format_percent,
    format_range,
    format_target_name,
)
from modeltradeoff.views.axes import capitalize_first

# Of the true positives' number. Fewer positive answers than this are no usable decision.
_MIN_PREDICTED_FRACTION = 0.1
_MIN_SELECTION_RATIO = 0.97


def build_model_table(tradeoff: Tradeoff) -> Table:
    """Return each model's name, metric, status and disagreement with the pick, and the baseline.

    The frame's index, which is not shown, holds the models' names and then `BASELINE`.
    """
    overview = get_model_overview(tradeoff)
    records = [
        _format_model_row(tradeoff, str(model), record)
        for model, record in overview.to_dict("index").items()
    ]
    row_styles: dict[int, Literal["highlight", "muted"]] = {
        list(overview.index).index(tradeoff.choice.model): "highlight"
    }
    index = list(overview.index)
    if tradeoff.ties.baseline is not None:
        index.append(BASELINE)
        row_styles[len(records)] = "muted"
        records.append(_format_baseline_row(tradeoff, tradeoff.ties.baseline))
    frame = pd.DataFrame(records, index).fillna("")
    caption = " ".join(_write_caption(tradeoff))
    return Table(frame, caption, max_rows=len(frame), row_styles=row_styles)


def describe_test_ranking(tradeoff: Tradeoff) -> Iterator[str]:
    """Yield how the test rows disagree with the cross-validation that chose the models."""
    test_ties = tradeoff.test_ties
    best = tradeoff.best
    pick = tradeoff.choice.model
    if tradeoff.data.out_of_fold is None or not tradeoff.has_labels:
        return
    gap = test_ties.get_gap(best, test_ties.best)
    if gap.value > 0:
        rank = format_ordinal(list(test_ties.table.index).index(best) + 1)
        yield (
            f"{best} is first in cross-validation, but {rank} on the test rows, where it is "
            f"{format_gap_interval(tradeoff.metric, gap, f' than {test_ties.best}')}."
        )
        yield "That is more than chance explains." if gap.low > 0 else "That could be chance."
        yield "The choice rests on cross-validation, so that the test rows only check it."
    if test_ties.table.loc[pick, "status"] == "worse":
        yield f"The test rows do not bear the pick out: on them, {pick} is beyond the margin."


def describe_thresholds(tradeoff: Tradeoff) -> str:
    """Return the sentence on how scores become answers, or "" if no model has a threshold."""
    test = tradeoff.data.test
    thresholds = {
        model: f"{response.decision.value:,.4g}"
        for model, response in test.responses.items()
        if isinstance(response.decision, Threshold)
    }
    if not thresholds:
        return ""
    values = format_list(f"{value} for {model}" for model, value in thresholds.items())
    if len(distinct_values := set(thresholds.values())) == 1:
        values = distinct_values.pop()
    return f"The answer is “{test.class_names[-1]}” where the score is at least {values}."


def describe_unused_threshold(tradeoff: Tradeoff) -> str:
    """Return a warning if the default threshold leaves the pick with almost no positive answer."""
    test = tradeoff.data.test
    pick = tradeoff.choice.model
    decision = test[pick].decision
    if not isinstance(decision, Threshold) or decision.source != "default" or test.y_true is None:
        return ""
    predicted_count = count_positive_predictions(test, pick)
    if predicted_count >= _MIN_PREDICTED_FRACTION * compute_class_balance(test)["rows"].iloc[-1]:
        return ""
    rows = f"only {format_count(predicted_count, 'row')}" if predicted_count else "no row"
    return (
        f"At the default threshold of {decision.value:g}, {pick} answers “{test.class_names[-1]}” "
        f"for {rows}, so the figures on answers and groups "
        "say little. Give the threshold or the selection rate that will be used."
    )


def describe_unequal_selection(tradeoff: Tradeoff) -> str:
    """Return a warning if tied scores keep the models from sharing the requested selection rate."""
    rates = compute_requested_selection_rates(tradeoff.data.selection_set)
    if not rates or min(rates.values()) >= _MIN_SELECTION_RATIO * max(rates.values()):
        return ""
    lowest, *_, highest = sorted(rates, key=rates.__getitem__)
    return (
        f"Tied scores keep the models from selecting the same share of rows: {highest} selects "
        f"{rates[highest]:.1%} and {lowest} {rates[lowest]:.1%}. A difference in "
        f"{tradeoff.metric.title} can come from that alone."
    )


def _list_metric_headings(tradeoff: Tradeoff) -> dict[str, str]:
    """Return the heading of each column of the metric, by its prefix in the overview."""
    title = capitalize_first(tradeoff.metric.title)
    if not tradeoff.has_labels:
        return {}
    if tradeoff.data.out_of_fold is None:
        return {"": f"{title} (95% interval)"}
    return {"": f"{title}, cross-validated", "test_": f"{title}, test rows"}


def _format_model_row(tradeoff: Tradeoff, model: str, record: Mapping[Any, Any]) -> dict[str, str]:
    roles = {
        "pick": model == tradeoff.choice.model,
        "in use": model == tradeoff.options.reference,
        "interpretable": model in tradeoff.data.interpretable,
        "constant": model in tradeoff.ties.constant_models,
    }
    name = format_model_name(tradeoff.data, model)
    if tags := [role for role, has_role in roles.items() if has_role]:
        name += f" [{', '.join(tags)}]"
    row = {"Model": name}
    for prefix, heading in _list_metric_headings(tradeoff).items():
        values = (record[prefix + column] for column in ("value", "low", "high"))
        row[heading] = _format_interval(tradeoff.metric, *values)
    if "mean_absolute_error" in record:
        row["Off by, on average"] = format_number(record["mean_absolute_error"])
    if tradeoff.has_labels:
        row["Status"] = record["status"]
        # A bare "undecided" would contradict a sentence that the best model is shown to be better.
        if record["status"] == "undecided" and tradeoff.ties.get_gap(model, tradeoff.best).low > 0:
            row["Status"] = "undecided, but behind"
    is_pick = model == tradeoff.choice.model
    row["Differs from the pick"] = "" if is_pick else format_percent(record["disagreement"])
    return row


def _format_interval(metric: Metric, value: float, low: float, high: float) -> str:
    value_text, low_text, high_text = map(metric.format_value, (value, low, high))
    # A dash is shorter, but would be misread beside a minus sign or between words.
    has_dash = low >= 0 and " " not in high_text
    limits = f"{low_text}–{high_text}" if has_dash else format_range(low_text, high_text)
    return f"{value_text} ({limits})"


def _format_baseline_row(tradeoff: Tradeoff, baseline: Baseline) -> dict[str, str]:
    if baseline.prediction is None:
        prediction = "one score for all rows"
    elif isinstance(baseline.prediction, str):
        prediction = f"always “{baseline.prediction}”"
    else:
        prediction = f"always {format_number(baseline.prediction)}"
    row = {"Model": f"Baseline: {prediction}"}
    baselines = {"": baseline, "test_": tradeoff.test_ties.baseline}
    for prefix, heading in _list_metric_headings(tradeoff).items():
        if (result := baselines[prefix]) is not None:
            row[heading] = tradeoff.metric.format_value(result.value)
    row["Status"] = "beaten" if baseline.is_beaten else "not beaten"
    return row


def _write_caption(tradeoff: Tradeoff) -> Iterator[str]:
    test = tradeoff.data.test
    metric = tradeoff.metric
    if tradeoff.has_labels:
        direction = "Higher" if metric.greater_is_better else "Lower"
        yield (
            f"{direction} {metric.title} is better. Tied: shown to be within "
            f"{metric.format_difference(tradeoff.margin)} of the best. Worse: shown to be further "
            "behind. Undecided: it could be within that margin or beyond it."
        )
        if test.is_regression:
            target = format_target_name(test)
            yield f"Amounts are in the units of {target}, and squared errors in their square."
        if tradeoff.data.out_of_fold is not None:
            yield "The status is from cross-validation. In brackets are 95% intervals."
    yield (
        "The last column is the share of test rows on which that model and the pick "
        f"{format_disagreement_verb(test)}."
    )
    if thresholds := describe_thresholds(tradeoff):
        yield thresholds


def describe_target(tradeoff: Tradeoff) -> str:
    """Return the class balance of the test rows or, in regression, their mean true value."""
    test = tradeoff.data.test
    if test.is_regression:
        mean = format_number(compute_target_mean(test))
        return f"The mean of {format_target_name(test)} in the test rows is {mean}."
    shares = [
        f"“{record['class']}” {format_percent(record['share'])}"
        if record["rows"] >= MIN_GROUP_ROWS
        else f"“{record['class']}” under {MIN_GROUP_ROWS} rows"
        for record in compute_class_balance(test).to_dict("records")
    ]
    return f"The true classes of the test rows: {format_list(shares)}."
