"""Read the formats that store their columns' types: Parquet and Feather."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import check_distinct_names, check_size
from modeltradeoff.io.feature_columns import to_plain_column
from modeltradeoff.io.readers.sources import list_parquet_parts

TYPED_FORMATS = {
    **dict.fromkeys([".parquet", ".pq"], "Parquet"),
    **dict.fromkeys([".feather", ".arrow", ".ipc"], "Feather"),
}


def read_typed_table(
    path: Path, suffix: str, check_names: Callable[[list[str]], None]
) -> pd.DataFrame:
    """Read a file with a suffix in `TYPED_FORMATS`. `check_names` may refuse its columns."""
    format_name = TYPED_FORMATS[suffix]
    try:
        arrow_table = _read_dataset(path, format_name.lower(), check_names)
        check_distinct_names(pd.Index(arrow_table.column_names))
        table = arrow_table.to_pandas(split_blocks=True, self_destruct=True)
    except (pa.ArrowException, OSError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"the file is not valid {format_name} ({cause})") from error
    index_names = [name for name in table.index.names if name and name not in table]
    table = (table.reset_index(index_names) if index_names else table).reset_index(drop=True)
    columns = {str(name): to_plain_column(column) for name, column in table.items()}
    return pd.DataFrame(columns, copy=False)


def _read_dataset(
    path: Path, format_name: str, check_names: Callable[[list[str]], None]
) -> pa.Table:
    from pyarrow import dataset

    parts = list_parquet_parts(path) if path.is_dir() else [path]
    options = {"partitioning": "hive", "partition_base_dir": str(path)} if path.is_dir() else {}
    files = dataset.dataset(list(map(str, parts)), format=format_name, **options)
    # Left to itself, a dataset reads only the columns of its first part.
    schemas = [files.schema, *(part.physical_schema for part in files.get_fragments())]
    schema = pa.unify_schemas(schemas, promote_options="permissive")
    files = dataset.dataset(files.files, schema, format=format_name, **options)
    check_size(files.count_rows(), len(schema))
    check_names(schema.names)
    return files.to_table()
