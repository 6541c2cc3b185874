import pandas as pd
import pytest

from modeltradeoff.analysis.meta_models.target import Target
from modeltradeoff.errors import InputError
from modeltradeoff.io.from_arrays import build_comparison_data

X = pd.DataFrame({"age": [20, 30, 40, 50]})


@pytest.mark.parametrize(
    ("joint", "expected"),
    [
        ("01", [0, 1, 0, 0]),
        ((1, 0), [0, 0, 1, 0]),
        ("match", [1, 0, 0, 1]),
        ("mismatch", [0, 1, 1, 0]),
    ],
)
def test_mark_rows_follows_joint_label(joint, expected):
    data = build_comparison_data(X, {"A": [0, 0, 1, 1], "B": [0, 1, 0, 1]}, None)
    assert Target("A", "B", joint).mark_rows(data.test).tolist() == expected


def test_mark_rows_exceeds_is_directional():
    predictions = {"A": [9.5, 1.5, 3.5, 6.5], "B": [1.5, 9.5, 2.5, 1.5]}
    data = build_comparison_data(X, predictions, None, task="regression")
    assert Target("A", "B", exceeds=5).mark_rows(data.test).tolist() == [1, 0, 0, 0]


def test_invalid_target_raises(make_data):
    with pytest.raises(InputError, match="exceeds must be None for classifiers"):
        Target("A", "B", exceeds=1).mark_rows(make_data().test)
    with pytest.raises(InputError, match="exceeds must be a finite number"):
        Target("A", "B", exceeds=float("nan"))
    with pytest.raises(InputError, match="twice"):
        Target("A", "A").mark_rows(make_data().test)
