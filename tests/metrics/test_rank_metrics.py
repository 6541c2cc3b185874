import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from modeltradeoff.metrics.rank_metrics import AveragePrecision, RocAuc
from modeltradeoff.metrics.sampling import SamplingDesign


def test_roc_auc_row_losses_are_half_of_the_misordered_pairs(make_sample):
    y_true, scores, _ = make_sample(RocAuc(2))
    differences = scores[y_true == 0] - scores[y_true == 1, None]
    misordered = (np.sign(differences) + 1) / 2 / differences.size
    actual = RocAuc(2).compute_row_losses(y_true, scores) / len(y_true)
    assert actual[y_true == 1] == pytest.approx(misordered.sum(axis=1) / 2)
    assert actual[y_true == 0] == pytest.approx(misordered.sum(axis=0) / 2)


def test_average_precision_blames_only_misordered_rows():
    actual = AveragePrecision(2).compute_row_losses(np.array([1, 0, 1, 0]), np.array([4, 3, 2, 1]))
    assert actual == pytest.approx([0, 1 / 3, 1 / 3, 0])


@pytest.mark.parametrize("metric", [RocAuc(2), AveragePrecision(2)])
def test_one_class_gives_nan(metric):
    arguments = (np.array([1, 1, 0]), np.array([0.1, 0.2, 0.3]), np.array([1.0, 1, 0]))
    assert np.isnan(metric.compute_value(*arguments))
    assert np.isnan(metric.compute_linearization(*arguments).value)
    assert not metric.compute_row_losses(*arguments).any()


def test_roc_auc_averages_only_present_classes():
    scores = np.random.default_rng(0).random((40, 3))
    y_true = np.arange(40) % 2 * 2
    expected = np.mean([roc_auc_score(y_true == k, scores[:, k]) for k in (0, 2)])
    assert RocAuc(3).compute_value(y_true, scores) == pytest.approx(expected)


@pytest.mark.parametrize(("counts", "expected"), [([90, 10], 0.5 / 10), ([50, 5, 45], 0.5 / 15)])
def test_event_step_is_one_rarest_row_ranked_at_random(counts, expected):
    y_true = np.repeat(np.arange(len(counts)), counts)
    actual = RocAuc(len(counts)).compute_event_step(y_true, SamplingDesign(100))
    assert actual == pytest.approx(expected)
