import errno
import itertools
import os
import shutil
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from modeltradeoff.errors import InputError
from modeltradeoff.io import signing
from modeltradeoff.io.from_arrays import build_comparison_data
from modeltradeoff.io.store import (
    check_study_output,
    load_options,
    load_study,
    load_study_results,
    save_study,
)

FORMAT_1 = Path(__file__).with_name("format_v1")


def build_data(loans, task="binary"):
    loans = loans.head(60)
    X = loans[["age", "housing"]].assign(
        band=pd.cut(loans.income, 3),
        wait=pd.to_timedelta(loans.age, "D"),
        code=(loans.age % 3).astype("category"),
    )
    X.index = pd.MultiIndex.from_arrays([loans.index // 2, loans.housing])
    income = loans.income.to_numpy()
    options = {"groups": np.resize(np.array([1, "x", None]), 60), "interpretable": "A"}
    options |= {"sample_weight": income, "entity_id": np.arange(60) // 2}
    if task == "regression":
        return build_comparison_data(X, {"A": income + 1, "B": income / 2}, income, **options)
    if task == "multiclass":
        matrix = np.random.default_rng(0).dirichlet(np.ones(3), 60)
        return build_comparison_data(X, {"A": matrix, "B": matrix.argmin(axis=1)}, **options)
    predictions = {"A": income / 100, "B": income * 10, "C": loans.C.array, "D": loans.A.array}
    options |= {"scores": {"D": income - 45}, "threshold": {"A": 0.4, "B": 620}}
    return build_comparison_data(X, predictions, loans.Y.to_numpy(), **options)


def assert_sets_equal(actual, expected):
    for name in ("task", "schema", "classes", "cuts", "tolerance", "target_name", "models"):
        assert getattr(actual, name) == getattr(expected, name)
    for name in ("features", "groups", "labels"):
        pd.testing.assert_frame_equal(getattr(actual, name), getattr(expected, name))
    for name in ("y_true", "sample_weight", "entity_ids"):
        np.testing.assert_array_equal(getattr(actual, name), getattr(expected, name), strict=True)
    for name, response in expected.responses.items():
        assert (actual[name].kind, actual[name].decision) == (response.kind, response.decision)
        np.testing.assert_array_equal(actual[name].values, response.values, strict=True)


def list_files(directory):
    paths = directory.rglob("*")
    return sorted(path.relative_to(directory) for path in paths if path.suffix != ".lock")


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression"])
def test_study_reads_back_whole(loans, tmp_path, task):
    data = build_data(loans, task)
    train = data.test.take_rows(np.arange(20))
    data = replace(data, train=train, out_of_fold=train.select_models(["B", "A"]))
    data = replace(data, titles={"A": "a"}, constraints={"up": ["age"]}, input_hashes={"f": "0"})
    save_study(data, tmp_path, {"margin": 0.2}, {("rules", "A"): (1, 2)})
    actual = load_study(tmp_path)
    for part in ("test", "train", "out_of_fold"):
        assert_sets_equal(getattr(actual, part), getattr(data, part))
    for name in ("interpretable", "titles", "notes", "constraints", "input_hashes"):
        assert getattr(actual, name) == getattr(data, name)
    pd.testing.assert_frame_equal(actual.roles, data.roles)
    assert load_options(tmp_path) == {"margin": 0.2}
    assert load_study_results(tmp_path) == {("rules", "A"): (1, 2)}


def test_save_killed_at_any_step_leaves_one_whole_study(loans, tmp_path, monkeypatch):
    studies = {task: build_data(loans, task) for task in ("binary", "regression")}
    directory = tmp_path / "live"
    save_study(studies["binary"], directory, {"task": "binary"})
    snapshots = []

    def wrap_operation(operation):
        def copy_and_run(path, *args):
            snapshots.append(shutil.copytree(directory, tmp_path / str(len(snapshots))))
            return operation(path, *args)

        return copy_and_run

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", wrap_operation(Path.replace))
        patch.setattr(Path, "unlink", wrap_operation(Path.unlink))
        save_study(studies["regression"], directory, {"task": "regression"})
    tasks = [load_options(snapshot)["task"] for snapshot in snapshots]
    assert [task for task, _ in itertools.groupby(tasks)] == ["binary", "regression"]
    for snapshot, task in zip(snapshots, tasks, strict=True):
        assert_sets_equal(load_study(snapshot).test, studies[task].test)
        for staging in snapshot.glob("study/.modeltradeoff-staging-*"):
            os.utime(staging, (0, 0))
        save_study(studies["regression"], snapshot, {"task": "regression"})
        assert list_files(snapshot) == list_files(directory)


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "disk full")])
def test_save_that_fails_while_writing_keeps_old_study(loans, tmp_path, monkeypatch, error):
    data = build_data(loans)
    save_study(data, tmp_path)
    expected_files = list_files(tmp_path)

    def raise_error(*args, **kwargs):
        raise error

    with monkeypatch.context() as patch, pytest.raises(type(error)):
        patch.setattr(Path, "write_text", raise_error)
        save_study(build_data(loans, "regression"), tmp_path)
    assert_sets_equal(load_study(tmp_path).test, data.test)
    assert list_files(tmp_path) == expected_files


