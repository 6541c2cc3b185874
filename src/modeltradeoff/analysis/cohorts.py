"""Cohorts: sets of rows chosen by two models' answers, a rule, a score or a feature."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from modeltradeoff.analysis.churn import compute_score_ranges
from modeltradeoff.analysis.subgroups.columns import find_covered_rows
from modeltradeoff.data.feature import Feature
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.data.rule import Rule

type CohortKind = Literal[
    "all",
    "differ",
    "agree",
    "higher",
    "flips",
    "joint",
    "cell",
    "class",
    "rule",
    "level",
    "range",
    "score",
]


@dataclass(frozen=True)
class CohortSpec:
    """What the rows of a cohort have in common.

    Attributes
    ----------
    kind : str
        "all"; "differ" or "agree", for the two `models`; "higher", where the first one's value
        exceeds the second's by the tolerance; "flips", where `models` do not all agree; "joint",
        where they predict the classes in `indices`; "cell", where `indices` are the true class and
        that of one model; "class", where one model's class, or without a model the true one, is in
        `indices`; "rule"; "level", where `feature` has the level in `indices`; "range", where
        `feature` is from `low` to `high`; or "score", where one model's score is.
    low, high : float
        Inclusive bounds, in the feature's encoding.
    """

    kind: CohortKind
    models: tuple[str, ...] = ()
    indices: tuple[int, ...] = ()
    rule: Rule | None = None
    feature: Feature | None = None
    low: float = -np.inf
    high: float = np.inf

    @property
    def has_range(self) -> bool:
        return self.kind in ("range", "score")


def get_row_scores(response: Response) -> np.ndarray:
    """Return each row's value, its score for the positive class, or its highest class score."""
    return response.values if response.values.ndim == 1 else response.values.max(axis=1)


def find_cohort_rows(predictions: PredictionSet, spec: CohortSpec) -> np.ndarray:
    """Return whether each row belongs to the cohort."""
    responses = [predictions[model] for model in spec.models]
    if spec.rule is not None:
        return find_covered_rows(spec.rule, predictions)
    if spec.feature is not None:
        values = spec.feature.encode_column(predictions.features)
        if spec.kind == "level":
            return values == spec.indices[0]
        codes = [spec.feature.encode_value(code) for code, _ in spec.feature.codes]
        return _find_in_range(values, spec) & ~np.isin(values, codes)
    match spec.kind:
        case "differ":
            return predictions.find_disagreements(*spec.models)
        case "agree":
            return ~predictions.find_disagreements(*spec.models)
        case "higher":
            return predictions.exceeds_tolerance(responses[0].values - responses[1].values)
        case "flips":
            return compute_score_ranges(predictions, spec.models)["flips"].to_numpy()
        case "joint":
            first, second = responses
            return (first.labels == spec.indices[0]) & (second.labels == spec.indices[1])
        case "cell":
            has_true_label = predictions.true_labels == spec.indices[0]
            return has_true_label & (responses[0].labels == spec.indices[1])
        case "class":
            labels = responses[0].labels if responses else predictions.true_labels
            return np.asarray(labels) == spec.indices[0]
        case "score":
            return _find_in_range(get_row_scores(responses[0]), spec)
    return np.ones(len(predictions), dtype=bool)


def sample_indices(row_indices: np.ndarray, max_count: int) -> np.ndarray:
    """Return at most `max_count` of `row_indices`, in a random order that is always the same."""
    count = min(len(row_indices), max_count)
    return np.random.default_rng(0).choice(row_indices, count, replace=False)


def _find_in_range(values: np.ndarray, spec: CohortSpec) -> np.ndarray:
    return (values >= spec.low) & (values <= spec.high)
