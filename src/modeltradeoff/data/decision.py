"""Decision rules: how a model's numeric response becomes a class index."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Threshold:
    """Predict the positive class where the score is at least `value`.

    Attributes
    ----------
    value : float
        The least score that is a positive prediction.
    source : {"default", "user", "selection_rate"}
        Where `value` came from. The `auto` metric depends on whether the user chose it.
    """

    value: float = 0.5
    source: Literal["default", "user", "selection_rate"] = "default"

    def compute_labels(self, values: np.ndarray) -> np.ndarray:
        return (values >= self.value).astype(np.int8)


@dataclass(frozen=True)
class Argmax:
    """Predict the class whose column has the highest score."""

    def compute_labels(self, values: np.ndarray) -> np.ndarray:
        return values.argmax(axis=1).astype(np.int8)


@dataclass(frozen=True)
class Bins:
    """Assign each value to a band. A value on a cut belongs to the band above it.

    Attributes
    ----------
    cuts : tuple of float
        The increasing lower bounds of all bands but the first. With none, there is one band.
    """

    cuts: tuple[float, ...] = ()

    def compute_labels(self, values: np.ndarray) -> np.ndarray:
        return np.digitize(values, self.cuts).astype(np.int8)


type DecisionRule = Threshold | Argmax | Bins


def serialize_decision(decision: DecisionRule) -> dict[str, Any]:
    """Return the JSON form of a decision rule."""
    return {"type": type(decision).__name__, **asdict(decision)}


def deserialize_decision(stored: dict[str, Any]) -> DecisionRule:
    """Return the decision rule that `serialize_decision` stored."""
    if stored["type"] == "Threshold":
        return Threshold(stored["value"], stored["source"])
    return Bins(tuple(stored["cuts"])) if stored["type"] == "Bins" else Argmax()


def get_band_codes(cuts: Sequence[float]) -> tuple[str, ...]:
    """Return the short codes by which joint labels such as "LM" refer to bands."""
    conventional_codes = {1: ("L", "H"), 2: ("L", "M", "H")}
    if len(cuts) in conventional_codes:
        return conventional_codes[len(cuts)]
    return tuple(f"B{number}" for number in range(1, len(cuts) + 2))


def format_band_names(cuts: Sequence[float]) -> tuple[str, ...]:
    """Return the name of each band for readers.

    >>> format_band_names([4.5, 7.5])
    ('low (under 4.5)', 'medium (4.5 to 7.5)', 'high (7.5 or more)')
    """
    if not len(cuts):
        return ("any value",)
    bounds = _format_cuts(cuts)
    ranges = [
        f"under {bounds[0]}",
        *(f"{low} to {high}" for low, high in pairwise(bounds)),
        f"{bounds[-1]} or more",
    ]
    adjectives = {1: ("low", "high"), 2: ("low", "medium", "high")}.get(len(cuts))
    if adjectives is None:
        return tuple(ranges)
    return tuple(f"{word} ({text})" for word, text in zip(adjectives, ranges, strict=True))


def _format_cuts(cuts: Sequence[float]) -> list[str]:
    """Format `cuts` with the fewest significant digits, from 4, that keep them distinct."""
    for digits in range(4, 18):
        rounded = [float(f"{cut:.{digits}g}") for cut in cuts]
        if len(set(rounded)) == len(rounded):
            break
    return [f"{cut:,.15g}" for cut in rounded]
