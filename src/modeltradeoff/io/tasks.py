"""Tell classification from regression, and choose the bands of a regression."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.io.labels import MAX_CLASSES, has_fractions, is_probability
from modeltradeoff.io.responses.score_checks import suggest_threshold
from modeltradeoff.io.suggestions import AmbiguousInputError

type Task = Literal["classification", "regression"]

# Whole-number predictions look like class codes if this fraction of them occur in the target.
_MIN_CODE_OVERLAP = 0.9
# With more distinct values, they are codes only if a model often predicts the target exactly.
_MAX_AMBIGUOUS_CODES = 50
_MIN_EXACT_FRACTION = 0.3


def infer_task(y: pd.Series | None, predictions: Mapping[str, pd.Series]) -> Task:
    """Infer the task from the target and each model's column, or refuse if it is ambiguous."""
    numeric = {name: column for name, column in predictions.items() if column.dtype.kind in "iuf"}
    if y is None:
        return _infer_task_without_target(predictions, numeric)
    if y.dtype.kind not in "iuf":
        return "classification"
    if is_probability(y):
        return "regression"
    value_count = y.nunique()
    if value_count > MAX_CLASSES:
        _reject_class_codes(y, list(numeric.values()))
        return "regression"
    # A rating is predicted by values between its levels. Two levels are classes with scores.
    interpolates = value_count > 2 and any(
        has_fractions(column) and not is_probability(column) and not column.isin(y.unique()).all()
        for column in numeric.values()
    )
    return "regression" if interpolates else "classification"


def _infer_task_without_target(
    predictions: Mapping[str, pd.Series], numeric: Mapping[str, pd.Series]
) -> Task:
    continuous = [
        name
        for name, column in numeric.items()
        if not is_probability(column) and column.nunique() > MAX_CLASSES
    ]
    if not continuous:
        return "classification"
    for name, column in predictions.items():
        if name not in numeric or is_probability(column) or column.isin([-1, 0, 1]).all():
            raise AmbiguousInputError(
                f"column {continuous[0]!r} holds values or margins, but {name!r} classes or "
                "probabilities, so it needs a threshold unless task is 'regression'",
                {"threshold": {continuous[0]: suggest_threshold(numeric[continuous[0]])}},
            )
    others = [column for name, column in numeric.items() if name != continuous[0]]
    _reject_class_codes(numeric[continuous[0]], others)
    return "regression"


def _reject_class_codes(target: pd.Series, predictions: Sequence[pd.Series]) -> None:
    if has_fractions(target) or any(map(has_fractions, predictions)):
        return
    codes = target.unique()
    if len(codes) > _MAX_AMBIGUOUS_CODES:
        # Rows with the commonest value, such as a count of 0, match under either task.
        is_informative = (target != target.mode().iloc[0]).to_numpy(dtype=bool, na_value=False)
        exact_fractions = [(column == target)[is_informative].mean() for column in predictions]
        if max(exact_fractions, default=0) < _MIN_EXACT_FRACTION:
            return
    if all(column.isin(codes).mean() >= _MIN_CODE_OVERLAP for column in predictions):
        raise AmbiguousInputError(
            f"column {target.name!r} has {len(codes):,} distinct whole numbers that the models "
            f"also predict, which is over the limit of {MAX_CLASSES} classes unless they are "
            "quantities",
            {"task": "regression"},
        )


def compute_tertiles(values: np.ndarray) -> tuple[float, ...]:
    """Return the cuts into up to three bands of similar size, of which none is empty."""
    values = np.ravel(values)
    cuts = np.quantile(values, [1 / 3, 2 / 3])
    if cuts[0] == values.min():  # many rows share the minimum, which is often 0
        larger_values = values[values > cuts[0]]
        cuts = np.quantile(larger_values, [0, 0.5]) if len(larger_values) else np.empty(0)
    return tuple(np.unique(cuts).tolist())


def check_cuts(cuts: Sequence[float]) -> tuple[float, ...]:
    """Return `cuts` as floats, or raise `InputError` if they do not define bands."""
    values = np.atleast_1d(cuts)
    is_numeric = values.ndim == 1 and values.dtype.kind in "iuf" and np.isfinite(values).all()
    if not is_numeric or (values[1:] <= values[:-1]).any() or len(values) >= MAX_CLASSES:
        raise InputError(
            f"cuts must be up to {MAX_CLASSES - 1} increasing numbers; got {values.tolist()}"
        )
    return tuple(values.astype(float).tolist())
