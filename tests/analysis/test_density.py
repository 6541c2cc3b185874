import numpy as np
import pytest
from scipy.stats import norm

from modeltradeoff.analysis.density import compute_bounds, estimate_density


def test_estimate_density_is_close_to_the_exact_kernel_density():
    points = np.random.default_rng(0).normal([0, 5], [1, 3], (1000, 2))
    grid = estimate_density(points, compute_bounds(points))
    bandwidths = points.std(axis=0, ddof=1) * 1000 ** (-1 / 6)
    kernels = norm.pdf(grid[["x", "y"]].to_numpy()[:, None], points, bandwidths)
    expected = kernels.prod(axis=2).mean(axis=1)
    assert abs(grid["density"] - expected).max() < 0.03 * expected.max()
    enclosed = expected[grid["mass"] <= 0.5].sum() / expected.sum()
    assert enclosed == pytest.approx(0.5, abs=0.01)


def test_estimate_density_of_identical_points_integrates_to_one():
    points = np.ones((20, 2))
    grid = estimate_density(points, compute_bounds(points))
    cell_area = np.diff(grid["x"].unique())[0] * np.diff(grid["y"].unique())[0]
    assert grid["density"].sum() * cell_area == pytest.approx(1)


def test_bounds_pad_all_but_the_outermost_points():
    points = np.column_stack([np.arange(1001.0), np.full(1001, 5.0)])
    np.testing.assert_allclose(compute_bounds(points), [[2 - 199.2, 4], [998 + 199.2, 6]])


def test_points_at_cell_centers_give_exact_density():
    points = np.random.default_rng(0).integers([10, 20], [50, 40], (12, 2)) * 2 + 4.0
    grid = estimate_density(points, np.array([[3.0, 3], [131, 131]]))
    bandwidths = points.std(axis=0, ddof=1) * 12 ** (-1 / 6)
    kernels = norm.pdf(grid[["x", "y"]].to_numpy()[:, None], points, bandwidths)
    np.testing.assert_allclose(grid["density"], kernels.prod(axis=2).mean(axis=1))
    assert grid["mass"].max() == pytest.approx(1)
