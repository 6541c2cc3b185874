from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import sem

from modeltradeoff.tuning.candidates import Candidate
from modeltradeoff.tuning.results import FOLD_COLUMNS, FoldScore, SearchResults


def build_results(values, sizes, **options):
    candidates = [
        Candidate(index, {"depth": index}, {}, index, "", None) for index in range(len(values))
    ]
    scores = tuple(
        FoldScore(index, fold_index, value, size=sizes[index])
        for index, fold_values in enumerate(values)
        for fold_index, value in enumerate(fold_values)
    )
    return SearchResults(candidates=candidates, scores=scores[::-1], **options)


def get_indices(candidates):
    return [candidate.index for candidate in candidates]


@pytest.mark.parametrize("sign", [1, -1])
def test_one_standard_error_rule_prefers_smallest_close_candidate(sign):
    best_values = np.array([0.5, 0.9, 0.7, 0.6, 0.8])
    values = [sign * (best_values - gap * sem(best_values)) for gap in (1.01, 0.99, 0, 0.5)]
    results = build_results(values, [1, 2, 9, 4], greater_is_better=sign > 0)
    assert get_indices(results.rank_for_selection()) == [2, 3, 1, 0]
    actual = replace(results, one_standard_error=True).rank_for_selection()
    assert get_indices(actual) == [1, 3, 2, 0]


@pytest.mark.parametrize(("prefer_smaller", "expected"), [(False, [2, 0, 1]), (True, [2, 1, 0])])
def test_rounding_error_does_not_break_ties(prefer_smaller, expected):
    values = [[0.3] * 5, [0.3 + 1e-15] * 5, [0.3 + 1e-9] * 5]
    results = build_results(
        values, [5, 3, 9], greater_is_better=True, prefer_smaller=prefer_smaller
    )
    assert get_indices(results.rank_candidates()) == expected


def test_finalist_scores_take_precedence_over_sample_means():
    finalist_scores = {0: FoldScore(0, 0, 0.9), 1: FoldScore(1, 0, 0.4)}
    values = [[0.1] * 5, [0.2] * 5, [0.95] * 5]
    results = build_results(
        values, [0] * 3, greater_is_better=True, finalist_scores=finalist_scores
    )
    assert get_indices(results.rank_candidates()) == [0, 1, 2]
    np.testing.assert_array_equal(results.to_table()["final"], [0.9, 0.4, np.nan])


def test_table_has_fold_scores_status_and_note():
    values = [[1, 2, 3, 4, 10], [2] * 5, [3, 4], [5] * 5, [], []]
    results = build_results(values, [0] * 6, greater_is_better=True, refit_errors={3: "diverged"})
    candidates = results.candidates
    candidates[4] = replace(candidates[4], invalid_reason="depth is too large")
    candidates[5] = replace(candidates[5], same_as=0)
    actual = results.to_table(candidates[0])
    expected = ["chosen", "complete", "dropped", "failed", "invalid", "complete"]
    assert actual["status"].tolist() == expected
    assert actual["note"].tolist() == ["", "", "", "diverged", "depth is too large", ""]
    np.testing.assert_array_equal(actual["mean"], [4, 2, np.nan, 5, np.nan, 4])
    assert actual.loc[5, FOLD_COLUMNS].tolist() == values[0]
    assert [score.value for score in results.get_scores(candidates[5])] == values[0]
    assert get_indices(results.rank_candidates()) == [0, 1]
    assert get_indices(results.rank_candidates(2)) == [2]
    assert results.get_failure_reason() == "diverged"
