"""Which models are as good as the best, and whether any beats a constant."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from modeltradeoff.analysis.multiplicity import compute_disagreement_rates
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.metrics.base import Metric
from modeltradeoff.metrics.gaps import GapEstimator, get_gap_interval
from modeltradeoff.metrics.intervals import ALPHA, Interval


@dataclass(frozen=True)
class Baseline:
    """The best constant prediction.

    Attributes
    ----------
    value : float
        Its value of the metric.
    prediction : str or float or None
        The class name or the value that it predicts. None if it is the classes' shares.
    gap, low, high : float
        How much worse it is than the best model, with an interval corrected for all models.
    beaten_by : tuple of str
        The models that are shown to be better than it, best first.
    """

    value: float
    prediction: str | float | None
    gap: float
    low: float
    high: float
    beaten_by: tuple[str, ...]

    @property
    def is_beaten(self) -> bool:
        """Whether any model is shown to be better than the constant."""
        return bool(self.beaten_by)


@dataclass(frozen=True, eq=False)
class Ties:
    """Each model's gap to the best, and what follows from it.

    Attributes
    ----------
    table : DataFrame
        By model, best first: a column named after the metric, `gap`, `low`, `high` and `status`.
        A model is "tied" if its whole interval is within `margin`, "worse" if all of it is beyond,
        and else "undecided". Without labels the columns are `mean_agreement` and `status`, all
        models are tied, and the most typical one is first.
    margin : float
        In the metric's units.
    baseline : Baseline or None
        None without labels, and where the metric is undefined for a constant.
    pairs : DataFrame
        `model`, `reference`, `gap`, `low` and `high` for every ordered pair. Empty without labels.
    constant_models : tuple of str
        The models whose response, as the metric reads it, is the same in every row.
    event_step : float
        How far one badly predicted entity moves a gap.
    """

    table: pd.DataFrame
    margin: float
    baseline: Baseline | None = None
    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    constant_models: tuple[str, ...] = ()
    event_step: float = 0.0

    @property
    def best(self) -> str:
        """The model with the best value, or without labels the most typical one."""
        return self.table.index[0]

    @property
    def tied(self) -> list[str]:
        """The best model and those tied with it."""
        return self.filter_by_status("best", "tied")

    def replace_margin(self, margin: float) -> Ties:
        """Return the ties under another margin, which changes no interval."""
        table = self.table if self.pairs.empty else _assign_statuses(self.table, margin)
        return replace(self, table=table, margin=margin)

    def filter_by_status(self, *statuses: str) -> list[str]:
        """Return the models that have one of `statuses`, best first."""
        return list(self.table.index[self.table["status"].isin(statuses)])

    def get_gap(self, model: str, reference: str) -> Interval:
        """Return how much worse `model` is than `reference`, with the simultaneous interval."""
        for name in (model, reference):
            if name not in self.table.index:
                raise make_unknown_name_error("model", name, self.table.index)
        if self.pairs.empty:
            raise InputError("a gap needs the true labels, and y is None; pass y or --label")
        is_pair = (self.pairs["model"] == model) & (self.pairs["reference"] == reference)
        return Interval(*self.pairs.loc[is_pair, ["gap", "low", "high"]].to_numpy()[0].tolist())


def is_constant(y_pred: np.ndarray) -> bool:
    """Return whether all rows of `y_pred` are the same."""
    return bool((y_pred == y_pred[:1]).all())


def find_ties(predictions: PredictionSet, metric: Metric, margin: float) -> Ties:
    """Compare every model with the best, by `metric` and a `margin` in the metric's units.

    The intervals hold for all pairs at once, and so for whichever model came out best.
    """
    models = predictions.models
    y_preds = [metric.get_y_pred(predictions[model]) for model in models]
    constant_flags = list(map(is_constant, y_preds))
    constant_models = tuple(
        model for model, flag in zip(models, constant_flags, strict=True) if flag
    )
    if predictions.y_true is None:
        return Ties(_rank_by_agreement(predictions), margin, constant_models=constant_models)

    baseline_y_pred = metric.fit_baseline(predictions.y_true, predictions.sample_weight)
    estimator = GapEstimator(predictions, metric, [*y_preds, baseline_y_pred])
    values = estimator.values[:-1]
    _check_values(values, predictions, metric)
    # Rounding in the last digits must not decide between equal models.
    losses = [float(f"{metric.loss_sign * value:.12g}") for value in values]
    order = np.lexsort((constant_flags, losses)).tolist()
    intervals = estimator.compute_simultaneous_intervals(order)
    pairs = pd.DataFrame(
        [(models[i], models[j], gap.value, gap.low, gap.high) for (i, j), gap in intervals.items()],
        columns=["model", "reference", "gap", "low", "high"],
    )
    ranked_models = pd.Index([models[index] for index in order], name="model")
    table = pairs[pairs["reference"] == ranked_models[0]].set_index("model").loc[ranked_models]
    table = table.drop(columns="reference").assign(gap=table["gap"].clip(lower=0))
    table.insert(0, metric.name, values[order])
    table = _assign_statuses(table, margin)
    baseline = _compare_baseline(predictions, estimator, order, baseline_y_pred[0])
    return Ties(table, margin, baseline, pairs, constant_models, float(estimator.event_step))


def _assign_statuses(table: pd.DataFrame, margin: float) -> pd.DataFrame:
    statuses = np.select(
        [table["high"] <= margin, table["low"] > margin], ["tied", "worse"], "undecided"
    )
    return table.assign(status=["best", *statuses[1:].tolist()])


def _rank_by_agreement(predictions: PredictionSet) -> pd.DataFrame:
    agreement = 1 - compute_disagreement_rates(predictions).mean()
    table = pd.DataFrame({"mean_agreement": agreement, "status": "tied"}).rename_axis("model")
    return table.sort_values("mean_agreement", ascending=False, kind="stable")


def _check_values(values: np.ndarray, predictions: PredictionSet, metric: Metric) -> None:
    for model, value in zip(predictions.models, values, strict=True):
        if not np.isfinite(value):
            cause = "; y has only one class" if is_constant(predictions.require_y_true()) else ""
            raise InputError(
                f"metric {metric.name!r} must be finite; got {value} for model {model!r}{cause}"
            )


def _compare_baseline(
    predictions: PredictionSet, estimator: GapEstimator, order: list[int], constant: np.ndarray
) -> Baseline | None:
    if not np.isfinite(estimator.values[-1]):
        return None
    metric = estimator.metric
    gaps = {
        predictions.models[index]: get_gap_interval(
            estimator.estimate_gap(len(order), index), metric, ALPHA / len(order)
        )
        for index in order
    }
    prediction: str | float | None = None
    if metric.response == "value":
        prediction = float(constant)
    elif metric.response == "label":
        prediction = predictions.class_names[int(constant)]
    best_gap = next(iter(gaps.values()))
    return Baseline(
        value=float(estimator.values[-1]),
        prediction=prediction,
        gap=best_gap.value,
        low=best_gap.low,
        high=best_gap.high,
        beaten_by=tuple(model for model, gap in gaps.items() if gap.low > 0),
    )
