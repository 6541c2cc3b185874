import numpy as np
import pytest
from scipy.optimize import nnls

from modeltradeoff.analysis.subgroups import imitation
from modeltradeoff.analysis.subgroups.context import SearchContext
from modeltradeoff.analysis.subgroups.imitation import (
    cross_fit_scores,
    imitate_outputs,
    solve_non_negative,
)

MODELS = {
    "linear": lambda u, v: u + 2 * v > 0.3,
    "box": lambda u, v: (u > 0.2) & (v < 0.5),
    "disc": lambda u, v: u**2 + v**2 < 1,
}


@pytest.fixture(scope="module")
def context(make_predictions, simulate_customers):
    X, y, _ = simulate_customers(1200)
    outputs = {name: model(X["u"], X["v"]).astype(int) for name, model in MODELS.items()}
    return SearchContext(make_predictions(outputs, y, X))


@pytest.mark.parametrize("name", MODELS)
def test_imitation_agrees_with_model_on_synthetic_rows(context, name):
    expected = MODELS[name](*context.rows.synthetic_matrix.T[:2])
    actual = context.estimate_outputs(name, 1)[1200:] > 0.5
    assert np.mean(actual == expected) > 0.98
    assert context.get_imitation(name, 1) is context.get_imitation(name, 1)


def test_cross_fit_scores_learn_signal_and_do_not_memorize_noise(context):
    noise = np.random.default_rng(0).random(1200) < 0.5
    for scores in cross_fit_scores(context.rows, noise)[:1200].T:
        assert np.corrcoef(scores, noise)[0, 1] < 0.1
    for scores in context.label_scores[:1200].T:
        assert np.corrcoef(scores, context.predictions.y_true)[0, 1] > 0.55


@pytest.mark.parametrize("seed", range(5))
def test_solve_non_negative_equals_scipy(seed):
    rng = np.random.default_rng(seed)
    columns = rng.normal(size=(30, 4))
    targets = rng.normal(size=30)
    expected = nnls(columns, targets)[0]
    np.testing.assert_allclose(solve_non_negative(columns, targets), expected, atol=1e-9)


def test_imitation_of_values_keeps_their_mean_and_scale(context):
    u = np.append(context.predictions.features["u"], context.rows.synthetic_matrix[:, 0])
    np.testing.assert_allclose(
        imitate_outputs(context.rows, 900 + 50 * u[:1200]), 900 + 50 * u, 1e-4
    )
    assert (imitate_outputs(context.rows, np.full(1200, 7.0)) == 7).all()


def test_each_row_is_scored_by_the_other_two_folds(context, monkeypatch):
    def fit_mean(learner, rows, targets, training_rows):
        return lambda selector: targets[training_rows].mean()

    monkeypatch.setattr(imitation, "_fit_learner", fit_mean)
    actual = cross_fit_scores(context.rows, np.repeat([2.0, 4, 10], 400))
    np.testing.assert_array_equal(actual.T, np.tile(np.repeat([7, 6, 3], 400), (3, 9)))


def test_residuals_are_values_less_their_imitation(make_predictions):
    u, noise = np.random.default_rng(0).normal(size=(2, 300))
    predictions = make_predictions({"A": 5 + 3 * u + noise}, X={"u": u}, task="regression")
    context = SearchContext(predictions)
    actual = context.compute_residuals("A") + context.get_imitation("A")[:300]
    np.testing.assert_allclose(actual, context.predictions["A"].values)
    assert not SearchContext(predictions, {"A": object()}).compute_residuals("A").any()


def test_imitation_refits_non_negative_blend_without_negligible_weights(context, monkeypatch):
    scores = np.random.default_rng(0).normal(size=(len(context.rows), 4))
    scores -= scores[:1200].mean(axis=0)
    outputs = 20 + scores[:1200] @ [3, 0.1, 1, 0]
    training_counts = []

    def fit_column(learner, rows, targets, training_rows):
        training_counts.append(len(targets[training_rows]))
        return lambda selector: scores[selector, imitation._MODEL_LEARNERS.index(learner)]

    monkeypatch.setattr(imitation, "_fit_learner", fit_column)
    actual = imitate_outputs(context.rows, outputs)
    np.testing.assert_allclose(actual, 20 + outputs.std() * scores @ [0.75, 0, 0.25, 0])
    assert training_counts == [960] * 4 + [1200] * 2
