"""Checks of what the paper says about where two models differ."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from modeltradeoff.experiment.claims.base import (
    MIN_TARGET_ROWS,
    Panel,
    Reading,
    format_names,
    get_meta_model,
    get_verdict,
)
from modeltradeoff.experiment.scorecard import compute_f1
from modeltradeoff.metrics.rank_metrics import RocAuc
from modeltradeoff.views.maps import build_mismatches_view

if TYPE_CHECKING:
    from modeltradeoff.analysis.meta_models.result import MetaModel

# The least accurate meta-model that the paper calls accurate, Figure 26's, has an F1 of 0.67.
_MIN_F1 = 0.65
_MIN_SEPARATION_AUC = 0.75
_MAIN_TERM_COUNT = 3


def check_meta_model(panels: Sequence[Panel], *, features: Sequence[str] = ()) -> Reading:
    """Check that the first meta-model is accurate, and that it uses the paper's `features`."""
    meta_model = get_meta_model(panels[0].view)
    sentences = [_describe_meta_model(meta_model)]
    counts = meta_model.get_counts("test")
    used_features = _list_features(meta_model)
    missing_features = [name for name in features if name not in used_features]
    if meta_model.has_rules and missing_features:
        sentences.append(f"It does not use the paper's {format_names(missing_features)}.")
    if counts[1].sum() < MIN_TARGET_ROWS:
        sentences.append(f"Under {MIN_TARGET_ROWS} rows are too few to judge it by.")
    for panel in panels[1:]:
        sentences += ["A second pair is added.", _describe_meta_model(get_meta_model(panel.view))]
    text = " ".join(sentences)
    if counts[1].sum() < MIN_TARGET_ROWS:
        return Reading(text, "cannot be checked")
    if compute_f1(counts.ravel().tolist()) < _MIN_F1:
        return Reading(text, "does not hold")
    return Reading(text, "holds in part" if missing_features else "holds")


def _describe_meta_model(meta_model: MetaModel) -> str:
    counts = meta_model.get_counts("test")
    target_count = counts[1].sum()
    text = (
        f"{meta_model.first} and {meta_model.second} differ in this way on {target_count:,} of "
        f"{counts.sum():,} test rows"
    )
    if not target_count:
        return f"{text}."
    if not meta_model.has_rules:
        return f"{text}, and the meta-model finds no rule for them."
    return (
        f"{text}. The meta-model finds {counts[1, 1]:,} of them and wrongly marks {counts[0, 1]:,} "
        f"more (F1 {compute_f1(counts.ravel().tolist()):.2f}), by "
        f"{format_names(_list_features(meta_model))}."
    )


def _list_features(meta_model: MetaModel) -> list[str]:
    """Return the features in its rules, or the most important terms of an additive model."""
    if meta_model.form == "additive":
        return meta_model.terms.nlargest(_MAIN_TERM_COUNT, "importance")["term"].tolist()
    if not meta_model.has_rules:
        return []
    conditions = (condition for rule in meta_model.rules["rule"] for condition in rule.conditions)
    return list(dict.fromkeys(condition.feature.name for condition in conditions))


def check_mismatches_separate(
    panels: Sequence[Panel], *, axes: Sequence[str] = ("x", "y")
) -> Reading:
    """Check that a line across these axes of the map separates the two mismatches."""
    a, b = panels[0].entry.pair
    points = build_mismatches_view(panels[0].tradeoff, a, b).table.dropna(subset="x")
    is_first = (points["a"] < points["b"]).to_numpy()
    counts = np.bincount(is_first, minlength=2)
    text = f"{b} alone predicts class 1 on {counts[1]:,} test rows, and {a} alone on {counts[0]:,}."
    if counts.min() < MIN_TARGET_ROWS:
        return Reading(text, "cannot be checked")
    design = np.column_stack([points[list(axes)], np.ones(len(points))])
    scores = design @ np.linalg.lstsq(design, is_first)[0]
    auc = RocAuc(2).compute_value(is_first.astype(int), scores)
    position = "the first component" if list(axes) == ["x"] else "a row's position in the plane"
    text += f" By {position}, the two kinds are told apart with an AUC of {auc:.2f}."
    return Reading(text, get_verdict([auc >= _MIN_SEPARATION_AUC]))


def check_features_high(
    panels: Sequence[Panel], *, features: Sequence[str], joint: tuple[int, int]
) -> Reading:
    """Check that each feature is above its mean on the rows that have a joint label."""
    test_set = panels[0].test_set
    a, b = panels[0].entry.pair
    has_label = (test_set[a].labels == joint[0]) & (test_set[b].labels == joint[1])
    names = test_set.class_names
    text = f"{a} predicts {names[joint[0]]} and {b} {names[joint[1]]} on {has_label.sum():,} rows."
    if has_label.sum() < MIN_TARGET_ROWS:
        return Reading(text, "cannot be checked")
    values = test_set.features[list(features)]
    shifts = (values[has_label].mean() - values.mean()) / values.std()
    listing = format_names([f"{shift:+.1f} for {name}" for name, shift in shifts.items()])
    text += f" Their mean, in standard deviations from that of all rows, is {listing}."
    return Reading(text, get_verdict(shifts > 0))


def check_two_lines(panels: Sequence[Panel]) -> Reading:
    """Check that the two models of the synthetic example are equally accurate, and differ."""
    rows = panels[0].view.table.dropna(subset="truth")
    accuracy_a = (rows["a"] == rows["truth"]).mean()
    accuracy_b = (rows["b"] == rows["truth"]).mean()
    disagreement = (rows["a"] != rows["b"]).mean()
    text = (
        f"A is right on {accuracy_a:.0%} of the rows and B on {accuracy_b:.0%}, yet they differ on "
        f"{disagreement:.0%}."
    )
    return Reading(text, get_verdict([accuracy_a == accuracy_b and disagreement > 0]))
