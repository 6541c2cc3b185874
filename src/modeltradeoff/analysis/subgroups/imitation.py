"""Estimates of a model's output, or of the label, on rows where it is not known."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from modeltradeoff.analysis.subgroups.boosting import BoostingParams, fit_boosted_trees
from modeltradeoff.analysis.subgroups.dense_learners import (
    compute_sigmoid,
    fit_linear_model,
    fit_network,
)
from modeltradeoff.analysis.subgroups.search_rows import SearchRows

type RowSelector = slice | np.ndarray
type Scorer = Callable[[RowSelector], np.ndarray]

# The rows that a learner is fitted to have at most this many cells, but are at least this many.
_MAX_TRAINING_CELLS = 65_000
_MIN_TRAINING_ROWS = 3000
_VALIDATION_FRACTION = 0.2
_MIN_BLEND_WEIGHT = 0.1
_FOLD_COUNT = 3


@dataclass(frozen=True)
class _Linear:
    l2_penalty: float


@dataclass(frozen=True)
class _Network:
    l2_penalty: float


type _Learner = _Linear | _Network | BoostingParams

# Models are linear, smooth, additive or tree-like, and their output has no noise.
_MODEL_LEARNERS: tuple[_Learner, ...] = (
    _Linear(0.01),
    _Network(0.03),
    BoostingParams(depth=1, round_count=500, learning_rate=0.9, l2_penalty=0.2),
    BoostingParams(depth=4, round_count=80, learning_rate=0.4, l2_penalty=0.3),
)
# Labels and losses are noisy, so these are regularized.
_NOISY_LEARNERS: tuple[_Learner, ...] = (
    _Linear(3.0),
    _Network(1.0),
    BoostingParams(depth=5, round_count=50, learning_rate=0.15, l2_penalty=3.0),
)


def imitate_outputs(rows: SearchRows, outputs: np.ndarray) -> np.ndarray:
    """Learn a model from its `outputs` on the real rows, and return its estimate for all rows.

    Boolean outputs give probabilities. Each kind of learner is tried on the same validation rows,
    and those in the best non-negative blend are fitted again to all rows.
    """
    is_binary = outputs.dtype == bool
    row_count = _count_training_rows(rows)
    split_index = row_count - int(_VALIDATION_FRACTION * row_count)
    if not np.ptp(outputs[:split_index].astype(float)) or split_index == row_count:
        return np.full(len(rows), outputs.mean())
    mean, scale = (0.0, 1.0) if is_binary else (outputs.mean(), outputs.std())
    targets = outputs if is_binary else (outputs - mean) / scale

    def fit_and_predict(learner: _Learner, training_count: int, selector: slice) -> np.ndarray:
        scores = _fit_learner(learner, rows, targets, slice(training_count))(selector)
        return compute_sigmoid(scores) if is_binary else scores

    validation = slice(split_index, row_count)
    trials = np.column_stack(
        [fit_and_predict(learner, split_index, validation) for learner in _MODEL_LEARNERS]
    )
    weights = solve_non_negative(trials, targets[validation]) + 1e-9
    weights[weights < _MIN_BLEND_WEIGHT * weights.sum()] = 0
    blend = np.zeros(len(rows))
    for learner, weight in zip(_MODEL_LEARNERS, weights / weights.sum(), strict=True):
        if weight:
            blend += weight * fit_and_predict(learner, row_count, slice(None))
    return mean + scale * blend


def cross_fit_scores(rows: SearchRows, targets: np.ndarray) -> np.ndarray:
    """Return for each row and learner an estimate of a noisy target that did not use that row.

    Boolean targets give log-odds. Other targets must be standardized. A synthetic row is scored
    with the fold of its source row.
    """
    scores = np.zeros((len(rows), len(_NOISY_LEARNERS)))
    max_rows = _count_training_rows(rows)
    source_indices = np.append(np.arange(rows.real_count), rows.source_indices)
    edges = np.linspace(0, rows.real_count, _FOLD_COUNT + 1).astype(int)
    for start, stop in pairwise(edges):
        training_indices = np.arange(stop, rows.real_count + start)[:max_rows] % rows.real_count
        if len(np.unique(targets[training_indices])) < 2:
            continue
        fold_indices = np.flatnonzero((source_indices >= start) & (source_indices < stop))
        for learner_index, learner in enumerate(_NOISY_LEARNERS):
            score_rows = _fit_learner(learner, rows, targets, training_indices)
            scores[fold_indices, learner_index] = score_rows(fold_indices)
    return scores


def solve_non_negative(columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Return the non-negative least-squares weights of a few columns, by enumerating supports."""
    gram = columns.T.astype(float) @ columns
    moments = columns.T.astype(float) @ targets
    column_count = len(gram)
    best_weights = np.zeros(column_count)
    for support_bits in range(1, 2**column_count):
        support = np.flatnonzero(support_bits >> np.arange(column_count) & 1)
        weights = np.zeros(column_count)
        weights[support] = np.linalg.lstsq(gram[np.ix_(support, support)], moments[support])[0]
        # At a least-squares solution, the fall in squared error is `weights @ moments`.
        if weights.min() >= 0 and weights @ moments > best_weights @ moments:
            best_weights = weights
    return best_weights


def _count_training_rows(rows: SearchRows) -> int:
    max_rows = max(_MIN_TRAINING_ROWS, _MAX_TRAINING_CELLS // rows.codes.shape[1])
    return min(rows.real_count, max_rows)


def _fit_learner(
    learner: _Learner, rows: SearchRows, targets: np.ndarray, training_rows: RowSelector
) -> Scorer:
    is_binary = targets.dtype == bool
    targets = targets[training_rows]
    if isinstance(learner, BoostingParams):
        trees = fit_boosted_trees(
            rows.codes[training_rows], targets, rows.bins, learner, is_binary=is_binary
        )
        return lambda selector: trees.predict_scores(rows.codes[selector])
    design = rows.design[training_rows]
    if isinstance(learner, _Network):
        predict_scores = fit_network(design, targets, learner.l2_penalty, is_binary=is_binary)
        return lambda selector: predict_scores(rows.design[selector])
    coefficients = fit_linear_model(design, targets, learner.l2_penalty, is_binary=is_binary)
    return lambda selector: rows.design[selector] @ coefficients.astype(np.float32)
