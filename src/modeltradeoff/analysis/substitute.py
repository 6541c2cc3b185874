"""The interpretable model that comes closest to a given one, and what using it would cost."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from modeltradeoff.analysis.multiplicity import compute_disagreement_rate
from modeltradeoff.analysis.surrogate import SurrogateTree, fit_surrogate_trees
from modeltradeoff.analysis.ties import is_constant
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.errors import InputError
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.gaps import PairedLosses, get_gap_interval
from modeltradeoff.metrics.intervals import ALPHA, Interval

SURROGATE = "a sparse tree"


@dataclass(frozen=True, eq=False, kw_only=True)
class Substitute:
    """An interpretable stand-in for a model, measured on rows that did not choose it.

    Attributes
    ----------
    name : str
        The substitute: a model's name, or "a sparse tree".
    model : str
        The model that it would replace.
    fidelity : float
        The weighted share of rows on which the two agree.
    cost : Interval or None
        How much worse it is by the metric; negative if it is better. None without labels.
    leaves : DataFrame
        For a tree: each leaf's `rule`, its `rows` among the checking rows, its `prediction` and,
        if the metric needs one, its `score` for the positive or else the predicted class.
    rules : str
        For a tree, the leaves as text.
    is_surrogate : bool
        Whether it is a tree that was fitted to imitate `model`.
    is_constant : bool
        Whether that tree has a single leaf.
    has_marked_models : bool
        Whether any model was marked as interpretable.
    """

    name: str
    model: str
    fidelity: float
    cost: Interval | None
    leaves: pd.DataFrame = field(default_factory=pd.DataFrame)
    rules: str = ""
    is_surrogate: bool = False
    is_constant: bool = False
    has_marked_models: bool = False


def find_substitute(
    search_set: PredictionSet,
    check_set: PredictionSet,
    model: str,
    interpretable: Collection[str],
    metric: Metric,
    *,
    is_chosen_on_check_set: bool = True,
) -> Substitute | None:
    """Choose a substitute for `model` on `search_set`, and measure it on `check_set`.

    Parameters
    ----------
    search_set, check_set : PredictionSet
        Rows that share no entity.
    model : str
        The model to replace.
    interpretable : collection of str
        The candidates. If there is no other than `model` and constant ones, a tree is fitted.
    metric : Metric
        It chooses among the candidates, as agreement does without labels, and measures the cost.
    is_chosen_on_check_set : bool
        Whether the rows of `check_set` had a part in choosing `model`, which then looks too good
        on them. The cost's interval is corrected for all models that could have been chosen.

    Returns
    -------
    Substitute or None
        None if there is nothing to offer but a constant.
    """
    names = [
        name
        for name in search_set.models
        if name in interpretable
        and name != model
        and not is_constant(metric.get_y_pred(search_set[name]))
    ]
    if names:
        name = names[_choose_response(search_set, model, [search_set[n] for n in names], metric)]
        substitute = _measure_response(
            check_set, model, name, check_set[name], metric, is_chosen_on_check_set
        )
    elif len(search_set.schema):
        substitute = fit_surrogate(
            search_set, check_set, model, metric, is_chosen_on_check_set=is_chosen_on_check_set
        )
    else:
        return None
    if substitute.is_constant:
        return None
    return replace(substitute, has_marked_models=bool(interpretable))


def fit_surrogate(
    search_set: PredictionSet,
    check_set: PredictionSet,
    model: str,
    metric: Metric,
    *,
    is_chosen_on_check_set: bool = True,
) -> Substitute:
    """Fit a sparse tree to the response of `model` that `metric` reads, and measure it.

    The parameters are those of `find_substitute`.
    """
    if not len(search_set.schema):
        raise InputError(f"a surrogate of {model!r} needs features, and X has no columns")
    trees = fit_surrogate_trees(search_set, model, uses_labels=metric.response == "label")
    trees = [tree for tree in trees if len(tree.rules) > 1] or trees
    responses = [tree.predict_response(search_set) for tree in trees]
    tree = trees[_choose_response(search_set, model, responses, metric)]
    response = tree.predict_response(check_set)
    leaves = _build_leaf_table(tree, check_set)
    return replace(
        _measure_response(check_set, model, SURROGATE, response, metric, is_chosen_on_check_set),
        leaves=leaves,
        rules=_format_leaves(tree, leaves, check_set.class_names),
        is_surrogate=True,
        is_constant=len(tree.rules) == 1,
    )


def _pair_responses(rows: PredictionSet, model: str, response: Response) -> PredictionSet:
    return replace(rows, responses={"model": rows[model], "substitute": response})


def _choose_response(
    rows: PredictionSet, model: str, responses: Sequence[Response], metric: Metric
) -> int:
    """Return the index of the best response by `metric`, and then by agreement with `model`."""

    def compute_rank(response: Response) -> tuple[float, float]:
        pair = _pair_responses(rows, model, response)
        loss = 0.0
        if rows.y_true is not None:
            y_pred = metric.get_y_pred(response)
            loss = metric.loss_sign * metric.compute_value(rows.y_true, y_pred, rows.sample_weight)
        return np.nan_to_num(loss, nan=np.inf), compute_disagreement_rate(pair, *pair.models)

    ranks = list(map(compute_rank, responses))
    return ranks.index(min(ranks))


def _measure_response(
    rows: PredictionSet,
    model: str,
    name: str,
    response: Response,
    metric: Metric,
    is_chosen_on_rows: bool,
) -> Substitute:
    pair = _pair_responses(rows, model, response)
    cost = None
    if rows.y_true is not None:
        # Other rows chose the substitute, so the only choice left to correct for is `model`.
        alpha = ALPHA / len(rows.models) if is_chosen_on_rows else ALPHA
        estimate = PairedLosses(pair, metric, *pair.models).estimate_gap()
        if not np.isnan(estimate.value):
            cost = get_gap_interval(estimate, metric, alpha)
    fidelity = 1 - compute_disagreement_rate(pair, *pair.models)
    return Substitute(name=name, model=model, fidelity=fidelity, cost=cost)


def _build_leaf_table(tree: SurrogateTree, rows: PredictionSet) -> pd.DataFrame:
    row_counts = np.bincount(tree.find_leaves(rows.features), minlength=len(tree.rules))
    table = pd.DataFrame({"rule": pd.Series(tree.rules, dtype=object), "rows": row_counts})
    if tree.kind == "value":
        return table.assign(prediction=tree.values)
    table["prediction"] = [rows.class_names[label] for label in tree.labels]
    if tree.kind != "label":
        is_binary = tree.values.ndim == 1
        table["score"] = tree.values if is_binary else tree.values[table.index, tree.labels]
    return table


def _format_leaves(tree: SurrogateTree, leaves: pd.DataFrame, class_names: Sequence[str]) -> str:
    lines = []
    for rule, prediction, values in zip(tree.rules, leaves["prediction"], tree.values, strict=True):
        text = f"{prediction:,.15g}" if tree.kind == "value" else prediction
        if tree.kind in ("probability", "margin"):
            scored_classes = class_names if np.ndim(values) else class_names[1:]
            scores = zip(scored_classes, np.atleast_1d(values), strict=True)
            listed = ", ".join(f"{name}: {score:.15g}" for name, score in scores)
            text += f" ({'probability' if tree.kind == 'probability' else 'score'} of {listed})"
        lines.append(f"If {rule}: predict {text}")
    return "\n".join(lines)
