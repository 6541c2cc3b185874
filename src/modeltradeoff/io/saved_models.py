"""The tuned pipelines of a stored study, which are pickles and are loaded only on request."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.data.prediction_set import PredictionSet
from modeltradeoff.io.adapters import ModelAdapter, adapt_pipeline
from modeltradeoff.io.signing import is_signed, load_signed

_CHECKED_ROWS = 20


class SavedModels(Mapping[str, ModelAdapter]):
    """Adapters for pipelines on disk. Each is unpickled when it is first used.

    Parameters
    ----------
    paths : mapping from str to Path
        Each model's `pipeline.joblib`.
    predictions : PredictionSet
        The models' stored responses, which give the task and the classes.
    trusted : bool
        Whether to load files that this user's runs did not sign.
    """

    def __init__(
        self, paths: Mapping[str, Path], predictions: PredictionSet, trusted: bool = False
    ) -> None:
        self._paths = dict(paths)
        self._class_count = 0 if predictions.is_regression else len(predictions.classes)
        self._cuts = predictions.cuts
        self._trusted = trusted
        self._adapters: dict[str, ModelAdapter] = {}

    def __getitem__(self, name: str) -> ModelAdapter:
        if name not in self._adapters:
            pipeline = load_signed(self._paths[name], trusted=self._trusted)
            self._adapters[name] = adapt_pipeline(pipeline, self._class_count, cuts=self._cuts)
        return self._adapters[name]

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def attach_saved_models(
    data: ComparisonData, directory: Path, *, trusted: bool, is_current_format: bool
) -> ComparisonData:
    """Return `data` with the usable pipelines in `directory`, and a note on the others."""
    # The directory is listed, since a model's name is anyone's text and must not become a path.
    found = {path.parent.name: path for path in directory.glob("*/pipeline.joblib")}
    paths = {name: found[name] for name in data.test.models if name in found}
    notes = []
    if unsigned := [name for name in paths if not trusted and not is_signed(paths[name])]:
        notes.append(
            f"Not loaded, because this user's runs did not sign them: {', '.join(unsigned)}. "
            "A pickle can run code; if you trust these, load them with models=True."
        )
    paths = {name: path for name, path in paths.items() if name not in unsigned}
    estimators: Mapping[str, ModelAdapter] = SavedModels(paths, data.test, trusted)
    if not is_current_format:
        estimators = {
            name: estimators[name] for name in paths if _can_predict(estimators, name, data.test)
        }
    if incompatible := [name for name in paths if name not in estimators]:
        notes.append(
            f"Not loaded, because an earlier release pickled them: {', '.join(incompatible)}. "
            "Rerun the workflow to rebuild them."
        )
    return replace(data, estimators=estimators, notes=tuple(dict.fromkeys((*data.notes, *notes))))


def _can_predict(estimators: Mapping[str, ModelAdapter], name: str, test: PredictionSet) -> bool:
    try:
        labels = estimators[name].predict_labels(test.features.head(_CHECKED_ROWS))
    except Exception:  # an object with another release's attributes can fail in any way
        return False
    return bool((labels == test[name].labels[:_CHECKED_ROWS]).all())
