import pytest

from modeltradeoff.config.models import Departure, ModelEntry, Protocol, Search, resolve_search

ESTIMATOR = "sklearn.svm.SVC"


@pytest.mark.parametrize(
    ("grid_name", "is_paper", "expected"),
    [
        ("large", True, 3),
        ("large", False, 3),
        ("other", True, 2),
        ("other", False, 1),
        ("default", True, 2),
        ("default", False, 1),
    ],
)
def test_get_grid_falls_back_by_kind_of_dataset(grid_name, is_paper, expected):
    grids = {"default": {"C": [1]}, "paper": {"C": [2]}, "large": {"C": [3]}}
    entry = ModelEntry(estimator=ESTIMATOR, grids=grids)
    assert entry.get_grid(grid_name, is_paper) == {"C": [expected]}
    assert entry.model_copy(update={"grid": {"C": [9]}}).get_grid(grid_name, is_paper) == {"C": [9]}


@pytest.mark.parametrize(
    ("settings", "is_paper", "expected"),
    [
        ({"scale": True}, False, {"normalize": True}),
        ({"scale": True}, True, {}),
        ({}, False, {}),
        ({"scale": True, "params": {"normalize": False}}, False, {"normalize": False}),
        ({"params": {"normalize": True}}, True, {"normalize": True}),
        (
            {"scale": True, "task": "regression"},
            False,
            {"normalize": True, "normalize_target": True},
        ),
    ],
)
def test_resolve_search_scales_only_users_datasets(settings, is_paper, expected):
    entry = ModelEntry(estimator=ESTIMATOR, **settings)
    assert resolve_search("M", entry, Protocol(), is_paper=is_paper).params == expected


@pytest.mark.parametrize(("is_paper", "expected"), [(False, 9), (True, None)])
def test_resolve_search_limits_rows_only_of_users_datasets(is_paper, expected):
    entry = ModelEntry(estimator=ESTIMATOR, max_fit_rows=9)
    assert resolve_search("M", entry, Protocol(), is_paper=is_paper).max_fit_rows == expected


def test_resolve_search_applies_matching_departures():
    entry = ModelEntry(estimator=ESTIMATOR)
    departures = [
        Departure(models=["M"], race=[2], estimator="sklearn.svm.NuSVC"),
        Departure(models=["M"], sample_rows=9, paper_only=True),
        Departure(models=["other"], shards=3),
    ]
    protocol = Protocol(departures=departures)
    expected = Search(estimator="sklearn.svm.NuSVC", race=[2], sample_rows=9)
    assert resolve_search("M", entry, protocol, is_paper=True) == expected
    assert resolve_search("M", entry, protocol, race=False) == expected.to_exhaustive()


@pytest.mark.parametrize(("metric", "expected"), [(None, "brier"), ("f1", "f1")])
def test_resolve_search_model_metric_overrides_dataset_metric(metric, expected):
    entry = ModelEntry(estimator=ESTIMATOR, metric=metric)
    assert resolve_search("M", entry, Protocol(), metric="brier").metric == expected


def test_limit_threads_replaces_only_a_given_n_jobs():
    search = Search(estimator=ESTIMATOR, params={"n_jobs": 10})
    assert (search.thread_count, search.limit_threads(2).thread_count) == (10, 2)
    assert Search(estimator=ESTIMATOR).limit_threads(2).params == {}


def test_shipped_models_keep_the_papers_sets(config):
    assert len(config.get_models("adult")) == 15
    assert len(config.get_models("compas_regression")) == 13
    assert "HGB" in config.get_models("demo")
    assert config.get_search("results", "adult", "KNN").grid["n_neighbors"] == [1, 2, 3, 4, 5]
    assert config.get_search("results", "adult", "KNN").params == {}
    literal = config.get_search("results/runs/literal-40", "adult", "MLP")
    assert literal.estimator == "sklearn.neural_network.MLPClassifier"
