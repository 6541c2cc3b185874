"""Every plot, with long names, few and many classes, and few and many models."""

from functools import partial
from itertools import combinations

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text

from modeltradeoff.plots.individual import plot_attributions, plot_dependence
from modeltradeoff.plots.landscape import plot_candidates
from modeltradeoff.plots.linear_models import plot_two_lines
from modeltradeoff.plots.matrix import plot_heatmap
from modeltradeoff.plots.scores import plot_stacked_bars
from modeltradeoff.plots.theme import MAX_WIDTH, MIN_FONT_SIZE
from modeltradeoff.views.registry import VIEW_BUILDERS
from modeltradeoff.views.view import View, combine


def build_single_view(name, tradeoff, a, b, **options):
    return VIEW_BUILDERS[name](tradeoff, **options)


def build_pair_view(name, tradeoff, a, b, **options):
    return VIEW_BUILDERS[name](tradeoff, a, b, **options)


SINGLE_VIEWS = (
    "scores ties metrics by_target findings disparity churn agreement information landscape "
    "dendrogram clusters panels"
)
PAIR_VIEWS = "segments switch density scatter mismatches biplot"
VIEW_CALLS = {
    **{name: partial(build_single_view, name) for name in SINGLE_VIEWS.split()},
    **{name: partial(build_pair_view, name) for name in PAIR_VIEWS.split()},
    **{
        kind: partial(build_single_view, "curves", kind=kind)
        for kind in ("roc", "precision_recall", "calibration", "threshold")
    },
    "switch_by_rule": partial(build_pair_view, "switch", by="rule"),
    "density_clusters": partial(build_pair_view, "density", clusters=2),
    "density_training": partial(build_pair_view, "density", training=True),
    "biplot_aggregated": partial(build_pair_view, "biplot", show_rows=False),
    "biplot_training": partial(build_pair_view, "biplot", training=True),
    "meta_model": partial(
        build_pair_view, "meta_model", learner="tree", metric="f1", training=True
    ),
}
CLASSIFIER_VIEWS = [name for name in VIEW_CALLS if name != "by_target"]
REGRESSOR_VIEWS = [
    name for name in VIEW_CALLS if name not in ("roc", "precision_recall", "threshold")
]


def build_view(name, tradeoff):
    return VIEW_CALLS[name](tradeoff, *tradeoff.data.test.models[:2])


