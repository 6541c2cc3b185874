"""Refuse scores whose direction or threshold would be a guess."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from modeltradeoff.data.decision import Threshold
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError
from modeltradeoff.io.labels import has_fractions
from modeltradeoff.io.suggestions import AmbiguousInputError

_MAX_ROWS_PER_CLASS = 5_000
# A score has a direction if its AUC is this far from 0.5, both absolutely and in standard errors.
# Among 100 models that are pure noise, one is then refused as inverted in about 2% of runs.
_MIN_AUC_DISTANCE = 0.05
_MIN_Z_SCORE = 3.5
# Without such evidence, an AUC of this size still confirms the default positive class.
_MIN_CONFIRMING_AUC = 0.6


def check_score_directions(
    predictions: PredictionSet, models: Collection[str], *, is_positive_settled: bool
) -> None:
    """Refuse two-class scores that are not shown to be the positive class's.

    Parameters
    ----------
    predictions : PredictionSet
        The responses.
    models : collection of str
        The models whose scores do not name their class.
    is_positive_settled : bool
        If false, some model's scores must confirm the positive class.
    """
    negative, positive = predictions.classes
    is_confirmed = is_positive_settled or not models
    for model in models:
        reference = _get_reference_labels(predictions, model)
        auc, z_score = _compute_auc(predictions[model].values, reference, predictions.entity_ids)
        if _is_inverted(auc, z_score):
            raise AmbiguousInputError(
                f"the scores of {model!r} are high where the label is {negative!r}, not "
                f"{positive!r}, so either they are inverted or the positive class is wrong",
                {"positive": negative},
            )
        is_independent = predictions.y_true is not None or _find_label_models(predictions)
        if is_independent and (auc >= _MIN_CONFIRMING_AUC or z_score > _MIN_Z_SCORE):
            is_confirmed = True
    if not is_confirmed:
        raise AmbiguousInputError(
            f"the scores of {next(iter(models))!r} could be those of {negative!r} or of "
            f"{positive!r}, and positive does not say which",
            {"positive": positive},
        )


def check_score_columns(predictions: PredictionSet, models: Collection[str]) -> None:
    """Refuse unnamed matrices of more than two classes whose columns are not in sorted order."""
    for model in models:
        scores = predictions[model].values
        reference = _get_reference_labels(predictions, model)
        means = pd.DataFrame(scores).groupby(reference).mean()
        # For each class's column, the class on whose rows it is highest.
        top_classes = means[means.index].idxmax()
        if not top_classes.is_unique:
            continue
        for index, top_index in top_classes[top_classes != top_classes.index].items():
            labels = np.select([reference == index, reference == top_index], [1, 0], -1)
            if _is_inverted(*_compute_auc(scores[:, index], labels, predictions.entity_ids)):
                raise InputError(
                    f"the columns of {model!r} must be in the sorted order of the classes, but "
                    f"that of {predictions.classes[index]!r} is highest where the label is "
                    f"{predictions.classes[top_index]!r}; pass its scores as a DataFrame whose "
                    "columns are named after the classes"
                )


def check_margin_thresholds(predictions: PredictionSet, models: Collection[str]) -> None:
    """Refuse margins that are left at the threshold 0 although they are not centred on it."""
    user_thresholds = {
        model: response.decision.value
        for model, response in predictions.responses.items()
        if isinstance(response.decision, Threshold) and response.decision.source == "user"
    }
    for model in models:
        response = predictions[model]
        has_default = response.kind == "margin" and response.decision == Threshold(0.0)
        if has_default and not _is_signed_margin(response.values):
            raise AmbiguousInputError(
                f"{model!r} holds scores that are neither classes nor probabilities in [0, 1], "
                "so it needs its own threshold, or selection_rate",
                {"threshold": user_thresholds | {model: suggest_threshold(response.values)}},
            )


def suggest_threshold(scores: np.ndarray | pd.Series) -> float:
    """Return the most likely threshold, to offer in an error."""
    values = np.asarray(scores, dtype=float)
    if _is_signed_margin(values):
        return 0.0
    if _resembles_probability(values):
        return 0.5
    is_percentage = 0 <= values.min() < 50 < values.max() <= 100
    return 50.0 if is_percentage else float(f"{np.nanmedian(values):.3g}")


def _is_inverted(auc: float, z_score: float) -> bool:
    return auc < 0.5 - _MIN_AUC_DISTANCE and z_score < -_MIN_Z_SCORE


def _is_signed_margin(scores: np.ndarray) -> bool:
    """Return whether scores look like a decision function, and not like points or probabilities."""
    has_both_signs = bool(scores.min() < 0 < scores.max())
    return has_fractions(scores) and has_both_signs and not _resembles_probability(scores)


def _resembles_probability(scores: np.ndarray) -> bool:
    """Return whether most scores are in [0, 1], as those of a regression on two classes are."""
    return bool(np.mean((scores >= 0) & (scores <= 1)) > 0.5)


def _find_label_models(predictions: PredictionSet) -> list[str]:
    return [model for model in predictions.models if predictions[model].decision is None]


def _get_reference_labels(predictions: PredictionSet, model: str) -> np.ndarray:
    """Return the labels that the scores of `model` should rise with."""
    reported_labels = predictions[model].reported_labels
    if reported_labels is not None and np.ptp(reported_labels) > 0:
        return reported_labels
    if predictions.y_true is not None:
        return predictions.y_true
    return predictions[[*_find_label_models(predictions), *predictions.models][0]].labels


def _compute_auc(
    scores: np.ndarray, labels: np.ndarray, entity_ids: np.ndarray | None
) -> tuple[float, float]:
    """Return the AUC on a sample with one row per entity and class, and its z-score against 0.5."""
    samples = []
    for class_index in (0, 1):
        row_indices = np.flatnonzero(labels == class_index)
        row_indices = row_indices[:: len(row_indices) // _MAX_ROWS_PER_CLASS + 1]
        if entity_ids is not None:
            row_indices = row_indices[np.unique(entity_ids[row_indices], return_index=True)[1]]
        samples.append(scores[row_indices])
    negative_count, positive_count = map(len, samples)
    pair_count = negative_count * positive_count
    if not pair_count:
        return 0.5, 0.0
    ranks = pd.Series(np.concatenate(samples)).rank().to_numpy()
    auc = (ranks[negative_count:].mean() - (positive_count + 1) / 2) / negative_count
    standard_error = np.sqrt((len(ranks) + 1) / (12 * pair_count))
    return auc, (auc - 0.5) / standard_error
