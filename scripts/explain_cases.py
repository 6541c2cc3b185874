"""Explain a few contested rows under two models."""

from pathlib import Path

from job import start_job

from modeltradeoff.comparison import Comparison
from modeltradeoff.io.formats import write_tables
from modeltradeoff.io.results import save_results

start_job(snakemake)
comparison = Comparison.load(Path(snakemake.input.study).parent, models=True)
stored_keys = set(comparison.tradeoff.results)
section = comparison.cases(snakemake.params.case_count)
write_tables(dict(section.tables()), snakemake.output[0])
results = comparison.tradeoff.results
new_results = {key: result for key, result in results.items() if key not in stored_keys}
save_results(new_results, Path(snakemake.output[0], "results"))
