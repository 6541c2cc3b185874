"""Products with the kernel exp(-|x - z|² / 2) that skip the pairs too far apart to matter."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from modeltradeoff.errors import InputError

MAX_KERNEL_BYTES = 2_500_000_000
_BLOCK_ROWS = 64
_NEGLIGIBLE_EXPONENT = -23.0  # a kernel value of 1e-10
_UNDERFLOW_EXPONENT = -745.2
# A term this far below a row's largest is lost to rounding in their sum.
_PRECISION_EXPONENT = 50.0
_BYTES_PER_SPARSE_ENTRY = 12


class Block(NamedTuple):
    """The dense or sparse values at `[rows, columns]` of a matrix."""

    rows: slice
    columns: slice
    values: np.ndarray | sparse.sparray


class GaussianKernel:
    """The kernel against `rows`, which it keeps sorted by the column of greatest variance."""

    def __init__(self, rows: np.ndarray) -> None:
        self.sort_column = int(rows.std(axis=0).argmax())
        self.order = np.argsort(rows[:, self.sort_column], kind="stable")
        self.rows = rows[self.order]

    def multiply_vector(self, queries: np.ndarray, vector: np.ndarray) -> np.ndarray:
        """Return K(queries, rows) @ vector in full: far from all rows, tiny terms set the sign."""
        order = np.argsort(queries[:, self.sort_column], kind="stable")
        product = np.empty(len(queries))
        for rows, columns, exponents in self._compute_exponents(
            queries[order], _UNDERFLOW_EXPONENT
        ):
            largest = exponents.max(axis=1, keepdims=True, initial=-np.inf)
            is_kept = exponents > np.maximum(largest - _PRECISION_EXPONENT, _UNDERFLOW_EXPONENT)
            if _is_sparse(is_kept):
                flat_indices = np.flatnonzero(is_kept)
                row_offsets, column_offsets = np.divmod(flat_indices, is_kept.shape[1])
                terms = np.exp(exponents.ravel()[flat_indices]) * vector[columns][column_offsets]
                product[order[rows]] = np.bincount(row_offsets, terms, len(is_kept))
            else:
                values = np.exp(exponents, out=np.zeros_like(exponents), where=is_kept)
                product[order[rows]] = values @ vector[columns]
        return product

    def build_upper_blocks(self) -> list[Block]:
        """Return blocks that, added to their transposes, make K(rows, rows)."""
        dense_blocks = []
        sparse_entries = []
        byte_count = 0
        blocks = self._compute_exponents(self.rows, _NEGLIGIBLE_EXPONENT, is_upper=True)
        for rows, columns, exponents in blocks:
            is_kept = exponents > _NEGLIGIBLE_EXPONENT
            if _is_sparse(is_kept):
                flat_indices = np.flatnonzero(is_kept)
                row_offsets, column_offsets = np.divmod(flat_indices, is_kept.shape[1])
                values = np.exp(exponents.ravel()[flat_indices].astype(np.float32))
                values[column_offsets < len(is_kept)] /= 2
                row_indices = (row_offsets + rows.start).astype(np.int32)
                column_indices = (column_offsets + columns.start).astype(np.int32)
                sparse_entries.append((values, row_indices, column_indices))
                byte_count += _BYTES_PER_SPARSE_ENTRY * len(values)
            else:
                values = np.exp(np.maximum(exponents, _NEGLIGIBLE_EXPONENT, dtype=np.float32))
                values *= is_kept
                values[:, : len(values)] /= 2
                dense_blocks.append(Block(rows, columns, values))
                byte_count += values.nbytes
            if byte_count > MAX_KERNEL_BYTES:
                raise InputError(
                    f"the kernel of X must fit in {MAX_KERNEL_BYTES / 1e9} GB; got "
                    f"{len(self.rows):,} distinct rows; use fewer, or omit the Gaussian process"
                )
        if not sparse_entries:
            return dense_blocks
        values, row_indices, column_indices = map(np.concatenate, zip(*sparse_entries, strict=True))
        size = len(self.rows)
        matrix = sparse.csr_array((values, (row_indices, column_indices)), (size, size))
        return [*dense_blocks, Block(slice(size), slice(size), matrix)]

    def _compute_exponents(
        self, queries: np.ndarray, min_exponent: float, is_upper: bool = False
    ) -> Iterator[Block]:
        radius = np.sqrt(-2 * min_exponent)
        sort_keys = np.ascontiguousarray(self.rows[:, self.sort_column])
        # Rounding errors grow with the squared norms, so those are taken from the mean.
        mean = self.rows.mean(axis=0)
        right = self.rows - mean
        left = queries - mean
        right = np.column_stack([right, -(right**2).sum(axis=1) / 2, np.ones(len(right))])
        left = np.column_stack([left, np.ones(len(left)), -(left**2).sum(axis=1) / 2])
        needs_exact_distances = right[:, -2].min() < -1e8
        for start in range(0, len(queries), _BLOCK_ROWS):
            rows = slice(start, start + _BLOCK_ROWS)
            query_keys = queries[rows, self.sort_column]
            low, high = sort_keys.searchsorted([query_keys[0] - radius, query_keys[-1] + radius])
            columns = slice(start if is_upper else low, high)
            if needs_exact_distances:
                exponents = cdist(queries[rows], self.rows[columns], "sqeuclidean") / -2
            else:
                exponents = left[rows] @ right[columns].T
            yield Block(rows, columns, exponents)


def multiply_symmetric(upper_blocks: list[Block], vector: np.ndarray) -> np.ndarray:
    """Return K @ vector, given what `GaussianKernel.build_upper_blocks` returned."""
    product = np.zeros(len(vector))
    single_precision = vector.astype(np.float32)
    for rows, columns, values in upper_blocks:
        product[rows] += values @ single_precision[columns]
        product[columns] += values.T @ single_precision[rows]
    return product


def _is_sparse(is_kept: np.ndarray) -> bool:
    return bool(np.count_nonzero(is_kept) < is_kept.size / 10)
