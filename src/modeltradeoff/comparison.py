"""The facade: it holds the data, the options and the results, and hands out views."""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import pandas as pd
from numpy.typing import ArrayLike

from modeltradeoff.analysis.check import CheckLimits
from modeltradeoff.analysis.churn import compute_score_ranges
from modeltradeoff.analysis.groups import GroupColumns
from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.overview import get_model_overview
from modeltradeoff.analysis.substitute import Substitute
from modeltradeoff.analysis.tradeoff import RESULT_TYPES, Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.thresholds import ThresholdSetting
from modeltradeoff.individuals.constraints import Constraints
from modeltradeoff.io import store
from modeltradeoff.io.containers import to_name_list
from modeltradeoff.io.from_arrays import build_comparison_data
from modeltradeoff.io.from_estimators import build_data_from_estimators
from modeltradeoff.io.from_files import build_data_from_files
from modeltradeoff.io.from_search import build_data_from_search
from modeltradeoff.metrics.registry import MetricSpec
from modeltradeoff.report import cases, contents, document, summary
from modeltradeoff.report.blocks import Section
from modeltradeoff.report.check import CheckReport, describe_check
from modeltradeoff.report.recommendation import RecommendationReport, describe_recommendation
from modeltradeoff.views import clusters, maps, performance, rules, similarity
from modeltradeoff.views import groups as group_views
from modeltradeoff.views.cases import build_dependence_view
from modeltradeoff.views.meta_model import MetaModelView, build_meta_model_view
from modeltradeoff.views.view import View

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator, TransformerMixin

type Table = pd.DataFrame | ArrayLike
type Columns = pd.DataFrame | Mapping[str, ArrayLike]
type ColumnOrName = str | ArrayLike | None
type Task = Literal["classification", "regression"]
type Projection = str | TransformerMixin


