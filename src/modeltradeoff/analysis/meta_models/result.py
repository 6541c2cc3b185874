"""What a meta-model found, as tables that can be stored."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from modeltradeoff.analysis.meta_models.target import TargetKind
from modeltradeoff.io.containers import to_feature_frame

type Form = Literal["none", "list", "any", "all", "tree", "additive"]


@dataclass(frozen=True, eq=False, kw_only=True)
class MetaModel:
    """A meta-model's structure and its confusion counts. A table that does not apply is empty.

    Attributes
    ----------
    first, second : str
        The two models.
    target_kind : {"joint", "match", "mismatch", "exceeds"}
        Which of their rows it identifies.
    joint_classes : tuple of int
        For a joint label, the class index of each model.
    exceeds : float or None
        For "exceeds", the difference above which a row is in the target.
    form : {"none", "list", "any", "all", "tree", "additive"}
        How to read the tables. "none": the target, or its complement, is too rare to learn.
        "list": the first rule that holds decides. "any": a row is in the target if any rule holds.
        "all": it is if every clause has a rule that holds. "tree": the rules are leaves.
    chosen : dict
        The selected parameters.
    is_sampled : bool
        Whether it was fitted to a random part of the rows.
    confusion : DataFrame
        A `count` for each of `rows` ("test" or "training"), `actual` and `predicted`.
    rules : DataFrame
        `rule`, `predicted`, `count` and `accuracy` on the training rows that it decides, a leaf's
        `path` ("/yn": the root's split holds and the next does not), and the `clause` number.
    splits : DataFrame
        A tree's inner nodes: `path`, and a `rule` of one condition.
    terms : DataFrame
        An additive model's main terms: `term` and `importance`.
    shapes : DataFrame
        The steps of those terms: `term`, `order` (1 or 2), `value`, and for each of the axes `x`
        and `y` its name and its bounds, as in `x_from` and `x_to`.
    """

    first: str
    second: str
    target_kind: TargetKind
    joint_classes: tuple[int, ...]
    exceeds: float | None
    form: Form
    chosen: dict[str, Any]
    is_sampled: bool
    confusion: pd.DataFrame
    rules: pd.DataFrame = field(default_factory=pd.DataFrame)
    splits: pd.DataFrame = field(default_factory=pd.DataFrame)
    terms: pd.DataFrame = field(default_factory=pd.DataFrame)
    shapes: pd.DataFrame = field(default_factory=pd.DataFrame)

    def get_counts(self, rows: Literal["test", "training"] = "test") -> np.ndarray:
        """Return the 2 × 2 confusion matrix, indexed by actual and then by predicted."""
        return self.confusion.loc[self.confusion["rows"] == rows, "count"].to_numpy().reshape(2, 2)

    @property
    def has_rules(self) -> bool:
        """Whether it predicts the target for some training rows, and not for all."""
        return bool(self.get_counts("training").sum(axis=0).all())


@dataclass(frozen=True, eq=False)
class FittedMetaModel:
    """A storable `result`, and the fitted function from the feature `columns` to the target."""

    result: MetaModel
    predict_frame: Callable[[pd.DataFrame], np.ndarray]
    columns: tuple[str, ...]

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
        return self.predict_frame(to_feature_frame(X, self.columns))
