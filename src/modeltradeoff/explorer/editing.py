"""The row that an address names, with its edits and locks."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from modeltradeoff.analysis.cohorts import CohortSpec
from modeltradeoff.analysis.histograms import BinnedFeature
from modeltradeoff.analysis.what_if import list_level_texts, parse_value
from modeltradeoff.errors import InputError
from modeltradeoff.explorer.formatting import format_feature_value
from modeltradeoff.explorer.page import Page


@dataclass(frozen=True, eq=False)
class Field:
    """One feature of the shown row.

    Attributes
    ----------
    original, value : float
        The encoded value before and after the edit.
    text : str
        What the control holds, which is the user's text even if that has an `error`.
    """

    binned: BinnedFeature
    original: float
    value: float
    text: str
    error: str
    is_locked: bool
    is_locked_by_default: bool

    @property
    def name(self) -> str:
        return self.binned.feature.name

    @property
    def original_text(self) -> str:
        return format_input(self.binned, self.original)

    @property
    def is_edited(self) -> bool:
        return not np.array_equal(self.value, self.original, equal_nan=True)

    @property
    def options(self) -> list[str]:
        """The entries of a list control. A number or a date has none."""
        texts = list_level_texts(self.binned.feature)
        return list(dict.fromkeys([*texts, self.original_text])) if texts else []

    @property
    def range_warning(self) -> str:
        if not self.is_edited or not self.binned.is_out_of_range(self.value):
            return ""
        binned = self.binned
        low, high = (
            format_feature_value(binned.feature, x) for x in (binned.minimum, binned.maximum)
        )
        return f"Outside the data's range, {low} to {high}."


def format_input(binned: BinnedFeature, value: float) -> str:
    """Return a value as a control holds it."""
    if binned.feature.dtype == "float32" and np.isfinite(value):
        value = float(str(np.float32(value)))
    return binned.feature.format_value(value)


def resolve_row(page: Page) -> tuple[int, np.ndarray]:
    """Return the row's integer index, and the indices of all rows that have its id.

    Without an id in the address it is the first contested row.
    """
    row_ids = page.workspace.row_ids
    if not page.address["row"]:
        contested_rows = page.get_cohort(CohortSpec("differ", page.pair)).row_indices
        link = page.make_row_link(contested_rows[0] if len(contested_rows) else 0)
        page.address = page.make_link(row=link["row"], occurrence=link["occurrence"])
    row_indices = row_ids.find_rows(page.address["row"])
    occurrence = page.address["occurrence"] or "1"
    number = int(occurrence[:9]) if occurrence.isdecimal() else 0
    if not 1 <= number <= len(row_indices):
        raise InputError(f"occurrence must be from 1 to {len(row_indices)}; got {occurrence!r}")
    return int(row_indices[number - 1]), row_indices


def resolve_fields(page: Page, row_index: int) -> list[Field]:
    """Return each feature's value and lock. Edits count only if both models can be called."""
    schema = page.test.schema
    edits = {} if page.describe_unfitted_models() else page.address.get_prefixed("edit.")
    locks = page.address.get_prefixed("lock.")
    for name in (*edits, *locks):
        with page.report_errors():
            schema[name]
    default_locks = {schema[name].name for name in page.tradeoff.data.constraints.get("locked", ())}
    fields = []
    for binned in page.workspace.features:
        name = binned.feature.name
        original = float(binned.values[row_index])
        original_text = format_input(binned, original)
        text = edits.get(name, original_text)
        value = original
        error = ""
        if text != original_text:
            try:
                value = parse_value(binned.feature, text)
            except InputError as input_error:
                error = str(input_error)
        is_locked_by_default = name in default_locks
        is_locked = locks[name] == "1" if name in locks else is_locked_by_default
        fields.append(Field(binned, original, value, text, error, is_locked, is_locked_by_default))
    return fields


def build_edited_row(page: Page, fields: list[Field]) -> pd.DataFrame:
    """Return the row in the columns that the models take."""
    return page.test.schema.to_frame(np.array([[field.value for field in fields]]))
