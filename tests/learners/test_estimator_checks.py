import pytest
from sklearn.utils.estimator_checks import check_estimator

from modeltradeoff import learners


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "name",
    """FeatureEncoder GaussianProcessClassifier GaussianProcessRegressor ImputedLinearSVC
    IntegerLinearClassifier IntegerLinearRegressor OptimalTreeClassifier RuleListClassifier
    RuleSetClassifier TreeDiscretizer""".split(),
)
def test_estimator_passes_scikit_learn_checks(name):
    results = check_estimator(getattr(learners, name)(), on_fail=None)
    actual = [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"]
    assert actual == []
