"""How often, and on which rows, models that may be as good as the best contradict it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from modeltradeoff.data.prediction_set import TRUTH, PredictionSet


@dataclass(frozen=True)
class Multiplicity:
    """Weighted shares of rows on which other models contradict the best.

    Attributes
    ----------
    ambiguity, discrepancy : float
        The share on which any of `models` does, and the largest share for one of them.
    tied_ambiguity, tied_discrepancy : float
        The same for `tied_models`.
    models : tuple of str
        The other models that are not shown to be worse.
    tied_models : tuple of str
        Those of them that are shown to be tied.
    """

    ambiguity: float
    discrepancy: float
    tied_ambiguity: float
    tied_discrepancy: float
    models: tuple[str, ...]
    tied_models: tuple[str, ...]


def compute_disagreement_rate(predictions: PredictionSet, a: str, b: str) -> float:
    """Return the weighted share of rows on which `a` and `b` disagree."""
    is_different = predictions.find_disagreements(a, b)
    return float(np.average(is_different, weights=predictions.sample_weight))


def compute_disagreement_rates(predictions: PredictionSet) -> pd.DataFrame:
    """Return the symmetric matrix of every pair's disagreement rate."""
    models = predictions.models
    rates = np.zeros((len(models), len(models)))
    for first, second in combinations(range(len(models)), 2):
        rates[first, second] = compute_disagreement_rate(predictions, models[first], models[second])
    return pd.DataFrame(rates + rates.T, models, models)


def count_dissent(predictions: PredictionSet, best: str, others: Sequence[str]) -> np.ndarray:
    """Return how many of `others` disagree with `best` in each row."""
    dissent = np.zeros(len(predictions), dtype=np.int64)
    for model in others:
        dissent += predictions.find_disagreements(best, model)
    return dissent


def compute_multiplicity(
    predictions: PredictionSet, best: str, contenders: Sequence[str], tied_models: Sequence[str]
) -> Multiplicity:
    """Measure how often `contenders`, and `tied_models` among them, contradict `best`."""

    def compute_ambiguity(models: Sequence[str]) -> float:
        is_contested = count_dissent(predictions, best, models) > 0
        return float(np.average(is_contested, weights=predictions.sample_weight))

    def compute_discrepancy(models: Sequence[str]) -> float:
        return max((compute_disagreement_rate(predictions, best, m) for m in models), default=0.0)

    return Multiplicity(
        ambiguity=compute_ambiguity(contenders),
        discrepancy=compute_discrepancy(contenders),
        tied_ambiguity=compute_ambiguity(tied_models),
        tied_discrepancy=compute_discrepancy(tied_models),
        models=tuple(model for model in contenders if model != best),
        tied_models=tuple(model for model in tied_models if model != best),
    )


def find_contested_rows(
    predictions: PredictionSet, best: str, others: Sequence[str]
) -> pd.DataFrame:
    """Return the rows on which any of `others` contradicts `best`, with most `dissent` first.

    The columns are `dissent`, the truth, each model's class or value, and the features.
    """
    dissent = count_dissent(predictions, best, others)
    row_indices = np.argsort(-dissent, kind="stable")[: np.count_nonzero(dissent)]
    rows = predictions.select_models([best, *others]).take_rows(row_indices)
    outputs = {} if rows.y_true is None else {TRUTH: rows.y_true}
    for model, response in rows.responses.items():
        outputs[model] = response.values if rows.is_regression else response.labels
    columns: dict[str, object] = {"dissent": dissent[row_indices]}
    for name, values in outputs.items():
        columns[name] = (
            values if rows.is_regression else pd.Categorical.from_codes(values, rows.classes)
        )
    features = rows.schema.decode_features(rows.features)
    features = features.rename(columns={name: f"{name} (feature)" for name in columns})
    table = pd.concat([pd.DataFrame(columns, rows.features.index), features], axis=1)
    return table if any(table.index.names) else table.rename_axis(["row"] * table.index.nlevels)
