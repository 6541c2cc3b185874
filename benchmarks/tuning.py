"""Tuning against scikit-learn's searches.

    python benchmarks/tuning.py [DATASET ...]

1. The exhaustive search against `GridSearchCV`. Both sides search five folds and refit the winner.
2. The `fast` protocol against `HalvingGridSearchCV`, for the models in whose search it departs.

To keep a run short, both sides try only the first `alpha` of the MLP's grid. `GridSearchCV` runs a
random sample of the candidates wherever all would take over `PEER_SECONDS`, and of slow candidates
only the first fold. Its time is scaled up, and `peer_fits` says how many fits it made.
"""

import sys

import numpy as np
from common import CONFIG, load_dataset, measure_cpu_seconds, print_table
from sklearn import ensemble, gaussian_process, neighbors, neural_network, svm
from sklearn.experimental import enable_halving_search_cv  # noqa: F401
from sklearn.model_selection import (
    GridSearchCV,
    HalvingGridSearchCV,
    ParameterGrid,
    StratifiedKFold,
)
from sklearn.pipeline import Pipeline

from modeltradeoff import learners
from modeltradeoff.tuning.estimators import (
    build_transformer,
    get_default_params,
    import_estimator_class,
)
from modeltradeoff.tuning.results import FOLD_COLUMNS
from modeltradeoff.tuning.search import plan_search, run_search
from modeltradeoff.tuning.tune import tune

PEERS = {
    "ADB": ensemble.AdaBoostClassifier(random_state=40),
    "BRCG": learners.AIX360RuleSetClassifier(CNF=True),
    "GP": gaussian_process.GaussianProcessClassifier(optimizer=None),
    "KNN": neighbors.KNeighborsClassifier(),
    "MLP": neural_network.MLPClassifier(random_state=40),
    "RBFSVC": svm.SVC(max_iter=200_000),
}
FAMILIES = "ADB BRCG DTC GNB GP KNN LR LSVC MLP RBFSVC RF".split()
SLOW_FAMILIES = ("BRCG", "GP", "MLP", "RBFSVC")
HALVING_FAMILIES = ("LR", "MLP", "RBFSVC", "RF")
# scikit-learn's Gaussian process does not finish on Magic, and aix360 takes minutes for one fit.
SKIPPED = (("GP", "magic"), ("BRCG", "magic"))
PEER_SECONDS = {"MLP": 35, "RBFSVC": 8}
DEFAULT_PEER_SECONDS = 3


def build_search(name, dataset_name):
    """Return the `fast` search without what a peer lacks (SAMME.R) or cannot finish."""
    search = CONFIG.get_search("results", dataset_name, name)
    grid = dict(search.grid)
    if name == "ADB":
        grid["algorithm"] = ["SAMME"]
    if name == "MLP":  # no work is shared between penalties, so one shows the ratio
        grid["alpha"] = grid["alpha"][:1]
    if name == "RBFSVC" and dataset_name != "compas":  # polynomials on unscaled columns
        grid["kernel"] = ["rbf"]
    return search.model_copy(update={"grid": grid})


def build_peer(name, search, dataset):
    """Return the peer's estimator, grid and rows."""
    estimator = PEERS.get(name)
    if estimator is None:
        estimator = import_estimator_class(search.estimator)(**get_default_params(search, 40))
    grid = {key: values for key, values in search.grid.items() if key != "algorithm"}
    transformer = build_transformer(search, dataset.schema)
    if search.input != "conditions":
        return estimator, grid, transformer.fit_transform(dataset.train.features)
    pipeline = Pipeline([("features", transformer), ("model", estimator)])
    return (
        pipeline,
        {f"model__{key}": values for key, values in grid.items()},
        dataset.train.features,
    )


def search_and_refit(search, dataset):
    """Do the work of scikit-learn's searches, and return the candidates' table."""
    plan = plan_search(search, dataset)
    results = run_search(plan)
    winner = results.rank_for_selection()[0]
    plan.evaluator.fit_model(winner.params, plan.folds.final)
    return results.to_table(winner)


