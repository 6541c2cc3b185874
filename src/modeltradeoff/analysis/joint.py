"""Joint labels: the pair of labels that two models predict for the same row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.errors import InputError

_MAX_LISTED_CLASSES = 20


@dataclass(frozen=True)
class JointLabel:
    """Model `first` predicts the class at index `a`, and model `second` the class at index `b`.

    >>> joint = JointLabel("GNB", "OSDT", 0, 1, ("no", "yes"), ("no", "yes"))
    >>> joint.code, joint.description
    ('01', 'GNB: no, OSDT: yes')
    """

    first: str
    second: str
    a: int
    b: int
    classes: tuple[str, ...]
    class_names: tuple[str, ...]

    @property
    def code(self) -> str:
        """A short name that `parse_joint_label` accepts: "01", "LM" or "cat,dog"."""
        names = self.classes[self.a], self.classes[self.b]
        if all(len(name) == 1 for name in self.classes):
            return "".join(names)
        return f"{self.a}{self.b}" if len(self.classes) == 2 else ",".join(names)

    @property
    def description(self) -> str:
        """The name in legends and sentences."""
        a_name, b_name = self.class_names[self.a], self.class_names[self.b]
        return f"{self.first}: {a_name}, {self.second}: {b_name}"

    @property
    def is_mismatch(self) -> bool:
        return self.a != self.b

    def find_rows(self, predictions: PredictionSet) -> np.ndarray:
        """Return whether each row has this joint label."""
        has_a = predictions[self.first].labels == self.a
        return has_a & (predictions[self.second].labels == self.b)


def parse_joint_label(
    label: str | Sequence[object], first: str, second: str, predictions: PredictionSet
) -> JointLabel:
    """Parse "01", "LM", "no,yes" or ("no", "yes"). Class names take precedence over indices."""
    classes = predictions.classes
    for names in (classes, map(str, range(len(classes)))):
        class_indices = {name.strip(): index for index, name in enumerate(names)}
        for parts in _list_splits(label):
            a, b = (class_indices.get(str(part).strip()) for part in parts)
            if a is not None and b is not None:
                return JointLabel(first, second, a, b, classes, predictions.class_names)
    raise InputError(
        f"unknown joint label {label!r}; joint must name a class for each model, such as "
        f"{(classes[0], classes[-1])!r}, from {', '.join(classes[:_MAX_LISTED_CLASSES])}"
    )


def list_joint_labels(first: str, second: str, predictions: PredictionSet) -> list[JointLabel]:
    """Return every joint label of a pair, in the order of `compute_joint_indices`."""
    classes, class_names = predictions.classes, predictions.class_names
    pairs = product(range(len(classes)), repeat=2)
    return [JointLabel(first, second, a, b, classes, class_names) for a, b in pairs]


def validate_pair(predictions: PredictionSet, first: str, second: str) -> None:
    """Raise `InputError` unless `first` and `second` are two different, known models."""
    predictions.select_models([first, second])
    if first == second:
        raise InputError(f"the two models must be different; got {first!r} twice")


def compute_joint_indices(predictions: PredictionSet, first: str, second: str) -> np.ndarray:
    """Return each row's joint label, as its index in `list_joint_labels`."""
    validate_pair(predictions, first, second)
    first_labels = predictions[first].labels.astype(np.intp)
    return first_labels * len(predictions.classes) + predictions[second].labels


def count_joint_labels(predictions: PredictionSet, first: str, second: str) -> np.ndarray:
    """Return, at [i, j], the number of rows where `first` predicts class i and `second` class j."""
    class_count = len(predictions.classes)
    joint_indices = compute_joint_indices(predictions, first, second)
    return np.bincount(joint_indices, minlength=class_count**2).reshape(class_count, class_count)


def _list_splits(label: str | Sequence[object]) -> list[tuple[object, ...]]:
    """Return each way to read `label` as two parts."""
    if not isinstance(label, str):
        return [tuple(label)] if np.shape(np.array(label, dtype=object)) == (2,) else []
    at_commas = [(label[:i], label[i + 1 :]) for i, mark in enumerate(label) if mark == ","]
    return [*at_commas, *((label[:i], label[i:]) for i in range(1, len(label)))]
