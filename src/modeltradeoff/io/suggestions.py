"""The refusal of an ambiguous input, with the options that resolve it."""

import csv
import io
import shlex
from collections.abc import Callable, Mapping, Sequence

from modeltradeoff.errors import InputError

type OptionValue = str | float | Sequence[str] | Mapping[str, float]

_MAX_ATTEMPTS = 6


class AmbiguousInputError(InputError):
    """Input with several readings. The message gives `options` as Python keywords.

    Parameters
    ----------
    cause : str
        What is ambiguous, in one line with no final punctuation.
    options : mapping from str to option value
        The keywords that select the most likely reading. Each replaces the user's value.
    """

    def __init__(self, cause: str, options: Mapping[str, OptionValue]) -> None:
        super().__init__(cause, options)
        self.options = dict(options)

    @property
    def cause(self) -> str:
        """The message without the options."""
        return self.args[0]

    def __str__(self) -> str:
        keywords = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"{self.cause}; for the most likely reading, set {keywords}"

    def format_command(self, arguments: Sequence[str]) -> str:
        """Return the shell command that repeats a run with `options`.

        Parameters
        ----------
        arguments : sequence of str
            The arguments of the refused run, without the program name.

        Examples
        --------
        >>> error = AmbiguousInputError("", {"models": ["A", "new model"]})
        >>> print(error.format_command(["compare", "a.csv", "--models=A", "--out", "review"]))
        modeltradeoff compare a.csv --out review --models 'A,new model'
        """
        values = {
            f"--{name.replace('_', '-')}": _format_value(value)
            for name, value in self.options.items()
        }
        command = ["modeltradeoff"]
        remaining = iter(arguments)
        positionals: list[str] = []
        for argument in remaining:
            if argument == "--":
                positionals = [argument, *remaining]
            elif argument in values:
                next(remaining, None)
            elif argument.partition("=")[0] not in values:
                command.append(argument)
        for flag, value in values.items():
            # argparse takes a separate value with a leading hyphen for an option.
            command += [f"{flag}={value}"] if value.startswith("-") else [flag, value]
        return shlex.join(command + positionals)


def complete_suggestion(
    error: AmbiguousInputError, attempt: Callable[[Mapping[str, OptionValue]], object]
) -> AmbiguousInputError:
    """Return `error` with every further option that `attempt` needs to succeed.

    `attempt` repeats the refused call with the options that it is given.
    """
    options = error.options
    causes = [error.cause]
    for _ in range(_MAX_ATTEMPTS):
        try:
            attempt(options)
        except AmbiguousInputError as next_error:
            if next_error.options.items() <= options.items():
                break
            options = options | next_error.options
            causes.append(next_error.cause)
        except InputError as next_error:
            causes.append(str(next_error))
            break
        else:
            break
    # Each cause starts with the same file name, which is needed only once.
    prefix = causes[0].partition(": ")[0] + ": "
    later_causes = [cause.removeprefix(prefix) for cause in causes[1:]]
    return AmbiguousInputError("; also, ".join([causes[0], *later_causes]), options)


def _format_value(value: OptionValue) -> str:
    """Return the command-line form: a list is one CSV record, and a mapping a list of `A=1`."""
    if isinstance(value, Mapping):
        value = [f"{name}={number}" for name, number in value.items()]
    if isinstance(value, str) or not isinstance(value, Sequence):
        return str(value)
    record = io.StringIO()
    csv.writer(record).writerow(value)
    return record.getvalue().removesuffix("\r\n")
