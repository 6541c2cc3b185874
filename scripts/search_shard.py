"""Score one shard of a long grid's fits."""

from job import start_job
from search_job import load_transformers, parse_searches

from modeltradeoff.io.dataset_store import load_dataset
from modeltradeoff.io.formats import write_table
from modeltradeoff.tuning.tune import run_shard

start_job(snakemake)
search = parse_searches(snakemake)[snakemake.wildcards.model]
table = run_shard(
    search,
    load_dataset(snakemake.input.data),
    int(snakemake.wildcards.shard),
    snakemake.params.seed,
    transformers=load_transformers(snakemake, search),
)
write_table(table, snakemake.output[0])
