import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]


class Project:
    """A directory outside the checkout, in which the real workflow runs on a user's table."""

    def __init__(self, directory, table):
        self.directory = directory
        self.results = directory / "results"
        directory.mkdir(exist_ok=True)
        table.to_csv(directory / "loans.csv", index=False)
        self.dataset = {"file": "loans.csv", "target": "decision", "groups": ["sex"]}
        self.boost = {
            "title": "Boosted stumps",
            "estimator": "sklearn.ensemble.GradientBoostingClassifier",
            "grid": {"n_estimators": [19, 20, 21], "max_depth": [1]},
        }
        self.config = {
            "dataset_definitions": {"loans": self.dataset},
            "model_definitions": {"Boost": self.boost},
            "models": ["DTC", "Boost"],
            "figures": {"mine": {"caption": "Mine.", "view": "agreement", "dataset": "loans"}},
        }

    def build_command(self, *arguments, snakefile=ROOT / "Snakefile"):
        (self.directory / "mine.yaml").write_text(yaml.safe_dump(self.config))
        files = ["--snakefile", snakefile, "--configfile", "mine.yaml"]
        return [
            sys.executable,
            "-m",
            "snakemake",
            *arguments,
            *files,
            "--directory",
            self.directory,
        ]

    def run_workflow(self, *arguments, expect_failure=False, env=None, **options):
        command = self.build_command(*arguments, **options)
        process = subprocess.run(
            command, cwd=self.directory, env=env, capture_output=True, text=True
        )
        output = process.stdout + process.stderr
        assert bool(process.returncode) == expect_failure, output
        return output

    def list_planned_jobs(self, *arguments, **options):
        """Return the jobs that a run would start, by the names of their logs."""
        lines = self.run_workflow(*arguments, "--dry-run", **options).splitlines()
        return {
            line.split("logs/")[1].removesuffix(".log")
            for line in lines
            if line.startswith("    log: ")
        }

    def read_tables(self):
        paths = [*self.results.rglob("*.csv"), *self.results.rglob("*.parquet")]
        return {path.relative_to(self.results): path.read_bytes() for path in paths}


@pytest.fixture(scope="session")
def applicants(loans):
    rows = loans[:600]
    return rows.iloc[:, :4].assign(decision=rows.B.map({0: "no", 1: "yes"}), sex=["f", "m"] * 300)


@pytest.fixture
def project(tmp_path, applicants):
    return Project(tmp_path / "project", applicants)


@pytest.fixture(scope="session")
def first_run(tmp_path_factory, applicants):
    project = Project(tmp_path_factory.mktemp("first_run"), applicants)
    project.output = project.run_workflow("--cores", "2")
    return project


@pytest.fixture
def finished_project(first_run, project):
    """A copy of the finished project, to change."""
    shutil.copytree(first_run.directory, project.directory, dirs_exist_ok=True)
    return project
