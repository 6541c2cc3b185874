"""Write one dataset's scores and test predictions as tables."""

from job import start_job

from modeltradeoff.config.jobs import ComparisonSettings
from modeltradeoff.experiment import collect
from modeltradeoff.io.formats import write_table
from modeltradeoff.metrics.registry import resolve_metric

start_job(snakemake)
settings = ComparisonSettings.model_validate_json(snakemake.params.settings)
data = collect.assemble_data(settings)
metric = resolve_metric(settings.metric, data.selection_set)
scores = collect.build_score_table(data, collect.find_tuned_models(settings), metric)
write_table(scores, snakemake.output.scores)
predictions = collect.build_wide_table(data.test, class_indices=snakemake.params.class_indices)
write_table(predictions, snakemake.output.predictions)
write_table(collect.build_group_table(data.test), snakemake.output.groups)
