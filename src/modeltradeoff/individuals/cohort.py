"""Explanations added up over a cohort, as in AdViCE (Gomez and others, 2021)."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd

from modeltradeoff.individuals.constraints import Constraints, FeatureNames, Ranges, Weights
from modeltradeoff.individuals.counterfactuals import Counterfactuals

_DIRECTIONS = ("raised", "lowered", "switched")


def aggregate(
    explainer: Counterfactuals,
    rows: pd.DataFrame,
    *,
    target: Hashable = None,
    locked: FeatureNames = None,
    up: FeatureNames = None,
    down: FeatureNames = None,
    ranges: Ranges = None,
    weights: Weights = None,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Count, over a cohort, which features are key and which ViCE's counterfactuals change.

    Parameters
    ----------
    explainer : Counterfactuals
        The model to explain.
    rows : DataFrame
        The cohort.
    target, locked, up, down, ranges, weights : optional
        As for `Counterfactuals.find`.

    Returns
    -------
    by_feature : DataFrame
        The number of rows in which each feature is `key`, `raised`, `lowered` or `switched`.
    combinations : DataFrame
        The number of `rows` for each combination of `changes`.
    """
    counterfactuals = explainer.greedy(
        rows, target=target, locked=locked, up=up, down=down, ranges=ranges, weights=weights
    )
    return count_changes(explainer, rows, counterfactuals)


def count_changes(
    explainer: Counterfactuals, rows: pd.DataFrame, counterfactuals: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the tables of `aggregate`, given at most one counterfactual for each row."""
    schema = explainer.schema
    changes = explainer.changes(rows, counterfactuals)
    is_ordered = changes["feature"].map(lambda name: schema[name].is_ordered).astype(bool)
    is_raised = changes["new_float"] > changes["old_float"]
    directions = np.select([~is_ordered, is_raised], ["switched", "raised"], "lowered")

    table = pd.DataFrame(index=pd.Index(schema.names, name="feature"))
    table["key"] = explainer.key_features(rows)["features"].explode().value_counts()
    for direction in _DIRECTIONS:
        table[direction] = changes.loc[directions == direction, "feature"].value_counts()
    table = table.dropna(how="all").fillna(0).astype(int)
    table = table.loc[table.sum(axis=1).sort_values(ascending=False, kind="stable").index]

    descriptions = changes["feature"].astype(str) + " " + directions
    combinations = list(descriptions.groupby(changes["counterfactual"]).agg(", ".join))
    combinations += ["(none found)"] * (len(rows) - len(combinations))
    counts = pd.Series(combinations).value_counts()
    return table, counts.rename_axis("changes").reset_index(name="rows")


def compute_failure_rates(
    explainers: Mapping[str, Counterfactuals], rows: pd.DataFrame, constraints: Constraints
) -> pd.DataFrame:
    """Return how often the nearest counterfactual under one model (a row) fails under another.

    All models must give each of `rows` the same class.
    """
    table = {}
    for name, explainer in explainers.items():
        counterfactuals = explainer.search_rows(rows, constraints, dice_count=1)
        table[name] = {
            other_name: explainer.fails_under(other.models[0], counterfactuals)
            for other_name, other in explainers.items()
        }
    return pd.DataFrame(table).T.rename_axis("advice from")
