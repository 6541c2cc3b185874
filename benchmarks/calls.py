"""The CPU seconds of each public call of `Comparison`, on a small and a large input.

Run: python benchmarks/calls.py

The calls run in this order on one comparison, so a later one reuses earlier results.
"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import measure_cpu_seconds
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff import Comparison

ROW_COUNTS = (2000, 200_000)
TRAINING_ROWS = 5000
PAIR = ("linear", "boosted")


def build_comparison(row_count: int) -> Comparison:
    rng = np.random.default_rng(7)
    total_count = TRAINING_ROWS + row_count
    X = pd.DataFrame(rng.lognormal(size=(total_count, 20)).round(2)).add_prefix("x")
    X["region"] = rng.choice(list("abcdefgh"), total_count)
    signal = np.log1p(X["x0"] * X["x1"]) - (X["region"] == "a") * np.log1p(X["x2"])
    y = (signal + rng.normal(0, 0.5, total_count) > 1).astype(int)
    estimators = {
        "linear": LogisticRegression(max_iter=500),
        "boosted": HistGradientBoostingClassifier(max_iter=40, random_state=0),
        "tree": DecisionTreeClassifier(max_depth=5, random_state=0),
    }
    models = {}
    for name, estimator in estimators.items():
        encoder = make_column_transformer((OneHotEncoder(), ["region"]), remainder="passthrough")
        models[name] = make_pipeline(encoder, estimator).fit(X[:TRAINING_ROWS], y[:TRAINING_ROWS])
    return Comparison.from_estimators(
        models, X[TRAINING_ROWS:], y[TRAINING_ROWS:], groups=["region"], reference="linear"
    )


def list_calls(c: Comparison, directory: Path) -> dict[str, Callable[[], object]]:
    def draw_view(name: str, *arguments: str) -> Callable[[], object]:
        return lambda: getattr(c, name)(*arguments).to_svg()

    calls: dict[str, Callable[[], object]] = {}
    single_views = """ties scores compute_metrics compute_curves compute_disparity compute_churn
        findings agreement information landscape dendrogram clusters panels"""
    pair_views = "find_segments switch density scatter mismatches biplot meta_model dependence"
    calls |= {name: draw_view(name) for name in single_views.split()}
    calls |= {name: draw_view(name, *PAIR) for name in pair_views.split()}
    return calls | {
        "recommend_model": c.recommend_model,
        "check_candidate": lambda: c.check_candidate("tree"),
        "surrogate": lambda: c.surrogate("tree"),
        "explain": lambda: c.explain(TRAINING_ROWS, *PAIR),
        "cases": c.cases,
        "report": lambda: c.report(directory / "report.html"),
        "save": lambda: c.save(directory),
        "load": lambda: Comparison.load(directory),
    }


def main() -> None:
    seconds = {}
    for row_count in ROW_COUNTS:
        with TemporaryDirectory() as directory:
            calls = list_calls(build_comparison(row_count), Path(directory))
            seconds[row_count] = {
                name: measure_cpu_seconds(call)[0] for name, call in calls.items()
            }
    print(pd.DataFrame(seconds).round(2).to_string())


if __name__ == "__main__":
    main()
