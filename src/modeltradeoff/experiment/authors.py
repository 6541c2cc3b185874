"""Our methods on the authors' published predictions, which separates them from our models."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from modeltradeoff.config.jobs import ComparisonSettings, FigureJob
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.prediction_set import TRUTH, PredictionSet
from modeltradeoff.data.response import Response
from modeltradeoff.errors import InputError
from modeltradeoff.experiment.collect import assemble_data
from modeltradeoff.experiment.figures import build_panels, save_figure
from modeltradeoff.io.formats import write_table


def analyze_authors_predictions(
    path: str | Path,
    settings: ComparisonSettings,
    figures: Mapping[str, FigureJob],
    output_directory: str | Path,
) -> None:
    """Write `agreement.csv`, and the `figures` as drawn from the authors' file at `path`.

    The features are ours, because the authors' are truncated or absent. Their rows are those of
    our test set, in its order. With no training rows, a meta-model is fitted to a part of them.
    """
    test_set = assemble_data(settings).test
    authors_set = read_authors_predictions(path, test_set)
    write_table(compare_predictions(test_set, authors_set), Path(output_directory, "agreement.csv"))
    data = ComparisonData(test=authors_set, interpretable=frozenset(settings.interpretable))
    for name, job in figures.items():
        panels = build_panels(job, dict.fromkeys(job.sources, data))
        save_figure(job, panels, Path(output_directory, name))


def read_authors_predictions(path: str | Path, test_set: PredictionSet) -> PredictionSet:
    """Return `test_set` with the authors' models, which are the columns after `Y`."""
    table = pd.read_csv(path).loc[:, TRUTH:]
    if not np.array_equal(table.pop(TRUTH), test_set.require_y_true()):
        raise InputError(f"the column {TRUTH} of {path} must equal the test set's labels")
    responses = {
        model: Response("label", labels.to_numpy(np.int8)) for model, labels in table.items()
    }
    return replace(test_set, responses=responses)


def compare_predictions(test_set: PredictionSet, authors_set: PredictionSet) -> pd.DataFrame:
    """Return, by model, the fraction of test rows on which ours predicts what the authors' did."""
    models = [model for model in test_set.models if model in authors_set.models]
    is_equal = test_set.labels[models] == authors_set.labels[models]
    return is_equal.mean().rename_axis("model").to_frame("agreement")
