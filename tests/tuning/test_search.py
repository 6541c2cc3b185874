"""Which candidate wins, with an estimator whose scores are known in advance."""

import numpy as np
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.tuning.results import FOLD_COLUMNS
from modeltradeoff.tuning.tune import tune


def get_statuses(scripted, *scripts, **settings):
    result = tune(scripted.build_search(*scripts, **settings), scripted.dataset)
    return result.candidates["status"].tolist()


def test_tune_lowest_mean_loss_wins(scripted):
    losses = [[1, 1, 1, 1, 16], [4, 1, 4, 4, 4], [9, 9, 9, 9, 0]]
    result = tune(scripted.build_search(*({"losses": row} for row in losses)), scripted.dataset)
    np.testing.assert_allclose(result.candidates[FOLD_COLUMNS], losses)
    np.testing.assert_allclose(result.candidates["mean"], [4, 3.4, 7.2])
    assert result.candidates["status"].tolist() == ["complete", "chosen", "complete"]
    assert result.summary["chosen"] == {"script": {"losses": losses[1]}}
    assert [result.summary[column] for column in FOLD_COLUMNS] == losses[1]
    assert result.summary["cv_mean"] == pytest.approx(3.4)
    assert result.summary["cv_std"] == pytest.approx(1.2)
    assert (result.summary["metric"], result.summary["greater_is_better"]) == ("mse", False)
    assert result.summary["sampled"] is False


@pytest.mark.parametrize(("prefer_smaller", "expected"), [(False, 0), (True, 1)])
def test_tune_tie_goes_to_first_or_smallest(scripted, prefer_smaller, expected):
    scripts = [{"losses": 1, "size": size} for size in (5, 3, 7)] + [{"losses": 4, "size": 1}]
    actual = get_statuses(scripted, *scripts, prefer_smaller=prefer_smaller)
    assert actual.index("chosen") == expected


def test_tune_tiny_losses_are_not_tied(scripted):
    assert get_statuses(scripted, {"losses": 4e-14}, {"losses": 1e-14}) == ["complete", "chosen"]


@pytest.mark.parametrize(("loss", "expected"), [(3.70, 2), (3.71, 1)])
def test_tune_one_standard_error_chooses_smallest_within_it(scripted, loss, expected):
    # The best has mean 3 and standard error sqrt(2.5 / 5) = 0.7071.
    scripts = [
        {"losses": [1, 2, 3, 4, 5], "size": 9},
        {"losses": 3.2, "size": 5},
        {"losses": loss, "size": 2},
        {"losses": 3.3, "size": 5},
    ]
    assert get_statuses(scripted, *scripts, one_standard_error=True).index("chosen") == expected


def test_tune_race_drops_all_but_the_best(scripted):
    losses = [[4, 0, 0, 0, 0], [1, 3, 3, 3, 3], [2, 9, 0, 0, 0], [3, 2, 1, 1, 1]]
    search = scripted.build_search(*({"losses": row} for row in losses), race=[3, 2])
    table = tune(search, scripted.dataset).candidates
    assert table["status"].tolist() == ["dropped", "complete", "dropped", "chosen"]
    assert table[FOLD_COLUMNS].count(axis=1).tolist() == [1, 5, 2, 5]
    assert table["mean"].isna().tolist() == [True, False, True, False]


@pytest.mark.parametrize(("race_from_rows", "expected"), [(100, "dropped"), (101, "chosen")])
def test_tune_race_needs_enough_rows(scripted, race_from_rows, expected):
    scripts = {"losses": [4, 0, 0, 0, 0]}, {"losses": 1}
    assert get_statuses(scripted, *scripts, race=[1], race_from_rows=race_from_rows)[0] == expected


def test_tune_race_keeps_smaller_candidates_for_one_standard_error(scripted):
    scripts = [
        {"losses": [1, 2, 3, 4, 5], "size": 9},
        {"losses": 3.1, "size": 9},
        {"losses": 3.5, "size": 2},
        {"losses": 3.6, "size": 3},
    ]
    actual = get_statuses(scripted, *scripts, race=[1], one_standard_error=True)
    assert actual == ["complete", "dropped", "chosen", "dropped"]


