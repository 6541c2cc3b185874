"""The one rule type: a step of a rule list, a rule of a set, a tree's leaf or a found region."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from modeltradeoff.data.condition import Condition
from modeltradeoff.data.schema import Schema


@dataclass(frozen=True, repr=False)
class Rule:
    """A conjunction of conditions, at most one per feature. It prints in the features' terms.

    Parameters
    ----------
    conditions : tuple of Condition, default=()
        The conditions that must all hold. With none, the rule covers every row.
    """

    conditions: tuple[Condition, ...] = ()

    @classmethod
    def from_conditions(cls, conditions: Iterable[Condition]) -> Self:
        """Build a rule in its shortest form: `age ≥ 21 and age ≤ 22` becomes `age 21–22`.

        Parameters
        ----------
        conditions : iterable of Condition
            Conditions on any features.

        Returns
        -------
        Rule
            Their conjunction, with the conditions on each feature merged.
        """
        merged: dict[str, Condition] = {}
        for condition in conditions:
            name = condition.feature.name
            merged[name] = merged[name] & condition if name in merged else condition
        return cls(tuple(merged.values()))

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Rebuild a rule from its JSON form.

        Parameters
        ----------
        stored : mapping
            What `to_dict` returned.

        Returns
        -------
        Rule
            A rule with the same text and the same rows.
        """
        return cls(tuple(Condition.from_dict(entry) for entry in stored["conditions"]))

    def to_dict(self) -> dict[str, Any]:
        """Return the rule's JSON form.

        Returns
        -------
        dict
            The conditions with their features, so that reading it needs no schema.
        """
        return {"conditions": [condition.to_dict() for condition in self.conditions]}

    def covers(self, X: pd.DataFrame) -> np.ndarray:
        """Evaluate the rule on a table.

        Parameters
        ----------
        X : DataFrame
            Rows with the original feature columns.

        Returns
        -------
        ndarray of bool
            Whether each row satisfies every condition.
        """
        is_covered = np.ones(len(X), dtype=bool)
        for condition in self.conditions:
            is_covered &= condition.covers(X)
        return is_covered

    def covers_matrix(self, matrix: np.ndarray, schema: Schema) -> np.ndarray:
        """Evaluate the rule on encoded rows.

        Parameters
        ----------
        matrix : ndarray of shape (n_samples, n_features)
            What `schema.to_matrix` returned.
        schema : Schema
            The features of the matrix's columns.

        Returns
        -------
        ndarray of bool
            Whether each row satisfies every condition.
        """
        is_covered = np.ones(len(matrix), dtype=bool)
        for condition in self.conditions:
            floats = matrix[:, schema.names.index(condition.feature.name)]
            is_covered &= condition.evaluate_values(floats)
        return is_covered

    def hide_rare_levels(self, X: pd.DataFrame, min_rows: int = 10) -> Self:
        """Keep the names of rare category levels, which may identify a person, out of the text.

        Parameters
        ----------
        X : DataFrame
            The rows in which levels are counted.
        min_rows : int, default=10
            The minimum row count of a level that may be named.

        Returns
        -------
        Rule
            A rule that covers the same rows.
        """
        conditions = (
            condition.hide_rare_levels(condition.feature.encode_column(X), min_rows)
            for condition in self.conditions
        )
        return type(self)(tuple(conditions))

    def __len__(self) -> int:
        return len(self.conditions)

    def __repr__(self) -> str:
        return " and ".join(map(str, self.conditions)) or "every row"


def negate_rules(rules: Iterable[Rule]) -> list[tuple[Condition, ...]]:
    """Return "none of `rules` holds" as clauses that all hold, each a disjunction of conditions.

    Clauses of one condition come first, merged by feature.
    """
    clauses = [tuple(~condition for condition in rule.conditions) for rule in rules]
    required = Rule.from_conditions(clause[0] for clause in clauses if len(clause) == 1)
    unit_clauses: list[tuple[Condition, ...]] = [(condition,) for condition in required.conditions]
    return unit_clauses + [clause for clause in clauses if len(clause) != 1]
