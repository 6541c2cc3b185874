"""libsvm's solver: sequential minimal optimization with second-order working set selection.

See Fan, Chen and Lin (2005). The variables are the signed dual coefficients, each within its own
bounds, and their sum stays 0. A variable's residual is its target less the kernel expansion.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.pairwise import (
    BLOCK_SIZE,
    KERNELS,
    Kernel,
    RowBlocks,
    apply_kernel,
    build_row_blocks,
    compute_norms,
    compute_products,
)
from modeltradeoff.learners.sparse_rows import SparseRows, compress_rows

_TOLERANCE = 1e-3
_MIN_CURVATURE = 1e-12
_CACHE_BYTES = 400 * 2**20
# Stands for infinity, which fast floating-point code may not contain.
_HUGE = 1e300


class KernelMatrix(NamedTuple):
    """A kernel matrix with a column per variable, whose rows are computed on demand.

    As in libsvm, the most recently used rows are cached in single precision.
    """

    kernel: Kernel
    blocks: RowBlocks
    rows: SparseRows
    norms: np.ndarray
    diagonal: np.ndarray
    cache: np.ndarray
    slot_of_row: np.ndarray
    row_of_slot: np.ndarray
    last_use: np.ndarray
    clock: np.ndarray
    buffer: np.ndarray


@dataclass(frozen=True, eq=False)
class Solution:
    """The dual coefficients and the intercept, and how the solver ended."""

    coefficients: np.ndarray
    intercept: float
    iteration_count: int
    is_converged: bool


def build_kernel_matrix(kernel: Kernel, X: np.ndarray, variables_per_row: int) -> KernelMatrix:
    """Return the matrix for `X` repeated `variables_per_row` times, with an empty cache."""
    norms = compute_norms(X)
    name = KERNELS[kernel.kind]
    with np.errstate(over="ignore"):
        diagonal = {
            "linear": norms,
            "poly": (kernel.gamma * norms) ** kernel.degree,
            "rbf": np.ones(len(X)),
            "sigmoid": np.tanh(kernel.gamma * norms),
        }[name]
    if diagonal.max() > np.finfo(np.float32).max:
        raise ValueError(f"the {name} kernel reaches {diagonal.max():.1e} and overflows; scale X")
    variable_count = variables_per_row * len(X)
    slot_count = min(max(_CACHE_BYTES // (4 * variable_count), 2), len(X) + 1)
    return KernelMatrix(
        kernel=kernel,
        blocks=build_row_blocks(X),
        rows=compress_rows(X),
        norms=norms,
        diagonal=np.tile(diagonal, variables_per_row),
        cache=np.empty((slot_count, variable_count), dtype=np.float32),
        slot_of_row=np.full(len(X), -1),
        row_of_slot=np.full(slot_count, -1),
        last_use=np.zeros(slot_count, dtype=np.int64),
        clock=np.zeros(1, dtype=np.int64),
        buffer=np.empty(BLOCK_SIZE),
    )


def solve_dual(
    matrix: KernelMatrix, targets: np.ndarray, lower: np.ndarray, upper: np.ndarray, max_iter: int
) -> Solution:
    """Maximize `targets @ b - b @ matrix @ b / 2` within the bounds. -1 is no `max_iter`."""
    coefficients = np.zeros(len(targets))
    residuals = targets.astype(float)
    limit = np.iinfo(np.int64).max if max_iter == -1 else max_iter
    iteration_count, is_converged = _optimize_pairs(
        matrix, coefficients, residuals, lower, upper, upper > 0, lower < 0, residuals.copy(), limit
    )
    can_rise = coefficients < upper
    can_fall = coefficients > lower
    if (can_rise & can_fall).any():
        intercept = residuals[can_rise & can_fall].mean()
    else:
        intercept = (residuals[can_rise].max() + residuals[can_fall].min()) / 2
    return Solution(coefficients, float(intercept), iteration_count, is_converged)


@intrinsic
def _compute_maximum(typing_context: Any, a: Any, b: Any) -> Any:
    """Return the greater of two floats, in the form whose reductions LLVM vectorizes."""

    def emit_code(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function_type = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.maxnum.f64")
        return builder.call(function, arguments, fastmath=("fast",))

    return types.float64(types.float64, types.float64), emit_code


@compile_kernel(error_model="numpy")
def _load_row(matrix: KernelMatrix, variable: int) -> np.ndarray:
    row_count = matrix.blocks.row_count
    row = variable % row_count
    slot = matrix.slot_of_row[row]
    if slot < 0:
        slot = 0
        for other_slot in range(len(matrix.last_use)):
            if matrix.last_use[other_slot] < matrix.last_use[slot]:
                slot = other_slot
        if matrix.row_of_slot[slot] >= 0:
            matrix.slot_of_row[matrix.row_of_slot[slot]] = -1
        matrix.row_of_slot[slot] = row
        matrix.slot_of_row[row] = slot
        buffer = matrix.buffer
        for block in range(len(matrix.blocks.values)):
            compute_products(matrix.blocks.values, block, matrix.rows, row, buffer)
            apply_kernel(matrix.kernel, matrix.blocks.norms, block, matrix.norms[row], buffer)
            for start in range(block * BLOCK_SIZE, len(matrix.diagonal), row_count):
                destination = matrix.cache[slot, start:]
                for index in range(min(BLOCK_SIZE, row_count - block * BLOCK_SIZE)):
                    destination[index] = buffer[index]
    matrix.clock[0] += 1
    matrix.last_use[slot] = matrix.clock[0]
    return matrix.cache[slot]


@compile_kernel(error_model="numpy")
def _find_last_index(values: np.ndarray, value: float) -> int:
    stop = len(values)
    while stop > 0:
        chunk = values[max(stop - BLOCK_SIZE, 0) : stop]
        stop -= len(chunk)
        match_count = 0
        for index in range(len(chunk)):
            match_count += chunk[index] == value
        for index in range(len(chunk) - 1 if match_count else -1, -1, -1):
            if chunk[index] == value:
                return stop + index
    return 0


@compile_kernel(fastmath=True, error_model="numpy")
def _optimize_pairs(
    matrix: KernelMatrix,
    coefficients: np.ndarray,
    residuals: np.ndarray,
    lower: np.ndarray,
    upper: np.ndarray,
    can_rise: np.ndarray,
    can_fall: np.ndarray,
    keys: np.ndarray,
    max_iter: int,
) -> tuple[int, bool]:
    diagonal = matrix.diagonal
    for iteration in range(max_iter):
        max_residual = -_HUGE
        for index in range(len(keys)):
            residual = residuals[index]
            key = residual if can_rise[index] else -_HUGE
            keys[index] = key
            max_residual = _compute_maximum(max_residual, key)
        rising = _find_last_index(keys, max_residual)
        rising_row = _load_row(matrix, rising)
        rising_diagonal = diagonal[rising]

        max_violation = 0.0
        max_gain = 0.0
        for index in range(len(keys)):
            violation = _compute_maximum(max_residual - residuals[index], 0.0)
            violation = violation if can_fall[index] else 0.0
            curvature = rising_diagonal + diagonal[index] - 2.0 * rising_row[index]
            gain = violation * violation / (curvature if curvature > 0 else _MIN_CURVATURE)
            keys[index] = gain
            max_violation = _compute_maximum(max_violation, violation)
            max_gain = _compute_maximum(max_gain, gain)
        if max_violation < _TOLERANCE:
            return iteration, True
        falling = _find_last_index(keys, max_gain)
        falling_row = _load_row(matrix, falling)

        curvature = rising_diagonal + diagonal[falling] - 2.0 * rising_row[falling]
        max_rise = upper[rising] - coefficients[rising]
        max_fall = coefficients[falling] - lower[falling]
        step = (max_residual - residuals[falling]) / (
            curvature if curvature > 0 else _MIN_CURVATURE
        )
        step = min(step, max_rise, max_fall)
        coefficients[rising] = upper[rising] if step == max_rise else coefficients[rising] + step
        coefficients[falling] = lower[falling] if step == max_fall else coefficients[falling] - step
        for index in (rising, falling):
            can_rise[index] = coefficients[index] < upper[index]
            can_fall[index] = coefficients[index] > lower[index]
        for index in range(len(keys)):
            residuals[index] -= step * (np.float64(rising_row[index]) - falling_row[index])
    return max_iter, False
