"""Read JSON Lines, or a JSON array of objects, as text cells."""

import json
from collections.abc import Callable, Iterator
from itertools import batched
from pathlib import Path
from typing import Any

import pyarrow as pa

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import check_size
from modeltradeoff.io.readers.cells import NO_ROWS_MESSAGE, Cells, Header
from modeltradeoff.io.readers.column_builder import ColumnBuilder

JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_BATCH_ROWS = 10_000
# Numbers stay text, so that a key may mix them with NaN or "NA", as a column of a CSV file may.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def read_json_records(path: Path, is_text: Callable[[str], bool]) -> tuple[Header, list[Cells]]:
    """Return the keys of all records, and the cells under each. An absent key is a blank cell."""
    builders: dict[str, ColumnBuilder] = {}
    row_count = 0
    for records in batched(_read_records(path), _BATCH_ROWS, strict=False):
        names = dict.fromkeys(name for record in records for name in record) | builders
        check_size(row_count + len(records), len(names))
        for name in names:
            texts = [_format_value(record.get(name)) for record in records]
            if name not in builders:
                builders[name] = ColumnBuilder(name, is_text(name))
                texts = [""] * row_count + texts
            builders[name].append_chunk(pa.array(texts, pa.string()))
        row_count += len(records)
    if not any(builders):
        raise InputError(NO_ROWS_MESSAGE)
    return Header(list(builders), 0, ()), [builder.build_cells() for builder in builders.values()]


def _read_records(path: Path) -> Iterator[dict[str, Any]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            is_array = file.read(100).lstrip().startswith("[")
            file.seek(0)
            lines = (line for line in file if line.strip())
            records = _DECODER.decode(file.read()) if is_array else map(_DECODER.decode, lines)
            for number, record in enumerate(records, start=1):
                if not isinstance(record, dict):
                    raise InputError(f"record {number:,} must be a JSON object; got {record!r:.40}")
                yield record
    except json.JSONDecodeError as error:
        context = error.doc[max(error.pos - 20, 0) : error.pos + 20].strip()
        raise InputError(
            f"the file is not valid JSON Lines ({error.msg}) at {context!r}"
        ) from error
    except UnicodeError as error:
        raise InputError("JSON must be text in UTF-8; save the file again") from error


def _format_value(value: object) -> str:
    return "" if value is None else str(value)
