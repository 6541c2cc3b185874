"""Give a fitted model the columns that it was fitted on, in the container that it takes."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from modeltradeoff.errors import InputError
from modeltradeoff.io.containers import is_sparse_matrix

type Container = Literal["pandas", "array", "sparse", "polars"]

_BOOSTER_LIBRARIES = ("catboost", "lightgbm", "xgboost")


@dataclass(frozen=True)
class ModelInput:
    """How a feature table becomes a model's input.

    Attributes
    ----------
    columns : tuple of str
        The table's columns that the model takes, in its order.
    container : {"pandas", "array", "sparse", "polars"}
        The type that the model is called with.
    names : tuple of str or None
        The model's own names for `columns`, if the table has none of its own.
    categorical_columns : tuple of str
        The columns that the model takes only with the `category` dtype.
    """

    columns: tuple[str, ...]
    container: Container = "pandas"
    names: tuple[str, ...] | None = None
    categorical_columns: tuple[str, ...] = ()

    def convert_rows(self, X: pd.DataFrame) -> Any:
        """Return the model's input for the rows of `X`."""
        if tuple(X.columns) != self.columns:
            X = X[list(self.columns)]
        if self.categorical_columns:
            X = X.astype(dict.fromkeys(self.categorical_columns, "category"))
        if self.names is not None:
            X = X.set_axis(self.names, axis=1)
        if self.container == "sparse":
            from scipy.sparse import csr_matrix

            return csr_matrix(X.to_numpy())
        if self.container == "polars":
            import narwhals

            return narwhals.from_native(X).to_polars()
        return X.to_numpy() if self.container == "array" else X


def get_container(X: Any) -> Container:
    """Return the kind of container that a user passed. Other tables count as pandas."""
    if is_sparse_matrix(X):
        return "sparse"
    if type(X).__module__.startswith("polars"):
        return "polars"
    return "pandas" if hasattr(X, "columns") else "array"


def get_booster_library(model: Any) -> str | None:
    """Return "catboost", "lightgbm" or "xgboost" for their models and subclasses of those."""
    packages = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    return next((name for name in _BOOSTER_LIBRARIES if name in packages), None)


def resolve_model_input(
    model: Any,
    X: pd.DataFrame,
    name: str,
    container: Container = "pandas",
    reserved_columns: Collection[str] = (),
) -> ModelInput:
    """Match the columns that a model was fitted on to those of `X`.

    Parameters
    ----------
    model : object
        The fitted model.
    X : DataFrame
        The user's table.
    name : str
        The model's name, for errors.
    container : {"pandas", "array", "sparse", "polars"}
        What the user passed `X` as.
    reserved_columns : collection of str
        The columns of weights and entity ids, which a model without column names may lack.
    """
    first_step = _get_first_step(model)
    library = get_booster_library(first_step)
    fitted_names, column_count = _get_fitted_columns(first_step, X)
    is_unnamed = container in ("array", "sparse")
    if fitted_names is not None and not is_unnamed:
        columns = [_match_column(column, X, name, library) for column in fitted_names]
    else:
        columns = _select_by_position(X, column_count, reserved_columns, name)

    if container == "sparse":
        # XGBoost reads the absent cells of a sparse matrix as missing, and not as zeros.
        return ModelInput(tuple(columns), "sparse")
    if fitted_names is not None and is_unnamed:
        return ModelInput(tuple(columns), names=tuple(fitted_names))
    if fitted_names is None and column_count is not None:
        return ModelInput(tuple(columns), "array")
    if library is None:
        return ModelInput(tuple(columns), container)
    categorical_columns = _find_categorical_columns(first_step, X[columns], library)
    return ModelInput(tuple(columns), categorical_columns=categorical_columns)


