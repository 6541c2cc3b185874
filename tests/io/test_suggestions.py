import csv
import shlex

from modeltradeoff.errors import InputError
from modeltradeoff.io.suggestions import AmbiguousInputError, complete_suggestion


def test_format_command_survives_shell_and_csv_parsing():
    names = ["it's $HOME", 'a,"b"', "`id`"]
    error = AmbiguousInputError("", {"models": names, "positive": "-1", "threshold": {"B": 620}})
    arguments = ["compare", "my file.csv", "--models", "A", "--groups", "sex"]
    actual = shlex.split(error.format_command(arguments))
    assert actual[:6] == ["modeltradeoff", "compare", "my file.csv", "--groups", "sex", "--models"]
    assert next(csv.reader([actual[6]])) == names
    assert actual[7:] == ["--positive=-1", "--threshold", "B=620"]


def test_format_command_keeps_positionals_last():
    actual = AmbiguousInputError("", {"label": "Y"}).format_command(["compare", "--", "-a.csv"])
    assert actual == "modeltradeoff compare --label Y -- -a.csv"


def test_complete_suggestion_collects_options_and_causes():
    def try_options(options):
        if "positive" not in options:
            raise AmbiguousInputError("a.csv: second", {"positive": "bad"})
        raise InputError("a.csv: third")

    actual = complete_suggestion(AmbiguousInputError("a.csv: first", {"label": "Y"}), try_options)
    assert actual.options == {"label": "Y", "positive": "bad"}
    assert actual.cause == "a.csv: first; also, second; also, third"
