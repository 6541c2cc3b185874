"""Rank and name the candidates of a fitted scikit-learn search."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from modeltradeoff.errors import InputError, make_unknown_name_error

_DEFAULT_RELATIVE_MARGIN = 0.01
# Longer names do not fit the labels of a figure.
_MAX_NAME_LENGTH = 40


@dataclass(frozen=True, eq=False)
class Candidate:
    """One setting of the parameters.

    Attributes
    ----------
    params : dict
        The keywords for `set_params`.
    is_near_best : bool
        Whether its score is within the margin of the best.
    is_refitted : bool
        Whether it is the search's `best_estimator_`.
    """

    params: dict[str, Any]
    is_near_best: bool
    is_refitted: bool


def rank_candidates(
    search: Any, scoring: str | None, score_margin: float | None
) -> list[Candidate]:
    """Return the distinct candidates that have a score: the near-best first, each by rank."""
    if not hasattr(search, "cv_results_"):
        raise InputError(
            f"search must be a fitted search with cv_results_; got {type(search).__name__}"
        )
    if score_margin is not None and not (isinstance(score_margin, Real) and score_margin >= 0):
        raise InputError(f"score_margin must be a number that is at least 0; got {score_margin!r}")
    results = search.cv_results_
    metric = _select_metric(search, scoring)
    means = np.asarray(results[f"mean_test_{metric}"], dtype=float)
    deviations = np.asarray(results[f"std_test_{metric}"], dtype=float)
    # A halving search scores in rounds of growing size, and only scores of one round compare.
    rounds = np.asarray(results.get("iter", np.zeros(len(means), dtype=int)))
    order = [index for index in np.lexsort((-means, -rounds)) if np.isfinite(means[index])]
    if not order:
        raise InputError(f"search must have a candidate with a finite {metric}; got none")

    # Its rounds may also set a parameter, such as `n_estimators`, which all get in full.
    resource = getattr(search, "resource", None)
    best_params = results["params"][order[0]]
    full_resource = {resource: best_params[resource]} if resource in best_params else {}
    all_params = [params | full_resource for params in results["params"]]
    keys = [repr(sorted((name, _identify_value(v)) for name, v in p.items())) for p in all_params]
    best_indices = {rounds[index]: index for index in order if keys[index] == keys[order[0]]}
    refitted_key = keys[search.best_index_] if hasattr(search, "best_estimator_") else None

    candidates: dict[str, Candidate] = {}
    for index in order:
        best_index = best_indices.get(rounds[index], order[0])
        margin = score_margin
        if margin is None:
            margin = max(deviations[best_index], _DEFAULT_RELATIVE_MARGIN * abs(means[best_index]))
        is_near_best = bool(means[index] >= means[best_index] - margin)
        candidate = Candidate(all_params[index], is_near_best, keys[index] == refitted_key)
        candidates.setdefault(keys[index], candidate)
    return sorted(candidates.values(), key=lambda candidate: not candidate.is_near_best)


def name_candidates(candidates: Sequence[Candidate]) -> dict[str, str]:
    """Return each candidate's short distinct name, mapped to the parameters that set it apart."""
    names = sorted({name for candidate in candidates for name in candidate.params})
    varied_names = [
        name
        for name in names
        if len({_identify_value(c.params.get(name, ...)) for c in candidates}) > 1
    ]
    suffix_counts = Counter(name.rpartition("__")[2] for name in varied_names)
    short_names = {
        name: suffix if suffix_counts[suffix := name.rpartition("__")[2]] == 1 else name
        for name in varied_names
    }
    titles = [
        " ".join(
            f"{short_names[name]}={_format_value(candidate.params[name])}"
            for name in varied_names
            if name in candidate.params
        )
        or "defaults"
        for candidate in candidates
    ]
    if len(set(titles)) == len(titles) and max(map(len, titles)) <= _MAX_NAME_LENGTH:
        return dict(zip(titles, titles, strict=True))
    return {f"candidate {rank}": title for rank, title in enumerate(titles, start=1)}


def _select_metric(search: Any, scoring: str | None) -> str:
    prefix = "mean_test_"
    metrics = [key.removeprefix(prefix) for key in search.cv_results_ if key.startswith(prefix)]
    if scoring is not None:
        if scoring not in metrics:
            raise make_unknown_name_error("scoring", scoring, metrics)
        return scoring
    if len(metrics) == 1:
        return metrics[0]
    if search.refit not in metrics:
        raise InputError(f"scoring must name one of the search's metrics {metrics}; got None")
    return search.refit


def _identify_value(value: Any) -> str:
    """Return text that differs between values, which need not be hashable or comparable."""
    return f"{value!r} {id(value)}" if hasattr(value, "get_params") else repr(value)


def _format_value(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return f"{value:.3g}"
    if hasattr(value, "get_params"):
        return type(value).__name__
    return re.sub(r",\s*", "x", getattr(value, "__name__", str(value)).replace(",)", ")"))
