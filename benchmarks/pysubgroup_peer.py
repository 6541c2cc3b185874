"""pysubgroup's side of `segments.py`. It runs in its own environment.

It reads a CSV file in which the held-out rows have no `difference`, and prints JSON. A beam search
of width 10 and depth 3 is run up to five times, each on the rows that are not yet covered.
"""

import json
import sys
import time

import numpy as np
import pandas as pd
import pysubgroup

MAX_SEGMENTS = 5
BEAM_WIDTH = 10


def find_segments(table):
    selectors = pysubgroup.create_selectors(
        table, nbins=10, ignore=["difference"], intervals_only=False
    )
    baseline = max(table["difference"].mean(), 0)
    segments = []
    while len(segments) < MAX_SEGMENTS and len(table):
        task = pysubgroup.SubgroupDiscoveryTask(
            table,
            pysubgroup.NumericTarget("difference"),
            selectors,
            pysubgroup.StandardQFNumeric(0.5),
            result_set_size=1,
            depth=3,
        )
        _, segment = pysubgroup.BeamSearch(BEAM_WIDTH).execute(task).to_descriptions()[0]
        is_covered = segment.covers(table)
        if not table["difference"][is_covered].mean() > baseline:
            break
        segments.append(segment)
        table = table[~is_covered]
    return segments


def main():
    table = pd.read_csv(sys.argv[1])
    is_held_out = table["difference"].isna()
    start = time.process_time()
    segments = find_segments(table[~is_held_out])
    seconds = time.process_time() - start
    is_covered = np.zeros(is_held_out.sum(), dtype=bool)
    for segment in segments:
        is_covered |= segment.covers(table[is_held_out])
    print(json.dumps({"seconds": seconds, "is_covered": is_covered.tolist()}))


if __name__ == "__main__":
    main()
