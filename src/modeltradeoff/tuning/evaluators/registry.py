"""Which evaluator knows which estimator class."""

from typing import Any

from modeltradeoff import learners
from modeltradeoff.tuning.evaluators import interpretable, iterative, linear, trees
from modeltradeoff.tuning.evaluators.base import CandidateEvaluator
from modeltradeoff.tuning.evaluators.kernels import KernelEvaluator
from modeltradeoff.tuning.evaluators.naive_bayes import NaiveBayesEvaluator
from modeltradeoff.tuning.evaluators.neighbors import NeighborEvaluator

type _Evaluators = dict[type, type[CandidateEvaluator]]


def find_evaluator(estimator_class: Any) -> CandidateEvaluator:
    """Return a new evaluator for exactly this class. A subclass may fit in another way.

    Only the package that defines the class is consulted, which is imported already.
    """
    evaluators: _Evaluators = {}
    match estimator_class.__module__.split("."):
        case ["sklearn", module, *_]:
            evaluators = _list_scikit_learn_evaluators(module)
        case ["modeltradeoff", "learners", module, *_]:
            evaluators = _list_learner_evaluators(module)
        case ["interpret", *_]:
            from interpret import glassbox

            evaluators = {
                glassbox.ExplainableBoostingClassifier: interpretable.BoostingMachineEvaluator,
                glassbox.ExplainableBoostingRegressor: interpretable.BoostingMachineEvaluator,
            }
    return evaluators.get(estimator_class, CandidateEvaluator)(estimator_class)


def _list_scikit_learn_evaluators(module: str) -> _Evaluators:
    import sklearn  # its submodules load on first access

    match module:
        case "ensemble":
            return {
                sklearn.ensemble.AdaBoostRegressor: trees.BoostingEvaluator,
                sklearn.ensemble.RandomForestClassifier: trees.TreeEvaluator,
                sklearn.ensemble.RandomForestRegressor: trees.TreeEvaluator,
            }
        case "linear_model":
            return {
                sklearn.linear_model.BayesianRidge: linear.BayesianRidgeEvaluator,
                sklearn.linear_model.Lasso: linear.LassoEvaluator,
                sklearn.linear_model.LinearRegression: linear.LeastSquaresEvaluator,
                sklearn.linear_model.LogisticRegression: iterative.LogisticEvaluator,
                sklearn.linear_model.Ridge: linear.RidgeEvaluator,
            }
        case "naive_bayes":
            return {sklearn.naive_bayes.GaussianNB: NaiveBayesEvaluator}
        case "neural_network":
            return {
                sklearn.neural_network.MLPClassifier: iterative.NetworkEvaluator,
                sklearn.neural_network.MLPRegressor: iterative.NetworkEvaluator,
            }
        case "svm":
            return {sklearn.svm.LinearSVC: iterative.IterativeEvaluator}
        case "tree":
            return {
                sklearn.tree.DecisionTreeClassifier: trees.TreeEvaluator,
                sklearn.tree.DecisionTreeRegressor: trees.TreeEvaluator,
            }
    return {}


def _list_learner_evaluators(module: str) -> _Evaluators:
    match module:
        case "adaboost":
            return {learners.AdaBoostClassifier: trees.BoostingEvaluator}
        case "kernel_machine":
            return {learners.KernelSVC: KernelEvaluator, learners.KernelSVR: KernelEvaluator}
        case "mlp":
            return {
                learners.MLPClassifier: iterative.NetworkEvaluator,
                learners.MLPRegressor: iterative.NetworkEvaluator,
            }
        case "neighbors":
            return {
                learners.KNeighborsClassifier: NeighborEvaluator,
                learners.KNeighborsRegressor: NeighborEvaluator,
            }
        case "optimal_tree":
            return {learners.OptimalTreeClassifier: interpretable.OptimalTreeEvaluator}
        case "rule_list":
            return {learners.RuleListClassifier: interpretable.RuleListEvaluator}
        case "rule_set":
            return {learners.RuleSetClassifier: interpretable.RuleSetEvaluator}
    return {}
