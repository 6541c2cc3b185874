"""Fit every candidate of a grid on all training rows, for a landscape of them."""

from job import start_job
from search_job import parse_searches

from modeltradeoff.io.dataset_store import load_dataset
from modeltradeoff.tuning.variations import predict_with_candidates

start_job(snakemake)
search = parse_searches(snakemake)[snakemake.wildcards.model]
dataset = load_dataset(snakemake.input.data)
predict_with_candidates(search, dataset, snakemake.params.seed).to_parquet(snakemake.output[0])