def test_tune_finalists_are_ranked_on_a_whole_fold(scripted):
    scripts = [
        {"sample_loss": 1, "losses": 16},
        {"sample_loss": 9, "losses": 1},
        {"sample_loss": 4, "losses": [9, 4, 4, 4, 4]},
    ]
    result = tune(scripted.build_search(*scripts, sample_rows=30, finalists=2), scripted.dataset)
    assert result.candidates["status"].tolist() == ["complete", "complete", "chosen"]
    np.testing.assert_allclose(result.candidates["mean"], [1, 9, 4])
    np.testing.assert_allclose(result.candidates["final"], [16, np.nan, 9])
    assert [result.summary[column] for column in FOLD_COLUMNS] == [9, 4, 4, 4, 4]
    assert result.summary["sampled"] is True
    # Two finalists, the winner's other four search folds, and five fresh folds.
    assert scripted.fitted_row_counts.count(80) == 11
    # Folds 3 to 5 have the same first 30 rows.
    assert scripted.fitted_row_counts.count(30) == 3 * 3


def test_tune_sample_params_hold_only_on_the_sample(scripted):
    search = scripted.build_search(
        {"losses": 1}, {"losses": 4}, sample_rows=79, sample_params={"factor": 9}
    )
    result = tune(search, scripted.dataset)
    np.testing.assert_allclose(result.candidates["mean"], [9, 36])
    assert result.candidates["final"].isna().all()
    assert result.summary["cv_mean"] == 1


def test_tune_sample_as_large_as_the_fold_is_no_sample(scripted):
    search = scripted.build_search({"losses": 1}, {"losses": 4}, sample_rows=80)
    assert tune(search, scripted.dataset).summary["sampled"] is False


@pytest.mark.parametrize(
    ("scripts", "out_of_fold", "expected"),
    [
        ([{"losses": 1}, {"losses": 4}], True, 15),
        ([{"losses": 1}, {"losses": 4}], False, 10),
        ([{"losses": 1}, {"losses": 1}], True, 5),
    ],
)
def test_tune_fits_each_fold_once(scripted, scripts, out_of_fold, expected):
    result = tune(scripted.build_search(*scripts), scripted.dataset, out_of_fold=out_of_fold)
    assert sorted(scripted.fitted_row_counts) == [80] * expected + [100]
    assert ("fold_prediction" in result.predictions) == out_of_fold
    assert result.candidates["mean"][0] == 1


def test_tune_max_fit_rows_limits_every_fit_and_no_prediction(scripted):
    search = scripted.build_search({"losses": 1}, {"losses": 4}, max_fit_rows=50)
    predictions = tune(search, scripted.dataset).predictions
    assert set(scripted.fitted_row_counts) == {50}
    assert predictions[["prediction", "fold_prediction"]].count().tolist() == [120, 100]


def test_tune_equal_candidates_refer_to_the_first(scripted):
    search = scripted.build_search({"losses": 4}, {"losses": 1}, {"losses": 1})
    table = tune(search, scripted.dataset).candidates
    assert table["same_as"].tolist() == [0, 1, 1]
    assert table["mean"].tolist() == [4, 1, 1]
    assert table["status"].tolist() == ["complete", "chosen", "complete"]


def test_tune_failed_candidates_cannot_win(scripted):
    scripts = [
        {"losses": 0, "max_rows": 10},
        {"losses": [0, np.inf, 0, 0, 0]},
        {"losses": 1, "max_rows": 80},
        {"losses": 4},
    ]
    table = tune(scripted.build_search(*scripts), scripted.dataset).candidates
    assert table["status"].tolist() == ["failed", "failed", "failed", "chosen"]
    assert table["note"].tolist() == [
        "ValueError: too many rows",
        "ArithmeticError: predicted a value that is not finite",
        "in the refit, ValueError: too many rows",
        "",
    ]


@pytest.mark.parametrize("depths", [[-1], [-1, -2]])
def test_tune_no_working_candidate_raises(build_dataset, tree_search, depths):
    with pytest.raises(InputError, match=r"no candidate .* works.*max_depth"):
        tune(tree_search.model_copy(update={"grid": {"max_depth": depths}}), build_dataset())


def test_tune_memory_error_is_not_blamed_on_a_candidate(build_dataset, tree_search, monkeypatch):
    def raise_memory_error(*arguments):
        raise MemoryError

    monkeypatch.setattr("sklearn.tree.DecisionTreeClassifier.fit", raise_memory_error)
    with pytest.raises(MemoryError):
        tune(tree_search, build_dataset())


def test_tune_classifier_for_regression_raises(build_dataset, tree_search):
    with pytest.raises(InputError, match="is a classifier"):
        tune(tree_search, build_dataset(is_regression=True))
