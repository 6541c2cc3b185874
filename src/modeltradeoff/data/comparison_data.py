"""Everything that is known about a set of models before any analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import pandas as pd

from modeltradeoff.data.decision import DecisionRule, Threshold
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.data.thresholds import ThresholdSetting, resolve_thresholds
from modeltradeoff.errors import InputError


class FittedModel(Protocol):
    """A model that can be called on new rows. `io.adapters.ModelAdapter` implements it."""

    def predict_response(self, X: pd.DataFrame) -> Response:
        """Return the response for rows with the original feature columns."""

    def replace_decision(self, decision: DecisionRule | None) -> Self:
        """Return the model with this decision rule."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ComparisonData:
    """The predictions of a set of models, the fitted models, and how the input was read.

    Attributes
    ----------
    test : PredictionSet
        The responses on rows that the models were not fitted to.
    train : PredictionSet or None
        The responses on the rows that they were fitted to.
    out_of_fold : PredictionSet or None
        The cross-validated responses on those rows.
    estimators : mapping from str to FittedModel
        The fitted models that are available. Call them through `get_estimator`.
    interpretable : frozenset of str
        The models that a person can read.
    titles : mapping from str to str
        The full names of models whose keys are abbreviations.
    roles : DataFrame
        For users' tables, a row per input column: `column`, `role` and `reason`.
    notes : tuple of str
        Sentences on how the input was read. They hold no row's values or id.
    constraints : mapping from str to sequence of str
        The features that counterfactuals leave `locked`, or move only `up` or `down` on the way
        to the positive class.
    input_hashes : mapping from str to str
        The SHA-256 of each input file, by file name.
    """

    test: PredictionSet
    train: PredictionSet | None = None
    out_of_fold: PredictionSet | None = None
    estimators: Mapping[str, FittedModel] = field(default_factory=dict)
    interpretable: frozenset[str] = frozenset()
    titles: Mapping[str, str] = field(default_factory=dict)
    roles: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    constraints: Mapping[str, Sequence[str]] = field(default_factory=dict)
    input_hashes: Mapping[str, str] = field(default_factory=dict)

    @property
    def selection_set(self) -> PredictionSet:
        """The rows that choose models: out-of-fold if known, so that test rows only check."""
        return self.test if self.out_of_fold is None else self.out_of_fold

    def get_estimator(self, model: str) -> FittedModel:
        """Return a fitted model that applies the same decision rule as its stored responses."""
        decision = self.test[model].decision
        if model not in self.estimators:
            raise InputError(
                f"this needs the fitted model {model!r}, and only its predictions are available; "
                "use Comparison.from_estimators, or Comparison.load(..., models=True)"
            )
        return self.estimators[model].replace_decision(decision)

    def apply_thresholds(
        self, threshold: ThresholdSetting = None, selection_rate: float | None = None
    ) -> Self:
        """Return the data with the user's thresholds, or those that give `selection_rate`."""
        decisions: dict[str, Threshold] = resolve_thresholds(
            self.selection_set, threshold, selection_rate
        )
        if not decisions:
            return self

        def update_set(predictions: PredictionSet | None) -> PredictionSet | None:
            return None if predictions is None else predictions.replace_decisions(decisions)

        return replace(
            self,
            test=self.test.replace_decisions(decisions),
            train=update_set(self.train),
            out_of_fold=update_set(self.out_of_fold),
        )
