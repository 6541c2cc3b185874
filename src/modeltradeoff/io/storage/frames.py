"""Store any DataFrame as a Parquet file that reads back with the same types and labels.

An ordinary table is an ordinary Parquet file. What Parquet cannot hold, such as `Rule` cells or
repeated column labels, is described in the file's metadata.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from modeltradeoff.io.storage.value_codec import decode_value, encode_value

_METADATA_KEY = "modeltradeoff"

type _Layout = dict[str, Any] | None


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """Write `frame`, with its index."""
    columns = [_encode_column(column) for _, column in frame.items()]
    levels = [_encode_column(level) for level in _split_index(frame.index)]
    names = _get_stored_names(frame.columns)
    arrays = {name: values.array for name, (values, _) in zip(names, columns, strict=True)}
    plain = pd.DataFrame(arrays, pd.RangeIndex(len(frame)), copy=False)
    has_range_index = isinstance(frame.index, pd.RangeIndex)
    index = frame.index if has_range_index else _build_index([values for values, _ in levels])
    has_text_names = _are_distinct_strings(frame.index.names)
    plain.index = index.set_names(frame.index.names if has_text_names else [None] * len(levels))
    has_explicit_dtype = frame.columns.dtype == object or frame.columns.empty
    plain.attrs[_METADATA_KEY] = {
        "labels": encode_value(frame.columns.tolist()),
        "labels_dtype": str(frame.columns.dtype) if has_explicit_dtype else None,
        "column_names": encode_value(list(frame.columns.names)),
        "index_names": encode_value(list(frame.index.names)),
        "columns": [layout for _, layout in columns],
        "levels": [layout for _, layout in levels],
        "attrs": encode_value(frame.attrs),
    }
    # Without a column, only a stored index keeps the number of rows.
    plain.to_parquet(path, index=None if has_range_index and columns else True)


def read_frame(path: Path, types: Mapping[str, type] | None = None) -> pd.DataFrame:
    """Read a Parquet file. `types` has the dataclasses that its cells may hold, by name."""
    plain = pd.read_parquet(path)
    metadata = plain.attrs.pop(_METADATA_KEY, None)
    if metadata is None:
        return plain
    types = types or {}
    index = plain.index
    if any(metadata["levels"]):
        levels = [
            _decode_column(level, layout, types)
            for level, layout in zip(_split_index(index), metadata["levels"], strict=True)
        ]
        index = _build_index(levels)
    columns = [
        _decode_column(column.reset_index(drop=True), layout, types)
        for (_, column), layout in zip(plain.items(), metadata["columns"], strict=True)
    ]
    frame = pd.DataFrame(dict(enumerate(columns)), pd.RangeIndex(len(plain)), copy=False)
    frame.index = index.set_names(decode_value(metadata["index_names"], types))
    labels = decode_value(metadata["labels"], types)
    names = decode_value(metadata["column_names"], types)
    if len(names) > 1:
        frame.columns = pd.MultiIndex.from_tuples(labels, names=names)
    else:
        frame.columns = pd.Index(
            labels, metadata["labels_dtype"], name=names[0], tupleize_cols=False
        )
    frame.attrs = decode_value(metadata["attrs"], types)
    return frame


def _are_distinct_strings(labels: Sequence[Any] | pd.Index) -> bool:
    return all(isinstance(label, str) for label in labels) and len(set(labels)) == len(labels)


def _get_stored_names(labels: pd.Index) -> list[str]:
    if _are_distinct_strings(labels):
        return list(labels)
    return [f"column_{index}" for index in range(len(labels))]


def _split_index(index: pd.Index) -> list[pd.Series]:
    # A level that is named by an integer would be taken for that position.
    unnamed = index.set_names([None] * index.nlevels)
    return [pd.Series(unnamed.get_level_values(number)) for number in range(index.nlevels)]


def _build_index(levels: list[pd.Series]) -> pd.Index:
    if len(levels) > 1:
        return pd.MultiIndex.from_arrays(levels)
    return pd.Index(levels[0], dtype=levels[0].dtype, tupleize_cols=False)


def _encode_column(column: pd.Series) -> tuple[pd.Series, _Layout]:
    """Return values that Parquet keeps exactly, and how to restore the column from them."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        categories = column.cat.categories
        layout = {
            "type": "category",
            "categories": encode_value(categories.tolist()),
            "ordered": bool(column.cat.ordered),
        }
        # Parquet restores only categories that are text.
        names = [str(category) for category in categories]
        stored_names = _get_stored_names(pd.Index(names))
        return column.cat.rename_categories(stored_names), layout | {"names": stored_names}
    if column.dtype != object:
        return column, None
    if pd.api.types.infer_dtype(column, skipna=False) == "string":
        return column.astype("str"), {"type": "object"}
    cells = [json.dumps(encode_value(cell)) for cell in column]
    return pd.Series(cells, dtype="str"), {"type": "json"}


def _decode_column(column: pd.Series, layout: _Layout, types: Mapping[str, type]) -> pd.Series:
    if layout is None:
        return column
    if layout["type"] == "category":
        codes = column.astype("category").cat.set_categories(layout["names"]).cat.codes
        categories = decode_value(layout["categories"], types)
        return pd.Series(pd.Categorical.from_codes(codes, categories, layout["ordered"]))
    if layout["type"] == "object":
        return column.astype(object)
    return pd.Series([decode_value(json.loads(cell), types) for cell in column], dtype=object)
