from types import SimpleNamespace

import pandas as pd
import pytest

from modeltradeoff import Schema
from modeltradeoff.tuning.estimators import build_transformer


@pytest.mark.parametrize(("task", "expected"), [("classification", False), ("regression", True)])
def test_discretizer_follows_task(task, expected):
    search = SimpleNamespace(input="conditions", task=task)
    transformer = build_transformer(search, Schema.infer(pd.DataFrame({"u": [1, 2]})))
    assert transformer.regression is expected
