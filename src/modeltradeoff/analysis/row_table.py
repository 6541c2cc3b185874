"""Rows as a table: their ids, two models' answers, the truth, the groups and the features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from modeltradeoff.analysis.cohorts import get_row_scores
from modeltradeoff.data.feature import Feature
from modeltradeoff.data.prediction_set import TRUTH, PredictionSet
from modeltradeoff.errors import InputError


@dataclass(frozen=True)
class RowColumn:
    """A column that is built only for the row indices that `take_values` is given."""

    name: str
    take_values: Callable[[np.ndarray], pd.Series]


class RowIds:
    """The rows' index labels as text. A label may repeat, and its `occurrence` counts from 1."""

    def __init__(self, index: pd.Index) -> None:
        levels = [index.get_level_values(level).astype(str) for level in range(index.nlevels)]
        self.texts = levels[0].str.cat(levels[1:], sep=", ", na_rep="")
        self.occurrences = np.ones(len(index), dtype=np.int64)
        if not self.texts.is_unique:
            codes = self.texts.factorize()[0]
            self.occurrences += pd.Series(codes).groupby(codes).cumcount().to_numpy()

    def find_rows(self, text: str) -> np.ndarray:
        """Return the integer indices of all rows with this label, or raise `InputError`."""
        row_indices = np.flatnonzero(self.texts == text)
        if not len(row_indices):
            raise InputError(
                f"row must be the id of a test row, such as {self.texts[0]!r}; got {text!r}"
            )
        return row_indices


def list_row_columns(predictions: PredictionSet, models: Sequence[str]) -> list[RowColumn]:
    """Return the columns, with distinct names. The ids are named as in `find_contested_rows`."""
    index = predictions.features.index
    columns: dict[str, RowColumn] = {}

    def add_column(name: str, role: str, take_values: Callable[[np.ndarray], pd.Series]) -> None:
        while name in columns:
            name = f"{name} ({role})"
        columns[name] = RowColumn(name, take_values)

    def add_array(name: str, role: str, values: np.ndarray | pd.Index | pd.Categorical) -> None:
        add_column(name, role, lambda row_indices: pd.Series(values.take(row_indices)))

    def to_classes(labels: np.ndarray) -> np.ndarray | pd.Categorical:
        if predictions.is_regression:
            return labels
        return pd.Categorical.from_codes(labels, predictions.classes, validate=False)

    for level, name in enumerate(index.names):
        add_array(str(name or "row"), "id", index.get_level_values(level))
    if predictions.y_true is not None:
        add_array(TRUTH, "truth", to_classes(predictions.y_true))
    for model in models:
        response = predictions[model]
        answers = response.values if predictions.is_regression else response.labels
        add_array(model, "model", to_classes(answers))
        if response.has_scores:
            score_name = "probability" if response.kind == "probability" else "score"
            add_array(f"{model} {score_name}", "model", get_row_scores(response))
    for name, values in predictions.groups.items():
        if name not in predictions.schema.names:
            add_column(str(name), "group", values.take)
    for feature in predictions.schema:
        add_column(str(feature.name), "feature", partial(_take_feature, predictions, feature))
    return list(columns.values())


def sort_rows(column: RowColumn, row_indices: np.ndarray, *, descending: bool) -> np.ndarray:
    """Return `row_indices` in the order of a column, with missing values last."""
    values = column.take_values(row_indices).reset_index(drop=True)
    if values.dtype == object:
        # Objects of different types cannot be compared with each other.
        values = values.astype("str")
    return row_indices[values.sort_values(ascending=not descending, kind="stable").index]


def build_row_table(columns: Sequence[RowColumn], row_indices: np.ndarray) -> pd.DataFrame:
    """Return these rows, in this order."""
    return pd.DataFrame({column.name: column.take_values(row_indices).array for column in columns})


def _take_feature(
    predictions: PredictionSet, feature: Feature, row_indices: np.ndarray
) -> pd.Series:
    if feature.dtype:
        return predictions.features[feature.name].take(row_indices)
    encoded = feature.encode_column(predictions.features[feature.columns].take(row_indices))
    return pd.Series(encoded, dtype="category").map(feature.format_value)
