import numpy as np
import pytest

from modeltradeoff import InputError
from modeltradeoff.analysis.subgroups.directions import (
    Direction,
    find_common_directions,
    find_matching_rows,
    parse_direction,
)


def test_directions_are_ordered_by_weight(make_predictions):
    predictions = make_predictions(
        {"A": [2, 2, 0, 1, 1, 1], "B": [1, 1, 2, 1, 0, 2]},
        classes=("a", "b", "c"),
        sample_weight=np.array([1.0, 1, 3, 9, 0, 0.5]),
    )
    expected = [Direction(0, 2), Direction(2, 1), Direction(1, 2)]
    assert find_common_directions(predictions, "A", "B") == expected
    actual = [find_matching_rows(predictions, "A", "B", direction) for direction in expected]
    assert [np.flatnonzero(mask).tolist() for mask in actual] == [[2], [0, 1], [5]]
    assert find_matching_rows(predictions, "A", "B", Direction(1, 1)).sum() == 1


def test_at_most_six_directions_are_searched(make_predictions):
    outputs = {"A": np.arange(16) // 4, "B": np.arange(16) % 4}
    assert (
        len(find_common_directions(make_predictions(outputs, classes=tuple("abcd")), "A", "B")) == 6
    )


def test_regression_directions_need_tolerance(make_predictions):
    outputs = {"A": [5, 5, 5, 5, 5], "B": [1, 2, 9, 5.5, 5.6]}
    predictions = make_predictions(outputs, task="regression", tolerance=1.0)
    higher = parse_direction(predictions, "higher", "lower")
    assert find_common_directions(predictions, "A", "B") == [higher, Direction(0, 1)]
    assert find_matching_rows(predictions, "A", "B", higher).tolist() == [1, 1, 0, 0, 0]
    assert find_matching_rows(predictions, "A", "B", Direction(0, 1)).tolist() == [0, 0, 1, 0, 0]
    with pytest.raises(InputError, match="'no'"):
        parse_direction(predictions, "higher", "no")
