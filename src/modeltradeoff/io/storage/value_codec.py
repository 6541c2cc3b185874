"""Convert values to JSON and back, keeping their types.

Anything that JSON lacks becomes an object with one key, which names the type. Decoding builds only
the types that are listed here or that the caller passes, so a file cannot cause an import.
"""

import dataclasses
import datetime
import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.data.rule import Rule
from modeltradeoff.errors import InputError

_COLLECTIONS: dict[str, type] = {"tuple": tuple, "frozenset": frozenset, "set": set}


def encode_value(value: Any, encode_other: Callable[[Any], Any] | None = None) -> Any:
    """Return the JSON form of `value`. `encode_other(value)` handles any other type."""

    def encode_items(items: Iterable[Any]) -> list[Any]:
        return [encode_value(item, encode_other) for item in items]

    if isinstance(value, np.number | np.bool_ | np.str_):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if value is pd.NA or value is pd.NaT:
        return {"missing": str(value)}
    if isinstance(value, Rule):
        return {"rule": encode_value(value.to_dict())}
    if isinstance(value, list):
        return encode_items(value)
    if isinstance(value, tuple):
        return {"tuple": encode_items(value)}
    if isinstance(value, frozenset | set):
        return {type(value).__name__: sorted(encode_items(value), key=repr)}
    if isinstance(value, Mapping):
        return {"dict": [encode_items(item) for item in value.items()]}
    if isinstance(value, pd.Interval):
        return {"interval": encode_items((value.left, value.right, value.closed))}
    if isinstance(value, datetime.datetime | np.datetime64):
        return {"timestamp": pd.Timestamp(value).isoformat()}
    if isinstance(value, datetime.date):
        return {"date": value.isoformat()}
    if isinstance(value, datetime.timedelta):
        return {"timedelta": pd.Timedelta(value).isoformat()}
    if isinstance(value, pd.Period):
        return {"period": [str(value), value.freqstr]}
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = {
            field.name: encode_value(getattr(value, field.name), encode_other)
            for field in dataclasses.fields(value)
            if field.init
        }
        return {"dataclass": {"name": type(value).__qualname__, "fields": fields}}
    if encode_other is None:
        raise TypeError(f"a value of type {type(value).__name__} has no stored form")
    return encode_other(value)


def decode_value(
    stored: Any, types: Mapping[str, type], decode_other: Callable[[str, Any], Any] | None = None
) -> Any:
    """Invert `encode_value`.

    `types` has the dataclasses that may be built, by name. `decode_other(tag, content)` inverts
    `encode_other`.
    """

    def decode_items(items: Iterable[Any]) -> list[Any]:
        return [decode_value(item, types, decode_other) for item in items]

    if isinstance(stored, list):
        return decode_items(stored)
    if not isinstance(stored, dict):
        return stored
    [(tag, content)] = stored.items()
    match tag:
        case "float":
            return float(content)
        case "missing":
            return pd.NaT if content == "NaT" else pd.NA
        case "rule":
            return Rule.from_dict(decode_value(content, {}))
        case "tuple" | "frozenset" | "set":
            return _COLLECTIONS[tag](decode_items(content))
        case "dict":
            return dict(decode_items(content))
        case "interval":
            return pd.Interval(*decode_items(content))
        case "timestamp":
            return pd.Timestamp(content)
        case "date":
            return datetime.date.fromisoformat(content)
        case "timedelta":
            return pd.Timedelta(content)
        case "period":
            return pd.Period(*content)
        case "dataclass":
            if content["name"] not in types:
                raise InputError(f"a stored result has the unknown type {content['name']!r}")
            fields = content["fields"]
            values = decode_items(fields.values())
            return types[content["name"]](**dict(zip(fields, values, strict=True)))
    if decode_other is None:
        raise InputError(f"a stored value has the unknown type {tag!r}")
    return decode_other(tag, content)
