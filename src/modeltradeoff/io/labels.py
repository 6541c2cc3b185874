"""Encode columns of labels as indices in one list of classes, however each spells them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.io.responses.positive_class import infer_positive_name

MAX_CLASSES = 20
# Single-precision arithmetic leaves probabilities this far outside [0, 1].
PROBABILITY_TOLERANCE = 1e-6
_BOOLEAN_WORDS = {
    **dict.fromkeys(["true", "yes", "y", "t"], 1.0),
    **dict.fromkeys(["false", "no", "n", "f"], 0.0),
}

type LabelKey = float | str
type _Vocabulary = dict[LabelKey, Any]


@dataclass(frozen=True, eq=False)
class LabelEncoding:
    """The classes of a comparison, and the class index of each spelling.

    Attributes
    ----------
    values : tuple
        The classes as the first column spells them. Of two, the second is the positive one.
    indices : mapping
        The index in `values` of each normalized label.
    notes : tuple of str
        A sentence for each spelling that is read as another.
    is_positive_settled : bool
        Whether the user or a convention chose the positive class, and not alphabetical order.
    """

    values: tuple[Any, ...]
    indices: Mapping[LabelKey, int]
    notes: tuple[str, ...] = ()
    is_positive_settled: bool = True

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(map(format_label, self.values))

    def get_indices(self, labels: Any) -> np.ndarray:
        """Return the class index of each label, or -1 for one that is not among the classes."""
        column = labels if isinstance(labels, pd.Series) else np.ravel(labels)
        inverse_indices, unique_labels = pd.factorize(column)
        indices = [self.indices.get(normalize_label(label), -1) for label in unique_labels]
        # factorize marks a missing value -1, which selects the last entry.
        return np.array([*indices, -1], np.int8)[inverse_indices]


def normalize_label(label: Any) -> LabelKey:
    """Return the key that spellings of one label share: "1", 1 and 1.0, or "Yes" and " yes"."""
    text = " ".join(str(label).split()).casefold()
    try:
        return float(text) if text not in ("nan", "inf", "infinity") else text
    except ValueError:
        return text


def format_label(label: Any) -> str:
    """Return a label as reports print it."""
    return f"{label:.12g}" if isinstance(label, float | np.floating) else str(label).strip()


def format_labels(labels: Iterable[Any]) -> str:
    """Return the first five labels in alphabetical order, for an error message."""
    return ", ".join(sorted(map(format_label, labels))[:5])


def is_in_unit_interval(values: np.ndarray) -> bool:
    """Return whether all values are in [0, 1], up to single-precision rounding."""
    return bool(
        values.min() >= -PROBABILITY_TOLERANCE and values.max() <= 1 + PROBABILITY_TOLERANCE
    )


def has_fractions(column: pd.Series | np.ndarray) -> bool:
    """Return whether a column holds a finite number that is not whole."""
    if column.dtype.kind != "f":
        return False
    values = pd.Series(column, copy=False).to_numpy(dtype=float, na_value=np.nan)
    return bool((np.floor(values) < values).any())


def is_probability(column: pd.Series) -> bool:
    """Return whether a column holds fractions in [0, 1], and so cannot hold classes."""
    return has_fractions(column) and is_in_unit_interval(column.dropna().to_numpy(dtype=float))


def check_complete(column: pd.Series) -> None:
    """Raise `InputError` if a column has a missing or infinite value."""
    if column.dtype.kind == "f":
        is_missing = ~np.isfinite(column.to_numpy(dtype=float, na_value=np.nan))
    else:
        is_missing = column.isna().to_numpy()
    if is_missing.any():
        raise InputError(
            f"column {column.name!r} has no usable value in {is_missing.sum():,} of "
            f"{len(column):,} rows, first in row {is_missing.argmax() + 1:,}; fill them in or "
            "remove those rows"
        )


def to_numeric_values(column: pd.Series) -> np.ndarray:
    """Return a complete column of numbers as floats."""
    numbers = column if column.dtype.kind in "iufb" else pd.to_numeric(column, errors="coerce")
    if column.dtype.kind not in "iufb" and (is_text := numbers.isna() & column.notna()).any():
        raise InputError(
            f"column {column.name!r} must hold numbers; got {column[is_text].iloc[0]!r} in row "
            f"{is_text.to_numpy().argmax() + 1:,}"
        )
    check_complete(numbers.mask(column.isna()) if column.dtype.kind in "mM" else numbers)
    return numbers.to_numpy(dtype=float)


def encode_labels(
    table: pd.DataFrame | Mapping[str, pd.Series],
    positive: Any = None,
    *,
    min_class_count: int = 1,
    declared_classes: Mapping[str, Sequence[Any]] | None = None,
) -> LabelEncoding:
    """Find the classes that columns of labels share.

    Parameters
    ----------
    table : DataFrame or mapping from str to Series
        The columns. The first one's spelling names the classes.
    positive : optional
        The class to put last. By default, of two classes, the one that their names imply, or else
        the one that sorts last.
    min_class_count : int
        With 2, a single class is joined by the other truth value, `positive` or its negation.
    declared_classes : mapping from str to sequence, optional
        By model, the classes that it has scores for, whether or not any row has them.
    """
    spellings = {name: _find_spellings(column, str(name)) for name, column in table.items()}
    for name, labels in (declared_classes or {}).items():
        spellings[name] = [*spellings.get(name, []), *labels]
    vocabularies = {
        name: {normalize_label(label): label for label in reversed(labels)}
        for name, labels in spellings.items()
    }
    keys = {key for vocabulary in vocabularies.values() for key in vocabulary}
    is_boolean = all(_BOOLEAN_WORDS.get(str(key), key) in (0, 1) for key in keys)
    if is_boolean:
        synonyms: dict[LabelKey, LabelKey] = {0.0: 0.0, 1.0: 1.0}
        synonyms.update(_BOOLEAN_WORDS.items())
    else:
        _check_shared_vocabulary(vocabularies)
        synonyms = {key: key for key in keys}

    values: _Vocabulary = {}
    for vocabulary in vocabularies.values():
        values = {synonyms[key]: label for key, label in vocabulary.items()} | values
    if is_boolean and min_class_count == 2:
        values = {0.0: 0, 1.0: 1} | values
    has_one_name = len(values) < min_class_count
    if has_one_name:
        [(key, label)] = values.items()
        is_other = positive is not None and normalize_label(positive) != key
        complement = positive if is_other else f"not {format_label(label)}"
        values[normalize_label(complement)] = complement
        synonyms[normalize_label(complement)] = normalize_label(complement)
    if len(values) > MAX_CLASSES:
        raise InputError(f"there must be at most {MAX_CLASSES} classes; got {len(values)}")

    order = sorted(values, key=lambda key: (isinstance(key, str), key))
    positive_key = _infer_positive_key(order)
    if positive is not None:
        positive_key = synonyms.get(normalize_label(positive))
        if positive_key not in order:
            known = map(format_label, values.values())
            raise make_unknown_name_error("positive class", positive, known)
    order.sort(key=lambda key: key == positive_key)
    encoding = LabelEncoding(
        tuple(values[key] for key in order),
        {key: order.index(synonym) for key, synonym in synonyms.items() if synonym in order},
        is_positive_settled=positive is not None or (positive_key is not None and not has_one_name),
    )
    return replace(encoding, notes=_describe_spellings(spellings.values(), encoding))


def _find_spellings(column: pd.Series, name: str) -> list[Any]:
    """Return the distinct labels of a column, after checking that they can be classes."""
    column = column.rename(name)
    check_complete(column)
    unique_labels = column.unique()
    labels = pd.Series(unique_labels[: 50 * MAX_CLASSES]).tolist()
    keys = set(map(normalize_label, labels))
    if len(keys) > MAX_CLASSES or len(labels) < len(unique_labels):
        advice = " or set task='regression'" if column.dtype.kind in "iuf" else ""
        raise InputError(
            f"column {name!r} has {len(unique_labels):,} distinct values, over the limit of "
            f"{MAX_CLASSES} classes; merge classes{advice}"
        )
    # "-" is a class only beside "+".
    placeholders = {"?", ""} if "+" in keys else {"?", "", "-"}
    if blanks := [label for label in labels if normalize_label(label) in placeholders]:
        check_complete(column.mask(column.isin(blanks)))
    return labels


def _infer_positive_key(order: list[LabelKey]) -> LabelKey | None:
    if len(order) != 2:
        return None
    if all(isinstance(key, float) for key in order):
        return order[1]
    return infer_positive_name(str(order[0]), str(order[1]))


def _check_shared_vocabulary(vocabularies: Mapping[Any, _Vocabulary]) -> None:
    """Refuse columns that seem to name the same classes in other words, or to hold scores."""
    for name, vocabulary in vocabularies.items():
        other_keys = {key for other in vocabularies.keys() - {name} for key in vocabularies[other]}
        extra_keys = vocabulary.keys() - other_keys
        if other_keys and any(isinstance(key, float) and key % 1 for key in extra_keys):
            raise InputError(
                f"column {name!r} holds {format_labels(vocabulary.values())}, which are neither "
                "the classes nor probabilities; give classes, or set task='regression'"
            )
    for (first_name, first), (second_name, second) in combinations(vocabularies.items(), 2):
        keys = first.keys() | second.keys()
        is_covered = any(keys <= vocabulary.keys() for vocabulary in vocabularies.values())
        are_constants = len(first) == len(second) == 1 and len(set(map(type, keys))) == 1
        if not is_covered and not are_constants:
            raise InputError(
                f"column {first_name!r} has the labels {format_labels(first.values())}, but "
                f"{second_name!r} has {format_labels(second.values())}; use the same labels in both"
            )


def _describe_spellings(spellings: Iterable[list[Any]], encoding: LabelEncoding) -> tuple[str, ...]:
    class_names = {
        format_label(label): encoding.classes[encoding.indices[normalize_label(label)]]
        for labels in spellings
        for label in labels
    }
    return tuple(
        f"The label “{spelling}” is read as “{name}”."
        for spelling, name in class_names.items()
        if spelling != name
    )
