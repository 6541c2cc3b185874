"""Visual confusion matrices: views of the rows in a plane."""

from collections.abc import Callable
from functools import partial

import pandas as pd

from modeltradeoff.analysis import joint_maps
from modeltradeoff.analysis.clusters import Clustering
from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.analysis.joint import validate_pair
from modeltradeoff.analysis.projection import Projection, RowMap, project_rows
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.errors import InputError
from modeltradeoff.plots import maps
from modeltradeoff.plots.rendering import PlotFunction
from modeltradeoff.views.axes import format_axis_labels, list_band_notes
from modeltradeoff.views.clusters import (
    format_cluster_descriptions,
    get_clustering,
    get_feature_space,
)
from modeltradeoff.views.view import View

_MAX_CELL_CLASSES = 6
# With more classes, the colors of all joint labels cannot be told apart in one panel.
_MAX_UNMERGED_CLASSES = 3


def get_row_map(
    tradeoff: Tradeoff, projection: Projection = "pca", training: bool = False
) -> RowMap:
    """Return the projected test rows, with the training rows if `training`."""
    sets = {"test": tradeoff.data.test}
    if training:
        if tradeoff.data.train is None:
            raise InputError("training=True needs training rows, and X_train is None")
        sets = {"training": tradeoff.data.train} | sets
    compute = partial(project_rows, get_feature_space(tradeoff), sets, projection)
    if not isinstance(projection, str):
        # A transformer's parameters can change between calls.
        return compute()
    return tradeoff.get_or_compute(("row_map", projection, training), compute, is_stored=False)


def build_panels_view(tradeoff: Tradeoff, projection: Projection = "pca") -> View:
    """Show a panel per model, with its predictions over the projected test rows."""
    return build_panels_from_map(get_row_map(tradeoff, projection))


def build_density_view(
    tradeoff: Tradeoff,
    a: str,
    b: str,
    clusters: int = 0,
    projection: Projection = "pca",
    training: bool = False,
    *,
    show_rows: bool = True,
) -> View:
    """Show the density of each joint label, then the `clusters` of ten where most rows differ.

    Without `show_rows`, it has no individual point and no joint label with under 10 rows.
    """
    validate_pair(tradeoff.data.test, a, b)
    if clusters < 0 or (clusters and not show_rows):
        raise InputError(f"clusters must be at least 0, and 0 unless show_rows; got {clusters!r}")
    row_map = get_row_map(tradeoff, projection, training)
    if not clusters:
        return build_density_from_map(row_map, a, b, show_rows=show_rows)
    clustering = get_clustering(tradeoff)
    view = build_density_from_map(row_map, a, b, clustering=clustering, cluster_count=clusters)
    descriptions = format_cluster_descriptions(tradeoff)["description"]
    notes = [
        f"Cluster {cluster}: {descriptions[cluster]}."
        for cluster in view.table["cluster"].dropna().astype(int).unique()
        if cluster in descriptions
    ]
    return View(view.title, view.table, view.plot_function, (*view.notes, *notes))


def build_scatter_view(
    tradeoff: Tradeoff, a: str, b: str, projection: Projection = "pca", training: bool = False
) -> View:
    """Show a panel of rows for each joint label."""
    validate_pair(tradeoff.data.test, a, b)
    return build_scatter_from_map(get_row_map(tradeoff, projection, training), a, b)


def build_mismatches_view(
    tradeoff: Tradeoff, a: str, b: str, projection: Projection = "pca", training: bool = False
) -> View:
    """Show only the rows on which the two models differ."""
    validate_pair(tradeoff.data.test, a, b)
    return build_mismatches_from_map(get_row_map(tradeoff, projection, training), a, b)


def build_biplot_view(
    tradeoff: Tradeoff,
    a: str,
    b: str,
    training: bool = False,
    *,
    show_rows: bool = True,
    show_matches: bool = True,
) -> View:
    """Show the joint labels on the principal components, with arrows for the main features.

    Without `show_rows`, contours replace the points. Without `show_matches`, the rows on which
    the models agree are left out.
    """
    validate_pair(tradeoff.data.test, a, b)
    row_map = get_row_map(tradeoff, "pca", training)
    return build_biplot_from_map(row_map, a, b, show_rows=show_rows, show_matches=show_matches)


def build_panels_from_map(row_map: RowMap) -> View:
    """Build the view of `build_panels_view` from rows that have coordinates."""
    test = row_map.sets["test"]
    labels = test.sample.get_labels_with_truth().reset_index(drop=True)
    table = pd.concat([pd.DataFrame(test.points, columns=["x", "y"]), labels], axis=1)
    plot_function = partial(
        maps.plot_model_panels,
        class_names=test.sample.class_names,
        axis_labels=format_axis_labels(row_map.axes),
    )
    table = table.sample(min(len(table), joint_maps.MAX_POINTS), random_state=0)
    notes = _list_map_notes(row_map, joint_maps.MAX_POINTS)
    return View("Each model's predictions", table, plot_function, notes)


