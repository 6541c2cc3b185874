import pytest
from sklearn.utils.estimator_checks import check_estimator

from modeltradeoff import learners


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("AdaBoostClassifier", {}),
        ("KernelSVC", {}),
        ("KernelSVR", {}),
        ("KNeighborsClassifier", {"algorithm": "brute"}),
        ("KNeighborsRegressor", {"algorithm": "brute"}),
        ("MLPClassifier", {"max_iter": 100}),
        ("MLPRegressor", {"max_iter": 100}),
    ],
)
def test_estimator_passes_scikit_learn_checks(name, params):
    expected_failures = {}
    if name.startswith("Kernel"):
        reason = "the check asks for 1e-7, and the solver stops at 1e-3, as libsvm does"
        expected_failures["check_sample_weight_equivalence_on_dense_data"] = reason
    estimator = getattr(learners, name)(**params)
    results = check_estimator(estimator, expected_failed_checks=expected_failures, on_fail=None)
    actual = [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]
    assert actual == []