def _get_first_step(model: Any) -> Any:
    """Return the estimator that receives the input of a search or a pipeline."""
    if hasattr(model, "best_estimator_"):
        return _get_first_step(model.best_estimator_)
    if hasattr(model, "named_steps"):
        steps = [step for _, step in model.steps if step is not None and step != "passthrough"]
        return _get_first_step(steps[0])
    # CatBoost has no `feature_names_in_` for an ensemble or a calibrator around it to report.
    if not hasattr(model, "feature_names_in_"):
        for member in map(_get_first_step, _get_members(model)[:1]):
            is_catboost = get_booster_library(member) == "catboost"
            if is_catboost and not all(map(str.isdigit, member.feature_names_)):
                return member
    return model


def _get_members(model: Any) -> list[Any]:
    """Return the fitted estimators inside one of scikit-learn's meta-estimators."""
    if hasattr(model, "calibrated_classifiers_"):
        return [classifier.estimator for classifier in model.calibrated_classifiers_]
    if hasattr(model, "estimators_"):
        return list(model.estimators_)
    return [model.estimator_] if hasattr(model, "estimator_") else []


def _get_fitted_columns(model: Any, X: pd.DataFrame) -> tuple[list[str] | None, int | None]:
    """Return the names and the number of the columns that `model` was fitted on, where known."""
    library = get_booster_library(model)
    if library == "catboost":
        return _drop_generated_names(model.feature_names_, "{}", X)
    if library == "lightgbm":
        return _drop_generated_names(
            getattr(model, "booster_", model).feature_name(), "Column_{}", X
        )
    if library == "xgboost":
        booster = model.get_booster() if hasattr(model, "get_booster") else model
        return booster.feature_names, booster.num_features()
    if hasattr(model, "feature_names_in_"):
        return [str(name) for name in model.feature_names_in_], len(model.feature_names_in_)
    return None, getattr(model, "n_features_in_", None)


def _drop_generated_names(
    names: Sequence[str], template: str, X: pd.DataFrame
) -> tuple[list[str] | None, int]:
    """Discard the names that a library makes up for the columns of an array."""
    is_generated = all(name == template.format(index) for index, name in enumerate(names))
    return (None if is_generated and not set(names) <= set(X.columns) else list(names)), len(names)


def _match_column(fitted_name: str, X: pd.DataFrame, model_name: str, library: str | None) -> str:
    if library != "lightgbm" and fitted_name in X:
        return fitted_name
    # LightGBM replaces spaces with underscores, and ensembles around it report its names.
    matches = [column for column in X if column.replace(" ", "_") == fitted_name]
    if len(matches) > 1:
        raise InputError(
            f"{model_name!r} was fitted on {fitted_name!r}, which is LightGBM's name for both "
            f"{matches[0]!r} and {matches[1]!r}; rename the column that it does not use"
        )
    if not matches:
        raise InputError(f"{model_name!r} was fitted on the column {fitted_name!r}, which X lacks")
    return matches[0]


def _select_by_position(
    X: pd.DataFrame, column_count: int | None, reserved_columns: Collection[str], model_name: str
) -> list[str]:
    if column_count in (None, X.shape[1]):
        return list(X.columns)
    columns = [column for column in X if column not in reserved_columns]
    if len(columns) != column_count:
        raise InputError(
            f"{model_name!r} was fitted on {column_count} columns, but X has {X.shape[1]}, and "
            "there are no names to select them by; pass exactly its columns"
        )
    return columns


def _find_categorical_columns(model: Any, X: pd.DataFrame, library: str) -> tuple[str, ...]:
    """Return the columns of `X` that were of dtype `category` when `model` was fitted."""
    if library == "catboost":
        return ()
    is_categorical = [dtype.kind == "O" for dtype in X.dtypes]
    if library == "xgboost":
        booster = model.get_booster() if hasattr(model, "get_booster") else model
        is_categorical = [kind == "c" for kind in booster.feature_types or [""] * X.shape[1]]
    return tuple(
        column
        for column, is_selected in zip(X.columns, is_categorical, strict=True)
        if is_selected and not isinstance(X[column].dtype, pd.CategoricalDtype)
    )
