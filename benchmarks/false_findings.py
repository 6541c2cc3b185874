"""How often a rule or a segment is reported when two models differ by chance alone.

Usage: python benchmarks/false_findings.py [RUN_COUNT]

Each model flips a linear rule's label for a random tenth of 400 entities. An entity's rows share
its labels, and its features up to a little noise.
"""

import sys

import numpy as np
import pandas as pd
from common import print_table

from modeltradeoff import Comparison

ENTITY_COUNT = 400


def simulate_comparison(seed, rows_per_entity, is_weighted):
    rng = np.random.default_rng(seed)
    entities = np.arange(ENTITY_COUNT).repeat(rows_per_entity)
    features = rng.normal(size=(ENTITY_COUNT, 4))
    labels = features[:, 0] + features[:, 1] > 0.5
    y, a, b = ((labels ^ (rng.random(ENTITY_COUNT) < 0.1))[entities] for _ in range(3))
    X = pd.DataFrame(features[entities] + rng.normal(0, 0.05, (len(entities), 4)))
    weights = rng.lognormal(size=len(X)) if is_weighted else None
    entity_id = entities if rows_per_entity > 1 else False
    return Comparison(X, {"A": a, "B": b}, y, entity_id=entity_id, sample_weight=weights)


def main():
    run_count = int(sys.argv[1]) if len(sys.argv) > 1 else 200
    records = []
    for rows_per_entity, is_weighted in [(1, False), (1, True), (3, False), (10, False)]:
        record = {"rows an entity": rows_per_entity, "weighted": is_weighted, "runs": run_count}
        outcomes = []
        for seed in range(run_count):
            tradeoff = simulate_comparison(seed, rows_per_entity, is_weighted).tradeoff
            outcomes.append((len(tradeoff.findings) > 0, len(tradeoff.get_segments("A", "B")) > 0))
        record["with a rule"], record["with a segment"] = np.sum(outcomes, axis=0)
        record["with either"] = np.any(outcomes, axis=1).sum()
        records.append(record)
    print_table(records)


if __name__ == "__main__":
    main()
