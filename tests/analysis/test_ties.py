import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import mean_absolute_error, roc_auc_score

from modeltradeoff.analysis.ties import find_ties
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.intervals import Interval, estimate_mean
from modeltradeoff.metrics.registry import get_metric, resolve_metric

ACCURACY = get_metric("accuracy", 2)


def flip_rows(labels, start, stop):
    row_indices = np.arange(len(labels))
    return labels ^ ((start <= row_indices) & (row_indices < stop))


@pytest.fixture(scope="module")
def graded(make_predictions):
    y_true = np.arange(4000) % 2
    error_counts = {"bad": 600, "near": 402, "best": 400, "unclear": 440}
    return make_predictions({m: flip_rows(y_true, 0, n) for m, n in error_counts.items()}, y_true)


def test_find_ties_ranks_models_and_assigns_statuses(graded):
    ties = find_ties(graded, ACCURACY, 0.01)
    assert list(ties.table.reset_index()) == ["model", "accuracy", "gap", "low", "high", "status"]
    assert ties.table["status"].to_dict() == {
        "best": "best",
        "near": "tied",
        "unclear": "undecided",
        "bad": "worse",
    }
    assert ties.table["accuracy"].tolist() == pytest.approx([0.9, 0.8995, 0.89, 0.85])
    assert ties.table["gap"].tolist() == pytest.approx([0, 0.0005, 0.01, 0.05])
    assert (ties.best, ties.tied, ties.margin) == ("best", ["best", "near"], 0.01)
    assert ties.filter_by_status("worse", "undecided") == ["unclear", "bad"]


def test_status_changes_where_the_margin_meets_the_interval(graded):
    gap = find_ties(graded, ACCURACY, 0.01).get_gap("bad", "best")
    margins = [gap.low - 1e-9, gap.low, gap.high - 1e-9, gap.high]
    actual = [find_ties(graded, ACCURACY, m).table.loc["bad", "status"] for m in margins]
    assert actual == ["worse", "undecided", "undecided", "tied"]


def test_get_gap_gives_any_pair(graded):
    ties = find_ties(graded, ACCURACY, 0.01)
    gap = ties.get_gap("bad", "unclear")
    assert gap.low < gap.value == pytest.approx(0.04)
    assert ties.get_gap("unclear", "bad") == Interval(-gap.value, -gap.high, -gap.low)
    assert ties.get_gap("bad", "bad") == Interval(0, 0, 0)
    with pytest.raises(InputError, match="unknown model 'Bad'"):
        ties.get_gap("Bad", "best")


def test_two_models_have_the_paired_interval(make_predictions):
    rng = np.random.default_rng(0)
    y_true = np.arange(900) % 2
    a, b = (y_true ^ (rng.random(900) < rate) for rate in (0.1, 0.3))
    design = {"sample_weight": rng.lognormal(size=900), "entity_ids": rng.integers(300, size=900)}
    actual = find_ties(make_predictions({"A": a, "B": b}, y_true, **design), ACCURACY, 0.01)
    differences = (b != y_true).astype(int) - (a != y_true)
    expected = estimate_mean(differences, **design, event_size=1).get_interval()
    assert actual.table.loc["B", ["gap", "low", "high"]].tolist() == pytest.approx(
        list(vars(expected).values())
    )


def test_intervals_hold_for_the_best_of_many_equal_models(make_predictions):
    rng = np.random.default_rng(0)
    miss_count = 0
    for _ in range(60):
        errors = (rng.random((10, 500)) < 0.2).astype(int)
        predictions = make_predictions({f"M{i}": row for i, row in enumerate(errors)}, [0] * 500)
        miss_count += (find_ties(predictions, ACCURACY, 0.01).table["low"] > 0).any()
    assert miss_count <= 6


@pytest.mark.parametrize(
    ("row_count", "expected"), [(1, "undecided"), (300, "undecided"), (400, "tied")]
)
def test_identical_models_need_enough_rows_to_tie(make_predictions, row_count, expected):
    labels = np.arange(row_count) % 2
    ties = find_ties(make_predictions({"A": labels, "B": labels}, labels), ACCURACY, 0.01)
    assert ties.table["status"].to_dict() == {"A": "best", "B": expected}


def test_copies_of_an_entity_add_no_evidence(make_predictions, graded):
    rows = np.repeat(np.arange(len(graded)), 5)
    outputs = {model: graded[model].labels[rows] for model in graded.models}
    copied = make_predictions(outputs, graded.y_true[rows], entity_ids=rows)
    actual, expected = (find_ties(p, ACCURACY, 0.01).table.iloc[:, :4] for p in (copied, graded))
    assert actual.to_numpy() == pytest.approx(expected.to_numpy(), rel=1e-3)


