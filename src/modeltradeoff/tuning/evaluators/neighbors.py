"""Nearest neighbours: one search serves every k, weighting and fold."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from modeltradeoff.config.models import Params
from modeltradeoff.data.response import Response
from modeltradeoff.learners.distinct import find_distinct_rows
from modeltradeoff.tuning.evaluators.base import (
    CandidateEvaluator,
    Evaluation,
    build_class_response,
    build_value_response,
)
from modeltradeoff.tuning.folds import Fold


@dataclass(frozen=True, eq=False)
class _NeighborGraph:
    """For every row of `X_all`, its nearest training rows, nearest first."""

    X_all: Any
    distances: np.ndarray
    indices: np.ndarray


class NeighborEvaluator(CandidateEvaluator):
    """Reads each fold's neighbours off one search among all training rows."""

    nested_params = ("n_neighbors", "weights")

    def __init__(self, estimator_class: Any) -> None:
        super().__init__(estimator_class)
        self._graphs: dict[str, _NeighborGraph] = {}

    def get_invalid_reason(self, params: Params) -> str | None:
        if params["weights"] not in ("uniform", "distance"):
            return f"weights must be 'uniform' or 'distance'; got {params['weights']!r}"
        if params["n_neighbors"] < 1:
            return f"n_neighbors must be at least 1; got {params['n_neighbors']!r}"
        return None

    def evaluate_group(self, group: list[Params], fold: Fold) -> Iterator[Evaluation]:
        model = self.fit_model(max(group, key=lambda params: params["n_neighbors"]), fold)
        counts = {params["n_neighbors"] for params in group}
        neighbors = self._find_neighbors(model, fold, counts)
        for params in group:
            distances, indices = neighbors[params["n_neighbors"]]
            yield Evaluation(_combine_targets(model, fold, distances, indices, params["weights"]))

    def predict_response(self, model: Any, fold: Fold) -> Response:
        neighbors = self._find_neighbors(model, fold, {model.n_neighbors})
        return _combine_targets(model, fold, *neighbors[model.n_neighbors], model.weights)

    def _find_neighbors(
        self, model: Any, fold: Fold, counts: set[int]
    ) -> dict[int, tuple[np.ndarray, np.ndarray]]:
        """Return, for each count, the distances and the indices among the fold's rows to fit."""
        X = np.asarray(fold.X_val)
        if model.is_order_stable_:
            distances, indices = (
                self._read_graph(model, fold) if fold.shares_rows else model.kneighbors(X)
            )
            return {count: (distances[:, :count], indices[:, :count]) for count in counts}
        unique_indices, inverse_indices = find_distinct_rows(X)
        X = X[unique_indices]
        all_distances, all_indices = model.kneighbors(X)
        neighbors = {}
        for count in counts:
            distances = all_distances[:, :count].copy()
            indices = all_indices[:, :count].copy()
            if count < model.n_neighbors:
                # Which of two equidistant rows a tree returns depends on the count.
                is_tied = all_distances[:, count - 1] == all_distances[:, count]
                if is_tied.any():
                    distances[is_tied], indices[is_tied] = model.kneighbors(X[is_tied], count)
            neighbors[count] = distances[inverse_indices], indices[inverse_indices]
        return neighbors

    def _read_graph(self, model: Any, fold: Fold) -> tuple[np.ndarray, np.ndarray]:
        graph = self._get_graph(model, fold)
        index_in_fold = np.full(fold.dataset.n_train, -1)
        index_in_fold[fold.fit_indices] = np.arange(len(fold.fit_indices))
        indices = index_in_fold[graph.indices[fold.validation_indices]]
        # A stable sort moves the rows that the fold holds out to the end.
        columns = np.argsort(indices < 0, axis=1, kind="stable")[:, : model.n_neighbors]
        indices = np.take_along_axis(indices, columns, axis=1)
        distances = np.take_along_axis(graph.distances[fold.validation_indices], columns, axis=1)
        is_incomplete = (indices < 0).any(axis=1)
        if is_incomplete.any():
            distances[is_incomplete], indices[is_incomplete] = model.kneighbors(
                np.asarray(fold.X_val)[is_incomplete]
            )
        return distances, indices

    def _get_graph(self, model: Any, fold: Fold) -> _NeighborGraph:
        train_count = fold.dataset.n_train
        if model.n_neighbors > len(fold.fit_indices):
            raise ValueError(
                f"n_neighbors must be at most {len(fold.fit_indices)}; got {model.n_neighbors}"
            )
        # A fold holds out a fifth of the rows, so with this margin few rows run short.
        count = min(2 * model.n_neighbors + 4, train_count)
        graph = self._graphs.get(model.effective_metric_)
        if graph is None or graph.X_all is not fold.X_all or graph.indices.shape[1] < count:
            X_all = np.asarray(fold.X_all)
            full_model = self.estimator_class(**model.get_params())
            full_model.fit(X_all[:train_count], fold.dataset.target[:train_count])
            graph = _NeighborGraph(fold.X_all, *full_model.kneighbors(X_all, count))
            self._graphs[model.effective_metric_] = graph
        return graph


def _combine_targets(
    model: Any, fold: Fold, distances: np.ndarray, indices: np.ndarray, weights: str
) -> Response:
    from modeltradeoff.learners.neighbors import average_targets, compute_class_fractions

    if fold.dataset.is_regression:
        return build_value_response(average_targets(fold.y[indices], distances, weights))
    fractions = compute_class_fractions(fold.y[indices], model.classes_, distances, weights)
    return build_class_response("probability", fractions, model.classes_, fold)
