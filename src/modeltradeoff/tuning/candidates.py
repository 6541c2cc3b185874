"""The candidates of a grid: which are distinct, which are valid, and which share work."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from sklearn.model_selection import ParameterGrid

from modeltradeoff.config.models import Params, Search
from modeltradeoff.tuning.estimators import get_default_params
from modeltradeoff.tuning.evaluators.base import CandidateEvaluator
from modeltradeoff.tuning.folds import Fold


@dataclass(frozen=True, eq=False)
class Candidate:
    """One combination of a grid's values.

    Attributes
    ----------
    index : int
        Its row in `GridSearchCV`'s order.
    grid_params : dict
        Its values of the grid.
    params : dict
        All of its parameters, with fixed values for those that have no effect.
    same_as : int
        The index of the first candidate with equal `params`.
    group_key : str
        Equal for the candidates that are evaluated together.
    invalid_reason : str or None
        Why the estimator would reject it.
    """

    index: int
    grid_params: Params
    params: Params
    same_as: int
    group_key: str
    invalid_reason: str | None

    @property
    def needs_fit(self) -> bool:
        return self.same_as == self.index and self.invalid_reason is None


def build_candidates(
    search: Search, evaluator: CandidateEvaluator, fold: Fold, seed: int
) -> tuple[Candidate, ...]:
    """Return the candidates of `search`. `fold` has all training rows."""
    defaults = get_default_params(search, seed)
    first_indices: dict[str, int] = {}
    candidates = []
    for index, grid_params in enumerate(ParameterGrid(search.grid)):
        params = defaults | grid_params
        params |= evaluator.simplify_params(params, fold)
        if search.input == "conditions":  # they are on one scale, and must stay 0 or 1
            params.pop("normalize", None)
        candidate = Candidate(
            index=index,
            grid_params=grid_params,
            params=params,
            same_as=first_indices.setdefault(repr(params), index),
            group_key=repr(evaluator.get_shared_params(params)),
            invalid_reason=evaluator.get_invalid_reason(params),
        )
        candidates.append(candidate)
    return tuple(candidates)


def group_candidates(candidates: Iterable[Candidate]) -> list[list[Candidate]]:
    """Return the groups of candidates that share work, in the order of their first members."""
    groups = defaultdict(list)
    for candidate in candidates:
        groups[candidate.group_key].append(candidate)
    return list(groups.values())


def format_params(params: Mapping[str, object]) -> str:
    """Return parameters as `name=value` pairs.

    >>> format_params({"max_depth": 3, "criterion": "gini"})
    'max_depth=3, criterion=gini'
    """
    return ", ".join(f"{name}={value}" for name, value in params.items())
