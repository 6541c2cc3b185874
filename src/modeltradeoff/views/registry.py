"""The views by name."""

from collections.abc import Callable

from modeltradeoff.errors import make_unknown_name_error
from modeltradeoff.views import clusters, groups, maps, meta_model, performance, rules, similarity
from modeltradeoff.views.view import View

# Each takes a `Tradeoff`, then the two models if it compares a pair, then its own options.
VIEW_BUILDERS: dict[str, Callable[..., View]] = {
    "scores": performance.build_scores_view,
    "ties": performance.build_ties_view,
    "metrics": performance.build_metrics_view,
    "curves": performance.build_curves_view,
    "by_target": performance.build_by_target_view,
    "findings": rules.build_findings_view,
    "segments": rules.build_segments_view,
    "switch": groups.build_switch_view,
    "disparity": groups.build_disparity_view,
    "churn": groups.build_churn_view,
    "agreement": similarity.build_agreement_view,
    "information": similarity.build_information_view,
    "landscape": similarity.build_landscape_view,
    "dendrogram": similarity.build_dendrogram_view,
    "clusters": clusters.build_clusters_view,
    "panels": maps.build_panels_view,
    "density": maps.build_density_view,
    "scatter": maps.build_scatter_view,
    "mismatches": maps.build_mismatches_view,
    "biplot": maps.build_biplot_view,
    "meta_model": meta_model.build_meta_model_view,
}


def get_view_builder(name: str) -> Callable[..., View]:
    """Return the function that builds the view with this name."""
    if name not in VIEW_BUILDERS:
        raise make_unknown_name_error("view", name, VIEW_BUILDERS)
    return VIEW_BUILDERS[name]
