from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import MagicMock

import numpy as np
import pytest
from scipy import stats

from modeltradeoff.analysis.subgroups import disagreement_search
from modeltradeoff.analysis.subgroups.box_cover import READABLE_SETTINGS
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.analysis.subgroups.directions import find_common_directions


def test_regression_probabilities_follow_logistic_error_distribution(make_predictions):
    rng = np.random.default_rng(0)
    outputs = {name: rng.normal(size=300) for name in "ab"}
    residuals = {name: rng.normal(0, 0.3, 200) for name in "ab"}
    predictions = make_predictions(
        {name: values[:200] for name, values in outputs.items()}, task="regression", tolerance=0.4
    )
    context = SimpleNamespace(
        predictions=predictions, estimate_outputs=outputs.get, compute_residuals=residuals.get
    )
    mean_error = np.abs(residuals["a"] - residuals["b"]).mean()
    errors = stats.logistic(scale=mean_error / stats.halflogistic.mean())
    directions = find_common_directions(predictions, "a", "b")
    assert len(directions) == 2
    for direction in directions:
        higher, lower = "ab" if direction.a_index else "ba"
        differences = outputs[higher] - outputs[lower]
        expected = np.r_[differences[:200] > 0.4, errors.sf(0.4 - differences[200:])]
        actual = disagreement_search._estimate_probabilities(context, "a", "b", direction)
        assert actual == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("class_count", "is_short"), [(2, True), (2, False), (3, True)])
def test_objective_gives_partial_credit_to_other_directions(
    make_predictions, monkeypatch, class_count, is_short
):
    a, b = np.random.default_rng(0).integers(class_count, size=(2, 200))
    classes = tuple("abc")[:class_count]
    context = SearchContext(make_predictions({"A": a, "B": b}, X={"u": a, "v": b}, classes=classes))
    cover_type = MagicMock()
    monkeypatch.setattr(disagreement_search, "BoxCover", cover_type)
    settings = replace(READABLE_SETTINGS, prefers_short_rules=is_short)
    disagreement_search.search_disagreement_rules(context, "A", "B", settings)

    (_, masses, weights), options = cover_type.call_args
    (total_masses,) = cover_type.return_value.maximize_f1.call_args.args
    a, b = (context.predictions[model].labels for model in "AB")
    np.testing.assert_allclose(total_masses[:200], weights[:200] * (a != b))
    assert weights[200:].sum() == pytest.approx(200 * disagreement_search._SYNTHETIC_FRACTION)
    credit = disagreement_search._OTHER_DIRECTION_CREDIT
    if is_short and class_count == 2:
        credit = disagreement_search._SHORT_RULE_CREDIT
    assert 0 < credit < 1
    directions = find_common_directions(context.predictions, "A", "B")
    for actual, direction in zip(masses, directions, strict=True):
        is_matching = (a == direction.a_index) & (b == direction.b_index)
        expected = np.where(is_matching, 1, credit * (a != b))
        np.testing.assert_allclose(actual[:200], weights[:200] * expected)
    assert options["penalty"] == pytest.approx(disagreement_search._MIN_PENALTY * weights[0])
