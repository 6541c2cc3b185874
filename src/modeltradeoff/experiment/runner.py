"""Running the workflow from an installed package."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from modeltradeoff.errors import InputError

_PACKAGE_DIRECTORY = Path(__file__).parents[1]


def get_workflow_directory() -> Path:
    """Return the directory of the Snakefile: in the wheel, or the clone of an editable install."""
    bundled_directory = _PACKAGE_DIRECTORY / "workflow_files"
    return bundled_directory if bundled_directory.is_dir() else _PACKAGE_DIRECTORY.parents[1]


def run_workflow(arguments: Sequence[str]) -> int:
    """Run Snakemake on the workflow in the current directory, and return its exit status.

    Parameters
    ----------
    arguments : sequence of str
        Snakemake's arguments. The profile that ships with the workflow can be named as in a
        clone: `--profile workflow/profiles/slurm`.
    """
    if find_spec("snakemake") is None:
        raise InputError(
            "`modeltradeoff run` needs Snakemake, which is not installed; install modeltradeoff "
            "with its `workflow` extra"
        )
    directory = get_workflow_directory()
    # -P: a file in the current directory must not shadow a module that Snakemake imports.
    command = [sys.executable, "-P", "-m", "snakemake", "--snakefile", str(directory / "Snakefile")]
    command += [_resolve_profile(argument, directory) for argument in arguments]
    with subprocess.Popen(command) as process:
        # The terminal sends Ctrl-C to Snakemake too, which then cancels its jobs and unlocks.
        handlers = {
            signal.SIGINT: signal.signal(signal.SIGINT, signal.SIG_IGN),
            signal.SIGTERM: signal.signal(signal.SIGTERM, lambda *_: process.terminate()),
        }
        try:
            return process.wait()
        finally:
            for number, handler in handlers.items():
                signal.signal(number, handler)


def _resolve_profile(argument: str, workflow_directory: Path) -> str:
    """Replace the path of a shipped profile, unless the current directory has such a path."""
    option, separator, path = argument.rpartition("=")
    if path.startswith("workflow/profiles/") and not os.path.lexists(path):
        return f"{option}{separator}{workflow_directory / path}"
    return argument
