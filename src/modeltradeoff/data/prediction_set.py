"""Several models' responses on the same rows: the input of every analysis."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
import pandas as pd

from modeltradeoff.data.decision import Bins, DecisionRule, format_band_names
from modeltradeoff.data.response import Response
from modeltradeoff.data.schema import Schema
from modeltradeoff.data.splitting import split_row_indices
from modeltradeoff.errors import InputError, make_unknown_name_error

# The name under which tables and figures show the true labels beside the models.
TRUTH = "Y"
_TOLERANCE_IN_STANDARD_DEVIATIONS = 0.25


@dataclass(frozen=True, eq=False, kw_only=True)
class PredictionSet:
    """Aligned and validated responses of several models. A class is its index in `classes`.

    Attributes
    ----------
    task : {"classification", "regression"}
        What the models predict.
    features : DataFrame
        The original feature columns. Its index identifies the rows in every result.
    schema : Schema
        What the columns of `features` are.
    responses : mapping from str to Response
        Each model's output and decision rule.
    classes : tuple of str
        The classes as the input spells them; of two, the second is the positive one. In
        regression, the codes of the bands, which only the paper's views use.
    y_true : ndarray or None
        Each row's true class index or, in regression, its true value.
    sample_weight : ndarray or None
        Each row's non-negative sampling weight.
    entity_ids : ndarray or None
        An integer code for each row's entity. The rows of one entity are not independent.
    groups : DataFrame
        Columns to report on, with the index of `features`. They need not be features.
    cuts : tuple of float
        In regression, the lower bounds of all bands but the first.
    tolerance : float
        In regression, the least difference between two predictions that is a disagreement.
    target_name : str
        What is predicted, in the user's words.
    """

    task: Literal["classification", "regression"]
    features: pd.DataFrame
    schema: Schema
    responses: Mapping[str, Response]
    classes: tuple[str, ...]
    y_true: np.ndarray | None = None
    sample_weight: np.ndarray | None = None
    entity_ids: np.ndarray | None = None
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    cuts: tuple[float, ...] = ()
    tolerance: float = 0.0
    target_name: str = TRUTH

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, model: str) -> Response:
        if model not in self.responses:
            raise make_unknown_name_error("model", model, self.models)
        return self.responses[model]

    @property
    def models(self) -> list[str]:
        return list(self.responses)

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"

    @property
    def class_names(self) -> tuple[str, ...]:
        """The classes or bands as a sentence or a legend names them."""
        if self.is_regression:
            return format_band_names(self.cuts)
        if not all(name.lstrip("-").isdigit() for name in self.classes):
            return self.classes
        if self.target_name.casefold() in ("y", "y_true", "y_test", "label", "target", "truth"):
            return tuple(f"class {name}" for name in self.classes)
        return tuple(f"{self.target_name} = {name}" for name in self.classes)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """Each model's class index, or band index, with a column per model."""
        columns = {model: response.labels for model, response in self.responses.items()}
        return pd.DataFrame(columns, self.features.index)

    @cached_property
    def true_labels(self) -> np.ndarray | None:
        """Each row's true class index, or band index, if `y_true` is known."""
        if self.y_true is None or not self.is_regression:
            return self.y_true
        return Bins(self.cuts).compute_labels(self.y_true)

    def get_labels_with_truth(self) -> pd.DataFrame:
        """Return `labels`, after a column `Y` if `y_true` is known."""
        if self.true_labels is None:
            return self.labels
        true_labels = pd.Series(self.true_labels, self.features.index, name=TRUTH)
        return pd.concat([true_labels, self.labels], axis=1)

    def require_y_true(self) -> np.ndarray:
        """Return `y_true`, or raise `InputError` if it is unknown."""
        if self.y_true is None:
            raise InputError("this needs the true labels, and y is None; pass y or --label")
        return self.y_true

    def get_sampling(self, rows: np.ndarray) -> tuple[np.ndarray | None, np.ndarray | None]:
        """Return `sample_weight` and `entity_ids` for the rows that an index or a mask selects."""
        return (
            None if self.sample_weight is None else self.sample_weight[rows],
            None if self.entity_ids is None else self.entity_ids[rows],
        )

    def find_disagreements(self, a: str, b: str) -> np.ndarray:
        """Return whether the labels differ, or the values by at least `tolerance`, in each row."""
        if not self.is_regression:
            return self[a].labels != self[b].labels
        return self.exceeds_tolerance(np.abs(self[a].values - self[b].values))

    def exceeds_tolerance(self, differences: np.ndarray) -> np.ndarray:
        """Return whether each difference between two values counts as a disagreement."""
        return (differences >= self.tolerance) & (differences > 0)

    def is_duplicate(self, a: str, b: str) -> bool:
        """Return whether two models have the same labels and, if both have any, the same scores."""
        first = self[a]
        second = self[b]
        if first.kind == second.kind and not np.array_equal(first.values, second.values):
            return False
        return np.array_equal(first.labels, second.labels)

    def select_models(self, models: Sequence[str]) -> Self:
        """Return the set with only these models, in this order."""
        return replace(self, responses={model: self[model] for model in models})

    def replace_decisions(self, decisions: Mapping[str, DecisionRule]) -> Self:
        """Return the set with these models' decision rules replaced."""
        changed = {model: replace(self[model], decision=rule) for model, rule in decisions.items()}
        return replace(self, responses={**self.responses, **changed})

    def take_rows(self, row_indices: np.ndarray) -> Self:
        """Return the set with only the rows at these integer indices."""
        sample_weight, entity_ids = self.get_sampling(row_indices)
        return replace(
            self,
            features=self.features.iloc[row_indices],
            responses={model: self[model].take_rows(row_indices) for model in self.models},
            y_true=None if self.y_true is None else self.y_true[row_indices],
            sample_weight=sample_weight,
            entity_ids=entity_ids,
            groups=self.groups.iloc[row_indices] if len(self.groups) else self.groups,
        )

    def sample_rows(self, max_rows: int, seed: int = 0) -> Self:
        """Return at most `max_rows` rows, drawn at random and kept in order."""
        if len(self) <= max_rows:
            return self
        rng = np.random.default_rng(seed)
        return self.take_rows(np.sort(rng.choice(len(self), max_rows, replace=False)))

    def split_rows(
        self, fraction: float = 0.5, max_rows: int | None = None, seed: int = 0
    ) -> tuple[Self, Self]:
        """Split at random into two sets that share no entity.

        The first has about `fraction` of the rows, and at most about `max_rows`.
        """
        first_count = min(round(fraction * len(self)), max_rows or len(self))
        first, second = split_row_indices(len(self), first_count, self.entity_ids, seed)
        return self.take_rows(first), self.take_rows(second)


def compute_default_tolerance(responses: Mapping[str, Response]) -> float:
    """Return a quarter of the standard deviation of all predictions, to two significant digits.

    It uses the predictions and not the target, so that it does not depend on whether labels are
    given and stays small where the target is mostly noise. The outer 1% at each end are clipped.
    """
    values = np.concatenate([response.values for response in responses.values()])
    clipped = np.clip(values, *np.quantile(values, [0.01, 0.99]))
    spread = clipped.std() or values.std()
    return float(f"{_TOLERANCE_IN_STANDARD_DEVIATIONS * spread:.2g}")
