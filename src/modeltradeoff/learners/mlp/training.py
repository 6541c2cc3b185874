"""scikit-learn's SGD and Adam, over the compiled gradient."""

from typing import Any, NamedTuple

import numpy as np

from modeltradeoff.learners.compilation import compile_kernel
from modeltradeoff.learners.distinct import find_distinct_rows
from modeltradeoff.learners.mlp.backpropagation import (
    ACTIVATIONS,
    CHUNK_SIZE,
    OUTPUT_ACTIVATIONS,
    TILE_SIZE,
    Batch,
    Problem,
    compute_gradient,
)
from modeltradeoff.learners.mlp.simd import LANE_COUNT
from modeltradeoff.learners.sparse_rows import SparseRows, compress_rows, find_common_values

# Smaller magnitudes become 0, because products of them are subnormal numbers, which are slow.
_MIN_MAGNITUDE = np.float32(1e-16)
_MIN_SQUARE = np.float32(1e-35)
_CACHE_LINE_FLOATS = 16
# A stored entry of a sparse column costs about as much as four entries of a dense one.
_MIN_DENSE_FRACTION = 0.25


class _Optimizer(NamedTuple):
    """Settings, and state in the layout of the parameters. `beta_1` is also SGD's momentum."""

    is_adam: bool
    is_nesterov: bool
    alpha: float
    beta_1: float
    beta_2: float
    epsilon: float
    is_trainable: np.ndarray
    is_penalized: np.ndarray
    gradient: np.ndarray
    first_moment: np.ndarray
    second_moment: np.ndarray


