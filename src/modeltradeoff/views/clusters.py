"""K-means clusters of the rows: each model's rates in them, and their descriptions."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from modeltradeoff.analysis.clusters import Clustering, find_cluster_traits, fit_clusters
from modeltradeoff.analysis.feature_space import FeatureSpace, fit_feature_space
from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.analysis.performance import compute_rates_by_cluster
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.feature import Feature
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.metrics.base import format_number
from modeltradeoff.plots.matrix import plot_rates_by_cluster
from modeltradeoff.views.view import View


def get_feature_space(tradeoff: Tradeoff) -> FeatureSpace:
    """Return the standardized features, computed once for each tradeoff."""
    compute = partial(fit_feature_space, tradeoff.data)
    return tradeoff.get_or_compute("feature_space", compute, is_stored=False)


def get_clustering(tradeoff: Tradeoff, n: int = 10) -> Clustering:
    """Return `n` k-means clusters, computed once for each tradeoff."""
    compute = partial(fit_clusters, get_feature_space(tradeoff), n)
    return tradeoff.get_or_compute(("clustering", n), compute, is_stored=False)


def build_clusters_view(tradeoff: Tradeoff, n: int = 10, *, show_all_rates: bool = True) -> View:
    """Show each model's rates in `n` clusters. Without `show_all_rates`, draw only the first."""
    test = tradeoff.data.test
    test.require_y_true()
    sample = _sample_test_rows(tradeoff)
    all_rates = tradeoff.get_or_compute(
        ("cluster_rates", n),
        lambda: compute_rates_by_cluster(sample, _get_cluster_indices(tradeoff, n)),
    )
    table = all_rates[all_rates["rows"] >= MIN_GROUP_ROWS]
    rates = list(table.columns.drop("rows"))
    notes = ["Compare models within a column. A blank cell is undefined."]
    if len(test.classes) > 2 and show_all_rates:
        notes.append("Rates are averaged over the classes.")
    if len(table) < len(all_rates):
        notes.append(f"Clusters with fewer than {MIN_GROUP_ROWS} test rows are left out.")
    if len(sample) < len(test):
        notes.append(f"From a sample of {len(sample):,} of the {len(test):,} test rows.")
    descriptions = format_cluster_descriptions(tradeoff, n)
    notes += [
        f"Cluster {cluster} ({row_count:,} rows): {description}."
        for cluster, row_count, description in descriptions.itertuples()
    ]
    plot_function = partial(plot_rates_by_cluster, rates=rates if show_all_rates else rates[:1])
    return View("Metrics by cluster", table, plot_function, tuple(notes))


def format_cluster_descriptions(tradeoff: Tradeoff, n: int = 10) -> pd.DataFrame:
    """Return the test `rows` and a `description` of each cluster that has at least 10 rows."""
    sample = _sample_test_rows(tradeoff)
    traits = tradeoff.get_or_compute(
        ("cluster_traits", n), lambda: find_cluster_traits(get_clustering(tradeoff, n), sample)
    )
    sizes = np.bincount(_get_cluster_indices(tradeoff, n))
    records = []
    for cluster in np.flatnonzero(sizes >= MIN_GROUP_ROWS) + 1:
        phrases = [
            _describe_trait(sample.schema[trait["feature"]], trait)
            for trait in traits[traits["cluster"] == cluster].to_dict("records")
        ]
        description = "; ".join(phrases) or "close to the average in every feature"
        records.append((cluster, sizes[cluster - 1], description))
    return pd.DataFrame(records, columns=["cluster", "rows", "description"]).set_index("cluster")


def _sample_test_rows(tradeoff: Tradeoff) -> PredictionSet:
    compute = partial(tradeoff.data.test.sample_rows, get_feature_space(tradeoff).max_rows)
    return tradeoff.get_or_compute("cluster_sample", compute, is_stored=False)


def _get_cluster_indices(tradeoff: Tradeoff, n: int) -> np.ndarray:
    compute = partial(get_clustering(tradeoff, n).assign_rows, _sample_test_rows(tradeoff))
    return tradeoff.get_or_compute(("cluster_indices", n), compute, is_stored=False)


def _describe_trait(feature: Feature, trait: dict[Any, Any]) -> str:
    means = trait["mean"], trait["overall_mean"]
    if trait["level"] != -1:
        level = feature.format_value(trait["level"])
        overall_rate = f"{means[1]:.1%}" if means[1] < 0.01 else f"{means[1]:.0%}"
        return f"{feature.name} is {level} for {abs(means[0]):.0%} (overall {overall_rate})"
    adjectives = ("early", "late") if feature.kind == "date" else ("low", "high")
    if feature.kind in ("date", "band"):
        mean, overall_mean = (feature.format_value(round(value)) for value in means)
    else:
        mean, overall_mean = _format_distinct_numbers(*means)
    adjective = adjectives[int(trait["deviation"] > 0)]
    return f"{adjective} {feature.name} (mean {mean}, overall {overall_mean})"


def _format_distinct_numbers(first: float, second: float) -> tuple[str, str]:
    """Format both to the precision of their difference, which shows that they differ."""
    decimals = 1 - int(np.floor(np.log10(abs(first - second))))
    if max(abs(first), abs(second)) >= 1e6 or decimals > 6:
        return format_number(first), format_number(second)
    first_text, second_text = (f"{round(x, decimals) + 0.0:,.10g}" for x in (first, second))
    return first_text, second_text
