"""What would have to change for a model, or for several at once, to decide otherwise."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modeltradeoff.data.schema import Schema
from modeltradeoff.errors import InputError
from modeltradeoff.individuals import dice, targets, vice
from modeltradeoff.individuals.batching import BatchEvaluator, Search
from modeltradeoff.individuals.constraints import (
    Constraints,
    FeatureNames,
    Ranges,
    RowBounds,
    Weights,
    build_row_bounds,
)
from modeltradeoff.individuals.search_space import SearchSpace, find_changes
from modeltradeoff.io.adapters import adapt_model
from modeltradeoff.io.containers import to_feature_frame

type Rows = pd.DataFrame | pd.Series | Mapping[str, object] | ArrayLike

_SAMPLE_ROWS = 1000
_MAX_COUNTERFACTUALS = 50
_CHANGE_COLUMNS = ["row", "counterfactual", "feature", "old", "new", "old_float", "new_float"]


class EmptyResult(pd.DataFrame):
    """The empty frame of a search that ended without a counterfactual."""

    def __repr__(self) -> str:
        return "No counterfactual was found within the constraints and the search's limits."

    def _repr_html_(self) -> str:
        return repr(self)


class Counterfactuals:
    """Changed rows that a fitted model, or each of several, puts in another class or band.

    Every returned row has been checked with the models themselves. A missing value or a special
    code is never changed.

    Parameters
    ----------
    model : estimator, or list or dict of estimators
        Fitted models or pipelines that take rows like `X`.
    X : DataFrame or array-like
        Typical rows, which give the features' ranges and scales.
    schema : Schema, optional
        What the columns of `X` are. By default it is inferred.
    cuts : list of float, default=()
        For regressors, the bounds between bands. By default the tertiles of the predictions.

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> X = pd.DataFrame({"age": np.arange(100) % 7 + 30, "income": np.arange(100)})
    >>> model = DecisionTreeClassifier().fit(X, X.income >= 60)
    >>> Counterfactuals(model, X).find(X.iloc[[50]], n=1, locked=["age"])
        age  income
    50   31      60
    """

    def __init__(
        self,
        model: object,
        X: pd.DataFrame | ArrayLike,
        schema: Schema | None = None,
        *,
        cuts: Sequence[float] = (),
    ) -> None:
        models = list(model.values()) if isinstance(model, Mapping) else model
        frame = to_feature_frame(X)
        self.schema = schema or Schema.infer(frame)
        self.space = SearchSpace(self.schema, frame)
        self._sample = self.space.rows[:_SAMPLE_ROWS]
        self.models = targets.adapt_models(
            models if isinstance(models, list | tuple) else [models], X, cuts
        )
        self._evaluator = BatchEvaluator(self.models, self.schema, self._sample)

    def find(
        self,
        rows: Rows,
        n: int = 4,
        *,
        target: Hashable = None,
        locked: FeatureNames = None,
        up: FeatureNames = None,
        down: FeatureNames = None,
        ranges: Ranges = None,
        weights: Weights = None,
    ) -> pd.DataFrame:
        """Find near and diverse counterfactuals, under DiCE's objective.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array-like
            One row or several, each with its own index label.
        n : int, default=4
            The most counterfactuals for each row.
        target : hashable, optional
            The class to reach, or the band, such as "H" or "high". By default the nearest other
            one under the first model.
        locked : list of str, optional
            The features that may not change.
        up, down : list of str, optional
            The features that may only rise, or only fall.
        ranges : dict, optional
            By feature, (lowest, highest) or a list of levels, in which every counterfactual lies
            even if its row does not. By default, the range in `X`.
        weights : dict, optional
            By feature, how hard it is to change.

        Returns
        -------
        DataFrame
            The counterfactuals, each under the index label of its row, nearest first.
        """
        if not 1 <= n <= _MAX_COUNTERFACTUALS:
            raise InputError(f"n must be from 1 to {_MAX_COUNTERFACTUALS}; got {n!r}")
        constraints = Constraints(locked=locked, up=up, down=down, ranges=ranges, weights=weights)
        return self.search_rows(rows, constraints, self._encode_target(target), dice_count=n)

    def greedy(
        self,
        rows: Rows,
        *,
        target: Hashable = None,
        locked: FeatureNames = None,
        up: FeatureNames = None,
        down: FeatureNames = None,
        ranges: Ranges = None,
        weights: Weights = None,
    ) -> pd.DataFrame:
        """Find ViCE's counterfactual, which moves at most 5 features by at most 5 bins each.

        Parameters
        ----------
        rows, target, locked, up, down, ranges, weights : optional
            As for `find`. ViCE counts bins, so `weights` has no effect.

        Returns
        -------
        DataFrame
            At most one counterfactual for each row, under its index label.
        """
        constraints = Constraints(locked=locked, up=up, down=down, ranges=ranges, weights=weights)
        return self.search_rows(rows, constraints, self._encode_target(target))

    def search_rows(
        self,
        rows: Rows,
        constraints: Constraints,
        target_index: int | None = None,
        *,
        dice_count: int | None = None,
    ) -> pd.DataFrame:
        """Run the search behind `find` and `greedy`.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array-like
            One row or several, each with its own index label.
        constraints : Constraints
            What may change.
        target_index : int, optional
            The index of the class or band to reach. By default the nearest other one.
        dice_count : int, optional
            The number of DiCE counterfactuals for each row. By default ViCE's search is run.

        Returns
        -------
        DataFrame
            The counterfactuals, each under the index label of its row.
        """
        frame = self._to_frame(rows)
        starts = self.schema.to_matrix(frame)
        row_targets = self._resolve_targets(frame, starts, target_index)
        all_bounds = [build_row_bounds(self.space, start, constraints) for start in starts]

        def start_search(bounds: RowBounds, target: int) -> Search[np.ndarray]:
            if dice_count is None:
                return vice.search_greedy_row(self.space, bounds)
            examples = self._sample[(self._evaluator.sample_labels == target).all(axis=0)]
            return dice.search_diverse_rows(self.space, bounds, dice_count, examples)

        searches = list(map(start_search, all_bounds, row_targets, strict=True))
        results = self._evaluator.run_searches(searches, row_targets)
        permitted = [
            ends[bounds.find_permitted_rows(ends)]
            for bounds, ends in zip(all_bounds, results, strict=True)
        ]
        row_indices = np.repeat(np.arange(len(starts)), [len(ends) for ends in permitted])
        if len(row_indices):
            ends = np.vstack(permitted)
            labels = self._evaluator.predict_labels(ends)
            is_valid = (labels == np.array(row_targets)[row_indices]).all(axis=0)
            if is_valid.any():
                index = frame.index[row_indices[is_valid]]
                return self.schema.to_frame(ends[is_valid]).set_axis(index)
        return EmptyResult(frame[:0])

    def key_features(self, rows: Rows) -> pd.DataFrame:
        """Find up to five features that by themselves keep each row's class.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array-like
            One row or several, each with its own index label.

        Returns
        -------
        DataFrame
            By row: the `features`, and the fraction of perturbed rows that `kept` the class.
            `features` is None where five do not keep it in 95% of them.
        """
        frame = self._to_frame(rows)
        starts = self.schema.to_matrix(frame)
        searches = [vice.search_key_features(self.space, start) for start in starts]
        results = self._evaluator.run_searches(searches, self._evaluator.predict_labels(starts)[0])
        names = [
            tuple(self.schema.names[index] for index in result.feature_indices)
            if result.kept_fraction >= vice.MIN_KEPT_FRACTION
            else None
            for result in results
        ]
        kept_fractions = [result.kept_fraction for result in results]
        return pd.DataFrame({"features": names, "kept": kept_fractions}, frame.index)

    def changes(self, rows: Rows, counterfactuals: pd.DataFrame) -> pd.DataFrame:
        """List what each counterfactual changes.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array-like
            The rows that were searched from.
        counterfactuals : DataFrame
            What `find` or `greedy` returned.

        Returns
        -------
        DataFrame
            A row per change: the `row`, the number of the `counterfactual`, the `feature`, and
            its `old` and `new` values as text and, in `old_float` and `new_float`, encoded.
        """
        starts, ends = self._encode_pairs(rows, counterfactuals)
        records = []
        for number, feature_index in zip(*np.nonzero(find_changes(starts, ends)), strict=True):
            feature = self.schema.features[feature_index]
            values = starts[number, feature_index], ends[number, feature_index]
            texts = map(feature.format_value, values)
            records.append((counterfactuals.index[number], number, feature.name, *texts, *values))
        return pd.DataFrame(records, columns=_CHANGE_COLUMNS)

    def measures(self, rows: Rows, counterfactuals: pd.DataFrame, n: int = 4) -> pd.Series:
        """Compute DiCE's measures. Distances are means over features, in median deviations.

        Parameters
        ----------
        rows : DataFrame, Series, dict or array-like
            The rows that were searched from.
        counterfactuals : DataFrame
            What `find` returned.
        n : int, default=4
            The number that was requested for each row.

        Returns
        -------
        Series
            `validity`, the fraction of those requested that are distinct and change the first
            model's class; `proximity`, the distance to the row; `sparsity`, the fraction of
            features unchanged; and `diversity`, the distance between one row's counterfactuals.
        """
        result = pd.Series(np.nan, ["validity", "proximity", "sparsity", "diversity"])
        result["validity"] = 0
        if counterfactuals.empty:
            return result
        starts, ends = self._encode_pairs(rows, counterfactuals)
        predict_labels = self._evaluator.predict_labels
        is_valid = predict_labels(starts)[0] != predict_labels(ends)[0]
        row_codes = counterfactuals.index.factorize()[0]
        is_distinct = ~pd.DataFrame(ends).assign(row=row_codes).duplicated()
        result["validity"] = (is_valid & is_distinct).sum() / n / len(self._to_frame(rows))
        result["proximity"] = self.space.compute_distances(starts, ends).mean()
        result["sparsity"] = 1 - find_changes(starts, ends).mean()
        first, second = np.nonzero(np.triu(row_codes[:, None] == row_codes, 1))
        if len(first):
            result["diversity"] = self.space.compute_distances(ends[first], ends[second]).mean()
        return result

    def fails_under(self, other: object, counterfactuals: pd.DataFrame) -> float:
        """Compute how many counterfactuals another model rejects.

        Parameters
        ----------
        other : estimator
            A fitted model with the same classes.
        counterfactuals : DataFrame
            What `find` or `greedy` returned.

        Returns
        -------
        float
            The fraction to which `other` gives another class than the first model. NaN if empty.
        """
        if counterfactuals.empty:
            return np.nan
        model = self.models[0]
        sample = self.schema.to_frame(self._sample)
        adapter = adapt_model(other, sample, cuts=targets.get_cuts(model))
        targets.check_same_classes(model, adapter)
        labels = adapter.predict_labels(counterfactuals)
        return float(np.mean(labels != model.predict_labels(counterfactuals)))

    def _encode_target(self, target: Hashable) -> int | None:
        return None if target is None else targets.encode_target(self.models[0], target)

    def _resolve_targets(
        self, frame: pd.DataFrame, starts: np.ndarray, target_index: int | None
    ) -> list[int]:
        if target_index is None:
            return targets.choose_targets(self.models[0], self.schema.to_frame(starts))
        has_target = (self._evaluator.predict_labels(starts) == target_index).all(axis=0)
        if has_target.any():
            name = targets.list_class_names(self.models[0])[target_index]
            raise InputError(
                f"row {frame.index[has_target][0]} has the target {name!r} already; leave it out"
            )
        return [target_index] * len(frame)

    def _to_frame(self, rows: Rows) -> pd.DataFrame:
        if isinstance(rows, pd.Series | Mapping):
            rows = pd.DataFrame([dict(rows)], [getattr(rows, "name", None) or 0])
        elif np.ndim(rows) == 1:
            rows = np.atleast_2d(rows)
        frame = to_feature_frame(rows, self.schema.columns)
        if not len(frame) or not frame.index.is_unique:
            raise InputError("rows must hold at least one row, each with its own index label")
        for feature in self.schema:
            if feature.levels and np.isnan(feature.encode_column(frame)).any():
                raise InputError(f"rows has a value of {feature.name!r} that X lacks; correct it")
        return frame

    def _encode_pairs(
        self, rows: Rows, counterfactuals: pd.DataFrame
    ) -> tuple[np.ndarray, np.ndarray]:
        starts = self._to_frame(rows).loc[counterfactuals.index]
        return self.schema.to_matrix(starts), self.schema.to_matrix(counterfactuals)