class Trainer:
    """Holds a network's parameters and optimizer state between epochs.

    Parameters
    ----------
    model : MLPClassifier or MLPRegressor
        The settings and the initial weights.
    X, y : ndarray
        The rows, and their targets with a column per output.
    sample_weight : ndarray
        The weight of each row.
    batch_size : int
        The rows in a mini-batch.
    """

    def __init__(
        self, model: Any, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray, batch_size: int
    ) -> None:
        self._unit_count = model.coefs_[0].shape[1]
        self._output_count = y.shape[1]
        self._block_count = -(-self._unit_count // LANE_COUNT)
        self._step_count = 0
        unique_indices, row_indices = find_distinct_rows(X)
        self._input_order, dense_rows, sparse_rows = _split_inputs(X[unique_indices])
        self._problem = Problem(
            dense_rows,
            sparse_rows,
            row_indices.astype(np.uint32),
            np.ascontiguousarray(y, dtype=float),
            np.ascontiguousarray(sample_weight, dtype=float),
            len(self._input_order),
            self._block_count,
            ACTIVATIONS.index(model.activation),
            OUTPUT_ACTIVATIONS.index(model.out_activation_),
        )
        activation_count = CHUNK_SIZE * self._block_count * LANE_COUNT
        self._batch = Batch(
            slot_of_row=np.full(len(dense_rows), -1, dtype=np.int32),
            row_of_slot=np.zeros(batch_size, dtype=np.uint32),
            weights=np.zeros(batch_size),
            target_sums=np.zeros((batch_size, self._output_count)),
            inputs=np.zeros((CHUNK_SIZE, dense_rows.shape[1]), dtype=np.float32),
            hidden=_allocate_aligned(activation_count),
            slopes=_allocate_aligned(activation_count),
            outputs=np.zeros((CHUNK_SIZE, self._output_count)),
            deltas=np.zeros((CHUNK_SIZE, self._output_count), dtype=np.float32),
        )
        self._params = self._pack_params(model.coefs_, model.intercepts_)
        is_adam = model.solver == "adam"
        self._optimizer = _Optimizer(
            is_adam=is_adam,
            is_nesterov=bool(model.nesterovs_momentum),
            alpha=float(model.alpha),
            beta_1=float(model.beta_1 if is_adam else model.momentum),
            beta_2=float(model.beta_2),
            epsilon=float(model.epsilon),
            is_trainable=self._pack_params([1, 1], [1, 1]),
            is_penalized=self._pack_params([1, 1], [0, 0]),
            gradient=_allocate_aligned(len(self._params)),
            first_moment=_allocate_aligned(len(self._params)),
            second_moment=_allocate_aligned(len(self._params)),
        )

    def run_epoch(self, order: np.ndarray, learning_rate: float) -> float:
        """Train on the rows in this order, and return the mean penalized loss."""
        loss, self._step_count = _run_epoch(
            self._problem,
            self._batch,
            self._optimizer,
            self._params,
            order,
            float(learning_rate),
            self._step_count,
        )
        return loss

    def unpack_params(self, dtype: Any) -> tuple[list[np.ndarray], list[np.ndarray]]:
        """Return scikit-learn's `coefs_` and `intercepts_`."""
        hidden, output, output_bias = self._split_params(self._params.astype(dtype))
        hidden = np.hstack(list(hidden))[np.argsort(self._input_order), : self._unit_count]
        coefs = [hidden[:-1].copy(), output[:, : self._unit_count].T.copy()]
        return coefs, [hidden[-1].copy(), output_bias.copy()]

    def _pack_params(self, coefs: list[Any], intercepts: list[Any]) -> np.ndarray:
        width = self._block_count * LANE_COUNT
        vector_count = len(self._input_order) + self._output_count
        params = _allocate_aligned(vector_count * width + self._output_count)
        hidden, output, output_bias = self._split_params(params)
        padded = np.zeros((len(self._input_order), width))
        padded[:-1, : self._unit_count] = coefs[0]
        padded[-1, : self._unit_count] = intercepts[0]
        hidden[:] = np.hsplit(padded[self._input_order], self._block_count)
        output[:, : self._unit_count] = np.transpose(coefs[1])
        output_bias[:] = intercepts[1]
        return params

    def _split_params(self, params: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return views of the hidden layer, the output weights and the output biases."""
        hidden_size = self._block_count * len(self._input_order) * LANE_COUNT
        hidden, output, output_bias = np.split(params, [hidden_size, -self._output_count])
        return (
            hidden.reshape(self._block_count, -1, LANE_COUNT),
            output.reshape(self._output_count, -1),
            output_bias,
        )


def _split_inputs(X: np.ndarray) -> tuple[np.ndarray, np.ndarray, SparseRows]:
    """Return the order of the inputs, densest first, and the rows as `Problem` holds them.

    The inputs are the columns of `X` and then a constant 1.
    """
    inputs = np.column_stack([X, np.ones(len(X))])
    common_values = find_common_values(inputs)
    stored_fractions = (inputs != common_values).mean(axis=0)
    order = np.argsort(-stored_fractions, kind="stable")
    dense_count = int(np.count_nonzero(stored_fractions >= _MIN_DENSE_FRACTION))
    tile_count = min(-(-dense_count // TILE_SIZE), len(order) // TILE_SIZE)
    inputs = inputs[:, order]
    dense_rows = inputs[:, : tile_count * TILE_SIZE].astype(np.float32, order="C")
    remainders = np.vstack([inputs - common_values[order], common_values[order]])
    remainders[:, : tile_count * TILE_SIZE] = 0
    return order, dense_rows, compress_rows(remainders, np.float32)


def _allocate_aligned(size: int) -> np.ndarray:
    """Return float32 zeros that start on a cache line, so that no vector load straddles two."""
    buffer = np.zeros(size + _CACHE_LINE_FLOATS, dtype=np.float32)
    start = -(buffer.ctypes.data // buffer.itemsize) % _CACHE_LINE_FLOATS
    return buffer[start : start + size]


@compile_kernel(error_model="numpy")
def _run_epoch(
    problem: Problem,
    batch: Batch,
    optimizer: _Optimizer,
    params: np.ndarray,
    order: np.ndarray,
    learning_rate: float,
    step_count: int,
) -> tuple[float, int]:
    total_loss = 0.0
    for start in range(0, len(order), len(batch.weights)):
        samples = order[start : start + len(batch.weights)]
        loss, weight = compute_gradient(problem, samples, batch, params, optimizer.gradient)
        if weight == 0:
            continue
        step_count += 1
        rate = learning_rate
        if optimizer.is_adam:
            rate *= np.sqrt(1 - optimizer.beta_2**step_count) / (1 - optimizer.beta_1**step_count)
        squared_norm = _update_params(optimizer, params, rate, weight)
        total_loss += (loss + optimizer.alpha * squared_norm / 2) / weight * len(samples)
    return total_loss / len(order), step_count


@compile_kernel(fastmath=True, error_model="numpy")
def _update_params(optimizer: _Optimizer, params: np.ndarray, rate: float, weight: float) -> float:
    """Take one step and reset the gradient. Return the weights' squared norm before the step."""
    zero = np.float32(0)
    step_size = np.float32(rate)
    scale = np.float32(1 / weight)
    alpha = np.float32(optimizer.alpha)
    beta_1 = np.float32(optimizer.beta_1)
    gradient = optimizer.gradient
    first_moment = optimizer.first_moment
    second_moment = optimizer.second_moment
    squared_norm = zero
    for index in range(len(params)):
        penalized = params[index] * optimizer.is_penalized[index]
        squared_norm += penalized * penalized
        slope = (gradient[index] + alpha * penalized) * scale * optimizer.is_trainable[index]
        gradient[index] = zero if abs(slope) < _MIN_MAGNITUDE else slope
    if optimizer.is_adam:
        beta_2 = np.float32(optimizer.beta_2)
        gain_1 = np.float32(1 - optimizer.beta_1)
        gain_2 = np.float32(1 - optimizer.beta_2)
        epsilon = np.float32(optimizer.epsilon)
        for index in range(len(params)):
            slope = gradient[index]
            mean = beta_1 * first_moment[index] + gain_1 * slope
            square = beta_2 * second_moment[index] + gain_2 * slope * slope
            first_moment[index] = mean if abs(mean) > _MIN_MAGNITUDE else zero
            second_moment[index] = square if square > _MIN_SQUARE else zero
            params[index] -= step_size * mean / (np.sqrt(square) + epsilon)
            gradient[index] = zero
    else:
        for index in range(len(params)):
            step = step_size * gradient[index]
            velocity = beta_1 * first_moment[index] - step
            first_moment[index] = velocity if abs(velocity) > _MIN_MAGNITUDE else zero
            params[index] += beta_1 * velocity - step if optimizer.is_nesterov else velocity
            gradient[index] = zero
    return float(squared_norm)
