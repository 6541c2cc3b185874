"""The estimator of short rules for where two models disagree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from modeltradeoff.analysis.subgroups.binning import MIN_RULE_ROWS
from modeltradeoff.analysis.subgroups.box_cover import SearchSettings
from modeltradeoff.analysis.subgroups.context import SearchContext, limit_blas_threads
from modeltradeoff.analysis.subgroups.directions import find_matching_rows
from modeltradeoff.analysis.subgroups.disagreement_search import search_disagreement_rules
from modeltradeoff.analysis.subgroups.estimator_base import RuleUnionEstimator
from modeltradeoff.data.decision import DecisionRule
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.data.schema import Schema
from modeltradeoff.errors import InputError
from modeltradeoff.io.adapters import ModelAdapter, adapt_model
from modeltradeoff.io.containers import align_columns
from modeltradeoff.io.labels import MAX_CLASSES, LabelEncoding, encode_labels, format_labels
from modeltradeoff.io.row_attributes import resolve_row_attributes

# One fit serves one pair, so it can afford more work than a report's search.
_ROUND_COUNT = 6
_SYNTHETIC_FACTOR = 3


class DisagreementRules(RuleUnionEstimator):
    """Find a few short rules for where two classifiers disagree.

    Disagreements are rare, but each model's own predictions are plentiful. So each model is
    imitated, the imitations label many synthetic rows near the real ones, and the rules are fitted
    to all of them, for the best expected F1.

    Parameters
    ----------
    max_rules : int, default=9
        The most rules, over all directions.
    max_conditions : int, default=6
        The most conditions in a rule. A range with two ends counts as two.
    schema : Schema, optional
        What the columns are. By default it is inferred.
    random_state : int, default=0
        Seeds the synthetic rows and the search.

    Attributes
    ----------
    rules_ : DataFrame
        A row per rule: the `rule`, the classes that `a` and `b` most often disagree with there, the
        `rows` that it covers, the fraction of them that `differ` in any direction, and the number
        `matching` those two classes. These describe the rows that it was fitted to.
    schema_ : Schema
        The features that the rules refer to.
    feature_names_in_ : ndarray of str
        The columns of `X`, except the one that `sample_weight` names.

    Examples
    --------
    >>> X = pd.DataFrame({"age": np.arange(400) % 50 + 20})
    >>> DisagreementRules().fit(X, X.age >= 30, X.age >= 40).rules_
            rule     a      b  rows  differ  matching
    0  age 30–39  True  False    80     1.0        80
    """

    def __init__(
        self,
        max_rules: int = 9,
        max_conditions: int = 6,
        schema: Schema | None = None,
        random_state: int = 0,
    ) -> None:
        self.max_rules = max_rules
        self.max_conditions = max_conditions
        self.schema = schema
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        a: Any,
        b: Any,
        models: Sequence[Any] | Mapping[str, Any] = (None, None),
        *,
        sample_weight: Any = None,
    ) -> Self:
        """Find the rules.

        Parameters
        ----------
        X : DataFrame, Polars or Arrow table, sparse matrix or array-like
            The features.
        a, b : array-like
            The two models' predicted classes for the rows of `X`.
        models : sequence or mapping of two entries, default=(None, None)
            The fitted models or their predict functions. One that is given is called on the
            synthetic rows, and one that is None is imitated.
        sample_weight : str or array-like, optional
            Sampling weights, or the column of `X` that holds them, which is then no feature.

        Returns
        -------
        DisagreementRules
            The fitted estimator.
        """
        table = self._validate_features(X, sample_weight)
        models = list(models.values() if isinstance(models, Mapping) else models)
        if len(models) != 2:
            raise InputError(f"models must have 2 entries, for a and b; got {len(models)}")
        labels = align_columns({"a": a, "b": b}, table.index)
        for name in "ab":
            if (value_count := labels[name].nunique()) > MAX_CLASSES:
                raise InputError(
                    f"{name} must hold at most {MAX_CLASSES} classes; got {value_count:,} distinct "
                    "values. For scores or regression, use Comparison"
                )
        encoding = encode_labels(labels)
        attributes = resolve_row_attributes(table, sample_weight, False, ())
        features = table.drop(columns=list(attributes.roles))
        self.schema_ = self.schema or Schema.infer(features)
        predictions = PredictionSet(
            task="classification",
            features=features,
            schema=self.schema_,
            responses={
                name: Response("label", encoding.get_indices(labels[name])) for name in "ab"
            },
            classes=encoding.classes,
            sample_weight=attributes.sample_weight,
        )
        estimators = {
            name: _LabelPredictor(_adapt_if_estimator(model, X), encoding)
            for name, model in zip("ab", models, strict=True)
            if model is not None
        }
        context = SearchContext(
            predictions, estimators, seed=self.random_state, synthetic_factor=_SYNTHETIC_FACTOR
        )
        settings = SearchSettings(
            max_rules=self.max_rules, max_conditions=self.max_conditions, round_count=_ROUND_COUNT
        )
        with limit_blas_threads():
            directed_rules = search_disagreement_rules(context, "a", "b", settings)

        is_different = predictions.find_disagreements("a", "b")
        weights = np.ones(len(table)) if sample_weight is None else attributes.sample_weight
        records = []
        for found in directed_rules:
            is_covered = found.rule.covers(features)
            if is_covered.sum() >= MIN_RULE_ROWS and (weights * is_covered).any():
                a_class = encoding.values[found.direction.a_index]
                b_class = encoding.values[found.direction.b_index]
                rate = np.average(is_different, weights=weights * is_covered)
                is_matching = find_matching_rows(predictions, "a", "b", found.direction)
                matching_count = is_matching[is_covered].sum()
                records.append(
                    (found.rule, a_class, b_class, is_covered.sum(), rate, matching_count)
                )
        records.sort(key=lambda record: -record[3] * record[4])
        self.rules_ = pd.DataFrame(
            records, columns=["rule", "a", "b", "rows", "differ", "matching"]
        )
        return self


def _adapt_if_estimator(model: Any, X: Any) -> Any:
    is_function = callable(model) and not hasattr(model, "predict") and not isinstance(model, type)
    return model if is_function else adapt_model(model, X, task="classification")


@dataclass(frozen=True)
class _LabelPredictor:
    """An adapter or a predict function as a `FittedModel` that gives the classes of `encoding`."""

    model: Any
    encoding: LabelEncoding

    def predict_response(self, X: pd.DataFrame) -> Response:
        if isinstance(self.model, ModelAdapter) and self.model.encoding is not None:
            classes = np.array(self.model.encoding.values, dtype=object)
            labels = classes[self.model.predict_labels(X)]
        else:
            labels = np.ravel(self.model(X))
        class_indices = self.encoding.get_indices(labels)
        if (class_indices < 0).all():
            raise InputError(
                f"models must predict the classes of a and b, {format_labels(self.encoding.values)}"
                f"; got {format_labels(pd.unique(labels))}"
            )
        return Response("label", class_indices)

    def replace_decision(self, decision: DecisionRule | None) -> Self:
        return self
