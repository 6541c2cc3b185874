"""The best tree of each size, by dynamic programming over bitsets.

Each row has a signed weight: positive minus negative. A leaf predicts the sign of its sum, so the
tree with the least error has the greatest gain: the total of its leaves' absolute sums.
A frontier is an array with a row for each leaf count. It holds the best gain (-1 if there is no
such tree), that tree's first split, and the leaf count on the split's true side.

The kernels allocate nothing and call no other kernel, which keeps their compilation short.
"""

import numpy as np

from modeltradeoff.learners.bitsets import count_bits
from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.rule_problem import Step

# A later tree replaces an earlier one only if its gain is larger by more than rounding.
_IMPROVEMENT_FACTOR = 1 + 1e-12


def compute_frontier(
    columns: np.ndarray, word_weights: np.ndarray, rows: np.ndarray, depth: int
) -> np.ndarray:
    """Return the frontier of the trees of at most `depth` on the bitset `rows`."""
    total = np.bitwise_count(rows) @ word_weights
    frontier = _make_leaf_frontiers(np.array([total]), depth)[0]
    if depth == 0 or not len(columns):
        return frontier
    columns = np.ascontiguousarray(columns & rows)
    if depth == 1:
        singles = np.bitwise_count(columns) @ word_weights
        true_side = _make_leaf_frontiers(singles, 0)
        false_side = _make_leaf_frontiers(total - singles, 0)
    elif depth == 2:
        return _compute_depth_two(_weigh_pairs(columns, word_weights)[None], np.array([total]))[0]
    elif depth == 3:
        pairs = _weigh_pairs(columns, word_weights)
        singles = pairs.diagonal()
        triples = np.empty((len(columns),) * 3)
        _fill_triples(columns, word_weights, np.empty_like(rows), triples)
        true_side = _compute_depth_two(triples, singles.copy())
        false_side = _compute_depth_two(np.subtract(pairs, triples, out=triples), total - singles)
    else:
        true_side, false_side = np.full((2, len(columns), 2 ** (depth - 1) + 1, 3), -1.0)
        for split, true_rows in enumerate(columns):
            false_rows = rows ^ true_rows
            if true_rows.any() and false_rows.any():
                true_side[split] = compute_frontier(columns, word_weights, true_rows, depth - 1)
                false_side[split] = compute_frontier(columns, word_weights, false_rows, depth - 1)
    _join_frontiers(true_side, false_side, frontier)
    return frontier


def extract_leaves(
    columns: np.ndarray,
    word_weights: np.ndarray,
    rows: np.ndarray,
    frontier: np.ndarray,
    leaf_count: int,
) -> list[Step]:
    """Return the paths and predictions of the tree with `leaf_count` leaves on `frontier`."""
    if leaf_count == 1:
        return [((), bool(np.bitwise_count(rows) @ word_weights > 0))]
    split = int(frontier[leaf_count, 1])
    true_count = int(frontier[leaf_count, 2])
    depth = (len(frontier) - 1).bit_length() - 1
    leaves: list[Step] = []
    for value, count in ((True, true_count), (False, leaf_count - true_count)):
        side = rows & (columns[split] if value else ~columns[split])
        child = compute_frontier(columns, word_weights, side, min(depth, count) - 1)
        for path, is_positive in extract_leaves(columns, word_weights, side, child, count):
            leaves.append((((split, value), *path), is_positive))
    return leaves


def _make_leaf_frontiers(totals: np.ndarray, depth: int) -> np.ndarray:
    frontiers = np.full((len(totals), 2**depth + 1, 3), -1.0)
    frontiers[:, 1, 0] = np.abs(totals)
    return frontiers


def _weigh_pairs(columns: np.ndarray, word_weights: np.ndarray) -> np.ndarray:
    pairs = np.empty((len(columns), len(columns)))
    _fill_pairs(columns, word_weights, pairs)
    return pairs


def _compute_depth_two(pairs: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Return the frontier at depth 2 of several nodes, given each one's weights of pairs."""
    frontiers = _make_leaf_frontiers(totals, 2)
    _fill_depth_two(pairs, pairs.diagonal(axis1=1, axis2=2).copy(), totals, frontiers)
    return frontiers


@compile_kernel(fastmath=True)
def _fill_pairs(columns: np.ndarray, word_weights: np.ndarray, pairs: np.ndarray) -> None:
    for i in range(columns.shape[0]):
        for j in range(i + 1):
            weight = 0.0
            for word in range(columns.shape[1]):
                weight += count_bits(columns[i, word] & columns[j, word]) * word_weights[word]
            pairs[i, j] = pairs[j, i] = weight


@compile_kernel(fastmath=True)
def _fill_triples(
    columns: np.ndarray, word_weights: np.ndarray, buffer: np.ndarray, triples: np.ndarray
) -> None:
    """Weigh each triple of conditions once, for all three of them as the first split."""
    for i in range(columns.shape[0]):
        for j in range(i + 1):
            for word in range(columns.shape[1]):
                buffer[word] = columns[i, word] & columns[j, word]
            for k in range(j + 1):
                weight = 0.0
                for word in range(columns.shape[1]):
                    weight += count_bits(buffer[word] & columns[k, word]) * word_weights[word]
                triples[i, j, k] = triples[i, k, j] = triples[j, i, k] = weight
                triples[j, k, i] = triples[k, i, j] = triples[k, j, i] = weight


@compile_kernel(fastmath=True)
def _fill_depth_two(
    pairs: np.ndarray, singles: np.ndarray, totals: np.ndarray, frontiers: np.ndarray
) -> None:
    for node in range(pairs.shape[0]):
        for i in range(pairs.shape[1]):
            true_sum = singles[node, i]
            false_sum = totals[node] - true_sum
            true_gain = false_gain = 0.0
            for j in range(pairs.shape[1]):
                both = pairs[node, i, j]
                only_j = singles[node, j] - both
                true_gain = max(true_gain, abs(both) + abs(true_sum - both))
                false_gain = max(false_gain, abs(only_j) + abs(false_sum - only_j))
            for true_count in range(1, 3):
                for false_count in range(1, 3):
                    gain = abs(true_sum) if true_count == 1 else true_gain
                    gain += abs(false_sum) if false_count == 1 else false_gain
                    count = true_count + false_count
                    if gain > frontiers[node, count, 0] * _IMPROVEMENT_FACTOR:
                        frontiers[node, count, 0] = gain
                        frontiers[node, count, 1] = i
                        frontiers[node, count, 2] = true_count


@compile_kernel
def _join_frontiers(true_side: np.ndarray, false_side: np.ndarray, frontier: np.ndarray) -> None:
    """Improve `frontier` with each split, given the frontiers of its two sides."""
    for split in range(true_side.shape[0]):
        for true_count in range(1, true_side.shape[1]):
            for false_count in range(1, false_side.shape[1]):
                true_gain = true_side[split, true_count, 0]
                false_gain = false_side[split, false_count, 0]
                if true_gain < 0.0 or false_gain < 0.0:
                    continue
                count = true_count + false_count
                if true_gain + false_gain > frontier[count, 0] * _IMPROVEMENT_FACTOR:
                    frontier[count, 0] = true_gain + false_gain
                    frontier[count, 1] = split
                    frontier[count, 2] = true_count
