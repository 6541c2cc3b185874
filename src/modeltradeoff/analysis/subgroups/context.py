"""What all searches on one set of rows share: bins, synthetic rows and imitations."""

from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from threading import Lock

import numpy as np
from threadpoolctl import threadpool_limits

from modeltradeoff.analysis.cache import ResultCache
from modeltradeoff.analysis.subgroups.imitation import cross_fit_scores, imitate_outputs
from modeltradeoff.analysis.subgroups.search_rows import SearchRows, build_search_rows
from modeltradeoff.data.comparison_data import FittedModel
from modeltradeoff.data.prediction_set import PredictionSet

MAX_SEARCH_ROWS = 20_000
# The most cells in one call of a fitted model.
_MAX_BATCH_CELLS = 2_000_000
_MAX_THREADS = 4
# Users' models need not be thread-safe.
_ESTIMATOR_LOCK = Lock()


class SearchContext:
    """The rows that rules are sought on, with caches that are filled on first use.

    Parameters
    ----------
    search_set : PredictionSet
        The rows to search. At most `MAX_SEARCH_ROWS` of them are used.
    estimators : mapping from str to FittedModel, optional
        The models that can be called on synthetic rows. The others are imitated.
    seed : int, default=0
        Seeds the sample, the synthetic rows and the starting points of the searches.
    synthetic_factor : int, default=1
        Multiplies the number of synthetic rows, and with it the time of a search.

    Attributes
    ----------
    seed : int
        The seed.
    cache : ResultCache
        What has been computed from these rows.
    """

    def __init__(
        self,
        search_set: PredictionSet,
        estimators: Mapping[str, FittedModel] | None = None,
        *,
        seed: int = 0,
        synthetic_factor: int = 1,
    ) -> None:
        self.seed = seed
        self._synthetic_factor = synthetic_factor
        self._search_set = search_set
        self._estimators = {} if estimators is None else estimators
        self.cache = ResultCache()

    @property
    def predictions(self) -> PredictionSet:
        """The real rows in random order, with an entity's rows adjacent, and so in one fold."""
        return self.cache.get_or_compute("predictions", self._shuffle_rows)

    @property
    def rows(self) -> SearchRows:
        """The real and the synthetic rows."""
        return self.cache.get_or_compute(
            "rows",
            lambda: build_search_rows(
                self.predictions, np.random.default_rng(self.seed), self._synthetic_factor
            ),
        )

    @property
    def label_scores(self) -> np.ndarray:
        """For two classes, cross-fitted log-odds of the true label, with a column per learner."""
        return self.cache.get_or_compute(
            "label_scores",
            lambda: cross_fit_scores(self.rows, self.predictions.require_y_true() == 1),
        )

    def estimate_outputs(self, model: str, class_index: int | None = None) -> np.ndarray:
        """Return each row's probability that `model` predicts a class or, with None, its value.

        It is exact on the real rows, and on all rows if the fitted model is available.
        """
        real_outputs = self._get_real_outputs(model, class_index)
        if model in self._estimators:
            outputs = self.cache.get_or_compute(
                ("calls", model), lambda: self._call_estimator(model)
            )
            synthetic_outputs = outputs if class_index is None else outputs == class_index
        else:
            synthetic_outputs = self.get_imitation(model, class_index)[self.rows.real_count :]
        return np.concatenate([real_outputs, synthetic_outputs], dtype=float)

    def compute_residuals(self, model: str) -> np.ndarray:
        """Return on the real rows the error of what estimates a regressor on the synthetic ones."""
        values = self.predictions[model].values
        if model in self._estimators:
            return np.zeros(len(values))
        return values - self.get_imitation(model)[: len(values)]

    def get_imitation(self, model: str, class_index: int | None = None) -> np.ndarray:
        """Return the imitation's probability of a class or, with None, its value, for all rows."""
        if class_index == 0 and len(self.predictions.classes) == 2:
            return 1 - self.get_imitation(model, 1)
        outputs = self._get_real_outputs(model, class_index)
        return self.cache.get_or_compute(
            ("imitation", model, class_index), lambda: imitate_outputs(self.rows, outputs)
        )

    def _get_real_outputs(self, model: str, class_index: int | None) -> np.ndarray:
        response = self.predictions[model]
        return response.values if class_index is None else response.labels == class_index

    def _shuffle_rows(self) -> PredictionSet:
        search_set = self._search_set
        rng = np.random.default_rng(self.seed)
        row_indices = rng.permutation(len(search_set))[:MAX_SEARCH_ROWS]
        if search_set.entity_ids is not None:
            entities, inverse_indices = np.unique(
                search_set.entity_ids[row_indices], return_inverse=True
            )
            entity_ranks = rng.permutation(len(entities))[inverse_indices]
            row_indices = row_indices[np.argsort(entity_ranks, kind="stable")]
        return search_set.take_rows(row_indices)

    def _call_estimator(self, model: str) -> np.ndarray:
        """Return the fitted model's labels or values for the synthetic rows."""
        predictions = self.predictions
        rows = self.rows
        schema = predictions.schema
        real_matrix = schema.to_matrix(predictions.features)
        batch_size = max(1, _MAX_BATCH_CELLS // max(1, len(schema.columns)))
        outputs = []
        with _ESTIMATOR_LOCK:
            estimator = self._estimators[model].replace_decision(predictions[model].decision)
            for start in range(0, len(rows.source_indices), batch_size):
                batch = slice(start, start + batch_size)
                # Features that were screened out keep the source row's values.
                matrix = real_matrix[rows.source_indices[batch]]
                matrix[:, rows.schema_indices] = rows.synthetic_matrix[
                    batch, : len(rows.schema_indices)
                ]
                response = estimator.predict_response(schema.to_frame(matrix))
                outputs.append(response.values if predictions.is_regression else response.labels)
        return np.concatenate(outputs)


def limit_blas_threads() -> threadpool_limits:
    """Return a context with one BLAS thread, so that rounding does not depend on the core count."""
    return threadpool_limits(1, "blas")


def map_in_threads[T, R](function: Callable[[T], R], items: Iterable[T]) -> list[R]:
    """Apply `function` to each item in threads, and return the results in order."""
    with limit_blas_threads(), ThreadPoolExecutor(_MAX_THREADS) as executor:
        return list(executor.map(function, items))
