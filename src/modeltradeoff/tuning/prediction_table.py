"""The columns of a tuned model's `predictions.parquet`."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modeltradeoff.data.decision import Bins
from modeltradeoff.data.response import Response, ResponseKind


def to_prediction_table(response: Response) -> pd.DataFrame:
    """Return `prediction`, `score` and, with over two classes, `score_0`, `score_1` and so on."""
    if response.kind == "value":
        return pd.DataFrame({"prediction": response.values, "score": response.values})
    table = pd.DataFrame({"prediction": response.labels.astype(int), "score": np.nan})
    if not response.has_scores:
        return table
    if response.values.ndim == 1:
        return table.assign(score=response.values)
    return table.join(pd.DataFrame(response.values).add_prefix("score_"))


def to_response(
    table: pd.DataFrame, score_kind: ResponseKind, prefix: str = "", cuts: Sequence[float] = ()
) -> Response:
    """Return the response that these rows of a prediction table hold.

    Parameters
    ----------
    table : DataFrame
        Rows of `predictions.parquet`.
    score_kind : {"label", "probability", "margin", "value"}
        The `score_kind` in the model's `summary.json`.
    prefix : {"", "fold_"}
        Selects the refitted model's predictions, or the out-of-fold ones of the training rows.
    cuts : sequence of float
        In regression, the lower bounds of all bands but the first.
    """
    predictions = table[f"{prefix}prediction"].to_numpy()
    if score_kind == "value":
        return Response("value", predictions, Bins(tuple(cuts)))
    labels = predictions.astype(np.int8)
    if score_kind == "label":
        return Response("label", labels)
    matrix = table.filter(regex=rf"^{prefix}score_\d+$")
    scores = matrix if len(matrix.columns) else table[f"{prefix}score"]
    return Response(score_kind, scores.to_numpy(), reported_labels=labels)
