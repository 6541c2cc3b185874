import numpy as np
import pytest

from modeltradeoff.analysis.subgroups.screening import (
    _build_targets,
    _score_column,
    screen_features,
)


def compute_best_score(masks, targets):
    scores = [targets[mask].sum(axis=0) ** 2 / (mask.sum() * (~mask).mean() + 16) for mask in masks]
    return np.max(scores, axis=0)


@pytest.mark.parametrize(
    ("level_count", "is_ordered", "bin_width"),
    [(8, True, 1), (8, False, 1), (64, False, 1), (64, True, 2)],
)
def test_column_score_equals_brute_force(level_count, is_ordered, bin_width):
    rng = np.random.default_rng(0)
    column = rng.permutation(640) % level_count
    targets = rng.normal(size=(640, 20))
    bins = column // bin_width
    masks = [bins == value for value in np.unique(bins)]
    if is_ordered:
        masks += [bins <= value for value in np.unique(bins)]
    actual = _score_column(column.astype(float), is_ordered, targets)
    np.testing.assert_allclose(actual, compute_best_score(masks, targets))


def test_targets_are_mean_output_and_departures(make_predictions):
    predictions = make_predictions({"A": [0.9, 0.1, 0.2], "B": [0.3, 0.3, 0.2]})
    consensus, departures = _build_targets(predictions)
    expected = np.array([[0.5, 0, 0], [-0.5, 0, 0], [0.3, -0.1, 0], [-0.3, 0.1, 0]])
    np.testing.assert_allclose(consensus, [[0.5, 0, 0], [0.6, 0.2, 0.2]])
    np.testing.assert_allclose(departures, np.vstack([expected, np.abs(expected)]))


def test_targets_leave_out_most_frequent_class(make_predictions):
    labels = np.repeat(np.arange(8), np.arange(1, 9))
    consensus, _ = _build_targets(make_predictions({"A": labels, "B": labels}))
    assert consensus.sum(axis=1).tolist() == [7, 6, 5, 4, 3, 2]


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_screening_keeps_features_of_consensus_and_departure(make_predictions, task):
    matrix = np.random.default_rng(0).normal(size=(1000, 30))
    labels = matrix[:, 20] > 0
    outputs = {"A": labels, "B": labels ^ (matrix[:, 7] > 1.2)}
    if task == "regression":
        outputs = {"A": 1e4 * (50 + labels), "B": 1e4 * (50 + labels) + (matrix[:, 7] > 1.2)}
    predictions = make_predictions(outputs, task=task)
    assert screen_features(matrix, np.ones(30, bool), predictions, 2).tolist() == [7, 20]
    assert len(screen_features(matrix, np.ones(30, bool), predictions, 40)) == 30
