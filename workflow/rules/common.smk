import json
import os
import re
from functools import partial

from snakemake.exceptions import WorkflowError

from modeltradeoff.config import schedule
from modeltradeoff.config.entries import DataSettings
from modeltradeoff.config.fingerprint import hash_code, hash_file
from modeltradeoff.config.jobs import ComparisonSettings, FigureJob, list_near_best_names
from modeltradeoff.config.study import StudyConfig
from modeltradeoff.errors import InputError
from modeltradeoff.experiment.download import AUTHORS_VARIABLE
from modeltradeoff.experiment.validation import validate_overrides


def load_study():
    try:
        study = StudyConfig.load(ROOT / "config", config)
        if workflow.is_main_process:
            validate_overrides(study, config)
    except InputError as error:
        raise WorkflowError(str(error)) from None
    return study


STUDY = load_study()
RUN, *OTHER_RUNS = map(STUDY.get_run_directory, STUDY.all_seeds)
CONDA = str(ROOT / "environment.yml")
FIGURES = STUDY.get_possible_figures()
COMPAS_DATASETS = [name for name in ("compas", "compas_regression") if name in STUDY.datasets]
COMPAS_FIGURES = [name for name in FIGURES if STUDY.figures[name].chapter == "COMPAS"]
MODEL_FILES = ["predictions.parquet", "candidates.csv", "summary.json", "pipeline.joblib"]


def build_pattern(names):
    return "|".join(map(re.escape, names))


wildcard_constraints:
    run=rf"results|results/runs/(?:{build_pattern(STUDY.protocols)})-\d+",
    dataset=build_pattern(STUDY.dataset_definitions),
    model=build_pattern(STUDY.model_definitions),
    figure=build_pattern(STUDY.figures),
    file=build_pattern(STUDY.raw_files),
    shard=r"\d+",


def get_entry(wildcards):
    return STUDY.dataset_definitions[wildcards.dataset]


def get_search(wildcards, model=None):
    return STUDY.get_search(wildcards.run, wildcards.dataset, model or wildcards.model)


def get_report_paths(jobs, suffixes):
    return [Path(path) for job in jobs for path in job.output if path.endswith(suffixes)]


def remove_outdated_reports():
    """If a step fails, no report of the earlier run may pass for that of this one."""
    for path in get_report_paths(workflow.dag.needrun_jobs(), (".html", ".ipynb")):
        path.unlink(missing_ok=True)


def print_report_paths():
    paths = get_report_paths(workflow.dag.jobs, ".html")
    min_depth = min((len(path.parts) for path in paths), default=0)
    for path in sorted(paths, reverse=True):
        if len(path.parts) == min_depth:
            print(f"Report: {path.resolve()}")
