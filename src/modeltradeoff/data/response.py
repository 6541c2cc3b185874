"""What one model returns for a set of rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

import numpy as np

from modeltradeoff.data.decision import DecisionRule

type ResponseKind = Literal["label", "probability", "margin", "value"]


@dataclass(frozen=True, eq=False)
class Response:
    """A model's typed output, and the decision rule that turns it into labels.

    Attributes
    ----------
    kind : {"label", "probability", "margin", "value"}
        What `values` holds. A margin is any score that is higher for the positive class and is no
        probability, such as a decision function or a scorecard's points.
    values : ndarray
        Class indices or regression values, of shape (n_rows,). Probabilities and margins have
        shape (n_rows, n_classes), except that with two classes only the positive class's column is
        held, in shape (n_rows,), which halves the memory.
    decision : Threshold, Argmax, Bins or None
        The rule that gives `labels`. None if the model reports its labels itself.
    reported_labels : ndarray or None
        The class indices that a model with scores reported beside them. They need not follow from
        the scores, and count only while `decision` is None.
    """

    kind: ResponseKind
    values: np.ndarray
    decision: DecisionRule | None = None
    reported_labels: np.ndarray | None = None

    def __post_init__(self) -> None:
        if self.kind != "label" and self.decision is None and self.reported_labels is None:
            raise ValueError(f"a response of kind {self.kind!r} needs decision or reported_labels")

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def labels(self) -> np.ndarray:
        """The predicted class index, or band index, of each row."""
        if self.decision is not None:
            return self.decision.compute_labels(self.values)
        labels = self.values if self.reported_labels is None else self.reported_labels
        return np.asarray(labels, dtype=np.int8)

    @property
    def has_scores(self) -> bool:
        """Whether `values` ranks the rows within each class."""
        return self.kind in ("probability", "margin")

    def get_score_matrix(self) -> np.ndarray:
        """Return the probabilities or margins with a column per class."""
        if self.values.ndim == 2:
            return self.values
        negative_scores = 1 - self.values if self.kind == "probability" else -self.values
        return np.column_stack([negative_scores, self.values])

    def take_rows(self, row_indices: np.ndarray) -> Self:
        """Return the response for these rows only."""
        reported = None if self.reported_labels is None else self.reported_labels[row_indices]
        return replace(self, values=self.values[row_indices], reported_labels=reported)
