"""Trees and their ensembles: smaller candidates are parts of the largest."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from modeltradeoff.config.models import Params
from modeltradeoff.learners.distinct import find_distinct_rows
from modeltradeoff.tuning.evaluators.base import (
    CandidateEvaluator,
    Evaluation,
    build_class_response,
    build_value_response,
)
from modeltradeoff.tuning.folds import Fold


class BoostingEvaluator(CandidateEvaluator):
    """AdaBoost: fewer rounds are the first stages of more."""

    nested_params = ("n_estimators",)
    is_argmax = True

    def evaluate_group(self, group: list[Params], fold: Fold) -> Iterator[Evaluation]:
        round_counts = [params["n_estimators"] for params in group]
        if min(round_counts) < 1:
            raise ValueError(f"n_estimators must be at least 1; got {min(round_counts)}")
        model = self.fit_model(group[int(np.argmax(round_counts))], fold)
        X = np.asarray(fold.X_val)
        unique_indices, inverse_indices = find_distinct_rows(X)
        is_regression = fold.dataset.is_regression
        predict_stages = model.staged_predict if is_regression else model.staged_predict_proba
        stages = list(predict_stages(X[unique_indices]))
        for round_count in round_counts:
            # Boosting stops early after a perfect round.
            values = stages[:round_count][-1][inverse_indices]
            yield _build_evaluation(model, values, fold)


class TreeEvaluator(CandidateEvaluator):
    """A tree or a forest. A shallow tree is the top of a deep one, but for ties between splits."""

    is_argmax = True

    def simplify_params(self, params: Params, fold: Fold) -> Params:
        # scikit-learn has removed Friedman's criterion, which ranked splits as squared error does.
        return {"criterion": "squared_error"} if params["criterion"] == "friedman_mse" else {}

    def get_shared_params(self, params: Params) -> Params:
        # Random draws, pruning and a leaf limit make the top depend on what grows below it.
        plain_params = {"splitter": "best", "ccp_alpha": 0, "max_leaf_nodes": None}
        is_plain = all(params.get(name, value) == value for name, value in plain_params.items())
        has_valid_depth = params["max_depth"] is None or params["max_depth"] >= 1
        uses_all_features = repr(params["max_features"]) in ("None", "1.0")
        nested_params = ["n_estimators"] if params.get("n_estimators", 1) >= 1 else []
        if is_plain and has_valid_depth and uses_all_features:
            nested_params.append("max_depth")
        return {name: value for name, value in params.items() if name not in nested_params}

    def evaluate_group(self, group: list[Params], fold: Fold) -> Iterator[Evaluation]:
        if len(group) == 1:
            yield from super().evaluate_group(group, fold)
            return
        tree_counts = [params.get("n_estimators", 1) for params in group]
        depths = np.array([params["max_depth"] or np.inf for params in group])
        max_depth = group[depths.argmax()]["max_depth"]
        model = self.fit_model(group[int(np.argmax(tree_counts))] | {"max_depth": max_depth}, fold)
        X = np.asarray(fold.X_val, dtype=np.float32)
        unique_indices, inverse_indices = find_distinct_rows(X)
        X = X[unique_indices]
        totals = [0.0] * len(group)
        for tree_index, tree in enumerate(getattr(model, "estimators_", [model])):
            values = _get_node_values(tree.tree_, X, depths)
            for index, tree_count in enumerate(tree_counts):
                if tree_index < tree_count:
                    totals[index] = totals[index] + values[index]
        for total, tree_count in zip(totals, tree_counts, strict=True):
            yield _build_evaluation(model, np.divide(total, tree_count)[inverse_indices], fold)


def _get_node_values(tree: Any, X: np.ndarray, depths: np.ndarray) -> np.ndarray:
    """Return the value of the node that each row has reached at each of `depths`."""
    paths = tree.decision_path(X)
    step_counts = np.minimum(depths[:, None], np.diff(paths.indptr) - 1).astype(int)
    return tree.value[paths.indices[paths.indptr[:-1] + step_counts], 0]


def _build_evaluation(model: Any, values: np.ndarray, fold: Fold) -> Evaluation:
    if fold.dataset.is_regression:
        return Evaluation(build_value_response(values))
    return Evaluation(build_class_response("probability", values, model.classes_, fold))
