import inspect
from annotationlib import Format

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef
from sklearn.tree import DecisionTreeClassifier

from modeltradeoff import Comparison, InputError
from modeltradeoff.analysis.subgroups import findings, segments
from modeltradeoff.views.registry import VIEW_BUILDERS
from modeltradeoff.views.view import View

FEATURES = ["age", "income", "debt"]
VIEW_CALLS = {
    "ties": (),
    "scores": (),
    "compute_metrics": (),
    "compute_curves": ("calibration",),
    "findings": (),
    "find_segments": ("linear", "tree"),
    "switch": ("linear", "tree", "age"),
    "compute_disparity": (),
    "compute_churn": (),
    "agreement": (),
    "information": (),
    "landscape": (),
    "dendrogram": (),
    "clusters": (3,),
    "panels": (),
    "density": ("linear", "tree"),
    "scatter": ("linear", "tree"),
    "mismatches": ("linear", "tree"),
    "biplot": ("linear", "tree"),
    "meta_model": ("linear", "tree", "mismatch", "tree"),
    "dependence": ("linear", "tree", ["age"]),
}


@pytest.fixture(scope="module")
def fitted_comparison(loans):
    train = loans[:1000]
    test = loans[1000:2000]
    models = {"linear": LogisticRegression(), "tree": DecisionTreeClassifier(max_depth=1)}
    for model in models.values():
        model.fit(train[FEATURES], train.Y)
    return Comparison.from_estimators(
        models, test[FEATURES], test.Y, groups=test[["housing"]], reference="tree", margin=0.02
    )


@pytest.mark.parametrize("name", VIEW_CALLS)
def test_view_method_returns_filled_view(fitted_comparison, name):
    actual = getattr(fitted_comparison, name)(*VIEW_CALLS[name])
    assert isinstance(actual, View)
    assert len(actual.table)


def test_every_registered_view_has_method():
    methods = {name.removeprefix("compute_").removeprefix("find_") for name in vars(Comparison)}
    assert set(VIEW_BUILDERS) <= methods


@pytest.mark.parametrize("name", ["from_estimators", "from_search", "from_file"])
def test_constructor_takes_every_option_with_same_default(name):
    def list_defaults(function):
        parameters = inspect.signature(function, annotation_format=Format.STRING).parameters
        return {key: parameters[key].default for key in options}

    options = ["metric", "margin", "reference", "rivals", "threshold", "entity_id", "tolerance"]
    assert list_defaults(getattr(Comparison, name)) == list_defaults(Comparison)


def test_load_gives_same_summary_without_searching(fitted_comparison, tmp_path, monkeypatch):
    expected = repr(fitted_comparison.summary())
    fitted_comparison.save(tmp_path)
    monkeypatch.setattr(findings, "find_rules", None)
    monkeypatch.setattr(segments, "find_segments", None)
    loaded = Comparison.load(tmp_path)
    assert repr(loaded.summary()) == expected
    assert repr(loaded.findings()) == repr(fitted_comparison.findings())


def test_load_with_other_options_recomputes(fitted_comparison, tmp_path):
    fitted_comparison.save(tmp_path)
    loaded = Comparison.load(tmp_path, metric="accuracy", reference="linear")
    assert "ROC AUC" in repr(fitted_comparison)
    assert "Accuracy" in repr(loaded)
    assert loaded.recommend_model().headline == "Keep linear."


def test_load_keeps_margin_only_for_same_metric(fitted_comparison, tmp_path):
    fitted_comparison.save(tmp_path)
    assert Comparison.load(tmp_path, metric="roc_auc").tradeoff.margin == 0.02
    assert Comparison.load(tmp_path, metric="f1").tradeoff.margin == 0.01


def test_load_with_function_metric_gives_stored_results(loans, tmp_path):
    def list_results(comparison):
        views = comparison.ties(), comparison.scores(), comparison.compute_metrics()
        return list(map(repr, [*views, comparison.summary(), comparison.check_candidate("B")]))

    def compute_correlation(y_true, y_pred):
        return np.corrcoef(y_true, y_pred)[0, 1]

    rows = loans[:300]
    expected = Comparison(
        rows[FEATURES], rows[["A", "B"]], rows.Y, metric=compute_correlation, reference="A"
    )
    expected.save(tmp_path)
    assert list_results(Comparison.load(tmp_path)) == list_results(expected)


def test_load_with_function_and_threshold_recomputes(loans, tmp_path):
    rows = loans[:100]
    arguments = rows[FEATURES], {"A": 0.3 + 0.6 * rows.A, "B": 0.1 + 0.6 * rows.B}, rows.Y
    Comparison(*arguments, metric=matthews_corrcoef, rivals=0).save(tmp_path)
    actual = Comparison.load(tmp_path, metric=matthews_corrcoef, threshold=0.2)
    expected = Comparison(*arguments, metric=matthews_corrcoef, threshold=0.2)
    pd.testing.assert_frame_equal(actual.ties().table, expected.ties().table)


def test_file_and_arrays_give_same_ties(loans, tmp_path):
    loans.to_csv(tmp_path / "loans.csv", index=False)
    actual = Comparison.from_file(tmp_path / "loans.csv", "Y", ["A", "B"], margin=0.05)
    expected = Comparison(loans[FEATURES], loans[["A", "B"]], loans.Y, margin=0.05)
    pd.testing.assert_frame_equal(actual.ties().table, expected.ties().table)


def test_repr_lists_models_without_searching(loans):
    comparison = Comparison(loans[FEATURES], loans[["A", "B"]], loans.Y)
    assert f"{(loans['B'] == loans['Y']).mean():.1%}" in repr(comparison)
    assert "<table" in comparison._repr_html_()
    assert not {"rules", "segments"} & {key[0] for key in comparison.tradeoff.results}


def test_explain_prints_within_terminal(fitted_comparison):
    actual = repr(fitted_comparison.explain(1003, "linear", "tree", locked=["age"]))
    assert actual.startswith("Row 1003")
    assert "age" not in "".join(line for line in actual.splitlines() if "→" in line)
    assert max(map(len, actual.splitlines())) <= 80


def test_cases_without_fitted_models_raises(comparison):
    with pytest.raises(InputError, match="needs the fitted model"):
        comparison.cases()
