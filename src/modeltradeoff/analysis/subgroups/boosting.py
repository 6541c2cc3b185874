"""Gradient-boosted trees on bin codes. A search fits dozens, so each must take milliseconds."""

from dataclasses import dataclass

import numpy as np

from modeltradeoff.analysis.subgroups.binning import CODE_COUNT, FeatureBins
from modeltradeoff.learners.compilation import compile_kernel

_MAX_STEP = 3.0
_MAX_ODDS = 1e13
# Rows with a smaller gradient are left out of the histograms.
_MIN_GRADIENT = 1e-4


@dataclass(frozen=True)
class BoostingParams:
    """The size of a boosted ensemble, and the L2 penalty on its leaf values."""

    depth: int
    round_count: int
    learning_rate: float
    l2_penalty: float


@dataclass(frozen=True, eq=False)
class BoostedTrees:
    """Complete binary trees whose leaf values add up to a log-odds or a regression value.

    Attributes
    ----------
    intercept : float
        The score before the first tree.
    splits : ndarray of shape (n_trees, 2 ** depth, 3)
        A feature, and the least and greatest code that set a level's bit in the leaf index.
    leaf_values : ndarray of shape (n_trees, 2 ** depth)
        What each leaf adds to the score.
    depth : int
        The number of splits from the root to a leaf.
    """

    intercept: float
    splits: np.ndarray
    leaf_values: np.ndarray
    depth: int

    def predict_scores(self, codes: np.ndarray) -> np.ndarray:
        """Return the score of each row of bin codes."""
        scores = np.full(len(codes), self.intercept)
        leaves = np.empty(len(codes), np.uint8)
        columns = np.ascontiguousarray(codes.T)
        _add_leaf_values(columns, self.splits, self.leaf_values, self.depth, leaves, scores)
        return scores