class Comparison:
    """Several models' predictions for the same rows, and every view of them.

    Parameters
    ----------
    X : DataFrame, array, sparse matrix, or Polars or Arrow table
        The features, with a row per case. The other constructors pass a ready `Tradeoff` here.
    predictions : DataFrame or dict
        By model: classes, probabilities, scores or regression values. Series and frames are
        matched to `X` by their index, and all else by position.
    y : array-like, optional
        The true classes or values.
    metric : str, CostMatrix or callable, default="auto"
        What models are judged by.
    margin : float, optional
        How far behind the best a tied model may be. The default depends on the metric.
    reference : str, optional
        The model in use. By default, the best.
    rivals : int or list of str, default=3
        The models to search against the reference, or how many.
    groups : list of str, Series or DataFrame, optional
        Columns to report on, as names in `X` or as values.
    scores : DataFrame or dict, optional
        Scores for models whose `predictions` are classes.
    threshold : float or dict, optional
        The least score that is a positive prediction, for all models or by model. By default 0.5
        for probabilities.
    selection_rate : float, optional
        In place of `threshold`, the fraction of rows that each model predicts positive.
    positive : str, int or bool, optional
        Of two classes, the one that scores refer to.
    interpretable : list of str, default=()
        The models that a person can read.
    sample_weight : str or array-like, optional
        Sampling weights, or the column of `X` that holds them, which is then no feature.
    entity_id : str, array-like or False, optional
        Likewise each row's entity, whose rows are not independent. By default a repeating id
        column, or exact copies of a row. False treats all rows as independent.
    task : {"classification", "regression"}, optional
        Needed only where the values do not settle it.
    tolerance : float, optional
        In regression, the least difference that counts as disagreement. By default a quarter of
        the predictions' standard deviation.
    cuts : list of float, default=()
        In regression, where the bands of the paper's views begin. By default the tertiles.

    Attributes
    ----------
    tradeoff : Tradeoff
        The results, such as `best`, `findings`, `contested` and `substitute`.

    Examples
    --------
    >>> X = pd.DataFrame({"age": [20, 30, 40, 50]})
    >>> c = Comparison(X, {"A": [0, 0, 1, 1], "B": ["no", "yes", "yes", "yes"]})
    >>> c.agreement().table.loc["A", "B"].item()
    0.75
    """

    def __init__(
        self,
        X: Table | Tradeoff,
        predictions: Columns | None = None,
        y: ArrayLike | None = None,
        *,
        metric: MetricSpec = "auto",
        margin: float | None = None,
        reference: str | None = None,
        rivals: int | Sequence[str] = 3,
        groups: Columns | ColumnOrName = None,
        scores: Columns | None = None,
        threshold: ThresholdSetting = None,
        selection_rate: float | None = None,
        positive: str | int | bool | None = None,
        interpretable: Collection[str] = (),
        sample_weight: ColumnOrName = None,
        entity_id: ColumnOrName | Literal[False] = None,
        task: Task | None = None,
        tolerance: float | None = None,
        cuts: Sequence[float] = (),
    ) -> None:
        if isinstance(X, Tradeoff):
            self.tradeoff = X
            return
        options = AnalysisOptions(metric=metric, margin=margin, rivals=rivals, reference=reference)
        data = build_comparison_data(
            X,
            predictions,
            y,
            groups=groups,
            scores=scores,
            threshold=threshold,
            selection_rate=selection_rate,
            positive=positive,
            interpretable=interpretable,
            sample_weight=sample_weight,
            entity_id=entity_id,
            task=task,
            tolerance=tolerance,
            cuts=cuts,
        )
        self.tradeoff = Tradeoff(data, options)

    @classmethod
    def from_estimators(
        cls,
        models: Mapping[str, BaseEstimator],
        X: Table,
        y: ArrayLike | None = None,
        *,
        X_train: Table | None = None,
        y_train: ArrayLike | None = None,
        metric: MetricSpec = "auto",
        margin: float | None = None,
        reference: str | None = None,
        rivals: int | Sequence[str] = 3,
        groups: Columns | ColumnOrName = None,
        scores: Columns | None = None,
        threshold: ThresholdSetting = None,
        selection_rate: float | None = None,
        positive: str | int | bool | None = None,
        interpretable: Collection[str] = (),
        sample_weight: ColumnOrName = None,
        entity_id: ColumnOrName | Literal[False] = None,
        task: Task | None = None,
        tolerance: float | None = None,
        cuts: Sequence[float] = (),
    ) -> Self:
        """Compare fitted models on rows that they were not fitted to.

        Parameters
        ----------
        models : dict
            By name: estimators, pipelines, or native LightGBM, XGBoost or CatBoost boosters.
        X, y : array-like
            The rows to compare on, and their true classes or values.
        X_train, y_train : array-like, optional
            The rows that the models were fitted to. Meta-models and projections are then fitted
            to those.
        metric, margin, reference, rivals, groups, scores, threshold, selection_rate : optional
            As for `Comparison`.
        positive, interpretable, sample_weight, entity_id, task, tolerance, cuts : optional
            As for `Comparison`.

        Returns
        -------
        Comparison
            A comparison that can also explain single rows.
        """
        options = AnalysisOptions(metric=metric, margin=margin, rivals=rivals, reference=reference)
        data = build_data_from_estimators(
            models,
            X,
            y,
            X_train=X_train,
            y_train=y_train,
            groups=groups,
            scores=scores,
            threshold=threshold,
            selection_rate=selection_rate,
            positive=positive,
            interpretable=interpretable,
            sample_weight=sample_weight,
            entity_id=entity_id,
            task=task,
            tolerance=tolerance,
            cuts=cuts,
        )
        return cls(Tradeoff(data, options))

    @classmethod
    def from_search(
        cls,
        search: BaseEstimator,
        X: Table,
        y: ArrayLike | None = None,
        *,
        X_train: Table,
        y_train: ArrayLike,
        max_models: int = 10,
        score_margin: float | None = None,
        scoring: str | None = None,
        fit_params: Mapping[str, object] | None = None,
        metric: MetricSpec = "auto",
        margin: float | None = None,
        reference: str | None = None,
        rivals: int | Sequence[str] = 3,
        groups: Columns | ColumnOrName = None,
        threshold: ThresholdSetting = None,
        selection_rate: float | None = None,
        positive: str | int | bool | None = None,
        interpretable: Collection[str] = (),
        sample_weight: ColumnOrName = None,
        entity_id: ColumnOrName | Literal[False] = None,
        task: Task | None = None,
        tolerance: float | None = None,
        cuts: Sequence[float] = (),
    ) -> Self:
        """Refit and compare the near-best candidates of a fitted scikit-learn search.

        Parameters
        ----------
        search : GridSearchCV or another search
            The fitted search.
        X, y : array-like
            Rows that the search did not see, and their true classes or values.
        X_train, y_train : array-like
            The rows to refit the candidates to.
        max_models : int, default=10
            The most candidates to keep.
        score_margin : float, optional
            How far below the best cross-validated score a candidate may be.
        scoring : str, optional
            For a search with several metrics, the one that ranks the candidates.
        fit_params : dict, optional
            Other arguments for each candidate's `fit`.
        metric, margin, reference, rivals, groups, threshold, selection_rate : optional
            As for `Comparison`.
        positive, interpretable, sample_weight, entity_id, task, tolerance, cuts : optional
            As for `Comparison`.

        Returns
        -------
        Comparison
            A comparison whose models are named by their parameters.
        """
        options = AnalysisOptions(metric=metric, margin=margin, rivals=rivals, reference=reference)
        data = build_data_from_search(
            search,
            X,
            y,
            X_train=X_train,
            y_train=y_train,
            max_models=max_models,
            score_margin=score_margin,
            scoring=scoring,
            fit_params=fit_params,
            groups=groups,
            threshold=threshold,
            selection_rate=selection_rate,
            positive=positive,
            interpretable=interpretable,
            sample_weight=sample_weight,
            entity_id=entity_id,
            task=task,
            tolerance=tolerance,
            cuts=cuts,
        )
        return cls(Tradeoff(data, options))

    @classmethod
    def from_file(
        cls,
        path: str | Path,
        label: str | None = None,
        models: Sequence[str] = (),
        *,
        predictions: str | Path | None = None,
        id: str | None = None,
        features: Sequence[str] = (),
        exclude: Sequence[str] = (),
        groups: Sequence[str] = (),
        dates: Literal["day-first", "month-first"] | None = None,
        sheet: str | None = None,
        metric: MetricSpec = "auto",
        margin: float | None = None,
        reference: str | None = None,
        rivals: int | Sequence[str] = 3,
        threshold: ThresholdSetting = None,
        selection_rate: float | None = None,
        positive: str | int | bool | None = None,
        interpretable: Collection[str] = (),
        sample_weight: str | None = None,
        entity_id: str | None = None,
        task: Task | None = None,
        tolerance: float | None = None,
        cuts: Sequence[float] = (),
    ) -> Self:
        """Read a table of predictions, as `modeltradeoff compare` does.

        Parameters
        ----------
        path : str or Path
            A CSV, TSV, Excel, JSON Lines, Feather or Parquet file.
        label : str, optional
            The column of true classes or values. By default, one with a conventional name.
        models : list of str, default=()
            The columns of predictions. They are inferred only where the table settles it.
        predictions : str or Path, optional
            A second file that holds the predictions, and is joined on `id`.
        id : str, optional
            The column that identifies each row.
        features, exclude, groups : list of str, default=()
            The columns to use as features, to leave out, and to report on.
        dates : {"day-first", "month-first"}, optional
            How to read a date such as 01/02/2024.
        sheet : str, optional
            The sheet of a workbook.
        metric, margin, reference, rivals, threshold, selection_rate : optional
            As for `Comparison`.
        positive, interpretable, sample_weight, entity_id, task, tolerance, cuts : optional
            As for `Comparison`. `sample_weight` and `entity_id` name columns.

        Returns
        -------
        Comparison
            The comparison of the file's models.
        """
        options = AnalysisOptions(metric=metric, margin=margin, rivals=rivals, reference=reference)
        data = build_data_from_files(
            path,
            label,
            models,
            predictions=predictions,
            id=id,
            features=features,
            exclude=exclude,
            groups=groups,
            dates=dates,
            sheet=sheet,
            threshold=threshold,
            selection_rate=selection_rate,
            positive=positive,
            interpretable=to_name_list(interpretable),
            sample_weight=sample_weight,
            entity_id=entity_id,
            task=task,
            tolerance=tolerance,
            cuts=cuts,
        )
        return cls(Tradeoff(data, options))

    @classmethod
    def load(
        cls,
        directory: str | Path,
        models: bool | Literal["signed"] = False,
        *,
        metric: MetricSpec | None = None,
        margin: float | None = None,
        reference: str | None = None,
        rivals: int | Sequence[str] | None = None,
        threshold: ThresholdSetting = None,
        selection_rate: float | None = None,
    ) -> Self:
        """Open a stored comparison, with the results that were found then.

        Parameters
        ----------
        directory : str or Path
            `results/<dataset>`, or a directory that `save` or the command wrote.
        models : bool or "signed", default=False
            Whether to load the fitted pipelines, which are pickles and can run code. "signed"
            loads only those that your own runs wrote.
        metric, margin, reference, rivals, threshold, selection_rate : optional
            Replacements for the stored options. Results that depend on them are computed again.

        Returns
        -------
        Comparison
            The stored comparison.
        """
        stored_data = store.load_study(directory, models=models)
        data = stored_data.apply_thresholds(threshold, selection_rate)
        stored_options = AnalysisOptions.from_dict(store.load_options(directory))
        options = stored_options
        if metric is not None:
            options = options.replace_metric(metric, stored_data.selection_set)
        replacements = {"margin": margin, "reference": reference, "rivals": rivals}
        changes: dict = {name: value for name, value in replacements.items() if value is not None}
        options = replace(options, **changes)
        if data is not stored_data:
            return cls(Tradeoff(data, options))
        results = store.load_study_results(directory, RESULT_TYPES)
        return cls(Tradeoff(data, stored_options, results).replace_options(options))

    @property
    def data(self) -> ComparisonData:
        """The predictions, the fitted models and how the input was read."""
        return self.tradeoff.data

    @property
    def models(self) -> list[str]:
        """The models' names."""
        return self.data.test.models

    def save(self, directory: str | Path) -> None:
        """Store the data, the options and the results, for `load` and the explorer.

        Parameters
        ----------
        directory : str or Path
            Where `study/` is written, whole or not at all. Fitted models are not stored.
        """
        store.check_study_output(directory)
        self.tradeoff.compute_all()
        get_model_overview(self.tradeoff)
        if not self.tradeoff.metric.has_stored_form and self.tradeoff.has_labels:
            # A loaded study cannot call the user's function, so it needs these results stored.
            contents.build_report_sections(self.tradeoff)
            self.scores()
            self.compute_metrics()
            for rival in self.tradeoff.rivals:
                self.check_candidate(rival)
        options = self.tradeoff.options.to_dict(self.tradeoff.metric)
        store.save_study(self.data, directory, options, self.tradeoff.results)

    def recommend_model(self) -> RecommendationReport:
        """Say which model to pick, why, who loses and what would change the answer.

        Returns
        -------
        RecommendationReport
            With `model`, `runner_up` and `reasons`.
        """
        return describe_recommendation(self.tradeoff)

    def check_candidate(
        self,
        candidate: str,
        *,
        segment_tolerance: float | None = None,
        max_flip_rate: float | None = None,
        min_impact_ratio: float | None = None,
    ) -> CheckReport:
        """Test whether a model may replace the reference.

        It passes if it is shown to be within the margin overall, and no group or found segment is
        confirmed to be worse by more than `segment_tolerance`.

        Parameters
        ----------
        candidate : str
            The model to test. Without a `reference`, it is set against the best other model.
        segment_tolerance : float, optional
            In the metric's units. By default twice the margin.
        max_flip_rate : float, optional
            The greatest fraction of rows whose answer may change.
        min_impact_ratio : float, optional
            The least impact ratio that the candidate may have in any group.

        Returns
        -------
        CheckReport
            With `status` ("pass", "fail" or "undecided"), `reasons` and `to_dict()`.
        """
        limits = CheckLimits(
            segment_tolerance=segment_tolerance,
            max_flip_rate=max_flip_rate,
            min_impact_ratio=min_impact_ratio,
        )
        result = self.tradeoff.check_candidate(candidate, limits)
        return describe_check(result, self.tradeoff.metric)

    def summary(self) -> Section:
        """Summarize the comparison as the report's first screen does.

        Returns
        -------
        Section
            The recommendation and the table of models.
        """
        return summary.build_summary_section(self.tradeoff)

    def report(
        self,
        path: str | Path,
        title: str = "Model comparison",
        tables: bool = False,
        progress: bool = False,
        *,
        show_rows: bool = False,
    ) -> Path:
        """Write one self-contained HTML page. Only an earlier report's files are replaced.

        Parameters
        ----------
        path : str or Path
            The page's file.
        title : str, default="Model comparison"
            Its heading.
        tables : bool, default=False
            Whether to write its tables beside it as CSV files.
        progress : bool, default=False
            Whether to show a progress bar.
        show_rows : bool, default=False
            Whether the page may show individual rows. By default it holds aggregates only.

        Returns
        -------
        Path
            The page's file.
        """
        return document.write_report(
            self.tradeoff, path, title=title, tables=tables, progress=progress, show_rows=show_rows
        ).path

    def ties(self) -> View:
        """Show which models are tied with the best, worse or undecided.

        Returns
        -------
        View
            By model: the metric, `gap`, `low`, `high` and `status`.
        """
        return performance.build_ties_view(self.tradeoff)

    def scores(self) -> View:
        """Show each model's value of the metric on the test rows.

        Returns
        -------
        View
            By model: the value, with its 95% interval.
        """
        return performance.build_scores_view(self.tradeoff)

    def compute_metrics(self) -> View:
        """Compute every applicable metric.

        Returns
        -------
        View
            Each metric, with its interval, for each model and the constant baseline.
        """
        return performance.build_metrics_view(self.tradeoff)

    def compute_curves(self, kind: str = "roc", *, models: Sequence[str] | None = None) -> View:
        """Compute a curve for each model that has scores.

        Parameters
        ----------
        kind : {"roc", "precision_recall", "calibration", "threshold"}, default="roc"
            The curve.
        models : list of str, optional
            The models to show.

        Returns
        -------
        View
            The points of the curves.
        """
        return performance.build_curves_view(self.tradeoff, kind, models=models)

    def by_target(self) -> View:
        """Show each regressor's predictions at each true value.

        Returns
        -------
        View
            The mean prediction and its spread.
        """
        return performance.build_by_target_view(self.tradeoff)

    def findings(self, a: str | None = None, b: str | None = None) -> View:
        """Show the rules of disagreement that hold on rows that did not find them.

        Parameters
        ----------
        a, b : str, optional
            A pair of models. By default, the reference and each of its rivals.

        Returns
        -------
        View
            A row per rule, with its evidence.
        """
        return rules.build_findings_view(self.tradeoff, a, b)

    def find_segments(self, a: str, b: str) -> View:
        """Find the segments in which one model is confirmed to be worse than the other.

        Parameters
        ----------
        a, b : str
            The two models.

        Returns
        -------
        View
            By segment: `rule`, `rows`, `worse_model`, `difference`, `low`, `high` and more.
        """
        return rules.build_segments_view(self.tradeoff, a, b)

    def switch(self, old: str, new: str, by: GroupColumns = None) -> View:
        """Show who gains and who loses if one model replaces another.

        Parameters
        ----------
        old, new : str
            The replaced model and its replacement.
        by : str or list of str, optional
            Group columns, features, or "rule" for the findings. By default, all group columns.

        Returns
        -------
        View
            Each group's error rates under both models.
        """
        return group_views.build_switch_view(self.tradeoff, old, new, by)

    def compute_disparity(self, by: GroupColumns = None) -> View:
        """Compute each model's selection rate, impact ratio and error rates by group.

        Parameters
        ----------
        by : str or list of str, optional
            Group columns or features; several are also crossed. By default, all group columns.

        Returns
        -------
        View
            By `model` and `group`: `rows`, `selection_rate`, `impact_ratio` and more.
        """
        return group_views.build_disparity_view(self.tradeoff, by)

    def compute_churn(self, by: GroupColumns = None) -> View:
        """Compute how many rows have an answer that depends on which close model is picked.

        Parameters
        ----------
        by : str or list of str, optional
            Group columns or features; several are also crossed. By default, all group columns.

        Returns
        -------
        View
            By `group`: `rows`, `flip_rate` and more.
        """
        return group_views.build_churn_view(self.tradeoff, by)

    def agreement(self) -> View:
        """Show the fraction of rows on which each two models agree.

        Returns
        -------
        View
            A square matrix, which includes the true labels as `Y`.
        """
        return similarity.build_agreement_view(self.tradeoff)

    def information(self) -> View:
        """Show the mutual information of each two models' predictions.

        Returns
        -------
        View
            A square matrix, in bits.
        """
        return similarity.build_information_view(self.tradeoff)

    def landscape(self, by: str = "predictions", projection: Projection = "pca") -> View:
        """Show the models as points, so that near ones behave alike.

        Parameters
        ----------
        by : {"predictions", "confusion", "roc", "information"}, default="predictions"
            What models are compared by.
        projection : str or transformer, default="pca"
            "pca", "isomap", "umap", "trimap", "pacmap", or any object with `fit_transform`.

        Returns
        -------
        View
            The coordinates of each model.
        """
        return similarity.build_landscape_view(self.tradeoff, by, projection)

    def dendrogram(self, by: str = "predictions") -> View:
        """Show Ward's clustering of the models.

        Parameters
        ----------
        by : {"predictions", "confusion", "roc", "information"}, default="predictions"
            What models are compared by.

        Returns
        -------
        View
            The merges.
        """
        return similarity.build_dendrogram_view(self.tradeoff, by)

    def clusters(self, n: int = 10) -> View:
        """Show each model's metrics in each k-means cluster of the standardized features.

        Parameters
        ----------
        n : int, default=10
            The number of clusters.

        Returns
        -------
        View
            A row per model and cluster.
        """
        return clusters.build_clusters_view(self.tradeoff, n)

    def panels(self, projection: Projection = "pca") -> View:
        """Show each model's predictions over the projected rows.

        Parameters
        ----------
        projection : str or transformer, default="pca"
            "pca", "isomap", "umap", "trimap", "pacmap", or any object with `fit_transform`.

        Returns
        -------
        View
            A panel per model.
        """
        return maps.build_panels_view(self.tradeoff, projection)

    def density(
        self,
        a: str,
        b: str,
        clusters: int = 0,
        projection: Projection = "pca",
        training: bool = False,
    ) -> View:
        """Show the density of each joint label over the projected rows.

        Parameters
        ----------
        a, b : str
            The two models.
        clusters : int, default=0
            How many of ten clusters to overlay: those in which most rows differ.
        projection : str or transformer, default="pca"
            "pca", "isomap", "umap", "trimap", "pacmap", or any object with `fit_transform`.
        training : bool, default=False
            Whether to show the training rows beside the test rows.

        Returns
        -------
        View
            The densities on a grid.
        """
        return maps.build_density_view(self.tradeoff, a, b, clusters, projection, training)

    def scatter(
        self, a: str, b: str, projection: Projection = "pca", training: bool = False
    ) -> View:
        """Show a panel of projected rows for each joint label.

        Parameters
        ----------
        a, b : str
            The two models.
        projection : str or transformer, default="pca"
            "pca", "isomap", "umap", "trimap", "pacmap", or any object with `fit_transform`.
        training : bool, default=False
            Whether to show the training rows beside the test rows.

        Returns
        -------
        View
            The coordinates of the rows.
        """
        return maps.build_scatter_view(self.tradeoff, a, b, projection, training)

    def mismatches(
        self, a: str, b: str, projection: Projection = "pca", training: bool = False
    ) -> View:
        """Show only the projected rows on which two models differ.

        Parameters
        ----------
        a, b : str
            The two models.
        projection : str or transformer, default="pca"
            "pca", "isomap", "umap", "trimap", "pacmap", or any object with `fit_transform`.
        training : bool, default=False
            Whether to show the training rows beside the test rows.

        Returns
        -------
        View
            The coordinates of those rows.
        """
        return maps.build_mismatches_view(self.tradeoff, a, b, projection, training)

    def biplot(self, a: str, b: str, training: bool = False) -> View:
        """Show the joint labels on the principal components, with the main features as arrows.

        Parameters
        ----------
        a, b : str
            The two models.
        training : bool, default=False
            Whether to show the training rows beside the test rows.

        Returns
        -------
        View
            The coordinates of the rows and the arrows.
        """
        return maps.build_biplot_view(self.tradeoff, a, b, training)

    def meta_model(
        self,
        a: str,
        b: str,
        joint: str | Sequence[object] = "mismatch",
        learner: str = "corels",
        metric: str = "accuracy",
        exceeds: float | None = None,
        training: bool = False,
    ) -> MetaModelView:
        """Fit a readable model of the rows with one joint label.

        Parameters
        ----------
        a, b : str
            The two models.
        joint : str or tuple, default="mismatch"
            What the two predict, such as "01", "LM" or ("no", "yes"), or "match" or "mismatch".
        learner : {"corels", "brcg", "osdt", "ebm"}, default="corels"
            The kind of meta-model.
        metric : {"accuracy", "f1"}, default="accuracy"
            What it is tuned by.
        exceeds : float, optional
            In place of `joint`, the rows where regressor `a` is above `b` by more than this.
        training : bool, default=False
            Whether to show its confusion matrix on the training rows too.

        Returns
        -------
        MetaModelView
            A view that prints as its rules, and has `predict(X)`.
        """
        return build_meta_model_view(self.tradeoff, a, b, joint, learner, metric, exceeds, training)

    def dependence(self, a: str, b: str, features: Sequence[str] = ()) -> View:
        """Show two fitted models' partial dependence.

        Parameters
        ----------
        a, b : str
            The two models.
        features : list of str, default=()
            The features to vary. By default, the four that matter most.

        Returns
        -------
        View
            Each model's mean score at each value.
        """
        return build_dependence_view(self.tradeoff, a, b, to_name_list(features))

    def compute_score_ranges(self) -> pd.DataFrame:
        """Compute each row's range of scores over the models that are not shown to be worse.

        Returns
        -------
        DataFrame
            By row: whether its answer `flips`, its `min_score` and its `max_score`.
        """
        return compute_score_ranges(self.data.test, self.tradeoff.close_models)

    def surrogate(self, model: str) -> Substitute:
        """Fit a sparse tree that imitates a model.

        Parameters
        ----------
        model : str
            The model to imitate.

        Returns
        -------
        Substitute
            With the tree's `rules`, and its `fidelity` on other rows.
        """
        return self.tradeoff.get_surrogate(model)

    def explain(
        self, row: Hashable, a: str, b: str, locked: Sequence[str] | None = None
    ) -> Section:
        """Explain why two fitted models decide a row as they do, and what would change that.

        Parameters
        ----------
        row : hashable
            The row's index label.
        a, b : str
            The two models.
        locked : list of str, optional
            The features that counterfactuals may not change.

        Returns
        -------
        Section
            Attributions, key features and counterfactuals under both models.
        """
        return cases.build_row_section(self.tradeoff, row, a, b, Constraints(locked=locked))

    def cases(
        self,
        n: int = 2,
        *,
        locked: Sequence[str] | None = None,
        up: Sequence[str] | None = None,
        down: Sequence[str] | None = None,
        ranges: Mapping[str, Sequence[object]] | None = None,
        weights: Mapping[str, float] | None = None,
    ) -> Section:
        """Explain the sharpest disagreements of the reference and its first rival.

        Parameters
        ----------
        n : int, default=2
            The number of rows to explain.
        locked, up, down, ranges, weights : optional
            The constraints on counterfactuals, as for `Counterfactuals.find`.

        Returns
        -------
        Section
            The cases, then advice across the close models and over a cohort.
        """
        constraints = Constraints(locked=locked, up=up, down=down, ranges=ranges, weights=weights)
        return cases.build_cases_section(self.tradeoff, n, constraints)

    def __repr__(self) -> str:
        return summary.format_ties(self.tradeoff)

    def _repr_html_(self) -> str:
        return summary.build_ties_section(self.tradeoff)._repr_html_()
