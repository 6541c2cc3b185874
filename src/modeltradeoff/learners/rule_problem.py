"""The input and the output of every rule search. It needs no scikit-learn."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from modeltradeoff.data.condition import Condition
from modeltradeoff.data.rule import Rule as Rule
from modeltradeoff.learners.distinct import find_distinct_rows

# Pairs of a column index and the value that the column must have.
type Literals = tuple[tuple[int, bool], ...]
# A conjunction, and whether it predicts the second class.
type Step = tuple[Literals, bool]


@dataclass(frozen=True)
class Branch:
    """A rule, its prediction, and the training rows that it decides.

    Attributes
    ----------
    rule : Rule
        The conditions, in terms of the original features.
    literals : tuple of (int, bool)
        The same conditions as column indices and required values.
    prediction : object
        The predicted class.
    size : float
        The total sample weight of the rows.
    rate : float
        The fraction of them in the second class, weighted by sample and by class.
    accuracy : float
        The fraction of them that it predicts correctly, weighted by sample only.
    """

    rule: Rule
    literals: Literals
    prediction: Any
    size: float
    rate: float
    accuracy: float


@dataclass(frozen=True, eq=False)
class RuleProblem:
    """The distinct rows of 0/1 conditions, with the weight of each class on each.

    Attributes
    ----------
    rows : ndarray of shape (n_rows, n_conditions)
        The distinct boolean rows.
    class_counts : ndarray of shape (2, n_rows)
        Each class's total sample weight on each row.
    negative, positive : ndarray of shape (n_rows,)
        `class_counts` times the class weights.
    cache : dict
        Work that a later search on the same problem can reuse.
    """

    rows: np.ndarray
    class_counts: np.ndarray
    negative: np.ndarray
    positive: np.ndarray
    cache: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def from_rows(cls, rows: np.ndarray, labels: np.ndarray, sample_weight: np.ndarray) -> Self:
        """Merge duplicates among boolean `rows`, and drop the rows of zero weight."""
        is_used = sample_weight > 0
        rows = rows[is_used]
        unique_indices, inverse_indices = find_distinct_rows(rows)
        class_counts = np.array(
            [np.bincount(inverse_indices, (sample_weight * (labels == k))[is_used]) for k in (0, 1)]
        )
        return cls(rows[unique_indices], class_counts, *class_counts)

    def apply_class_weights(self, negative_weight: float, positive_weight: float) -> Self:
        """Return the problem with these class weights and an empty cache."""
        negative = self.class_counts[0] * negative_weight
        positive = self.class_counts[1] * positive_weight
        return type(self)(self.rows, self.class_counts, negative, positive)

    @property
    def total_weight(self) -> float:
        return self.negative.sum() + self.positive.sum()

    def build_branches(
        self, steps: Sequence[Step], conditions: Sequence[Condition], classes: Sequence[Any]
    ) -> list[Branch]:
        """Return each step as a rule, with the statistics of the rows that it is first to match."""
        step_indices = find_first_match([literals for literals, _ in steps], self.rows)
        branches = []
        for index, (literals, is_positive) in enumerate(steps):
            is_decided = step_indices == index
            counts = self.class_counts[:, is_decided].sum(axis=1)
            positive_weight = self.positive[is_decided].sum()
            weight = self.negative[is_decided].sum() + positive_weight
            rule = Rule.from_conditions(
                conditions[column] if value else ~conditions[column] for column, value in literals
            )
            branch = Branch(
                rule=rule,
                literals=literals,
                prediction=classes[int(is_positive)],
                size=float(counts.sum()),
                rate=float(positive_weight / weight if weight else is_positive),
                accuracy=float(counts[int(is_positive)] / counts.sum()) if weight else np.nan,
            )
            branches.append(branch)
        return branches


def match_literals(literals: Literals, rows: np.ndarray) -> np.ndarray:
    """Return whether each boolean row satisfies all `literals`."""
    is_match = np.ones(len(rows), dtype=bool)
    for column, value in literals:
        is_match &= rows[:, column] == value
    return is_match


def find_first_match(conjunctions: Sequence[Literals], rows: np.ndarray) -> np.ndarray:
    """Return the index of the first conjunction that each row satisfies."""
    indices = np.zeros(len(rows), dtype=np.intp)
    for index in reversed(range(len(conjunctions))):
        indices[match_literals(conjunctions[index], rows)] = index
    return indices


def decode_literals(codes: Sequence[int] | np.ndarray) -> Literals:
    """Return the literals of codes, where `2 * j + v` means that column `j` has the value `v`."""
    return tuple((int(code) // 2, bool(code % 2)) for code in codes)
