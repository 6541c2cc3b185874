"""The search for rules that cover the rows on which one model has the greater loss."""

from dataclasses import replace

import numpy as np

from modeltradeoff.analysis.subgroups.binning import MIN_RULE_ROWS
from modeltradeoff.analysis.subgroups.box_cover import BoxCover, SearchSettings, SelectedBox
from modeltradeoff.analysis.subgroups.columns import infer_group_features
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.analysis.subgroups.expected_loss import (
    LossDifferences,
    estimate_loss_differences,
)
from modeltradeoff.analysis.subgroups.search_rows import SearchRows
from modeltradeoff.data.rule import Rule
from modeltradeoff.learners.bitsets import unpack_bits
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.intervals import ALPHA
from modeltradeoff.metrics.sampling import SamplingDesign

# The synthetic rows' fraction of the weight. It is lower for short rules, which are then tested on
# observed losses.
_SYNTHETIC_FRACTION = 0.85
_SHORT_RULE_SYNTHETIC_FRACTION = 0.7
# With more real rows than this, they need less smoothing, and the fraction falls in proportion.
_SMOOTHED_ROWS = 4000
# On real rows, the weight of the observed difference against its expectation.
_OBSERVED_FRACTION = 0.625
# The cost of a condition, in standard errors of the total difference in loss.
_CONDITION_PENALTY = 0.006
_SHORT_RULE_CONDITION_PENALTY = 0.015
# The cost of a row as a fraction of the mean absolute difference, which keeps rules from
# spreading over rows on which the models are equal.
_ROW_PENALTY = 0.04
# About how many conditions on one feature are independent of each other.
_EFFECTIVE_CUT_COUNT = 8


def search_segments(
    context: SearchContext,
    a: str,
    b: str,
    metric: Metric,
    tolerance: float,
    settings: SearchSettings,
) -> list[Rule]:
    """Find the rules with the most loss of b over a, beyond `tolerance` and the overall gap.

    Short rules are candidates for a test on other rows. Otherwise nothing follows the search, and
    so it returns only rules with evidence.
    """
    predictions = context.predictions
    predictions.require_y_true()
    has_columns = len(predictions.schema) or infer_group_features(predictions)
    if not has_columns or len(predictions) < MIN_RULE_ROWS:
        return []
    differences = _get_loss_differences(context, a, b, metric)
    rows = context.rows
    real_count = rows.real_count
    design = SamplingDesign(real_count, predictions.sample_weight, predictions.entity_ids)
    observed = differences.observed
    standard_error = real_count * np.linalg.norm(design.compute_totals(observed))
    if not standard_error:
        return []

    is_short = settings.prefers_short_rules
    condition_penalty = _SHORT_RULE_CONDITION_PENALTY if is_short else _CONDITION_PENALTY
    synthetic_fraction = _SHORT_RULE_SYNTHETIC_FRACTION if is_short else _SYNTHETIC_FRACTION
    synthetic_fraction *= min(_SMOOTHED_ROWS / real_count, 1)
    weights = rows.compute_blend_weights(synthetic_fraction * differences.reliability)
    values = differences.expected.copy()
    values[:real_count] += _OBSERVED_FRACTION * (observed - values[:real_count])
    baseline = max(np.average(values, weights=weights), tolerance)
    cover = BoxCover(
        rows,
        (weights * values)[None],
        weights,
        is_searched=np.ones(len(rows.bins.features), dtype=bool),
        penalty=condition_penalty * standard_error,
        settings=settings,
        seed=context.seed,
    )
    threshold = baseline + _ROW_PENALTY * design.weights @ np.abs(observed)
    boxes = cover.maximize_excess(threshold)
    if is_short:
        boxes = cover.simplify_boxes(boxes, threshold)
    elif not _is_supported(boxes, rows, differences, tolerance, standard_error):
        boxes = [
            selected
            for selected in cover.simplify_boxes(boxes, threshold)
            if _is_significant(selected, rows, observed - baseline, design)
        ]
    return [rows.bins.to_rule(selected.box.allowed) for selected in boxes]


def _is_supported(
    boxes: list[SelectedBox],
    rows: SearchRows,
    differences: LossDifferences,
    tolerance: float,
    standard_error: float,
) -> bool:
    """Return whether the boxes have an excess on the synthetic rows, beyond noise."""
    if not boxes:
        return False
    synthetic = slice(rows.real_count, None)
    covered_rows = np.bitwise_or.reduce([selected.covered_rows for selected in boxes])
    is_covered = unpack_bits(covered_rows, len(rows))[synthetic]
    values = differences.expected[synthetic]
    weights = rows.weights[synthetic]
    baseline = max(np.average(values, weights=weights), tolerance)
    excess = rows.real_count * np.average((values - baseline) * is_covered, weights=weights)
    return differences.reliability * excess >= differences.noise_level * standard_error


def _is_significant(
    selected: SelectedBox, rows: SearchRows, excesses: np.ndarray, design: SamplingDesign
) -> bool:
    """Return whether the box's observed excess beats that of the best such box on noise."""
    totals = design.compute_totals(excesses * unpack_bits(selected.covered_rows, rows.real_count))
    log_box_count = selected.box.condition_counts.sum() * np.log(
        _EFFECTIVE_CUT_COUNT * len(rows.bins.features)
    )
    return totals.sum() > np.sqrt(2 * (log_box_count - np.log(ALPHA)) * totals @ totals)


def _get_loss_differences(
    context: SearchContext, a: str, b: str, metric: Metric
) -> LossDifferences:
    """Return how much worse b is than a. Both directions share one estimate."""
    first, second = sorted((a, b))
    differences = context.cache.get_or_compute(
        ("loss_differences", first, second, metric),
        lambda: estimate_loss_differences(context, first, second, metric),
    )
    sign = 1 if a == first else -1
    return replace(
        differences, observed=sign * differences.observed, expected=sign * differences.expected
    )
