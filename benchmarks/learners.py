"""Single fits against their peers: `python benchmarks/learners.py [brcg|gp|osdt|corels ...]`."""

import sys
from functools import partial
from unittest import mock

import numpy as np
from common import load_dataset, measure_cpu_seconds, print_table
from sklearn import gaussian_process
from sklearn.preprocessing import StandardScaler

from modeltradeoff import learners


def load_conditions(name, max_rows=None):
    dataset = load_dataset(name)
    X = dataset.features[: dataset.n_train][:max_rows]
    y = dataset.target[: dataset.n_train][:max_rows]
    return learners.TreeDiscretizer(dataset.schema).fit_transform(X, y), y


def make_record(case, seconds, peer_seconds, check):
    ratio = peer_seconds / seconds
    return {"case": case, "seconds": seconds, "peer": peer_seconds, "ratio": ratio, "check": check}


def measure_aix360(X, y, solver):
    from aix360.algorithms import rbm

    model_type = rbm.BooleanRuleCG

    def build_model(**parameters):
        return model_type(**parameters | {"solver": solver})

    with mock.patch.object(rbm, "BooleanRuleCG", build_model):
        return measure_cpu_seconds(learners.AIX360RuleSetClassifier(CNF=True).fit, X, y)


def benchmark_brcg():
    """Compare with aix360, under whichever of ECOS, if installed, and HiGHS is faster."""
    from cvxpy import installed_solvers

    solvers = {"ECOS", "HIGHS"}.intersection(installed_solvers())
    # Compilation and imports are not measured.
    learners.RuleSetClassifier().fit(*load_conditions("german"))
    learners.AIX360RuleSetClassifier().fit(*load_conditions("german", 50))
    for name, row_count in (("fico", 1000), ("magic", 4000), ("adult", 10_000), ("bank", 30_000)):
        X, y = load_conditions(name, row_count)
        seconds, model = measure_cpu_seconds(learners.RuleSetClassifier(CNF=True).fit, X, y)
        runs = [measure_aix360(X, y, solver) for solver in solvers]
        peer_seconds, peer = min(runs, key=lambda run: run[0])
        check = f"objective {model.objective_:.4f} against {peer.objective_:.4f}"
        yield make_record(f"{name} {row_count}", seconds, peer_seconds, check)


def predict_held_out(X, y, model):
    return model.fit(X[:4000], y[:4000]).predict(X[4000:])


def benchmark_gp():
    """Compare with scikit-learn."""
    for name in ("magic", "fico"):
        dataset = load_dataset(name)
        unscaled = learners.FeatureEncoder(dataset.schema).fit_transform(dataset.features[:5000])
        inputs = {"unscaled": unscaled, "scaled": StandardScaler().fit_transform(unscaled)}
        for scaling, X in inputs.items():
            measure_model = partial(measure_cpu_seconds, predict_held_out, X, dataset.target)
            seconds, actual = measure_model(learners.GaussianProcessClassifier())
            peer = gaussian_process.GaussianProcessClassifier(optimizer=None)
            peer_seconds, expected = measure_model(peer)
            check = f"{np.mean(actual == expected):.1%} of labels equal"
            yield make_record(f"{name} {scaling}", seconds, peer_seconds, check)


def benchmark_osdt():
    """Compare with pystreed, on the same screened conditions."""
    from pystreed import STreeDClassifier

    learners.OptimalTreeClassifier(max_depth=4).fit(*load_conditions("german"))
    for name in ("german", "fico", "magic", "adult"):
        X, y = load_conditions(name)
        for depth in (3, 4):
            model = learners.OptimalTreeClassifier(lamb=0, max_depth=depth, max_leaves=7)
            seconds, _ = measure_cpu_seconds(model.fit, X, y)
            screened = X.to_numpy(dtype=int)[:, model.searched_columns_]
            peer = STreeDClassifier(max_depth=depth, max_num_nodes=6)
            peer_seconds, _ = measure_cpu_seconds(peer.fit, screened, y)
            error_count = (model.predict(X) != y).sum()
            peer_error_count = (peer.predict(screened) != y).sum()
            check = f"{error_count} errors against {peer_error_count}"
            yield make_record(f"{name} depth {depth}", seconds, peer_seconds, check)


def benchmark_corels():
    """Measure without a peer, because the original implementation does not build."""
    learners.RuleListClassifier().fit(*load_conditions("german"))
    X, y = load_conditions("adult")
    for c in (0.025, 0.05, 0.075):
        seconds, model = measure_cpu_seconds(learners.RuleListClassifier(c).fit, X, y)
        yield make_record(f"adult c={c}", seconds, np.nan, f"proved optimal: {model.optimal_}")


BENCHMARKS = {
    "brcg": benchmark_brcg,
    "gp": benchmark_gp,
    "osdt": benchmark_osdt,
    "corels": benchmark_corels,
}

if __name__ == "__main__":
    for benchmark_name in sys.argv[1:] or BENCHMARKS:
        print(benchmark_name)
        print_table(BENCHMARKS[benchmark_name]())
