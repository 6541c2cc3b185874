"""The release check's error rates and power, in a seeded simulation, and the command's wall time.

Run: python benchmarks/check.py [FRACTION_OF_RUNS]
"""

import subprocess
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from modeltradeoff import Comparison

GROUPS = ["sex", "region", "age_band"]
MARGIN = 0.01


def simulate_table(rng: np.random.Generator, row_count: int) -> pd.DataFrame:
    """Return features, groups, labels and the probabilities of two exchangeable models."""
    table = pd.DataFrame(rng.normal(size=(row_count, 8)).round(3)).add_prefix("x")
    table["job"] = rng.choice(
        ["clerk", "nurse", "driver", "retired"], row_count, p=[0.4, 0.3, 0.27, 0.03]
    )
    table["sex"] = rng.choice(["f", "m"], row_count)
    table["region"] = rng.choice(list("abcdef"), row_count)
    table["age_band"] = rng.choice(["18-29", "30-44", "45-64", "65+"], row_count)
    log_odds = 1.5 * table["x0"] + table["x1"] * table["x2"] - 0.5 * table["x3"]
    table["Y"] = (rng.random(row_count) < expit(log_odds)).astype(int)
    for model in ("A", "B"):
        table[model] = expit(log_odds + rng.normal(0, 0.3, row_count))
    return table


def convert_to_labels(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(A=(table["A"] >= 0.5).astype(int), B=(table["B"] >= 0.5).astype(int))


def check_table(table: pd.DataFrame) -> dict:
    comparison = Comparison(
        table.drop(columns=["Y", "A", "B", *GROUPS]),
        table[["A", "B"]],
        table["Y"],
        groups=table[GROUPS],
        reference="A",
    )
    return comparison.check_candidate("B").to_dict()


def is_false_fail(rng: np.random.Generator) -> bool:
    return check_table(convert_to_labels(simulate_table(rng, 5000)))["status"] == "fail"


@cache
def estimate_population_accuracy() -> float:
    population = convert_to_labels(simulate_table(np.random.default_rng(0), 1_000_000))
    return (population["B"] == population["Y"]).mean()


def is_false_pass(rng: np.random.Generator) -> bool:
    """B's labels are flipped at the rate that costs exactly the margin in expectation."""
    table = convert_to_labels(simulate_table(rng, 5000))
    table["B"] ^= rng.random(len(table)) < MARGIN / (2 * estimate_population_accuracy() - 1)
    return check_table(table)["status"] == "pass"


def make_defect_trial(names: list[str], use_labels: bool) -> Callable[[np.random.Generator], bool]:
    """Return a trial in which B's log-odds fall by 3 in 3% of rows, which `names` describe."""

    def is_defect_named(rng: np.random.Generator) -> bool:
        table = simulate_table(rng, 20_000)
        is_affected = table["job"] == "retired"
        if names != ["job"]:
            is_affected = (table["x4"] > 0.94) & (table["x5"] < -0.94)
        table["B"] = expit(logit(table["B"]) - 3 * is_affected)
        result = check_table(convert_to_labels(table) if use_labels else table)
        return result["status"] == "fail" and any(
            all(name in defect["description"] for name in names) for defect in result["defects"]
        )

    return is_defect_named


def measure_command_seconds() -> float:
    with TemporaryDirectory() as directory:
        path = Path(directory, "predictions.csv")
        simulate_table(np.random.default_rng(0), 100_000).to_csv(path, index=False)
        command = [Path(sys.executable).with_name("modeltradeoff"), "check", path]
        command += ["--reference", "A", "--candidate", "B", "--groups", ",".join(GROUPS)]
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        return time.perf_counter() - start


def main(scale: float) -> None:
    # An error rate near 5% takes more runs to measure than a power near 100%.
    trials = {
        "false fails, exchangeable models": (is_false_fail, 400),
        "false passes at the margin": (is_false_pass, 600),
        "defect in one feature, by accuracy": (make_defect_trial(["job"], True), 50),
        "defect in two features, by accuracy": (make_defect_trial(["x4", "x5"], True), 50),
        "defect in two features, by ROC AUC": (make_defect_trial(["x4", "x5"], False), 50),
    }
    for name, (run_trial, full_count) in trials.items():
        seeds = range(1, round(scale * full_count) + 1)
        count = sum(run_trial(np.random.default_rng(seed)) for seed in seeds)
        print(f"{name}: {count} of {len(seeds)}", flush=True)
    print(f"the command on 100,000 rows: {measure_command_seconds():.1f} s")


if __name__ == "__main__":
    main(float(sys.argv[1]) if len(sys.argv) > 1 else 1)
