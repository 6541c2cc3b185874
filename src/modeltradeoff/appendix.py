"""The nine functions of the paper's Appendix E, with the paper's signatures."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from inspect import cleandoc, signature
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modeltradeoff.analysis.projection import (
    PlaneAxes,
    ProjectedSet,
    RowMap,
    find_main_loadings,
    to_two_columns,
)
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.errors import InputError
from modeltradeoff.io.from_arrays import build_comparison_data
from modeltradeoff.plots.landscape import plot_landscape
from modeltradeoff.plots.rendering import render_figure, save_figure
from modeltradeoff.plots.theme import PALETTE
from modeltradeoff.views import clusters, maps, similarity
from modeltradeoff.views.view import View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

type Entries = Sequence[Sequence[Any]]
type Filename = str | Path | None
type Size = tuple[float, float] | None

_PARAMETER_DOCS = {
    "Y_list": """list of tuple
    Each entry is (name, predictions) or (name, predictions, accuracy). Rows match by position.""",
    "X": "DataFrame or array-like of shape (n_samples, n_features)\n    The features.",
    "X_DR": "array-like of shape (n_samples, 2)\n    Each row's coordinates in a plane.",
    "X_pca": "array-like of shape (n_samples, 2)\n    Each row's first two principal components.",
    "pca_model": "sklearn.decomposition.PCA\n    The fitted transformer that gave `X_pca`.",
    "features": "sequence of str\n    The names of the columns that `pca_model` was fitted to.",
    "models": "sequence of str\n    The names of the entries to show.",
    "n_cl": "int, default=10\n    The number of k-means clusters.",
    "color_indices": """sequence of int, optional
    Each entry's index in `colors`. The one for the true labels may be left out.""",
    "colors": "sequence of color, optional\n    The colors of the points.",
    "export_file": "bool, default=False\n    Whether to write to `filename` instead of showing.",
    "filename": """str or Path, optional
    Where to write. With several pairs of models, each pair's names are added to it.""",
    "figsize": "tuple of float, optional\n    The width and the height, in inches.",
    "figsize1": "tuple of float, optional\n    `figsize` for the panels of joint labels.",
    "figsize2": "tuple of float, optional\n    `figsize` for the mismatches.",
    "filename1": "str or Path, optional\n    `filename` for the panels of joint labels.",
    "filename2": "str or Path, optional\n    `filename` for the mismatches.",
    "dpi": "float, default=200\n    The resolution of the file.",
    "alpha": "float, optional\n    The opacity of rows' points, if the figure has any.",
    "decimal": "int, default=2\n    The decimal places of scores, if the figure has any.",
    "font_scale": "float, default=1\n    A factor for the size of all text.",
}


class FittedPCA(Protocol):
    """The attributes of `sklearn.decomposition.PCA` that a biplot reads."""

    components_: np.ndarray
    explained_variance_ratio_: np.ndarray


@dataclass(frozen=True)
class _Output:
    """The options that all nine functions share."""

    export_file: bool
    filename: str | Path
    figsize: Size
    dpi: float
    alpha: float | None
    decimal: int
    font_scale: float

    def emit_figure(self, view: View) -> Figure:
        """Draw `view`, then write or show it."""
        accepted_names = signature(view.plot_function).parameters
        options = {"alpha": self.alpha, "decimal": self.decimal, "is_percent": False}
        options = {k: v for k, v in options.items() if k in accepted_names and v is not None}
        plot_function = partial(view.plot_function, **options)
        figure = render_figure(
            plot_function, view.table, size=self.figsize, font_scale=self.font_scale
        )
        if self.export_file:
            path = Path(self.filename)
            save_figure(figure, path if path.suffix else path.with_suffix(".png"), self.dpi)
        else:
            _show_figure(figure)
        return figure

    def emit_pair_figures(
        self, build_view: Callable[[str, str], View], entries: Entries
    ) -> list[Figure]:
        """Emit a figure for each pair of entries."""
        pairs = list(combinations((str(entry[0]) for entry in entries), 2))
        figures = []
        for number, (a, b) in enumerate(pairs, 1):
            suffix = re.sub(r"[^\w-]+", "_", f"{number}_{a}_{b}")
            filename = _add_suffix(self.filename, suffix) if len(pairs) > 1 else self.filename
            figures.append(replace(self, filename=filename).emit_figure(build_view(a, b)))
        return figures


def _document_signature[F: Callable[..., Any]](function: F) -> F:
    """Append the numpydoc sections, which are the same for the same parameter in each function."""
    names = function.__code__.co_varnames
    count = function.__code__.co_argcount + function.__code__.co_kwonlyargcount
    parameters = "\n".join(f"{name} : {_PARAMETER_DOCS[name]}" for name in names[:count])
    result = "matplotlib.figure.Figure\n    The figure."
    if "each pair" in (function.__doc__ or ""):
        result = "list of matplotlib.figure.Figure\n    The figures, in the order of the pairs."
    summary = cleandoc(function.__doc__ or "")
    function.__doc__ = (
        f"{summary}\n\nParameters\n----------\n{parameters}\n\nReturns\n-------\n{result}\n"
    )
    return function


