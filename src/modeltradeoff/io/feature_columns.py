"""Which of a user's columns can be features, and which identifies an entity."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.io.labels import has_fractions
from modeltradeoff.io.row_copies import find_row_copies

MAX_FEATURES = 2_000
MAX_LEVELS = 200
# With fewer levels, a column such as `store_id` is a category: so few entities support no interval.
_MIN_ENTITIES = 30
_MIN_PERSONS = 5
_MIN_UNIQUE_ID_ROWS = 20

_PERSON = (
    "customer|cust|client|user|patient|subject|participant|person|member|applicant|borrower"
    "|employee|student|respondent|household|entity"
)
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid)$|^id[\W_][a-z]+$)|[a-z](Id|ID)$")
_PERSON_ID_NAME = re.compile(
    rf"(?i)({_PERSON}|account)[\W_]?(id|uuid|guid|key|no|nr|nbr|number)$|^id([\W_]({_PERSON}))?$"
)
_PERSON_NAME = re.compile(rf"(?i)^({_PERSON}|e-?mail)$")
# These name an id only if no value repeats: `heat_index` and a song's `key` are features.
_ROW_NAME = re.compile(r"(?i)(^|[\W_])(key|index|row)$|^unnamed: ")


@dataclass(frozen=True, eq=False)
class FeatureSelection:
    """The usable `features`, and by name the reason why each other column is `excluded`."""

    features: pd.DataFrame
    excluded: dict[str, str]


@dataclass(frozen=True, eq=False)
class Entities:
    """The entity of each row.

    Attributes
    ----------
    ids : ndarray or None
        An integer code per row. None if the rows are independent.
    column : str or None
        The column that holds the ids. None if there is none, or if the entities are row copies.
    notes : tuple of str
        Sentences on what was inferred. They hold no row's values.
    """

    ids: np.ndarray | None = None
    column: str | None = None
    notes: tuple[str, ...] = ()


def is_id_name(name: object) -> bool:
    """Return whether a column name denotes an identifier, as `id` and `customerNo` do."""
    return bool(_ID_NAME.search(str(name)) or _PERSON_ID_NAME.search(str(name)))


def is_row_name(name: object) -> bool:
    """Return whether a column name denotes a row identifier, provided that no value repeats."""
    return is_id_name(name) or bool(_ROW_NAME.search(str(name)))


def has_entity_name(name: object) -> bool:
    """Return whether a column with this name may identify an entity, as `customer` may."""
    return is_id_name(name) or _is_person_name(name)


def check_feature_count(feature_count: int) -> None:
    """Raise `InputError` if `feature_count` is over `MAX_FEATURES`."""
    if feature_count > MAX_FEATURES:
        raise InputError(
            f"the number of feature columns must be at most {MAX_FEATURES:,}; got "
            f"{feature_count:,}; select some with features or exclude"
        )


def select_features(
    table: pd.DataFrame, requested_features: Collection[str] = ()
) -> FeatureSelection:
    """Select the columns that are no constants, ids or free text.

    Parameters
    ----------
    table : DataFrame
        The candidate columns.
    requested_features : collection of str
        The columns that the user named as features. They are never taken for ids.
    """
    check_feature_count(table.shape[1])
    features = {}
    excluded = {}
    for name, column in table.items():
        column = to_plain_column(column)
        if column.dtype.kind == "f" and np.isinf(column).any():
            raise InputError(f"column {name!r} contains infinity; replace or clear those cells")
        if reason := _get_exclusion_reason(column, name in requested_features):
            excluded[name] = reason
        else:
            features[name] = column
    return FeatureSelection(pd.DataFrame(features, table.index, copy=False), excluded)


def find_entity_ids(table: pd.DataFrame, requested_features: Collection[str] = ()) -> Entities:
    """Infer the entities from a repeating id column or, failing that, from exact row copies.

    Parameters
    ----------
    table : DataFrame
        The candidate feature columns, before `select_features` removes the ids.
    requested_features : collection of str
        The columns that the user named as features. They are never taken for ids.
    """
    id_counts = {}
    notes = []
    for name, column in table.items():
        if name in requested_features or not has_entity_name(name):
            continue
        level_count = column.nunique()
        if level_count == column.count():
            continue
        if _is_entity_column(column, level_count):
            id_counts[name] = level_count
        elif is_id_name(name) and 2 < level_count < _MIN_ENTITIES:
            notes.append(
                f"“{name}” has only {level_count} values, so it is a feature and not the entity; "
                "set entity_id to change that."
            )
    if id_counts:
        name = max(id_counts, key=lambda name: (_is_person_name(name), id_counts[name]))
        ids = encode_entity_ids(table[name])
        note = f"“{name}” repeats, so the rows count as {ids.max() + 1:,} independent entities."
        return Entities(ids, name, (note,))

    names = [name for name in table if not _is_unique_id(table[name])]
    copy_ids = find_row_copies(
        pd.DataFrame({n: to_plain_column(table[n]) for n in names}, copy=False)
    )
    if copy_ids is not None:
        notes.append(
            f"Rows with exactly the same features count as one entity, which gives "
            f"{copy_ids.max() + 1:,} entities in {len(table):,} rows."
        )
    return Entities(copy_ids, None, tuple(notes))


def encode_entity_ids(column: pd.Series) -> np.ndarray:
    """Return an integer code for each id. A row with a missing id is an entity of its own."""
    codes, levels = pd.factorize(column)
    is_missing = codes < 0
    codes[is_missing] = len(levels) + np.arange(is_missing.sum())
    return codes


def to_plain_column(column: pd.Series) -> pd.Series:
    """Convert to numbers, dates, booleans or text, which are the types that `Schema` knows."""
    if column.dtype.kind == "m":
        return column.dt.total_seconds()
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = column.cat.categories
        is_plain = levels.dtype.kind in "iufb" or levels.inferred_type == "string"
        return column if is_plain else column.cat.rename_categories(str)
    if column.dtype.kind != "O":
        return column
    kind = pd.api.types.infer_dtype(column)
    if kind in ("date", "datetime"):
        return pd.to_datetime(column, utc=True).dt.tz_localize(None)
    if kind in ("decimal", "integer", "floating", "mixed-integer-float", "boolean"):
        return column.astype(float)
    return column if kind == "string" else column.map(str, na_action="ignore").astype("str")


def _is_person_name(name: object) -> bool:
    return bool(_PERSON_ID_NAME.search(str(name)) or _PERSON_NAME.search(str(name)))


def _is_unique_id(column: pd.Series) -> bool:
    return (is_row_name(column.name) or _is_person_name(column.name)) and column.is_unique


def _is_entity_column(column: pd.Series, level_count: int) -> bool:
    if not has_entity_name(column.name) or has_fractions(column):
        return False
    is_person_id = _PERSON_ID_NAME.search(str(column.name))
    return level_count >= (_MIN_PERSONS if is_person_id else _MIN_ENTITIES)


def _get_exclusion_reason(column: pd.Series, is_requested: bool) -> str | None:
    is_text = column.dtype.kind == "O"
    if not is_text and not has_entity_name(column.name):
        # The first rows settle most numeric columns, without a count of all distinct values.
        head_count = column.head(1000).nunique()
        can_be_id = column.dtype.kind in "iu" and head_count == min(len(column), 1000)
        if head_count > 1 and not can_be_id:
            return None
    level_count = column.nunique(dropna=False)
    if level_count <= 1:
        return "it is constant"
    if not is_requested and _is_entity_column(column, level_count):
        return "it is an id"
    if is_text and level_count > 4 and not is_row_name(column.name):
        _check_stray_text(column)
    if is_text and level_count > MAX_LEVELS:
        if is_requested:
            raise InputError(
                f"feature {column.name!r} must have at most {MAX_LEVELS} categories; got "
                f"{level_count:,}; merge some or exclude it"
            )
        return f"it has {level_count:,} distinct texts, so it is an id or free text"
    if is_text and not is_requested and level_count > max(len(column) / 2, _MIN_UNIQUE_ID_ROWS):
        return "most of its texts occur once, so it is an id or free text"
    if is_requested or not level_count == len(column) >= _MIN_UNIQUE_ID_ROWS:
        return None
    if is_text:
        return "it looks like an id"
    if column.dtype.kind not in "iu":
        return None
    is_counter = len(column) > 100 and int(column.max()) - int(column.min()) == len(column) - 1
    return "it looks like an id" if is_counter or is_row_name(column.name) else None


def _check_stray_text(column: pd.Series) -> None:
    """Refuse a numeric column that a few non-numeric cells have turned into text."""
    values = pd.Series(column.dropna().unique(), dtype="str")
    if values.str.match(r"0\d").any():  # leading zeros mark codes, which may also have letters
        return
    words = values[~values.str.fullmatch(r"[-+]?[\d.,]+([eE][-+]?\d+)?")]
    has_spreadsheet_error = words.str.fullmatch(r"#[A-Z/0]+[!?]").any()
    if has_spreadsheet_error or 0 < len(words) <= len(values) / 20:
        row_number = (column == words.iloc[0]).fillna(False).to_numpy().argmax() + 1
        raise InputError(
            f"column {column.name!r} holds numbers, but also {words.iloc[0]!r} in row "
            f"{row_number:,}; correct or clear such cells, or exclude the column"
        )
