"""The search for rules that cover the rows on which two models disagree."""

from dataclasses import dataclass

import numpy as np

from modeltradeoff.analysis.subgroups.binning import MIN_RULE_ROWS
from modeltradeoff.analysis.subgroups.box_cover import BoxCover, SearchSettings
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.analysis.subgroups.dense_learners import compute_sigmoid
from modeltradeoff.analysis.subgroups.directions import (
    Direction,
    find_common_directions,
    find_matching_rows,
)
from modeltradeoff.analysis.subgroups.imitation import imitate_outputs
from modeltradeoff.data.rule import Rule
from modeltradeoff.learners.bitsets import unpack_bits

_SYNTHETIC_FRACTION = 0.8
# A condition must gain these fractions of all disagreement, and of a real row's weight.
_RELATIVE_PENALTY = 0.0005
_MIN_PENALTY = 0.5
# What a disagreement in another direction counts for in a rule. It is low for rules that people
# read, because their sentences state one direction. With more than two directions, a region may
# have no dominant one, and the low credit would leave it without a rule.
_OTHER_DIRECTION_CREDIT = 0.8
_SHORT_RULE_CREDIT = 0.2
# The logistic distribution's scale for a unit of mean absolute deviation.
_LOGISTIC_SCALE = 1 / (2 * np.log(2))


@dataclass(frozen=True)
class DirectedRule:
    """A rule, and the direction in which the models differ where it holds."""

    rule: Rule
    direction: Direction


def search_disagreement_rules(
    context: SearchContext, a: str, b: str, settings: SearchSettings
) -> list[DirectedRule]:
    """Return the rules on the features that have the best expected F1 for "a and b differ"."""
    predictions = context.predictions
    directions = find_common_directions(predictions, a, b)
    if not directions or not len(predictions.schema) or len(predictions) < MIN_RULE_ROWS:
        return []
    rows = context.rows
    probabilities = np.array(
        [_estimate_probabilities(context, a, b, direction) for direction in directions]
    )
    total_probabilities = np.minimum(
        probabilities.sum(axis=0) + _estimate_other_probabilities(context, a, b, directions), 1
    )
    reliability = rows.compute_reliability(total_probabilities)
    weights = rows.compute_blend_weights(_SYNTHETIC_FRACTION * reliability)
    masses = weights * probabilities
    total_masses = weights * total_probabilities
    has_low_credit = settings.prefers_short_rules and len(directions) <= 2
    credit = _SHORT_RULE_CREDIT if has_low_credit else _OTHER_DIRECTION_CREDIT
    cover = BoxCover(
        rows,
        masses + credit * (total_masses - masses),
        weights,
        is_searched=np.arange(len(rows.bins.features)) < len(rows.schema_indices),
        penalty=max(
            _RELATIVE_PENALTY * total_masses.sum(),
            _MIN_PENALTY * weights[: len(predictions)].mean(),
        ),
        settings=settings,
        seed=context.seed,
    )
    directed_rules = []
    for selected in cover.maximize_f1(total_masses):
        direction_index = np.argmax(masses @ unpack_bits(selected.covered_rows, len(rows)))
        rule = rows.bins.to_rule(selected.box.allowed)
        directed_rules.append(DirectedRule(rule, directions[direction_index]))
    return directed_rules


def _estimate_other_probabilities(
    context: SearchContext, a: str, b: str, directions: list[Direction]
) -> np.ndarray:
    """Return each row's probability that the models differ, but in none of `directions`."""
    predictions = context.predictions
    is_other = predictions.find_disagreements(a, b)
    for direction in directions:
        is_other = is_other & ~find_matching_rows(predictions, a, b, direction)
    probabilities = imitate_outputs(context.rows, is_other)
    probabilities[: len(predictions)] = is_other
    return probabilities


def _estimate_probabilities(
    context: SearchContext, a: str, b: str, direction: Direction
) -> np.ndarray:
    """Return each real and synthetic row's probability that the models differ in `direction`."""
    predictions = context.predictions
    if not predictions.is_regression:
        a_probabilities = context.estimate_outputs(a, direction.a_index)
        return a_probabilities * context.estimate_outputs(b, direction.b_index)
    real_count = len(predictions)
    differences = context.estimate_outputs(a) - context.estimate_outputs(b)
    errors = context.compute_residuals(a) - context.compute_residuals(b)
    # The floor keeps the ratio finite for exact models, and a zero difference from counting.
    tolerance = max(predictions.tolerance, 1e-9 * np.abs(differences).max())
    scale = max(_LOGISTIC_SCALE * np.abs(errors).mean(), 1e-3 * tolerance)
    sign = 1 if direction.a_index else -1
    probabilities = compute_sigmoid((sign * differences - tolerance) / scale)
    probabilities[:real_count] = find_matching_rows(predictions, a, b, direction)
    return probabilities
