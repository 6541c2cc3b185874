"""The models that a user's file gets, against scikit-learn's defaults behind a scaler.

    python benchmarks/default_models.py [--rows N] [--models NAME ...] [DATASET ...]

Each dataset is written to a CSV file and read as a user's. Both sides are scored by ROC AUC, the
default metric, on the test rows. `gap` is ours less the peer's, with a paired 95% interval, and
`is_worse` says whether that whole interval is below 0. `--rows` samples the file. scikit-learn's
Gaussian process cannot fit these files, so both sides of GP get at most `GP_ROWS` training rows.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import load_dataset, measure_cpu_seconds, print_table
from scipy.stats import bootstrap
from sklearn import (
    ensemble,
    gaussian_process,
    linear_model,
    naive_bayes,
    neighbors,
    neural_network,
    svm,
    tree,
)
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from modeltradeoff.config.study import StudyConfig
from modeltradeoff.experiment.prepare import prepare_dataset
from modeltradeoff.learners import FeatureEncoder
from modeltradeoff.tuning.tune import tune

PEERS = {
    "ADB": ensemble.AdaBoostClassifier(random_state=40),
    "DTC": tree.DecisionTreeClassifier(random_state=40),
    "GNB": naive_bayes.GaussianNB(),
    "GP": gaussian_process.GaussianProcessClassifier(),
    "HGB": ensemble.HistGradientBoostingClassifier(random_state=40),
    "KNN": neighbors.KNeighborsClassifier(),
    "LR": linear_model.LogisticRegression(),
    "LSVC": svm.LinearSVC(random_state=40),
    "MLP": neural_network.MLPClassifier(random_state=40),
    "RBFSVC": svm.SVC(),
    "RF": ensemble.RandomForestClassifier(random_state=40),
}
GP_ROWS = 2000


def read_as_user_file(dataset_name, max_rows, directory):
    """Return the configuration and the dataset that a user would get from the CSV file."""
    source = load_dataset(dataset_name)
    path = Path(directory, f"{dataset_name}.csv")
    source.features.assign(label=source.target)[:max_rows].to_csv(path, index=False)
    overrides = {"dataset_definitions": {"user": {"file": str(path), "target": "label"}}}
    config = StudyConfig.load(Path(__file__).parents[1] / "config", overrides)
    return config, prepare_dataset(config.dataset_definitions["user"], [path], 40)


def compute_scores(model, X):
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, 1]
    return model.decision_function(X)


def compute_gap(y_true, scores, peer_scores):
    return roc_auc_score(y_true, scores) - roc_auc_score(y_true, peer_scores)


def compare_model(name, search, dataset):
    if name == "GP" and dataset.n_train > GP_ROWS:
        row_indices = np.arange(dataset.n_train - GP_ROWS, len(dataset.target))
        dataset = replace(dataset.take_rows(row_indices), n_train=GP_ROWS)
    seconds, result = measure_cpu_seconds(tune, search, dataset, out_of_fold=False)
    peer = make_pipeline(FeatureEncoder(dataset.schema), StandardScaler(), PEERS[name])
    peer.fit(dataset.train.features, dataset.train.target)
    y_true = dataset.test.target
    scores = result.predictions["score"].to_numpy()[dataset.n_train :]
    peer_scores = compute_scores(peer, dataset.test.features)
    sample = y_true, scores, peer_scores
    gap = compute_gap(*sample)
    resampled = bootstrap(
        sample, compute_gap, n_resamples=100, paired=True, method="percentile", rng=0
    )
    half_width = 1.96 * resampled.standard_error
    return {
        "model": name,
        "ours": roc_auc_score(y_true, scores),
        "peer": roc_auc_score(y_true, peer_scores),
        "gap": gap,
        "low": gap - half_width,
        "high": gap + half_width,
        "is_worse": gap + half_width < 0,
        "seconds": seconds,
    }


def run_benchmark():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", default=["adult", "magic"])
    parser.add_argument("--rows", type=int)
    parser.add_argument("--models", nargs="+", choices=PEERS, default=list(PEERS))
    arguments = parser.parse_args()
    for dataset_name in arguments.datasets:
        with TemporaryDirectory() as directory:
            config, dataset = read_as_user_file(dataset_name, arguments.rows, directory)
        print(f"{dataset_name}, {dataset.n_train:,} training rows")
        print_table(
            compare_model(name, config.get_search("results", "user", name), dataset)
            for name in arguments.models
        )


if __name__ == "__main__":
    run_benchmark()
