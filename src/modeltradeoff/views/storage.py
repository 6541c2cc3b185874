"""The stored form of a view: `view.json` and Parquet tables, which can be drawn again later."""

import re
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from modeltradeoff.data.rule import Rule
from modeltradeoff.errors import InputError
from modeltradeoff.io.formats import read_json, write_json
from modeltradeoff.plots.combination import Subplot
from modeltradeoff.plots.rendering import PlotFunction
from modeltradeoff.views.view import View

# A stored view can name only a plot function, so loading one runs no other code.
_PLOT_FUNCTION_NAME = re.compile(r"modeltradeoff\.plots\.[a-z_]+:plot_[a-z_]+")
_MANIFEST = "view.json"


def save_view(view: View, directory: str | Path) -> None:
    """Write `view` to `directory`. Rules in its table are stored as their text."""
    tables: list[pd.DataFrame] = []
    content = _encode_subplot(Subplot(view.title, view.table, view.plot_function), tables)
    Path(directory).mkdir(parents=True, exist_ok=True)
    for index, table in enumerate(tables):
        _convert_rules_to_text(table).to_parquet(_get_table_path(directory, index))
    write_json({**content, "notes": view.notes}, Path(directory, _MANIFEST))


def load_view(directory: str | Path) -> View:
    """Read the view that `save_view` wrote to `directory`."""
    content = read_json(Path(directory, _MANIFEST))
    subplot = _decode_subplot(content, directory)
    return View(subplot.title, subplot.table, subplot.plot_function, tuple(content["notes"]))


def _get_table_path(directory: str | Path, index: int) -> Path:
    return Path(directory, f"table_{index:d}.parquet")


def _convert_rules_to_text(table: pd.DataFrame) -> pd.DataFrame:
    table = table.copy()
    for name in table.columns[table.dtypes == "object"]:
        table[name] = table[name].map(lambda cell: str(cell) if isinstance(cell, Rule) else cell)
    return table


def _validate_function_name(name: str) -> str:
    if not _PLOT_FUNCTION_NAME.fullmatch(name):
        raise InputError(f"plot_function must be a function of modeltradeoff.plots; got {name!r}")
    return name


def _encode_subplot(subplot: Subplot, tables: list[pd.DataFrame]) -> dict[str, Any]:
    bound = partial(subplot.plot_function)
    return {
        "title": subplot.title,
        "table": _encode_value(subplot.table, tables),
        "function": _validate_function_name(f"{bound.func.__module__}:{bound.func.__name__}"),
        "options": {name: _encode_value(value, tables) for name, value in bound.keywords.items()},
    }


def _encode_value(value: Any, tables: list[pd.DataFrame]) -> dict[str, Any]:
    """Return a value under a key that names its type. Tables are appended to `tables`."""
    if isinstance(value, pd.DataFrame):
        tables.append(value)
        return {"table": len(tables) - 1}
    if isinstance(value, list) and value and isinstance(value[0], Subplot):
        return {"subplots": [_encode_subplot(subplot, tables) for subplot in value]}
    return {"json": sorted(value) if isinstance(value, set | frozenset) else value}


def _decode_subplot(content: dict[str, Any], directory: str | Path) -> Subplot:
    options = {name: _decode_value(item, directory) for name, item in content["options"].items()}
    function = resolve_name(_validate_function_name(content["function"]))
    plot_function: PlotFunction = partial(function, **options)
    return Subplot(content["title"], _decode_value(content["table"], directory), plot_function)


def _decode_value(content: dict[str, Any], directory: str | Path) -> Any:
    if "table" in content:
        return pd.read_parquet(_get_table_path(directory, content["table"]))
    if "subplots" in content:
        return [_decode_subplot(item, directory) for item in content["subplots"]]
    return content["json"]
