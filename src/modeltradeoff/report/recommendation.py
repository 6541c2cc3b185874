"""The recommendation in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from modeltradeoff.analysis.recommendation import Recommendation
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.report.check import describe_defects
from modeltradeoff.report.losses import describe_losses
from modeltradeoff.report.terminal import wrap_text
from modeltradeoff.report.wording import (
    format_gap_interval,
    format_list,
    format_model_name,
)

_MAX_LISTED_OPTIONS = 2
# A smaller gain in the impact ratio is no reason to reconsider the pick.
_MIN_RATIO_GAIN = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class RecommendationReport:
    """The outcome of `Comparison.recommend_model`. It prints as its sentences.

    Parameters
    ----------
    model : str
        The recommended model.
    runner_up : str or None
        The next choice. None if there is only one model.
    is_decided : bool
        Whether the data supports the pick. If not, `model` is only a default.
    headline : str
        The recommendation in one sentence.
    reasons : list of str
        Why, and how the runner-up compares.
    who_loses : list of str
        The groups and segments that do worse under the pick.
    what_would_change : list of str
        What would change the answer, and what to choose by if the data cannot decide.
    result : Recommendation
        The numbers behind the sentences.
    """

    model: str
    runner_up: str | None
    is_decided: bool
    headline: str
    reasons: list[str]
    who_loses: list[str]
    what_would_change: list[str]
    result: Recommendation

    def __repr__(self) -> str:
        lines = [wrap_text(self.headline)]
        for title, sentences in (
            ("Why", self.reasons),
            ("Who loses", self.who_loses),
            ("What would change this", self.what_would_change),
        ):
            if sentences:
                lines += ["", f"{title}:", *(wrap_text(text, prefix="- ") for text in sentences)]
        return "\n".join(lines)


def describe_recommendation(tradeoff: Tradeoff) -> RecommendationReport:
    """Return the recommendation of `tradeoff` with its sentences."""
    result = tradeoff.recommendation
    reasons = list(describe_reasons(tradeoff))
    if runner_up := describe_runner_up(tradeoff):
        reasons.append(f"The runner-up is {runner_up}")
    return RecommendationReport(
        model=result.choice.model,
        runner_up=result.choice.runner_up,
        is_decided=result.is_decided,
        headline=_write_headline(tradeoff),
        reasons=reasons,
        who_loses=list(describe_losses(tradeoff)),
        what_would_change=list(_describe_sensitivity(tradeoff)),
        result=result,
    )


def _write_headline(tradeoff: Tradeoff) -> str:
    choice = tradeoff.choice
    name = format_model_name(tradeoff.data, choice.model)
    baseline = tradeoff.ties.baseline
    if baseline is not None and not baseline.is_beaten:
        return (
            "No model is shown to beat a constant prediction, so the data supports none of them. "
            f"If one must be used, use {name}."
        )
    if choice.basis == "only_model":
        return f"{name} is the only model, so there is nothing to choose."
    if choice.basis == "no_labels":
        default = "keep" if choice.reference else "use"
        return f"Without true labels nothing shows which is best. By default, {default} {name}."
    if choice.model in choice.rejected_models:
        return (
            f"{name} is better than {choice.reference} overall, but fails the release check. "
            f"Replace {choice.reference} only if the losses below are acceptable."
        )
    if choice.basis == "reference_replaced":
        return f"Replace {choice.reference} with {name}."
    verb = "keep" if choice.basis == "reference_kept" else "pick"
    if tradeoff.recommendation.is_decided:
        return f"{verb.capitalize()} {name}."
    return f"The data cannot decide. Unless other grounds settle it, {verb} {name}."


def describe_reasons(tradeoff: Tradeoff) -> Iterator[str]:
    """Yield the sentences that say why the recommended model was chosen."""
    choice = tradeoff.choice
    model = choice.model
    ties = tradeoff.ties
    metric = tradeoff.metric
    if not tradeoff.has_labels:
        if choice.basis == "no_labels":
            yield (
                f"{model} is in use, and nothing shows that another model is better."
                if choice.reference
                else f"{model} is the most typical model: it agrees most with the others."
            )
        return
    margin = metric.format_difference(tradeoff.margin)
    source = "" if tradeoff.data.out_of_fold is None else " in cross-validation"
    value = metric.format_value(ties.table.loc[model, metric.name])
    sentence = f"The {metric.title} of {model}{source} is {value}"
    if model == ties.best:
        sentence = f"{model} has the best {metric.title}{source}, {value}"
    if ties.baseline is not None:
        sentence += (
            f", against {metric.format_value(ties.baseline.value)} for a constant prediction"
        )
    yield f"{sentence}."
    other_tied_models = [name for name in ties.tied if name != model]
    if choice.basis == "best":
        sentence = "It is shown to be better than every other model"
        if close_models := [name for name in tradeoff.close_models if name != model]:
            names = format_list(close_models, 3)
            sentence += f", though its lead over {names} may be under {margin}"
        yield f"{sentence}."
    elif choice.basis == "interpretable" and model != ties.best:
        yield (
            f"It is interpretable, and is tied with the best, {ties.best}: it is shown to be "
            f"within the margin of {margin}."
        )
    elif choice.basis == "interpretable":
        yield f"It is tied with {format_list(other_tied_models, 4)}, and is itself interpretable."
    elif choice.basis == "best_of_tied":
        yield (
            f"It is tied with {format_list(other_tied_models, 4)}: the difference is shown to be "
            f"under {margin}, so little is lost either way."
        )
    elif choice.basis == "best_estimate" and _has_equal_runner_up(tradeoff):
        yield f"{choice.runner_up} has the same {metric.title}."
    elif choice.basis == "best_estimate":
        yield "Its lead could be chance: it is not shown to be better than every other model."
    elif choice.basis == "reference_replaced":
        yield f"It is shown to be better than {choice.reference}, the model in use."
    elif choice.basis == "reference_kept":
        exception = " that passes the release check" if choice.rejected_models else ""
        yield f"It is the model in use, and no model{exception} is shown to be better."
    for name in choice.rejected_models:
        yield (
            f"{name} is better than {choice.reference} overall, but fails the release check: it is "
            "confirmed to be worse in a group or segment."
        )
        # With out-of-fold predictions the check ran on those, and the test rows' may differ.
        if tradeoff.data.out_of_fold is None:
            yield from describe_defects(tradeoff.check_candidate(name), metric)[:1]


def describe_runner_up(tradeoff: Tradeoff) -> str:
    """Return the runner-up and how it compares with the pick, or "" if there is none."""
    choice = tradeoff.choice
    if choice.runner_up is None:
        return ""
    name = format_model_name(tradeoff.data, choice.runner_up)
    if not tradeoff.has_labels:
        return f"{name}."
    gap = tradeoff.ties.get_gap(choice.runner_up, choice.model)
    return f"{name}, whose {tradeoff.metric.title} is {format_gap_interval(tradeoff.metric, gap)}."


def _has_equal_runner_up(tradeoff: Tradeoff) -> bool:
    choice = tradeoff.choice
    if choice.runner_up is None:
        return False
    return tradeoff.ties.get_gap(choice.runner_up, choice.model).value == 0


def _describe_sensitivity(tradeoff: Tradeoff) -> Iterator[str]:
    result = tradeoff.recommendation
    choice = result.choice
    if choice.runner_up is None:
        return
    if not tradeoff.has_labels:
        yield "True labels for a sample of the rows, above all the contested ones, would decide it."
    if result.required_rows:
        undecided_models = tradeoff.ties.filter_by_status("undecided")
        model = choice.model if choice.model in undecided_models else choice.runner_up
        yield (
            f"About {result.required_rows:,} labelled rows, against "
            f"{len(tradeoff.data.selection_set):,} here, would settle whether {model} is within "
            f"{tradeoff.metric.format_difference(tradeoff.margin)} of {tradeoff.best}."
        )
    if result.interpretable_margin:
        model, margin = result.interpretable_margin
        yield (
            f"With a margin of {tradeoff.metric.format_difference(margin)} or more, {model} would "
            "be tied with the best, and be preferred as interpretable."
        )
    for option in result.less_disparate.head(_MAX_LISTED_OPTIONS).itertuples():
        if option.impact_ratio >= option.pick_ratio + _MIN_RATIO_GAIN:
            yield (
                f"If equal selection rates by {option.by} matter most, consider {option.model}: "
                f"its impact ratio is {option.impact_ratio:.2f}, against "
                f"{option.pick_ratio:.2f} for {choice.model}."
            )
    if not result.is_decided or choice.basis == "best_of_tied":
        yield (
            "Among the close models, choose by what the metric does not measure: how groups are "
            "treated, how easy a model is to explain, and what it costs to run."
        )
    if tradeoff.has_labels:
        yield f"The choice is by {tradeoff.metric.title}; another metric may favour another model."
