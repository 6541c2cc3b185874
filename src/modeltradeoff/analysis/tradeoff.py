"""All results for one set of models and options, each computed on first use."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import astuple
from functools import partial
from typing import Any, Self

import pandas as pd

from modeltradeoff.analysis import cases, check
from modeltradeoff.analysis.cache import ResultCache
from modeltradeoff.analysis.churn import Churn, compute_churn
from modeltradeoff.analysis.disparity import Disparity, compute_disparity
from modeltradeoff.analysis.groups import GroupColumns, get_group_columns, list_groupings
from modeltradeoff.analysis.multiplicity import (
    Multiplicity,
    compute_multiplicity,
    find_contested_rows,
)
from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.recommendation import (
    Choice,
    Recommendation,
    choose_model,
    list_challengers,
    recommend_model,
)
from modeltradeoff.analysis.subgroups import findings, segments
from modeltradeoff.analysis.subgroups.columns import find_covered_rows
from modeltradeoff.analysis.subgroups.context import MAX_SEARCH_ROWS, SearchContext
from modeltradeoff.analysis.substitute import Substitute, find_substitute, fit_surrogate
from modeltradeoff.analysis.switch import build_group_masks, compute_switch
from modeltradeoff.analysis.ties import Baseline, Ties, find_ties
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError
from modeltradeoff.individuals.constraints import Constraints
from modeltradeoff.metrics.intervals import Interval
from modeltradeoff.metrics.registry import resolve_metric

# The dataclasses that stored results are made of. Loading builds no other type.
RESULT_TYPES = (
    Baseline,
    Churn,
    Disparity,
    Interval,
    Multiplicity,
    Ties,
    cases.Advice,
    cases.Case,
    cases.Cases,
    cases.Cohort,
    cases.Explanation,
    check.CheckResult,
    check.Criterion,
    Choice,
    Recommendation,
    Substitute,
)
# The checking rows are a copy, and more of them would add memory but little evidence.
_MAX_CHECK_ROWS = 300_000
# The first element of the keys whose results do not depend on the margin or the reference.
_MARGIN_FREE_RESULTS = ("rules", "segments", "switch", "surrogate", "scores", "metrics", "curves")


class Tradeoff:
    """Ties, rules, segments, groups and the recommendation for one comparison.

    Parameters
    ----------
    data : ComparisonData
        The predictions.
    options : AnalysisOptions or None
        What the user decides by.
    results : mapping or None
        Results that were computed earlier for the same data and options.

    Attributes
    ----------
    metric : Metric
        What the models are judged by.
    margin : float
        How far behind the best a tied model may be, in the metric's units.
    """

    def __init__(
        self,
        data: ComparisonData,
        options: AnalysisOptions | None = None,
        results: Mapping[Any, Any] | None = None,
    ) -> None:
        self.data = data
        self.options = options or AnalysisOptions()
        data.test.select_models(self.options.list_named_models())
        self.metric = resolve_metric(self.options.metric, data.selection_set)
        self._stored = ResultCache(results)
        self._transient = ResultCache()
        # The default margin of a user's function needs the function, which a saved study lacks.
        if stored_ties := self._stored.values.get(("ties",)):
            self.margin = stored_ties.margin
        else:
            self.margin = self.metric.resolve_margin(self.options.margin, data.selection_set)

    @property
    def results(self) -> dict[Any, Any]:
        """The results computed so far that have a stored form, in a reproducible order."""
        return dict(sorted(self._stored.values.items(), key=lambda item: repr(item[0])))

    def get_or_compute[T](
        self, key: Hashable, compute: Callable[[], T], *, is_stored: bool = True
    ) -> T:
        """Return the result for `key`. A stored one must be made of frames and `RESULT_TYPES`."""
        return (self._stored if is_stored else self._transient).get_or_compute(key, compute)

    def replace_options(self, options: AnalysisOptions) -> Self:
        """Return the tradeoff under other options, keeping the results that they do not affect."""
        if options == self.options:
            return self
        results = {}
        if options.metric == self.options.metric:
            margin = self.metric.resolve_margin(options.margin, self.data.selection_set)
            for key, value in self.results.items():
                if isinstance(value, Ties):
                    results[key] = value.replace_margin(margin)
                elif key[0] in _MARGIN_FREE_RESULTS:
                    results[key] = value
        tradeoff = type(self)(self.data, options, results)
        tradeoff.get_or_compute("context", lambda: self._context, is_stored=False)
        return tradeoff

    @property
    def has_labels(self) -> bool:
        return self.data.test.y_true is not None

    @property
    def ties(self) -> Ties:
        """The ties on out-of-fold predictions if there are any, else on the test rows."""
        compute = partial(find_ties, self.data.selection_set, self.metric, self.margin)
        return self.get_or_compute(("ties",), compute)

    @property
    def test_ties(self) -> Ties:
        """The ties on the test rows."""
        if self.data.out_of_fold is None:
            return self.ties
        compute = partial(find_ties, self.data.test, self.metric, self.margin)
        return self.get_or_compute(("test_ties",), compute)

    @property
    def best(self) -> str:
        """The model with the best value of the metric."""
        return self.ties.best

    @property
    def reference(self) -> str:
        """The model in use or, if the user named none, the best."""
        return self.options.reference or self.best

    @property
    def close_models(self) -> list[str]:
        """The models that are not shown to be worse than the best, best first."""
        return self.ties.filter_by_status("best", "tied", "undecided")

    @property
    def contenders(self) -> list[str]:
        """The close models other than the reference."""
        return [model for model in self.close_models if model != self.reference]

    @property
    def rivals(self) -> list[str]:
        """The models that are searched against the reference."""
        return self.get_or_compute(("rivals",), self._choose_rivals)

    @property
    def multiplicity(self) -> Multiplicity:
        """How often the contenders contradict the reference."""
        tied_models = [model for model in self.ties.tied if model != self.reference]
        arguments = self.data.test, self.reference, self.contenders, tied_models
        return self.get_or_compute(("multiplicity",), partial(compute_multiplicity, *arguments))

    @property
    def contested(self) -> pd.DataFrame:
        """The test rows on which a contender, or else a rival, contradicts the reference."""
        others = self.contenders or self.rivals[:1]
        compute = partial(find_contested_rows, self.data.test, self.reference, others)
        return self.get_or_compute("contested", compute, is_stored=False)

    @property
    def search_set(self) -> PredictionSet:
        """The rows that rules, segments and substitutes are searched on."""
        return self._split[0]

    @property
    def check_set(self) -> PredictionSet:
        """Other rows, on which they are checked."""
        return self._split[1]

    @property
    def rules(self) -> pd.DataFrame:
        """Every rule of disagreement tried between the reference and its rivals."""
        return self._find_rules(tuple((self.reference, rival) for rival in self.rivals))

    @property
    def findings(self) -> pd.DataFrame:
        """The rules of disagreement that hold on the checking rows."""
        return self.rules[self.rules["holds"]].drop(columns="holds")

    @property
    def substitute(self) -> Substitute | None:
        """The interpretable model, or sparse tree, that comes closest to the best model."""

        def search_substitute() -> Substitute | None:
            return find_substitute(
                *self._split,
                self.best,
                self.data.interpretable,
                self.metric,
                is_chosen_on_check_set=self.data.out_of_fold is None,
            )

        return self.get_or_compute(("substitute",), search_substitute)

    @property
    def choice(self) -> Choice:
        """The recommended model and the runner-up."""
        return self.get_or_compute(("choice",), self._choose_model)

    @property
    def recommendation(self) -> Recommendation:
        """The choice, with who loses by it and what would change it."""
        return self.get_or_compute(("recommendation",), self._recommend_model)

    @property
    def has_groups(self) -> bool:
        """Whether some group column divides the test rows into groups that can be shown."""

        def find_groups() -> bool:
            groupings = list_groupings(self.data.test, get_group_columns(self.data.test))
            return any(grouping.row_indices for grouping in groupings)

        return self.get_or_compute("has_groups", find_groups, is_stored=False)

    def get_rules(self, a: str, b: str) -> pd.DataFrame:
        """Return one pair's rules. For the reference and a rival, they are those of `rules`."""
        self._check_pair(a, b)
        if self.reference not in (a, b) or not {a, b} & set(self.rivals):
            return self._find_rules(((a, b),))
        table = self.rules[self.rules["b"].isin([a, b])]
        return table if a == self.reference else findings.swap_models(table)

    def get_segments(self, a: str, b: str) -> pd.DataFrame:
        """Return the confirmed segments in which either model is worse than the other."""
        self._check_pair(a, b)
        self.data.test.require_y_true()
        a, b = sorted((a, b), key=self.data.test.models.index)

        def find_segments() -> pd.DataFrame:
            return segments.find_segments(*self._split, a, b, self.metric, context=self._context)

        return self.get_or_compute(("segments", a, b), find_segments)

    def get_switch(self, old: str, new: str, by: GroupColumns = None) -> pd.DataFrame:
        """Return the gains and losses on the test rows, by the group columns or those in `by`."""
        self._check_pair(old, new)
        test = self.data.test
        columns = get_group_columns(test, by)
        return self.get_or_compute(
            ("switch", old, new, *columns),
            lambda: compute_switch(test, old, new, build_group_masks(test, columns)),
        )

    def get_switch_by_rule(self, old: str, new: str) -> pd.DataFrame:
        """Return the gains and losses within the pair's findings, on the checking rows."""

        def compute_by_rule() -> pd.DataFrame:
            table = self.get_rules(old, new)
            masks = {
                ("rule", str(rule)): find_covered_rows(rule, self.check_set)
                for rule in table.loc[table["holds"], "rule"]
            }
            return compute_switch(self.check_set, old, new, masks)

        return self.get_or_compute(("switch_by_rule", old, new), compute_by_rule)

    def get_surrogate(self, model: str) -> Substitute:
        """Return a sparse tree that imitates `model`."""
        self.data.test.select_models([model])
        return self.get_or_compute(
            ("surrogate", model),
            lambda: fit_surrogate(*self._split, model, self.metric, is_chosen_on_check_set=False),
        )

    def get_disparity(self, by: GroupColumns = None) -> Disparity:
        """Return each model's rates by the group columns, or by those in `by`."""
        columns = get_group_columns(self.data.test, by)
        compute = partial(compute_disparity, self.data.test, columns, self.ties)
        return self.get_or_compute(("disparity", *columns), compute)

    def get_churn(self, by: GroupColumns = None) -> Churn:
        """Return how many rows' answers depend on which close model is picked."""
        columns = get_group_columns(self.data.test, by)
        compute = partial(compute_churn, self.data.test, self.close_models, columns)
        return self.get_or_compute(("churn", *columns), compute)

    def check_candidate(
        self, candidate: str, limits: check.CheckLimits | None = None
    ) -> check.CheckResult:
        """Test on the test rows whether `candidate` may replace the reference.

        If the user named no reference, it is the best of the other models.
        """
        limits = limits or check.CheckLimits()
        self.data.test.select_models([candidate])
        reference = self.options.reference or next(
            (model for model in self.ties.table.index if model != candidate), candidate
        )
        return self.get_or_compute(
            ("check", reference, candidate, *astuple(limits)),
            lambda: check.check_candidate(
                self.data.test,
                reference,
                candidate,
                metric=self.metric,
                margin=self.margin,
                limits=limits,
                search_set=self.search_set,
                check_set=self.check_set,
                context=self._context,
            ),
        )

    def get_case(self, row: Hashable, a: str, b: str, overrides: Constraints) -> cases.Case:
        """Return the explanation of the test row that has this index label."""
        self._check_pair(a, b)
        row_index = cases.find_row_index(self.data.test, row)
        constraints = cases.merge_constraints(self.data, overrides)
        return cases.explain_case(self.data, row_index, a, b, constraints)

    def get_cases(self, count: int, overrides: Constraints | None = None) -> cases.Cases:
        """Return worked cases of the reference and its first rival. They need the fitted models."""
        if count < 0:
            raise InputError(f"the number of cases must be at least 0; got {count!r}")
        constraints = cases.merge_constraints(self.data, overrides or Constraints())

        def explain_cases() -> cases.Cases:
            pair = [self.reference, *self.rivals[:1]]
            close_models = [self.reference, *self.contenders]
            return cases.explain_cases(self.data, pair, close_models, count, constraints)

        return self.get_or_compute(("cases", count, repr(constraints)), explain_cases)

    def compute_all(self) -> None:
        """Compute the results that a report shows, so that `results` holds them."""
        for name in ("test_ties", "recommendation", "multiplicity", "rules", "substitute"):
            getattr(self, name)
        self.get_churn()
        for rival in self.rivals:
            self.get_switch(self.reference, rival)
            if self.has_labels:
                self.get_segments(self.reference, rival)

    def get_tables(self) -> dict[str, pd.DataFrame]:
        """Return the main results by the stem of their CSV file."""
        tables = {"ties": self.ties.table, "rules": self.rules, "contested": self.contested}
        tables["churn"] = self.get_churn().table
        if self.has_groups:
            tables["disparity"] = self.get_disparity().table
        if self.has_labels and self.rivals:
            by_rival = [self.get_segments(self.reference, rival) for rival in self.rivals]
            tables["segments"] = pd.concat(by_rival, ignore_index=True)
        for rival in self.rivals:
            tables[f"switch_to_{rival}"] = self.get_switch(self.reference, rival)
        return tables

    @property
    def _split(self) -> tuple[PredictionSet, PredictionSet]:
        if self.data.out_of_fold is not None:
            return self.data.out_of_fold, self.data.test

        def split_rows() -> tuple[PredictionSet, PredictionSet]:
            sample = self.data.test.sample_rows(MAX_SEARCH_ROWS + _MAX_CHECK_ROWS)
            return sample.split_rows(max_rows=MAX_SEARCH_ROWS)

        return self.get_or_compute("split", split_rows, is_stored=False)

    @property
    def _context(self) -> SearchContext:
        return self.get_or_compute(
            "context",
            lambda: SearchContext(self.search_set, self.data.estimators),
            is_stored=False,
        )

    def _check_pair(self, a: str, b: str) -> None:
        self.data.test.select_models([a, b])
        if a == b:
            raise InputError(f"the two models must differ; both are {a!r}")

    def _find_rules(self, pairs: tuple[tuple[str, str], ...]) -> pd.DataFrame:
        def find_rules() -> pd.DataFrame:
            return findings.find_rules(
                *self._split,
                pairs,
                self.data.estimators,
                self.metric if self.has_labels else None,
                context=self._context,
                test_set=self.data.test,
            )

        return self.get_or_compute(("rules", *pairs), find_rules)

    def _choose_rivals(self) -> list[str]:
        reference = self.reference
        if not isinstance(self.options.rivals, int):
            return [model for model in self.options.list_named_models() if model != reference]
        ranking = [self.choice.model, self.choice.runner_up, *self.ties.table.index]
        chosen = [reference]
        for model in filter(None, dict.fromkeys(ranking)):
            if len(chosen) > self.options.rivals:
                break
            if not any(self.data.selection_set.is_duplicate(model, other) for other in chosen):
                chosen.append(model)
        # Reports lead with the first rival, so one that leaves nothing to show goes last.
        return sorted(chosen[1:], key=partial(self.data.test.is_duplicate, reference))

    def _choose_model(self) -> Choice:
        reference = self.options.reference
        rejected_models = []
        if reference is not None:
            # Test rows choose nothing, so with out-of-fold predictions those are checked.
            checker = self
            if self.data.out_of_fold is not None:
                data = ComparisonData(test=self.data.out_of_fold, estimators=self.data.estimators)
                checker = type(self)(data, self.options)
            interpretable = self.data.interpretable
            for model in list_challengers(self.ties, interpretable, reference):
                if checker.check_candidate(model).status != "fail":
                    break
                rejected_models.append(model)
        return choose_model(self.ties, self.data.interpretable, reference, rejected_models)

    def _recommend_model(self) -> Recommendation:
        choice = self.choice
        pair_segments = pd.DataFrame()
        if choice.alternative is not None and self.has_labels:
            pair_segments = self.get_segments(choice.alternative, choice.model)
        return recommend_model(
            choice,
            self.ties,
            row_count=len(self.data.selection_set),
            interpretable=self.data.interpretable,
            segments=pair_segments,
            disparity=self.get_disparity() if self.has_groups else None,
        )
