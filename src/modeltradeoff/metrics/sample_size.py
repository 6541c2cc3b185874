"""How many rows would move an interval to one side of a limit."""

from math import ceil, floor, hypot, isfinite, log10, sqrt

from modeltradeoff.metrics.intervals import Interval

# (z(0.975) + z(0.8)) / z(0.975): the interval must shrink this much further for 80% power.
_POWER_FACTOR = 1.43
# sqrt(2) * t(0.975, 4): the half-width, in event steps, between two identical models.
_IDENTICAL_WIDTH_IN_EVENT_STEPS = 3.93
# An estimate is at the limit if its distance is under these fractions of the half-width and limit.
_AT_LIMIT_WIDTH_FRACTION = 0.03
_AT_LIMIT_FRACTION = 0.05


def estimate_required_rows(
    interval: Interval, limit: float, row_count: int, event_step: float = 0.0
) -> int | None:
    """Return about how many rows give an 80% chance that the interval excludes `limit`.

    Parameters
    ----------
    interval : Interval
        The estimate, which is taken to be the true value, with its 95% interval.
    limit : float
        The value to exclude.
    row_count : int
        The number of rows behind `interval`.
    event_step : float
        The allowance for unseen events in `interval`. Its part of the width shrinks with the
        number of rows, and the rest with the square root of that number.

    Returns
    -------
    int or None
        Rounded up to two digits. None if the estimate is at `limit` or the interval is unbounded.
    """
    distance = abs(limit - interval.value)
    width = (
        interval.high - interval.value if limit > interval.value else interval.value - interval.low
    )
    if not isfinite(width):
        return None
    if distance <= min(_AT_LIMIT_WIDTH_FRACTION * width, _AT_LIMIT_FRACTION * abs(limit)):
        return None
    event_width = _IDENTICAL_WIDTH_IN_EVENT_STEPS * event_step
    sampling_width = _POWER_FACTOR * sqrt(max(width**2 - event_width**2, 0))
    # The factor k solves sampling_width² / k + event_width² / k² = distance².
    half_factor = (sampling_width / distance) ** 2 / 2
    factor = half_factor + hypot(half_factor, event_width / distance)
    return round(round_up(max(row_count * factor, row_count + 1)))


def round_up(value: float) -> float:
    """Return the positive `value` rounded up to two significant digits.

    >>> round_up(0.0162), round_up(1200)
    (0.017, 1200.0)
    """
    unit = 10.0 ** (floor(log10(value)) - 1)
    return float(f"{ceil(value / unit) * unit:.2g}")
