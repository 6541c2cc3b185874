"""The appendix: the views of He and Shaposhnik's paper."""

from dataclasses import replace

import pandas as pd

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.analysis.joint import count_joint_labels, list_joint_labels
from modeltradeoff.analysis.overview import rank_pairs, sample_test_rows
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.report.blocks import Attachment, Block, Chart, Section, Table, Text
from modeltradeoff.report.wording import format_percent
from modeltradeoff.views import clusters, maps, similarity
from modeltradeoff.views.meta_model import build_meta_model_view

_MAX_CLUSTERS = 10
_MIN_CLUSTER_ROWS = 50
_MAX_MATRIX_CLASSES = 6
# Scoring the meta-model on all of a large input would copy its features.
_MAX_META_MODEL_ROWS = 100_000


def build_paper_views_section(tradeoff: Tradeoff, *, show_rows: bool = False) -> Section | None:
    """Return the folded appendix. Its maps draw individual rows only with `show_rows`."""
    candidates = [
        _build_similarity_section(tradeoff),
        _build_clusters_section(tradeoff),
        _build_pair_section(tradeoff, show_rows),
    ]
    sections = list(filter(None, candidates))
    if not sections:
        return None
    note = (
        "These views, from He and Shaposhnik (JAIR 76, 2023), describe the test rows. They test "
        "nothing, and the recommendation does not rest on them."
    )
    return Section("Appendix: the paper's views", [Text(note, "note"), *sections])


def _build_similarity_section(tradeoff: Tradeoff) -> Section | None:
    test = tradeoff.data.test
    if len(test.models) < 2:
        return None
    agreement = similarity.build_agreement_view(tradeoff)
    information = similarity.build_information_view(tradeoff)
    pairs = rank_pairs(agreement.table.loc[test.models, test.models])
    verb = "predict the same band for" if test.is_regression else "agree on"
    sentence = (
        f"{pairs[0].first} and {pairs[0].second} {verb} {format_percent(pairs[0].rate)} of rows"
    )
    blocks: list[Block] = [Chart(agreement, name="agreement")]
    if len(pairs) == 1:
        blocks.append(Attachment(information.table, "information"))
    else:
        sentence += (
            f", the most of any two. {pairs[-1].first} and {pairs[-1].second} have the least, "
            f"{format_percent(pairs[-1].rate)}"
        )
        caption = "The higher a cell, the more one model's answer tells about the other's."
        blocks += [
            Chart(similarity.build_landscape_view(tradeoff), name="landscape"),
            Chart(similarity.build_dendrogram_view(tradeoff), name="dendrogram"),
            Chart(information, caption, "information"),
        ]
    return Section("How alike the models are", [Text(f"{sentence}."), *blocks], folded=True)


def _build_clusters_section(tradeoff: Tradeoff) -> Section | None:
    test = tradeoff.data.test
    cluster_count = min(_MAX_CLUSTERS, len(test) // _MIN_CLUSTER_ROWS)
    if not tradeoff.has_labels or test.is_regression or not len(test.schema) or cluster_count < 2:
        return None
    view = clusters.build_clusters_view(tradeoff, cluster_count, show_all_rates=False)
    descriptions = clusters.format_cluster_descriptions(tradeoff, cluster_count)
    # The view's last notes describe the clusters, as the table does.
    chart = Chart(replace(view, notes=view.notes[: -len(descriptions)]), name="clusters")
    table = Table(
        descriptions.rename_axis("Cluster").set_axis(["Rows", "What sets it apart"], axis=1),
        "Rows with similar features form a cluster.",
        formats={"Rows": ","},
    )
    return Section("How they do on each cluster of rows", [chart, table], folded=True)


def _build_pair_section(tradeoff: Tradeoff, show_rows: bool) -> Section | None:
    test = tradeoff.data.test
    if not tradeoff.rivals:
        return None
    a = tradeoff.reference
    b = tradeoff.rivals[0]
    counts = count_joint_labels(test, a, b)
    mismatches = [label for label in list_joint_labels(a, b, test) if label.is_mismatch]
    commonest = max(mismatches, key=lambda label: counts[label.a, label.b], default=None)
    if commonest is None or not counts[commonest.a, commonest.b]:
        return None
    stored_table = pd.DataFrame(
        counts, pd.Index(test.classes, name=f"{a} says"), [f"{b} says {c}" for c in test.classes]
    )
    blocks: list[Block] = [Attachment(stored_table, "joint_labels")]
    if len(test.classes) <= _MAX_MATRIX_CLASSES:
        index = pd.Index([f"{a}: {name}" for name in test.class_names], name="Answers")
        table = pd.DataFrame(counts, index, [f"{b}: {name}" for name in test.class_names])
        formats = dict.fromkeys(table.columns, ",")
        blocks.append(Table(table, "The number of test rows with each pair of answers.", formats))
    if len(test.schema) and (show_rows or counts[commonest.a, commonest.b] >= MIN_GROUP_ROWS):
        joint = test.classes[commonest.a], test.classes[commonest.b]
        density_caption = (
            "A disagreement with a region of its own affects a particular kind of row."
        )
        tree_caption = "A small tree that looks for the commonest kind of disagreement."
        sample = sample_test_rows(tradeoff, _MAX_META_MODEL_ROWS)
        if sample is not tradeoff:
            tree_caption += f" It uses a sample of {len(sample.data.test):,} test rows."
        blocks += [
            Chart(
                maps.build_density_view(tradeoff, a, b, show_rows=show_rows),
                density_caption,
                "density",
            ),
            Chart(maps.build_biplot_view(tradeoff, a, b, show_rows=show_rows), name="biplot"),
            Chart(
                build_meta_model_view(sample, a, b, joint, "tree", "f1"),
                tree_caption,
                "meta_model",
            ),
        ]
    return Section(f"{a} and {b} in detail", blocks, folded=True)
