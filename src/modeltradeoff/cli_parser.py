"""The arguments of the `modeltradeoff` command."""

import argparse
import csv
from functools import partial
from pathlib import Path

# The options that are passed on, under the same names, to `build_data_from_files`.
INPUT_OPTIONS = (
    "predictions",
    "id",
    "features",
    "exclude",
    "groups",
    "dates",
    "sheet",
    "task",
    "positive",
    "cuts",
    "threshold",
    "selection_rate",
    "sample_weight",
    "entity_id",
    "tolerance",
    "interpretable",
)


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of all subcommands."""
    parser = argparse.ArgumentParser(
        prog="modeltradeoff",
        description="Where do equally good models disagree, whom does that affect, and which "
        "should you pick?",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_compare_arguments(
        commands.add_parser("compare", help="write a report on a table of predictions")
    )
    _add_check_arguments(
        commands.add_parser(
            "check",
            help="test whether a candidate may replace the model in use",
            epilog="exit status: 0 pass, 1 fail, 2 bad input, 3 undecided",
        )
    )
    _add_explore_arguments(commands.add_parser("explore", help="open a comparison in the browser"))
    commands.add_parser("run", help="run the workflow here; all arguments go to Snakemake")
    return parser


def _add_compare_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default="comparison", metavar="DIR", help="default: %(default)s")
    add("--title", metavar="TEXT", help="the report's title")
    add("--show-rows", action="store_true", help="let the report show individual rows and ids")
    add("--reference", metavar="MODEL", help="the model in use; default: the best")
    add("--rivals", type=int, default=3, metavar="N", help="models to search against it (3)")
    _add_input_arguments(parser)


def _add_check_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--reference", required=True, metavar="MODEL", help="the model in use")
    add("--candidate", required=True, metavar="MODEL", help="the model that would replace it")
    add("--json", type=Path, metavar="PATH", help="also write the result to this file")
    add_limit = partial(add, type=float, metavar="X")
    add_limit(
        "--segment-tolerance",
        help="how much worse the candidate may be in a group or segment; default: twice the margin",
    )
    add_limit("--max-flip-rate", help="the greatest share of rows whose answer may change")
    add_limit("--min-impact-ratio", help="the least impact ratio in any group, such as 0.8")
    _add_input_arguments(parser)


def _add_explore_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("directory", type=Path, help="results/<dataset>, or the output of compare")
    add("--port", type=int, default=8000, help="default: %(default)s")
    add("--no-browser", dest="browser", action="store_false", help="only serve")
    add("--margin", type=float, metavar="X", help="how far behind a tied model may be")
    add(
        "--trust-models",
        action="store_true",
        help="load fitted models that your own runs did not write; they can run code",
    )


def _add_input_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        type=Path,
        help="a CSV, TSV, Excel, JSON Lines, Feather or Parquet file; - for standard input",
    )
    add = parser.add_argument_group("columns").add_argument
    add_list = partial(add, type=parse_names, action="extend", default=[], metavar="A,B")
    add_column = partial(add, metavar="COLUMN")
    add_column("--label", help="the true labels; default: a column with a conventional name")
    add_list("--models", help="the predictions; inferred only where the table settles it")
    add_list("--features", help="default: every other column that is no id or constant")
    add_list("--exclude", help="columns to leave out")
    add_list("--groups", help="columns or one-hot families to report on; they are not features")
    add_list("--interpretable", help="the models that a person can read")
    add_column("--id", help="identifies each row")
    add_column("--entity-id", help="rows with the same value, such as a customer's, are dependent")
    add_column("--sample-weight", help="sampling weights")

    add = parser.add_argument_group("reading").add_argument
    add("--predictions", type=Path, metavar="FILE", help="a second file, joined on --id")
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--dates", choices=["day-first", "month-first"], help="how to read 01/02/2024")
    add("--task", choices=["classification", "regression"], help="if the values do not settle it")
    add("--positive", metavar="CLASS", help="of two classes, the one that scores refer to")

    add = parser.add_argument_group("judging").add_argument
    add(
        "--metric",
        type=parse_metric,
        default="auto",
        help="auto (default), accuracy, balanced_accuracy, f1, roc_auc, average_precision, "
        "log_loss, brier, mse, mae, or costs such as false_positive=1,false_negative=5",
    )
    add("--margin", type=float, metavar="X", help="how far behind a tied model may be")
    add(
        "--threshold",
        type=parse_threshold,
        metavar="X",
        help="the least score that is a positive prediction (0.5), or one per model: A=0.15,B=620",
    )
    add(
        "--selection-rate",
        type=float,
        metavar="X",
        help="the share of rows that each model selects",
    )
    add("--tolerance", type=float, metavar="X", help="regression: the least difference that counts")
    add(
        "--cuts",
        type=parse_numbers,
        default=(),
        metavar="X,Y",
        help="regression: where bands begin",
    )


def parse_names(text: str) -> list[str]:
    """Split names at commas. A name that holds a comma goes in double quotes."""
    return next(csv.reader([text], skipinitialspace=True), [])


def parse_numbers(text: str) -> list[float]:
    """Split numbers at commas."""
    return [_parse_number(part) for part in text.split(",")]


def parse_threshold(text: str) -> float | dict[str, float]:
    """Read a number, or assignments such as `A=0.15,B=620`."""
    return _parse_assignments(text) if "=" in text else _parse_number(text)


def parse_metric(text: str) -> str | dict[str, float]:
    """Read a metric's name, or costs such as `false_positive=1,false_negative=5`."""
    return _parse_assignments(text) if "=" in text else text


def _parse_assignments(text: str) -> dict[str, float]:
    assignments = (item.rpartition("=") for item in parse_names(text))
    return {name: _parse_number(value) for name, _, value in assignments}


def _parse_number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected a number; got {text!r}") from None
