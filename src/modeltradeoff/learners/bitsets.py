"""Sets of rows as arrays of 64-bit words, for use from NumPy and from Numba."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from modeltradeoff.learners.compilation import compile_kernel

# Fractional weights are rounded to this many binary digits.
_WEIGHT_BITS = 40


def pack_bits(columns: np.ndarray) -> np.ndarray:
    """Return a bitset for each column of a rows × columns boolean array, or for one vector."""
    members = np.asarray(columns, dtype=bool).T
    octets = np.packbits(members, axis=-1, bitorder="little")
    packed = np.zeros((*members.shape[:-1], 8 * _count_words(members.shape[-1])), dtype=np.uint8)
    packed[..., : octets.shape[-1]] = octets
    return packed.view(np.uint64)


def unpack_bits(bitsets: np.ndarray, row_count: int) -> np.ndarray:
    """Return the boolean array that `pack_bits` made `bitsets` from."""
    octets = np.ascontiguousarray(bitsets).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=row_count, bitorder="little").view(bool).T


@intrinsic
def count_bits(_context: Any, _word: Any) -> Any:
    """Count the bits set in a word, in one instruction. For compiled code only."""

    def generate_code(_context: Any, builder: Any, _signature: Any, words: Any) -> Any:
        return builder.ctpop(words[0])

    return types.int64(types.uint64), generate_code


@intrinsic
def find_lowest_bit(_context: Any, _word: Any) -> Any:
    """Return the index of the lowest bit set in a non-zero word. For compiled code only."""

    def generate_code(context: Any, builder: Any, _signature: Any, words: Any) -> Any:
        return builder.cttz(words[0], context.get_constant(types.boolean, True))

    return types.int64(types.uint64), generate_code


class WeightedBitsets(NamedTuple):
    """Weighted rows as bitsets in which every row of a word has that word's weight.

    A row may occur in several words, whose weights add up to its own. The weight of any set of
    rows then takes a bit count per word, and not an addition per row.
    """

    columns: np.ndarray
    all_rows: np.ndarray
    word_weights: np.ndarray


def build_weighted_bitsets(rows: np.ndarray, weights: np.ndarray) -> WeightedBitsets:
    """Pack boolean `rows` that have signed `weights`. The words of negative weight come first."""
    row_indices: list[np.ndarray] = [np.empty(0, int)]
    word_weights: list[float] = []
    for sign in (-1, 1):
        for weight, members in _split_weight_layers(np.maximum(sign * weights, 0)):
            padding = np.full(-len(members) % 64, -1)
            row_indices += [members, padding]
            word_weights += [sign * weight] * _count_words(len(members))
    order = np.concatenate(row_indices)
    all_rows = pack_bits(order >= 0)
    columns = pack_bits(rows[order]) & all_rows
    return WeightedBitsets(columns, all_rows, np.array(word_weights, dtype=float))


def _split_weight_layers(weights: np.ndarray) -> list[tuple[float, np.ndarray]]:
    """Return a layer per distinct weight, or one per binary digit, whichever takes fewer words."""
    if not weights.any():
        return []
    is_integral = (weights == np.round(weights)).all()
    unit = 1.0 if is_integral else weights.max() / 2**_WEIGHT_BITS
    units = np.round(weights / unit).astype(np.int64)
    digits = range(int(units.max()).bit_length())
    digit_layers = [(unit * 2**digit, np.flatnonzero(units >> digit & 1)) for digit in digits]
    digit_word_count = sum(_count_words(len(members)) for _, members in digit_layers)
    values, counts = np.unique(weights[weights > 0], return_counts=True)
    if _count_words(counts).sum() <= digit_word_count:
        return [(value, np.flatnonzero(weights == value)) for value in values]
    return digit_layers


def _count_words[Count: (int, np.ndarray)](row_count: Count) -> Count:
    return (row_count + 63) // 64


@compile_kernel(fastmath=True, inline="always")
def weigh_intersection(first: np.ndarray, second: np.ndarray, word_weights: np.ndarray) -> float:
    """Return the weight of the rows that are in both of two bitsets of `WeightedBitsets`."""
    total = 0.0
    for word in range(len(word_weights)):
        total += count_bits(first[word] & second[word]) * word_weights[word]
    return total
