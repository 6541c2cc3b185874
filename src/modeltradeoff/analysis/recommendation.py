"""Which model to pick, as a pure function of the other results."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from modeltradeoff.analysis.disparity import Disparity
from modeltradeoff.analysis.ties import Ties
from modeltradeoff.metrics.sample_size import estimate_required_rows, round_up

type Basis = Literal[
    "only_model",
    "no_labels",
    "reference_kept",
    "reference_replaced",
    "interpretable",
    "best",
    "best_of_tied",
    "best_estimate",
]


@dataclass(frozen=True)
class Choice:
    """The recommended model, and which step of the order chose it.

    Attributes
    ----------
    model : str
        The pick.
    runner_up : str or None
        The next model in the order of preference. None if there is one model.
    basis : str
        "reference_kept" or "reference_replaced" if the user named a reference, else
        "interpretable" for a readable model that is tied with the best, else "best" if it is shown
        to beat all others, "best_of_tied" if another is tied and "best_estimate" if neither.
    reference : str or None
        The user's reference.
    rejected_models : tuple of str
        The models that are better than the reference overall, but fail the release check.
    """

    model: str
    runner_up: str | None
    basis: Basis
    reference: str | None = None
    rejected_models: tuple[str, ...] = ()

    @property
    def alternative(self) -> str | None:
        """The model that losses are counted against: the replaced reference, or the runner-up."""
        return self.reference if self.basis == "reference_replaced" else self.runner_up


@dataclass(frozen=True, eq=False)
class Recommendation:
    """A choice, with who loses by it and what would change it.

    Attributes
    ----------
    choice : Choice
        The pick and the runner-up.
    is_decided : bool
        Whether the data supports the pick. If not, the pick is only a default.
    segments : DataFrame
        The confirmed segments in which the pick is worse than `choice.alternative`.
    required_rows : int or None
        If an undecided status could change the choice, about how many rows would settle it.
    interpretable_margin : tuple of (str, float) or None
        An interpretable model that a wider margin would tie with the best, and that margin.
    less_disparate : DataFrame
        By grouping, the tied model whose impact ratio is higher than the pick's: `by`, `model`,
        `impact_ratio` and `pick_ratio`.
    """

    choice: Choice
    is_decided: bool
    segments: pd.DataFrame
    required_rows: int | None
    interpretable_margin: tuple[str, float] | None
    less_disparate: pd.DataFrame


def rank_models(ties: Ties, interpretable: Collection[str]) -> list[str]:
    """Return all models in the order of preference, ignoring any reference.

    Models that are shown to be worse come last, and constant models just before them. Of the rest,
    interpretable models that are tied with the best come first. Otherwise the metric decides.
    """
    statuses = ties.table["status"]

    def get_sort_key(model: str) -> tuple[bool, bool, bool]:
        is_preferred = model in interpretable and statuses[model] in ("best", "tied")
        return statuses[model] == "worse", model in ties.constant_models, not is_preferred

    return sorted(statuses.index, key=get_sort_key)


def list_challengers(ties: Ties, interpretable: Collection[str], reference: str) -> list[str]:
    """Return the close models that are shown to be better than `reference`, preferred first."""
    if ties.pairs.empty:
        return []
    return [
        model
        for model in rank_models(ties, interpretable)
        if ties.table.loc[model, "status"] != "worse" and ties.get_gap(reference, model).low > 0
    ]


def choose_model(
    ties: Ties,
    interpretable: Collection[str] = (),
    reference: str | None = None,
    rejected_models: Collection[str] = (),
) -> Choice:
    """Apply the order of preference.

    Parameters
    ----------
    ties : Ties
        The models' statuses and gaps.
    interpretable : collection of str
        The models that a person can read.
    reference : str or None
        The model in use.
    rejected_models : collection of str
        The challengers that fail the release check against `reference`.
    """
    ranking = rank_models(ties, interpretable)
    model = ranking[0]
    basis: Basis
    if len(ranking) == 1:
        basis = "only_model"
    elif ties.pairs.empty:
        basis = "no_labels"
        model = reference or model
    elif reference is not None:
        challengers = list_challengers(ties, interpretable, reference)
        accepted = [name for name in challengers if name not in rejected_models]
        if ties.table.loc[reference, "status"] == "worse":
            model = (accepted or challengers)[0]
        else:
            model = (accepted or [reference])[0]
        basis = "reference_kept" if model == reference else "reference_replaced"
    elif model in interpretable and len(ties.tied) > 1:
        basis = "interpretable"
    elif all(ties.get_gap(other, model).low > 0 for other in ranking[1:]):
        basis = "best"
    else:
        basis = "best_of_tied" if len(ties.tied) > 1 else "best_estimate"
    runner_up = next((name for name in ranking if name != model), None)
    return Choice(model, runner_up, basis, reference, tuple(rejected_models))


def recommend_model(
    choice: Choice,
    ties: Ties,
    *,
    row_count: int,
    interpretable: Collection[str],
    segments: pd.DataFrame,
    disparity: Disparity | None,
) -> Recommendation:
    """Add to `choice` who loses by it and what would change it.

    Parameters
    ----------
    choice : Choice
        What `choose_model` gave for `ties`.
    ties : Ties
        The models' statuses and gaps, measured on `row_count` rows.
    row_count : int
        The number of rows that the models were chosen on.
    interpretable : collection of str
        The models that a person can read.
    segments : DataFrame
        The confirmed segments of the pick and `choice.alternative`.
    disparity : Disparity or None
        The disparity by the group columns, if there are any.
    """
    undecided_model = _find_undecided_model(choice, ties, interpretable)
    required_rows = None
    if undecided_model is not None:
        gap = ties.get_gap(undecided_model, ties.best)
        required_rows = estimate_required_rows(gap, ties.margin, row_count, ties.event_step)
    is_open = choice.basis == "best_estimate" or undecided_model == choice.model
    is_useless = ties.baseline is not None and not ties.baseline.is_beaten
    return Recommendation(
        choice=choice,
        is_decided=not (ties.pairs.empty or is_open or is_useless),
        segments=segments[segments["worse_model"] == choice.model] if len(segments) else segments,
        required_rows=required_rows,
        interpretable_margin=_find_interpretable_margin(choice, ties, interpretable),
        less_disparate=_find_less_disparate(choice, disparity),
    )


def _find_undecided_model(choice: Choice, ties: Ties, interpretable: Collection[str]) -> str | None:
    """Return the pick or the runner-up, if settling its status could change the choice."""
    undecided_models = ties.filter_by_status("undecided")
    if choice.model in undecided_models:
        return choice.model
    runner_up = choice.runner_up
    if runner_up is None or runner_up not in undecided_models:
        return None
    is_behind = ties.get_gap(runner_up, choice.model).low > 0
    is_preferred_if_tied = (
        runner_up in interpretable
        and choice.model not in interpretable
        and runner_up not in ties.constant_models
    )
    return runner_up if is_preferred_if_tied or not is_behind else None


def _find_interpretable_margin(
    choice: Choice, ties: Ties, interpretable: Collection[str]
) -> tuple[str, float] | None:
    if choice.model in interpretable or choice.reference is not None or ties.baseline is None:
        return None
    models = [
        model
        for model in ties.baseline.beaten_by
        if model in interpretable and model not in ties.tied
    ]
    if not models:
        return None
    upper_limits = ties.table.loc[models, "high"]
    # Rounded to the nearest, the margin that a sentence prints could fall short of the limit.
    return upper_limits.idxmin(), round_up(float(upper_limits.min()))


def _find_less_disparate(choice: Choice, disparity: Disparity | None) -> pd.DataFrame:
    columns = ["by", "model", "impact_ratio", "pick_ratio"]
    if disparity is None:
        return pd.DataFrame(columns=columns)
    summary = disparity.summary
    pick_ratios = summary[summary["model"] == choice.model].set_index("by")["impact_ratio"]
    options = summary[summary["is_least_disparate"]]
    options = options.assign(pick_ratio=options["by"].map(pick_ratios))
    return options.loc[options["impact_ratio"] > options["pick_ratio"], columns]
