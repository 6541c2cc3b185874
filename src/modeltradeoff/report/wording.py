"""Numbers, lists and names as the words that sentences use."""

from collections.abc import Iterable

from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.prediction_set import TRUTH, PredictionSet
from modeltradeoff.metrics.base import Metric, format_number
from modeltradeoff.metrics.intervals import Interval


def format_percent(fraction: float) -> str:
    """Return a fraction as a percentage that never rounds to 0% or 100%.

    >>> [format_percent(fraction) for fraction in (0.0001, 0.034, 0.34, 0.9999)]
    ['0.010%', '3.4%', '34%', 'over 99.9%']
    """
    if 0 < fraction < 0.001:
        return f"{format_number(100 * fraction, 2)}%"
    if 0.999 < fraction < 1:
        return "over 99.9%"
    return f"{fraction:.0%}" if 0.1 <= fraction <= 0.9 or fraction in (0, 1) else f"{fraction:.1%}"


def format_count(count: int, noun: str) -> str:
    """Return a count with its noun, which takes a regular plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_list(names: Iterable[str], max_count: int = 8, conjunction: str = "and") -> str:
    """Return names joined as in a sentence, with at most `max_count` items.

    >>> format_list("ABCDE", max_count=3)
    'A, B and 3 others'
    """
    items = list(names)
    if len(items) > max_count:
        items[max_count - 1 :] = [f"{len(items) - max_count + 1} others"]
    *first_items, last_item = items
    return f"{', '.join(first_items)} {conjunction} {last_item}" if first_items else last_item


def format_range(low: str, high: str) -> str:
    """Return two formatted limits as a range that names a shared unit once.

    >>> format_range("0.4 points", "3.0 points")
    '0.4 to 3.0 points'
    """
    unit = high.partition(" ")[2]
    return f"{low.removesuffix(f' {unit}')} to {high}"


def format_gap(metric: Metric, gap: float) -> str:
    """Return a gap, which is positive for the worse model, such as "1.2 points worse"."""
    if gap == 0:
        return "no different"
    return f"{metric.format_difference(abs(gap))} {'worse' if gap > 0 else 'better'}"


def format_gap_range(metric: Metric, low: float, high: float) -> str:
    """Return the interval of a gap, in words that need no sign."""
    if low < 0 < high:
        return f"from {format_gap(metric, low)} to {format_gap(metric, high)}"
    near, far = map(metric.format_difference, sorted((abs(low), abs(high))))
    return format_range(near, far)


def format_gap_interval(metric: Metric, gap: Interval, suffix: str = "") -> str:
    """Return a gap, then `suffix`, then its interval in brackets."""
    limits = format_gap_range(metric, gap.low, gap.high)
    return f"{format_gap(metric, gap.value)}{suffix} (95% interval: {limits})"


def format_ordinal(number: int) -> str:
    """Return a rank as an ordinal.

    >>> [format_ordinal(number) for number in (1, 2, 3, 12, 21)]
    ['1st', '2nd', '3rd', '12th', '21st']
    """
    suffixes = {} if 11 <= number % 100 <= 13 else {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{suffixes.get(number % 10, 'th')}"


def format_model_name(data: ComparisonData, model: str) -> str:
    """Return a model's name, with its full name if it is an abbreviation."""
    title = data.titles.get(model)
    return f"{model} ({title})" if title and title != model else model


def format_target_name(predictions: PredictionSet) -> str:
    """Return what a regression predicts, for use inside a sentence."""
    return "the target" if predictions.target_name == TRUTH else predictions.target_name


def format_tolerance(predictions: PredictionSet) -> str:
    """Return the least difference between two values that counts, with all of its digits."""
    return f"{predictions.tolerance:,.10g}"


def format_disagreement_verb(predictions: PredictionSet) -> str:
    """Return what two models do on a contested row, such as "differ by 500 or more"."""
    if predictions.is_regression and predictions.tolerance:
        return f"differ by {format_tolerance(predictions)} or more"
    return "give different answers"


def describe_full_agreement(predictions: PredictionSet, a: str, b: str) -> str:
    """Return the clause that says that two models contest no row."""
    if predictions.is_regression and predictions.tolerance:
        return f"{a} and {b} are less than {format_tolerance(predictions)} apart on every test row"
    return f"{a} and {b} give every test row the same answer"
