"""Tell models' columns from features by their names, their values and their neighbours."""

from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Literal

import pandas as pd

from modeltradeoff.io.roles import column_names
from modeltradeoff.io.roles.column_profiles import Target

# "score" is a model's output in other units than the label's. An assumed role gets a note, and a
# likely one is refused.
type Verdict = Literal[
    "model",
    "score",
    "assumed model",
    "likely model",
    "feature",
    "assumed feature",
    "likely feature",
]

MODEL_VERDICTS: tuple[Verdict, ...] = ("model", "score", "assumed model")

# Correlation only vetoes: below it, a column that could be a prediction stays a feature.
_MIN_CORRELATION = 0.5
_MAX_REFERENCES = 20


def classify_columns(
    sample: pd.DataFrame,
    target: Target,
    label: str | None,
    known_models: Sequence[str],
    expected: Sequence[str],
    is_declared: bool,
) -> dict[str, Verdict]:
    """Return the verdict on each column of `sample` but the `label` and the `known_models`.

    `expected` are the columns where models belong: after the label or, if `is_declared`, in a file
    of predictions.
    """
    declared = expected if is_declared else ()

    @cache
    def is_fitting(name: str) -> bool:
        # An age also lies between 0 and 100, so a percentage needs a model's name.
        is_percentage = column_names.is_model_name(name) and target.is_percentage(sample[name])
        return name in known_models or is_percentage or target.is_compatible(sample[name])

    def is_candidate(name: str) -> bool:
        is_named = column_names.is_model_name(name) or "score" in column_names.split_words(name)
        is_recoded = target.is_binary and sample[name].nunique() == 2
        return name != label and (is_named or is_recoded or is_fitting(name))

    groups = groupby(sample, lambda name: (is_candidate(name), name in expected))
    runs = [list(run) for (is_run, _), run in groups if is_run]
    models = known_models or list(filter(is_fitting, declared))
    models = models or _guess_models([[*filter(is_fitting, run)] for run in runs], expected)
    neighbours = {name for run in runs if set(run) & set(models) for name in run}
    patterns = set(map(column_names.get_name_pattern, models))
    has_named_models = all(map(column_names.is_model_name, models))
    names = list(sample)
    leading = names[: min(map(names.index, models), default=0)]
    section = expected if set(models) <= set(expected) else names
    has_leading_features = any(not is_fitting(name) for name in leading if name in section)

    def compute_correlation(name: str, references: Sequence[str | None]) -> float:
        others = [other for other in references if other and other != name]
        return target.compute_correlation(sample[name], sample[others])

    def is_correlated(name: str) -> bool:
        return compute_correlation(name, [label, *models[:_MAX_REFERENCES]]) >= _MIN_CORRELATION

    def is_rival_before_label(name: str) -> bool:
        if [name, label] != leading[-2:] or not target.has_classes(sample[name]):
            return False
        correlations = pd.Series([compute_correlation(model, [label]) for model in models])
        return compute_correlation(name, [label]) >= 0.8 * correlations.median()

    def classify_column(name: str) -> Verdict | None:
        """Return None for a column that is a model only if all that follow the label are."""
        fits = is_fitting(name)
        is_neighbour = name in neighbours
        is_leading = name in leading
        is_named = column_names.is_model_name(name)
        is_algorithm = column_names.is_algorithm_name(name)
        is_sibling = (known_models or is_named) and column_names.get_name_pattern(name) in patterns
        is_certain = is_sibling or column_names.is_certain_model_name(name)
        if name in declared and fits:
            return "model"
        if name in declared:
            return "score" if is_correlated(name) else "feature"
        if name in expected and len(expected) == 2 and set(models) == set(expected):
            return "model"
        if is_neighbour and fits and (is_certain or (is_named and not is_leading)):
            return "model"
        if not (is_neighbour or is_algorithm or (is_named and fits) or is_rival_before_label(name)):
            return "feature"
        if not is_correlated(name):
            is_close = is_neighbour and not is_leading and (fits or is_named)
            return "assumed feature" if is_close and sample[name].nunique() > 1 else "feature"
        if (is_algorithm and fits) or (
            is_named and not is_leading and (is_neighbour or is_algorithm)
        ):
            return "assumed model" if fits else "score"
        is_odd = has_named_models and not is_named
        if is_leading and is_odd and is_neighbour and has_leading_features:
            return "assumed feature" if fits else "feature"
        # Last year's value has the scale of a regression's target, and correlates with it.
        if is_leading and (not fits or (is_odd and target.encoding is None)):
            return "likely feature"
        can_be_feature = is_odd and (is_leading or target.encoding is None)
        return "likely model" if can_be_feature or not fits else None

    verdicts = {n: classify_column(n) for n in names if n != label and n not in known_models}
    is_standard = all(verdicts.get(name, "model") in (*MODEL_VERDICTS, None) for name in expected)
    return {
        name: verdict or ("assumed model" if is_standard and name in expected else "likely model")
        for name, verdict in verdicts.items()
    }


def _guess_models(runs: Sequence[Sequence[str]], expected: Sequence[str]) -> Sequence[str]:
    """Return the models' names in the last run of fitting columns that has any, or else a run."""
    runs = sorted(runs, key=lambda run: bool(set(run) & set(expected)))[::-1]
    for run in runs:
        if names := list(filter(column_names.is_model_name, run)):
            # This leaves out a series of features, such as `v1, v2` before `A, B`.
            pattern = column_names.get_name_pattern(names[-1])
            return [
                name
                for name in names
                if column_names.get_name_pattern(name) == pattern
                or column_names.is_certain_model_name(name)
            ]
    return next((run for run in runs if len(run) >= 2), [])
