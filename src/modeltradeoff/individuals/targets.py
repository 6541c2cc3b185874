"""The class or band that a counterfactual search aims at."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from modeltradeoff.data.decision import Bins, format_band_names, get_band_codes
from modeltradeoff.errors import InputError, make_unknown_name_error
from modeltradeoff.individuals.batching import compute_margins
from modeltradeoff.io.adapters import ModelAdapter, adapt_model
from modeltradeoff.io.containers import to_feature_frame
from modeltradeoff.io.tasks import compute_tertiles


def adapt_models(
    models: Sequence[object], X: object, cuts: Sequence[float] = ()
) -> list[ModelAdapter]:
    """Wrap models that share their classes. Regressors without `cuts` get the first's tertiles."""
    if not models:
        raise InputError("model must be a fitted model or a non-empty list of them; got none")
    adapters = [adapt_model(model, X, cuts=cuts) for model in models]
    if adapters[0].decision == Bins() and all(adapter.kind == "value" for adapter in adapters):
        bins = Bins(
            tuple(compute_tertiles(adapters[0].predict_response(to_feature_frame(X)).values))
        )
        adapters = [adapter.replace_decision(bins) for adapter in adapters]
    for adapter in adapters[1:]:
        check_same_classes(adapters[0], adapter)
    return adapters


def check_same_classes(first: ModelAdapter, second: ModelAdapter) -> None:
    """Raise `InputError` unless a class index means the same for both models."""
    if first.encoding is None or second.encoding is None:
        is_same = first.decision == second.decision
    else:
        indices = first.encoding.get_indices(pd.Series(second.encoding.values))
        is_same = np.array_equal(indices, np.arange(len(first.encoding.values)))
    if not is_same:
        raise InputError(
            "the models must have the same classes or bands; got "
            f"{list(list_class_names(first))} and {list(list_class_names(second))}"
        )


def list_class_names(model: ModelAdapter) -> tuple[str, ...]:
    """Return the names of a classifier's classes, or of a regressor's bands."""
    return model.encoding.classes if model.encoding else format_band_names(get_cuts(model))


def get_cuts(model: ModelAdapter) -> tuple[float, ...]:
    """Return the bounds between a regressor's bands. A classifier has none."""
    return model.decision.cuts if isinstance(model.decision, Bins) else ()


def encode_target(model: ModelAdapter, target: object) -> int:
    """Return the index of a class, or of a band given by its code, its name or its index."""
    if model.encoding:
        [index] = model.encoding.get_indices(pd.Series([target]))
        if index < 0:
            raise make_unknown_name_error("class", target, model.encoding.classes)
        return int(index)
    codes = get_band_codes(get_cuts(model))
    names = list_class_names(model)
    adjectives = [name.partition(" (")[0] for name in names]
    for spellings in (codes, names, adjectives, range(len(codes))):
        if target in spellings:
            return list[object](spellings).index(target)
    raise make_unknown_name_error("band", target, codes)


def choose_targets(model: ModelAdapter, rows: pd.DataFrame) -> list[int]:
    """Return, for each row, the nearest class or band other than the predicted one."""
    response = model.predict_response(rows)
    class_indices = np.arange(len(list_class_names(model)))
    margins = np.array([compute_margins(response, np.full(len(rows), k)) for k in class_indices])
    return np.where(class_indices[:, None] == response.labels, -np.inf, margins).argmax(0).tolist()
