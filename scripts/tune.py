"""Tune one model, or a batch of them, on one dataset."""

import logging
import time
from pathlib import Path

from job import start_job
from search_job import load_transformers, parse_searches

from modeltradeoff.errors import prefix_errors
from modeltradeoff.io.dataset_store import load_dataset
from modeltradeoff.io.formats import read_result_table
from modeltradeoff.tuning.tune import tune

start_job(snakemake)
dataset = load_dataset(snakemake.input.data)
shards = [read_result_table(path) for path in snakemake.input.shards]
for model, search in parse_searches(snakemake).items():
    start_seconds = time.process_time()
    transformers = load_transformers(snakemake, search)
    with prefix_errors(model):
        result = tune(
            search, dataset, snakemake.params.seed, transformers=transformers, shards=shards
        )
    result.save(Path(snakemake.input.data).with_name("models") / model)
    logging.getLogger("job").info(
        "%s took %.1f CPU seconds", model, time.process_time() - start_seconds
    )
