import numpy as np
import pandas as pd
import pytest

from modeltradeoff.analysis.options import AnalysisOptions
from modeltradeoff.analysis.overview import (
    PairRate,
    count_entities,
    get_model_overview,
    rank_pairs,
    sample_test_rows,
)
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData


@pytest.fixture
def data(make_predictions):
    def shift_targets(a_error, b_error):
        y_true = np.arange(100.0)
        outputs = {"A": y_true + a_error, "B": y_true - b_error}
        return make_predictions(outputs, y_true, task="regression", entity_ids=np.arange(100) // 4)

    return ComparisonData(test=shift_targets(3, 2), out_of_fold=shift_targets(1, 4))


def test_overview_separates_selection_and_test_rows(data):
    actual = get_model_overview(Tradeoff(data))
    columns = ["value", "test_value", "mean_absolute_error", "disagreement"]
    assert actual.loc[["A", "B"], columns].to_numpy() == pytest.approx(
        np.array([[1, 9, 3, 0], [16, 4, 2, 1]])
    )
    by_mae = get_model_overview(Tradeoff(data, AnalysisOptions(metric="mae")))
    assert "mean_absolute_error" not in by_mae


def test_rows_are_sampled_only_beyond_limit(data):
    tradeoff = Tradeoff(data)
    assert sample_test_rows(tradeoff, 100) is sample_test_rows(tradeoff, 101) is tradeoff
    assert len(sample_test_rows(tradeoff, 99).data.test) == 99


def test_entities_are_counted(data):
    assert count_entities(data.test) == 25


def test_pairs_are_ranked_by_agreement():
    agreement = pd.DataFrame([[1, 0.2, 0.9], [0.2, 1, 0.5], [0.9, 0.5, 1]], list("ABC"))
    expected = [PairRate("A", "C", 0.9), PairRate("B", "C", 0.5), PairRate("A", "B", 0.2)]
    assert rank_pairs(agreement) == expected
