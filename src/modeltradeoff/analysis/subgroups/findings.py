"""Rules for where models differ, checked on rows that played no part in finding them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from math import nan

import numpy as np
import pandas as pd

from modeltradeoff.analysis.subgroups.binning import MIN_RULE_ROWS
from modeltradeoff.analysis.subgroups.box_cover import READABLE_SETTINGS
from modeltradeoff.analysis.subgroups.context import SearchContext, map_in_threads
from modeltradeoff.analysis.subgroups.directions import (
    Direction,
    find_matching_rows,
    get_prediction_names,
    parse_direction,
)
from modeltradeoff.analysis.subgroups.disagreement_search import search_disagreement_rules
from modeltradeoff.analysis.subgroups.enrichment import (
    compute_enrichment_p_value,
    compute_sign_p_value,
)
from modeltradeoff.data.comparison_data import FittedModel
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.data.rule import Rule
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.gaps import PairedLosses
from modeltradeoff.metrics.intervals import ALPHA, adjust_holm, estimate_rate
from modeltradeoff.metrics.sampling import normalize_weights

# Models a and b, a rule, and what each model predicts there.
type RuleSpec = tuple[str, str, Rule, str, str]

_COLUMN_TYPES = {
    **dict.fromkeys(["a", "b"], "str"),
    "rule": "object",
    **dict.fromkeys(["a_says", "b_says"], "str"),
    **dict.fromkeys(["rows", "differing"], "int64"),
    **dict.fromkeys(["differ", "low", "high", "lift", "share", "p_differ"], "float64"),
    **dict.fromkeys(["a_error", "b_error", "p_error"], "float64"),
    "holds": "bool",
    "better": "str",
    "matching": "int64",
    "mean_difference": "float64",
    **dict.fromkeys(["test_rows", "test_differing", "test_matching"], "int64"),
}
RULE_COLUMNS = tuple(_COLUMN_TYPES)


def find_rules(
    search_set: PredictionSet,
    check_set: PredictionSet,
    pairs: Sequence[tuple[str, str]],
    estimators: Mapping[str, FittedModel] | None,
    metric: Metric | None,
    *,
    context: SearchContext | None = None,
    test_set: PredictionSet | None = None,
) -> pd.DataFrame:
    """Search each pair of models for rules of disagreement, and check them all.

    Parameters
    ----------
    search_set, check_set : PredictionSet
        The rows that find the rules, and other rows that check them.
    pairs : sequence of (str, str)
        The models to compare.
    estimators : mapping from str to FittedModel, or None
        The models that can be called on synthetic rows.
    metric : Metric or None
        Decides which model is better within a rule.
    context : SearchContext, optional
        A context of `search_set` and `estimators`, to share with other searches.
    test_set : PredictionSet, optional
        The rows behind the `test_*` columns. By default `check_set`.

    Returns
    -------
    DataFrame
        The table of `check_rules`, without the rules that cover under 10 checking rows. Each
        pair's rules are sorted by `matching`.
    """
    context = context or SearchContext(search_set, estimators)
    names = get_prediction_names(search_set)

    def search_pair(pair: tuple[str, str]) -> list[RuleSpec]:
        specs = []
        for found in search_disagreement_rules(context, *pair, READABLE_SETTINGS):
            is_covered = found.rule.covers(check_set.features)
            if is_covered.sum() >= MIN_RULE_ROWS:
                is_matching = is_covered & find_matching_rows(check_set, *pair, found.direction)
                predicted = names[found.direction.a_index], names[found.direction.b_index]
                specs.append((is_matching.sum(), (*pair, found.rule, *predicted)))
        return [spec for _, spec in sorted(specs, key=lambda entry: -entry[0])]

    rules = [spec for specs in map_in_threads(search_pair, pairs) for spec in specs]
    return check_rules(check_set, rules, metric, test_set=test_set)


def check_rules(
    check_set: PredictionSet,
    rules: Iterable[RuleSpec],
    metric: Metric | None,
    *,
    test_set: PredictionSet | None = None,
) -> pd.DataFrame:
    """Return the evidence for each `(a, b, rule, a_says, b_says)`, in `RULE_COLUMNS`.

    A rule that `holds` is a finding. `better` is the model with the lower loss there, if a paired
    test shows it. Both p-values are adjusted by Holm's method over all of `rules`.
    """

    @cache
    def get_pair_checker(a: str, b: str) -> _PairChecker:
        return _PairChecker(check_set, a, b, metric)

    records = []
    for a, b, rule, a_says, b_says in rules:
        direction = parse_direction(check_set, a_says, b_says)
        counts = _count_rows(check_set, a, b, rule, direction)
        test_counts = counts if test_set is None else _count_rows(test_set, a, b, rule, direction)
        records.append(
            {"a": a, "b": b, "rule": rule, "a_says": a_says, "b_says": b_says}
            | counts
            | {f"test_{name}": count for name, count in test_counts.items()}
            | get_pair_checker(a, b).check_rule(rule, direction)
        )
    table = pd.DataFrame(records, columns=RULE_COLUMNS)
    for column in ("p_differ", "p_error"):
        table[column] = adjust_holm(table[column].to_numpy(dtype=float))
    table["holds"] = (table["p_differ"] <= ALPHA) & (table["rows"] >= MIN_RULE_ROWS)
    table["better"] = table["better"].where(table["holds"] & (table["p_error"] <= ALPHA))
    return table.astype(_COLUMN_TYPES)


def swap_models(table: pd.DataFrame) -> pd.DataFrame:
    """Return a table of `check_rules` with models a and b exchanged."""
    new_names = {
        f"{first}{suffix}": f"{second}{suffix}"
        for first, second in ("ab", "ba")
        for suffix in ("", "_says", "_error")
    }
    swapped = table.rename(columns=new_names)[table.columns]
    return swapped.assign(mean_difference=-swapped["mean_difference"])


def _count_rows(
    predictions: PredictionSet, a: str, b: str, rule: Rule, direction: Direction
) -> dict[str, int]:
    is_covered = rule.covers(predictions.features)
    return {
        "rows": int(is_covered.sum()),
        "differing": int((is_covered & predictions.find_disagreements(a, b)).sum()),
        "matching": int((is_covered & find_matching_rows(predictions, a, b, direction)).sum()),
    }


class _PairChecker:
    """Checks rules for one pair of models, whose row losses it computes once."""

    def __init__(self, check_set: PredictionSet, a: str, b: str, metric: Metric | None) -> None:
        self._check_set = check_set
        self._models = (a, b)
        self._weights = normalize_weights(check_set.sample_weight, len(check_set))
        self._is_different = check_set.find_disagreements(a, b)
        self._paired_losses = None
        if metric is not None and check_set.y_true is not None:
            self._paired_losses = PairedLosses(check_set, metric, a, b)
            self._row_losses = [
                metric.compute_row_losses(
                    check_set.y_true, metric.get_y_pred(check_set[model]), check_set.sample_weight
                )
                for model in (a, b)
            ]

    def check_rule(self, rule: Rule, direction: Direction) -> dict[str, float | str]:
        """Return the rule's rates and unadjusted p-values."""
        check_set = self._check_set
        is_covered = rule.covers(check_set.features)
        covered_weights = self._weights * is_covered
        if not covered_weights.any():
            return {}
        covered_weights /= covered_weights.sum()
        rate = estimate_rate(
            self._is_different[is_covered], *self._check_set.get_sampling(is_covered)
        )
        interval = rate.get_interval()
        overall_rate = self._weights @ self._is_different or nan
        record: dict[str, float | str] = {
            "differ": rate.value,
            "low": interval.low,
            "high": interval.high,
            "lift": rate.value / overall_rate,
            "share": self._weights @ (is_covered & self._is_different) / overall_rate,
            "p_differ": self._compute_difference_p_value(is_covered, direction),
        }
        a, b = self._models
        if check_set.is_regression:
            record["mean_difference"] = covered_weights @ (
                check_set[a].values - check_set[b].values
            )
        if self._paired_losses is not None:
            record["a_error"] = covered_weights @ self._row_losses[0]
            record["b_error"] = covered_weights @ self._row_losses[1]
            record["p_error"] = self._compute_loss_p_value(self._paired_losses, is_covered)
            record["better"] = a if covered_weights @ self._paired_losses.differences > 0 else b
        return record

    def _compute_difference_p_value(self, is_covered: np.ndarray, direction: Direction) -> float:
        check_set = self._check_set
        a, b = self._models
        is_matching = find_matching_rows(check_set, a, b, direction)
        all_rows = np.ones(len(check_set), dtype=bool)
        if check_set.is_regression:
            tests = [(is_matching, all_rows)]
        else:
            # The last two reject a rule that only restates one model's decision boundary.
            tests = [
                (self._is_different, all_rows),
                (is_matching, check_set[a].labels == direction.a_index),
                (is_matching, check_set[b].labels == direction.b_index),
            ]
        return max(
            compute_enrichment_p_value(
                is_event[mask], is_covered[mask], *self._check_set.get_sampling(mask)
            )
            for is_event, mask in tests
        )

    def _compute_loss_p_value(self, paired_losses: PairedLosses, is_covered: np.ndarray) -> float:
        """Use the exact sign test where all differences have one size and rows are independent."""
        differences = paired_losses.differences[is_covered]
        sizes = np.abs(differences[differences != 0])
        is_simple_sample = all(
            column is None for column in self._check_set.get_sampling(is_covered)
        )
        if not len(sizes) or (is_simple_sample and not np.ptp(sizes)):
            return compute_sign_p_value(int((differences > 0).sum()), int((differences < 0).sum()))
        gap = paired_losses.estimate_gap(is_covered)
        return min(2 * gap.get_p_value_above(), 2 * gap.get_p_value_below(), 1.0)
