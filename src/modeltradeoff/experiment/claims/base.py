"""What a check of the paper's reading takes and returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, cast

import pandas as pd

from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.config.entries import FigureEntry
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError
from modeltradeoff.views.view import View

if TYPE_CHECKING:
    from modeltradeoff.analysis.meta_models.result import MetaModel
    from modeltradeoff.views.meta_model import MetaModelView

type Verdict = Literal["holds", "holds in part", "does not hold", "cannot be checked"]

# The rarest joint label that the paper explains has 23 test rows.
MIN_TARGET_ROWS = 20
# Models within this much accuracy of each other count as about equally accurate.
CLOSE_ACCURACY = 0.01


@dataclass(frozen=True, eq=False)
class Panel:
    """One view of a figure, and what it was computed from."""

    dataset_title: str
    view: View
    entry: FigureEntry
    optional_tradeoff: Tradeoff | None = None

    @property
    def tradeoff(self) -> Tradeoff:
        """The comparison of the panel's dataset."""
        if self.optional_tradeoff is None:
            raise InputError("the check needs a figure with a dataset")
        return self.optional_tradeoff

    @property
    def test_set(self) -> PredictionSet:
        """The rows that the panel shows."""
        return self.tradeoff.data.test

    @property
    def accuracies(self) -> pd.Series:
        """Each model's test accuracy."""
        return self.test_set.labels.eq(self.test_set.true_labels, axis=0).mean()


@dataclass(frozen=True)
class Reading:
    """What a figure shows in this run, and the verdict on the paper's reading of it."""

    text: str
    verdict: Verdict


def get_verdict(outcomes: Iterable[bool]) -> Verdict:
    """Return the verdict on a reading from whether each of its parts holds."""
    distinct_outcomes = set(map(bool, outcomes))
    if len(distinct_outcomes) == 2:
        return "holds in part"
    if not distinct_outcomes:
        return "cannot be checked"
    return "holds" if True in distinct_outcomes else "does not hold"


def get_meta_model(view: View) -> MetaModel:
    """Return the result behind the view of a meta-model."""
    return cast("MetaModelView", view).model.result


def format_names(names: Sequence[str]) -> str:
    """Join names as a sentence does.

    >>> format_names(["A", "B", "C"])
    'A, B and C'
    """
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
