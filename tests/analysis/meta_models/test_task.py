from dataclasses import replace

import numpy as np
import pytest

from modeltradeoff.analysis.meta_models.target import Target
from modeltradeoff.analysis.meta_models.task import MetaModelTask


def test_from_data_keeps_entities_together(make_data):
    task = MetaModelTask.from_data(make_data(rows_per_entity=10), Target("A", "B"))
    assert (len(task.train), len(task.test)) == (1050, 450)
    assert set(task.train.entity_ids).isdisjoint(task.test.entity_ids)


def test_from_data_uses_training_rows_if_known(make_data):
    data = make_data()
    data = replace(data, train=data.test.take_rows(np.arange(200)))
    task = MetaModelTask.from_data(data, Target("A", "B"))
    assert (len(task.train), len(task.test), task.is_sampled) == (200, 1500, False)


def test_target_in_few_entities_is_not_learnable(make_data):
    task = MetaModelTask.from_data(make_data(rows_per_entity=500), Target("A", "B"))
    assert task.y_train.sum() > 50
    assert not task.is_learnable


@pytest.mark.parametrize(("target_count", "expected"), [(300, False), (525, False), (526, True)])
def test_constant_model_predicts_majority(make_data, target_count, expected):
    task = MetaModelTask.from_data(make_data(), Target("A", "B"))
    model = replace(task, y_train=np.arange(1050) < target_count).build_constant_model()
    confusion = model.result.confusion
    assert set(confusion.loc[confusion["count"] > 0, "predicted"]) == {expected}


@pytest.mark.parametrize(("target_count", "expected"), [(4, False), (5, True), (1046, False)])
def test_learnable_target_has_both_classes_in_every_fold(make_data, target_count, expected):
    task = MetaModelTask.from_data(make_data(), Target("A", "B"))
    assert replace(task, y_train=np.arange(1050) < target_count).is_learnable is expected
