"""A meta-model in words, and as a view."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modeltradeoff.analysis.groups import MIN_GROUP_ROWS
from modeltradeoff.analysis.meta_models.result import FittedMetaModel, MetaModel
from modeltradeoff.analysis.meta_models.target import Target
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.plots.meta_model import plot_meta_model
from modeltradeoff.plots.theme import PURPLE, get_joint_color
from modeltradeoff.views.view import View

if TYPE_CHECKING:
    from modeltradeoff.config.models import Search


@dataclass(frozen=True)
class _Line:
    """A line of the outline of a meta-model's rules. A leaf says what is `predicted`."""

    text: str
    depth: int = 0
    predicted: bool | None = None
    detail: str = ""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MetaModelView(View):
    """A readable model of the rows where two models relate in one way. It prints as its rules.

    Parameters
    ----------
    title : str
        What the view shows.
    table : DataFrame
        The confusion counts and the model's parts; the column `part` says what each row is.
    plot_function : callable
        The function that draws `table`.
    notes : tuple of str
        Sentences to read with it.
    model : FittedMetaModel
        The fitted meta-model. Its `result` holds the rules as tables.
    """

    model: FittedMetaModel

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict where the target occurs.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            Rows with the original feature columns.

        Returns
        -------
        ndarray of bool
            Whether each row is predicted to be in the target.
        """
        return self.model.predict(X)

    def __repr__(self) -> str:
        lines = [self.title]
        for record in self.table.to_dict("records"):
            if record["part"] == "line":
                detail = f" ({record['detail']})" if record["detail"] else ""
                lines.append("    " * int(record["depth"]) + record["text"] + detail)
            elif record["part"] == "importance":
                lines.append(f"{record['value']:.2f}  {record['text']}")
            elif record["part"] == "verdict":
                lines.append(record["text"])
        return "\n".join(lines)


def build_meta_model_view(
    tradeoff: Tradeoff,
    a: str,
    b: str,
    joint: str | Sequence[object] = "mismatch",
    learner: str | Search = "corels",
    metric: str = "accuracy",
    exceeds: float | None = None,
    training: bool = False,
) -> MetaModelView:
    """Fit a readable model of the rows with a joint label, such as "01", "LM" or "mismatch".

    With `training`, the confusion matrix of the training rows stands beside that of the test rows.
    """
    from modeltradeoff.analysis.meta_models.fitting import fit_meta_model

    target = Target(a, b, joint, exceeds)
    fit = partial(fit_meta_model, tradeoff.data, target, learner, metric)
    key = ("meta_model", repr((target, learner, metric)))
    fitted = tradeoff.get_or_compute(key, fit, is_stored=False)
    model = fitted.result
    test = tradeoff.data.test
    description = describe_target(model, test)
    table = _build_parts(model)
    if not training:
        table = table[table["rows"] != "training"]
    notes = ["The rules describe the target only as far as precision and recall are high."]
    notes = notes if model.has_rules else []
    if model.is_sampled:
        row_count = model.get_counts("training").sum()
        notes.append(f"Fitted to {row_count:,} rows drawn at random, and scored on others.")
    color = PURPLE
    if model.joint_classes:
        color = get_joint_color(model.joint_classes[0], model.joint_classes[1], len(test.classes))
    plot_function = partial(plot_meta_model, target=description, color=color)
    return MetaModelView(f"Where {description}", table, plot_function, tuple(notes), model=fitted)


def describe_target(model: MetaModel, predictions: PredictionSet) -> str:
    """Return the rows that `model` identifies, as a clause that can follow "where"."""
    if model.target_kind == "exceeds":
        return f"{model.first} exceeds {model.second} by over {model.exceeds:g}"
    if model.target_kind == "joint":
        a, b = (predictions.class_names[index] for index in model.joint_classes)
        return f"{model.first} says “{a}” and {model.second} says “{b}”"
    verb = "agree" if model.target_kind == "match" else "differ"
    return f"{model.first} and {model.second} {verb}"


def describe_fit(model: MetaModel) -> str:
    """Return a sentence on how well `model` identifies its target among the test rows."""
    counts = model.get_counts()
    training_counts = model.get_counts("training")
    target_count = counts[1].sum()
    if not target_count and not training_counts[1].any():
        return "The target never occurs, so there is nothing to explain."
    if model.form == "none":
        return (
            f"The target occurs in {training_counts[1].sum():,} of {training_counts.sum():,} "
            "training rows, which leaves too little to learn from."
        )
    if not model.has_rules:
        constant = "always" if training_counts[:, 1].any() else "never"
        return (
            f"No rule beats {constant} predicting the target, which occurs in {target_count:,} of "
            f"{counts.sum():,} test rows."
        )
    precision, recall = (
        f"{counts[1, 1] / total:.0%}" if total else "undefined"
        for total in (counts[:, 1].sum(), target_count)
    )
    return f"On the test rows it finds the target with precision {precision} and recall {recall}."


def _build_parts(model: MetaModel) -> pd.DataFrame:
    parts = [model.confusion.assign(part="confusion")]
    if model.has_rules and model.form == "additive":
        terms = model.terms.rename(columns={"term": "text", "importance": "value"})
        shapes = model.shapes.rename(columns={"term": "text"})
        parts.append(terms.assign(part="importance"))
        parts.append(shapes.assign(part=shapes["order"].map({1: "shape", 2: "pair"})))
    elif model.has_rules:
        parts.append(pd.DataFrame(map(asdict, _outline_rules(model))).assign(part="line"))
    parts.append(pd.DataFrame({"part": ["verdict"], "text": [describe_fit(model)]}))
    return pd.concat(parts, ignore_index=True).astype({"predicted": "boolean"})


def _outline_rules(model: MetaModel) -> Iterator[_Line]:
    rules = model.rules.to_dict("records")
    if model.form == "tree":
        splits = dict(zip(model.splits["path"], model.splits["rule"], strict=True))
        yield from _outline_subtree("/", splits, {rule["path"]: rule for rule in rules})
    elif model.form == "list":
        for index, rule in enumerate(rules[:-1]):
            yield _build_leaf(f"{'Else if' if index else 'If'} {rule['rule']} → ", rule, 0)
        yield _build_leaf("Otherwise → ", rules[-1], 0)
    elif model.form == "any":
        yield _Line("A row is in the target if any of these holds:")
        for index, rule in enumerate(rules):
            scope = " that no rule above covers" if index else ""
            yield _Line(str(rule["rule"]), 1, True, _describe_support(rule) + scope)
    else:
        yield _Line("A row is in the target if all of these hold:")
        for _, clause in model.rules.groupby("clause"):
            yield _Line(", or ".join(map(str, clause["rule"])), 1, True)


def _outline_subtree(path: str, splits: dict[str, Any], leaves: dict[str, Any]) -> Iterator[_Line]:
    prefix = {"/": "", "y": "Yes: ", "n": "No: "}[path[-1]]
    if path in leaves:
        yield _build_leaf(prefix, leaves[path], len(path) - 1)
        return
    yield _Line(f"{prefix}{splits[path]}?", len(path) - 1)
    for answer in "yn":
        yield from _outline_subtree(path + answer, splits, leaves)


def _build_leaf(prefix: str, rule: dict[Any, Any], depth: int) -> _Line:
    outcome = "target" if rule["predicted"] else "not the target"
    return _Line(prefix + outcome, depth, bool(rule["predicted"]), _describe_support(rule))


def _describe_support(rule: dict[Any, Any]) -> str:
    if rule["count"] < MIN_GROUP_ROWS:
        return f"fewer than {MIN_GROUP_ROWS} training rows"
    return f"right on {rule['accuracy']:.0%} of {rule['count']:,.0f} training rows"
