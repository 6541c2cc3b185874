"""Visual confusion matrices: where in a plane each joint label of two models lies.

Each table has the columns `rows` (test or training), `joint` (the label's description), `a` and
`b` (its class indices), `count` (its number among all rows of the set), `x` and `y`.
"""

import numpy as np
import pandas as pd

from modeltradeoff.analysis.clusters import Clustering
from modeltradeoff.analysis.density import compute_bounds, estimate_density
from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.analysis.joint import (
    compute_joint_indices,
    count_joint_labels,
    list_joint_labels,
)
from modeltradeoff.analysis.projection import RowMap

MAX_POINTS = 10_000
# With more than two classes, only this many mismatches keep a density of their own.
MAX_MISMATCH_DENSITIES = 4
ALL_MATCHES = -1
OTHER_MISMATCHES = -2
_LABEL_COLUMNS = ["rows", "joint", "a", "b", "count"]


def build_point_table(row_map: RowMap, a: str, b: str) -> pd.DataFrame:
    """Return a row per point. A joint label without points gets one row without coordinates.

    The column `sample_index` is the point's index in its set's sample.
    """
    tables = []
    for name, projected in row_map.sets.items():
        joints = list_joint_labels(a, b, projected.all_rows)
        labels = pd.DataFrame(
            [(j.description, j.a, j.b) for j in joints], None, ["joint", "a", "b"]
        )
        labels["rows"] = name
        labels["count"] = count_joint_labels(projected.all_rows, a, b).ravel()
        joint_indices = compute_joint_indices(projected.sample, a, b)
        points = pd.DataFrame(projected.points, joint_indices, ["x", "y"])
        points["sample_index"] = np.arange(len(points))
        tables.append(labels[_LABEL_COLUMNS].join(points))
    return pd.concat(tables, ignore_index=True)


def is_mismatch(table: pd.DataFrame) -> pd.Series:
    """Return whether the two models differ in each row's joint label."""
    return (table["a"] != table["b"]) | (table["a"] == OTHER_MISMATCHES)


def sample_points(points: pd.DataFrame) -> pd.DataFrame:
    """Keep about `MAX_POINTS` points of the largest set, and at least one of each joint label."""
    fraction = MAX_POINTS / points["rows"].value_counts().max()
    is_sampled = np.random.default_rng(0).random(len(points)) < fraction
    is_first = ~points.duplicated(["rows", "a", "b"])
    return points[is_sampled | is_first].drop(columns="sample_index")


def merge_joint_labels(points: pd.DataFrame) -> pd.DataFrame:
    """Merge all matches, and all but the most frequent mismatches, into one label each.

    A merged label has `a` and `b` equal to `ALL_MATCHES` or `OTHER_MISMATCHES`, and no `joint`.
    """
    labels = points.drop_duplicates(["rows", "a", "b"])[_LABEL_COLUMNS]
    mismatches = labels.query("rows == 'test' and a != b and count >= @MIN_GROUP_ROWS")
    frequent = mismatches.nlargest(MAX_MISMATCH_DENSITIES, "count")
    is_merged = ~labels["joint"].isin(frequent["joint"])
    merged_codes = np.where(labels["a"] == labels["b"], ALL_MATCHES, OTHER_MISMATCHES)
    merged = labels.assign(
        joint=labels["joint"].mask(is_merged),
        a=labels["a"].mask(is_merged, merged_codes),
        b=labels["b"].mask(is_merged, merged_codes),
    )
    merged["count"] = merged.groupby(["rows", "a", "b"])["count"].transform("sum")
    label_indices = points.groupby(["rows", "a", "b"], sort=False).ngroup()
    relabeled = merged.iloc[label_indices].set_axis(points.index)
    return pd.concat([relabeled, points.drop(columns=_LABEL_COLUMNS)], axis=1)


def estimate_joint_densities(points: pd.DataFrame, *, keep_rare_points: bool) -> pd.DataFrame:
    """Return a grid with `density` and `mass` for each set and joint label.

    A label with fewer than `MIN_GROUP_ROWS` points has no grid. With `keep_rare_points`, its
    points are returned, without a `mass`.
    """
    points = points.dropna(subset="x")
    bounds = compute_bounds(points[["x", "y"]].to_numpy())
    parts = [points.iloc[:0]]
    for _, part in points.groupby(["rows", "a", "b"], sort=False):
        if len(part) >= MIN_GROUP_ROWS:
            grid = estimate_density(part[["x", "y"]].to_numpy(), bounds)
            parts.append(grid.assign(**part[_LABEL_COLUMNS].iloc[0]))
        elif keep_rare_points:
            parts.append(part)
    table = pd.concat(parts, ignore_index=True)
    return table.reindex(columns=[*_LABEL_COLUMNS, "x", "y", "density", "mass"])


def select_contested_clusters(
    points: pd.DataFrame, row_map: RowMap, clustering: Clustering, cluster_count: int
) -> pd.DataFrame:
    """Return the points of the clusters with the most mismatches among the test rows.

    It adds each point's `cluster`, numbered from 1, and that cluster's `mismatch_rate`.
    """
    points = points.dropna(subset="x").assign(cluster=0)
    for name, projected in row_map.sets.items():
        is_in_set = points["rows"] == name
        sample_indices = points.loc[is_in_set, "sample_index"].astype(int)
        cluster_indices = clustering.assign_rows(projected.sample)
        points.loc[is_in_set, "cluster"] = cluster_indices[sample_indices] + 1
    test = points[points["rows"] == "test"]
    statistics = is_mismatch(test).groupby(test["cluster"]).agg(["sum", "mean"])
    rates = statistics.nlargest(cluster_count, "sum")["mean"].rename("mismatch_rate")
    return sample_points(rates.reset_index().merge(points, on="cluster"))
