"""A user's function as a metric, with jackknife estimates of its variance and influences."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from math import inf, isfinite

import numpy as np
import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.metrics.base import (
    RESPONSE_KINDS,
    Linearization,
    Metric,
    MetricResponse,
    count_rarest_class,
)
from modeltradeoff.metrics.label_metrics import divide_or_zero
from modeltradeoff.metrics.sampling import SamplingDesign, normalize_weights

_MIN_BLOCKS = 20
_MAX_BLOCKS = 60
# The rows that one model's jackknife passes to the function, unless `_MIN_BLOCKS` need more.
_ROW_BUDGET = 3_000_000
_MAX_CELLS = 64
_RESPONSE_BY_PARAMETER: dict[str, MetricResponse] = {
    "y_score": "score",
    "y_prob": "probability",
    "y_proba": "probability",
}
# Tables have these columns beside the one that is named after the metric.
_RESERVED_NAMES = ("model", "gap", "low", "high", "status", "<lambda>")


@dataclass(frozen=True)
class CustomMetric:
    """A function as a `metric`, with what it needs and which way is better.

    Parameters
    ----------
    function : callable or None
        Called as ``function(y_true, y_pred)``, and with ``sample_weight=`` if rows have weights.
        Classes are passed as indices, and of two the positive one is 1. None only in a loaded
        study, which stores no code.
    response : {"label", "score", "probability", "value"}, optional
        What `y_pred` holds. By default "score" if the function's second parameter is named
        ``y_score``, "probability" for ``y_prob`` or ``y_proba``, and else the labels or values.
    greater_is_better : bool, optional
        By default, whether the function gives more for correct predictions than for wrong ones.
    name : str, optional
        The metric's name in tables. By default the function's.
    """

    function: Callable[..., float] | None
    _: KW_ONLY
    response: MetricResponse | None = None
    greater_is_better: bool | None = None
    name: str | None = None

    def __post_init__(self) -> None:
        if self.response not in (None, *RESPONSE_KINDS):
            raise InputError(
                f"response must be one of {', '.join(RESPONSE_KINDS)}; got {self.response!r}"
            )
        if self.function is not None and not callable(self.function):
            raise InputError(f"function must be callable; got {self.function!r}")


class FunctionMetric(Metric):
    """The metric that a `CustomMetric` declares. `spec` is that declaration, completed."""

    description = "A function that the user supplied."
    bounds = (-inf, inf)
    has_stored_form = False

    def __init__(self, spec: CustomMetric, class_count: int | None) -> None:
        super().__init__(class_count)
        self._function = spec.function
        named_function = getattr(spec.function, "func", spec.function)
        name = spec.name or getattr(named_function, "__name__", "custom")
        self.name = "custom" if name in _RESERVED_NAMES else name
        self.title = self.name.replace("_", " ")
        self.response = spec.response or self._infer_response()
        is_greater_better = spec.greater_is_better
        if is_greater_better is None:
            is_greater_better = self._infer_direction()
        self.greater_is_better = is_greater_better
        self.spec = replace(
            spec, response=self.response, greater_is_better=is_greater_better, name=self.name
        )

    def _get_function(self) -> Callable[..., float]:
        if self._function is None:
            raise InputError(
                f"metric {self.name!r} is a function, which a saved study does not hold; "
                "pass it as metric again to compute results that were not saved"
            )
        return self._function

    def _infer_response(self) -> MetricResponse:
        if self.class_count is None:
            return "value"
        parameters = list(inspect.signature(self._get_function()).parameters)
        return _RESPONSE_BY_PARAMETER.get("".join(parameters[1:2]), "label")

    def _infer_direction(self) -> bool:
        level_count = self.class_count or 5
        y_true: np.ndarray = np.arange(10 * level_count) % level_count
        if self.class_count is None:
            y_true = np.exp(y_true)  # positive, as deviances and relative errors require
        y_wrong = np.where(np.arange(len(y_true)) < len(y_true) / 2, np.roll(y_true, 1), y_true)
        correct_value = self.compute_value(y_true, self._to_y_pred(y_true))
        wrong_value = self.compute_value(y_true, self._to_y_pred(y_wrong))
        if not abs(correct_value - wrong_value) > 0:
            raise InputError(
                f"the direction of metric {self.name!r} is unknown: it gives {correct_value} for "
                f"correct and {wrong_value} for wrong predictions; "
                "pass CustomMetric(function, greater_is_better=...)"
            )
        return correct_value > wrong_value

    def _to_y_pred(self, targets: np.ndarray) -> np.ndarray:
        """Return the `y_pred` of a model that is all but sure of `targets`."""
        if self.class_count is None or self.response == "label":
            return targets
        probabilities = (1 - 1e-9) * np.eye(self.class_count)[targets] + 1e-9 / self.class_count
        return probabilities[:, 1] if self.class_count == 2 else probabilities

    def compute_value(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> float:
        """Call the function on copies, in 64 bits so that its arithmetic does not overflow."""
        function = self._get_function()
        arrays = [
            array.astype(float if array.dtype.kind == "f" else np.int64)
            for array in (y_true, y_pred)
        ]
        keywords = {} if sample_weight is None else {"sample_weight": sample_weight.copy()}
        try:
            # Most calls are on constants and subsets, which the user's warnings are not about.
            with warnings.catch_warnings(action="ignore"):
                return float(function(*arrays, **keywords))
        except (TypeError, ValueError) as error:
            arguments = ", ".join(["y_true", "y_pred", *(f"{key}=..." for key in keywords)])
            raise InputError(
                f"metric must return a number from {self.name}({arguments}), where y_pred is a "
                f"{self.response} response; got {type(error).__name__}: {error}"
            ) from error

    def _compute_jackknife(
        self,
        y_true: np.ndarray,
        y_pred: np.ndarray,
        sample_weight: np.ndarray | None,
        deletions: list[np.ndarray],
    ) -> Linearization:
        """Return the value, and the mean influence of the rows at each array of indices."""
        value = self.compute_value(y_true, y_pred, sample_weight)
        weights = normalize_weights(sample_weight, len(y_true))
        influences = np.zeros(len(deletions))
        for index, row_indices in enumerate(deletions):
            share = weights[row_indices].sum()
            if 0 < share < 1 - 1e-9:
                is_kept = np.ones(len(y_true), dtype=bool)
                is_kept[row_indices] = False
                kept_weights = None if sample_weight is None else sample_weight[is_kept]
                kept_value = self.compute_value(y_true[is_kept], y_pred[is_kept], kept_weights)
                influences[index] = (value - kept_value) * (1 - share) / share
        return Linearization(value, influences)

    def compute_totals(
        self, y_true: np.ndarray, y_pred: np.ndarray, design: SamplingDesign
    ) -> Linearization:
        """Return the terms of a jackknife that deletes random blocks of whole entities."""
        entity_count = len(design.entity_weights)
        block_count = np.clip(_ROW_BUDGET // len(y_true), _MIN_BLOCKS, _MAX_BLOCKS)
        blocks = np.random.default_rng(0).permutation(entity_count) % block_count
        if design.entity_codes is not None:
            blocks = blocks[design.entity_codes]
        deletions = [np.flatnonzero(blocks == block) for block in range(blocks.max() + 1)]
        jackknife = self._compute_jackknife(y_true, y_pred, design.sample_weight, deletions)
        block_design = SamplingDesign(len(deletions), np.bincount(blocks, design.weights))
        influence = jackknife.terms - block_design.weights @ jackknife.terms
        return Linearization(jackknife.value, block_design.compute_totals(influence))

    def compute_linearization(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> Linearization:
        """Return influences from a jackknife over cells of similar rows, which share one each."""
        cells = self._assign_cells(y_true, y_pred)
        # Deleting only a tenth of a cell keeps the change close to linear.
        members = [np.flatnonzero(cells == cell) for cell in range(cells.max() + 1)]
        weights = normalize_weights(sample_weight, len(y_true))
        weighted_members = [indices[weights[indices] > 0] for indices in members]
        deletions = [indices[::10] for indices in weighted_members]
        jackknife = self._compute_jackknife(y_true, y_pred, sample_weight, deletions)
        influence = np.nan_to_num(jackknife.terms)[cells]
        return Linearization(jackknife.value, influence - weights @ influence)

    def _assign_cells(self, y_true: np.ndarray, y_pred: np.ndarray) -> np.ndarray:
        if self.class_count is None:
            strata = _assign_quantile_bins(y_true, 4)
            keys = _assign_quantile_bins(y_pred - y_true, _MAX_CELLS // 4)
        elif self.response == "label":
            strata, keys = y_true, y_pred
        else:
            scores = y_pred if y_pred.ndim == 1 else y_pred[np.arange(len(y_true)), y_true]
            strata = y_true
            keys = _assign_quantile_bins(scores, max(_MAX_CELLS // self.class_count, 4))
        return pd.factorize(strata.astype(np.intp) * (int(keys.max()) + 1) + keys)[0]

    def compute_row_losses(
        self, y_true: np.ndarray, y_pred: np.ndarray, sample_weight: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the jackknife's pseudo-values, oriented as losses."""
        linearization = self.compute_linearization(y_true, y_pred, sample_weight)
        return self.loss_sign * (linearization.value + linearization.terms)

    def compute_loss_differences(
        self,
        y_true: np.ndarray,
        y_pred_a: np.ndarray,
        y_pred_b: np.ndarray,
        sample_weight: np.ndarray | None = None,
    ) -> np.ndarray:
        """Return differences that put the whole gap on the rows whose predictions differ."""
        differences = super().compute_loss_differences(y_true, y_pred_a, y_pred_b, sample_weight)
        is_different = (y_pred_a != y_pred_b).reshape(len(y_true), -1).any(axis=1)
        weights = normalize_weights(sample_weight, len(y_true))
        remainder = divide_or_zero(weights @ (differences * ~is_different), weights @ is_different)
        return np.where(is_different, differences + remainder, 0.0)

    def _compute_range(self, y_true: np.ndarray, sample_weight: np.ndarray | None) -> float:
        """Return the distance between the values of the baseline and of correct predictions."""
        baseline_value = self.compute_baseline_value(y_true, sample_weight)
        correct_value = self.compute_value(y_true, self._to_y_pred(y_true), sample_weight)
        distance = abs(correct_value - baseline_value)
        return distance if isfinite(distance) else 1.0

    def compute_event_step(self, y_true: np.ndarray, design: SamplingDesign) -> float:
        """Return one entity's share of the range from the baseline to correct predictions."""
        distance = self._compute_range(y_true, design.sample_weight)
        if self.class_count is None:
            return 2 * distance / design.effective_count
        return distance / ((self.class_count - 1) * count_rarest_class(y_true, design))

    def _get_margin_scale(self, y_true: np.ndarray, sample_weight: np.ndarray | None) -> float:
        correct_value = self.compute_value(y_true, self._to_y_pred(y_true), sample_weight)
        if self.greater_is_better and np.isclose(correct_value, 1):
            return 1.0
        return self._compute_range(y_true, sample_weight)


def _assign_quantile_bins(values: np.ndarray, bin_count: int) -> np.ndarray:
    return np.digitize(values, np.quantile(values, np.arange(1, bin_count) / bin_count))
