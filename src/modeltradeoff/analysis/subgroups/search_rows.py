"""The real and synthetic rows of a search, in the forms that its learners and kernels need."""

from dataclasses import dataclass

import numpy as np

from modeltradeoff.analysis.subgroups.binning import CODE_COUNT, MISSING_CODE, FeatureBins
from modeltradeoff.analysis.subgroups.columns import get_source_table, infer_group_features
from modeltradeoff.analysis.subgroups.dense_learners import build_design_matrix
from modeltradeoff.analysis.subgroups.screening import screen_features
from modeltradeoff.analysis.subgroups.synthesis import generate_synthetic_rows
from modeltradeoff.data.prediction_set import PredictionSet

_SYNTHETIC_ROWS_PER_REAL_ROW = 8
_MAX_ROWS = 36_000
# Features are screened until real and synthetic rows have this many cells, within these limits.
_MAX_CELLS = 1_000_000
_MIN_FEATURES = 32
_MAX_FEATURES = 128
_MAX_RELIABLE_RATE_RATIO = 1.5
# Infinite values are clipped, so that midpoints and variances stay finite.
_MAX_MAGNITUDE = 1e100


@dataclass(frozen=True, eq=False, kw_only=True)
class SearchRows:
    """The real rows, followed by the synthetic ones, with a column per searched feature.

    Attributes
    ----------
    real_count : int
        The number of real rows.
    bins : FeatureBins
        The searched features and their bins.
    schema_indices : ndarray of int
        The index in the schema of each searched feature. Group columns follow them.
    synthetic_matrix : ndarray
        The synthetic rows as floats.
    source_indices : ndarray of int
        The real row from which each synthetic row was made.
    weights : ndarray
        Each row's sampling weight. The real rows' have mean 1; a synthetic row has its source's.
    codes : ndarray of uint8
        The bin code of each cell.
    cumulative_rows : ndarray of uint64
        For each feature and code, the bitset of the rows with that code or a lower one.
    design : ndarray of float32
        The rows as the linear model and the network take them.
    """

    real_count: int
    bins: FeatureBins
    schema_indices: np.ndarray
    synthetic_matrix: np.ndarray
    source_indices: np.ndarray
    weights: np.ndarray
    codes: np.ndarray
    cumulative_rows: np.ndarray
    design: np.ndarray

    def __len__(self) -> int:
        return len(self.codes)

    def compute_reliability(self, disagreement_probabilities: np.ndarray) -> float:
        """Return how far, from 0 to 1, the synthetic rows can be trusted for a pair of models.

        Where models share an input that the features lack, their imitations are both unsure, and
        so disagree on the synthetic rows far more often than the models do on the real ones.
        """
        real_rate = disagreement_probabilities[: self.real_count].mean()
        synthetic_rate = disagreement_probabilities[self.real_count :].mean()
        if synthetic_rate <= _MAX_RELIABLE_RATE_RATIO * real_rate:
            return 1.0
        return float(_MAX_RELIABLE_RATE_RATIO * real_rate / synthetic_rate) ** 6

    def compute_blend_weights(self, synthetic_fraction: float) -> np.ndarray:
        """Return weights that sum to about `real_count`, with this fraction on synthetic rows."""
        synthetic_scale = synthetic_fraction * self.real_count / len(self.source_indices)
        is_real = np.arange(len(self)) < self.real_count
        return self.weights * np.where(is_real, 1 - synthetic_fraction, synthetic_scale)


def build_search_rows(
    predictions: PredictionSet, rng: np.random.Generator, synthetic_factor: int
) -> SearchRows:
    """Screen the features of `predictions`, whose rows are in random order, and add rows."""
    real_count = len(predictions)
    synthetic_count = min(_SYNTHETIC_ROWS_PER_REAL_ROW * real_count, _MAX_ROWS - real_count)
    max_features = np.clip(
        _MAX_CELLS // (real_count + synthetic_count), _MIN_FEATURES, _MAX_FEATURES
    )
    schema = predictions.schema
    schema_matrix = schema.to_matrix(predictions.features)
    is_ordered = np.array([feature.kind != "category" for feature in schema], dtype=bool)
    schema_indices = screen_features(schema_matrix, is_ordered, predictions, int(max_features))
    group_features = infer_group_features(predictions)
    features = [*(schema.features[index] for index in schema_indices), *group_features]
    group_columns = [
        feature.encode_column(get_source_table(feature, predictions)) for feature in group_features
    ]
    real_matrix = np.vstack([schema_matrix.T[schema_indices], *group_columns]).T
    real_matrix = np.clip(real_matrix, -_MAX_MAGNITUDE, _MAX_MAGNITUDE)

    synthetic_matrix, source_indices = generate_synthetic_rows(
        features, real_matrix, synthetic_factor * synthetic_count, rng
    )
    matrix = np.hstack([real_matrix.T, synthetic_matrix.T]).T
    bins = FeatureBins(features, real_matrix)
    codes = bins.encode_matrix(matrix)
    weights = np.ones(real_count)
    if predictions.sample_weight is not None and predictions.sample_weight.any():
        weights = predictions.sample_weight / predictions.sample_weight.mean()
    return SearchRows(
        real_count=real_count,
        bins=bins,
        schema_indices=schema_indices,
        synthetic_matrix=synthetic_matrix,
        source_indices=source_indices,
        weights=np.append(weights, weights[source_indices]),
        codes=codes,
        cumulative_rows=_build_cumulative_rows(codes, bins.bin_counts),
        design=build_design_matrix(matrix, bins.is_ordered, real_count),
    )


def _build_cumulative_rows(codes: np.ndarray, bin_counts: np.ndarray) -> np.ndarray:
    word_indices, bit_indices = np.divmod(np.arange(len(codes)), 64)
    word_count = word_indices[-1] + 1
    bits = np.uint64(1) << bit_indices.astype(np.uint64)
    cumulative_rows = np.zeros((len(bin_counts), CODE_COUNT, word_count), np.uint64)
    for column, bin_count, bitsets in zip(codes.T, bin_counts, cumulative_rows, strict=True):
        np.add.at(bitsets.reshape(-1), column.astype(np.intp) * word_count + word_indices, bits)
        # No box has an edge between two unused codes, so their memory is never touched.
        for code in range(1, bin_count):
            bitsets[code] |= bitsets[code - 1]
        bitsets[MISSING_CODE - 1] = bitsets[max(bin_count - 1, 0)]
        bitsets[MISSING_CODE] |= bitsets[MISSING_CODE - 1]
    return cumulative_rows
