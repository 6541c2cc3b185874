"""Get one raw file."""

from job import start_job

from modeltradeoff.experiment.download import fetch_file

start_job(snakemake)
fetch_file(snakemake.output[0], snakemake.params.sha256, snakemake.params.sources)
