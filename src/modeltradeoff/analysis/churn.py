"""How many rows' answers depend on which of the close models is picked."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd

from modeltradeoff.analysis.groups import list_groupings
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.metrics.intervals import estimate_rate

_COLUMNS = ["by", "group", "rows", "flip_rate", "low", "high", "flips", "mean_score_range"]


@dataclass(frozen=True, eq=False)
class Churn:
    """The rows on which close models do not all agree.

    Attributes
    ----------
    table : DataFrame
        A row for all rows and one per group: `by`, `group`, `rows`, the weighted `flip_rate` with
        its `low` and `high`, the number of `flips`, and the `mean_score_range`.
    models : tuple of str
        The close models.
    """

    table: pd.DataFrame
    models: tuple[str, ...]


def compute_churn(
    predictions: PredictionSet, models: Sequence[str], columns: Sequence[str]
) -> Churn:
    """Compute the churn among `models`: overall, by each of `columns` and by all crossed."""
    ranges = compute_score_ranges(predictions, models)
    is_flip = ranges["flips"].to_numpy()
    widths = (ranges["max_score"] - ranges["min_score"]).to_numpy()
    groups = [("all", "rows", np.arange(len(predictions)))]
    for grouping in list_groupings(predictions, columns):
        groups += [(grouping.name, *group) for group in grouping.row_indices.items()]
    records = []
    for by, group, row_indices in groups:
        sample_weight, entity_ids = predictions.get_sampling(row_indices)
        rate = estimate_rate(is_flip[row_indices], sample_weight, entity_ids).get_interval()
        mean_width = np.nan
        if not np.isnan(rate.value):
            mean_width = np.average(widths[row_indices], weights=sample_weight)
        flip_count = np.count_nonzero(is_flip[row_indices])
        records.append(
            (by, group, len(row_indices), rate.value, rate.low, rate.high, flip_count, mean_width)
        )
    return Churn(pd.DataFrame(records, columns=_COLUMNS), tuple(models))


def compute_score_ranges(predictions: PredictionSet, models: Sequence[str]) -> pd.DataFrame:
    """Return, for each row, whether its answer `flips` and its `min_score` and `max_score`.

    A score is a regression value or a probability: of the positive class or, with more classes,
    of the class that the first model predicts. Margins have no common scale and are left out, and
    the range is NaN if no model remains.
    """
    responses = [predictions[model] for model in models]
    first_labels = responses[0].labels
    scores = [
        response.values
        if response.values.ndim == 1
        else response.values[np.arange(len(response)), first_labels]
        for response in responses
        if response.kind in ("probability", "value")
    ]
    scores = scores or [np.full(len(predictions), np.nan)]
    min_scores = reduce(np.minimum, scores)
    max_scores = reduce(np.maximum, scores)
    if predictions.is_regression:
        is_flip = predictions.exceeds_tolerance(max_scores - min_scores)
    else:
        is_flip = np.any([response.labels != first_labels for response in responses], axis=0)
    columns = {"flips": is_flip, "min_score": min_scores, "max_score": max_scores}
    return pd.DataFrame(columns, predictions.features.index)
