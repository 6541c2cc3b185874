"""The directions in which two models can disagree."""

from dataclasses import dataclass

import numpy as np

from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import make_unknown_name_error

# In regression, what each model is said to predict relative to the other.
_REGRESSION_NAMES = ("lower", "higher")
_MAX_DIRECTIONS = 6


@dataclass(frozen=True)
class Direction:
    """The class indices of models a and b. In regression, 1 is the higher value and 0 the lower."""

    a_index: int
    b_index: int


def get_prediction_names(predictions: PredictionSet) -> tuple[str, ...]:
    """Return the names that the indices of a `Direction` refer to."""
    return _REGRESSION_NAMES if predictions.is_regression else predictions.classes


def parse_direction(predictions: PredictionSet, a_name: str, b_name: str) -> Direction:
    """Return the direction in which a and b make the predictions with these names."""
    names = get_prediction_names(predictions)
    for name in (a_name, b_name):
        if name not in names:
            raise make_unknown_name_error("prediction", name, names)
    return Direction(names.index(a_name), names.index(b_name))


def find_matching_rows(
    predictions: PredictionSet, a: str, b: str, direction: Direction
) -> np.ndarray:
    """Return whether the two models differ in `direction` in each row."""
    if predictions.is_regression:
        is_a_higher = predictions[a].values > predictions[b].values
        return predictions.find_disagreements(a, b) & (is_a_higher == bool(direction.a_index))
    is_a_matching = predictions[a].labels == direction.a_index
    return is_a_matching & (predictions[b].labels == direction.b_index)


def find_common_directions(predictions: PredictionSet, a: str, b: str) -> list[Direction]:
    """Return the few directions with the most weight, and none that never occurs."""
    is_different = predictions.find_disagreements(a, b)
    name_count = len(get_prediction_names(predictions))
    if predictions.is_regression:
        a_indices = (predictions[a].values > predictions[b].values).astype(np.intp)
        b_indices = 1 - a_indices
    else:
        a_indices = predictions[a].labels.astype(np.intp)
        b_indices = predictions[b].labels.astype(np.intp)
    weights = 1.0 if predictions.sample_weight is None else predictions.sample_weight
    totals = np.bincount(a_indices * name_count + b_indices, is_different * weights)
    joint_indices = np.argsort(-totals, kind="stable")[:_MAX_DIRECTIONS]
    return [Direction(*divmod(int(index), name_count)) for index in joint_indices if totals[index]]
