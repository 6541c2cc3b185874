"""Count how many random mutants of the statistics and the tuning the tests catch.

    uv run --with cosmic-ray python benchmarks/mutation.py --seed 1

Cosmic Ray's operators make the mutants, in a temporary copy of the tree. Type annotations are never
evaluated, so they are not mutated. Each mutant runs against the tests of its module and of the
modules in its directory that import it, directly or transitively. If there are none, it runs
against its package's. It is caught if a test that passes without it fails, or exceeds the CPU
limit.
"""

import argparse
import ast
import difflib
import multiprocessing
import os
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest
from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code
from cosmic_ray.operators.operator import Operator

ROOT = Path(__file__).parents[1]
SOURCE = Path("src/modeltradeoff")
PACKAGES = ("metrics", "analysis", "tuning")
# Imported once before forking, since importing them takes longer than most mutants' tests.
LIBRARIES = ("pandas", "numba", "scipy.stats", "sklearn.ensemble", "statsmodels.api")
MAX_CPU_SECONDS = 45
MAX_MEMORY_BYTES = 6 * 2**30
OPERATORS = [
    operator_class()
    for operator_class in map(plugins.get_operator, sorted(plugins.operator_names()))
    if not operator_class.arguments()
]


@dataclass(frozen=True)
class Mutant:
    """The mutation of the file at `path` that is number `occurrence` of those by `operator`."""

    path: Path
    operator: Operator
    occurrence: int
    line: int


def list_mutants(path):
    """Return the mutants of one file, except those of type annotations and aliases."""
    source = path.read_text()
    annotations = []
    for node in ast.walk(ast.parse(source)):
        annotations += [getattr(node, "annotation", None), getattr(node, "returns", None)]
        if isinstance(node, ast.TypeAlias):
            annotations.append(node)
    spans = [
        ((node.lineno, node.col_offset), (node.end_lineno, node.end_col_offset))
        for node in filter(None, annotations)
    ]
    nodes = list(ast_nodes(get_ast(source)))
    mutants = []
    for operator in OPERATORS:
        starts = [start for node in nodes for start, _ in operator.mutation_positions(node)]
        mutants += [
            Mutant(path, operator, occurrence, start[0])
            for occurrence, start in enumerate(starts)
            if not any(low <= start < high for low, high in spans)
        ]
    return mutants


def list_importers(path, directory, pattern):
    """Return the files under `directory` that match `pattern` and import the module at `path`."""
    package = ".".join(path.parent.parts[1:])
    statement = re.compile(rf"from {package}(\.{path.stem} import| import .*\b{path.stem}\b)")
    return [file for file in sorted(directory.rglob(pattern)) if statement.search(file.read_text())]


def list_test_paths(path):
    """Return the tests of the module at `path` and of its dependents, in breadth-first order."""
    relative_path = path.relative_to(SOURCE)
    dependents = [path]
    test_paths = []
    for module_path in dependents:
        directory = Path("tests", module_path.parent.relative_to(SOURCE))
        test_paths += directory.glob(f"test_{module_path.name}")
        test_paths += list_importers(
            module_path, Path("tests", relative_path.parts[0]), "test_*.py"
        )
        importers = list_importers(module_path, path.parent, "*.py")
        dependents += [importer for importer in importers if importer not in dependents]
    test_paths = test_paths or sorted(Path("tests", relative_path.parent).glob("test_*.py"))
    return [*map(str, dict.fromkeys(test_paths)), str(path)]


def reset_cpu_limit():
    """Allow this process `MAX_CPU_SECONDS` more of CPU time."""
    limit = int(time.process_time()) + MAX_CPU_SECONDS
    resource.setrlimit(resource.RLIMIT_CPU, (limit, resource.RLIM_INFINITY))


class CpuLimiter:
    """A pytest plugin that limits each test, so that a long list of tests is not a timeout."""

    def pytest_runtest_logstart(self):
        reset_cpu_limit()


class FailureRecorder:
    """A pytest plugin that sends the id of each failed test, or failed collection."""

    def __init__(self, queue):
        self.queue = queue

    def pytest_runtest_logreport(self, report):
        if report.failed:
            self.queue.put(report.nodeid)

    pytest_collectreport = pytest_runtest_logreport


def run_pytest(arguments, queue):
    """Run pytest in this process, silently and within the limits, and exit with its status."""
    reset_cpu_limit()
    resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    with Path(os.devnull).open("w") as sink:
        os.dup2(sink.fileno(), 1)
        os.dup2(sink.fileno(), 2)
    sys.exit(pytest.main(["-x", "--tb=no", *arguments], [FailureRecorder(queue), CpuLimiter()]))


def run_tests(arguments):
    """Return the exit status of a forked pytest, and the id of its first failure or None."""
    context = multiprocessing.get_context("fork")
    queue = context.SimpleQueue()
    process = context.Process(target=run_pytest, args=(arguments, queue))
    process.start()
    process.join()
    return process.exitcode, None if queue.empty() else queue.get()


def evaluate_mutant(mutant):
    """Return "caught", "timeout", "survived" or "invalid", and the mutated line."""
    source = mutant.path.read_text()
    mutated_source = mutate_code(source, mutant.operator, mutant.occurrence)
    changes = difflib.unified_diff(source.splitlines(), mutated_source.splitlines(), n=0)
    line = list(changes)[-1]
    try:
        compile(mutated_source, mutant.path, "exec")
    except SyntaxError:
        return "invalid", line
    test_paths = list_test_paths(mutant.path)
    backup_path = mutant.path.rename(mutant.path.with_suffix(".original"))
    mutant.path.write_text(mutated_source)
    status, failed_test = run_tests(test_paths)
    backup_path.replace(mutant.path)
    if status == pytest.ExitCode.OK:
        return "survived", line
    if run_tests([failed_test] if failed_test else test_paths)[0] != pytest.ExitCode.OK:
        return "invalid", f"{line} (the tests fail without it)"
    return "timeout" if status == -signal.SIGXCPU else "caught", line


def evaluate_sample(seed, count):
    """Print the outcome of `count` mutants of the tree in the working directory."""
    paths = sorted(path for package in PACKAGES for path in (SOURCE / package).rglob("*.py"))
    mutants = [mutant for path in paths for mutant in list_mutants(path)]
    random.Random(seed).shuffle(mutants)
    outcomes = []
    for mutant in mutants:
        outcome, line = evaluate_mutant(mutant)
        print(f"{outcome:8} {mutant.path.relative_to(SOURCE)}:{mutant.line} {line}", flush=True)
        if outcome != "invalid":
            outcomes.append(outcome)
        if len(outcomes) == count:
            break
    caught_count = count - outcomes.count("survived")
    print(f"Caught {caught_count} of {count}, drawn from {len(mutants):,} with seed {seed}.")


def main():
    """Copy the tree, and evaluate a sample of mutants in the copy."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=50)
    options = parser.parse_args()
    for library in LIBRARIES:
        import_module(library)
    # A cached file of bytecode could outlive the mutant that it was compiled from.
    sys.dont_write_bytecode = True
    with tempfile.TemporaryDirectory() as directory:
        for name in ("src", "tests", "config", "benchmarks"):
            shutil.copytree(ROOT / name, Path(directory, name))
        shutil.copy(ROOT / "pyproject.toml", directory)
        os.chdir(directory)
        os.environ["PYTHONPATH"] = str(Path(directory, "src"))
        sys.path.insert(0, os.environ["PYTHONPATH"])
        evaluate_sample(options.seed, options.count)


if __name__ == "__main__":
    main()
