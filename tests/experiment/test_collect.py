import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from modeltradeoff.experiment.collect import (
    assemble_data,
    build_group_table,
    build_score_table,
    build_wide_table,
    find_tuned_models,
)
from modeltradeoff.metrics.registry import get_metric


def read_predictions(settings, model):
    return pd.read_parquet(Path(settings.directory, "models", model, "predictions.parquet"))


def test_assemble_data_takes_each_set_from_its_own_rows_and_columns(settings, loans):
    data = assemble_data(settings)
    table = read_predictions(settings, "B")
    np.testing.assert_array_equal(data.test["B"].values, table["score"][2400:])
    np.testing.assert_array_equal(data.train["B"].values, table["score"][:2400])
    np.testing.assert_array_equal(data.out_of_fold["B"].values, table["fold_score"][:2400])
    np.testing.assert_array_equal(data.test.y_true, loans["Y"][data.test.features.index])
    assert data.titles == settings.titles
    assert data.interpretable == {"C"}


def test_assemble_data_applies_threshold_to_named_model_only(settings):
    data = assemble_data(settings.model_copy(update={"thresholds": {"A": 0.9}}))
    np.testing.assert_array_equal(data.test["A"].labels, data.test["A"].values >= 0.9)
    np.testing.assert_array_equal(data.test["C"].labels, data.test["C"].values >= 0.5)


def test_assemble_data_sets_selection_rate_out_of_fold(settings):
    data = assemble_data(settings.model_copy(update={"selection_rate": 0.2}))
    assert data.out_of_fold["A"].labels.mean() == pytest.approx(0.2, abs=0.001)


def test_assemble_data_adds_existing_near_best_candidates(settings, tmp_path, save_model):
    directory = shutil.copytree(settings.directory, tmp_path / "loans")
    save_model(directory / "models/C.2", np.full(3000, 0.7), 2400, chosen={"depth": 3})
    (directory / "models/C.3").mkdir()
    changes = {"directory": str(directory), "near_best_counts": {"C": 2}, "thresholds": {"C": 0.8}}
    data = assemble_data(settings.model_copy(update=changes))
    assert data.test.models == ["A", "B", "C", "C.2"]
    assert data.titles["C.2"] == "Model C (depth=3)"
    assert data.interpretable == {"C", "C.2"}
    assert not data.test["C.2"].labels.any()


def test_build_score_table_keeps_tuning_scores_of_the_same_metric(settings):
    data = assemble_data(settings)
    actual = build_score_table(data, find_tuned_models(settings), get_metric("accuracy", 2))
    assert actual["cv_mean"].tolist() == [0.86, 0.80, 0.855]
    expected = accuracy_score(data.test.y_true, data.test["B"].labels)
    assert actual.loc["B", "test_score"] == pytest.approx(expected)


def test_build_score_table_does_not_mix_metrics(settings):
    data = assemble_data(settings)
    actual = build_score_table(data, find_tuned_models(settings), get_metric("roc_auc", 2)).loc["B"]
    for column, rows in (("cv_mean", data.out_of_fold), ("test_score", data.test)):
        assert actual[column] == pytest.approx(roc_auc_score(rows.y_true, rows["B"].values))
    assert (actual["metric"], actual["tuning_metric"]) == ("roc_auc", "accuracy")
    assert np.isnan(actual["cv_std"])


def test_build_wide_table_renames_features_named_like_models(make_predictions):
    X = {"LR": [1, 2], "LR (feature)": [3, 4], "Y": [5, 6], "age": [7, 8]}
    predictions = make_predictions({"LR": [1, 0]}, [0, 1], X=X)
    actual = build_wide_table(replace(predictions, entity_ids=np.array([0, 0])))
    assert actual.to_dict("list") == {
        "LR (feature) (feature)": [1, 2],
        "LR (feature)": [3, 4],
        "Y (feature)": [5, 6],
        "age": [7, 8],
        "entity_id": [0, 0],
        "Y": ["no", "yes"],
        "LR": ["yes", "no"],
    }
    assert build_wide_table(predictions, class_indices=True)["LR"].tolist() == [1, 0]


def test_build_group_table_renames_group_named_row(make_predictions):
    predictions = make_predictions({"A": [1, 0]}, groups={"row": ["front", "back"]})
    assert list(build_group_table(predictions).reset_index()) == ["row", "row (group)"]
