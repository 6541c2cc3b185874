"""A prepared dataset, split into training and test rows."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modeltradeoff.data.feature import Feature
from modeltradeoff.data.schema import Schema
from modeltradeoff.data.splitting import split_row_indices


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows to learn from. After `split_rows`, the first `n_train` are the training rows.

    Attributes
    ----------
    features : DataFrame
        The original columns. The index numbers the rows in their order in the input.
    target : ndarray
        Each row's index in `classes` or, in regression, its value.
    schema : Schema
        What the columns of `features` are.
    groups : DataFrame
        Columns to report on. They need not be features.
    classes : tuple of str
        The names of the classes; empty in regression.
    cuts : tuple of float
        In regression, the lower bounds of all bands but the first.
    n_train : int
        The number of training rows.
    notes : tuple of str
        Sentences on how the input was read.
    task : {"classification", "regression"}
        What `target` is.
    sample_weight : ndarray or None
        Each row's sampling weight.
    entity_ids : ndarray or None
        An integer code for each row's entity. Every split and fold keeps an entity together.
    target_name : str
        What is predicted, in the user's words.
    roles : DataFrame
        For a user's table, a row per input column: `column`, `role` and `reason`.
    """

    features: pd.DataFrame
    target: np.ndarray
    schema: Schema
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    classes: tuple[str, ...] = ("0", "1")
    cuts: tuple[float, ...] = ()
    n_train: int = 0
    notes: tuple[str, ...] = ()
    task: Literal["classification", "regression"] = "classification"
    sample_weight: np.ndarray | None = None
    entity_ids: np.ndarray | None = None
    target_name: str = "Y"
    roles: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def from_frame(
        cls,
        features: pd.DataFrame,
        target: ArrayLike,
        groups: pd.DataFrame | None = None,
        declared: tuple[Feature, ...] = (),
    ) -> Self:
        """Build a dataset whose schema is inferred, except for the `declared` features.

        Set the other fields with `dataclasses.replace`.
        """
        features = features.reset_index(drop=True)
        groups = features[[]] if groups is None else groups.reset_index(drop=True)
        schema = Schema.infer(features, declared, groups.columns)
        values = np.asarray(target)
        return cls(features, values.astype(int) if values.dtype == bool else values, schema, groups)

    @property
    def is_regression(self) -> bool:
        return self.task == "regression"

    @property
    def train(self) -> Self:
        return self.take_rows(np.arange(self.n_train))

    @property
    def test(self) -> Self:
        return self.take_rows(np.arange(self.n_train, len(self.target)))

    def take_rows(self, row_indices: np.ndarray) -> Self:
        """Return the dataset with only the rows at these integer indices."""
        return replace(
            self,
            features=self.features.iloc[row_indices],
            target=self.target[row_indices],
            groups=self.groups.iloc[row_indices] if len(self.groups) else self.groups,
            sample_weight=None if self.sample_weight is None else self.sample_weight[row_indices],
            entity_ids=None if self.entity_ids is None else self.entity_ids[row_indices],
        )

    def split_rows(self, seed: int = 40, test_size: float = 0.2) -> Self:
        """Apply the paper's split, which is shuffled and not stratified, keeping entities whole."""
        from sklearn.model_selection import train_test_split

        row_count = len(self.target)
        if self.entity_ids is None:
            train, test = train_test_split(
                np.arange(row_count), test_size=test_size, random_state=seed
            )
        else:
            test_count = round(test_size * row_count)
            test, train = split_row_indices(row_count, test_count, self.entity_ids, seed)
            # Searches take the first training rows as a random sample.
            train = np.random.default_rng(seed).permutation(train)
        return replace(self.take_rows(np.concatenate([train, test])), n_train=len(train))
