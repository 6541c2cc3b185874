"""What the benchmarks share. Each runs on one thread, and reports processor time."""

import os
import time
import warnings
from functools import cache
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from modeltradeoff.config.study import StudyConfig
from modeltradeoff.experiment.prepare import prepare_dataset

CONFIG = StudyConfig.load(Path(__file__).parents[1] / "config")
warnings.simplefilter("ignore")


@cache
def load_dataset(name):
    """Return one of the workflow's datasets, from the raw files in `MODELTRADEOFF_DATA`."""
    entry = CONFIG.dataset_definitions[name]
    directory = os.environ.get("MODELTRADEOFF_DATA", "resources")
    return prepare_dataset(entry, [Path(directory, file) for file in entry.raw], 40)


def get_authors_path(name):
    """Return the path of the authors' published predictions for "adult" or "magic"."""
    return Path(os.environ["MODELTRADEOFF_AUTHORS"], f"{name.title()}_testdata_and_prediction.csv")


def measure_cpu_seconds(function, *args, **kwargs):
    """Return the processor seconds of one call on one thread, and its result."""
    with threadpool_limits(1):
        start = time.process_time()
        result = function(*args, **kwargs)
        return time.process_time() - start, result


def print_table(records):
    """Print the records as a table, and return that."""
    table = pd.DataFrame(records)
    print(table.to_string(index=False, float_format="{:.4g}".format), flush=True)
    return table