def fit_boosted_trees(
    codes: np.ndarray,
    targets: np.ndarray,
    bins: FeatureBins,
    params: BoostingParams,
    *,
    is_binary: bool,
) -> BoostedTrees:
    """Fit trees by Newton steps on the log loss if `is_binary`, and else on the squared error."""
    row_count, feature_count = codes.shape
    leaf_count = 2**params.depth
    mean = float(targets.mean())
    initial_state = mean / (1 - mean) if is_binary else mean
    splits = np.zeros((params.round_count, leaf_count, 3), np.int64)
    leaf_values = np.zeros((params.round_count, leaf_count))
    _grow_trees(
        np.ascontiguousarray(codes),
        np.ascontiguousarray(codes.T),
        np.array(targets, dtype=np.float64),
        bins.bin_counts,
        bins.is_ordered,
        is_binary,
        params.depth,
        float(params.learning_rate),
        float(params.l2_penalty),
        splits,
        leaf_values,
        np.full(row_count, initial_state),
        np.ones((2, row_count)),
        np.empty(row_count, np.uint8),
        np.zeros((leaf_count // 2, feature_count, CODE_COUNT, 2)),
        np.zeros((leaf_count, 2)),
    )
    intercept = float(np.log(initial_state)) if is_binary else mean
    return BoostedTrees(intercept, splits, leaf_values, params.depth)


@compile_kernel(error_model="numpy")
def _grow_trees(
    codes: np.ndarray,
    columns: np.ndarray,
    targets: np.ndarray,
    bin_counts: np.ndarray,
    is_ordered: np.ndarray,
    is_binary: bool,
    depth: int,
    learning_rate: float,
    l2_penalty: float,
    splits: np.ndarray,
    leaf_values: np.ndarray,
    states: np.ndarray,
    derivatives: np.ndarray,
    leaves: np.ndarray,
    histograms: np.ndarray,
    leaf_sums: np.ndarray,
) -> None:
    """Fill `splits` and `leaf_values`. The arguments after them are work space.

    `states` holds each row's prediction or, if `is_binary`, its odds, which saves an exponential
    for each row and tree.
    """
    row_count, feature_count = codes.shape
    gradients = derivatives[0]
    hessians = derivatives[1]
    for tree in range(len(splits)):
        for row in range(row_count):
            leaves[row] = 0
            if is_binary:
                probability = states[row] / (1 + states[row])
                gradients[row] = targets[row] - probability
                hessians[row] = probability * (1 - probability)
            else:
                gradients[row] = targets[row] - states[row]
        for level in range(depth):
            for row in range(row_count):
                gradient, hessian, node = gradients[row], hessians[row], leaves[row]
                if abs(gradient) > _MIN_GRADIENT:
                    for feature in range(feature_count):
                        code = codes[row, feature]
                        histograms[node, feature, code, 0] += gradient
                        histograms[node, feature, code, 1] += hessian
            for node in range(1 << level):
                split = splits[tree, (1 << level) + node]
                _find_best_split(histograms[node], bin_counts, is_ordered, l2_penalty, split)
            _apply_splits(columns, splits[tree], level, leaves)
        for row in range(row_count):
            leaf_sums[leaves[row], 0] += gradients[row]
            leaf_sums[leaves[row], 1] += hessians[row]
        # The first column of `leaf_sums` is reused for the factor on each leaf's odds.
        for leaf in range(len(leaf_sums)):
            step = leaf_sums[leaf, 0] / (leaf_sums[leaf, 1] + l2_penalty)
            leaf_values[tree, leaf] = learning_rate * min(max(step, -_MAX_STEP), _MAX_STEP)
            leaf_sums[leaf, 0] = np.exp(leaf_values[tree, leaf])
        for row in range(row_count):
            if is_binary:
                odds = states[row] * leaf_sums[leaves[row], 0]
                states[row] = min(max(odds, 1 / _MAX_ODDS), _MAX_ODDS)
            else:
                states[row] += leaf_values[tree, leaves[row]]
        for leaf in range(len(leaf_sums)):
            leaf_sums[leaf, 0] = 0.0
            leaf_sums[leaf, 1] = 0.0


@compile_kernel(error_model="numpy")
def _find_best_split(
    histograms: np.ndarray,
    bin_counts: np.ndarray,
    is_ordered: np.ndarray,
    l2_penalty: float,
    split: np.ndarray,
) -> None:
    """Write the best feature and range of codes to `split`, and reset `histograms` to zero."""
    total_gradient = 0.0
    total_hessian = 0.0
    for code in range(CODE_COUNT):
        total_gradient += histograms[0, code, 0]
        total_hessian += histograms[0, code, 1]
    best_gain = total_gradient * total_gradient / (total_hessian + l2_penalty)
    split[1] = 1  # An empty range, if no split gains.
    for feature in range(len(histograms)):
        carry = 1.0 if is_ordered[feature] else 0.0
        gradient = 0.0
        hessian = 0.0
        for code in range(bin_counts[feature]):
            if histograms[feature, code, 1] == 0:
                continue
            gradient = histograms[feature, code, 0] + carry * gradient
            hessian = histograms[feature, code, 1] + carry * hessian
            histograms[feature, code, 0] = 0.0
            histograms[feature, code, 1] = 0.0
            other_gradient = total_gradient - gradient
            inside = hessian + l2_penalty
            outside = total_hessian - hessian + l2_penalty
            numerator = gradient * gradient * outside + other_gradient * other_gradient * inside
            if numerator > best_gain * inside * outside:
                best_gain = numerator / (inside * outside)
                split[0] = feature
                split[1] = 0 if is_ordered[feature] else code
                split[2] = code
        histograms[feature, CODE_COUNT - 1, 0] = 0.0
        histograms[feature, CODE_COUNT - 1, 1] = 0.0


@compile_kernel(error_model="numpy")
def _apply_splits(columns: np.ndarray, splits: np.ndarray, level: int, leaves: np.ndarray) -> None:
    """Set bit `level` of each row's leaf index. One pass for each node vectorizes."""
    bit = np.uint8(1 << level)
    for node in range(1 << level):
        split = splits[(1 << level) + node]
        column = columns[split[0]]
        parent, low, high = np.uint8(node), np.uint8(split[1]), np.uint8(split[2])
        for row in range(len(leaves)):
            is_inside = (leaves[row] == parent) & (column[row] >= low) & (column[row] <= high)
            leaves[row] |= bit if is_inside else np.uint8(0)


@compile_kernel(error_model="numpy")
def _add_leaf_values(
    columns: np.ndarray,
    splits: np.ndarray,
    leaf_values: np.ndarray,
    depth: int,
    leaves: np.ndarray,
    scores: np.ndarray,
) -> None:
    for tree in range(len(splits)):
        for row in range(len(leaves)):
            leaves[row] = 0
        for level in range(depth):
            _apply_splits(columns, splits[tree], level, leaves)
        for row in range(len(leaves)):
            scores[row] += leaf_values[tree, leaves[row]]
