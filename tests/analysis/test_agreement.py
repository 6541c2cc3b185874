from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, mutual_info_score

from modeltradeoff.analysis.agreement import compute_agreement, compute_mutual_information


@pytest.mark.parametrize("is_weighted", [False, True])
def test_pairwise_tables_equal_scikit_learn_on_repeated_rows(is_weighted):
    rng = np.random.default_rng(0)
    labels = pd.DataFrame(rng.integers(0, 4, (300, 3)), columns=list("ABC"), dtype=np.int8)
    weights = rng.integers(0, 4, 300) if is_weighted else None
    repeated = labels.loc[labels.index.repeat(weights)] if is_weighted else labels
    agreement = compute_agreement(labels, weights)
    information = compute_mutual_information(labels, weights)
    for a, b in product("ABC", repeat=2):
        assert agreement.loc[a, b] == pytest.approx(accuracy_score(repeated[a], repeated[b]))
        expected = mutual_info_score(repeated[a], repeated[b]) / np.log(2)
        assert information.loc[a, b] == pytest.approx(expected)
