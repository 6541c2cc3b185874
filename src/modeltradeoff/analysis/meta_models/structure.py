"""The inside of a fitted meta-model, as the tables of a `MetaModel`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from modeltradeoff.analysis.meta_models.result import Form
from modeltradeoff.data.condition import Condition
from modeltradeoff.data.rule import Rule, negate_rules
from modeltradeoff.learners.rule_problem import Branch

if TYPE_CHECKING:
    from interpret.glassbox import ExplainableBoostingClassifier

_MAX_TERMS = 10
_MAX_SHAPES_BY_ORDER = {1: 4, 2: 2}
_SHAPE_COLUMNS = ["term", "order", "value", "x", "x_from", "x_to", "y", "y_from", "y_to"]


@dataclass(frozen=True, eq=False)
class Structure:
    """A model's form, and its tables by their field names in `MetaModel`."""

    form: Form
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


def extract_rule_list(branches: Sequence[Branch]) -> Structure:
    """Return the steps of a rule list, with the default last."""
    return Structure("list", {"rules": _tabulate_branches(branches)})


def extract_rule_set(branches: Sequence[Branch]) -> Structure:
    """Return a rule set in terms of the target, whichever class its rules were found for."""
    *rule_branches, default = branches
    if not default.prediction:
        return Structure("any", {"rules": _tabulate_branches(rule_branches)})
    clauses = negate_rules(branch.rule for branch in rule_branches)
    records = [
        (Rule((condition,)), True, np.nan, np.nan, "", clause_index)
        for clause_index, clause in enumerate(clauses)
        for condition in clause
    ]
    return Structure("all", {"rules": _tabulate_rules(records)})


def extract_tree(leaves: Sequence[Branch], conditions: Sequence[Condition]) -> Structure:
    """Return the leaves and the splits of a tree whose literals index `conditions`."""
    paths = []
    splits = {}
    for leaf in leaves:
        path = "/"
        for column, value in leaf.literals:
            splits[path] = Rule((conditions[column],))
            path += "y" if value else "n"
        paths.append(path)
    tables = {
        "rules": _tabulate_branches(leaves).assign(path=paths),
        "splits": pd.DataFrame(splits.items(), columns=["path", "rule"]),
    }
    return Structure("tree", tables)


def extract_additive_terms(
    machine: ExplainableBoostingClassifier, column_names: Sequence[str]
) -> Structure:
    """Return a boosting machine's importances, and the steps of its main shape functions."""
    importances = machine.term_importances()
    remaining_shapes = dict(_MAX_SHAPES_BY_ORDER)
    terms = []
    steps: list[dict[str, Any]] = []
    for term_index in np.argsort(-importances, kind="stable"):
        names = [column_names[column] for column in machine.term_features_[term_index]]
        terms.append((" × ".join(names), importances[term_index]))
        if remaining_shapes.get(len(names)):
            remaining_shapes[len(names)] -= 1
            steps += _enumerate_steps(machine, term_index, names)
    tables = {
        "terms": pd.DataFrame(terms[:_MAX_TERMS], columns=["term", "importance"]),
        "shapes": pd.DataFrame(steps, columns=_SHAPE_COLUMNS),
    }
    return Structure("additive", tables)


def _tabulate_branches(branches: Sequence[Branch]) -> pd.DataFrame:
    return _tabulate_rules(
        [
            (branch.rule, bool(branch.prediction), branch.size, branch.accuracy, "", index)
            for index, branch in enumerate(branches)
        ]
    )


def _tabulate_rules(records: Sequence[tuple[Rule, bool, float, float, str, int]]) -> pd.DataFrame:
    columns = ["rule", "predicted", "count", "accuracy", "path", "clause"]
    return pd.DataFrame(records, columns=columns)


def _enumerate_steps(
    machine: ExplainableBoostingClassifier, term_index: int, names: list[str]
) -> Iterator[dict[str, Any]]:
    order = len(names)
    edges = [_get_edges(machine, column, order) for column in machine.term_features_[term_index]]
    # The first and last scores are for missing and unseen values.
    scores = machine.term_scores_[term_index][(slice(1, -1),) * order]
    for cell, value in np.ndenumerate(scores):
        step = {"term": " × ".join(names), "order": order, "value": value}
        for axis, name, axis_edges, index in zip("xy", names, edges, cell, strict=False):
            step[axis] = name
            step[f"{axis}_from"] = axis_edges[index]
            step[f"{axis}_to"] = axis_edges[index + 1]
        yield step


def _get_edges(machine: ExplainableBoostingClassifier, column: int, order: int) -> np.ndarray:
    resolutions = machine.bins_[column]
    cuts = resolutions[min(order, len(resolutions)) - 1]
    if isinstance(cuts, dict):  # a 0/1 column
        return np.linspace(0, 1, len(cuts) + 1)
    low, high = machine.feature_bounds_[column]
    return np.array([low, *cuts, high])
