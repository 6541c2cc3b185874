"""The error for invalid input."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MAX_LISTED_NAMES = 20


class InputError(ValueError):
    """Invalid input. The message names the cause and the fix."""


@contextmanager
def prefix_errors(source: object) -> Iterator[None]:
    """Prefix the message of any `InputError` with `source`, such as a file's path."""
    try:
        yield
    except InputError as error:
        # Changed in place, so that a subclass keeps its type and attributes.
        error.args = (f"{source}: {error.args[0]}", *error.args[1:])
        raise


def make_unknown_name_error(kind: str, name: object, valid_names: Iterable[object]) -> InputError:
    """Return the error for a `name` that is not in `valid_names`, suggesting the closest one.

    >>> print(make_unknown_name_error("model", "knn", ["KNN", "RF"]))
    unknown model 'knn'; did you mean 'KNN'?
    """
    spellings = {str(valid_name).casefold(): str(valid_name) for valid_name in valid_names}
    if matches := get_close_matches(str(name).casefold(), spellings, n=1):
        return InputError(f"unknown {kind} {name!r}; did you mean {spellings[matches[0]]!r}?")
    choices = list(spellings.values())
    if len(choices) > _MAX_LISTED_NAMES:
        choices[_MAX_LISTED_NAMES:] = ["…"]
    return InputError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")
