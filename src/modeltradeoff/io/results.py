"""Store results as JSON, with a Parquet file for each table or array."""

import itertools
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.io.formats import explain_damaged_files, read_json, write_json
from modeltradeoff.io.storage.frames import read_frame, write_frame
from modeltradeoff.io.storage.value_codec import decode_value, encode_value

RESULTS_NAME = "results.json"


def save_results(results: Mapping[Any, Any], directory: str | Path) -> None:
    """Write `results.json` and its tables.

    Keys and values are made of scalars, collections, arrays, pandas objects, rules and frozen
    dataclasses. Any other type raises `TypeError`.
    """
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    table_numbers = itertools.count()

    def write_numbered_table(frame: pd.DataFrame) -> int:
        number = next(table_numbers)
        write_frame(frame, _get_table_path(directory, number))
        return number

    def encode_table(value: Any) -> dict[str, Any]:
        if isinstance(value, pd.DataFrame):
            return {"frame": write_numbered_table(value)}
        if isinstance(value, pd.Series):
            return {"series": write_numbered_table(value.to_frame(value.name))}
        if isinstance(value, pd.Index):
            return {"index": write_numbered_table(pd.DataFrame(index=value))}
        if isinstance(value, pd.Categorical):
            return {"categorical": write_numbered_table(pd.DataFrame({"values": value}))}
        if isinstance(value, np.ndarray):
            values = pd.Series(value.ravel(), dtype=object if value.dtype.kind in "OU" else None)
            number = write_numbered_table(values.to_frame("values"))
            return {"array": {"table": number, "shape": value.shape, "dtype": value.dtype.str}}
        raise TypeError(f"a result of type {type(value).__name__} has no stored form")

    write_json({"results": encode_value(results, encode_table)}, directory / RESULTS_NAME)


def load_results(directory: str | Path, types: Iterable[type] = ()) -> dict[Any, Any]:
    """Read what `save_results` wrote. `types` are all the dataclasses that may be built."""
    directory = Path(directory)
    types_by_name: dict[str, type] = {}
    for result_type in types:
        if types_by_name.setdefault(result_type.__qualname__, result_type) is not result_type:
            raise ValueError(
                f"types must have distinct names; got {result_type.__qualname__} twice"
            )

    def decode_table(tag: str, content: Any) -> Any:
        number = content["table"] if tag == "array" else content
        frame = read_frame(_get_table_path(directory, number), types_by_name)
        match tag:
            case "frame":
                return frame
            case "series":
                return frame.iloc[:, 0].rename(frame.columns[0])
            case "index":
                return frame.index
            case "categorical":
                return frame["values"].array
            case "array":
                return np.array(frame["values"], content["dtype"]).reshape(content["shape"])
        raise InputError(f"a stored result has the unknown type {tag!r}")

    path = directory / RESULTS_NAME
    with explain_damaged_files(path):
        return decode_value(read_json(path)["results"], types_by_name, decode_table)


def _get_table_path(directory: Path, number: int) -> Path:
    # A number cannot name a path outside the directory.
    return directory / f"table_{int(number)}.parquet"
