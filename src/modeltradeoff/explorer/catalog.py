"""The stored comparisons in the directory that the user named."""

from pathlib import Path

from modeltradeoff.analysis.cache import ResultCache
from modeltradeoff.comparison import Comparison
from modeltradeoff.errors import make_unknown_name_error
from modeltradeoff.explorer.workspace import Workspace

_STUDY_PATH = "study/study.json"


class Catalog:
    """The comparison in `directory` or else those in its subdirectories, loaded on first use."""

    def __init__(
        self, directory: Path, *, margin: float | None = None, trust_models: bool = False
    ) -> None:
        self._directories = {directory.resolve().name: directory}
        study_paths = sorted(directory.glob(f"*/{_STUDY_PATH}"))
        if study_paths and not (directory / _STUDY_PATH).is_file():
            self._directories = {path.parents[1].name: path.parents[1] for path in study_paths}
        self.names = list(self._directories)
        self._margin = margin
        self._trust_models = trust_models
        self._workspaces = ResultCache()

    def get_workspace(self, name: str) -> Workspace:
        """Return the dataset called `name`."""
        if name not in self._directories:
            raise make_unknown_name_error("dataset", name, self.names)
        return self._workspaces.get_or_compute(name, lambda: self._load_workspace(name))

    def _load_workspace(self, name: str) -> Workspace:
        directory = self._directories[name]
        comparison = Comparison.load(directory, models=True if self._trust_models else "signed")
        saved_models = {path.parent.name for path in directory.glob("models/*/pipeline.joblib")}
        unloaded_models = saved_models - set(comparison.data.estimators)
        return Workspace(
            name, comparison.tradeoff, margin=self._margin, unloaded_models=unloaded_models
        )
