import numpy as np
import pandas as pd

from modeltradeoff.data.schema import Schema
from modeltradeoff.learners import FeatureEncoder


def test_transform_imputes_median_and_encodes_levels():
    X = pd.DataFrame({"job": ["b", None, "a", "a"], "age": [10, 20, 60, np.nan]})
    encoder = FeatureEncoder().fit(X)
    actual = dict(
        zip(encoder.get_feature_names_out(), encoder.transform(X).T.tolist(), strict=True)
    )
    assert actual == {
        "age": [10, 20, 60, 20],
        "age is missing": [0, 0, 0, 1],
        "job = a": [0, 0, 1, 1],
        "job = b": [1, 0, 0, 0],
        "job = missing": [0, 1, 0, 0],
    }


def test_fit_on_array_uses_schema_columns():
    X = pd.DataFrame({"age": [10.5, 20], "income": [3.5, 4]})
    encoder = FeatureEncoder(Schema.infer(X)).fit(X.to_numpy())
    assert encoder.get_feature_names_out().tolist() == ["age", "income"]
