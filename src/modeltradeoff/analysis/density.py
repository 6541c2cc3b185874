"""Kernel density estimates in a plane."""

import numpy as np
import pandas as pd

GRID_SIZE = 64
_OUTLIER_FRACTION = 0.002


def compute_bounds(points: np.ndarray) -> np.ndarray:
    """Return the low and the high corner of a padded box around all but the outermost points."""
    low, high = np.quantile(points, [_OUTLIER_FRACTION, 1 - _OUTLIER_FRACTION], axis=0)
    padding = np.where(high - low > 1e-9, 0.2 * (high - low), 1)
    return np.array([low - padding, high + padding])


def estimate_density(points: np.ndarray, bounds: np.ndarray) -> pd.DataFrame:
    """Estimate a Gaussian kernel density on a grid, with Scott's bandwidth on each axis.

    The points are binned first, so the cost barely depends on their number.

    Returns
    -------
    DataFrame
        A row per cell: `x`, `y`, `density`, and `mass`, the fraction of the density that lies
        inside the contour through the cell.
    """
    counts, x_edges, y_edges = np.histogram2d(points[:, 0], points[:, 1], GRID_SIZE, bounds.T)
    cell_size = (bounds[1] - bounds[0]) / GRID_SIZE
    bandwidths = np.maximum(points.std(axis=0, ddof=1) * len(points) ** (-1 / 6) / cell_size, 1)
    x_kernel, y_kernel = (_build_kernel_matrix(bandwidth) for bandwidth in bandwidths)
    cell_masses = (x_kernel @ counts @ y_kernel).ravel() / len(points)
    order = np.argsort(-cell_masses, kind="stable")
    enclosed_masses = np.empty_like(cell_masses)
    enclosed_masses[order] = np.cumsum(cell_masses[order]) / (cell_masses.sum() or 1)
    enclosed_masses[cell_masses == 0] = 1
    centers = ((edges[1:] + edges[:-1]) / 2 for edges in (x_edges, y_edges))
    x, y = np.meshgrid(*centers, indexing="ij")
    densities = cell_masses / cell_size.prod()
    return pd.DataFrame(
        {"x": x.ravel(), "y": y.ravel(), "density": densities, "mass": enclosed_masses}
    )


def _build_kernel_matrix(bandwidth: float) -> np.ndarray:
    offsets = np.subtract.outer(np.arange(GRID_SIZE), np.arange(GRID_SIZE)) / bandwidth
    return np.exp(-(offsets**2) / 2) / (bandwidth * np.sqrt(2 * np.pi))
