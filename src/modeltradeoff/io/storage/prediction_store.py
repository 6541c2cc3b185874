"""The stored form of a `PredictionSet`: three Parquet files and a JSON description."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.data.decision import deserialize_decision, serialize_decision
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.data.schema import Schema
from modeltradeoff.io.storage.frames import read_frame, write_frame

PARTS = ("test", "train", "out_of_fold")
_ROW_ARRAYS = ("y_true", "sample_weight", "entity_ids")


def write_prediction_set(
    predictions: PredictionSet, directory: Path, part: str, features_part: str
) -> dict[str, Any]:
    """Write the tables of one part, and return its description.

    `features_part` is the part whose features file it uses, which may be an earlier one.
    """
    if features_part == part:
        write_frame(predictions.features, directory / f"{part}_features.parquet")
    write_frame(predictions.groups, directory / f"{part}_groups.parquet")
    columns = {name: getattr(predictions, name) for name in _ROW_ARRAYS}
    models = []
    for model_index, (name, response) in enumerate(predictions.responses.items()):
        columns[f"labels_{model_index}"] = response.reported_labels
        if response.values.ndim == 1:
            columns[f"values_{model_index}"] = response.values
        else:
            for class_index, values in enumerate(response.values.T):
                columns[f"values_{model_index}_{class_index}"] = values
        decision = None if response.decision is None else serialize_decision(response.decision)
        models.append({"name": name, "kind": response.kind, "decision": decision})
    present = {name: values for name, values in columns.items() if values is not None}
    pd.DataFrame(present, copy=False).to_parquet(directory / f"{part}_responses.parquet")
    return {
        "task": predictions.task,
        "classes": predictions.classes,
        "cuts": predictions.cuts,
        "tolerance": predictions.tolerance,
        "target_name": predictions.target_name,
        "features_part": features_part,
        "models": models,
    }


def read_prediction_set(
    directory: Path, part: str, description: dict[str, Any], features: pd.DataFrame, schema: Schema
) -> PredictionSet:
    """Invert `write_prediction_set`."""
    table = pd.read_parquet(directory / f"{part}_responses.parquet")
    if len(table) != len(features):
        raise ValueError(f"{part} has {len(features)} feature rows and {len(table)} response rows")

    def get_array(name: str) -> Any:
        return table[name].to_numpy() if name in table else None

    responses = {}
    for model_index, model in enumerate(description["models"]):
        values = get_array(f"values_{model_index}")
        if values is None:
            class_indices = range(len(description["classes"]))
            values = np.column_stack([table[f"values_{model_index}_{k}"] for k in class_indices])
        decision = None if model["decision"] is None else deserialize_decision(model["decision"])
        labels = get_array(f"labels_{model_index}")
        responses[model["name"]] = Response(model["kind"], values, decision, labels)
    return PredictionSet(
        task=description["task"],
        features=features,
        schema=schema,
        responses=responses,
        classes=tuple(description["classes"]),
        groups=read_frame(directory / f"{part}_groups.parquet"),
        cuts=tuple(description["cuts"]),
        tolerance=description["tolerance"],
        target_name=description["target_name"],
        **{name: get_array(name) for name in _ROW_ARRAYS},
    )
