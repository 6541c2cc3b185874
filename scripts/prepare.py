"""Make a dataset from raw files, or from a user's table, and split it."""

from job import start_job

from modeltradeoff.config.entries import DataSettings
from modeltradeoff.experiment.prepare import prepare_dataset
from modeltradeoff.io.dataset_store import save_dataset

start_job(snakemake)
settings = DataSettings.model_validate_json(snakemake.params.settings)
save_dataset(prepare_dataset(settings, snakemake.input, snakemake.params.seed), snakemake.output[0])
