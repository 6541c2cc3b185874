import pandas as pd

from modeltradeoff import Schema
from modeltradeoff.data.feature import Feature, Indicator
from modeltradeoff.individuals.search_space import SearchSpace


def test_rare_band_is_a_typical_value():
    indicators = tuple(Indicator(f"age_{low}", (low,)) for low in (20, 30, 40))
    age = Feature("age", "band", (20, 30, 40), indicators=indicators)
    rows = pd.get_dummies([20] * 60 + [30] + [40] * 39, prefix="age", dtype=int)
    assert SearchSpace(Schema.infer(rows, [age]), rows).typical_values[0].tolist() == [0, 1, 2]
