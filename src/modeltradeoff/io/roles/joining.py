"""Index tables by their id column, and join a table of predictions to one of features."""

import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import find_column
from modeltradeoff.io.labels import check_complete


def index_by_id(table: pd.DataFrame, id_name: str) -> pd.DataFrame:
    """Return the table with its complete and unique id column as the index."""
    name = find_column(id_name, table)
    ids = table[name]
    check_complete(ids)
    is_repeat = ids.duplicated().to_numpy()
    if is_repeat.any():
        raise InputError(
            f"column {name!r} must identify each row; got {ids.iloc[is_repeat.argmax()]!r} again "
            f"in row {is_repeat.argmax() + 1:,}"
        )
    return table.set_index(name)


def match_predictions(predictions: pd.DataFrame, table: pd.DataFrame, source: str) -> pd.DataFrame:
    """Return `predictions` in the row order of `table`, without the columns that both have.

    Both are indexed by id, and `source` is the name of the file that `table` came from.
    """
    differences = {
        "lacks": table.index.difference(predictions.index, sort=False),
        "adds": predictions.index.difference(table.index, sort=False),
    }
    for verb, ids in differences.items():
        if len(ids):
            raise InputError(
                f"column {predictions.index.name!r} {verb} {len(ids):,} ids against {source}, such "
                f"as {ids[0]!r}; give both files the same rows"
            )
    predictions = predictions.reindex(table.index)
    for name in predictions.columns.intersection(table.columns):
        first = predictions.pop(name).astype(object)
        second = table[name].astype(object)
        is_equal = first.fillna("") == second.fillna("")
        if not is_equal.all():
            raise InputError(
                f"column {name!r} differs from the one in {source}; rename or remove one"
            )
    return predictions
