"""Fit one model behind each kind of preprocessing."""

from job import start_job
from search_job import parse_searches

from modeltradeoff.io.dataset_store import load_dataset
from modeltradeoff.io.formats import read_json, write_table
from modeltradeoff.tuning.variations import score_preprocessing

start_job(snakemake)
search = parse_searches(snakemake)[snakemake.wildcards.model]
dataset = load_dataset(snakemake.input.data)
chosen = read_json(snakemake.input.summary)["chosen"] if snakemake.input.summary else None
table = score_preprocessing(search, dataset, chosen, snakemake.params.seed)
write_table(table, snakemake.output[0])
