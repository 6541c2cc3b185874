"""Name the bad cells in columns of labels and predictions, and rescale percentages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
import pandas as pd

from modeltradeoff.data.thresholds import ThresholdSetting
from modeltradeoff.errors import InputError
from modeltradeoff.io.labels import (
    MAX_CLASSES,
    PROBABILITY_TOLERANCE,
    check_complete,
    format_label,
    has_fractions,
    normalize_label,
    to_numeric_values,
)
from modeltradeoff.io.roles.column_profiles import (
    MIN_VALID_FRACTION,
    Target,
    compute_unit_fraction,
    to_numbers,
)
from modeltradeoff.io.roles.model_columns import ModelColumns

_MAX_TYPO_FRACTION = 0.01


@dataclass(frozen=True, eq=False)
class ModelOutputs:
    """The `predictions` and `scores` of `build_comparison_data`, and notes on their reading."""

    predictions: dict[str, pd.Series | pd.DataFrame]
    scores: dict[str, pd.Series | pd.DataFrame]
    notes: tuple[str, ...]


def check_label_cells(column: pd.Series) -> None:
    """Refuse a missing label, text among numbers, or a rare misspelling of one of two classes."""
    check_complete(column)
    if column.dtype.kind != "O":
        return
    counts = column.value_counts()
    is_rare = counts <= max(1, _MAX_TYPO_FRACTION * len(column))
    common_values = counts.index[~is_rare].astype(str).str.casefold().unique()
    if len(counts) > MAX_CLASSES or len(common_values) == 2:
        if to_numbers(column) is not None:
            to_numeric_values(column)
        for value in counts.index[is_rare] if len(common_values) == 2 else ():
            if _is_misspelling(value, common_values):
                raise _make_cell_error(column, column == value, " or ".join(common_values))


def extract_model_outputs(
    table: pd.DataFrame, models: Sequence[ModelColumns], target: Target, threshold: ThresholdSetting
) -> ModelOutputs:
    """Return each model's columns, after checking their cells against `target`."""
    columns = [table[model.value_column] for model in models if model.value_column]
    _check_class_cells([column for column in columns if target.has_classes(column)], target)
    predictions = {}
    scores = {}
    percent_models = []
    for model in models:
        cutoff = threshold.get(model.name) if isinstance(threshold, Mapping) else threshold
        column_name = model.score_column or model.value_column
        if model.class_columns:
            matrix = {key: to_numeric_values(table[n]) for key, n in model.class_columns.items()}
            output = pd.DataFrame(matrix, table.index)
            is_percent = output.sum(axis=1).median() > 50
        else:
            output = _to_prediction_column(table[column_name], target)
            # A threshold over 1 is in the column's own units.
            has_own_units = isinstance(cutoff, int | float) and cutoff > 1
            is_percent = target.is_percentage(output) and not has_own_units
            if not is_percent and cutoff is None and target.is_binary:
                _check_probability_cells(output)
        if is_percent:
            output = output / 100
            percent_models.append(model.name)
        if model.value_column and len(model.columns) > 1:
            predictions[model.name] = table[model.value_column]
            scores[model.name] = output
        else:
            predictions[model.name] = output
    note = f"{', '.join(percent_models)}: values from 0 to 100 are read as percentages."
    return ModelOutputs(predictions, scores, (note,) if percent_models else ())


def _to_prediction_column(column: pd.Series, target: Target) -> pd.Series:
    """Return a column of numbers as numbers, which names any text among them."""
    check_complete(column)
    is_text = column.dtype.kind == "O" and not target.has_classes(column)
    if is_text and to_numbers(column) is not None:
        return pd.Series(to_numeric_values(column), column.index, name=column.name)
    return column


def _check_probability_cells(column: pd.Series) -> None:
    if not has_fractions(column):
        return
    numbers = column.to_numpy(dtype=float)
    if MIN_VALID_FRACTION <= compute_unit_fraction(numbers) < 1:
        is_outside = pd.Series(np.abs(numbers - 0.5) > 0.5 + PROBABILITY_TOLERANCE)
        raise _make_cell_error(column, is_outside, "probabilities in [0, 1], or have a threshold")


def _check_class_cells(columns: Sequence[pd.Series], target: Target) -> None:
    """Refuse a class that only one model predicts, if it is a third one or a misspelling."""
    if target.encoding is None:
        return
    classes = [name.casefold() for name in target.encoding.classes]
    columns = [column for column in columns if not has_fractions(column)]
    values_by_column = [column.dropna().unique() for column in columns]
    keys = [key for values in values_by_column for key in set(map(normalize_label, values))]
    for column, values in zip(columns, values_by_column, strict=True):
        for value in values:
            key = normalize_label(value)
            if key in target.encoding.indices or key in ("?", "-") or keys.count(key) > 1:
                continue
            is_text_among_numbers = isinstance(key, str) and target.numbers is not None
            if target.is_binary or is_text_among_numbers or _is_misspelling(value, classes):
                expected = f"the classes {', '.join(target.encoding.classes)}"
                raise _make_cell_error(column, column == value, expected)


def _is_misspelling(value: object, classes: Sequence[str]) -> bool:
    text = str(value).casefold()
    is_numbered = any(character.isdigit() for character in text)
    return (
        text not in classes and not is_numbered and bool(get_close_matches(text, classes, 1, 0.66))
    )


def _make_cell_error(column: pd.Series, is_bad: pd.Series, expected: str) -> InputError:
    row_index = is_bad.to_numpy(dtype=bool, na_value=False).argmax()
    return InputError(
        f"column {column.name!r} must hold {expected}; got "
        f"{format_label(column.iloc[row_index])!r} in row {row_index + 1:,}; correct that cell"
    )