def build_density_from_map(
    row_map: RowMap,
    a: str,
    b: str,
    *,
    show_rows: bool = True,
    clustering: Clustering | None = None,
    cluster_count: int = 0,
) -> View:
    """Build the view of `build_density_view` from rows that have coordinates."""
    points = _build_points(row_map, a, b, max_unmerged_classes=2)
    table = joint_maps.estimate_joint_densities(points, keep_rare_points=show_rows)
    columns = [*table.columns, "cluster", "mismatch_rate"]
    if clustering is not None:
        overlays = joint_maps.select_contested_clusters(points, row_map, clustering, cluster_count)
        table = pd.concat([table, overlays], ignore_index=True)
    notes = (
        "Contours enclose 25%, 50% and 80% of the rows with each pair of answers.",
        *_list_rare_label_notes(points, show_rows),
        *_list_map_notes(row_map, None),
    )
    plot_function = _bind_pair(maps.plot_density, row_map, a, b)
    title = f"Where {a} and {b} agree and differ"
    return View(title, table.reindex(columns=columns), plot_function, notes)


def build_scatter_from_map(row_map: RowMap, a: str, b: str) -> View:
    """Build the view of `build_scatter_view` from rows that have coordinates."""
    class_count = len(row_map.sets["test"].sample.classes)
    if class_count > _MAX_CELL_CLASSES:
        raise InputError(
            f"a panel per joint label needs at most {_MAX_CELL_CLASSES} classes; got "
            f"{class_count}; use the mismatches or the density view"
        )
    table = joint_maps.sample_points(joint_maps.build_point_table(row_map, a, b))
    plot_function = _bind_pair(maps.plot_joint_cells, row_map, a, b)
    notes = _list_map_notes(row_map, joint_maps.MAX_POINTS)
    return View(f"Each joint label of {a} and {b}", table, plot_function, notes)


def build_mismatches_from_map(row_map: RowMap, a: str, b: str) -> View:
    """Build the view of `build_mismatches_view` from rows that have coordinates."""
    points = _build_points(row_map, a, b, _MAX_UNMERGED_CLASSES)
    table = joint_maps.sample_points(points)
    plot_function = _bind_pair(maps.plot_points, row_map, a, b)
    notes = _list_map_notes(row_map, joint_maps.MAX_POINTS)
    title = f"The rows on which {a} and {b} differ"
    return View(title, table[joint_maps.is_mismatch(table)], plot_function, notes)


def build_biplot_from_map(
    row_map: RowMap, a: str, b: str, *, show_rows: bool = True, show_matches: bool = True
) -> View:
    """Build the view of `build_biplot_view` from rows that have coordinates and loadings."""
    points = _build_points(row_map, a, b, _MAX_UNMERGED_CLASSES if show_rows else 2)
    notes = ["Each arrow points to where its feature is high."]
    if show_rows:
        table = joint_maps.sample_points(points)
        notes += _list_map_notes(row_map, joint_maps.MAX_POINTS)
    else:
        table = joint_maps.estimate_joint_densities(points, keep_rare_points=False)
        notes.append("Each contour encloses half of the rows with that pair of answers.")
        notes += [*_list_rare_label_notes(points, False), *_list_map_notes(row_map, None)]
    if not show_matches:
        table = table[joint_maps.is_mismatch(table)]
    table = pd.concat([table, row_map.loadings], ignore_index=True)
    plot_function = _bind_pair(maps.plot_biplot, row_map, a, b)
    return View(f"{a} and {b}, with the main features", table, plot_function, tuple(notes))


def _build_points(row_map: RowMap, a: str, b: str, max_unmerged_classes: int) -> pd.DataFrame:
    points = joint_maps.build_point_table(row_map, a, b)
    if len(row_map.sets["test"].sample.classes) > max_unmerged_classes:
        return joint_maps.merge_joint_labels(points)
    return points


def _bind_pair(plot: Callable[..., None], row_map: RowMap, a: str, b: str) -> PlotFunction:
    return partial(
        plot,
        models=(a, b),
        class_names=row_map.sets["test"].sample.class_names,
        axis_labels=format_axis_labels(row_map.axes),
    )


def _list_rare_label_notes(points: pd.DataFrame, show_rows: bool) -> list[str]:
    sizes = points.dropna(subset="x").groupby(["rows", "a", "b"]).size()
    if (sizes >= MIN_GROUP_ROWS).all():
        return []
    treatment = "drawn as crosses" if show_rows else "left out"
    return [f"A pair of answers with fewer than {MIN_GROUP_ROWS} rows is {treatment}."]


def _list_map_notes(row_map: RowMap, max_points: int | None) -> tuple[str, ...]:
    notes = list_band_notes(row_map.sets["test"].sample)
    largest_count = max(len(projected.points) for projected in row_map.sets.values())
    fraction = min(1, (max_points or largest_count) / largest_count)
    for name, projected in row_map.sets.items():
        drawn_count = round(fraction * len(projected.points))
        if drawn_count < len(projected.all_rows):
            notes.append(
                f"Drawn from a sample of about {drawn_count:,} of the "
                f"{len(projected.all_rows):,} {name} rows; counts are of all."
            )
    return tuple(notes)
