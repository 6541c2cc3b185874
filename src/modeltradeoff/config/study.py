"""The whole configuration: read, merged, validated, and queried for what each job needs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field, NonNegativeInt, PrivateAttr, ValidationError

from modeltradeoff.config.entries import DatasetEntry, FigureEntry, Margin, Name, Names, RawFile
from modeltradeoff.config.meta_models import META_MODELS
from modeltradeoff.config.models import ModelEntry, Protocol, Search, Settings, resolve_search
from modeltradeoff.config.paper import PaperResults
from modeltradeoff.errors import InputError, make_unknown_name_error

_DEFAULT_PROTOCOL = "fast"
_DEFAULT_SEED = 40
_RESERVED_DATASET_NAMES = {"figures", "runs", "logs", "benchmarks", "notebooks"}


class StudyConfig(Settings):
    """What the workflow runs."""

    datasets: Names = Field(description="The datasets to run.")
    models: Names = Field([], description="The models to run, if not all.")
    protocol: str = Field(_DEFAULT_PROTOCOL, description="One of `protocols`.")
    seed: NonNegativeInt = Field(_DEFAULT_SEED, description="For the split and the models.")
    seeds: list[NonNegativeInt] = Field(
        [],
        description="Repeat the study with each. Reports are of the first, and say what persists.",
    )
    margin: Margin | None = Field(
        None,
        description="How far behind a tied model may be. By default the metric's own, which is "
        "0.01 for accuracy.",
    )
    rivals: NonNegativeInt = Field(3, description="How many models are searched against the best.")
    raw_files: dict[str, RawFile] = Field({}, description="Files to download, by name.")
    dataset_definitions: dict[Name, DatasetEntry] = Field({}, description="Datasets, by name.")
    model_definitions: dict[Name, ModelEntry] = Field({}, description="Models, by name.")
    meta_models: dict[Name, ModelEntry] = Field({}, description="The learners of meta-models.")
    protocols: dict[Name, Protocol] = Field({}, description="Protocols, by name.")
    figures: dict[Name, FigureEntry] = Field({}, description="Figures, by name.")
    paper: PaperResults = Field(
        PaperResults(), description="The paper's numbers, for the scorecard."
    )
    _shipped_models: frozenset[str] = PrivateAttr(frozenset())

    @classmethod
    def load(cls, directory: str | Path, overrides: Mapping[str, Any] | None = None) -> Self:
        """Read the YAML files in `directory` and merge in `overrides`. Lists are replaced whole."""
        meta_models = {
            name: entry.model_dump(exclude_defaults=True) for name, entry in META_MODELS.items()
        }
        settings: dict[str, Any] = {"meta_models": meta_models}
        for path in sorted(Path(directory).glob("*.yaml")):
            settings = _merge_settings(settings, yaml.load(path.read_bytes(), yaml.CSafeLoader))
        overrides = overrides or {}
        added_datasets = set(overrides.get("dataset_definitions") or ())
        added_datasets -= settings["dataset_definitions"].keys()
        if added_datasets:
            # Whoever defines a dataset and selects none means to run that one.
            settings["datasets"] = sorted(added_datasets)
        try:
            config = cls(**_merge_settings(settings, overrides))
        except ValidationError as error:
            raise _convert_validation_error(error) from None
        config._shipped_models = frozenset(settings["model_definitions"])
        config._validate_names()
        config._validate_selection()
        return config

    @property
    def all_seeds(self) -> list[int]:
        """The seed of each run. Reports are of the first."""
        return list(dict.fromkeys(self.seeds)) or [self.seed]

    @property
    def paper_datasets(self) -> list[str]:
        """The selected datasets that are the paper's."""
        return [name for name in self.datasets if self.dataset_definitions[name].paper]

    def is_shipped_model(self, model: str) -> bool:
        """Return whether the workflow's own files define the model."""
        return model in self._shipped_models

    def get_run_directory(self, seed: int) -> str:
        """Return the directory of the results for this seed under the selected protocol."""
        if (self.protocol, seed) == (_DEFAULT_PROTOCOL, _DEFAULT_SEED):
            return "results"
        return f"results/runs/{self.protocol}-{seed}"

    def get_protocol(self, run_directory: str) -> Protocol:
        """Return the protocol whose results go into `run_directory`."""
        if run_directory == "results":
            return self.protocols[_DEFAULT_PROTOCOL]
        return self.protocols[Path(run_directory).name.rpartition("-")[0]]

    def get_seed(self, run_directory: str) -> int:
        """Return the seed whose results go into `run_directory`."""
        if run_directory == "results":
            return _DEFAULT_SEED
        return int(run_directory.rpartition("-")[2])

    def get_title(self, dataset: str) -> str:
        """Return the name of a dataset in reports."""
        return self.dataset_definitions[dataset].title or dataset

    def get_models(self, dataset: str) -> list[str]:
        """Return the models that run on a dataset."""
        entry = self.dataset_definitions[dataset]
        default_models = [
            name
            for name, model in self.model_definitions.items()
            if model.is_run_by_default(entry.paper) and name not in entry.skip_models
        ]
        names = dict.fromkeys(entry.models or self.models or default_models)
        return [name for name in names if self.model_definitions[name].task == entry.task]

    def get_figure_models(self, figure: str, dataset: str) -> list[str]:
        """Return the models of a dataset that a figure needs."""
        return self.figures[figure].named_models or self.get_models(dataset)

    def get_possible_figures(self) -> list[str]:
        """Return the figures that the selected datasets and models allow."""

        def is_available(figure: str, dataset: str) -> bool:
            models = set(self.get_models(dataset)) if dataset in self.datasets else set()
            return len(models) > 1 and models.issuperset(self.get_figure_models(figure, dataset))

        return [
            name
            for name, entry in self.figures.items()
            if (entry.dataset or self.paper_datasets)
            and all(is_available(name, dataset) for dataset in entry.dataset)
        ]

    def get_model_entry(self, name: str) -> ModelEntry:
        """Return the entry of a model or of a meta-model's learner."""
        return self.model_definitions.get(name) or self.meta_models[name]

    def get_search(self, run_directory: str, dataset: str, model: str) -> Search:
        """Return the search of a model, or of a meta-model's learner, on a dataset."""
        entry = self.dataset_definitions[dataset]
        is_meta_model = model not in self.model_definitions
        return resolve_search(
            model,
            self.get_model_entry(model),
            self.get_protocol(run_directory),
            entry.grid,
            race=model not in entry.no_race,
            metric="accuracy" if is_meta_model else entry.metric,
            is_paper=entry.paper,
            threshold=None if is_meta_model else entry.get_threshold(model),
            selection_rate=None if is_meta_model else entry.selection_rate,
        )

    def _validate_names(self) -> None:
        models = self.model_definitions
        datasets = self.dataset_definitions
        _require_known("protocol", [self.protocol], self.protocols)
        _require_known("dataset", self.datasets, datasets)
        _require_known("model", self.models, models)
        if reserved := ({"Y"} & models.keys()) | (_RESERVED_DATASET_NAMES & datasets.keys()):
            raise InputError(f"the name {min(reserved)!r} is reserved; choose another")
        for protocol in self.protocols.values():
            for departure in protocol.departures:
                _require_known("model", departure.models, models | self.meta_models)
        grids = {"default", *(name for model in models.values() for name in model.grids)}
        for entry in datasets.values():
            _require_known("model", entry.models + entry.skip_models + entry.no_race, models)
            _require_known("model", filter(None, [entry.directions_of]), models)
            _require_known("raw file", entry.raw, self.raw_files)
            _require_known("grid", [entry.grid], grids)
        for figure in self.figures.values():
            _require_known("dataset", figure.dataset, datasets)
            _require_known("model", figure.named_models, models)
            _require_known("learner", [figure.options.get("learner", "corels")], self.meta_models)

    def _validate_selection(self) -> None:
        for name in self.datasets:
            entry = self.dataset_definitions[name]
            models = self.get_models(name)
            if not models:
                raise InputError(f"no selected model does {entry.task}, as {name} needs")
            if entry.file and not Path(entry.file).exists():
                raise InputError(f"the file {entry.file} of the dataset {name} does not exist")
            _require_known(f"reference of {name}", filter(None, [entry.reference]), models)
            for key in ("threshold", "near_best"):
                if isinstance(by_model := getattr(entry, key), dict):
                    _require_known(f"model in {key} of {name}", by_model, models)


def _require_known(kind: str, names: Iterable[str], known_names: Iterable[str]) -> None:
    for name in names:
        if name not in known_names:
            raise make_unknown_name_error(kind, name, known_names)


def _merge_settings(base: Mapping[str, Any], overrides: Mapping[str, Any] | None) -> dict[str, Any]:
    merged = dict(base)
    for key, value in (overrides or {}).items():
        if isinstance(value, Mapping) and isinstance(base.get(key), Mapping):
            merged[key] = _merge_settings(base[key], value)
        else:
            merged[key] = value
    return merged


def _convert_validation_error(error: ValidationError) -> InputError:
    """Return the first problem in one line. An unknown key goes first: it causes the others."""
    problem = min(error.errors(), key=lambda problem: problem["type"] != "extra_forbidden")
    *path, key = map(str, problem["loc"])
    if problem["type"] != "extra_forbidden":
        return InputError(f"config {'.'.join([*path, key])}: {problem['msg']}")
    schema = StudyConfig.model_json_schema()
    definitions = schema["$defs"].values() if path else [schema]
    known_keys = [name for definition in definitions for name in definition["properties"]]
    location = f"config {'.'.join(path)}".strip()
    return InputError(f"{location}: {make_unknown_name_error('key', key, known_keys)}")
