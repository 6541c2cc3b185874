"""The score of a candidate's response on a fold."""

from dataclasses import dataclass, replace

import numpy as np

from modeltradeoff.config.models import Search
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.data.decision import Threshold
from modeltradeoff.data.response import Response, ResponseKind
from modeltradeoff.metrics.base import RESPONSE_KINDS, Metric
from modeltradeoff.metrics.registry import choose_metric_name, get_metric
from modeltradeoff.tuning.folds import Fold
from modeltradeoff.tuning.partitions import FOLD_COUNT


@dataclass(frozen=True)
class Scores:
    """The metric's value and, for classes, the precision and recall that the paper reports."""

    value: float
    precision: float = np.nan
    recall: float = np.nan


@dataclass(frozen=True)
class Scorer:
    """A metric, and the decision rule by which scores become labels, as in `Search`."""

    metric: Metric
    threshold: float | None = None
    selection_rate: float | None = None

    def score_response(self, response: Response, fold: Fold) -> Scores:
        """Return the weighted scores of a response for the fold's validation rows."""
        if not self.metric.is_applicable(response):
            return Scores(np.nan)
        weights = fold.validation_weight
        response = self._apply_decision(response, weights)
        value = self.metric.compute_value(fold.y_val, self.metric.get_y_pred(response), weights)
        if fold.dataset.is_regression:
            return Scores(value)
        class_count = len(fold.dataset.classes)
        cells = fold.y_val.astype(int) * class_count + response.labels
        confusion = np.bincount(cells, weights, class_count**2).reshape(class_count, class_count)
        true_totals = confusion.sum(axis=1)
        predicted_totals = confusion.sum(axis=0)
        # The positive one of two classes, or the macro average over the classes that occur.
        classes = [1] if class_count == 2 else np.flatnonzero(true_totals + predicted_totals)
        precision, recall = (
            float((confusion.diagonal() / np.where(totals > 0, totals, 1))[classes].mean())
            for totals in (predicted_totals, true_totals)
        )
        return Scores(value, precision, recall)

    def _apply_decision(self, response: Response, weights: np.ndarray | None) -> Response:
        if not response.has_scores or response.values.ndim == 2:
            return response
        threshold = self.threshold
        if self.selection_rate is not None:
            threshold = -np.quantile(
                -response.values, self.selection_rate, weights=weights, method="inverted_cdf"
            )
        return response if threshold is None else replace(response, decision=Threshold(threshold))


def build_scorer(
    search: Search, dataset: Dataset, kind: ResponseKind, metric: Metric | None = None
) -> Scorer:
    """Return the scorer for an estimator whose responses are of this `kind`.

    `metric` replaces `search.metric`. If the estimator lacks the response that it needs, such as
    probabilities for log loss, the metric is the one that "auto" stands for.
    """
    class_count = None if dataset.is_regression else len(dataset.classes)
    if metric is None and search.metric != "auto":
        metric = get_metric(search.metric, class_count)
    if metric is None or kind not in RESPONSE_KINDS[metric.response]:
        train = dataset.train
        # Scores cannot be ranked in a fold that has only one class.
        can_rank = class_count is not None and _count_filled_classes(train) >= 2
        name = choose_metric_name(
            train.target,
            class_count,
            has_scores=can_rank and kind in RESPONSE_KINDS["score"],
            has_threshold=search.threshold is not None or search.selection_rate is not None,
            sample_weight=train.sample_weight,
        )
        metric = get_metric(name, class_count)
    return Scorer(metric, search.threshold, search.selection_rate)


def _count_filled_classes(train: Dataset) -> int:
    """Return how many classes have enough rows, or entities, to occur in every fold."""
    labels = train.target
    if train.entity_ids is not None:
        labels = np.unique(np.column_stack([labels, train.entity_ids]), axis=0)[:, 0]
    return int((np.bincount(labels) >= FOLD_COUNT).sum())