@_document_signature
def MC_heatmap_of_prediction(
    Y_list: Entries,
    export_file: bool = False,
    filename: Filename = None,
    *,
    figsize: Size = None,
    dpi: float = 200,
    alpha: float | None = None,
    decimal: int = 2,
    font_scale: float = 1,
) -> Figure:
    """Plot the agreement between each two entries."""
    output = _Output(export_file, filename or "heatmap", figsize, dpi, alpha, decimal, font_scale)
    return output.emit_figure(similarity.build_agreement_view(_build_tradeoff(Y_list)))


@_document_signature
def MC_scatterplot_prediction(
    Y_list: Entries,
    color_indices: Sequence[int] | None = None,
    colors: Sequence[Any] | None = None,
    export_file: bool = False,
    filename: Filename = None,
    *,
    figsize: Size = None,
    dpi: float = 200,
    alpha: float | None = None,
    decimal: int = 2,
    font_scale: float = 1,
) -> Figure:
    """Plot the landscape of the entries' predictions."""
    output = _Output(
        export_file, filename or "scatterplot_prediction", figsize, dpi, alpha, decimal, font_scale
    )
    view = similarity.build_landscape_view(_build_tradeoff(Y_list))
    return output.emit_figure(_style_points(view, Y_list, color_indices, colors))


@_document_signature
def MC_scatterplot_confusion(
    Y_list: Entries,
    color_indices: Sequence[int] | None = None,
    colors: Sequence[Any] | None = None,
    export_file: bool = False,
    filename: Filename = None,
    *,
    figsize: Size = None,
    dpi: float = 200,
    alpha: float | None = None,
    decimal: int = 2,
    font_scale: float = 1,
) -> Figure:
    """Plot the landscape of the confusion matrices. The first entry is the true labels."""
    output = _Output(
        export_file, filename or "scatterplot_confusion", figsize, dpi, alpha, decimal, font_scale
    )
    view = similarity.build_landscape_view(_build_tradeoff(Y_list[1:], Y_list[0][1]), "confusion")
    return output.emit_figure(_style_points(view, Y_list, color_indices, colors))


@_document_signature
def MC_hierarchical_tree(
    Y_list: Entries,
    export_file: bool = False,
    filename: Filename = None,
    *,
    figsize: Size = None,
    dpi: float = 200,
    alpha: float | None = None,
    decimal: int = 2,
    font_scale: float = 1,
) -> Figure:
    """Plot Ward's clustering of the entries' predictions."""
    output = _Output(export_file, filename or "tree", figsize, dpi, alpha, decimal, font_scale)
    return output.emit_figure(similarity.build_dendrogram_view(_build_tradeoff(Y_list)))


@_document_signature
def MC_visual_density_plot(
    X_DR: ArrayLike,
    Y_list: Entries,
    export_file: bool = False,
    filename: Filename = None,
    *,
    figsize: Size = None,
    dpi: float = 200,
    alpha: float | None = None,
    decimal: int = 2,
    font_scale: float = 1,
) -> list[Figure]:
    """Plot, for each pair of entries, the density of each joint label."""
    output = _Output(export_file, filename or "density", figsize, dpi, alpha, decimal, font_scale)
    row_map = _build_row_map(X_DR, Y_list)
    return output.emit_pair_figures(partial(maps.build_density_from_map, row_map), Y_list)


@_document_signature
def MC_cluster_analysis(
    X: ArrayLike,
    Y_list: Entries,
    models: Sequence[str],
    n_cl: int = 10,
    export_file: bool = False,
    filename: Filename = None,
    *,
    figsize: Size = None,
    dpi: float = 200,
    alpha: float | None = None,
    decimal: int = 2,
    font_scale: float = 1,
) -> Figure:
    """Plot the models' rates in each k-means cluster. The first entry is the true labels."""
    output = _Output(export_file, filename or "clusters", figsize, dpi, alpha, decimal, font_scale)
    tradeoff = _build_tradeoff(Y_list[1:], Y_list[0][1], X)
    names = tradeoff.data.test.select_models([m for m in models if m != Y_list[0][0]]).models
    view = clusters.build_clusters_view(tradeoff, n_cl)
    return output.emit_figure(replace(view, table=view.table.loc[names]))


@_document_signature
def MC_simple_dr_comparison(
    X_DR: ArrayLike,
    Y_list: Entries,
    export_file: bool = False,
    filename: Filename = None,
    *,
    figsize: Size = None,
    dpi: float = 200,
    alpha: float | None = None,
    decimal: int = 2,
    font_scale: float = 1,
) -> Figure:
    """Plot a panel per entry, with the points colored by its predictions."""
    output = _Output(
        export_file, filename or "dr_comparison", figsize, dpi, alpha, decimal, font_scale
    )
    return output.emit_figure(maps.build_panels_from_map(_build_row_map(X_DR, Y_list)))


