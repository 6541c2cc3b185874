"""Beam search for conjunctions of low cost: the pricing step of column generation.

The literal code `2 * j + v` means that column `j` has the value `v`.
"""

import numpy as np

from modeltradeoff.learners.bitsets import count_bits, find_lowest_bit
from modeltradeoff.learners.compilation import compile_kernel

# Sums of weights that differ by less than this are equal but for rounding.
TOLERANCE = 1e-12


@compile_kernel
def search_conjunctions(
    rows: np.ndarray,
    literal_covers: np.ndarray,
    row_costs: np.ndarray,
    active_rows: np.ndarray,
    literal_cost: float,
    max_value: float,
    max_count: int,
    max_literals: int,
    beam_width: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the values and literals of up to `max_count` conjunctions valued below `max_value`.

    The value is the sum of `row_costs` over the covered `active_rows`, plus `literal_cost` for
    each literal. Literals are padded with -1, and unused entries keep the value `max_value`.
    """
    word_count = len(active_rows)
    column_count = rows.shape[1]
    result_values = np.full(max_count, max_value)
    result_covers = np.zeros((max_count, word_count), np.uint64)
    result_literals = np.full((max_count, max_literals), -1)
    # Two generations of the beam alternate as parents and children.
    covers = np.zeros((2, beam_width, word_count), np.uint64)
    literals = np.full((2, beam_width, max_literals), -1)
    sums = np.zeros((2, beam_width, 2, column_count + 1))
    scores = np.full((2, beam_width), np.inf)
    parent_indices = np.zeros(beam_width, np.int64)
    cover = np.zeros(word_count, np.uint64)
    for word in range(word_count):
        covers[0, 0, word] = active_rows[word]
    scores[0, 0] = 0.0
    _add_row_costs(sums[0, 0], rows, row_costs, active_rows, 1.0)

    for level in range(max_literals):
        old = level % 2
        new = 1 - old
        scores[new].fill(np.inf)
        cost = (level + 1) * literal_cost
        worst_score = np.inf
        for node in range(beam_width):
            if scores[old, node] == np.inf:
                continue
            gains = sums[old, node, 0]
            losses = sums[old, node, 1]
            best_value = max_value
            best_literal = -1
            for literal in range(2 * column_count):
                gain = gains[literal // 2]
                loss = losses[literal // 2]
                if literal % 2 == 0:
                    gain = gains[-1] - gain
                    loss = losses[-1] - loss
                if losses[-1] - loss < TOLERANCE:
                    continue  # the literal excludes no row of positive cost
                if cost + gain + loss < best_value - TOLERANCE:
                    best_value = cost + gain + loss
                    best_literal = literal
                # Halfway between its value and the bound on any extension's value.
                score = cost + gain + loss / 2
                is_promising = loss > literal_cost and cost + literal_cost + gain < max_value
                if is_promising and score < worst_score - TOLERANCE:
                    _intersect_bitsets(cover, covers[old, node], literal_covers[literal])
                    index, worst_score = _replace_worst(scores[new], covers[new], score, cover)
                    if index >= 0:
                        parent_indices[index] = node
                        _append_literal(literals[new, index], literals[old, node], level, literal)
            # Only a node's best child competes: its siblings would be near copies of it.
            if best_literal >= 0:
                _intersect_bitsets(cover, covers[old, node], literal_covers[best_literal])
                index, max_value = _replace_worst(result_values, result_covers, best_value, cover)
                if index >= 0:
                    parent_literals = literals[old, node]
                    _append_literal(result_literals[index], parent_literals, level, best_literal)
        for node in range(beam_width):
            if scores[new, node] < np.inf and level + 1 < max_literals:
                parent = parent_indices[node]
                _fill_child_sums(
                    sums[new, node],
                    covers[new, node],
                    sums[old, parent],
                    covers[old, parent],
                    rows,
                    row_costs,
                )
    return result_values, result_literals


@compile_kernel
def _add_row_costs(
    sums: np.ndarray, rows: np.ndarray, row_costs: np.ndarray, members: np.ndarray, sign: float
) -> None:
    """Add negative costs to `sums[0]` and positive ones to `sums[1]`: by column, then in total."""
    for word in range(len(members)):
        bits = members[word]
        while bits:
            row = word * 64 + find_lowest_bit(bits)
            bits &= bits - np.uint64(1)
            side = int(row_costs[row] > 0)
            cost = sign * row_costs[row]
            for column in range(rows.shape[1]):
                sums[side, column] += cost * rows[row, column]
            sums[side, -1] += cost


@compile_kernel
def _fill_child_sums(
    sums: np.ndarray,
    cover: np.ndarray,
    parent_sums: np.ndarray,
    parent_cover: np.ndarray,
    rows: np.ndarray,
    row_costs: np.ndarray,
) -> None:
    """Add up the rows that a child keeps, or subtract those that it drops if they are fewer."""
    dropped_rows = np.empty_like(cover)
    surplus = 0
    for word in range(len(cover)):
        dropped_rows[word] = parent_cover[word] ^ cover[word]
        surplus += count_bits(cover[word]) - count_bits(dropped_rows[word])
    for side in range(2):
        for column in range(sums.shape[1]):
            sums[side, column] = parent_sums[side, column] if surplus > 0 else 0.0
    if surplus > 0:
        _add_row_costs(sums, rows, row_costs, dropped_rows, -1.0)
    else:
        _add_row_costs(sums, rows, row_costs, cover, 1.0)


@compile_kernel
def _replace_worst(
    values: np.ndarray, covers: np.ndarray, value: float, cover: np.ndarray
) -> tuple[int, float]:
    """Replace the worst entry unless one has `cover`. Return its index or -1, and the maximum."""
    worst_index = 0
    for index in range(len(values)):
        word = 0
        while word < len(cover) and covers[index, word] == cover[word]:
            word += 1
        if word == len(cover):
            return -1, values.max()
        if values[index] > values[worst_index]:
            worst_index = index
    values[worst_index] = value
    _intersect_bitsets(covers[worst_index], cover, cover)
    return worst_index, values.max()


@compile_kernel
def _intersect_bitsets(out: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    for word in range(len(out)):
        out[word] = first[word] & second[word]


@compile_kernel
def _append_literal(out: np.ndarray, literals: np.ndarray, level: int, literal: int) -> None:
    for index in range(len(out)):
        out[index] = literals[index] if index < level else -1
    out[level] = literal
