"""One dataset's tuned models side by side: as `ComparisonData`, and as the tables of a run."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.config.jobs import ComparisonSettings, list_near_best_names
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.dataset import Dataset
from modeltradeoff.data.decision import get_band_codes
from modeltradeoff.data.prediction_set import TRUTH, PredictionSet, compute_default_tolerance
from modeltradeoff.io.dataset_store import load_dataset
from modeltradeoff.io.formats import read_json
from modeltradeoff.io.saved_models import SavedModels
from modeltradeoff.metrics.base import Metric
from modeltradeoff.tuning.prediction_table import to_response


@dataclass(frozen=True, eq=False)
class TunedModel:
    """A model that tuning saved. `base_name` is the model whose grid it is a candidate of."""

    name: str
    base_name: str
    directory: Path
    summary: dict[str, Any]

    @property
    def parameters(self) -> str:
        """The chosen parameters, as text."""
        return ", ".join(f"{key}={value}" for key, value in self.summary["chosen"].items())


def find_tuned_models(settings: ComparisonSettings) -> list[TunedModel]:
    """Return each model, followed by those of its near-best candidates that exist."""
    models = []
    for base_name in settings.titles:
        count = settings.near_best_counts.get(base_name, 0)
        for name in [base_name, *list_near_best_names(base_name, count)]:
            path = Path(settings.directory, "models", name, "summary.json")
            if name == base_name or path.is_file():
                models.append(TunedModel(name, base_name, path.parent, read_json(path)))
    return models


def get_analysis_options(settings: ComparisonSettings) -> AnalysisOptions:
    """Return the options that the dataset's analyses take."""
    return AnalysisOptions(
        metric=settings.metric,
        margin=settings.margin,
        rivals=settings.rivals,
        reference=settings.reference,
    )


def assemble_data(settings: ComparisonSettings) -> ComparisonData:
    """Load the test, training and out-of-fold responses, with the dataset's decision rules."""
    dataset = load_dataset(Path(settings.directory, "data"))
    models = find_tuned_models(settings)
    tables = [pd.read_parquet(model.directory / "predictions.parquet") for model in models]

    def build_set(rows: Dataset, row_slice: slice, prefix: str = "") -> PredictionSet:
        responses = {
            model.name: to_response(
                table.iloc[row_slice], model.summary["score_kind"], prefix=prefix, cuts=rows.cuts
            )
            for model, table in zip(models, tables, strict=True)
        }
        return replace(build_empty_set(rows), responses=responses)

    training_rows = dataset.train
    sets = {
        "test": build_set(dataset.test, slice(dataset.n_train, None)),
        "train": build_set(training_rows, slice(dataset.n_train)),
        "out_of_fold": build_set(training_rows, slice(dataset.n_train), "fold_"),
    }
    if dataset.is_regression:
        tolerance = settings.tolerance
        if tolerance is None:
            tolerance = compute_default_tolerance(sets["out_of_fold"].responses)
        sets = {name: replace(rows, tolerance=tolerance) for name, rows in sets.items()}

    pipeline_paths = {model.name: model.directory / "pipeline.joblib" for model in models}
    data = ComparisonData(
        test=sets["test"],
        train=sets["train"],
        out_of_fold=sets["out_of_fold"],
        estimators=SavedModels(pipeline_paths, sets["test"], trusted=True),
        interpretable=frozenset(m.name for m in models if m.base_name in settings.interpretable),
        titles={model.name: _get_title(model, settings) for model in models},
        roles=dataset.roles,
        notes=dataset.notes,
    )
    thresholds = settings.thresholds
    if isinstance(thresholds, dict):
        thresholds = {m.name: thresholds[m.base_name] for m in models if m.base_name in thresholds}
    return data.apply_thresholds(thresholds, settings.selection_rate)


def build_empty_set(rows: Dataset) -> PredictionSet:
    """Return the rows as a prediction set that has no model yet."""
    return PredictionSet(
        task=rows.task,
        features=rows.features,
        schema=rows.schema,
        responses={},
        classes=get_band_codes(rows.cuts) if rows.is_regression else rows.classes,
        y_true=rows.target.astype(float if rows.is_regression else np.int8),
        sample_weight=rows.sample_weight,
        entity_ids=rows.entity_ids,
        groups=rows.groups,
        cuts=rows.cuts,
        target_name=rows.target_name,
    )


def _get_title(model: TunedModel, settings: ComparisonSettings) -> str:
    title = settings.titles[model.base_name]
    return title if model.name == model.base_name else f"{title} ({model.parameters})"


def build_score_table(
    data: ComparisonData, models: Iterable[TunedModel], metric: Metric
) -> pd.DataFrame:
    """Return a row per model: its scores by `metric`, and its chosen parameters.

    `cv_mean` is the tuning folds' mean. If the model was tuned by another metric, which
    `tuning_metric` names, it is the score of the out-of-fold predictions, and has no `cv_std`.
    """
    records = []
    for model in models:
        summary = model.summary
        is_same_metric = summary["metric"] == metric.name
        out_of_fold_score = _compute_score(data.selection_set, model.name, metric)
        records.append(
            {
                "model": model.name,
                "cv_mean": summary["cv_mean"] if is_same_metric else out_of_fold_score,
                "cv_std": summary["cv_std"] if is_same_metric else np.nan,
                "test_score": _compute_score(data.test, model.name, metric),
                "parameters": model.parameters,
                "metric": metric.name,
                "cv_precision": summary.get("cv_precision"),
                "cv_recall": summary.get("cv_recall"),
                "proved_optimal": summary.get("proved_optimal"),
                "tuning_metric": summary["metric"],
            }
        )
    return pd.DataFrame(records).set_index("model")


def _compute_score(predictions: PredictionSet, model: str, metric: Metric) -> float:
    y_pred = metric.get_y_pred(predictions[model])
    return metric.compute_value(predictions.require_y_true(), y_pred, predictions.sample_weight)


def build_wide_table(predictions: PredictionSet, *, class_indices: bool = False) -> pd.DataFrame:
    """Return the features, any entity ids and weights, `Y`, and a column per model.

    That is the layout of the authors' files, which hold `class_indices` and not names. A feature
    that is named like a later column gets " (feature)" after its name.
    """
    columns = {
        name: values
        for name, values in [
            ("entity_id", predictions.entity_ids),
            ("sample_weight", predictions.sample_weight),
        ]
        if values is not None
    }
    if predictions.is_regression:
        columns[TRUTH] = predictions.require_y_true()
        columns |= {model: predictions[model].values for model in predictions.models}
    else:
        classes = np.array(predictions.classes)
        for name, labels in predictions.get_labels_with_truth().items():
            columns[name] = labels.to_numpy() if class_indices else classes[labels]
    features = _rename_clashing_columns(predictions.features, columns, "feature")
    return pd.concat([features, pd.DataFrame(columns, features.index)], axis=1)


def build_group_table(predictions: PredictionSet) -> pd.DataFrame:
    """Return each row's number in the data, and its group columns."""
    return _rename_clashing_columns(predictions.groups, ["row"], "group").rename_axis("row")


def _rename_clashing_columns(
    table: pd.DataFrame, reserved_names: Collection[str], role: str
) -> pd.DataFrame:
    reserved = {name.casefold() for name in reserved_names}
    new_names = {}
    for name in table.columns:
        if name.casefold() in reserved:
            new_names[name] = name
            while new_names[name] in table.columns:
                new_names[name] += f" ({role})"
    return table.rename(columns=new_names)
