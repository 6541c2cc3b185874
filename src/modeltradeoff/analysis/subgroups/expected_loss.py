"""The difference in loss between two models, with most of the labels' noise averaged out."""

from dataclasses import dataclass, replace

import numpy as np

from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.analysis.subgroups.dense_learners import compute_sigmoid, fit_linear_model
from modeltradeoff.analysis.subgroups.imitation import cross_fit_scores, solve_non_negative
from modeltradeoff.analysis.subgroups.synthesis import compute_ranks
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.gaps import PairedLosses
from modeltradeoff.metrics.sampling import SamplingDesign, normalize_weights

_STACK_PENALTY = 10.0
_MAX_LOG_ODDS = 11.0
# Scales of the stacked inputs, which weaken or strengthen the penalty on their coefficients.
_LABEL_SCALE = 3.0
_IMITATION_SCALE = 0.3
_MAX_STANDARD_SCORE = 8.0
# Noise levels, from simulated models that differ by chance: for exact imitations, and what is added
# when the imitations explain none of the disagreement.
_BASE_NOISE_LEVEL = 0.2
_IMITATION_NOISE_LEVEL = 0.55
# The noise level where the label is unpredictable on the rows on which the models differ.
_UNPREDICTABLE_NOISE_LEVEL = 1.5
# The z-score of its correlation with its target above which a cross-fitted estimate is no noise.
# Two rows in different folds predict each other, so on noise this score has a variance near 2.
_MIN_CORRELATION_SCORE = 4.0
# The same on the rows on which the models differ. They are few, so most training rows are not among
# them, and the variance is near 1.
_MIN_DISAGREEMENT_SCORE = 2.5


@dataclass(frozen=True, eq=False)
class LossDifferences:
    """How much worse b is than a.

    Attributes
    ----------
    observed : ndarray
        The difference in loss on each real row.
    expected : ndarray
        Its expectation on the real rows, followed by the synthetic ones.
    reliability : float
        How far, from 0 to 1, the expectation on the synthetic rows can be trusted.
    noise_level : float
        The excess loss, in standard errors of the total, that a search of the synthetic rows can
        find in the errors of the expectation alone.
    """

    observed: np.ndarray
    expected: np.ndarray
    reliability: float = 1.0
    noise_level: float = _BASE_NOISE_LEVEL


def estimate_loss_differences(
    context: SearchContext, a: str, b: str, metric: Metric
) -> LossDifferences:
    """Estimate the expected difference in loss by a model of the label, or else by regression."""
    predictions = context.predictions
    observed = np.nan_to_num(PairedLosses(predictions, metric, a, b).differences)
    is_binary = not predictions.is_regression and len(predictions.classes) == 2
    if not observed.any():
        return LossDifferences(observed, np.zeros(len(context.rows)))
    if not is_binary or not np.ptp(predictions.require_y_true()):
        return _regress_on_features(context, observed, observed)
    if metric.response == "label":
        return _estimate_from_labels(context, a, b, observed)
    real_expected = _compute_score_expectation(context, a, b, metric)
    smoothed = _regress_on_features(context, (observed + real_expected) / 2, observed)
    expected = np.append(real_expected, smoothed.expected[len(observed) :])
    return replace(smoothed, expected=expected)


