import numpy as np
import pytest
from sklearn.inspection import partial_dependence

from modeltradeoff import Schema
from modeltradeoff.data.decision import Threshold
from modeltradeoff.data.response import Response
from modeltradeoff.individuals.attributions import (
    compute_attributions,
    compute_partial_dependence,
    get_class_scores,
)
from modeltradeoff.individuals.search_space import SearchSpace
from modeltradeoff.io.adapters import adapt_model


@pytest.fixture(scope="module")
def space(X):
    return SearchSpace(Schema.infer(X), X)


@pytest.fixture(scope="module")
def pair(models, X):
    return {name: adapt_model(models[name], X) for name in ("logistic", "forest")}


@pytest.mark.filterwarnings("ignore")
def test_shap_values_sum_to_score_difference(models, pair, space):
    table = compute_attributions(pair, space, space.rows[50], 1).set_index(["method", "feature"])
    probabilities = models["forest"].predict_proba(space.schema.to_frame(space.rows))[:, 1]
    expected = probabilities[50] - probabilities[:40].mean()
    assert table.loc["SHAP", "b"].sum() == pytest.approx(expected)
    assert table.loc["LIME", "a"].abs().idxmax() in ("income", "debt")


def test_partial_dependence_equals_scikit_learn(models, pair, space):
    actual = compute_partial_dependence(pair, space, ["debt"], 1).query("model == 'forest'")
    rows = space.schema.to_frame(space.rows[:200])
    expected = partial_dependence(
        models["forest"], rows, ["debt"], custom_values={"debt": actual["x"].to_numpy()}
    )
    np.testing.assert_allclose(actual["score"], expected["average"][0])


def test_scorecard_points_are_centered_on_threshold():
    response = Response(kind="margin", values=np.array([600.0, 620, 621]), decision=Threshold(620))
    expected = np.array([0, 0.5, 0.731])
    np.testing.assert_allclose(get_class_scores(response, 1), expected, atol=1e-3)
    np.testing.assert_allclose(get_class_scores(response, 0), 1 - expected, atol=1e-3)
