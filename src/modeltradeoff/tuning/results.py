"""The results of a search: every candidate's fold scores, their ranking and their table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import fmean, stdev
from typing import Self

import numpy as np
import pandas as pd

from modeltradeoff.tuning.candidates import Candidate
from modeltradeoff.tuning.partitions import FOLD_COUNT

FOLD_COLUMNS = [f"fold_{number}" for number in range(1, FOLD_COUNT + 1)]
# Mean scores that agree to so many digits are tied: the rest is the order of summation.
_TIE_DIGITS = 12


@dataclass(frozen=True)
class FoldScore:
    """How one candidate did on one fold. If it failed there, `error` says how."""

    candidate_index: int
    fold_index: int
    value: float = np.nan
    precision: float = np.nan
    recall: float = np.nan
    size: int = 0
    error: str = ""


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchResults:
    """What is known about the candidates of a search.

    Attributes
    ----------
    candidates : sequence of Candidate
        All candidates, in order.
    greater_is_better : bool
        The direction of the metric.
    prefer_smaller, one_standard_error : bool
        As in `Search`.
    scores : tuple of FoldScore
        The scores so far.
    finalist_scores : mapping from int to FoldScore
        If `scores` are from a sample, the best candidates' scores on the whole first fold.
    refit_errors : mapping from int to str
        The errors of candidates that failed after the search.
    """

    candidates: Sequence[Candidate]
    greater_is_better: bool
    prefer_smaller: bool = False
    one_standard_error: bool = False
    scores: tuple[FoldScore, ...] = ()
    finalist_scores: Mapping[int, FoldScore] = field(default_factory=dict)
    refit_errors: Mapping[int, str] = field(default_factory=dict)

    @cached_property
    def errors(self) -> dict[int, str]:
        """The error of each candidate that failed."""
        all_scores = [*self.scores, *self.finalist_scores.values()]
        errors = {score.candidate_index: score.error for score in all_scores if score.error}
        return errors | dict(self.refit_errors)

    @cached_property
    def _scores_by_candidate(self) -> dict[int, list[FoldScore]]:
        scores = defaultdict(list)
        for score in sorted(self.scores, key=lambda score: score.fold_index):
            if not score.error:
                scores[score.candidate_index].append(score)
        return scores

    def add_scores(self, scores: Iterable[FoldScore]) -> Self:
        """Return the results with these scores as well."""
        return replace(self, scores=(*self.scores, *scores))

    def get_scores(self, candidate: Candidate) -> list[FoldScore]:
        """Return a candidate's scores, in the order of the folds."""
        return self._scores_by_candidate.get(candidate.same_as, [])

    def rank_candidates(self, fold_count: int = FOLD_COUNT) -> list[Candidate]:
        """Return the distinct candidates that have `fold_count` scores and no error, best first."""
        ranking = [
            candidate
            for candidate in self.candidates
            if candidate.needs_fit
            and candidate.index not in self.errors
            and len(self.get_scores(candidate)) == fold_count
        ]
        return sorted(ranking, key=self._get_rank_key)

    def rank_for_selection(self) -> list[Candidate]:
        """Return the candidates that have all folds, in the order in which to choose them."""
        ranking = self.rank_candidates()
        if not self.one_standard_error or not ranking:
            return ranking
        best_values = [score.value for score in self.get_scores(ranking[0])]
        max_loss = self._get_mean_loss(ranking[0]) + stdev(best_values) / FOLD_COUNT**0.5

        def get_selection_key(candidate: Candidate) -> float:
            is_close = self._get_mean_loss(candidate) <= max_loss
            return self.get_total_size(candidate) if is_close else np.inf

        return sorted(ranking, key=get_selection_key)

    def get_total_size(self, candidate: Candidate) -> int:
        """Return the sum of a candidate's model sizes over its folds."""
        return sum(score.size for score in self.get_scores(candidate))

    def to_table(self, winner: Candidate | None = None) -> pd.DataFrame:
        """Return a row per candidate: parameters, fold scores, mean, `status` and a `note`."""
        values = np.full((len(self.candidates), FOLD_COUNT), np.nan)
        for candidate in self.candidates:
            for score in self.get_scores(candidate):
                values[candidate.index, score.fold_index] = score.value
        final_values = {index: score.value for index, score in self.finalist_scores.items()}
        grid_params = [candidate.grid_params for candidate in self.candidates]
        table = pd.DataFrame(grid_params, index=range(len(grid_params)))
        table[FOLD_COLUMNS] = values
        return table.assign(
            mean=values.mean(axis=1),
            final=[final_values.get(candidate.same_as, np.nan) for candidate in self.candidates],
            status=[self._get_status(candidate, winner) for candidate in self.candidates],
            same_as=[candidate.same_as for candidate in self.candidates],
            note=[self._get_note(candidate) for candidate in self.candidates],
        )

    def get_failure_reason(self) -> str:
        """Return the first error or, without any, why the first candidate is invalid."""
        return next(iter(self.errors.values()), self._get_note(self.candidates[0]))

    def _get_rank_key(self, candidate: Candidate) -> tuple[float, float, int]:
        finalist_score = self.finalist_scores.get(candidate.index)
        finalist_loss = self._to_loss(finalist_score.value) if finalist_score else np.inf
        size = self.get_total_size(candidate) if self.prefer_smaller else 0
        return finalist_loss, self._get_mean_loss(candidate), size

    def _to_loss(self, value: float) -> float:
        return -value if self.greater_is_better else value

    def _get_mean_loss(self, candidate: Candidate) -> float:
        mean = fmean(score.value for score in self.get_scores(candidate))
        return float(f"{self._to_loss(mean):.{_TIE_DIGITS}e}")

    def _get_status(self, candidate: Candidate, winner: Candidate | None) -> str:
        if candidate is winner:
            return "chosen"
        if candidate.invalid_reason:
            return "invalid"
        if candidate.same_as in self.errors:
            return "failed"
        return "complete" if len(self.get_scores(candidate)) == FOLD_COUNT else "dropped"

    def _get_note(self, candidate: Candidate) -> str:
        return candidate.invalid_reason or self.errors.get(candidate.same_as, "")
