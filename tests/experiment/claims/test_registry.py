"""Each check gives both verdicts, on results that are built to have them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.config.entries import Claim, FigureEntry
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.experiment.claims.base import Panel
from modeltradeoff.experiment.claims.registry import check_claim
from modeltradeoff.experiment.own_views import build_two_lines_view
from modeltradeoff.experiment.scorecard import compute_f1
from modeltradeoff.views.registry import VIEW_BUILDERS
from modeltradeoff.views.view import View

ROW_COUNT = 1000
Y_TRUE = np.arange(ROW_COUNT) % 2
HOLDS = "holds"
PARTLY = "holds in part"
FAILS = "does not hold"
UNKNOWN = "cannot be checked"


def flip_labels(start, stop):
    labels = Y_TRUE.copy()
    labels[start:stop] ^= 1
    return labels


def make_panel(predictions, view, pair=(), **options):
    tradeoff = Tradeoff(ComparisonData(test=predictions))
    entry = FigureEntry(caption="", view="ties", pair=list(pair), options=options)
    if isinstance(view, str):
        return Panel("Toy", VIEW_BUILDERS[view](tradeoff, *pair, **options), entry, tradeoff)
    return Panel("Toy", View("", view, print), entry, tradeoff)


def get_verdict(check, *panels, **options):
    return check_claim(Claim(text="", check=check, options=options), panels).verdict


@pytest.fixture(scope="module")
def predictions(make_predictions):
    """A1 and A2 nearly coincide. B is as accurate on other rows, and the rest are ever worse."""
    ranges = {"A1": (0, 100), "A2": (0, 102), "B": (100, 204)}
    ranges |= {"C": (300, 500), "D": (300, 600), "E": (300, 700)}
    return make_predictions({name: flip_labels(*bounds) for name, bounds in ranges.items()}, Y_TRUE)


@pytest.mark.parametrize(
    ("models", "expected"), [(["A1", "B"], HOLDS), (["A1", "A2"], FAILS), (["A1", "C"], UNKNOWN)]
)
def test_check_close_models_disagree(predictions, models, expected):
    panel = make_panel(predictions.select_models(models), "agreement")
    assert get_verdict("check_close_models_disagree", panel) == expected


@pytest.mark.parametrize(
    ("models", "expected"),
    [(["A2", "A1"], HOLDS), (["A1", "E"], PARTLY), (["D", "E"], FAILS), (["A1", "Z"], UNKNOWN)],
)
def test_check_top_models(predictions, models, expected):
    panel = make_panel(predictions, "scores")
    assert get_verdict("check_top_models", panel, models=models) == expected


@pytest.mark.parametrize(("models", "expected"), [(["A1", "A2"], HOLDS), (["A1", "B"], FAILS)])
def test_check_models_agree(predictions, models, expected):
    panel = make_panel(predictions, "agreement")
    assert get_verdict("check_models_agree", panel, models=models, min_agreement=0.99) == expected


@pytest.mark.parametrize("view", ["landscape", "dendrogram"])
@pytest.mark.parametrize(("group", "expected"), [(["A1", "A2"], HOLDS), (["A1", "B", "E"], FAILS)])
def test_check_groups_close(predictions, view, group, expected):
    panel = make_panel(predictions, view)
    assert get_verdict("check_groups_close", panel, groups=[group]) == expected


def test_check_neighbors_perform_alike(predictions):
    check = "check_neighbors_perform_alike"
    assert get_verdict(check, make_panel(predictions, "landscape", by="confusion")) == HOLDS
    points = pd.DataFrame({"DR1": [0, 5, 9, 4, 8, 1], "DR2": 0}, predictions.models)
    assert get_verdict(check, make_panel(predictions, points)) == FAILS


def test_check_matrices_correlate(predictions):
    agreement = make_panel(predictions, "agreement")
    inverse = make_panel(predictions, 1 - agreement.view.table)
    information = make_panel(predictions, "information")
    assert get_verdict("check_matrices_correlate", agreement, information) == HOLDS
    assert get_verdict("check_matrices_correlate", agreement, inverse) == FAILS


@pytest.mark.parametrize(("means", "expected"), [([0.9, 0.895], HOLDS), ([0.9, 0.88], FAILS)])
def test_check_best_scores_close(predictions, means, expected):
    panel = make_panel(predictions, pd.DataFrame({"cv_mean": means, "kind": "standard"}))
    assert get_verdict("check_best_scores_close", panel) == expected


@pytest.mark.parametrize(("families", "expected"), [("AABB", HOLDS), ("ABAB", FAILS)])
def test_check_families_cluster(predictions, families, expected):
    table = pd.DataFrame({"family": list(families), "DR1": [0, 1, 10, 11], "DR2": 0})
    assert get_verdict("check_families_cluster", make_panel(predictions, table)) == expected


@pytest.mark.parametrize(
    ("linear_scores", "expected"), [([0.7, 0.5, 0.8, 0.8], HOLDS), ([0.8, 0.8, 0.4, 0.7], FAILS)]
)
def test_check_preprocessing(predictions, linear_scores, expected):
    columns = ["none", "normalizer", "k-bins", "tree discretizer"]
    table = pd.DataFrame([linear_scores, [0.9, 0.6, 0.8, 0.8]], ["LR", "RF"], columns)
    panel = make_panel(predictions, table)
    assert get_verdict("check_preprocessing", panel, linear_models=["LR"]) == expected


@pytest.mark.parametrize(("slope", "expected"), [(0.5, HOLDS), (1.5, FAILS)])
def test_check_predictions_shrink(make_predictions, slope, expected):
    y_true = np.linspace(-1, 1, 50)
    regression = make_predictions({"A": slope * y_true}, y_true, task="regression")
    panel = make_panel(regression, pd.DataFrame())
    assert get_verdict("check_predictions_shrink", panel) == expected


@pytest.fixture(scope="module")
def regions(make_predictions):
    """High and Low predict 1 at opposite ends of u. Noise and Other predict at random."""
    rng = np.random.default_rng(0)
    u, v = rng.normal(size=(2, ROW_COUNT))
    X = {"u": u, "twin": u + rng.normal(0, 0.3, ROW_COUNT), "v": v}
    outputs = {"High": u > 0.8, "Low": u < -1.5, "Noise": rng.random(ROW_COUNT) < 0.2}
    outputs |= {"Other": rng.random(ROW_COUNT) < 0.1, "Never": np.zeros(ROW_COUNT, bool)}
    y_true = np.where(u > 0, u > 0.8, rng.random(ROW_COUNT) < 0.5)
    return make_predictions(outputs, y_true, X=X)


@pytest.mark.parametrize(
    ("pair", "expected"),
    [(["Low", "High"], HOLDS), (["Noise", "Other"], FAILS), (["Never", "High"], UNKNOWN)],
)
def test_check_mismatches_separate(regions, pair, expected):
    panel = make_panel(regions, "mismatches", pair)
    assert get_verdict("check_mismatches_separate", panel, axes=["x"]) == expected


@pytest.mark.parametrize(("joint", "expected"), [([0, 1], HOLDS), ([1, 0], FAILS)])
def test_check_features_high(regions, joint, expected):
    panel = make_panel(regions, pd.DataFrame(), ["Low", "High"])
    assert get_verdict("check_features_high", panel, features=["u"], joint=joint) == expected


def test_check_positive_rates(regions):
    panel = make_panel(regions, pd.DataFrame())
    assert get_verdict("check_positive_rates", panel, low="Low", high="High") == HOLDS
    assert get_verdict("check_positive_rates", panel, low="High", high="Low") == FAILS


def test_check_clusters_differ(regions, make_predictions):
    assert get_verdict("check_clusters_differ", make_panel(regions, "clusters")) == HOLDS
    perfect = make_predictions({"A": Y_TRUE, "B": Y_TRUE}, Y_TRUE, X=regions.features)
    assert get_verdict("check_clusters_differ", make_panel(perfect, "clusters")) == FAILS


@pytest.mark.parametrize(
    ("second", "features", "expected"),
    [("High", ["u"], HOLDS), ("High", ["u", "v"], PARTLY), ("Noise", [], FAILS)],
)
def test_check_meta_model(regions, second, features, expected):
    panel = make_panel(regions, "meta_model", ["Never", second], joint="01", learner="osdt")
    assert get_verdict("check_meta_model", panel, features=features) == expected


def test_check_meta_model_without_mismatches_cannot_be_checked(regions):
    panel = make_panel(regions, "meta_model", ["Never", "High"], joint="10", learner="osdt")
    assert get_verdict("check_meta_model", panel) == UNKNOWN


def test_check_two_lines(predictions):
    table = build_two_lines_view().table
    assert get_verdict("check_two_lines", make_panel(predictions, table)) == HOLDS
    assert get_verdict("check_two_lines", make_panel(predictions, table.assign(b=table.a))) == FAILS


def test_compute_f1_equals_scikit_learn():
    y_pred = flip_labels(0, 301)
    actual = compute_f1(np.bincount(2 * Y_TRUE + y_pred))
    assert actual == pytest.approx(f1_score(Y_TRUE, y_pred))
