"""The `modeltradeoff` command."""

import argparse
import atexit
import gc
import io
import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from modeltradeoff.cli_parser import INPUT_OPTIONS, build_parser
from modeltradeoff.errors import InputError
from modeltradeoff.io.suggestions import AmbiguousInputError

# Everything else is imported where it is used, so that --help and refusals are immediate.
if TYPE_CHECKING:
    from modeltradeoff.analysis.tradeoff import Tradeoff

_EXIT_STATUSES = {"pass": 0, "fail": 1, "undecided": 3}
_BAD_INPUT_STATUS = 2
_INTERNAL_ERROR_STATUS = 70
_INTERRUPTED_STATUS = 130
_GC_THRESHOLD = 100_000


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command with `arguments`, or those of the process, and return its exit status."""
    if arguments is None:
        # Collecting the imported modules' objects, above all at exit, is a tenth of a short run.
        gc.set_threshold(_GC_THRESHOLD)
        atexit.register(gc.freeze)
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Rules hold characters such as ≤, which a legacy code page cannot encode.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _run_command(arguments)
    except AmbiguousInputError as error:
        _print_error(f"{error.cause}. For the most likely reading, run:")
        print(f"  {error.format_command(arguments)}", file=sys.stderr)
    except (InputError, OSError) as error:
        _print_error(str(error))
    except KeyboardInterrupt:
        return _INTERRUPTED_STATUS
    except Exception:
        # Python would exit with status 1, which a CI job takes for a failed check.
        sys.excepthook(*sys.exc_info())
        return _INTERNAL_ERROR_STATUS
    return _BAD_INPUT_STATUS


def _run_command(arguments: list[str]) -> int:
    if arguments[:1] == ["run"]:
        from modeltradeoff.experiment.runner import run_workflow

        return run_workflow(arguments[1:])
    options = build_parser().parse_args(arguments)
    if options.command == "compare":
        return _run_compare(options, shlex.join(["modeltradeoff", *arguments]))
    return _run_check(options) if options.command == "check" else _run_explore(options)


def _run_compare(options: argparse.Namespace, command: str) -> int:
    from modeltradeoff.io.outputs import OutputDirectory
    from modeltradeoff.io.store import check_study_output
    from modeltradeoff.report.file_names import TABLE_FILE_PATTERNS

    outputs = OutputDirectory(options.out, "report.html", inputs=_list_inputs(options))
    outputs.check_names(TABLE_FILE_PATTERNS)
    check_study_output(options.out)
    tradeoff = _read_tradeoff(options, options.models, options.rivals)
    _print_roles(tradeoff)

    from modeltradeoff.comparison import Comparison
    from modeltradeoff.report.document import write_report

    comparison = Comparison(tradeoff)
    written = write_report(
        tradeoff,
        options.out / "report.html",
        title=options.title or f"Models in {options.file.name or 'standard input'}",
        tables=True,
        show_rows=options.show_rows,
        progress=sys.stderr.isatty(),
        command=command,
        inputs=_list_inputs(options),
        before_publishing=lambda: comparison.save(options.out),
    )
    print(f"\n{comparison.summary()}\n\nReport: {written.path}")
    sharing = "shows individual rows" if options.show_rows else "holds aggregates only"
    row_files = ", ".join([*written.row_files, "study/"])
    _print_wrapped(f"The report {sharing}. These files beside it hold individual rows: {row_files}")
    return 0


def _run_check(options: argparse.Namespace) -> int:
    from modeltradeoff.analysis.check import CheckLimits
    from modeltradeoff.io.outputs import OutputDirectory
    from modeltradeoff.report.check import describe_check

    limits = CheckLimits(
        segment_tolerance=options.segment_tolerance,
        max_flip_rate=options.max_flip_rate,
        min_impact_ratio=options.min_impact_ratio,
    )
    outputs = None
    if options.json:
        outputs = OutputDirectory(
            options.json.parent, options.json.name, inputs=_list_inputs(options)
        )
        outputs.check_names([])
    models = list(dict.fromkeys([options.reference, options.candidate, *options.models]))
    if options.reference == options.candidate:
        raise InputError(f"--candidate must differ from --reference; both are {models[0]!r}")
    tradeoff = _read_tradeoff(options, models)
    report = describe_check(tradeoff.check_candidate(options.candidate, limits), tradeoff.metric)
    if outputs:
        with outputs.stage_files() as staging_directory:
            text = json.dumps(report.to_dict(), indent=1, ensure_ascii=False)
            (staging_directory / options.json.name).write_text(text + "\n", encoding="utf-8")
    _print_roles(tradeoff)
    print(f"\n{report}")
    return _EXIT_STATUSES[report.status]


def _run_explore(options: argparse.Namespace) -> int:
    try:
        from modeltradeoff.explorer.server import serve_explorer
    except ModuleNotFoundError as error:
        raise InputError(
            f"the explorer needs the package {error.name}; install the extra `explorer`"
        ) from error
    serve_explorer(
        options.directory,
        port=options.port,
        open_browser=options.browser,
        margin=options.margin,
        trust_models=options.trust_models,
    )
    return 0


def _list_inputs(options: argparse.Namespace) -> list[Path]:
    return [path for path in (options.file, options.predictions) if path]


def _read_tradeoff(options: argparse.Namespace, models: Sequence[str], rivals: int = 0) -> Tradeoff:
    from tqdm import tqdm

    from modeltradeoff.analysis.options import AnalysisOptions
    from modeltradeoff.analysis.tradeoff import Tradeoff
    from modeltradeoff.io.from_files import build_data_from_files

    analysis_options = AnalysisOptions(
        metric=options.metric, margin=options.margin, rivals=rivals, reference=options.reference
    )
    # With disable=None, tqdm stays out of a redirected log.
    with tqdm(desc="Reading", total=1, bar_format="{l_bar}{bar}", disable=None, leave=False) as bar:
        data = build_data_from_files(
            options.file,
            options.label,
            models,
            progress=lambda fraction: bar.update(fraction - bar.n),
            **{name: getattr(options, name) for name in INPUT_OPTIONS},
        )
    return Tradeoff(data, analysis_options)


def _print_roles(tradeoff: Tradeoff) -> None:
    from modeltradeoff.report.method import describe_roles

    for heading, columns in describe_roles(tradeoff.data).items():
        _print_wrapped(f"{heading}: {columns}")
    for note in tradeoff.data.notes:
        _print_wrapped(note)


def _print_wrapped(text: str) -> None:
    from modeltradeoff.report.terminal import wrap_text

    print(wrap_text(text))


def _print_error(message: str) -> None:
    printable = "".join(character if character.isprintable() else " " for character in message)
    print(f"modeltradeoff: {printable}", file=sys.stderr)
