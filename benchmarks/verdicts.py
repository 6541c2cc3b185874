"""Seeded simulations of the verdicts' error rates, and the speed of ties by ROC AUC.

Usage: python benchmarks/verdicts.py [coverage] [rare_events] [outliers] [substitute] [speed]
"""

import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from threadpoolctl import threadpool_limits

from modeltradeoff.analysis.substitute import find_substitute
from modeltradeoff.analysis.ties import find_ties
from modeltradeoff.data.decision import Argmax, Bins, Threshold
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.data.schema import Schema
from modeltradeoff.metrics.cost import CostMatrix
from modeltradeoff.metrics.gaps import GapEstimator
from modeltradeoff.metrics.registry import get_class_count, get_metric, list_metrics

POPULATION_ROWS = 1_000_000
NOISE_LEVELS = {"A": 0.5, "B": 0.5, "C": 0.6, "D": 1.0}


def compute_jaccard(y_true, y_pred, sample_weight=None):
    """A user's function that is no mean of row losses."""
    both = np.average(y_true & y_pred, weights=sample_weight)
    return both / np.average(y_true | y_pred, weights=sample_weight)


def build_predictions(responses, y_true, class_count, **fields):
    return PredictionSet(
        task="classification" if class_count else "regression",
        features=pd.DataFrame(index=pd.RangeIndex(len(y_true))),
        schema=Schema((), ()),
        responses=responses,
        classes=tuple(map(str, range(class_count or 1))),
        y_true=y_true,
        **fields,
    )