def test_gap_in_accuracy_is_at_most_one(make_predictions):
    y_true = np.arange(10) % 2
    predictions = make_predictions({"A": y_true, "B": flip_rows(y_true, 1, 10)}, y_true)
    table = find_ties(predictions, ACCURACY, 0.01).table
    assert table.loc["B", ["gap", "high"]].tolist() == [pytest.approx(0.9), 1]


def test_constant_is_worse_on_rare_events(make_predictions):
    rng = np.random.default_rng(0)
    probabilities = expit(2 * rng.normal(size=10_000) - 6)
    y_true = rng.random(10_000) < probabilities
    predictions = make_predictions({"flat": np.full(10_000, 0.01), "A": probabilities}, y_true)
    ties = find_ties(predictions, resolve_metric("auto", predictions), 0.01)
    assert ties.table.loc["A", "roc_auc"] == pytest.approx(roc_auc_score(y_true, probabilities))
    assert ties.filter_by_status("worse") == ["flat"] and ties.constant_models == ("flat",)
    assert (ties.baseline.value, ties.baseline.prediction) == (0.5, None)
    assert ties.baseline.beaten_by == ("A",) and ties.baseline.is_beaten


def test_baseline_that_no_model_beats(make_predictions):
    y_true = (np.arange(1000) >= 100).astype(int)
    outputs = {"flat": np.ones(1000, int), "A": (np.arange(1000) >= 200).astype(int)}
    ties = find_ties(make_predictions(outputs, y_true), ACCURACY, 0.01)
    assert ties.best == "A"
    assert (ties.baseline.value, ties.baseline.prediction) == (pytest.approx(0.9), "yes")
    assert not ties.baseline.is_beaten
    # The interval is corrected for the two models.
    differences = np.r_[np.ones(100), -np.ones(100), np.zeros(800)]
    expected = estimate_mean(differences, event_size=1).get_interval(0.025)
    assert (ties.baseline.low, ties.baseline.high) == pytest.approx((expected.low, expected.high))


def test_lower_is_better_in_regression(make_predictions):
    rng = np.random.default_rng(0)
    y_true = rng.gamma(2, size=1001)
    outputs = {"far": y_true + 5, "near": y_true + rng.normal(0, 0.1, 1001)}
    predictions = make_predictions(outputs, y_true, task="regression")
    ties = find_ties(predictions, get_metric("mae", None), 0.01)
    near_error = mean_absolute_error(y_true, outputs["near"])
    assert ties.table["gap"].to_dict() == pytest.approx({"near": 0, "far": 5 - near_error})
    assert ties.baseline.prediction == np.median(y_true) and ties.baseline.beaten_by == ("near",)
    assert ties.baseline.gap == pytest.approx(
        np.abs(y_true - np.median(y_true)).mean() - near_error
    )


def test_without_labels_all_are_tied_and_the_typical_model_is_first(make_predictions):
    outputs = {"A": [1, 0, 0, 0], "B": [0, 0, 0, 0], "C": [0, 1, 1, 0]}
    ties = find_ties(make_predictions(outputs), ACCURACY, 0.01)
    assert ties.tied == ["B", "A", "C"] and ties.baseline is None
    assert ties.table["mean_agreement"].tolist() == pytest.approx([9 / 12, 8 / 12, 7 / 12])
    with pytest.raises(InputError, match="needs the true labels"):
        ties.get_gap("A", "B")


def test_undefined_metric_raises(make_predictions):
    with pytest.raises(InputError, match="got nan for model 'A'; y has only one class"):
        find_ties(make_predictions({"A": [0.1, 0.9]}, [1, 1]), get_metric("roc_auc", 2), 0.01)


def test_function_that_is_undefined_for_a_constant_has_no_baseline(make_predictions):
    def compute_correlation(y_true, y_pred):
        return np.corrcoef(y_true, y_pred)[0, 1]

    y_true, noise = np.random.default_rng(0).integers(-5, 6, size=(2, 512))
    outputs = {"B": y_true + noise, "A": y_true + 0.1 * noise}
    predictions = make_predictions(outputs, y_true, task="regression")
    metric = resolve_metric(compute_correlation, predictions)
    ties = find_ties(predictions, metric, 0.01)
    assert ties.filter_by_status("worse") == ["B"] and ties.baseline is None


def test_function_that_rests_on_one_row_decides_nothing(make_predictions):
    scores = np.linspace(0, 1, 20)
    predictions = make_predictions({"A": scores, "B": 1 - scores}, scores == 1)
    actual = find_ties(predictions, get_metric(roc_auc_score, 2), 0.01).table.loc["B"]
    assert actual[["low", "high", "status"]].tolist() == [-np.inf, np.inf, "undecided"]
