"""Typed values of a feature, and counterfactuals that aim at another model's answer."""

import numpy as np
import pandas as pd

from modeltradeoff.data.feature import Feature
from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.individuals.constraints import Constraints
from modeltradeoff.individuals.counterfactuals import Counterfactuals
from modeltradeoff.individuals.targets import choose_targets

# Floats hold every whole number up to here.
_MAX_MAGNITUDE = 1e15


def list_level_texts(feature: Feature) -> list[str]:
    """Return the text of each level of a category, band or flag. Other features have none."""
    level_count = 2 if feature.kind == "flag" else len(feature.levels)
    return [feature.format_value(index) for index in range(level_count)]


def parse_value(feature: Feature, text: str) -> float:
    """Return the encoded value that `text` names: the inverse of `Feature.format_value`."""
    level_texts = list_level_texts(feature)
    if text in level_texts:
        return float(level_texts.index(text))
    special_values = {meaning: float(code) for code, meaning in feature.codes}
    if feature.nullable:
        special_values[feature.format_value(np.nan)] = np.nan
    if text in special_values:
        return special_values[text]
    if level_texts:
        raise make_unknown_name_error(f"value of {feature.name}", text, level_texts)
    value = parse_bound(feature, text)
    if feature.is_discrete and value % 1:
        raise InputError(f"{feature.name} must be a whole number; got {text!r}")
    return value


def parse_bound(feature: Feature, text: str) -> float:
    """Return the encoding of a date, if `feature` holds dates, and else of any number."""
    if feature.kind != "date":
        return parse_number(str(feature.name), text)
    date = pd.to_datetime(text, format="ISO8601", errors="coerce")
    if pd.isna(date) or not pd.Timestamp.min.year < date.year < pd.Timestamp.max.year:
        raise InputError(f"{feature.name} must be a date, such as 2024-12-31; got {text!r}")
    return float(feature.encode_column(pd.DataFrame({feature.name: [date]}))[0])


def parse_number(parameter: str, text: str) -> float:
    """Return the finite number in `text`, or raise an `InputError` that names `parameter`."""
    try:
        value = float(text)
    except ValueError:
        raise InputError(f"{parameter} must be a number; got {text!r}") from None
    if not abs(value) < _MAX_MAGNITUDE:
        raise InputError(f"{parameter} must be finite, and under 1e15 in size; got {text!r}")
    return value


def choose_rival_targets(
    explainer: Counterfactuals, rows: pd.DataFrame, labels: np.ndarray, rival_labels: np.ndarray
) -> np.ndarray:
    """Return the rival model's class or band where it differs, and else the nearest other one."""
    return np.where(labels != rival_labels, rival_labels, choose_targets(explainer.models[0], rows))


def find_changes_to_targets(
    explainer: Counterfactuals,
    rows: pd.DataFrame,
    labels: np.ndarray,
    targets: np.ndarray,
    constraints: Constraints,
    *,
    dice_count: int | None = None,
) -> pd.DataFrame:
    """Return `Counterfactuals.changes` for a search from each row's label to its target.

    The column `row` is the integer index in `rows`. The directions in `constraints` lead to a later
    class, and are reversed for an earlier one. `dice_count` is that of `search_rows`.
    """
    rows = rows.reset_index(drop=True)
    counterfactuals = []
    for (target, is_later), part in rows.groupby([targets, targets > labels]):
        directed = constraints if is_later else constraints.reverse_directions()
        counterfactuals.append(
            explainer.search_rows(part, directed, int(target), dice_count=dice_count)
        )
    non_empty = [table for table in counterfactuals if len(table)]
    return explainer.changes(rows, pd.concat(non_empty or counterfactuals))
