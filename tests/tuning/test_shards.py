import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.formats import read_result_table, write_table
from modeltradeoff.tuning.tune import run_shard, tune


def run_all_shards(search, dataset, directory):
    tables = []
    for shard_index in range(search.shards):
        write_table(run_shard(search, dataset, shard_index), directory / "shard.csv")
        tables.append(read_result_table(directory / "shard.csv"))
    return tables


@pytest.mark.parametrize("shard_count", [3, 30])
def test_tune_shards_equal_whole_search(build_dataset, tree_search, tmp_path, shard_count):
    dataset = build_dataset()
    search = tree_search.model_copy(update={"shards": shard_count, "race": [1]})
    actual = tune(search, dataset, shards=run_all_shards(search, dataset, tmp_path))
    expected = tune(search, dataset)
    pd.testing.assert_frame_equal(actual.candidates, expected.candidates)
    pd.testing.assert_frame_equal(actual.predictions, expected.predictions)
    for key in ("cv_mean", "cv_precision", "cv_recall"):
        assert actual.summary[key] == pytest.approx(expected.summary[key])


@pytest.mark.parametrize("settings", [{"prefer_smaller": True}, {"sample_rows": 9, "finalists": 2}])
def test_tune_shards_keep_sizes_errors_and_finalists(scripted, tmp_path, settings):
    search = scripted.build_search(
        {"losses": [0, float("inf"), 0, 0, 0]},
        {"losses": 4, "sample_loss": 1, "size": 5},
        {"losses": 1, "sample_loss": 9, "size": 5},
        {"losses": 1, "sample_loss": 4, "size": 2},
        shards=3,
        **settings,
    )
    shards = run_all_shards(search, scripted.dataset, tmp_path)
    scripted.fitted_row_counts.clear()
    actual = tune(search, scripted.dataset, shards=shards).candidates
    assert len(scripted.fitted_row_counts) <= 12
    assert actual["status"].tolist() == ["failed", "complete", "complete", "chosen"]
    pd.testing.assert_frame_equal(actual, tune(search, scripted.dataset).candidates)


def test_tune_missing_shard_raises(build_dataset, tree_search):
    search = tree_search.model_copy(update={"shards": 2})
    with pytest.raises(InputError, match="25 fold scores once; got 13"):
        tune(search, build_dataset(), shards=[run_shard(search, build_dataset(), 0)])


@pytest.mark.parametrize("shard_index", [-1, 1])
def test_run_shard_index_out_of_range_raises(build_dataset, tree_search, shard_index):
    with pytest.raises(InputError, match=r"shard_index must be in \[0, 1\)"):
        run_shard(tree_search, build_dataset(), shard_index)
