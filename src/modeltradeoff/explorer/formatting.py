"""Scores, bins and cells as the page words them."""

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from modeltradeoff.analysis.histograms import Bin
from modeltradeoff.data.feature import Feature
from modeltradeoff.data.prediction_set import TRUTH, PredictionSet
from modeltradeoff.data.response import Response


def get_amount_name(predictions: PredictionSet) -> str:
    """Return the name of what a regressor predicts."""
    return "value" if predictions.target_name == TRUTH else predictions.target_name


def describe_score(predictions: PredictionSet, response: Response) -> str:
    """Return the unit of `get_row_scores`, as a noun phrase."""
    if predictions.is_regression:
        return f"predicted {get_amount_name(predictions)}"
    subject = f"“{predictions.class_names[1]}”" if response.values.ndim == 1 else "its answer"
    if response.kind == "probability":
        return f"probability of {subject}"
    return f"score (not a probability) for {subject}"


def format_amount(value: float) -> str:
    """Return a number with at least four significant digits and all of its whole ones.

    >>> [format_amount(value) for value in (0.123456, 3.0, 1234567.8)]
    ['0.1235', '3', '1,234,568']
    """
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0.0:.4g}"


def format_feature_value(feature: Feature, value: float) -> str:
    """Return a short text for an encoded value."""
    is_number = feature.kind in ("number", "integer") and value not in dict(feature.codes)
    if is_number and not np.isnan(value):
        return f"{value:,.0f}" if abs(value) >= 1e5 else f"{value:.6g}"
    return feature.format_value(value)


def format_bin(feature: Feature, bin_: Bin) -> str:
    """Return the label of a histogram's bar."""
    if bin_.merged_count:
        return f"{bin_.merged_count:,} rarer values"
    if not bin_.low < bin_.high:
        return format_feature_value(feature, bin_.low)
    is_date = feature.kind == "date"
    if np.isinf(bin_.low):
        if np.isinf(bin_.high):
            return "any value"
        return f"{'before' if is_date else 'under'} {format_feature_value(feature, bin_.high)}"
    low = format_feature_value(feature, bin_.low)
    if is_date:
        return f"from {low}"
    if np.isinf(bin_.high):
        return f"{low} or more"
    if not feature.is_discrete:
        return f"{low} to <{format_feature_value(feature, bin_.high)}"
    high = format_feature_value(feature, bin_.high - 1)
    return low if low == high else f"{low} to {high}"


def add_break_points(text: object) -> Markup:
    """Return text as HTML in which a line may break after an underscore."""
    return escape(text).replace("_", Markup("_<wbr>"))


def format_cell(value: object) -> str:
    """Return the text of a cell in a table of rows."""
    if pd.isna(value):
        return "missing"
    if isinstance(value, float | np.floating):
        return f"{value:.0f}" if abs(float(value)) >= 1e5 else f"{value:.6g}"
    return str(value).removesuffix(" 00:00:00")
