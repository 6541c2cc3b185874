"""Read text as the numbers that it spells, unless it is a code that only looks like a number."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MISSING_VALUES = ("", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "<NA>", r"\N")
MISSING_NUMBERS = (*MISSING_VALUES, "?", "-", "–", "—", ".", "None", "none", "na", "NAN", "Null")
# A longer integer is an identifier, and a float could not hold all of its digits.
MAX_EXACT_INTEGER = 10**15

_SAMPLE_SIZE = 1000
_MAX_VERSIONS = 50
_SPACE = r"[ \x{a0}\x{202f}]"
_CURRENCY = r"[$€£¥₹]|EUR|USD|GBP|CHF"
_NUMBER = r"^[-+]?(([1-9]\d{{0,2}}({0}\d{{3}})+|\d+)({1}\d*)?|{1}\d+)([eE][-+]?\d+|%)?$"
_STYLES = {".": _NUMBER.format(",", r"\."), ",": _NUMBER.format(r"\.", ",")}
_NORMALIZATIONS = (
    (rf"^([-−(]?){_SPACE}*({_CURRENCY}){_SPACE}*", r"\1"),
    (rf"{_SPACE}*({_CURRENCY})(\)?)$", r"\2"),
    (rf"{_SPACE}+%$", "%"),
    (rf"(?:{_SPACE}|['’])(\d{{3}})", r"\1"),
    ("−", "-"),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
)


def parse_numbers(values: pa.Array) -> dict[str, np.ndarray]:
    """Return each possible reading of distinct, trimmed `values`, by its decimal mark.

    The mark is "" if no value has one. There is no reading if the values are text or codes, and
    there are two if "1,234" could have either mark. Missing values become NaN.
    """
    values = pc.if_else(pc.is_in(values, pa.array(MISSING_NUMBERS)), None, values)
    sample = values.drop_null()[:_SAMPLE_SIZE]
    if not len(sample) or not match_all(sample, r"\d|(?i:inf)") or _are_codes(values):
        return {}
    if (integers := _cast_values(values, pa.int64())) is not None:
        return {"": integers}
    # Values such as 1.234 also match the other style, in which a point separates thousands.
    if not match_all(values, _STYLES[","]):
        floats = _cast_values(values, pa.float64())
        if floats is not None:
            return {} if _are_versions(values, floats) else {".": floats}

    if not match_all(sample, rf"^([^A-DF-Za-df-z]|{_CURRENCY})*$"):
        return {}
    for pattern, replacement in _NORMALIZATIONS:
        values = pc.replace_substring_regex(values, pattern, replacement)
    readings = {
        mark: _parse_style(values, mark)
        for mark, style in _STYLES.items()
        if match_all(values, style)
    }
    return {"": readings["."]} if readings and not match_any(values, "[.,]") else readings


def match_any(values: pa.Array, pattern: str) -> bool:
    """Return whether the regular expression is found in any value."""
    return bool(pc.any(pc.match_substring_regex(values, pattern)).as_py())


def match_all(values: pa.Array, pattern: str) -> bool:
    """Return whether the regular expression is found in every non-null value."""
    return bool(pc.all(pc.match_substring_regex(values, pattern)).as_py())


def _are_codes(values: pa.Array) -> bool:
    """Return whether parsing would lose what tells values apart: 00501, 2E5 or 20 digits."""
    if not match_any(values, r"^0[\dxX]|^\d{16,}$|^\d+[eE]\d+$"):
        return False
    return match_any(values, r"^0[\dxX]") or not match_any(values, r"[-+.,]")


def _are_versions(values: pa.Array, numbers: np.ndarray) -> bool:
    """Return whether a few dotted codes differ only in trailing zeros, as 1.1 and 1.10 do."""
    if len(values) > _MAX_VERSIONS or not match_all(values, r"^\d+(\.\d{1,2})?$"):
        return False
    fractions = numbers[(np.floor(numbers) < numbers) & (numbers > 1)]
    return len(np.unique(fractions)) < len(fractions)


def _cast_values(values: pa.Array, number_type: pa.DataType) -> np.ndarray | None:
    try:
        values[:10].cast(number_type)  # a failing cast is slow, because it visits every value
        return values.cast(number_type).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _parse_style(values: pa.Array, decimal_mark: str) -> np.ndarray:
    text = pc.replace_substring(values, "." if decimal_mark == "," else ",", "")
    text = pc.replace_substring(pc.replace_substring(text, ",", "."), "%", "e-2")
    text = pc.replace_substring_regex(text, r"^\+", "")
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
