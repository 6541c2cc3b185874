"""The names, colors and markers of two models' joint labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from modeltradeoff.analysis.joint_maps import ALL_MATCHES, OTHER_MISMATCHES
from modeltradeoff.plots.legend import LegendEntry
from modeltradeoff.plots.text import measure_width, shorten_labels
from modeltradeoff.plots.theme import GRAY, MARKERS, PURPLE, get_joint_color

_MERGED_NAMES = {ALL_MATCHES: "the models agree", OTHER_MISMATCHES: "other disagreements"}
_MERGED_COLORS = {ALL_MATCHES: GRAY, OTHER_MISMATCHES: PURPLE}
_LEGEND_WIDTH = 230.0


@dataclass(frozen=True)
class JointStyle:
    """How to show the joint labels of two `models`, given as class indices `a` and `b`."""

    models: Sequence[str]
    class_names: Sequence[str]

    def get_color(self, a: int, b: int) -> str:
        """Return the label's color."""
        return _MERGED_COLORS.get(a) or get_joint_color(a, b, len(self.class_names))

    def get_marker(self, a: int, b: int) -> str:
        """Return the label's marker. With many classes, it separates labels of similar color."""
        if len(self.class_names) == 2 or a == b:
            return MARKERS[0]
        low, high = sorted((a, b))
        return MARKERS[1 + (high * (high - 1) // 2 + low) % (len(MARKERS) - 1)]

    def format_prediction(self, model_index: int, class_index: int, max_width: float) -> str:
        """Return "model: class", on two lines of at most `max_width` if it needs them."""
        model = shorten_labels(self.models, max_width - measure_width(":"))[model_index]
        class_names = self.class_names
        if max(map(measure_width, class_names)) > max_width:
            # A band is "medium (4.5 to 7.5)": its first word says more than a part of its range.
            stems = [name.partition(" (")[0] for name in class_names]
            class_names = stems if len(set(stems)) == len(stems) else class_names
        class_name = shorten_labels(class_names, max_width)[class_index]
        return _join_lines(f"{model}:", class_name, max_width)

    def format_label(self, a: int, b: int, max_width: float) -> str:
        """Return "A: no, B: yes", in lines of at most `max_width`."""
        if a in _MERGED_NAMES:
            return _MERGED_NAMES[a]
        first = self.format_prediction(0, a, max_width - measure_width(","))
        return _join_lines(f"{first},", self.format_prediction(1, b, max_width), max_width)

    def build_legend(self, table: pd.DataFrame) -> list[LegendEntry]:
        """Return an entry for each label that has test rows, with their number."""
        labels = table.query("rows == 'test' and count > 0").drop_duplicates(["a", "b"])
        return [
            LegendEntry(
                f"{self.format_label(a, b, _LEGEND_WIDTH)} ({count:,})",
                self.get_color(a, b),
                self.get_marker(a, b),
            )
            for a, b, count in labels[["a", "b", "count"]].astype(int).to_numpy().tolist()
        ]


def is_match(a: int, b: int) -> bool:
    """Return whether the two models agree in this joint label."""
    return a == b and a != OTHER_MISMATCHES


def iterate_joint_labels(table: pd.DataFrame) -> Iterator[tuple[int, int, pd.DataFrame]]:
    """Yield matches and then mismatches by falling count, so that rare ones are drawn on top."""
    groups = [(int(a), int(b), part) for (a, b), part in table.groupby(["a", "b"])]
    return iter(sorted(groups, key=lambda item: (not is_match(*item[:2]), -item[2]["count"].max())))


def _join_lines(first: str, second: str, max_width: float) -> str:
    joined = f"{first} {second}"
    fits = "\n" not in joined and measure_width(joined) <= max_width
    return joined if fits else f"{first}\n{second}"
