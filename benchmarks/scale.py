"""The wall time and peak memory of `modeltradeoff compare`, from start to report.

Run: python benchmarks/scale.py [OTHER_COMMAND]

OTHER_COMMAND is the `modeltradeoff` executable of another release, to time beside this one.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from common import get_authors_path, print_table
from pyarrow import csv

# Rows, features and models.
SHAPES = {"small": (300, 10, 3), "wide": (5000, 500, 5), "long": (1_000_000, 50, 20)}


def write_input(path: Path, row_count: int, feature_count: int, model_count: int) -> Path:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(row_count, feature_count)).astype(np.float32)
    scores = X @ 2.0 ** -np.arange(feature_count)
    table = pd.DataFrame(X.round(3)).add_prefix("x")
    table["Y"] = (scores + rng.normal(0, 0.5, row_count) > 0).astype(np.int8)
    for index in range(model_count):
        table[f"M{index}"] = (scores + 0.1 * X[:, index + 1] > 0).astype(np.int8)
    csv.write_csv(pa.Table.from_pandas(table), path)
    return path


def measure_command(command: Path, path: Path, cache_directory: Path) -> dict[str, float]:
    with TemporaryDirectory() as output_directory:
        start = time.perf_counter()
        process = subprocess.Popen(
            [command, "compare", path, "--out", output_directory],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"NUMBA_CACHE_DIR": str(cache_directory)},
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise RuntimeError(f"{command} failed on {path} with status {status}")
    return {"seconds": seconds, "GB": usage.ru_maxrss / 1e6}


def main(other_commands: list[str]) -> None:
    commands = [Path(sys.executable).with_name("modeltradeoff"), *map(Path, other_commands)]
    with TemporaryDirectory() as directory:
        # Written by another process, since a command's peak memory starts from this one's.
        with ProcessPoolExecutor(1) as pool:
            paths = {
                name: pool.submit(write_input, Path(directory, f"{name}.csv"), *shape).result()
                for name, shape in SHAPES.items()
            }
        magic_path = get_authors_path("magic")
        inputs = {"magic, with compilation": magic_path, "magic": magic_path, **paths}
        records = [
            {"input": name, "command": index}
            | measure_command(command, path, Path(directory, f"cache_{index}"))
            for name, path in inputs.items()
            for index, command in enumerate(commands)
        ]
    print_table(records)


if __name__ == "__main__":
    main(sys.argv[1:])
