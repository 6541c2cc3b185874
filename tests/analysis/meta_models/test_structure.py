from types import SimpleNamespace

import numpy as np

from modeltradeoff.analysis.meta_models import structure
from modeltradeoff.analysis.meta_models.structure import extract_additive_terms


def test_additive_shapes_reproduce_boosting_machine_terms():
    from interpret.glassbox import ExplainableBoostingClassifier

    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(3, 15, 300), rng.integers(2, size=300)]).astype(float)
    y = (X[:, 0] > 8) ^ (X[:, 1] == 1) & (rng.random(300) < 0.8)
    machine = ExplainableBoostingClassifier(
        interactions=[(0, 1)], max_interaction_bins=6, outer_bags=1, max_rounds=20, n_jobs=1
    ).fit(X, y)
    tables = extract_additive_terms(machine, ["u", "v"]).tables
    names = ["u", "v", "u × v"]
    expected = sorted(zip(machine.term_importances(), names, strict=True), reverse=True)
    assert list(zip(*tables["terms"][["importance", "term"]].T.values, strict=True)) == expected
    for (u, v), expected_scores in zip(X[:30], machine.eval_terms(X[:30]), strict=True):
        shapes = tables["shapes"]
        x = shapes["x"].map({"u": u, "v": v})
        is_covered = x.between(shapes["x_from"], shapes["x_to"])
        is_covered &= (shapes["order"] == 1) | (shapes["y_from"] <= v) & (v <= shapes["y_to"])
        actual = shapes[is_covered].set_index("term").loc[names, "value"]
        np.testing.assert_allclose(actual, expected_scores)
    bounds = tables["shapes"].groupby("x").agg({"x_from": "min", "x_to": "max"})
    assert bounds.to_numpy().tolist() == [[3, 14], [0, 1]]


def test_additive_terms_keep_most_important_shapes_of_each_order():
    features = [(index,) for index in range(8)] + [(0, index) for index in range(1, 8)]
    machine = SimpleNamespace(
        term_importances=lambda: np.arange(15.0),
        term_features_=features,
        term_scores_=[np.zeros((4,) * len(term)) for term in features],
        bins_=[[{"0": 1, "1": 2}]] * 8,
    )
    tables = extract_additive_terms(machine, "abcdefgh").tables
    assert tables["terms"]["importance"].tolist() == list(range(14, -1, -1))[: structure._MAX_TERMS]
    actual = tables["shapes"].groupby("order")["term"].unique().map(list).to_dict()
    limits = structure._MAX_SHAPES_BY_ORDER
    assert actual[1] == list("hgfedcba")[: limits[1]]
    assert actual[2] == [f"a × {name}" for name in "hgfedcb"][: limits[2]]