@_document_signature
def MC_visual_confusion_matrix(
    X_DR: ArrayLike,
    Y_list: Entries,
    export_file: bool = False,
    filename: Filename = None,
    *,
    figsize: Size = None,
    figsize1: Size = None,
    figsize2: Size = None,
    filename1: Filename = None,
    filename2: Filename = None,
    dpi: float = 200,
    alpha: float | None = None,
    decimal: int = 2,
    font_scale: float = 1,
) -> list[Figure]:
    """Plot, for each pair of entries, a panel per joint label, and then the mismatches alone."""
    output = _Output(export_file, filename or "confusion", figsize, dpi, alpha, decimal, font_scale)
    row_map = _build_row_map(X_DR, Y_list)
    figures = []
    for build_view, suffix, size, name in (
        (maps.build_scatter_from_map, "cells", figsize1, filename1),
        (maps.build_mismatches_from_map, "mismatches", figsize2, filename2),
    ):
        if not name or filename1 == filename2:
            name = _add_suffix(name or output.filename, suffix)
        part_output = replace(output, filename=name, figsize=size or figsize)
        figures += part_output.emit_pair_figures(partial(build_view, row_map), Y_list)
    return figures


@_document_signature
def MC_biplot(
    X_pca: ArrayLike,
    pca_model: FittedPCA,
    Y_list: Entries,
    features: Sequence[str],
    export_file: bool = False,
    filename: Filename = None,
    *,
    figsize: Size = None,
    dpi: float = 200,
    alpha: float | None = None,
    decimal: int = 2,
    font_scale: float = 1,
) -> list[Figure]:
    """Plot, for each pair of entries, the joint labels with the main features as arrows."""
    output = _Output(export_file, filename or "biplot", figsize, dpi, alpha, decimal, font_scale)
    fractions = (*pca_model.explained_variance_ratio_, 0.0)[:2]
    row_map = replace(
        _build_row_map(X_pca, Y_list),
        axes=PlaneAxes("PCA", fractions),
        loadings=find_main_loadings(pca_model.components_, list(features)),
    )
    return output.emit_pair_figures(partial(maps.build_biplot_from_map, row_map), Y_list)


def _build_tradeoff(
    entries: Entries, y: ArrayLike | None = None, X: ArrayLike | None = None
) -> Tradeoff:
    """Match the rows by position, as the paper does."""
    names = [str(entry[0]) for entry in entries]
    if len(set(names)) < len(names):
        raise InputError(f"the names in Y_list must be distinct; got {names}")
    if X is None:
        X = pd.DataFrame(index=range(len(entries[0][1])))
    # The reader reserves some names, such as Y, which the paper's entries may have.
    columns = {
        f"entry {name}": np.asarray(entry[1]) for name, entry in zip(names, entries, strict=True)
    }
    data = build_comparison_data(X, columns, None if y is None else np.asarray(y))
    responses = dict(zip(names, data.test.responses.values(), strict=True))
    return Tradeoff(replace(data, test=replace(data.test, responses=responses)))


def _build_row_map(coordinates: ArrayLike, entries: Entries) -> RowMap:
    predictions = _build_tradeoff(entries).data.test
    points = to_two_columns(coordinates)
    if len(points) != len(predictions):
        raise InputError(
            f"X_DR must have a point for each of the {len(predictions):,} predictions; "
            f"got {len(points):,}"
        )
    return RowMap({"test": ProjectedSet(predictions, predictions, points)}, PlaneAxes("Dimension"))


def _style_points(
    view: View, entries: Entries, color_indices: Sequence[int] | None, colors: Sequence[Any] | None
) -> View:
    """Apply the entries' own accuracies and colors to a landscape."""
    accuracies = {str(entry[0]): entry[2] for entry in entries if len(entry) > 2}
    if accuracies:
        view = replace(view, table=view.table.assign(accuracy=pd.Series(accuracies, dtype=float)))
    if color_indices is None and colors is None:
        return view
    colors = PALETTE if colors is None else list(colors)
    indices = range(len(entries)) if color_indices is None else list(color_indices)
    # Counted from the end, so that an index for the true labels may be given or left out.
    pairs = zip(reversed(entries), reversed(indices), strict=False)
    colors_by_name = {str(entry[0]): colors[index % len(colors)] for entry, index in pairs}
    options = partial(view.plot_function).keywords
    return replace(view, plot_function=partial(plot_landscape, **options, colors=colors_by_name))


def _add_suffix(filename: str | Path, suffix: str) -> Path:
    return Path(filename).with_stem(f"{Path(filename).stem}_{suffix}")


def _show_figure(figure: Figure) -> None:
    from matplotlib import pyplot

    pyplot.figure(figure)
    if pyplot.get_backend().lower() != "agg":
        pyplot.show()
    pyplot.close(figure)
