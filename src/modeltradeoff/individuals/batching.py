"""Searches call the models in batches, since a call costs far more than a row.

A search is a generator. It yields a matrix of encoded rows and is sent their margins: how far each
is inside the target class, under the model that puts it least far. A positive margin is valid.
"""

from collections.abc import Generator, Sequence

import numpy as np

from modeltradeoff.data.decision import Argmax, Bins, Threshold
from modeltradeoff.data.response import Response
from modeltradeoff.data.schema import Schema
from modeltradeoff.io.adapters import ModelAdapter

type Search[T] = Generator[np.ndarray, np.ndarray, T]

_MIN_VALID_MARGIN = 1e-12
_MAX_CONCURRENT_SEARCHES = 50


class BatchEvaluator:
    """Models that must all predict the target class. `sample` holds typical encoded rows."""

    def __init__(self, models: Sequence[ModelAdapter], schema: Schema, sample: np.ndarray) -> None:
        self.models = models
        self.schema = schema
        frame = schema.to_frame(sample)
        responses = [model.predict_response(frame) for model in models]
        self.sample_labels = np.array([response.labels for response in responses])
        self._search_models = list(map(_avoid_second_call, models, responses, strict=True))
        # Scaled, so that a margin of 20 points does not outweigh one between probabilities.
        self._scales = [response.values.std() or 1 for response in responses]

    def predict_labels(self, rows: np.ndarray) -> np.ndarray:
        """Return each model's class for each row, by the model's own decision rule."""
        frame = self.schema.to_frame(rows)
        return np.array([model.predict_labels(frame) for model in self.models])

    def run_searches[T](self, searches: Sequence[Search[T]], targets: Sequence[int]) -> list[T]:
        """Run each search to its end, evaluating the rows of many searches in one call."""
        results: dict[int, T] = {}
        for start in range(0, len(searches), _MAX_CONCURRENT_SEARCHES):
            indices = range(start, min(start + _MAX_CONCURRENT_SEARCHES, len(searches)))
            replies: dict[int, np.ndarray | None] = dict.fromkeys(indices)
            while replies:
                requests = {}
                for index, reply in replies.items():
                    search = searches[index]
                    try:
                        requests[index] = next(search) if reply is None else search.send(reply)
                    except StopIteration as stop:
                        results[index] = stop.value
                replies = dict(self._evaluate_requests(requests, targets))
        return [results[index] for index in range(len(searches))]

    def _evaluate_requests(
        self, requests: dict[int, np.ndarray], targets: Sequence[int]
    ) -> dict[int, np.ndarray]:
        sizes = [len(rows) for rows in requests.values()]
        if not sum(sizes):
            return {index: np.empty(0) for index in requests}
        frame = self.schema.to_frame(np.vstack(list(requests.values())))
        row_targets = np.repeat([targets[index] for index in requests], sizes)
        margins = [
            compute_margins(model.predict_response(frame), row_targets, scale)
            for model, scale in zip(self._search_models, self._scales, strict=True)
        ]
        parts = np.split(np.min(margins, axis=0), np.cumsum(sizes)[:-1])
        return dict(zip(requests, parts, strict=True))


def compute_margins(response: Response, targets: np.ndarray, scale: float = 1) -> np.ndarray:
    """Return how far each row is inside its target class or band, in units of `scale`."""
    is_valid = response.labels == targets
    decision = response.decision
    if isinstance(decision, Bins):
        bounds = np.array([-np.inf, *decision.cuts, np.inf])
        margins = np.minimum(
            response.values - bounds[targets], bounds[targets + 1] - response.values
        )
    elif isinstance(decision, Threshold):
        margins = (response.values - decision.value) * (2 * targets - 1)
    elif response.has_scores:
        scores = response.get_score_matrix()
        is_target = np.arange(scores.shape[1]) == targets[:, None]
        margins = scores[is_target] - np.where(is_target, -np.inf, scores).max(axis=1)
    else:
        margins = is_valid - 0.5
    # The labels decide, also on a boundary and where they do not follow from the scores.
    margins = margins / scale
    return np.where(is_valid, np.maximum(margins, _MIN_VALID_MARGIN), np.minimum(margins, 0))


def replace_values(rows: np.ndarray, feature_indices: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Return a copy of `rows`, or of one row, for each feature index, with that feature set."""
    result = np.array(np.broadcast_to(rows, (len(feature_indices), rows.shape[-1])))
    result[np.arange(len(feature_indices)), feature_indices] = values
    return result


def _avoid_second_call(model: ModelAdapter, sample: Response) -> ModelAdapter:
    """Derive labels from scores, where that reproduces the model's own labels on the sample."""
    if model.decision is not None or not sample.has_scores:
        return model
    # scikit-learn gives an exact tie to the first class.
    boundary = float(np.nextafter(0.5 if sample.kind == "probability" else 0.0, 1))
    decision = Argmax() if sample.values.ndim == 2 else Threshold(boundary)
    is_equivalent = np.array_equal(decision.compute_labels(sample.values), sample.labels)
    return model.replace_decision(decision) if is_equivalent else model
