from pathlib import Path

import pytest

from modeltradeoff import InputError
from modeltradeoff.config.study import StudyConfig
from modeltradeoff.tuning.estimators import get_default_params

CONFIG_DIRECTORY = Path(__file__).parents[2] / "config"


def load_config(**overrides):
    return StudyConfig.load(CONFIG_DIRECTORY, overrides)


def define_dataset(**keys):
    return {"dataset_definitions": {"mine": {"file": __file__, "target": "y", **keys}}}


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"protocl": "fast"}, "'protocl'; did you mean 'protocol'"),
        ({"protocol": "litteral"}, "did you mean 'literal'"),
        ({"datasets": ["germn"]}, "unknown dataset 'germn'"),
        ({"models": ["knn"]}, "did you mean 'KNN'"),
        ({"figures": {"fig11": {"pair": ["GNB", "OSTD"]}}}, "unknown model 'OSTD'"),
        ({"seed": "x"}, "seed"),
        ({"margin": -1}, "margin"),
        (define_dataset(targt="y"), "did you mean 'target'"),
        (define_dataset(file="absent.csv"), "absent.csv"),
        (define_dataset(reference="Ridge"), "unknown reference of mine 'Ridge'"),
        (define_dataset(threshold={"LRR": 0.2}), "threshold of mine 'LRR'; did you mean 'LR'"),
        (define_dataset(near_best={"rf": 2}), "near_best of mine 'rf'"),
        (define_dataset(threshold=0.2, selection_rate=0.1), "both set"),
        (define_dataset(tolerance=1), "`tolerance` does not apply"),
        (define_dataset(task="regression", threshold=0.5), "`threshold` does not apply"),
        (define_dataset(task="regression", cuts=[2, 1]), "must be increasing"),
        ({"dataset_definitions": {"adult": {"entity_id": "age"}}}, "`entity_id` needs a `file`"),
    ],
)
def test_load_config_invalid_setting_raises(overrides, message):
    with pytest.raises(InputError, match=message):
        load_config(**overrides)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("run_directory", ["results", "results/runs/literal-1"])
def test_get_search_has_only_parameters_of_its_estimator(config, run_directory):
    for dataset in ("adult", "german", "compas", "demo"):
        for name in config.model_definitions | config.meta_models:
            params = get_default_params(config.get_search(run_directory, dataset, name), 1)
            assert params.get("random_state", 1) == 1


def test_get_search_passes_dataset_metric_and_model_threshold():
    config = load_config(**define_dataset(metric="f1", threshold={"LR": 0.2}))
    searches = [config.get_search("results", "mine", name) for name in ("LR", "RF", "corels")]
    actual = [(search.metric, search.threshold) for search in searches]
    assert actual == [("f1", 0.2), ("f1", None), ("accuracy", None)]


def test_paper_datasets_keep_the_papers_metrics_and_models(config):
    assert config.paper_datasets == config.datasets
    for name in config.datasets:
        entry = config.dataset_definitions[name]
        assert entry.metric == ("mse" if entry.task == "regression" else "accuracy")
    assert len(config.get_models("adult")) == 15
    assert len(config.get_models("compas_regression")) == 13


def test_get_possible_figures_covers_the_paper_and_each_has_a_claim(config):
    expected = {"table1", *(f"fig{number:02}" for number in range(2, 37))}
    assert set(config.get_possible_figures()) == expected
    assert all(config.figures[name].claim for name in expected)


@pytest.mark.parametrize("figure", ["fig10", "fig34", "fig35"])
def test_dendrogram_figures_have_three_panels(config, figure):
    assert [dataset for _, dataset in config.figures[figure].panels] == ["adult", "bank", "magic"]


def test_users_dataset_is_selected_alone_without_figures():
    config = load_config(**define_dataset())
    assert config.datasets == ["mine"]
    assert config.get_possible_figures() == []


def test_get_models_skips_models_unless_selected(config):
    assert "GP" not in config.get_models("demo")
    assert load_config(datasets=["demo"], models=["GP", "LR"]).get_models("demo") == ["GP", "LR"]
