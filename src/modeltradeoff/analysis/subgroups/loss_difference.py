"""The estimator of short rules for where one model is worse than another."""

from typing import Any, Self

import numpy as np
import pandas as pd

from modeltradeoff.analysis.subgroups.binning import MIN_RULE_ROWS
from modeltradeoff.analysis.subgroups.box_cover import SearchSettings
from modeltradeoff.analysis.subgroups.context import SearchContext, limit_blas_threads
from modeltradeoff.analysis.subgroups.estimator_base import RuleUnionEstimator
from modeltradeoff.analysis.subgroups.segment_search import search_segments
from modeltradeoff.data.thresholds import ThresholdSetting
from modeltradeoff.io.from_arrays import build_comparison_data
from modeltradeoff.io.tasks import Task
from modeltradeoff.learners.parameters import check_non_negative
from modeltradeoff.metrics.gaps import PairedLosses
from modeltradeoff.metrics.registry import MetricSpec, resolve_metric
from modeltradeoff.metrics.sampling import normalize_weights

_ROUND_COUNT = 5


class LossDifferenceRules(RuleUnionEstimator):
    """Find a few short rules for where model b has a greater loss than model a.

    The rules cover the most loss beyond b's overall deficit, if it has one. Without evidence of
    such rows there are no rules. To find where a is worse, exchange the two.

    Parameters
    ----------
    metric : str, CostMatrix, CustomMetric or callable, default="auto"
        Gives each row's loss. It takes the same values as in `Comparison`.
    tolerance : float, default=0.0
        A row counts only by how far its difference in loss exceeds this, in the metric's units.
    max_rules : int, default=5
        The most rules.
    max_conditions : int, default=6
        The most conditions in a rule. A range with two ends counts as two.
    random_state : int, default=0
        Seeds the synthetic rows and the search.

    Attributes
    ----------
    rules_ : DataFrame
        A row per rule: the `rule`, the `rows` that it covers, the mean `difference` in loss there
        (b's less a's), and its `contribution` to the overall gap. These describe the rows that it
        was fitted to, and so overstate the difference; `Comparison.find_segments` does not.
    metric_ : Metric
        The metric that was used.
    feature_names_in_ : ndarray of str
        The columns of `X`, except those that `sample_weight` and `entity_id` name.

    Examples
    --------
    >>> X = pd.DataFrame({"age": np.arange(400) % 50 + 20})
    >>> y = np.arange(400) // 50 % 2
    >>> b = np.where(X.age >= 60, 1 - y, y)
    >>> LossDifferenceRules(metric="accuracy").fit(X, y, y, b).rules_
           rule  rows  difference  contribution
    0  age ≥ 60    80         1.0           0.2
    """

    def __init__(
        self,
        metric: MetricSpec = "auto",
        *,
        tolerance: float = 0.0,
        max_rules: int = 5,
        max_conditions: int = 6,
        random_state: int = 0,
    ) -> None:
        self.metric = metric
        self.tolerance = tolerance
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        a: Any,
        b: Any,
        *,
        sample_weight: Any = None,
        entity_id: Any = None,
        threshold: ThresholdSetting = None,
        positive: Any = None,
        task: Task | None = None,
    ) -> Self:
        """Find the rules.

        Parameters
        ----------
        X : DataFrame, Polars or Arrow table, sparse matrix or array-like
            The columns to search, group columns included.
        y : array-like
            The true labels or values.
        a, b : array-like
            The two models' labels, probabilities, margins or values for the rows of `X`.
        sample_weight : str or array-like, optional
            Sampling weights, or the column of `X` that holds them, which is then no feature.
        entity_id : str, array-like or False, optional
            Each row's entity, or the column of `X` that holds it. By default it is inferred, and
            with False the rows are independent.
        threshold : float or mapping with the keys "a" and "b", optional
            The least score that is a positive prediction.
        positive : optional
            Of two classes, the positive one.
        task : {"classification", "regression"}, optional
            By default it is inferred.

        Returns
        -------
        LossDifferenceRules
            The fitted estimator.
        """
        check_non_negative(self, "tolerance")
        predictions = build_comparison_data(
            self._validate_features(X, sample_weight, entity_id),
            {"a": a, "b": b},
            y,
            sample_weight=sample_weight,
            entity_id=entity_id,
            threshold=threshold,
            positive=positive,
            task=task,
        ).test
        self.metric_ = resolve_metric(self.metric, predictions)
        differences = PairedLosses(predictions, self.metric_, "a", "b").differences
        context = SearchContext(predictions, seed=self.random_state)
        settings = SearchSettings(
            max_rules=self.max_rules, max_conditions=self.max_conditions, round_count=_ROUND_COUNT
        )
        with limit_blas_threads():
            rules = search_segments(context, "a", "b", self.metric_, self.tolerance, settings)

        weights = normalize_weights(predictions.sample_weight, len(predictions))
        records = []
        for rule in rules:
            is_covered = rule.covers(predictions.features)
            if is_covered.sum() >= MIN_RULE_ROWS and weights[is_covered].any():
                difference = np.average(differences[is_covered], weights=weights[is_covered])
                contribution = difference * weights[is_covered].sum()
                records.append((rule, is_covered.sum(), difference, contribution))
        records.sort(key=lambda record: -record[3])
        self.rules_ = pd.DataFrame(records, columns=["rule", "rows", "difference", "contribution"])
        return self
