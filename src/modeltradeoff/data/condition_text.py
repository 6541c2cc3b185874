"""The text of a condition. It states the values that are allowed, and never `not (...)`."""

import itertools
import math
from typing import TYPE_CHECKING

import numpy as np

from modeltradeoff.data.feature import Feature

if TYPE_CHECKING:
    from modeltradeoff.data.condition import Condition


def format_condition(condition: Condition) -> str:
    """Return the condition in terms of its feature's name and values."""
    feature = condition.feature
    if not condition.cuts and condition.lowest != condition.missing:
        return f"{feature.name} is {'missing' if condition.missing else 'not missing'}"
    if feature.kind == "category":
        alternatives = _format_category(condition)
    elif feature.kind == "flag":
        alternatives = _format_flag(condition)
    else:
        alternatives = _format_ranges(condition) + _format_codes(condition)
    if condition.missing and feature.nullable:
        alternatives.append(f"{feature.name} is missing")
    if not alternatives:
        return f"{feature.name} has no value"
    if len(alternatives) == 1:
        return alternatives[0]
    first, *others = alternatives
    if feature.codes:
        # These alternatives are long, so the feature is named once.
        others = [text.removeprefix(f"{feature.name} ") for text in others]
    return f"({' or '.join([first, *others])})"


def _format_flag(condition: Condition) -> list[str]:
    name = str(condition.feature.name)
    allows_false, allows_true = condition.evaluate_values(np.array([0.0, 1.0]))
    alternatives = []
    if allows_true:
        alternatives.append(name)
    if allows_false:
        alternatives.append(f"not {name}" if name.isidentifier() else f"“{name}” is false")
    return alternatives


def _format_category(condition: Condition) -> list[str]:
    feature = condition.feature
    is_allowed = condition.evaluate_values(np.arange(len(feature.levels), dtype=float))
    if feature.dtype == "ordered" and (alternatives := _format_level_range(condition, is_allowed)):
        return alternatives
    included = np.flatnonzero(is_allowed).tolist()
    excluded = np.flatnonzero(~is_allowed).tolist()

    def rank_side(level_indices: list[int]) -> tuple[bool, int]:
        return not condition.rare_levels.isdisjoint(level_indices), len(level_indices)

    if not excluded:
        return [f"{feature.name} has any value"]
    if rank_side(included) <= rank_side(excluded):
        return [_format_levels(condition, included, "=", "in")] if included else []
    return [_format_levels(condition, excluded, "≠", "not in")]


def _format_levels(condition: Condition, level_indices: list[int], sign: str, operator: str) -> str:
    feature = condition.feature
    names = [
        feature.format_value(index) for index in level_indices if index not in condition.rare_levels
    ]
    if rare_count := len(level_indices) - len(names):
        names.append("a rare level" if rare_count == 1 else f"{rare_count} rare levels")
    if len(level_indices) == 1:
        return f"{feature.name} {sign} {names[0]}"
    return f"{feature.name} {operator} {{{', '.join(names)}}}"


def _format_level_range(condition: Condition, is_allowed: np.ndarray) -> list[str]:
    """Return consecutive levels of an ordered category as a range, or [] if they are not one."""
    feature = condition.feature
    level_count = sum(level is not None for level in feature.levels)
    indices = np.flatnonzero(is_allowed[:level_count]).tolist()
    if not 1 < len(indices) < level_count or indices[-1] - indices[0] >= len(indices):
        return []
    first = feature.format_value(indices[0])
    last = feature.format_value(indices[-1])
    if indices[0] == 0:
        text, named_indices = f"{feature.name} ≤ {last}", indices[-1:]
    elif indices[-1] == level_count - 1:
        text, named_indices = f"{feature.name} ≥ {first}", indices[:1]
    else:
        text, named_indices = f"{first} ≤ {feature.name} ≤ {last}", [indices[0], indices[-1]]
    if not condition.rare_levels.isdisjoint(named_indices):
        return []
    return [text, f"{feature.name} is missing"] if is_allowed[level_count:].any() else [text]


def _format_codes(condition: Condition) -> list[str]:
    feature = condition.feature
    floats = np.array([feature.encode_value(code) for code, _ in feature.codes])
    allowed = floats[condition.evaluate_values(floats)]
    if len(allowed) == len(floats) > 1:
        return [f"{feature.name} has a special code"]
    meanings = " or ".join(f"“{feature.format_value(code)}”" for code in allowed)
    return [f"{feature.name} is {meanings}"] if meanings else []


def _format_ranges(condition: Condition) -> list[str]:
    feature = condition.feature
    # Special codes lie below every numeric value, and bands start at their first level.
    if feature.levels:
        floor, ceiling = len(feature.codes) - 0.5, len(feature.levels) - 0.5
    else:
        floor, ceiling = -0.5 if feature.codes else -math.inf, math.inf
    edges = [floor, *(cut for cut in condition.cuts if floor < cut < ceiling), ceiling]
    starts_inside = condition.evaluate_values(np.array(edges[1:2]))[0]
    if starts_inside and len(edges) == 2:
        return [f"{feature.name} has {'a' if feature.codes else 'any'} value"]
    excludes_one_value = starts_inside and len(edges) == 4 and edges[2] - edges[1] == 1
    if excludes_one_value and feature.kind == "integer" and not feature.codes:
        return [f"{feature.name} ≠ {math.ceil(edges[1])}"]
    ranges = list(itertools.pairwise(edges))[0 if starts_inside else 1 :: 2]
    format_range = _format_integer_range if feature.is_discrete else _format_real_range
    return [
        format_range(feature, low, math.inf if high == ceiling else high) for low, high in ranges
    ]


def _format_real_range(feature: Feature, low: float, high: float) -> str:
    if low == -math.inf:
        return f"{feature.name} ≤ {feature.format_value(high)}"
    if high == math.inf:
        return f"{feature.name} > {feature.format_value(low)}"
    return f"{feature.format_value(low)} < {feature.name} ≤ {feature.format_value(high)}"


def _format_integer_range(feature: Feature, low: float, high: float) -> str:
    def find_next_integer(cut: float) -> int:
        return feature.levels[math.ceil(cut)] if feature.levels else math.ceil(cut)

    if high == math.inf:
        return f"{feature.name} ≥ {find_next_integer(low)}"
    last = find_next_integer(high) - 1
    if low == -math.inf:
        return f"{feature.name} ≤ {last}"
    first = find_next_integer(low)
    if first == last:
        return f"{feature.name} = {first}"
    return f"{feature.name} {first}–{last}" if first >= 0 else f"{first} ≤ {feature.name} ≤ {last}"
