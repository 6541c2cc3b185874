"""Fit tasks: one group of candidates on one fold."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from sklearn import config_context

from modeltradeoff.config.models import Params
from modeltradeoff.tuning.candidates import Candidate, group_candidates
from modeltradeoff.tuning.evaluators.base import CandidateEvaluator, Evaluation
from modeltradeoff.tuning.folds import Fold, normalize_fold


class CandidateError(Exception):
    """A candidate could not be fitted, or could not predict."""


@dataclass(frozen=True, eq=False)
class FitTask:
    """Candidates that share work, and the fold to fit them to.

    Attributes
    ----------
    candidates : sequence of Candidate
        The members of one group.
    fold : Fold
        The rows, before any `normalize`.
    extra_params : dict
        Parameters that override the candidates' own.
    """

    candidates: Sequence[Candidate]
    fold: Fold
    extra_params: Params = field(default_factory=dict)


def plan_tasks(
    candidates: Iterable[Candidate], fold: Fold, extra_params: Params | None = None
) -> list[FitTask]:
    """Return a task for each group among `candidates`."""
    return [FitTask(group, fold, extra_params or {}) for group in group_candidates(candidates)]


def run_task(
    task: FitTask, evaluator: CandidateEvaluator
) -> Iterator[tuple[Candidate, Evaluation | CandidateError]]:
    """Yield each candidate with its evaluation, or with the error that it raised."""
    candidates = list(task.candidates)
    completed_count = 0
    try:
        with capture_failure():
            candidates.sort(key=lambda candidate: evaluator.get_sort_key(candidate.params))
            group = [candidate.params | task.extra_params for candidate in candidates]
            evaluations = evaluator.evaluate_group(group, select_fold(task.fold, group[0]))
            for candidate, evaluation in zip(candidates, evaluations, strict=True):
                yield candidate, evaluation
                completed_count += 1
    except CandidateError as error:
        if len(candidates) == 1:
            yield candidates[0], error
            return
        # The error may be one member's alone, so each of the others gets a task of its own.
        for candidate in candidates[completed_count:]:
            yield from run_task(FitTask([candidate], task.fold, task.extra_params), evaluator)


def select_fold(fold: Fold, params: Params) -> Fold:
    """Return the form of `fold` that a candidate with `params` is fitted to."""
    return normalize_fold(fold) if params.get("normalize") else fold


@contextmanager
def capture_failure() -> Iterator[None]:
    """Silence an estimator's warnings, and turn its errors into a one-line `CandidateError`."""
    try:
        with warnings.catch_warnings(action="ignore"), config_context(assume_finite=True):
            yield
    except MemoryError, OSError:
        raise  # caused by the machine, not by the candidate
    except Exception as error:
        raise CandidateError(f"{type(error).__name__}: {error}".splitlines()[0]) from error
