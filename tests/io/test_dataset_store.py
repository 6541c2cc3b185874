from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from modeltradeoff.data.dataset import Dataset
from modeltradeoff.io.dataset_store import load_dataset, save_dataset


def test_dataset_reads_back_whole(loans, tmp_path):
    dataset = replace(
        Dataset.from_frame(loans[["age", "housing"]], loans.income, loans[["housing"]]),
        task="regression",
        classes=(),
        sample_weight=loans.debt.abs().to_numpy(),
        entity_ids=np.arange(len(loans)) // 3,
        target_name="income",
        roles=pd.DataFrame({"column": ["age"], "role": ["feature"], "reason": [""]}),
    ).split_rows()
    save_dataset(dataset, tmp_path)
    loaded = load_dataset(tmp_path)
    for field in fields(Dataset):
        actual = getattr(loaded, field.name)
        expected = getattr(dataset, field.name)
        if isinstance(expected, pd.DataFrame):
            pd.testing.assert_frame_equal(actual, expected)
        else:
            np.testing.assert_equal(actual, expected)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "features.parquet"), dataset.features)


@pytest.mark.parametrize(
    ("task", "classes", "cuts", "last_target"),
    [("classification", ("no", "yes"), (), 1), ("regression", (), (10, 34), 39.5)],
)
def test_format_1_dataset_opens_whole(task, classes, cuts, last_target):
    actual = load_dataset(Path(__file__).with_name("format_v1") / task / "data")
    assert (actual.task, actual.classes, actual.cuts) == (task, classes, cuts)
    assert actual.test.features.age.tolist() == list(range(48, 60))
    assert actual.target[-1] == last_target
    assert list(actual.groups) == ["sex"]
