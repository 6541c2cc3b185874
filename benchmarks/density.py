"""The density map against seaborn.kdeplot, from points to a rendered figure."""

import numpy as np
import pandas as pd
import seaborn
from common import measure_cpu_seconds, print_table
from matplotlib.figure import Figure

from modeltradeoff import MC_visual_density_plot


def draw_density_map(points, a, b):
    MC_visual_density_plot(points, [("A", a), ("B", b)])[0].draw_without_rendering()


def draw_with_seaborn(points, a, b):
    figure = Figure()
    joint_labels = pd.Series(2 * a + b).astype(str)
    seaborn.kdeplot(points, x="x", y="y", hue=joint_labels, levels=4, ax=figure.add_subplot())
    figure.draw_without_rendering()


def measure_both(row_count):
    points = pd.DataFrame(np.random.default_rng(0).normal(size=(row_count, 2)), columns=["x", "y"])
    a = (points.x > 0).to_numpy(int)
    b = (points.x + points.y > 0).to_numpy(int)
    seconds, _ = measure_cpu_seconds(draw_density_map, points, a, b)
    seaborn_seconds, _ = measure_cpu_seconds(draw_with_seaborn, points, a, b)
    return {
        "rows": row_count,
        "modeltradeoff": seconds,
        "seaborn": seaborn_seconds,
        "ratio": seaborn_seconds / seconds,
    }


if __name__ == "__main__":
    measure_both(500)  # Loads the fonts and the lazy imports.
    print_table([measure_both(row_count) for row_count in (4000, 100_000)])
