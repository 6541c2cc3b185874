"""Exhaustive search for nearest neighbours, skipping the columns in which a query is typical."""

import numpy as np

from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.distinct import find_distinct_rows
from modeltradeoff.learners.pairwise import (
    BLOCK_SIZE,
    RowBlocks,
    build_row_blocks,
    compute_norms,
    compute_products,
)
from modeltradeoff.learners.sparse_rows import SparseRows, compress_rows, find_common_values


def find_nearest_rows(
    rows: np.ndarray, queries: np.ndarray, count: int, *, is_manhattan: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Return the distances and indices of each query's `count` nearest `rows`, nearest first.

    Of equidistant rows, the one with the lower index comes first.
    """
    unique_indices, inverse_indices = find_distinct_rows(queries)
    queries = queries[unique_indices]
    offsets = find_common_values(rows)
    keys = np.full((len(queries), count), np.inf)
    indices = np.zeros((len(queries), count), dtype=np.intp)
    blocks = build_row_blocks(rows - offsets, is_manhattan)
    sparse_queries = compress_rows(queries - offsets)
    _search_blocks(blocks, sparse_queries, is_manhattan, np.empty(BLOCK_SIZE), keys, indices)
    # The keys omit the query's norm, and would not give exactly 0 for an equal row.
    norms = [compute_norms(rows[column] - queries, is_manhattan) for column in indices.T]
    distances = np.transpose(norms if is_manhattan else np.sqrt(norms))
    return distances[inverse_indices], indices[inverse_indices]


@compile_kernel(error_model="numpy")
def _search_blocks(
    blocks: RowBlocks,
    queries: SparseRows,
    is_manhattan: bool,
    buffer: np.ndarray,
    keys: np.ndarray,
    indices: np.ndarray,
) -> None:
    values, norms, row_count = blocks
    last = keys.shape[1] - 1
    for block in range(len(values)):
        for query in range(len(keys)):
            if is_manhattan:
                for row in range(BLOCK_SIZE):
                    buffer[row] = norms[block, row]
                for entry in range(queries.starts[query], queries.starts[query + 1]):
                    column, value = queries.columns[entry], queries.values[entry]
                    for row in range(BLOCK_SIZE):
                        stored = values[block, column, row]
                        buffer[row] += abs(stored - value) - abs(stored)
            else:
                compute_products(values, block, queries, query, buffer)
                for row in range(BLOCK_SIZE):
                    buffer[row] = norms[block, row] - 2 * buffer[row]
            max_key = keys[query, last]
            nearer_count = 0
            for row in range(BLOCK_SIZE):
                nearer_count += buffer[row] < max_key
            if not nearer_count:
                continue
            for row in range(min(BLOCK_SIZE, row_count - block * BLOCK_SIZE)):
                if buffer[row] < keys[query, last]:
                    rank = last
                    while rank > 0 and buffer[row] < keys[query, rank - 1]:
                        keys[query, rank] = keys[query, rank - 1]
                        indices[query, rank] = indices[query, rank - 1]
                        rank -= 1
                    keys[query, rank] = buffer[row]
                    indices[query, rank] = block * BLOCK_SIZE + row
