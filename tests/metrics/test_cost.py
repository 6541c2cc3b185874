import numpy as np
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.metrics.cost import CostMatrix, MeanCost


def test_cost_matrix_is_by_true_then_predicted_class():
    actual = CostMatrix(false_positive=2, false_negative=5, true_positive=-1, true_negative=1)
    assert actual == CostMatrix(np.array([[1, 2], [5, -1]]))
    metric = MeanCost(CostMatrix([[0, 1, 2], [3, 0, 4], [5, 6, 0]]), 3)
    assert metric.compute_row_losses(np.array([0, 2]), np.array([2, 1])).tolist() == [2, 6]
    assert metric.bounds == (0, 6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"false_positive": 1}, "both false_positive and false_negative"),
        ({"matrix": [[0, 1], [1, 0]], "true_positive": 1}, "got both"),
        ({"matrix": [[0, 1, 2], [1, 0, 2]]}, "square"),
        ({"matrix": [[0, 1], [1]]}, "square"),
        ({"matrix": [[1]]}, "square"),
        ({"matrix": [0, 1]}, "square"),
        ({"false_positive": "high", "false_negative": 1}, "finite numbers"),
        ({"false_positive": np.inf, "false_negative": 1}, "finite numbers"),
        ({"false_positive": -1, "false_negative": 0}, "must cost more"),
    ],
)
def test_cost_matrix_invalid_arguments_raise(arguments, message):
    with pytest.raises(InputError, match=message):
        CostMatrix(**arguments)


def test_mean_cost_wrong_class_count_raises():
    with pytest.raises(InputError, match="each of the 3 classes; got 2 rows"):
        MeanCost(CostMatrix(false_positive=1, false_negative=1), 3)
