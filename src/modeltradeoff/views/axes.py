"""The wording of axes and scales."""

from modeltradeoff.analysis.projection import PlaneAxes
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.metrics.base import Metric


def format_axis_labels(axes: PlaneAxes) -> tuple[str, ...]:
    """Return the labels of a plane's two axes.

    >>> format_axis_labels(PlaneAxes("PCA", (0.6, 0.25)))[1]
    'Principal component 2 (25% of variance)'
    """
    if not axes.variance_fractions:
        return f"{axes.method} 1", f"{axes.method} 2"
    return tuple(
        f"Principal component {number} ({fraction:.0%} of variance)"
        for number, fraction in enumerate(axes.variance_fractions, 1)
    )


def list_band_notes(predictions: PredictionSet) -> list[str]:
    """Return, in regression, a sentence that gives the bands."""
    if not predictions.is_regression:
        return []
    return [f"Values are compared in bands: {', '.join(predictions.class_names)}."]


def is_percentage(metric: Metric) -> bool:
    """Return whether `metric` shows values as percentages, and so differences as points."""
    return metric.format_value(0.5).endswith("%")


def format_metric_label(metric: Metric) -> str:
    """Return the label of an axis of the metric's values, with its direction."""
    direction = "higher" if metric.greater_is_better else "lower"
    return f"{capitalize_first(metric.title)} ({direction} is better)"


def format_gap_label(metric: Metric, subject: str) -> str:
    """Return the label of an axis of differences in the metric, with their unit."""
    unit = f"percentage points of {metric.title}" if is_percentage(metric) else metric.title
    return f"{subject}, in {unit}"


def capitalize_first(text: str) -> str:
    """Return `text` with a capital first letter and the others unchanged."""
    return text[:1].upper() + text[1:]
