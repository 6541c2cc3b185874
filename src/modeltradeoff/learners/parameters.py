"""Checks of estimators' parameters."""

import math
from numbers import Integral, Real

from modeltradeoff.errors import InputError


def check_non_negative(model: object, *names: str) -> None:
    """Raise `InputError` unless each named attribute of `model` is finite and at least 0."""
    for name in names:
        value = getattr(model, name)
        if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise InputError(f"{name} must be a finite number of at least 0; got {value!r}")


def check_integer_ranges(model: object, **ranges: tuple[int, int]) -> None:
    """Raise `InputError` unless each named attribute is an integer in its inclusive range."""
    for name, (low, high) in ranges.items():
        value = getattr(model, name)
        if not isinstance(value, Integral) or not low <= int(value) <= high:
            raise InputError(f"{name} must be an integer in [{low}, {high}]; got {value!r}")
