import numpy as np
import pytest
from sklearn.metrics import confusion_matrix

from modeltradeoff.analysis.joint import count_joint_labels, list_joint_labels, parse_joint_label
from modeltradeoff.errors import InputError


@pytest.fixture
def predictions(make_predictions):
    labels = np.random.default_rng(0).integers(0, 3, (2, 200))
    return make_predictions(dict(zip("AB", labels, strict=True)), classes=("cat", "dog", "a,b"))


@pytest.mark.parametrize("label", ["12", "dog,a,b", ("dog", "a,b"), [1, 2]])
def test_parse_joint_label_accepts_names_and_indices(predictions, label):
    actual = parse_joint_label(label, "A", "B", predictions)
    assert (actual.a, actual.b, actual.description) == (1, 2, "A: dog, B: a,b")


def test_parse_joint_label_prefers_names_to_indices(make_predictions):
    predictions = make_predictions({"A": [0], "B": [1]}, classes=("1", "0"))
    actual = parse_joint_label("01", "A", "B", predictions)
    assert (actual.a, actual.b) == (1, 0)


@pytest.mark.parametrize("label", ["13", "cat", ("cat",), 7])
def test_parse_joint_label_unknown_label_raises(predictions, label):
    with pytest.raises(InputError, match="unknown joint label"):
        parse_joint_label(label, "A", "B", predictions)


def test_count_joint_labels_equals_scikit_learn(predictions):
    expected = confusion_matrix(predictions["A"].labels, predictions["B"].labels)
    np.testing.assert_array_equal(count_joint_labels(predictions, "A", "B"), expected)
    for joint in list_joint_labels("A", "B", predictions):
        assert joint.find_rows(predictions).sum() == expected[joint.a, joint.b]
        assert parse_joint_label(joint.code, "A", "B", predictions) == joint


def test_count_joint_labels_same_model_raises(predictions):
    with pytest.raises(InputError, match="must be different"):
        count_joint_labels(predictions, "A", "A")


@pytest.mark.parametrize(
    ("classes", "expected"),
    [(("L", "M", "H"), "LM"), (("no", "yes"), "01"), (("cat", "d", "e"), "cat,d")],
)
def test_code_is_shortest_readable_name(make_predictions, classes, expected):
    predictions = make_predictions({"A": [0], "B": [1]}, classes=classes)
    assert list_joint_labels("A", "B", predictions)[1].code == expected