def find_layout_faults(figure):
    """Return what is wrong with the texts of a figure, as matplotlib measures them."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw_without_rendering()
    hidden = {
        id(text)
        for ax in figure.axes
        if not ax.axison
        for axis in (ax.xaxis, ax.yaxis)
        for text in axis.findobj(Text)
    }
    texts = [
        text
        for text in figure.findobj(Text)
        if text.get_visible() and text.get_text() and id(text) not in hidden
    ]
    boxes = np.array([text.get_window_extent(renderer).padded(-0.5).extents for text in texts])
    faults = [f"too small: {text}" for text in texts if text.get_fontsize() < MIN_FONT_SIZE]
    is_outside = (boxes[:, :2] < 0).any(axis=1) | (boxes[:, 2:] > figure.bbox.size).any(axis=1)
    faults += [f"outside: {texts[index]}" for index in np.flatnonzero(is_outside)]
    starts_before_end = (boxes[:, None, :2] < boxes[None, :, 2:]).all(axis=2)
    overlaps = np.argwhere(np.triu(starts_before_end & starts_before_end.T, 1))
    faults += [f"overlap: {texts[i]} and {texts[j]}" for i, j in overlaps]
    for ax in figure.axes:
        for axis in (ax.xaxis, ax.yaxis) if ax.axison else ():
            labels = [label.get_text() for label in axis.get_ticklabels()]
            faults += [f"repeated: {a}" for a, b in combinations(labels, 2) if a == b]
    titles = [ax.get_title() for ax in figure.axes if "…" in ax.get_title()]
    faults += [f"repeated: {a}" for a, b in combinations(titles, 2) if a == b]
    if figure.get_figwidth() * 72 > MAX_WIDTH + 0.5:
        faults.append(f"too wide: {figure.get_figwidth()} inches")
    return faults


def test_find_layout_faults_reports_each_kind():
    figure = Figure(figsize=(7, 2))
    ax = figure.add_subplot()
    ax.set_yticks([0, 1], ["same", "same"])
    ax.text(0.5, 0.5, "first")
    ax.text(0.51, 0.5, "second", fontsize=5)
    ax.text(1.1, 0.5, "a text beyond the edge")
    actual = {fault.split(":")[0] for fault in find_layout_faults(figure)}
    assert actual == {"too small", "outside", "overlap", "repeated", "too wide"}


def test_view_calls_cover_the_registry():
    assert {call.args[0] for call in VIEW_CALLS.values()} == set(VIEW_BUILDERS)


@pytest.mark.parametrize("name", CLASSIFIER_VIEWS)
@pytest.mark.parametrize(("class_count", "model_count"), [(2, 2), (2, 30), (6, 2), (6, 30)])
def test_classifier_view_with_long_names_has_no_layout_fault(
    make_tradeoff, name, class_count, model_count
):
    tradeoff = make_tradeoff(class_count, model_count, has_long_names=True)
    assert {len(model) for model in tradeoff.data.test.models} == {40}
    assert find_layout_faults(build_view(name, tradeoff).plot()) == []


@pytest.mark.parametrize("name", REGRESSOR_VIEWS)
def test_regressor_view_with_long_names_has_no_layout_fault(make_tradeoff, name):
    tradeoff = make_tradeoff(None, 30 if name == "by_target" else 5, has_long_names=True)
    assert find_layout_faults(build_view(name, tradeoff).plot()) == []


def build_other_views(models, features):
    """Return a view for each plot function that other packages bind to their own tables."""
    rng = np.random.default_rng(0)
    matrix = pd.DataFrame(rng.random((len(models), len(features))), models, features)
    attributions = pd.DataFrame(
        [
            (method, name, name, *rng.normal(size=3))
            for method in ("SHAP", "LIME")
            for name in features
        ],
        columns=["method", "feature", "value", "a", "b", "difference"],
    )
    dependence = pd.DataFrame(
        [
            (feature, model, 1e5 * x, None if feature_index else features[x], rng.random())
            for feature_index, feature in enumerate(features[:3])
            for model in models[:2]
            for x in range(len(features))
        ],
        columns=["feature", "model", "x", "level", "score"],
    )
    candidates = pd.DataFrame(rng.normal(size=(len(features), 2)), columns=["DR1", "DR2"])
    x, y = (grid.ravel() for grid in np.meshgrid(*[np.linspace(-3, 3, 9)] * 2))
    grid = pd.DataFrame({"x": x, "y": y, "score_a": x + y / 3, "score_b": x / 3 + y})
    two_lines = pd.concat([grid, grid[:2].assign(truth=[0, 1])])
    return {
        "heatmap": View("", matrix, partial(plot_heatmap, label="Score", marked=models[:1])),
        "stacked_bars": View("", matrix, partial(plot_stacked_bars, label="Minutes")),
        "attributions": View("", attributions, partial(plot_attributions, models=models[:2])),
        "dependence": View("", dependence, partial(plot_dependence, label=features[0])),
        "candidates": View("", candidates.assign(family=features), plot_candidates),
        "two_lines": View("", two_lines, plot_two_lines),
    }


@pytest.mark.parametrize(
    "name", ["heatmap", "stacked_bars", "attributions", "dependence", "candidates", "two_lines"]
)
@pytest.mark.parametrize("model_count", [2, 30])
def test_other_plot_with_long_names_has_no_layout_fault(make_long_names, name, model_count):
    views = build_other_views(make_long_names("model", model_count), make_long_names("feature", 6))
    assert find_layout_faults(views[name].plot()) == []


@pytest.mark.parametrize("learner", ["corels", "ebm"])
def test_meta_model_with_long_names_has_no_layout_fault(make_tradeoff, learner):
    tradeoff = make_tradeoff(2, 2, has_long_names=True)
    view = VIEW_CALLS["meta_model"](tradeoff, *tradeoff.data.test.models, learner=learner)
    assert view.model.result.has_rules
    assert find_layout_faults(view.plot()) == []


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_combine_three_dendrograms_has_no_layout_fault(make_tradeoff, columns):
    views = [build_view("dendrogram", make_tradeoff(2, 30, has_long_names=True))] * 3
    assert find_layout_faults(combine("Trees", views, columns).plot()) == []


@pytest.mark.parametrize("name", ["ties", "landscape", "clusters", "density", "meta_model"])
def test_plot_on_given_axes_changes_no_global_state(make_tradeoff, name):
    expected = dict(mpl.rcParams)
    figure = Figure(layout="constrained", figsize=(6.5, 8))
    view = build_view(name, make_tradeoff(2, 3, has_long_names=False))
    assert view.plot(figure.add_subplot()) is figure
    assert find_layout_faults(figure) == []
    assert dict(mpl.rcParams) == expected
