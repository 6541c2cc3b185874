"""Positions for clickable markers at which none covers another, so that a click is unambiguous."""

import numpy as np


class MarkerPlacer:
    """Assign pixel positions, one marker at a time, that are at least `spacing` apart.

    Parameters
    ----------
    size : (int, int)
        The width and the height of the area.
    spacing : int
        The least distance between two markers' centers.
    max_shift : int
        How far a marker may be moved from its point.
    """

    def __init__(self, size: tuple[int, int], spacing: int, max_shift: int) -> None:
        self._border = max(spacing, max_shift)
        self._is_blocked = np.ones(np.array(size) + 2 * self._border + 1, dtype=bool)
        inset = self._border + spacing // 2
        self._is_blocked[inset:-inset, inset:-inset] = False
        self._shifts = _list_offsets(max_shift + 0.5)
        self._footprint = _list_offsets(spacing)

    def place_marker(self, point: np.ndarray, *, may_shift: bool = True) -> tuple[int, int] | None:
        """Return the nearest free position and reserve it, or return None if there is none."""
        x, y = (round(coordinate) + self._border for coordinate in point.tolist())
        if self._is_blocked[x, y]:
            if not may_shift:
                return None
            is_blocked = self._is_blocked[x + self._shifts[0], y + self._shifts[1]]
            if is_blocked.all():
                return None
            x, y = (self._shifts[:, is_blocked.argmin()] + (x, y)).tolist()
        self._is_blocked[x + self._footprint[0], y + self._footprint[1]] = True
        return x - self._border, y - self._border


def _list_offsets(radius: float) -> np.ndarray:
    """Return the x and the y offsets of the pixels nearer than `radius`, nearest first."""
    reach = int(radius)
    offsets = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    distances = np.hypot(*offsets)
    order = np.argsort(distances, kind="stable")
    return offsets[:, order[distances[order] < radius]]
