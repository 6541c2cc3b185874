"""The paper's results beside ours, and the causes that still hold for the differences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from modeltradeoff.config.paper import Cause, PaperResults
from modeltradeoff.io.formats import read_json, read_result_table

_MAX_PRINTED_VALUES = 6


@dataclass(frozen=True)
class ResultKind:
    """A kind of result. It is close if no value differs from the paper's by over `tolerance`."""

    title: str
    tolerance: float
    decimals: int
    uses_authors_predictions: bool = False


KINDS = {
    "authors_table1": ResultKind("Table 1", 0.005, 2, True),
    "authors_agreement": ResultKind("The agreements that the text quotes", 0.005, 2, True),
    "authors_f1": ResultKind("The meta-models' F1", 0.05, 2, True),
    "accuracy": ResultKind("Test accuracy", 0.01, 4),
    "cv_mse": ResultKind("Cross-validated squared error (Figure 18)", 0.02, 3),
    "agreement": ResultKind("The agreements that the text quotes", 0.01, 2),
    "table1": ResultKind("Table 1", 1.0, 2),
    "confusion": ResultKind("The meta-models' confusion matrices", 10, 0),
}


@dataclass(frozen=True, eq=False)
class Result:
    """One published result and ours. A table or a confusion matrix is one result.

    `agreement` is the fraction of test rows on which a model predicts what the authors' did.
    """

    kind: str
    subject: str
    expected: np.ndarray
    actual: np.ndarray
    agreement: float = np.nan

    @property
    def name(self) -> str:
        """Its key among the `causes`."""
        return f"{self.kind} {self.subject}".strip()

    @property
    def difference(self) -> float:
        """Ours less the paper's, for the value that differs most."""
        differences = self.actual - self.expected
        return float(differences[np.abs(differences).argmax()])

    @property
    def is_close(self) -> bool:
        return round(abs(self.difference), 9) <= KINDS[self.kind].tolerance

    @property
    def pinned_value(self) -> list[float]:
        """What a cause records of our result: its values or, if they are many, `difference`."""
        values = self.actual if len(self.actual) <= _MAX_PRINTED_VALUES else [self.difference]
        return np.round(values, KINDS[self.kind].decimals).tolist()

    def get_status(self, cause: Cause | None) -> str:
        """Return "close", "explained", "unexplained" or, if ours has moved, "outdated"."""
        if self.is_close:
            return "close"
        if cause is None:
            return "unexplained"
        if np.atleast_1d(cause.value).tolist() != self.pinned_value:
            return "outdated"
        return "explained" if cause.established else "unexplained"


def compute_f1(confusion: Sequence[float]) -> float:
    """Return the F1 of true negatives, false positives, false negatives and true positives."""
    _, false_positives, false_negatives, true_positives = confusion
    return 2 * true_positives / max(2 * true_positives + false_positives + false_negatives, 1)


def collect_results(
    paper: PaperResults, run_directory: Path, datasets: list[str], figures: list[str]
) -> list[Result]:
    """Return every published result that a run with these datasets and figures has too."""
    results: list[Result] = []
    for dataset in datasets:
        results += _read_scores(paper, run_directory, dataset)
        for path in sorted(Path(run_directory, dataset, "authors").glob("*.json")):
            results += _read_figure(paper, path.with_suffix(""), is_authors=True)
    for figure in figures:
        results += _read_figure(paper, run_directory / "figures" / figure, is_authors=False)
    return sorted(results, key=lambda result: list(KINDS).index(result.kind))


def build_scorecard(results: list[Result], paper: PaperResults) -> pd.DataFrame:
    """Return a row per result, with its status and what is known of the difference."""
    records = []
    for result in results:
        cause = paper.causes.get(result.name)
        status = result.get_status(cause)
        explanation = ""
        if cause is not None and status == "outdated":
            explanation = f"Not established for this value. When ours was {cause.value}: "
        if cause is not None and status != "close":
            explanation += cause.text
        decimals = min(KINDS[result.kind].decimals, 3)
        records.append(
            {
                "kind": result.kind,
                "result": result.subject or KINDS[result.kind].title,
                "paper": _format_values(result.expected, decimals),
                "ours": _format_values(result.actual, decimals),
                "difference": f"{result.difference:+z.{decimals}f}",
                "same predictions": result.agreement,
                "status": status,
                "cause": explanation,
            }
        )
    return pd.DataFrame(records)


def _format_values(values: np.ndarray, decimals: int) -> str:
    if len(values) > _MAX_PRINTED_VALUES:
        return f"{len(values)} values"
    return ", ".join(f"{value:.{decimals}f}" for value in values)


def _read_scores(paper: PaperResults, run_directory: Path, dataset: str) -> Iterator[Result]:
    scores = read_result_table(run_directory / dataset / "scores.csv", index_col=0)
    agreement_path = run_directory / dataset / "authors" / "agreement.csv"
    agreements = {}
    if agreement_path.is_file():
        agreements = read_result_table(agreement_path, index_col=0)["agreement"].to_dict()
    for kind, published, metric, column in (
        ("accuracy", paper.accuracy, "accuracy", "test_score"),
        ("cv_mse", paper.cv_mse, "mse", "cv_mean"),
    ):
        values = scores.loc[scores["metric"] == metric, column]
        for model, expected in published.get(dataset, {}).items():
            if model in values:
                yield Result(
                    kind,
                    f"{dataset} {model}",
                    np.array([expected]),
                    np.array([values[model]]),
                    agreements.get(model, np.nan),
                )


def _read_figure(paper: PaperResults, stem: Path, *, is_authors: bool) -> Iterator[Result]:
    figure = stem.name
    prefix = "authors_" if is_authors else ""
    if figure == "table1":
        points = read_result_table(f"{stem}.csv", index_col=0)
        # The components of another set of models are not comparable.
        if set(points.index) == set(paper.table1):
            expected = np.array([paper.table1[model] for model in points.index])
            actual = points[["DR1", "DR2"]].to_numpy()
            actual = actual * np.sign((expected * actual).sum(axis=0))  # an axis has no direction
            yield Result(f"{prefix}table1", "", expected.ravel(), actual.ravel())
    if figure in paper.agreement:
        matrix = read_result_table(f"{stem}.csv", index_col=0)
        cells = {tuple(pair.split()): value for pair, value in paper.agreement[figure].items()}
        if all(model in matrix for pair in cells for model in pair):
            actual = np.array([matrix.loc[pair] for pair in cells])
            yield Result(f"{prefix}agreement", figure, np.array([*cells.values()]), actual)
    if figure in paper.confusion:
        counts = np.array([paper.confusion[figure], read_json(f"{stem}.json")["confusion"]])
        if is_authors:
            # Ours is scored on a part of the rows, so the counts are not comparable.
            f1_scores = np.array([[compute_f1(row)] for row in counts])
            yield Result("authors_f1", figure, f1_scores[0], f1_scores[1])
        else:
            yield Result("confusion", figure, counts[0], counts[1])
