"""The columns that rules may name: the features, and the group columns that are no features."""

import numpy as np
import pandas as pd

from modeltradeoff.data.feature import Feature
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.rule import Rule
from modeltradeoff.data.schema import Schema


def infer_group_features(predictions: PredictionSet) -> tuple[Feature, ...]:
    """Return a feature for each group column that the schema does not have."""
    feature_names = {*predictions.schema.names, *predictions.features.columns}
    return tuple(
        Schema.infer(predictions.groups[[name]]).features[0]
        for name in predictions.groups.columns
        if name not in feature_names
    )


def get_source_table(feature: Feature, predictions: PredictionSet) -> pd.DataFrame:
    """Return `predictions.features` if it stores `feature`, and else `predictions.groups`."""
    is_feature = feature.columns[0] in predictions.features.columns
    return predictions.features if is_feature else predictions.groups


def find_covered_rows(rule: Rule, predictions: PredictionSet) -> np.ndarray:
    """Return whether each row meets a rule that may name features and group columns."""
    is_covered = np.ones(len(predictions), dtype=bool)
    for condition in rule.conditions:
        is_covered &= condition.covers(get_source_table(condition.feature, predictions))
    return is_covered
