"""The gradient of a mini-batch, for a network with one hidden layer.

Hidden units are processed in blocks of `LANE_COUNT`, and rows in chunks that fit the processor's
first cache. All parameters are in one float32 array: for each block a vector per input; then for
each output a vector per block; then the outputs' biases.
"""

from typing import NamedTuple

import numpy as np

from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.mlp.simd import (
    compute_exp2,
    load_vector,
    select_greater,
    store_vector,
    sum_lanes,
)
from modeltradeoff.learners.sparse_rows import SparseRows

ACTIVATIONS = ("identity", "relu", "logistic", "tanh")
OUTPUT_ACTIVATIONS = ("identity", "logistic", "softmax")
# Dense products compute this many vectors at once. A third would not fit the 16 AVX2 registers.
TILE_SIZE = 2
CHUNK_SIZE = 20 * TILE_SIZE
_LOG2_E = 1.4426950408889634
# A logistic unit is saturated to within 1e-18 here, and products of that stay normal numbers.
_MAX_EXPONENT = 60.0
_EPSILON = float(np.finfo(float).eps)


class Problem(NamedTuple):
    """The training data and the shape of the network.

    Each distinct row is the sum of its row in `dense_rows`, which has the first inputs, its row in
    `sparse_rows`, and the last of `sparse_rows`. That last one holds what all rows have in common,
    including the constant input whose weights are the biases. `row_indices` maps samples to rows.
    """

    dense_rows: np.ndarray
    sparse_rows: SparseRows
    row_indices: np.ndarray
    targets: np.ndarray
    sample_weight: np.ndarray
    input_count: int
    block_count: int
    activation: int
    output_activation: int


class Batch(NamedTuple):
    """Working memory: a slot for each distinct row of a batch, and arrays for a chunk of those."""

    slot_of_row: np.ndarray
    row_of_slot: np.ndarray
    weights: np.ndarray
    target_sums: np.ndarray
    inputs: np.ndarray
    hidden: np.ndarray
    slopes: np.ndarray
    outputs: np.ndarray
    deltas: np.ndarray


@compile_kernel(error_model="numpy")
def compute_gradient(
    problem: Problem, samples: np.ndarray, batch: Batch, params: np.ndarray, gradient: np.ndarray
) -> tuple[float, float]:
    """Add the batch's summed gradient to `gradient`. Return its summed loss and its weight."""
    slot_of_row, row_of_slot, weights, target_sums = batch[:4]
    slot_count = 0
    total_weight = 0.0
    squared_targets = 0.0
    output_count = problem.targets.shape[1]
    # Equal rows have equal activations, and the deltas are linear in the targets.
    for sample in samples:
        row = problem.row_indices[sample]
        slot = slot_of_row[row]
        if slot < 0:
            slot = slot_count
            slot_count += 1
            slot_of_row[row] = slot
            row_of_slot[slot] = row
        weight = problem.sample_weight[sample]
        weights[slot] += weight
        total_weight += weight
        for output in range(output_count):
            target = problem.targets[sample, output]
            target_sums[slot, output] += weight * target
            squared_targets += weight * target * target
    loss = 0.0
    for start in range(0, slot_count, CHUNK_SIZE):
        rows = row_of_slot[start : min(start + CHUNK_SIZE, slot_count)]
        _propagate_forward(problem, rows, batch, params)
        loss += _compute_deltas(problem, start, len(rows), batch, gradient)
        _propagate_backward(problem, rows, batch, params, gradient)
    for slot in range(slot_count):
        slot_of_row[row_of_slot[slot]] = -1
        weights[slot] = 0
    if problem.output_activation == 0:
        loss = (loss + squared_targets) / (2 * output_count)
    return loss, total_weight


@compile_kernel(inline="always")
def _add_product(
    factors: np.ndarray,
    row_count: int,
    term_count: int,
    vectors: np.ndarray,
    first_vector: int,
    totals: np.ndarray,
    first_total: int,
) -> None:
    """Add `factors[:row_count, :term_count] @ vectors` to `totals`, in whole tiles of rows."""
    for row in range(0, row_count, TILE_SIZE):
        total_0 = load_vector(totals, first_total + row)
        total_1 = load_vector(totals, first_total + row + 1)
        for term in range(term_count):
            vector = load_vector(vectors, first_vector + term)
            total_0 = total_0 + factors[row, term] * vector
            total_1 = total_1 + factors[row + 1, term] * vector
        store_vector(totals, first_total + row, total_0)
        store_vector(totals, first_total + row + 1, total_1)


