"""LossDifferenceRules against pysubgroup and a regression tree, on the authors' Adult predictions.

Usage: python benchmarks/segments.py [PEER_PYTHON]

PEER_PYTHON is the interpreter of an environment with pysubgroup, which needs NumPy 1. Each method
is fitted to half of the rows, for each pair in both directions and three seeds. With d as B's 0/1
loss less A's, the excess is the sum of d - max(mean d, 0) over the held-out rows in up to five
segments, per 100 held-out rows.
"""

import json
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from common import get_authors_path, measure_cpu_seconds, print_table
from sklearn.tree import DecisionTreeRegressor

from modeltradeoff import LossDifferenceRules
from modeltradeoff.data.schema import Schema

PAIRS = [("EBM", "LR"), ("ADB", "DTC"), ("LR", "SLIM")]
SEEDS = range(3)
MAX_SEGMENTS = 5
LARGE_ROW_COUNT = 1_000_000


def compute_differences(y, a, b):
    return (b != y).astype(float) - (a != y)


def run_rules(X, y, a, b, X_test):
    rules = LossDifferenceRules(metric="accuracy", max_rules=MAX_SEGMENTS)
    seconds, _ = measure_cpu_seconds(rules.fit, X, y, a, b)
    return seconds, rules.predict(X_test)


def run_tree(X, y, a, b, X_test):
    differences = compute_differences(y, a, b)
    tree = DecisionTreeRegressor(max_depth=3, random_state=0)
    seconds, _ = measure_cpu_seconds(tree.fit, X, differences)
    excesses = pd.Series(differences - max(differences.mean(), 0)).groupby(tree.apply(X)).sum()
    leaves = excesses[excesses > 0].nlargest(MAX_SEGMENTS).index
    return seconds, np.isin(tree.apply(X_test), leaves)


def run_pysubgroup(peer_python, X, y, a, b, X_test):
    table = pd.concat([X, X_test], ignore_index=True)
    table = Schema.infer(table).decode_features(table)
    table["difference"] = pd.Series(compute_differences(y, a, b))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "rows.csv")
        table.to_csv(path, index=False)
        command = [peer_python, Path(__file__).with_name("pysubgroup_peer.py"), path]
        result = json.loads(subprocess.check_output(command))
    return result["seconds"], np.array(result["is_covered"])


def measure_large_input(table):
    """Return the seconds of one fit to the rows resampled to `LARGE_ROW_COUNT`."""
    rng = np.random.default_rng(0)
    large = table.iloc[rng.integers(len(table), size=LARGE_ROW_COUNT)].reset_index(drop=True)
    X = large.iloc[:, :-16]
    return run_rules(X, large["Y"], large["LR"], large["SLIM"], X[:1])[0]


def main():
    table = pd.read_csv(get_authors_path("adult"))
    X = table.iloc[:, :-16]
    methods = {"LossDifferenceRules": run_rules, "tree": run_tree}
    if len(sys.argv) > 1:
        methods["pysubgroup"] = partial(run_pysubgroup, sys.argv[1])
    # Loads the compiled kernels.
    run_rules(X[:500], *table[["Y", "ADB", "LR"]][:500].to_numpy().T, X[:1])
    records = []
    for pair, seed, step in product(PAIRS, SEEDS, (1, -1)):
        order = np.random.default_rng(seed).permutation(len(table))
        train, test = np.split(order, [len(order) // 2])
        labels = table[["Y", *pair[::step]]].to_numpy()
        differences = compute_differences(*labels[test].T)
        for name, run_method in methods.items():
            seconds, is_covered = run_method(X.iloc[train], *labels[train].T, X.iloc[test])
            excess = 100 * np.mean((differences - max(differences.mean(), 0)) * is_covered)
            records.append((name, "-".join(pair[::step]), excess, seconds))
    results = pd.DataFrame(records, columns=["method", "pair", "excess", "seconds"])
    by_pair = results.pivot_table("excess", "method", "pair")
    summary = results.groupby("method")[["excess", "seconds"]].mean()
    summary["LR-SLIM, both directions"] = by_pair["LR-SLIM"] + by_pair["SLIM-LR"]
    print_table(by_pair.reset_index())
    print_table(summary.reset_index())
    print(f"{measure_large_input(table):.1f} CPU seconds at {LARGE_ROW_COUNT:,} rows")


if __name__ == "__main__":
    main()
