"""The rows that a meta-model is fitted on and checked on, and the result that they give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from modeltradeoff.analysis.meta_models.result import FittedMetaModel, MetaModel
from modeltradeoff.analysis.meta_models.structure import Structure
from modeltradeoff.analysis.meta_models.target import Target
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import make_unknown_name_error

FOLD_COUNT = 5
MAX_TRAINING_ROWS = 50_000
_TRAINING_FRACTION = 0.7
# Under F1, these weights of the target class are candidates too.
F1_POSITIVE_WEIGHTS = (1, 3, 10)


@dataclass(frozen=True, eq=False)
class MetaModelTask:
    """A target, with training and test rows. `y_train` marks the target among `train`."""

    target: Target
    train: PredictionSet
    test: PredictionSet
    y_train: np.ndarray
    is_sampled: bool

    @classmethod
    def from_data(cls, data: ComparisonData, target: Target) -> Self:
        """Use the models' training rows, or else split their test rows by entity."""
        pair = [target.first, target.second]
        test = data.test.select_models(pair)
        if data.train is None:
            train, test = test.split_rows(_TRAINING_FRACTION, MAX_TRAINING_ROWS)
        else:
            train = data.train.select_models(pair)
        is_sampled = data.train is None or len(train) > MAX_TRAINING_ROWS
        train = train.sample_rows(MAX_TRAINING_ROWS)
        return cls(target, train, test, target.mark_rows(train), is_sampled)

    @property
    def is_learnable(self) -> bool:
        """Whether there are features, and enough independent rows of each class for every fold."""
        entity_ids = self.train.entity_ids
        if entity_ids is None:
            entity_ids = np.arange(len(self.train))
        is_used = True if self.train.sample_weight is None else self.train.sample_weight > 0
        entity_counts = [
            len(np.unique(entity_ids[(self.y_train == label) & is_used])) for label in (False, True)
        ]
        return min(entity_counts) >= FOLD_COUNT and len(self.train.schema) > 0

    def build_constant_model(self) -> FittedMetaModel:
        """Return the meta-model that predicts the majority class for every row."""
        is_majority = 2 * np.count_nonzero(self.y_train) > len(self.y_train)
        return self.build_model(lambda X: np.full(len(X), is_majority), Structure("none"), {})

    def build_model(
        self,
        predict: Callable[[pd.DataFrame], np.ndarray],
        structure: Structure,
        chosen: dict[str, Any],
    ) -> FittedMetaModel:
        """Score `predict` on the test and training rows, and return it with its result."""
        records = []
        for name, predictions in (("test", self.test), ("training", self.train)):
            cells = 2 * self.target.mark_rows(predictions) + predict(predictions.features)
            for cell, count in enumerate(np.bincount(cells, minlength=4)):
                records.append((name, cell >= 2, cell % 2 == 1, count))
        result = MetaModel(
            first=self.target.first,
            second=self.target.second,
            target_kind=self.target.kind,
            joint_classes=self.target.find_joint_classes(self.test),
            exceeds=self.target.exceeds,
            form=structure.form,
            chosen=chosen,
            is_sampled=self.is_sampled,
            confusion=pd.DataFrame(records, columns=["rows", "actual", "predicted", "count"]),
            **{name: self._hide_rare_levels(table) for name, table in structure.tables.items()},
        )
        return FittedMetaModel(result, predict, self.train.schema.columns)

    def _hide_rare_levels(self, table: pd.DataFrame) -> pd.DataFrame:
        if "rule" not in table:
            return table
        rules = [rule.hide_rare_levels(self.train.features) for rule in table["rule"]]
        return table.assign(rule=pd.Series(rules, table.index, dtype=object))


def validate_metric(metric: str) -> None:
    """Raise `InputError` unless a meta-model can be chosen by `metric`."""
    if metric not in ("accuracy", "f1"):
        raise make_unknown_name_error("metric", metric, ["accuracy", "f1"])