def run_grid_search_cv(name, search, dataset, table):
    """Return its estimated seconds, its fits, and its largest gap to a fold score in `table`."""
    estimator, grid, X = build_peer(name, search, dataset)
    y = dataset.train.target
    fold_count = 1 if name in SLOW_FAMILIES else 5
    folds = list(StratifiedKFold(5).split(X, y))[:fold_count]
    candidates = list(ParameterGrid(grid))
    durations = []
    gaps = []
    for index in np.random.default_rng(0).permutation(len(candidates)):
        single_grid = {key: [value] for key, value in candidates[index].items()}
        peer = GridSearchCV(estimator, single_grid, cv=folds, refit=False)
        try:
            seconds, _ = measure_cpu_seconds(peer.fit, X, y)
            gaps.append(abs(table.loc[index, FOLD_COLUMNS[:fold_count]].mean() - peer.best_score_))
        except ValueError:  # an invalid candidate, which costs it next to nothing
            seconds = 0
        durations.append(seconds / fold_count)
        if sum(durations) * fold_count > PEER_SECONDS.get(name, DEFAULT_PEER_SECONDS):
            break
    fit_count = 5 * len(candidates) + 1
    return {
        "peer": np.mean(durations) * fit_count,
        "peer_fits": f"{len(durations) * fold_count}/{fit_count}",
        "score_gap": 100 * max(gaps),
    }


def run_halving_search(name, dataset_name, table):
    """Return both sides' seconds, and their winners' exhaustive CV accuracy from `table`."""
    dataset = load_dataset(dataset_name)
    search = build_search(name, dataset_name)
    seconds, fast_table = measure_cpu_seconds(search_and_refit, search, dataset)
    estimator, grid, X = build_peer(name, search, dataset)
    peer = HalvingGridSearchCV(estimator, grid, random_state=40, return_train_score=False)
    peer_seconds, _ = measure_cpu_seconds(peer.fit, X, dataset.train.target)
    return {
        "dataset": dataset_name,
        "model": name,
        "ours": seconds,
        "peer": peer_seconds,
        "ratio": peer_seconds / seconds,
        "our_accuracy": table["mean"][fast_table["status"] == "chosen"].item(),
        "peer_accuracy": table["mean"][list(ParameterGrid(grid)).index(peer.best_params_)],
        "best_accuracy": table["mean"].max(),
    }


def load_compiled_code():
    for name in FAMILIES:
        search = CONFIG.get_search("results", "demo", name)
        tune(search, load_dataset("german"), out_of_fold=False)


def run_benchmark(dataset_names):
    load_compiled_code()
    records = []
    halving_records = []
    for dataset_name in dataset_names:
        dataset = load_dataset(dataset_name)
        for name in FAMILIES:
            if (name, dataset_name) in SKIPPED:
                continue
            search = build_search(name, dataset_name).to_exhaustive()
            seconds, table = measure_cpu_seconds(search_and_refit, search, dataset)
            record = {"dataset": dataset_name, "model": name, "ours": seconds}
            records.append(record | run_grid_search_cv(name, search, dataset, table))
            print(records[-1], file=sys.stderr, flush=True)
            # `fast` departs only from 1,000 rows up. Halving takes minutes for Magic's MLP.
            if name in HALVING_FAMILIES and dataset.n_train >= 1000:
                if (name, dataset_name) == ("MLP", "magic"):
                    continue
                halving_records.append(run_halving_search(name, dataset_name, table))
                print(halving_records[-1], file=sys.stderr, flush=True)
    families = print_table(records).groupby("model", as_index=False)[["ours", "peer"]].sum()
    ratios = print_table(families.assign(ratio=families["peer"] / families["ours"]))["ratio"]
    print(f"Geometric mean against GridSearchCV: {np.exp(np.log(ratios).mean()):.1f}×")
    if halving_records:
        table = print_table(halving_records)
        print(
            f"Total against HalvingGridSearchCV: {table['peer'].sum() / table['ours'].sum():.1f}×"
        )
        print(f"Geometric mean: {np.exp(np.log(table['ratio']).mean()):.1f}×")


if __name__ == "__main__":
    run_benchmark(sys.argv[1:] or ["german", "magic", "compas"])
