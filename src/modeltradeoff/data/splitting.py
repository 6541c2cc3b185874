"""Random splits of rows that keep each entity's rows together."""

import numpy as np


def split_row_indices(
    row_count: int, first_count: int, entity_ids: np.ndarray | None = None, seed: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return the sorted indices of about `first_count` random rows, and of all others.

    With `entity_ids`, whole entities are drawn until they have at least `first_count` rows. One
    entity is always left for the second part.
    """
    rng = np.random.default_rng(seed)
    is_first = np.zeros(row_count, dtype=bool)
    if entity_ids is None:
        is_first[rng.permutation(row_count)[:first_count]] = True
    else:
        _, inverse_indices, sizes = np.unique(entity_ids, return_inverse=True, return_counts=True)
        order = rng.permutation(len(sizes))
        entity_count = np.searchsorted(np.cumsum(sizes[order]), first_count) + 1
        is_first = np.isin(inverse_indices, order[: min(entity_count, len(sizes) - 1)])
    return np.flatnonzero(is_first), np.flatnonzero(~is_first)