def test_users_study_file_raises(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "study.json").write_text('{"title": "mine"}')
    with pytest.raises(InputError, match="would be overwritten"):
        check_study_output(tmp_path)


def test_missing_or_damaged_study_raises(loans, tmp_path):
    with pytest.raises(InputError, match="no finished comparison"):
        load_study(tmp_path)
    save_study(build_data(loans), tmp_path)
    next(tmp_path.rglob("test_responses.parquet")).write_bytes(b"PAR1")
    with pytest.raises(InputError, match="incomplete or damaged"):
        load_study(tmp_path)


def test_format_1_classification_opens_whole():
    data = load_study(FORMAT_1 / "classification")
    probability = np.arange(40) % 10 / 10 + 0.05
    assert [response.kind for response in data.out_of_fold.responses.values()] == [
        "probability",
        "margin",
        "label",
    ]
    np.testing.assert_allclose(data.test["LR"].values, probability[28:])
    np.testing.assert_allclose(data.train["SVC"].values, 4 * probability[:28] - 2)
    np.testing.assert_array_equal(data.test["LR"].labels, probability[28:] > 0.7)
    np.testing.assert_array_equal(data.out_of_fold["LR"].labels, probability[:28] > 0.3)
    np.testing.assert_array_equal(data.test.y_true, probability[28:] > 0.5)
    assert data.test.features.age.tolist() == list(range(48, 60))
    assert data.test.groups.sex.tolist() == ["f", "m"] * 6
    assert (data.test.classes, data.notes) == (("no", "yes"), ("A note.",))
    assert (data.interpretable, data.constraints["locked"]) == ({"LR"}, ["age"])
    expected = {"metric": "accuracy", "margin": 0.02, "rivals": 1}
    assert load_options(FORMAT_1 / "classification") == expected
    assert load_study_results(FORMAT_1 / "classification") == {}


def test_format_1_regression_opens_whole():
    data = load_study(FORMAT_1 / "regression")
    row_numbers = np.arange(40)
    np.testing.assert_array_equal(data.test.y_true, row_numbers[28:] + 0.5)
    np.testing.assert_array_equal(data.out_of_fold["RF"].values, row_numbers[:28] - 2)
    stored_bands = pd.read_parquet(FORMAT_1 / "regression/study/test_labels.parquet")
    pd.testing.assert_frame_equal(data.test.labels, stored_bands)
    assert data.test.tolerance == data.train.tolerance > 0
    assert load_options(FORMAT_1 / "regression")["metric"] == "mse"


def test_format_1_study_without_labels_opens_whole():
    data = load_study(FORMAT_1 / "unlabelled")
    assert (data.test.y_true, data.train) == (None, None)
    assert data.test.classes == ("high", "low", "medium")
    np.testing.assert_array_equal(data.test["B"].labels, np.arange(40) // 14)
    assert data.roles.role.tolist() == ["feature", "feature", "left out"]


@pytest.mark.parametrize("name", ["classification", "regression", "unlabelled"])
def test_format_1_study_is_upgraded_in_place(tmp_path, name):
    directory = shutil.copytree(FORMAT_1 / name, tmp_path / name)
    expected = load_study(directory)
    save_study(expected, directory, load_options(directory))
    assert_sets_equal(load_study(directory).test, expected.test)
    assert list(directory.glob("study/*.parquet")) == []


def make_pipeline_path(directory, model):
    (directory / "models" / model).mkdir(parents=True)
    return directory / "models" / model / "pipeline.joblib"


def test_models_setting_decides_which_pickles_load(loans, tmp_path, monkeypatch):
    monkeypatch.setattr(signing, "get_key_path", lambda: tmp_path / "signing.key")
    X = loans[["income"]]
    model = LogisticRegression().fit(X, loans.Y)
    predictions = dict.fromkeys("AB", model.predict_proba(X))
    save_study(build_comparison_data(X, predictions, threshold=0.8), tmp_path)
    signing.dump_signed(model, make_pipeline_path(tmp_path, "A"))
    joblib.dump(model, make_pipeline_path(tmp_path, "B"))
    assert not load_study(tmp_path).estimators
    signed = load_study(tmp_path, models="signed")
    assert list(signed.estimators) == ["A"]
    assert "did not sign them: B" in signed.notes[-1]
    actual = load_study(tmp_path, models=True).get_estimator("B").predict_response(X).labels
    np.testing.assert_array_equal(actual, model.predict_proba(X)[:, 1] >= 0.8)


def test_format_1_pickle_that_cannot_load_gives_note(tmp_path):
    directory = shutil.copytree(FORMAT_1 / "classification", tmp_path / "copy")
    make_pipeline_path(directory, "LR").write_bytes(b"cmodeltradeoff.removed\nModel\n.")
    data = load_study(directory, models=True)
    assert not data.estimators
    assert "an earlier release pickled them: LR" in data.notes[-1]


def test_model_name_is_never_a_path(loans, tmp_path):
    path = make_pipeline_path(tmp_path, "other")
    path.touch()
    predictions = {"../../models/other": loans.A, str(path.parent): loans.B}
    save_study(build_comparison_data(loans[["age"]], predictions), tmp_path / "saved")
    assert not load_study(tmp_path / "saved", models=True).estimators
