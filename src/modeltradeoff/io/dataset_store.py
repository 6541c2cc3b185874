"""The stored form of a prepared dataset."""

from pathlib import Path

import pandas as pd

from modeltradeoff.data.dataset import Dataset
from modeltradeoff.data.prediction_set import TRUTH
from modeltradeoff.data.schema import Schema
from modeltradeoff.io.formats import explain_damaged_files, read_json, write_json
from modeltradeoff.io.storage.frames import read_frame, write_frame


def save_dataset(dataset: Dataset, directory: str | Path) -> None:
    """Write the features, groups and target as Parquet, and the rest to `schema.json`."""
    directory = Path(directory)
    directory.mkdir(parents=True, exist_ok=True)
    write_frame(dataset.features, directory / "features.parquet")
    write_frame(dataset.groups, directory / "groups.parquet")
    columns = {
        TRUTH: dataset.target,
        "sample_weight": dataset.sample_weight,
        "entity_ids": dataset.entity_ids,
    }
    present = {name: values for name, values in columns.items() if values is not None}
    pd.DataFrame(present).to_parquet(directory / "target.parquet")
    stored = {
        "task": dataset.task,
        "target_name": dataset.target_name,
        "classes": dataset.classes,
        "cuts": dataset.cuts,
        "n_train": dataset.n_train,
        "notes": dataset.notes,
        "roles": dataset.roles.to_dict("list"),
        "schema": dataset.schema.to_dict(),
    }
    write_json(stored, directory / "schema.json")


def load_dataset(directory: str | Path) -> Dataset:
    """Read a dataset in stored format 1 or 2."""
    directory = Path(directory)
    with explain_damaged_files(directory):
        stored = read_json(directory / "schema.json")
        table = pd.read_parquet(directory / "target.parquet")
        arrays = {name: column.to_numpy() for name, column in table.items()}
        # Format 1 has no task: a regression is a dataset with cuts.
        task = stored.get("task", "regression" if stored["cuts"] else "classification")
        return Dataset(
            features=read_frame(directory / "features.parquet"),
            target=arrays[TRUTH],
            schema=Schema.from_dict(stored["schema"]),
            groups=read_frame(directory / "groups.parquet"),
            classes=() if task == "regression" else tuple(stored["classes"]),
            cuts=tuple(stored["cuts"]),
            n_train=stored["n_train"],
            notes=tuple(stored["notes"]),
            task=task,
            sample_weight=arrays.get("sample_weight"),
            entity_ids=arrays.get("entity_ids"),
            target_name=stored.get("target_name", TRUTH),
            roles=pd.DataFrame(stored.get("roles", {})),
        )
