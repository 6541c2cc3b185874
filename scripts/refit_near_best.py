"""Refit the candidates that came close to a model's winner, as models of their own."""

from pathlib import Path

from job import start_job
from search_job import load_transformers, parse_searches

from modeltradeoff.io.dataset_store import load_dataset
from modeltradeoff.io.formats import read_result_table
from modeltradeoff.tuning.near_best import refit_near_best

start_job(snakemake)
[(model, search)] = parse_searches(snakemake).items()
results = refit_near_best(
    search,
    load_dataset(snakemake.input.data),
    read_result_table(snakemake.input.candidates),
    snakemake.params.seed,
    model_name=model,
    max_count=len(snakemake.output),
    transformers=load_transformers(snakemake, search),
)
for directory in snakemake.output:
    Path(directory).mkdir()
for result, directory in zip(results.values(), snakemake.output, strict=False):
    result.save(directory)
