"""Build `ComparisonData` from the near-best candidates of a fitted scikit-learn search."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.thresholds import ThresholdSetting
from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import MAX_MODELS, to_feature_frame
from modeltradeoff.io.from_estimators import call_estimators, get_reserved_columns
from modeltradeoff.io.models.model_inputs import get_container, resolve_model_input
from modeltradeoff.io.models.model_outputs import resolve_model_output
from modeltradeoff.io.models.search_candidates import Candidate, name_candidates, rank_candidates
from modeltradeoff.io.responses.input_options import InputOptions
from modeltradeoff.io.tasks import Task

# Duplicates show only after a fit, so more candidates than `max_models` may be fitted.
_MAX_FITS_PER_MODEL = 5


def build_data_from_search(
    search: Any,
    X: Any,
    y: Any = None,
    *,
    X_train: Any,
    y_train: Any,
    max_models: int = 10,
    score_margin: float | None = None,
    scoring: str | None = None,
    fit_params: Mapping[str, Any] | None = None,
    groups: Any = None,
    cuts: Sequence[float] = (),
    threshold: ThresholdSetting = None,
    selection_rate: float | None = None,
    positive: Any = None,
    interpretable: Collection[str] = (),
    sample_weight: Any = None,
    entity_id: Any = None,
    tolerance: float | None = None,
    task: Task | None = None,
) -> ComparisonData:
    """Refit the near-best candidates of a search on the training rows, and call them on `X`.

    `build_comparison_data` describes the parameters from `groups` on.

    Parameters
    ----------
    search : GridSearchCV, RandomizedSearchCV, a halving search or the like
        The fitted search. Its cross-validated scores alone choose the candidates.
    X, y : table and array-like
        Rows that the search did not see.
    X_train, y_train : table and array-like
        The rows that the search was fitted to.
    max_models : int
        The most candidates to keep, best first. Those that predict the same count once.
    score_margin : float, optional
        How far below the best a candidate's mean score may be. By default, the best one's standard
        deviation over the folds or 1% of its score, whichever is larger. If only the best is
        within it, the runner-up is kept too.
    scoring : str, optional
        Which score of a multi-metric search to rank by. By default, the one that it refits by.
    fit_params : mapping, optional
        Keywords for each candidate's `fit`.
    """
    if not isinstance(max_models, Integral) or not 2 <= max_models <= MAX_MODELS:
        raise InputError(f"max_models must be an integer in [2, {MAX_MODELS}]; got {max_models!r}")
    if X_train is None or y_train is None:
        raise InputError("X_train and y_train are needed to refit the candidates; got None")
    options = InputOptions(
        groups=groups,
        cuts=cuts,
        threshold=threshold,
        selection_rate=selection_rate,
        positive=positive,
        interpretable=interpretable,
        sample_weight=sample_weight,
        entity_id=entity_id,
        tolerance=tolerance,
        task=task,
    )
    candidates = rank_candidates(search, scoring, score_margin)
    reserved_columns = get_reserved_columns(to_feature_frame(X), options)
    fit_input = _select_training_input(search, X_train, reserved_columns)

    kept: dict[bytes, tuple[Candidate, Any]] = {}
    for candidate in candidates[: _MAX_FITS_PER_MODEL * max_models]:
        if len(kept) == max_models or (len(kept) >= 2 and not candidate.is_near_best):
            break
        model = _fit_candidate(search, candidate, fit_input, y_train, fit_params or {})
        kept.setdefault(_hash_predictions(model, X, reserved_columns), (candidate, model))
    if len(kept) < 2:
        raise InputError("search must have 2 or more candidates that predict differently; got 1")

    titles = name_candidates([candidate for candidate, _ in kept.values()])
    models = {name: model for name, (_, model) in zip(titles, kept.values(), strict=True)}
    data = call_estimators(models, X, y, X_train, y_train, options)
    note = (
        f"The models are the {len(models)} best distinct candidates of the search's "
        f"{len(candidates)}, by cross-validated score; {next(iter(models))} came first."
    )
    long_titles = {name: title for name, title in titles.items() if title != name}
    return replace(data, titles=long_titles, notes=(note, *data.notes))


def _select_training_input(search: Any, X_train: Any, reserved_columns: Collection[str]) -> Any:
    """Return the columns of `X_train` that the search was fitted on."""
    container = get_container(X_train)
    if container in ("array", "sparse"):
        return X_train
    table = to_feature_frame(X_train)
    if not hasattr(search, "best_estimator_"):
        features = table.drop(columns=list(reserved_columns), errors="ignore")
        return X_train if features.shape == table.shape else features
    model_input = resolve_model_input(search, table, "search", container, reserved_columns)
    return model_input.convert_rows(table)


def _fit_candidate(
    search: Any, candidate: Candidate, X_train: Any, y_train: Any, fit_params: Mapping[str, Any]
) -> Any:
    from sklearn.base import clone

    if candidate.is_refitted:
        return search.best_estimator_
    # Parameters can be estimators, which candidates must not share.
    model = clone(search.estimator).set_params(**clone(candidate.params, safe=False))
    return model.fit(X_train, y_train, **fit_params)


def _hash_predictions(model: Any, X: Any, reserved_columns: Collection[str]) -> bytes:
    table = to_feature_frame(X)
    model_input = resolve_model_input(model, table, "search", get_container(X), reserved_columns)
    raw = resolve_model_output(model).predict_raw(model_input.convert_rows(table), "search")
    values = np.asarray(raw.values if raw.scores is None else raw.scores)
    # Rounding hides the differences that come only from the order of a sum.
    values = values.astype(np.float32) if values.dtype.kind == "f" else values.astype(str)
    return hashlib.sha256(values.tobytes()).digest()