def simulate_predictions(rng, row_count, class_count, design, intercept=-1.2):
    """Draw four models' responses. Weights depend on the signal, and entities share most noise."""
    entity_ids = np.sort(rng.integers(row_count // 5, size=row_count))
    width = class_count if class_count and class_count > 2 else 1

    def draw_normal():
        values = rng.normal(size=(row_count, width))
        if design == "entities":
            return 0.9 * rng.normal(size=(row_count // 5, width))[entity_ids] + 0.436 * values
        return values

    signal = 1.5 * draw_normal()
    outcome = signal + 1.5 * draw_normal()
    scores = {model: signal + level * draw_normal() for model, level in NOISE_LEVELS.items()}
    fields = {"entity_ids": entity_ids} if design == "entities" else {}
    if design == "weights":
        fields["sample_weight"] = rng.lognormal(0, 0.7, row_count) * (1 + (signal[:, 0] > 0))
    if class_count is None:
        y_true = outcome[:, 0]
        responses = {m: Response("value", s[:, 0], Bins()) for m, s in scores.items()}
    elif class_count == 2:
        y_true = (outcome[:, 0] + intercept > 0).astype(np.int8)
        responses = {
            model: Response("probability", expit(values[:, 0] + intercept), Threshold(0.3))
            for model, values in scores.items()
        }
    else:
        offsets = np.linspace(0, intercept, class_count)
        y_true = (outcome + offsets).argmax(axis=1).astype(np.int8)
        responses = {
            model: Response("probability", softmax(values + offsets, axis=1), Argmax())
            for model, values in scores.items()
        }
    return build_predictions(responses, y_true, class_count, **fields)


def list_all_metrics(predictions):
    metrics = list_metrics(predictions)
    if get_class_count(predictions) == 2:
        costs = CostMatrix(false_positive=1, false_negative=5)
        metrics += [get_metric(costs, 2), get_metric(compute_jaccard, 2)]
    return metrics


def list_y_preds(predictions, metric):
    return [metric.get_y_pred(response) for response in predictions.responses.values()]


def compute_true_losses(population, metric):
    return [
        metric.loss_sign * metric.compute_value(population.y_true, y_pred, population.sample_weight)
        for y_pred in list_y_preds(population, metric)
    ]


def is_covered(predictions, metric, true_losses):
    """Return whether the intervals of all pairs, which include the table's, hold the truth."""
    estimator = GapEstimator(predictions, metric, list_y_preds(predictions, metric))
    intervals = estimator.compute_simultaneous_intervals(range(len(true_losses)))
    return all(
        gap.low <= true_losses[first] - true_losses[second] <= gap.high
        for (first, second), gap in intervals.items()
    )


def simulate_coverage(class_count, design, run_counts, population_rows, intercept=-1.2):
    """Return the coverage by metric, for each row count in the keys of `run_counts`."""
    rng = np.random.default_rng(0)
    population = simulate_predictions(rng, population_rows, class_count, design, intercept)
    metrics = list_all_metrics(population)
    truths = {metric.name: compute_true_losses(population, metric) for metric in metrics}
    coverage = {}
    for row_count, run_count in run_counts.items():
        samples = (
            simulate_predictions(rng, row_count, class_count, design, intercept)
            for _ in range(run_count)
        )
        results = [{m.name: is_covered(s, m, truths[m.name]) for m in metrics} for s in samples]
        coverage[row_count] = pd.DataFrame(results).mean()
    return pd.DataFrame(coverage)


def measure_coverage():
    tables = []
    for task, class_count in (("2 classes", 2), ("3 classes", 3), ("regression", None)):
        run_counts = {400: 200, 4000: 400} if class_count == 3 else {400: 400, 4000: 800}
        by_design = {
            design: simulate_coverage(class_count, design, run_counts, POPULATION_ROWS)
            for design in ("plain", "weights", "entities")
        }
        tables.append(pd.concat({task: pd.concat(by_design, axis=1)}))
    return pd.concat(tables)


def measure_rare_events():
    """The coverage with about 1% of positives."""
    return simulate_coverage(2, "plain", {1000: 300}, POPULATION_ROWS, intercept=-4.9)


def simulate_false_ties(source, row_count, run_count, excess=1.2):
    """Return how often B is tied or best, though its true gap is `excess` times the margin.

    In 0.5% of the rows either B's "predictions" are far off, which makes the whole gap, or the
    "targets" are.
    """
    rng = np.random.default_rng(0)
    metric = get_metric("mse", None)
    tie_count = 0
    for _ in range(run_count):
        signal = rng.normal(size=row_count)
        y_true = signal + rng.normal(size=row_count)
        outliers = (rng.random(row_count) < 0.005) * rng.normal(size=row_count) / np.sqrt(0.005)
        if source == "predictions":
            b = signal + np.sqrt(excess * 0.01 * 2) * outliers
        else:
            y_true += outliers
            b = signal + np.sqrt(excess * 0.01 * 3) * rng.normal(size=row_count)
        responses = {"A": Response("value", signal, Bins()), "B": Response("value", b, Bins())}
        predictions = build_predictions(responses, y_true, None)
        ties = find_ties(predictions, metric, metric.resolve_margin(None, predictions))
        # If B came out best, the two are called tied when A's status says so.
        tie_count += len(ties.tied) == 2
    return tie_count / run_count


def measure_outliers():
    records = [
        (source, row_count, excess, simulate_false_ties(source, row_count, 200, excess))
        for source in ("predictions", "targets")
        for row_count in (400, 4000)
        for excess in (1.05, 5)
    ]
    return pd.DataFrame(records, columns=["outliers_in", "rows", "gap_in_margins", "called_tied"])


def simulate_substitute_coverage(row_count, run_count):
    """Return how often the cost's interval holds 0, with the best of 30 chosen on all rows."""
    rng = np.random.default_rng(0)
    metric = get_metric("accuracy", 2)
    covered_count = 0
    for seed in range(run_count):
        y_true = rng.integers(2, size=row_count, dtype=np.int8)
        labels = y_true ^ (rng.random((30, row_count)) < 0.2)
        responses = {f"M{index}": Response("label", row) for index, row in enumerate(labels)}
        predictions = build_predictions(responses, y_true, 2)
        best = predictions.models[(labels == y_true).sum(axis=1).argmax()]
        search_set, check_set = predictions.split_rows(seed=seed)
        cost = find_substitute(search_set, check_set, best, predictions.models, metric).cost
        covered_count += cost.low <= 0 <= cost.high
    return covered_count / run_count


def measure_substitute():
    return pd.Series({rows: simulate_substitute_coverage(rows, 400) for rows in (400, 4000)})


def measure_speed(row_count=1_000_000, model_count=20, resample_count=3):
    """Time ties by ROC AUC against a paired bootstrap of one model, scaled to all of them."""
    from scipy.stats import bootstrap
    from sklearn.metrics import roc_auc_score

    rng = np.random.default_rng(0)
    predictions = simulate_predictions(rng, row_count, 2, "plain")
    shared_scores = predictions["A"].values
    responses = {
        f"M{index}": Response("margin", shared_scores + rng.normal(0, 0.1, row_count), Threshold())
        for index in range(model_count)
    }
    predictions = replace(predictions, responses=responses)
    tracemalloc.start()
    start = time.process_time()
    find_ties(predictions, get_metric("roc_auc", 2), 0.01)
    seconds = time.process_time() - start
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    start = time.process_time()
    bootstrap(
        (predictions.y_true, responses["M0"].values),
        roc_auc_score,
        n_resamples=resample_count,
        paired=True,
        vectorized=False,
        method="percentile",
        rng=rng,
    )
    resample_seconds = (time.process_time() - start) / resample_count * model_count
    return pd.Series(
        {
            "CPU seconds": seconds,
            "peak MB": peak_bytes / 1e6,
            "bootstrap CPU seconds, 1,000 resamples": 1000 * resample_seconds,
            "times as fast": 1000 * resample_seconds / seconds,
        }
    )


BENCHMARKS = {
    "coverage": measure_coverage,
    "rare_events": measure_rare_events,
    "outliers": measure_outliers,
    "substitute": measure_substitute,
    "speed": measure_speed,
}

if __name__ == "__main__":
    with threadpool_limits(1):
        for name in sys.argv[1:] or BENCHMARKS:
            start_time = time.process_time()
            table = BENCHMARKS[name]().to_string(float_format="{:.3f}".format)
            print(f"{name} ({time.process_time() - start_time:.0f} s)\n{table}\n", flush=True)
