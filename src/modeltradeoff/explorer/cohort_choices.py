"""The cohorts that a pair offers, each with its key in the address and its name on the page."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from modeltradeoff.analysis.cohorts import CohortSpec
from modeltradeoff.analysis.joint import count_joint_labels, list_joint_labels
from modeltradeoff.analysis.what_if import list_level_texts, parse_bound, parse_number
from modeltradeoff.errors import InputError
from modeltradeoff.explorer.formatting import describe_score
from modeltradeoff.explorer.page import Page
from modeltradeoff.report.wording import format_tolerance

# With more classes, a model's confusion cells would crowd out the other choices.
_MAX_CELL_CLASSES = 10
_SECONDS_PER_DAY = 86_400


@dataclass(frozen=True)
class CohortChoice:
    """A cohort's `key` in the address, its `name`, and the `parameter` that chose it, if any."""

    key: str
    name: str
    spec: CohortSpec
    parameter: str = ""


class CohortChoices:
    """The cohorts of one page's pair. A key that starts with "rule" or "segment" needs a search."""

    def __init__(self, page: Page) -> None:
        self._page = page

    def get_findings(self, *, is_required: bool = False) -> pd.DataFrame | None:
        """Return the pair's confirmed rules, or None while the search is pending."""
        page = self._page
        key = ("rules", page.settings.metric, page.pair)
        search = partial(page.pair_tradeoff.get_rules, *page.pair)
        rules = page.run_search(key, search, is_required=is_required)
        return None if rules is None else rules[rules["holds"]]

    def get_segments(self, *, is_required: bool = False) -> pd.DataFrame | None:
        """Return the pair's confirmed segments, or None while pending and without labels."""
        page = self._page
        if not page.tradeoff.has_labels:
            return None
        key = ("segments", page.settings.metric, page.pair)
        search = partial(page.pair_tradeoff.get_segments, *page.pair)
        return page.run_search(key, search, is_required=is_required)

    @cached_property
    def directions(self) -> list[CohortChoice]:
        """The ways in which the two models differ, the most frequent first."""
        page = self._page
        if not page.test.is_regression:
            return [choice for choice in self._joints if len(set(choice.spec.indices)) == 2]
        tolerance = format_tolerance(page.test)
        return [
            CohortChoice(
                f"higher:{side}",
                f"{high} is at least {tolerance} higher than {low}",
                CohortSpec("higher", (high, low)),
            )
            for side, (high, low) in zip("ab", (page.pair, page.pair[::-1]), strict=True)
        ]

    @cached_property
    def agreements(self) -> list[CohortChoice]:
        """The joint labels in which the two classifiers agree."""
        return [choice for choice in self._joints if len(set(choice.spec.indices)) == 1]

    def list_sections(self) -> dict[str, list[CohortChoice]]:
        """Return all choices by heading, without those whose search is pending."""
        answers, *others = self._plain_sections.items()
        searched = {
            "Rules of disagreement": self._list_rules("rule"),
            "Segments where one model is worse": self._list_rules("segment"),
        }
        return dict([answers, *searched.items(), *others])

    def get_choice(self, key: str) -> CohortChoice:
        """Return the choice with this key, or raise `InputError`."""
        kind = key.partition(":")[0]
        if kind in ("rule", "segment"):
            # The page is about these rows, so there is nothing to show before the search ends.
            choices = self._list_rules(kind, is_required=True)
        elif kind == "flips":
            spec = CohortSpec("flips", tuple(self._page.tradeoff.close_models))
            choices = [CohortChoice(kind, "Rows on which the close models differ", spec)]
        else:
            choices = [choice for section in self._plain_sections.values() for choice in section]
        for choice in choices:
            if choice.key == key:
                return choice
        a, b = self._page.pair
        raise InputError(f"{key!r} is no cohort of {a} and {b}, so the default is shown")

    def resolve_choice(self, parameter: str, default_key: str) -> CohortChoice:
        """Return the choice that a parameter of the address names, with its range."""
        page = self._page
        choice = self.get_choice(default_key)
        if page.address[parameter]:
            with page.report_errors():
                choice = self.get_choice(page.address[parameter])
            page.address = page.make_link(**{parameter: choice.key})
        choice = replace(choice, parameter=parameter)
        if choice.spec.has_range:
            with page.report_errors():
                return self._apply_range(choice)
        return choice

    def _apply_range(self, choice: CohortChoice) -> CohortChoice:
        spec = choice.spec
        texts = [self._page.address[f"{choice.parameter}.{end}"] for end in ("from", "to")]
        bounds = [-np.inf, np.inf]
        words = []
        for index, (word, text) in enumerate(zip(("from", "up to"), texts, strict=True)):
            if text:
                feature = spec.feature
                bounds[index] = parse_bound(feature, text) if feature else parse_number(word, text)
                words.append(f"{word} {text}")
        if spec.feature and spec.feature.kind == "date" and ":" not in texts[1]:
            # A date without a time includes its whole day.
            bounds[1] += 1 - 1e-3 / _SECONDS_PER_DAY
        if bounds[0] > bounds[1]:
            raise InputError(f"from must be at most to; got {texts[0]!r} and {texts[1]!r}")
        name = f"{choice.name}, {' '.join(words) or 'any value'}"
        return replace(choice, name=name, spec=replace(spec, low=bounds[0], high=bounds[1]))

    def _list_rules(self, kind: str, *, is_required: bool = False) -> list[CohortChoice]:
        get_table = self.get_findings if kind == "rule" else self.get_segments
        table = get_table(is_required=is_required)
        return [
            CohortChoice(f"{kind}:{rule}", str(rule), CohortSpec("rule", rule=rule))
            for rule in (() if table is None else table["rule"])
        ]

    @cached_property
    def _joints(self) -> list[CohortChoice]:
        page = self._page
        counts = count_joint_labels(page.test, *page.pair)
        joints = list_joint_labels(*page.pair, page.test)
        joints.sort(key=lambda joint: (not joint.is_mismatch, -counts[joint.a, joint.b]))
        return [
            CohortChoice(
                f"joint:{joint.a}:{joint.b}",
                joint.description,
                CohortSpec("joint", page.pair, (joint.a, joint.b)),
            )
            for joint in joints
            if counts[joint.a, joint.b] or len(counts) == 2
        ]

    @cached_property
    def _plain_sections(self) -> dict[str, list[CohortChoice]]:
        page = self._page
        a, b = page.pair
        answers = [
            CohortChoice("differ", f"{a} and {b} differ", CohortSpec("differ", page.pair)),
            CohortChoice("agree", f"{a} and {b} agree", CohortSpec("agree", page.pair)),
            *(self.directions if page.test.is_regression else []),
            *self._joints,
            CohortChoice("all", "All rows", CohortSpec("all")),
        ]
        return {
            "The two models' answers": answers,
            "One model against the truth": list(self._enumerate_cells()),
            "A range of": list(self._enumerate_ranges()),
            "A feature's value": list(self._enumerate_levels()),
        }

    def _enumerate_cells(self) -> Iterator[CohortChoice]:
        test = self._page.test
        names = test.class_names
        if test.y_true is None or len(names) > _MAX_CELL_CLASSES:
            return
        for side, model in zip("ab", self._page.pair, strict=True):
            for actual, predicted in np.ndindex(len(names), len(names)):
                yield CohortChoice(
                    f"cell:{side}:{actual}:{predicted}",
                    f"Truth: {names[actual]}, {model}: {names[predicted]}",
                    CohortSpec("cell", (model,), (actual, predicted)),
                )

    def _enumerate_ranges(self) -> Iterator[CohortChoice]:
        test = self._page.test
        for side, model in zip("ab", self._page.pair, strict=True):
            if test[model].kind != "label":
                name = f"{model}'s {describe_score(test, test[model])}"
                yield CohortChoice(f"score:{side}", name, CohortSpec("score", (model,)))
        for feature in test.schema:
            if feature.is_ordered and not feature.levels:
                spec = CohortSpec("range", feature=feature)
                yield CohortChoice(f"range:{feature.name}", str(feature.name), spec)

    def _enumerate_levels(self) -> Iterator[CohortChoice]:
        for feature in self._page.test.schema:
            for index, text in enumerate(list_level_texts(feature)):
                spec = CohortSpec("level", indices=(index,), feature=feature)
                yield CohortChoice(f"level:{feature.name}:{text}", f"{feature.name} = {text}", spec)
