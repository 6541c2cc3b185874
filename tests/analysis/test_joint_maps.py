import numpy as np
import pandas as pd

from modeltradeoff.analysis.joint_maps import (
    ALL_MATCHES,
    MAX_POINTS,
    OTHER_MISMATCHES,
    estimate_joint_densities,
    is_mismatch,
    merge_joint_labels,
    sample_points,
)


def make_points(counts):
    """Return test points with `counts[a, b]` of each joint label."""
    records = [
        ("test", f"{a}{b}", a, b, count) for (a, b), count in counts.items() for _ in range(count)
    ]
    points = pd.DataFrame(records, columns=["rows", "joint", "a", "b", "count"])
    x, y = np.random.default_rng(0).random((2, len(points)))
    return points.assign(x=x, y=y, sample_index=points.index)


def test_matches_and_rare_mismatches_are_merged():
    frequent = {(0, 1): 14, (1, 0): 13, (0, 2): 12, (2, 0): 11}
    points = make_points({(0, 0): 30, (1, 1): 20, **frequent, (1, 2): 10, (2, 1): 3})
    actual = merge_joint_labels(points)
    expected = frequent | {(ALL_MATCHES, ALL_MATCHES): 50, (OTHER_MISMATCHES, OTHER_MISMATCHES): 13}
    assert actual.groupby(["a", "b"])["count"].first().to_dict() == expected
    assert actual.groupby(["a", "b"]).size().to_dict() == expected
    assert actual["x"].equals(points["x"])
    assert is_mismatch(actual).equals(points["a"] != points["b"])


def test_sample_keeps_rare_joint_label():
    actual = sample_points(make_points({(0, 0): 4 * MAX_POINTS, (0, 1): 1, (1, 0): 1}))
    assert abs(len(actual) - MAX_POINTS) < 300
    assert set(actual["joint"]) == {"00", "01", "10"}


def test_joint_label_under_ten_points_has_no_density():
    points = make_points({(0, 0): 30, (0, 1): 10, (1, 0): 9})
    assert set(estimate_joint_densities(points, keep_rare_points=False)["joint"]) == {"00", "01"}
    actual = estimate_joint_densities(points, keep_rare_points=True)
    assert actual.loc[actual["mass"].isna(), "joint"].tolist() == ["10"] * 9
