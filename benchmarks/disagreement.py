"""DisagreementRules against IBM's IMD, a class-weighted tree and flagging every row.

Usage: python benchmarks/disagreement.py [--without-imd]

Each is fitted to 70% of the authors' test rows, and scored by F1 for "they differ" on the rest.
IMD, which takes 20 s a pair, runs only on the eight main pairs.
"""

import sys
from contextlib import redirect_stdout
from itertools import combinations

import numpy as np
import pandas as pd
from common import get_authors_path, load_dataset, measure_cpu_seconds, print_table
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff import DisagreementRules

MAIN_PAIRS = {
    "adult": [("EBM", "ADB"), ("ADB", "LR"), ("LR", "SLIM"), ("DTC", "BRCG")],
    "magic": [("MLP", "ADB"), ("DTC", "RF"), ("RBFSVC", "SLIM"), ("EBM", "MLP")],
}
# Drawn at random from the pairs within 2 points of accuracy that differ on at least 1% of the rows.
# No setting of the search was chosen on them.
CLOSE_PAIRS = {
    "adult": [
        ("DTC", "LR"),
        ("RF", "OSDT"),
        ("GNB", "RBFSVC"),
        ("MLP", "CORELS"),
        ("MLP", "RBFSVC"),
        ("OSDT", "SLIM"),
    ],
    "magic": [
        ("ADB", "RBFSVC"),
        ("KNN", "RBFSVC"),
        ("RF", "SLIM"),
        ("LR", "OSDT"),
        ("GNB", "LSVC"),
        ("KNN", "RF"),
    ],
}
RANDOM_PAIR_COUNT = 6


def run_rules(X, a, b, X_test):
    rules = DisagreementRules().fit(X, a, b)
    return rules.predict(X_test), len(rules.rules_)


def run_imd(X, a, b, X_test):
    np.Inf, np.NINF = np.inf, -np.inf  # noqa: NPY201  aix360 still uses them
    from aix360.algorithms.imd.imd import IMDExplainer

    explainer = IMDExplainer()
    with redirect_stdout(None):
        explainer.fit(X, a, b, max_depth=6, verbose=False)
    is_flagged = explainer.inregion(explainer.diffregions, X_test.to_numpy()) > 0
    return is_flagged, len(explainer.diffrules)


def run_tree(X, a, b, X_test):
    model = DecisionTreeClassifier(max_leaf_nodes=16, class_weight="balanced", random_state=0)
    return model.fit(X, a != b).predict(X_test), np.nan


def flag_every_row(X, a, b, X_test):
    return np.ones(len(X_test), dtype=bool), 0


def draw_other_pairs(table, main_pairs):
    """Return random pairs, other than the main ones, that differ on at least 1% of the rows."""
    pairs = [
        (a, b)
        for a, b in combinations(table.columns[-15:], 2)
        if not {(a, b), (b, a)} & set(main_pairs) and (table[a] != table[b]).mean() >= 0.01
    ]
    indices = np.random.default_rng(0).choice(len(pairs), RANDOM_PAIR_COUNT, replace=False)
    return [pairs[index] for index in indices]


def main():
    records = []
    for name, main_pairs in MAIN_PAIRS.items():
        table = pd.read_csv(get_authors_path(name))
        # The authors' Magic features are truncated to integers; these are the true ones.
        X = load_dataset(name).test.features if name == "magic" else table.iloc[:, :-16]
        train, test = train_test_split(np.arange(len(X)), test_size=0.3, random_state=0)
        # Loads the compiled kernels.
        run_rules(X[:500], *table[["ADB", "LR"]][:500].to_numpy().T, X[:1])
        pair_sets = {
            **dict.fromkeys(main_pairs, "main"),
            **dict.fromkeys(CLOSE_PAIRS[name], "close"),
            **dict.fromkeys(draw_other_pairs(table, main_pairs), "random"),
        }
        for pair, pair_set in pair_sets.items():
            a, b = table[list(pair)].to_numpy().T
            methods = {"DisagreementRules": run_rules, "tree": run_tree, "all": flag_every_row}
            if pair in main_pairs and "--without-imd" not in sys.argv:
                methods["IMD"] = run_imd
            for method, run_method in methods.items():
                seconds, (is_flagged, rule_count) = measure_cpu_seconds(
                    run_method, X.iloc[train], a[train], b[train], X.iloc[test]
                )
                records.append(
                    {
                        "pairs": pair_set,
                        "pair": f"{name} {'-'.join(pair)}",
                        "method": method,
                        "f1": f1_score((a != b)[test], is_flagged),
                        "rules": rule_count,
                        "seconds": seconds,
                    }
                )
    results = pd.DataFrame(records)
    print_table(results.pivot_table("f1", ["pairs", "pair"], "method").reset_index())
    print_table(results.groupby(["pairs", "method"], as_index=False).mean(numeric_only=True))


if __name__ == "__main__":
    main()
