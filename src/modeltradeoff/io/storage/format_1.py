"""Read studies in stored format 1, which has labels and one score per model."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.data.decision import Bins
from modeltradeoff.data.prediction_set import TRUTH, PredictionSet, compute_default_tolerance
from modeltradeoff.data.response import Response, ResponseKind
from modeltradeoff.data.schema import Schema
from modeltradeoff.io.responses.raw_predictions import infer_score_kind
from modeltradeoff.io.storage.prediction_store import PARTS


def read_format_1_parts(directory: Path, stored: dict[str, Any]) -> dict[str, PredictionSet]:
    """Return the prediction sets in `directory`, whose `study.json` holds `stored`."""
    schema = Schema.from_dict(stored["schema"])
    cuts = tuple(stored["cuts"])
    scores = {
        part: pd.read_parquet(directory / f"{part}_scores.parquet")
        for part in PARTS
        if part in stored["parts"]
    }
    # A model's scores are of one kind in every part, so all parts decide which.
    kinds = {
        model: infer_score_kind(np.concatenate([t[model] for t in scores.values() if model in t]))
        for table in scores.values()
        for model in table
    }
    parts = {}
    for part, part_scores in scores.items():
        labels = pd.read_parquet(directory / f"{part}_labels.parquet")
        targets = pd.read_parquet(directory / f"{part}_truth.parquet")
        y_true = targets.get("target" if cuts else TRUTH)
        responses = {
            model: Response("value", part_scores[model].to_numpy(float), Bins(cuts))
            if cuts
            else _build_response(labels[model], part_scores.get(model), kinds.get(model), stored)
            for model in labels
        }
        parts[part] = PredictionSet(
            task="regression" if cuts else "classification",
            features=pd.read_parquet(directory / f"{part}_features.parquet"),
            schema=schema,
            responses=responses,
            classes=tuple(stored["classes"]),
            y_true=None if y_true is None else y_true.to_numpy(),
            groups=pd.read_parquet(directory / f"{part}_groups.parquet"),
            cuts=cuts,
        )
    if not cuts:
        return parts
    tolerance = compute_default_tolerance(parts["test"].responses)
    return {part: replace(predictions, tolerance=tolerance) for part, predictions in parts.items()}


def get_format_1_options(stored: dict[str, Any]) -> dict[str, Any]:
    """Return the stored options, with the only metric that format 1 judged by."""
    return {"metric": "mse" if stored["cuts"] else "accuracy", **stored.get("options", {})}


def _build_response(
    labels: pd.Series, scores: pd.Series | None, kind: ResponseKind | None, stored: dict[str, Any]
) -> Response:
    class_indices = labels.to_numpy(np.int8)
    if scores is None or kind is None or scores.hasnans or len(stored["classes"]) != 2:
        return Response("label", class_indices)
    return Response(kind, scores.to_numpy(float), reported_labels=class_indices)
