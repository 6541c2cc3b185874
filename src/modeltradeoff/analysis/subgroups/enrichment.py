"""Fisher's one-sided test that an event is more frequent inside a rule than outside it."""

import numpy as np
from scipy.special import gammaln

from modeltradeoff.metrics.sampling import SamplingDesign


def compute_enrichment_p_value(
    is_event: np.ndarray,
    is_covered: np.ndarray,
    sample_weight: np.ndarray | None = None,
    entity_ids: np.ndarray | None = None,
) -> float:
    """Return the p-value of the 2×2 table of `is_covered` by `is_event`.

    With weights or entities, the weighted table is first divided by its design effect, as Rao and
    Scott do. So copies of a row that share an entity give the p-value of one row.
    """
    design = SamplingDesign(len(is_event), sample_weight, entity_ids)
    weights = design.weights * len(is_event)
    cell_indices = 2 * is_covered + is_event
    table = np.bincount(cell_indices, weights, minlength=4)
    if not table[3] or not table[0]:
        return 1.0
    scores = (is_covered - design.weights @ is_covered) * (is_event - design.weights @ is_event)
    entity_scores = design.sum_by_entity(weights * scores)
    design_effect = entity_scores @ entity_scores / (weights @ scores**2)
    # Light rows may count for more than their weight, but the covered events never for more than
    # their number, and entities never for more than independent rows.
    design_effect = max(design_effect, min(table[3] / np.count_nonzero(cell_indices == 3), 1.0))
    counts = table / design_effect
    other_count, outside_events, inside_others = np.round(counts[:3])
    inside_events = np.floor(counts[3] + 1e-6)
    return _compute_fisher_p_value(inside_events, inside_others, outside_events, other_count)


def compute_sign_p_value(positive_count: int, negative_count: int) -> float:
    """Return the two-sided p-value of the exact sign test, which is McNemar's for 0/1 losses."""
    total = positive_count + negative_count
    counts = np.arange(min(positive_count, negative_count) + 1)
    log_masses = _compute_log_binomial(total, counts) - total * np.log(2)
    return min(2 * float(np.exp(log_masses).sum()), 1.0)


def _compute_fisher_p_value(
    inside_events: float, inside_others: float, outside_events: float, outside_others: float
) -> float:
    inside_count = inside_events + inside_others
    outside_count = outside_events + outside_others
    shifts = np.arange(min(inside_others, outside_events) + 1)
    log_masses = (
        _compute_log_binomial(inside_count, inside_events + shifts)
        + _compute_log_binomial(outside_count, outside_events - shifts)
        - _compute_log_binomial(inside_count + outside_count, inside_events + outside_events)
    )
    return min(float(np.exp(log_masses).sum()), 1.0)


def _compute_log_binomial(total: float, chosen: float | np.ndarray) -> np.ndarray:
    return gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1)
