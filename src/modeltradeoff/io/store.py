"""Save and load a study: the predictions, options and results in `<directory>/study/`.

The tables are in a subdirectory that is named after their content, and `study.json` names it.
Replacing that one file therefore switches from the whole old study to the whole new one.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.schema import Schema
from modeltradeoff.errors import InputError
from modeltradeoff.io.formats import (
    FORMAT_VERSION,
    explain_damaged_files,
    read_versioned_json,
    write_json,
)
from modeltradeoff.io.outputs import OutputDirectory
from modeltradeoff.io.results import load_results, save_results
from modeltradeoff.io.saved_models import attach_saved_models
from modeltradeoff.io.storage.format_1 import get_format_1_options, read_format_1_parts
from modeltradeoff.io.storage.frames import read_frame
from modeltradeoff.io.storage.manifest import compute_file_hash
from modeltradeoff.io.storage.prediction_store import (
    PARTS,
    read_prediction_set,
    write_prediction_set,
)

_STUDY_DIRECTORY = "study"
_STUDY_NAME = "study.json"
_TABLES_DIRECTORY = re.compile(r"tables-[0-9a-f]{16}")


def check_study_output(directory: str | Path) -> None:
    """Raise `InputError` if `save_study` would refuse to write to `directory`."""
    _open_output(directory).check_names()


def save_study(
    data: ComparisonData,
    directory: str | Path,
    options: Mapping[str, Any] | None = None,
    results: Mapping[Any, Any] | None = None,
) -> None:
    """Write everything but the fitted models to `<directory>/study/`, whole or not at all.

    Parameters
    ----------
    data : ComparisonData
        The predictions.
    directory : str or Path
        The parent of `study/`.
    options : mapping, optional
        The analysis options, as values that JSON can hold.
    results : mapping, optional
        The results, as `save_results` takes them.
    """
    with _open_output(directory).stage_files() as staging:
        tables = staging / "tables"
        tables.mkdir()
        parts = _write_parts(data, tables)
        save_results(results or {}, tables / "results")
        tables = tables.rename(staging / f"tables-{_hash_directory(tables)[:16]}")
        stored = {
            "tables": tables.name,
            "options": options or {},
            "parts": parts,
            "interpretable": sorted(data.interpretable),
            "titles": data.titles,
            "roles": data.roles.to_dict("list"),
            "notes": data.notes,
            "constraints": data.constraints,
            "input_hashes": data.input_hashes,
            "schema": data.test.schema.to_dict(),
        }
        write_json(stored, staging / _STUDY_NAME)


def load_study(
    directory: str | Path, *, models: bool | Literal["signed"] = False
) -> ComparisonData:
    """Read the study in `<directory>/study/`, in stored format 1 or 2.

    Parameters
    ----------
    directory : str or Path
        The parent of `study/`.
    models : bool or "signed"
        Which pipelines to load from `<directory>/models/`: none, those that this user's own runs
        signed or, with True, all. They are pickles, which can run code.
    """
    if not isinstance(models, bool) and models != "signed":
        raise InputError(f"models must be True, False or 'signed'; got {models!r}")
    stored = _read_description(directory)
    study_directory = Path(directory, _STUDY_DIRECTORY)
    is_current_format = stored["format_version"] == FORMAT_VERSION
    with explain_damaged_files(study_directory):
        read_parts = _read_parts if is_current_format else read_format_1_parts
        parts = read_parts(study_directory, stored)
        data = ComparisonData(
            test=parts["test"],
            train=parts.get("train"),
            out_of_fold=parts.get("out_of_fold"),
            interpretable=frozenset(stored["interpretable"]),
            titles=stored.get("titles", {}),
            roles=pd.DataFrame(stored["roles"]),
            notes=tuple(stored["notes"]),
            constraints=stored["constraints"],
            input_hashes=stored.get("input_hashes", {}),
        )
    if not models:
        return data
    return attach_saved_models(
        data, Path(directory, "models"), trusted=models is True, is_current_format=is_current_format
    )


def load_options(directory: str | Path) -> dict[str, Any]:
    """Return the analysis options of the study in `<directory>/study/`."""
    stored = _read_description(directory)
    with explain_damaged_files(Path(directory, _STUDY_DIRECTORY)):
        return get_format_1_options(stored) if stored["format_version"] == 1 else stored["options"]


def load_study_results(directory: str | Path, types: Iterable[type] = ()) -> dict[Any, Any]:
    """Return the results of the study in `<directory>/study/`. `types` is `load_results`'s."""
    stored = _read_description(directory)
    if stored["format_version"] == 1:
        return {}
    tables = _get_tables_directory(Path(directory, _STUDY_DIRECTORY), stored)
    return load_results(tables / "results", types)


def _open_output(directory: str | Path) -> OutputDirectory:
    return OutputDirectory(Path(directory, _STUDY_DIRECTORY), _STUDY_NAME)


def _hash_directory(directory: Path) -> str:
    lines = [
        f"{path.relative_to(directory).as_posix()} {compute_file_hash(path)}\n"
        for path in sorted(directory.rglob("*"))
        if path.is_file()
    ]
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def _read_description(directory: str | Path) -> dict[str, Any]:
    path = Path(directory, _STUDY_DIRECTORY, _STUDY_NAME)
    if not path.is_file():
        raise InputError(
            f"{directory} holds no finished comparison; run `snakemake {directory}/report.html` "
            f"or `modeltradeoff compare FILE --out {directory}`"
        )
    return read_versioned_json(path)


def _get_tables_directory(study_directory: Path, stored: dict[str, Any]) -> Path:
    name = stored.get("tables")
    if not _TABLES_DIRECTORY.fullmatch(str(name)):
        raise InputError(f"{study_directory / _STUDY_NAME} is damaged: tables is {name!r}")
    return study_directory / str(name)


def _write_parts(data: ComparisonData, tables: Path) -> dict[str, Any]:
    descriptions = {}
    for part in PARTS:
        predictions = getattr(data, part)
        if predictions is None:
            continue
        # Out-of-fold predictions are usually for the training rows, which are stored once.
        is_training_rows = data.train is not None and predictions.features is data.train.features
        features_part = "train" if is_training_rows and part != "test" else part
        descriptions[part] = write_prediction_set(predictions, tables, part, features_part)
    return descriptions


def _read_parts(study_directory: Path, stored: dict[str, Any]) -> dict[str, PredictionSet]:
    tables = _get_tables_directory(study_directory, stored)
    schema = Schema.from_dict(stored["schema"])
    parts: dict[str, PredictionSet] = {}
    for part in PARTS:
        description = stored["parts"].get(part)
        if description is None:
            continue
        if description["features_part"] == part:
            features = read_frame(tables / f"{part}_features.parquet")
        else:
            features = parts[description["features_part"]].features
        parts[part] = read_prediction_set(tables, part, description, features, schema)
    return parts
