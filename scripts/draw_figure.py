"""Compute and draw one figure, and check the paper's reading of it."""

from pathlib import Path

from job import start_job

from modeltradeoff.config.jobs import FigureJob
from modeltradeoff.experiment.figures import build_panels, save_figure

start_job(snakemake)
figure_job = FigureJob.model_validate_json(snakemake.params.job).limit_threads(snakemake.threads)
save_figure(figure_job, build_panels(figure_job), Path(snakemake.output[0]).with_suffix(""))
