"""Which conclusions from one split of the data are drawn again in other splits."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from modeltradeoff.analysis.subgroups.findings import check_rules
from modeltradeoff.analysis.tradeoff import Tradeoff

_STATUSES = ["best", "tied", "undecided", "worse"]


@dataclass(frozen=True, eq=False)
class Stability:
    """The first split's conclusions, counted over all splits.

    Attributes
    ----------
    statuses : DataFrame
        By model, the number of splits in which it has each status.
    findings : DataFrame
        The first split's findings, with the number of other splits in which each `holds_again`,
        and the least and greatest fraction of its rows that differ: `min_differ`, `max_differ`.
    """

    statuses: pd.DataFrame
    findings: pd.DataFrame


def compute_stability(first: Tradeoff, others: Sequence[Tradeoff]) -> Stability:
    """Count the statuses, and check the findings of `first` on the test rows of `others`."""
    statuses = pd.concat(tradeoff.ties.table["status"] for tradeoff in [first, *others])
    counts = pd.crosstab(statuses.index.rename("model"), statuses.to_numpy())
    counts = counts.reindex(first.ties.table.index, columns=_STATUSES, fill_value=0)
    rules = first.findings[["a", "b", "rule", "a_says", "b_says"]].reset_index(drop=True)
    checked_tables = [
        check_rules(other.data.test, rules.itertuples(index=False), other.metric)
        for other in others
    ]
    differ = pd.concat([table["differ"] for table in checked_tables], axis=1)
    findings = rules.assign(
        holds_again=sum(table["holds"] for table in checked_tables),
        min_differ=differ.min(axis=1),
        max_differ=differ.max(axis=1),
    )
    return Stability(counts, findings)
