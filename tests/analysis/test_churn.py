import numpy as np

from modeltradeoff.analysis.churn import compute_churn, compute_score_ranges


def test_churn_equals_row_by_row_count(make_predictions):
    rng = np.random.default_rng(0)
    scores = rng.random((300, 1)) * 0.8 + rng.random((300, 3)) * 0.2
    weights = rng.uniform(1, 4, 300)
    sex = rng.choice(["f", "m"], 300)
    outputs = dict(zip("ABC", scores.T, strict=True)) | {"excluded": rng.random(300)}
    predictions = make_predictions(outputs, groups={"sex": sex}, sample_weight=weights)
    table = compute_churn(predictions, ["A", "B", "C"], ["sex"]).table.set_index("group")
    is_flip = np.array([len({score >= 0.5 for score in row}) > 1 for row in scores])
    for group, mask in {"rows": sex != "", "f": sex == "f", "m": sex == "m"}.items():
        expected = [
            mask.sum(),
            is_flip[mask].sum(),
            np.average(is_flip[mask], weights=weights[mask]),
            np.average(np.ptp(scores[mask], axis=1), weights=weights[mask]),
        ]
        actual = table.loc[group, ["rows", "flips", "flip_rate", "mean_score_range"]]
        np.testing.assert_allclose(actual.astype(float), expected)


def test_regression_flips_by_tolerance(make_predictions):
    outputs = {"A": [10, 10], "B": [11, 11], "C": [9.5, 9]}
    predictions = make_predictions(outputs, task="regression", tolerance=2)
    assert compute_score_ranges(predictions, list(outputs)).to_dict("list") == {
        "flips": [False, True],
        "min_score": [9.5, 9],
        "max_score": [11, 11],
    }


def test_labels_have_no_score_range(make_predictions):
    ranges = compute_score_ranges(make_predictions({"A": [0, 1], "B": [1, 1]}), ["A", "B"])
    assert ranges["flips"].tolist() == [True, False]
    assert ranges["min_score"].isna().all()
