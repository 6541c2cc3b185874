import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from scipy import sparse

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import align_column, to_feature_frame

TABLE = pd.DataFrame({"net pay": [1.5, 0.0, 3.0], "city": ["a", "b", "a"]})


@pytest.mark.parametrize(
    "convert",
    [polars.from_pandas, pyarrow.Table.from_pandas, lambda table: polars.from_pandas(table).lazy()],
)
def test_to_feature_frame_keeps_names_of_other_tables(convert):
    pd.testing.assert_frame_equal(to_feature_frame(convert(TABLE)), TABLE)


@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.coo_array, np.asarray])
def test_to_feature_frame_numbers_columns_of_matrix(convert):
    actual = to_feature_frame(convert(np.eye(2)))
    assert actual.to_dict("list") == {"x0": [1, 0], "x1": [0, 1]}


def test_to_feature_frame_sparse_matrix_over_limit_raises_before_densifying():
    with pytest.raises(InputError, match="4,000,000 rows by 4,000 columns"):
        to_feature_frame(sparse.coo_array((4_000_000, 4_000)))


@pytest.mark.parametrize(
    ("X", "message"),
    [([1, 2], "2-D"), ([[1], [1, 2]], "ragged"), (pd.DataFrame(columns=[1, "1"]), "named '1'")],
)
def test_to_feature_frame_malformed_input_raises(X, message):
    with pytest.raises(InputError, match=message):
        to_feature_frame(X)


def test_align_column_matches_pandas_by_index_and_others_by_position():
    index = pd.Index([2, 0, 1])
    values = [10, 11, 12]
    for indexed in (pd.Series(values), pd.DataFrame({"a": values})):
        assert align_column(indexed, index, "a").tolist() == [12, 10, 11]
    for unindexed in (values, polars.Series(values), pyarrow.chunked_array([values])):
        assert align_column(unindexed, index, "a").tolist() == values


def test_align_column_reordered_repeated_index_raises():
    with pytest.raises(InputError, match="another index"):
        align_column(pd.Series([1, 2, 3], [0, 1, 1]), pd.Index([1, 1, 0]), "a")
