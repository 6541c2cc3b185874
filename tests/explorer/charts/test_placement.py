import numpy as np
from scipy.spatial.distance import pdist

from modeltradeoff.explorer.charts.placement import MarkerPlacer


def test_place_marker_separates_markers_and_moves_none_far():
    points = np.random.default_rng(0).integers(10, 90, (4, 2)).repeat(60, axis=0)
    placer = MarkerPlacer((100, 100), spacing=8, max_shift=20)
    positions = [placer.place_marker(point) for point in points]
    is_placed = np.array([position is not None for position in positions])
    placed = np.array([position for position in positions if position])
    assert 40 < len(placed) < len(points)
    assert pdist(placed).min() >= 8
    assert np.linalg.norm(placed - points[is_placed], axis=1).max() <= 20.5
    assert placed.min() >= 0
    assert placed.max() <= 100


def test_place_marker_without_shift_refuses_a_taken_position():
    placer = MarkerPlacer((100, 100), spacing=8, max_shift=20)
    assert placer.place_marker(np.array([50, 50]), may_shift=False) == (50, 50)
    assert placer.place_marker(np.array([53, 50]), may_shift=False) is None