@compile_kernel(error_model="numpy")
def _propagate_forward(
    problem: Problem, rows: np.ndarray, batch: Batch, params: np.ndarray
) -> None:
    """Fill `inputs`, `hidden`, `slopes` and `outputs` for a chunk of rows."""
    starts, columns, values = problem.sparse_rows
    inputs, hidden, slopes, outputs = batch[4:8]
    common_row = len(starts) - 2
    block_count = problem.block_count
    dense_count = inputs.shape[1]
    for slot in range(len(rows)):
        for column in range(dense_count):
            inputs[slot, column] = problem.dense_rows[rows[slot], column]
    for block in range(block_count):
        first = block * problem.input_count
        bias = load_vector(params, first) * 0.0
        for entry in range(starts[common_row], starts[common_row + 1]):
            bias = bias + values[entry] * load_vector(params, first + columns[entry])
        for slot in range(len(rows)):
            total = bias
            for entry in range(starts[rows[slot]], starts[rows[slot] + 1]):
                total = total + values[entry] * load_vector(params, first + columns[entry])
            store_vector(hidden, block * CHUNK_SIZE + slot, total)
        _add_product(inputs, len(rows), dense_count, params, first, hidden, block * CHUNK_SIZE)
        for index in range(block * CHUNK_SIZE, block * CHUNK_SIZE + len(rows)):
            total = load_vector(hidden, index)
            if problem.activation == 0:
                store_vector(slopes, index, 1.0)
            elif problem.activation == 1:
                store_vector(hidden, index, select_greater(0.0, total, 0.0, total))
                store_vector(slopes, index, select_greater(total, 0.0, 1.0, 0.0))
            else:
                # tanh(z) = 2 logistic(2z) - 1
                scale = 1.0 if problem.activation == 2 else 2.0
                exponent = total * (-scale * _LOG2_E)
                exponent = select_greater(_MAX_EXPONENT, exponent, exponent, _MAX_EXPONENT)
                exponent = select_greater(exponent, -_MAX_EXPONENT, exponent, -_MAX_EXPONENT)
                odds = compute_exp2(exponent)
                logistic = scale / (1.0 + odds)
                store_vector(hidden, index, logistic + (1.0 - scale))
                store_vector(slopes, index, odds * logistic * logistic)
    first_output = block_count * problem.input_count
    first_bias = len(params) - outputs.shape[1]
    for output in range(outputs.shape[1]):
        index = first_output + output * block_count
        for slot in range(len(rows)):
            total = load_vector(hidden, slot) * load_vector(params, index)
            for block in range(1, block_count):
                activations = load_vector(hidden, block * CHUNK_SIZE + slot)
                total = total + activations * load_vector(params, index + block)
            outputs[slot, output] = sum_lanes(total) + params[first_bias + output]


@compile_kernel(error_model="numpy")
def _compute_deltas(
    problem: Problem, first_slot: int, slot_count: int, batch: Batch, gradient: np.ndarray
) -> float:
    """Fill `deltas` for a chunk, reset its `target_sums`, and return its part of the loss."""
    outputs = batch.outputs
    output_count = outputs.shape[1]
    first_bias = len(gradient) - output_count
    loss = 0.0
    for slot in range(slot_count):
        weight = batch.weights[first_slot + slot]
        normalizer = 0.0
        if problem.output_activation == 2:
            max_output = outputs[slot, 0]
            for output in range(output_count):
                max_output = max(max_output, outputs[slot, output])
            for output in range(output_count):
                outputs[slot, output] = np.exp(outputs[slot, output] - max_output)
                normalizer += outputs[slot, output]
        for output in range(output_count):
            prediction = outputs[slot, output]
            target_sum = batch.target_sums[first_slot + slot, output]
            if problem.output_activation == 0:
                loss += prediction * (weight * prediction - 2 * target_sum)
            else:
                if problem.output_activation == 2:
                    prediction /= normalizer
                else:
                    prediction = 1 / (1 + np.exp(-prediction))
                    if target_sum < weight:
                        loss -= (weight - target_sum) * np.log(max(1 - prediction, _EPSILON))
                if target_sum > 0:
                    loss -= target_sum * np.log(max(prediction, _EPSILON))
            batch.deltas[slot, output] = weight * prediction - target_sum
            gradient[first_bias + output] += batch.deltas[slot, output]
            batch.target_sums[first_slot + slot, output] = 0
    return loss


@compile_kernel(error_model="numpy")
def _propagate_backward(
    problem: Problem, rows: np.ndarray, batch: Batch, params: np.ndarray, gradient: np.ndarray
) -> None:
    """Add a chunk's part to `gradient`. The hidden layer's deltas overwrite `slopes`."""
    starts, columns, values = problem.sparse_rows
    inputs, hidden, slopes, _, deltas = batch[4:]
    transposed_inputs = inputs.T
    common_row = len(starts) - 2
    block_count = problem.block_count
    for block in range(block_count):
        first = block * problem.input_count
        first_output = block_count * problem.input_count + block
        for output in range(deltas.shape[1]):
            total = load_vector(gradient, first_output + output * block_count)
            for slot in range(len(rows)):
                total = total + deltas[slot, output] * load_vector(
                    hidden, block * CHUNK_SIZE + slot
                )
            store_vector(gradient, first_output + output * block_count, total)
        delta_sum = load_vector(params, first) * 0.0
        for slot in range(len(rows)):
            delta = deltas[slot, 0] * load_vector(params, first_output)
            for output in range(1, deltas.shape[1]):
                weights = load_vector(params, first_output + output * block_count)
                delta = delta + deltas[slot, output] * weights
            delta = delta * load_vector(slopes, block * CHUNK_SIZE + slot)
            store_vector(slopes, block * CHUNK_SIZE + slot, delta)
            delta_sum = delta_sum + delta
            for entry in range(starts[rows[slot]], starts[rows[slot] + 1]):
                index = first + columns[entry]
                store_vector(gradient, index, load_vector(gradient, index) + values[entry] * delta)
        for entry in range(starts[common_row], starts[common_row + 1]):
            index = first + columns[entry]
            store_vector(gradient, index, load_vector(gradient, index) + values[entry] * delta_sum)
        _add_product(
            transposed_inputs,
            inputs.shape[1],
            len(rows),
            slopes,
            block * CHUNK_SIZE,
            gradient,
            first,
        )
