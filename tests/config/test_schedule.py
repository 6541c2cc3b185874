from pathlib import Path

from modeltradeoff.config.schedule import list_batches, plan_batches
from modeltradeoff.config.study import StudyConfig


def test_list_batches_holds_no_model_twice_and_none_that_a_figure_names(config):
    members = [
        (dataset, model) for dataset, _, batch in list_batches(config, "results") for model in batch
    ]
    named = {
        (dataset, model)
        for figure in config.figures.values()
        for dataset in figure.dataset
        for model in figure.named_models
    }
    assert len(set(members)) == len(members) > 50
    assert not named & set(members)


def test_plan_batches_leaves_out_sharded_searches(config):
    [fast_batch] = plan_batches(config, "results", "german")
    [literal_batch] = plan_batches(config, "results/runs/literal-40", "german")
    assert set(fast_batch) - set(literal_batch) == {"RBFSVC", "BRCG", "EBM"}


def test_plan_batches_leaves_out_users_models():
    overrides = {
        "model_definitions": {"Mine": {"estimator": "sklearn.svm.SVC"}},
        "models": ["DTC", "Mine", "GNB"],
        "datasets": ["german"],
    }
    config = StudyConfig.load(Path(__file__).parents[2] / "config", overrides)
    assert plan_batches(config, "results", "german") == [["DTC", "GNB"]]