def _estimate_from_labels(
    context: SearchContext, a: str, b: str, observed: np.ndarray
) -> LossDifferences:
    """Sum over both disagreements and both labels: their probability times the loss difference."""
    predictions = context.predictions
    y_true = predictions.require_y_true()
    a_labels = predictions[a].labels
    b_labels = predictions[b].labels
    # A model was fitted to more rows than the search has, so its imitation knows more of the label.
    imitation_scores = [
        _IMITATION_SCALE * _compute_log_odds(context.get_imitation(model, 1)) for model in (a, b)
    ]
    inputs = np.column_stack([np.ones(len(context.rows)), context.label_scores, *imitation_scores])
    design = np.column_stack(
        [inputs[: len(y_true)], _LABEL_SCALE * a_labels, _LABEL_SCALE * b_labels]
    )
    # A fit to all rows has less variance, and one to the rows that matter has less bias.
    coefficients = np.mean(
        [
            fit_linear_model(design[mask], y_true[mask], _STACK_PENALTY, is_binary=True)
            for mask in (slice(None), a_labels != b_labels)
        ],
        axis=0,
    )
    base_scores = inputs @ coefficients[:-2]
    typical_size = np.abs(observed[observed != 0]).mean()

    expected = np.zeros(len(context.rows))
    disagreement_probabilities = np.zeros(len(context.rows))
    for a_label, b_label in ((0, 1), (1, 0)):
        probabilities = context.estimate_outputs(a, a_label) * context.estimate_outputs(b, b_label)
        disagreement_probabilities += probabilities
        label_score = _LABEL_SCALE * coefficients[-2:] @ [a_label, b_label]
        positive_rates = compute_sigmoid(base_scores + label_score)
        for label, rates in enumerate((1 - positive_rates, positive_rates)):
            is_in_cell = (a_labels == a_label) & (b_labels == b_label) & (y_true == label)
            default_difference = typical_size if label == a_label else -typical_size
            difference = observed[is_in_cell].mean() if is_in_cell.any() else default_difference
            expected += probabilities * rates * difference
    reliability = context.rows.compute_reliability(disagreement_probabilities)
    variances = [
        np.mean((outputs * (1 - outputs))[len(y_true) :])
        for outputs in (context.estimate_outputs(model, 1) for model in (a, b))
    ]
    unexplained_fraction = min(sum(variances) / np.mean(a_labels != b_labels), 1.0)
    noise_level = _BASE_NOISE_LEVEL + _IMITATION_NOISE_LEVEL * unexplained_fraction
    label_scores = context.label_scores[: len(y_true)].mean(axis=1)
    if _score_correlation(predictions, label_scores, y_true) <= _MIN_CORRELATION_SCORE:
        noise_level = np.inf
    elif (
        _score_correlation(predictions, expected[: len(y_true)], observed, a_labels != b_labels)
        <= _MIN_DISAGREEMENT_SCORE
    ):
        noise_level = _UNPREDICTABLE_NOISE_LEVEL
    return LossDifferences(observed, expected, reliability, noise_level)


def _score_correlation(
    predictions: PredictionSet,
    scores: np.ndarray,
    targets: np.ndarray,
    mask: np.ndarray | bool = True,
) -> float:
    """Return the z-score, by entity, of the weighted covariance in the rows of `mask`."""
    design = SamplingDesign(len(predictions), predictions.sample_weight, predictions.entity_ids)
    weights = normalize_weights(design.weights * mask, len(predictions))
    products = (scores - weights @ scores) * (targets - weights @ targets)
    totals = design.sum_by_entity(weights * products)
    return float(totals.sum() / (np.linalg.norm(totals) or 1.0))


def _compute_score_expectation(
    context: SearchContext, a: str, b: str, metric: Metric
) -> np.ndarray:
    """Average each real row's difference in loss over the two labels that it could have had."""
    predictions = context.predictions
    y_true = predictions.require_y_true()
    y_preds = [metric.get_y_pred(predictions[model]) for model in (a, b)]
    rank_scores = [_compute_log_odds(compute_ranks(y_pred)) for y_pred in y_preds]
    label_scores = context.label_scores[: len(y_true)]
    design = np.column_stack([np.ones(len(y_true)), label_scores, *rank_scores])
    coefficients = fit_linear_model(design, y_true, _STACK_PENALTY, is_binary=True)
    positive_rates = compute_sigmoid(design @ coefficients)

    expected = np.zeros(len(y_true))
    for sign, y_pred in zip((-1, 1), y_preds, strict=True):
        losses = np.nan_to_num(metric.compute_row_losses(y_true, y_pred, predictions.sample_weight))
        order = np.argsort(y_pred, kind="stable")
        for label, rates in enumerate((1 - positive_rates, positive_rates)):
            # Given the label, the loss is a function of the score, which that class's rows trace.
            class_order = order[y_true[order] == label]
            expected += sign * rates * np.interp(y_pred, y_pred[class_order], losses[class_order])
    return expected


def _regress_on_features(
    context: SearchContext, differences: np.ndarray, observed: np.ndarray
) -> LossDifferences:
    """Cross-fit `differences` for all rows, and judge the fit by `observed` alone."""
    mean = differences.mean()
    scale = differences.std() or 1.0
    targets = np.clip((differences - mean) / scale, -_MAX_STANDARD_SCORE, _MAX_STANDARD_SCORE)
    scores = cross_fit_scores(context.rows, targets)
    weights = solve_non_negative(scores[: len(targets)], targets)
    expected = mean + scale * scores @ (weights / max(weights.sum(), 1.0))
    correlation_score = _score_correlation(context.predictions, expected[: len(targets)], observed)
    noise_level = _BASE_NOISE_LEVEL if correlation_score > _MIN_CORRELATION_SCORE else np.inf
    return LossDifferences(observed, expected, noise_level=noise_level)


def _compute_log_odds(probabilities: np.ndarray) -> np.ndarray:
    floor = np.exp(-_MAX_LOG_ODDS)
    return np.log((probabilities + floor) / (1 - probabilities + floor))
