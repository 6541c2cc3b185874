"""The numbers that stand beside each model's name, and other summaries of stored results."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from modeltradeoff.analysis.multiplicity import compute_disagreement_rate
from modeltradeoff.analysis.performance import compute_scores
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.decision import Threshold
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.metrics.gaps import estimate_metric


@dataclass(frozen=True)
class PairRate:
    """Two models, and the fraction of rows on which they agree."""

    first: str
    second: str
    rate: float


def get_model_overview(tradeoff: Tradeoff) -> pd.DataFrame:
    """Return a row per model, best first.

    The columns are `status` and `disagreement` with the recommended model. With labels, `value`,
    `low` and `high` are the metric on the rows that chose the models, and `test_value`, `test_low`
    and `test_high` on the test rows. Regression adds the test rows' `mean_absolute_error`, unless
    that is the metric.
    """
    return tradeoff.get_or_compute(("overview",), partial(_compute_model_overview, tradeoff))


def get_disagreement_rate(tradeoff: Tradeoff, a: str, b: str) -> float:
    """Return the weighted fraction of test rows on which `a` and `b` disagree."""
    compute = partial(compute_disagreement_rate, tradeoff.data.test, a, b)
    return tradeoff.get_or_compute(("disagreement", a, b), compute, is_stored=False)


def sample_test_rows(tradeoff: Tradeoff, max_rows: int) -> Tradeoff:
    """Return `tradeoff` or, with more than `max_rows` test rows, a new one for a sample of them."""
    if len(tradeoff.data.test) <= max_rows:
        return tradeoff
    data = replace(tradeoff.data, test=tradeoff.data.test.sample_rows(max_rows))
    return Tradeoff(data, tradeoff.options)


def count_entities(predictions: PredictionSet) -> int | None:
    """Return the number of distinct entities, or None if all rows are independent."""
    return None if predictions.entity_ids is None else len(pd.unique(predictions.entity_ids))


def compute_target_mean(predictions: PredictionSet) -> float:
    """Return the weighted mean of a regression's true values."""
    return float(np.average(predictions.require_y_true(), weights=predictions.sample_weight))


def count_positive_predictions(predictions: PredictionSet, model: str) -> int:
    """Return the number of rows to which `model` gives the second of two classes."""
    return int(np.count_nonzero(predictions[model].labels))


def compute_requested_selection_rates(predictions: PredictionSet) -> dict[str, float]:
    """Return the attained rate of each model whose threshold comes from a `selection_rate`."""
    return {
        model: float(np.average(response.labels, weights=predictions.sample_weight))
        for model, response in predictions.responses.items()
        if isinstance(response.decision, Threshold) and response.decision.source == "selection_rate"
    }


def rank_pairs(agreement: pd.DataFrame) -> list[PairRate]:
    """Return every pair in a square agreement matrix, the most alike first."""
    names = agreement.index
    rates = agreement.to_numpy()
    indices = zip(*np.triu_indices(len(names), 1), strict=True)
    pairs = [PairRate(names[i], names[j], rates[i, j]) for i, j in indices]
    return sorted(pairs, key=lambda pair: -pair.rate)


def _compute_model_overview(tradeoff: Tradeoff) -> pd.DataFrame:
    test = tradeoff.data.test
    metric = tradeoff.metric
    table = tradeoff.ties.table[["status"]].copy()
    pick = tradeoff.choice.model
    table["disagreement"] = [get_disagreement_rate(tradeoff, pick, name) for name in table.index]
    if test.y_true is None:
        return table
    scores = tradeoff.get_or_compute(("scores",), partial(compute_scores, test, metric))
    intervals = scores[[metric.name, "low", "high"]].set_axis(["value", "low", "high"], axis=1)
    table = table.join(intervals.add_prefix("test_"))
    if (out_of_fold := tradeoff.data.out_of_fold) is not None:
        y_preds = [metric.get_y_pred(out_of_fold[name]) for name in table.index]
        estimates = [estimate_metric(out_of_fold, metric, y_pred) for y_pred in y_preds]
        intervals = pd.DataFrame(estimates, table.index)
    if test.is_regression:
        errors = [
            np.average(np.abs(test[name].values - test.y_true), weights=test.sample_weight)
            for name in table.index
        ]
        if not np.allclose(errors, table["test_value"], atol=0):
            table["mean_absolute_error"] = errors
    return table.join(intervals)
