"""Write CSV and JSON files, and name the version of the stored formats."""

import json
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from modeltradeoff.errors import InputError

FORMAT_VERSION = 2
# What a spreadsheet would run as a formula. A signed number is harmless, and stays as it is.
_FORMULA = r"(?![-+][\d.]+(?:[eE][-+]?\d+)?$)'*[-+=@\t\r]"


def write_table(frame: pd.DataFrame, path: str | Path | TextIO) -> None:
    """Write a CSV file, with the index if it has a name.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    _prepare_table(frame).to_csv(path, index=False)


def write_large_table(frame: pd.DataFrame, path: str | Path) -> None:
    """Write the cells of `write_table` faster, and without the GIL. All text is quoted."""
    import pyarrow as pa
    from pyarrow import csv

    table = _prepare_table(frame)
    # Arrow would spell booleans and dates otherwise than pandas does.
    columns = [
        pa.array(column if column.dtype.kind in "iuf" else column.astype("str"))
        for _, column in table.items()
    ]
    csv.write_csv(pa.table(columns, names=list(map(str, table.columns))), str(path))


def write_tables(tables: Mapping[str, pd.DataFrame], directory: str | Path) -> None:
    """Write each table to `<directory>/<name>.csv`."""
    Path(directory).mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        write_table(table, Path(directory, f"{name}.csv"))


def read_result_table(
    path: str | Path, index_col: str | int | None = None, dtype: Any = None
) -> pd.DataFrame:
    """Read a file that `write_table` wrote. `index_col` and `dtype` are `pandas.read_csv`'s."""
    frame = pd.read_csv(path, keep_default_na=False, na_values=[""], dtype=dtype)
    frame = _replace_text(frame, f"^'(?={_FORMULA})", "")
    if index_col is None:
        return frame
    return frame.set_index(frame.columns[index_col] if isinstance(index_col, int) else index_col)


def write_json(content: Mapping[str, Any], path: str | Path) -> None:
    """Write standard JSON with the format version. NaN becomes null, and infinity a string."""
    plain = _to_plain_json({"format_version": FORMAT_VERSION, **content})
    Path(path).write_text(json.dumps(plain, indent=1) + "\n", encoding="utf-8")


def read_versioned_json(path: str | Path) -> dict[str, Any]:
    """Read a file that `write_json` wrote, with its `format_version`."""
    try:
        content = json.loads(Path(path).read_text(encoding="utf-8"))
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error})") from None
    version = content.get("format_version") if isinstance(content, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{path} has no format_version, so modeltradeoff did not write it")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {version}, from a later release; upgrade modeltradeoff"
        )
    return content


def read_json(path: str | Path) -> dict[str, Any]:
    """Read the content that was passed to `write_json`."""
    content = read_versioned_json(path)
    del content["format_version"]
    return content


@contextmanager
def explain_damaged_files(path: Path) -> Iterator[None]:
    """Turn the errors that missing or malformed stored files cause into an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} is incomplete or damaged ({type(error).__name__}: {error}); save it again"
        ) from error


def _to_plain_json(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {_to_plain_json(key): _to_plain_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_to_plain_json(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else json.dumps(value)
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _prepare_table(frame: pd.DataFrame) -> pd.DataFrame:
    if any(frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    return _replace_text(frame, f"^(?={_FORMULA})", "'")


def _replace_text(frame: pd.DataFrame, pattern: str, replacement: str) -> pd.DataFrame:
    def replace_matches(values: Any) -> pd.Series:
        return pd.Series(values, dtype=object).replace(pattern, replacement, regex=True)

    frame = frame.set_axis(replace_matches(frame.columns).tolist(), axis=1)
    for column_index, dtype in enumerate(frame.dtypes):
        if dtype.kind in "OU":
            inverse_indices, values = pd.factorize(frame.iloc[:, column_index])
            texts = replace_matches([*map(str, values), None]).to_numpy()
            frame.isetitem(column_index, texts[inverse_indices])
    return frame
