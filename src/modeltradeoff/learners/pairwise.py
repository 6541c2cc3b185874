"""Kernel values and distances between query rows and stored rows, skipping the queries' zeros."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.sparse_rows import SparseRows

KERNELS = ("linear", "poly", "rbf", "sigmoid")
# Stored rows are visited in blocks of this many, which stay in the processor's cache.
BLOCK_SIZE = 256
# exp(-80) is negligible, and still a normal number in single precision.
_MIN_EXPONENT = -80.0
_LOG_2 = 0.6931471805599453


class Kernel(NamedTuple):
    """A kernel function, as in libsvm with `coef0=0`. `kind` is an index in `KERNELS`."""

    kind: int
    gamma: float
    degree: int


class RowBlocks(NamedTuple):
    """Rows as an array of shape (block, column, row in block), with zeros after the last."""

    values: np.ndarray
    norms: np.ndarray
    row_count: int


def compute_norms(X: np.ndarray, is_manhattan: bool = False) -> np.ndarray:
    """Return each row's squared Euclidean norm, or its Manhattan norm."""
    return np.abs(X).sum(axis=1) if is_manhattan else np.einsum("ij,ij->i", X, X)


def build_row_blocks(X: np.ndarray, is_manhattan: bool = False) -> RowBlocks:
    """Return `X` and its norms in blocks."""
    padded = np.pad(X, [(0, -len(X) % BLOCK_SIZE), (0, 0)])
    values = padded.reshape(-1, BLOCK_SIZE, X.shape[1]).transpose(0, 2, 1)
    norms = compute_norms(padded, is_manhattan).reshape(-1, BLOCK_SIZE)
    return RowBlocks(np.ascontiguousarray(values), norms, len(X))


@compile_kernel(error_model="numpy")
def compute_products(
    blocks: np.ndarray, block: int, queries: SparseRows, query: int, out: np.ndarray
) -> None:
    """Write the dot products of one query with one block of `RowBlocks.values` to `out`."""
    start = np.int64(queries.starts[query])
    stop = np.int64(queries.starts[query + 1])
    for row in range(BLOCK_SIZE):
        out[row] = 0.0
    # Four columns at a time save three of four passes over `out`.
    while start + 4 <= stop:
        column_0, value_0 = queries.columns[start], queries.values[start]
        column_1, value_1 = queries.columns[start + 1], queries.values[start + 1]
        column_2, value_2 = queries.columns[start + 2], queries.values[start + 2]
        column_3, value_3 = queries.columns[start + 3], queries.values[start + 3]
        for row in range(BLOCK_SIZE):
            first = value_0 * blocks[block, column_0, row] + value_1 * blocks[block, column_1, row]
            last = value_2 * blocks[block, column_2, row] + value_3 * blocks[block, column_3, row]
            out[row] += first + last
        start += 4
    for entry in range(start, stop):
        column, value = queries.columns[entry], queries.values[entry]
        for row in range(BLOCK_SIZE):
            out[row] += value * blocks[block, column, row]


@intrinsic
def _compute_power_of_two(typing_context: Any, exponent: Any) -> Any:
    """Return 2 to a whole-numbered float in [-1022, 1023], by setting the exponent's bits."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        biased = builder.fadd(arguments[0], ir.DoubleType()(2.0**52 + 1023), flags=("contract",))
        bits = builder.shl(builder.bitcast(biased, ir.IntType(64)), ir.IntType(64)(52))
        return builder.bitcast(bits, ir.DoubleType())

    return types.float64(types.float64), emit_code


@compile_kernel(fastmath=True, error_model="numpy")
def apply_kernel(
    kernel: Kernel, norms: np.ndarray, block: int, query_norm: float, values: np.ndarray
) -> None:
    """Replace the dot products in `values` by the kernel's values."""
    if kernel.kind == 1:
        for row in range(BLOCK_SIZE):
            values[row] *= kernel.gamma
        # Constant exponents, unlike variable ones, are vectorized.
        for row in range(BLOCK_SIZE):
            x = values[row]
            if kernel.degree == 2:
                values[row] = x * x
            elif kernel.degree == 3:
                values[row] = x * x * x
            else:
                values[row] = x**kernel.degree
    elif kernel.kind == 2:
        # The C library's exp takes one number at a time. This series is exact to 1e-11.
        for row in range(BLOCK_SIZE):
            exponent = kernel.gamma * (2 * values[row] - norms[block, row] - query_norm)
            exponent = exponent if exponent > _MIN_EXPONENT else _MIN_EXPONENT
            halvings = np.floor(exponent * (1 / _LOG_2) + 0.5)
            x = exponent - halvings * _LOG_2
            series = 1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * (1 / 362880)))
            series = 1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * series)))
            values[row] = (1 + x * (1 + x * series)) * _compute_power_of_two(halvings)
    elif kernel.kind == 3:
        for row in range(BLOCK_SIZE):
            values[row] = np.tanh(kernel.gamma * values[row])


@compile_kernel(fastmath=True, error_model="numpy")
def add_kernel_sums(
    kernel: Kernel,
    rows: RowBlocks,
    coefficients: np.ndarray,
    queries: SparseRows,
    query_norms: np.ndarray,
    buffer: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Add to `sums[model, query]` the kernel's values weighted by `coefficients[model]`.

    `coefficients` has the shape (model, block, row in block), and `buffer` that of one block.
    """
    for block in range(len(rows.values)):
        for query in range(len(query_norms)):
            compute_products(rows.values, block, queries, query, buffer)
            apply_kernel(kernel, rows.norms, block, query_norms[query], buffer)
            for model in range(len(coefficients)):
                total = 0.0
                for row in range(BLOCK_SIZE):
                    total += coefficients[model, block, row] * buffer[row]
                sums[model, query] += total
