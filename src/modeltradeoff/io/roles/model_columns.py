"""Find the columns that together are one model's output."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from modeltradeoff.io.labels import MAX_CLASSES, normalize_label
from modeltradeoff.io.responses.raw_predictions import ROUNDING_ERROR
from modeltradeoff.io.roles.column_names import (
    SCORE_WORDS,
    get_model_stem,
    is_model_name,
    remove_output_words,
    split_words,
)
from modeltradeoff.io.roles.column_profiles import (
    MIN_VALID_FRACTION,
    to_numbers,
)


@dataclass(frozen=True)
class ModelColumns:
    """The columns of one model.

    Attributes
    ----------
    name : str
        The model's name.
    value_column : str or None
        Its only column or, beside scores, the column of its predicted classes.
    score_column : str or None
        The positive class's probability or margin.
    class_columns : mapping from str to str
        The column of each class's probability.
    """

    name: str
    value_column: str | None = None
    score_column: str | None = None
    class_columns: Mapping[str, str] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        names = [self.value_column, self.score_column, *self.class_columns.values()]
        return [name for name in names if name is not None]


def find_multi_column_models(sample: pd.DataFrame, classes: Sequence[str]) -> list[ModelColumns]:
    """Return the models with a probability column per class, or with a class and a score column.

    Parameters
    ----------
    sample : DataFrame
        Rows of the columns that have no role yet.
    classes : sequence of str
        The label's classes, or none if they are unknown.
    """
    models = {model.name: model for model in _find_probability_matrices(sample, classes)}
    used_columns = {column for model in models.values() for column in model.columns}
    columns_by_stem = defaultdict(list)
    stems = {name: get_model_stem(name) for name in sample if name not in used_columns}
    all_stems = set(stems.values())
    for name, stem in stems.items():
        # The 1 of `proba_1` is a class, unless there is a model `pred_1`.
        full_stem = remove_output_words(name)
        columns_by_stem[full_stem if full_stem in all_stems else stem].append(name)
    for stem, names in columns_by_stem.items():
        if len(names) < 2 and stem not in models:
            continue
        score_names = [name for name in names if SCORE_WORDS.intersection(split_words(name))]
        class_names = [name for name in names if name not in score_names]
        if len(class_names) != 1 or sample[class_names[0]].nunique() > MAX_CLASSES:
            continue
        if stem in models:
            models[stem] = replace(models[stem], value_column=class_names[0])
            continue
        # A feature and its own score, as in `smoker` and `smoker_score`, are no model.
        if any(map(is_model_name, names)):
            # Without a score column, the others hold the confidence in the predicted class.
            score_name = _find_score_column(sample, class_names[0], score_names)
            # A number alone, as of `y_pred_2`, is no name to print.
            model_name = class_names[0] if stem.isdigit() else stem
            models[stem] = ModelColumns(model_name, class_names[0], score_name)
    return [replace(model, name=model.name or model.columns[0]) for model in models.values()]


def _find_score_column(sample: pd.DataFrame, class_name: str, names: Sequence[str]) -> str | None:
    """Return the column with the score of one of two classes, preferring a probability."""
    labels = sample[class_name]
    frequencies = labels.value_counts(normalize=True)
    if frequencies.iloc[:2].sum() < 0.98:
        return None
    for name in sorted(names, key=lambda name: "prob" not in name.lower()):
        scores = to_numbers(sample[name])
        if scores is not None and not _is_confidence(pd.Series(scores, labels.index), labels):
            return name
    return None


def _is_confidence(scores: pd.Series, labels: pd.Series) -> bool:
    """Return whether `scores` are the probabilities of whichever class `labels` predicts."""
    ranges = scores.groupby(labels).agg(["min", "max"])
    do_classes_overlap = len(ranges) > 1 and ranges["min"].max() < ranges["max"].min()
    is_majority = any(total / 2 <= scores.min() <= scores.max() <= total for total in (1, 100))
    return bool(do_classes_overlap and is_majority)


def _find_probability_matrices(
    sample: pd.DataFrame, classes: Sequence[str]
) -> Iterator[ModelColumns]:
    """Yield the sets of columns whose names differ in one class, and whose rows sum to 1."""
    families: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    class_patterns = [re.sub(r"(\\?[\W_])+", r"[\\W_]*", re.escape(name)) for name in classes]
    for name, column in sample.items():
        if column.dtype.kind not in "fO" or to_numbers(column.head(100)) is None:
            continue
        for match in re.finditer(r"\d+|[^\W\d_]+", name):
            families[name[: match.start()], name[match.end() :]][match[0]] = name
        for class_name, pattern in zip(classes, class_patterns, strict=True):
            for match in re.finditer(rf"(?i)(?<![^\W\d_]){pattern}(?![^\W_])", name):
                family = families[name[: match.start()], name[match.end() :]]
                family.pop(match[0], None)
                family[class_name] = name

    class_keys = set(map(normalize_label, classes))
    used_columns: set[str] = set()
    for (prefix, suffix), family in sorted(families.items(), key=lambda item: -len(item[1])):
        if not 2 <= len(family) <= MAX_CLASSES or used_columns.intersection(family.values()):
            continue
        stem = f"{prefix}_{suffix}".strip(" _-.:()[]")
        has_classes = bool(classes) and class_keys <= set(map(normalize_label, family))
        if (has_classes or is_model_name(stem)) and _has_unit_sums(sample[list(family.values())]):
            used_columns.update(family.values())
            yield ModelColumns(get_model_stem(stem), class_columns=family)


def _has_unit_sums(table: pd.DataFrame) -> bool:
    """Return whether the rows sum to 1, or to 100 as percentages do."""
    columns = [to_numbers(column) for _, column in table.items()]
    if any(column is None for column in columns):
        return False
    sums = np.sum([column for column in columns if column is not None], axis=0)
    tolerance = ROUNDING_ERROR * len(columns) + 1e-9
    return any(
        np.mean(np.abs(sums / total - 1) <= tolerance) >= MIN_VALID_FRACTION for total in (1, 100)
    )
