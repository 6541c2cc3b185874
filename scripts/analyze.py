"""Compute all that a dataset's report says, and store it with the predictions."""

from dataclasses import replace

from job import start_job

from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.config.jobs import ComparisonSettings
from modeltradeoff.experiment.collect import assemble_data, get_analysis_options
from modeltradeoff.io.formats import write_tables
from modeltradeoff.io.store import save_study

start_job(snakemake)
settings = ComparisonSettings.model_validate_json(snakemake.params.settings)
data = replace(
    assemble_data(settings),
    constraints=snakemake.params.constraints,
    input_hashes=snakemake.params.input_hashes,
)
tradeoff = Tradeoff(data, get_analysis_options(settings))
tradeoff.compute_all()
write_tables(tradeoff.get_tables(), snakemake.output.tables)
save_study(data, settings.directory, tradeoff.options.to_dict(tradeoff.metric), tradeoff.results)
