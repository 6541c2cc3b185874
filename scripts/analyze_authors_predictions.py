"""Run our methods on the authors' predictions for one dataset, if they are available."""

from pathlib import Path

from job import start_job

from modeltradeoff.config.jobs import ComparisonSettings, FigureJob
from modeltradeoff.experiment.authors import analyze_authors_predictions

start_job(snakemake)
Path(snakemake.output[0]).mkdir()
settings = ComparisonSettings.model_validate_json(snakemake.params.settings)
figures = {
    name: FigureJob.model_validate_json(figure_job).limit_threads(snakemake.threads)
    for name, figure_job in snakemake.params.figures.items()
}
for path in Path(snakemake.input.authors).glob("*.csv"):
    analyze_authors_predictions(path, settings, figures, snakemake.output[0])
