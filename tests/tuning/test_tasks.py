import pytest

from modeltradeoff.tuning.candidates import Candidate
from modeltradeoff.tuning.tasks import plan_tasks, run_task


class DepthEvaluator:
    """Returns `depth` times `factor`, and raises for a depth of 3."""

    def get_sort_key(self, params):
        return params["depth"]

    def evaluate_group(self, group, fold):
        for params in group:
            if params["depth"] == 3:
                raise ValueError("first line\nsecond line")
            yield params["depth"] * params["factor"]


@pytest.mark.parametrize("depths", [[3], [3, 4], [4, 3, 1, 2, 5]])
def test_failure_of_one_candidate_does_not_affect_its_group(depths):
    candidates = [
        Candidate(depth, {}, {"depth": depth, "factor": 1}, depth, "", None) for depth in depths
    ]
    (task,) = plan_tasks(candidates, None, {"factor": 10})
    outcomes = run_task(task, DepthEvaluator())
    actual = [(candidate.index, str(outcome)) for candidate, outcome in outcomes]
    expected = [
        (depth, "ValueError: first line" if depth == 3 else str(10 * depth))
        for depth in sorted(depths)
    ]
    assert actual == expected
