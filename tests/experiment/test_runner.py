import tomllib
from pathlib import Path

import pytest

from modeltradeoff import InputError
from modeltradeoff.experiment import runner

ROOT = Path(__file__).parents[2]


def test_wheel_ships_all_that_the_snakefile_reads():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    actual = settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    names = [
        "Snakefile",
        "config",
        "environment.yml",
        "notebooks",
        "profiles",
        "scripts",
        "workflow",
    ]
    assert actual == {name: f"modeltradeoff/workflow_files/{name}" for name in names}


def test_run_workflow_returns_snakemakes_exit_status(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "yaml.py").write_text("raise SystemExit(7)")
    assert runner.run_workflow(["--dry-run", "--config", "protocol=litteral"]) == 1
    assert "did you mean 'literal'" in "".join(capfd.readouterr())


def test_run_workflow_without_snakemake_raises(monkeypatch):
    monkeypatch.setattr(runner, "find_spec", lambda name: None)
    with pytest.raises(InputError, match="`workflow` extra"):
        runner.run_workflow(["demo"])
