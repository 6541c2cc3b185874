"""The entries of `models.yaml` and `protocols.yaml`, and the search that they resolve to."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveInt

_EXPONENT = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+")


def _parse_exponents(value: Any) -> Any:
    """Convert strings such as `1e-5`, which YAML does not read as numbers, to floats."""
    if isinstance(value, list):
        return [_parse_exponents(item) for item in value]
    if isinstance(value, dict):
        return {key: _parse_exponents(item) for key, item in value.items()}
    return float(value) if isinstance(value, str) and _EXPONENT.fullmatch(value) else value


Value = Annotated[Any, AfterValidator(_parse_exponents)]
Params = dict[str, Value]
Grid = dict[str, Annotated[list[Value], Field(min_length=1)]]
ImportPath = Annotated[str, Field(pattern=r"^\w+(\.\w+)+$")]
Task = Literal["classification", "regression"]
# A metric's name, or the JSON form of a cost matrix or a function.
MetricSetting = str | dict[str, Any]


class Settings(BaseModel):
    """The base of all settings: immutable, and with no unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True)


class _LearnerSettings(Settings):
    estimator: ImportPath = Field(
        description="Import path of a scikit-learn estimator, such as sklearn.svm.LinearSVC."
    )
    task: Task = Field("classification", description="Whether it predicts classes or values.")
    input: Literal["numbers", "conditions", "original"] = Field(
        "numbers",
        description="What it is fitted on: numbers with categories one-hot, the tree "
        "discretizer's 0/1 conditions, or the table as it is.",
    )
    params: Params = Field(
        {},
        description="Parameters that every candidate has. Any model also takes `normalize`, which "
        "standardizes the columns, and any regressor `normalize_target`.",
    )
    prefer_smaller: bool = Field(
        False, description="Ties go to the model with the fewest conditions, not to the first."
    )


class _SelectionSettings(Settings):
    race: list[PositiveInt] = Field(
        [],
        max_length=4,
        description="How many of the best candidates continue after the first fold, the second, "
        "and so on. Empty: every candidate gets every fold.",
    )
    race_from_rows: int = Field(
        0, ge=0, description="No race on fewer training rows, where one fold is too noisy."
    )
    sample_rows: PositiveInt | None = Field(
        None,
        description="Candidates are compared on at most this many rows of each fold. The winner "
        "then gets all five folds on all rows.",
    )
    sample_params: Params = Field({}, description="Parameters that hold only on that sample.")
    finalists: PositiveInt = Field(
        1, description="How many of the best on the sample are compared on the whole first fold."
    )
    shards: PositiveInt = Field(
        1, description="The number of jobs that share the grid's fits. With more than 1, no race."
    )
    one_standard_error: bool = Field(
        False,
        description="Choose the candidate with the fewest conditions among those within one "
        "standard error of the best.",
    )


class ModelEntry(_LearnerSettings):
    """A model that can be tuned.

    >>> ModelEntry(estimator="sklearn.svm.LinearSVC", grid={"tol": ["1e-5"]}).get_grid("large")
    {'tol': [1e-05]}
    """

    metric: MetricSetting | None = Field(
        None, description="What its candidates are chosen by, if not the dataset's `metric`."
    )
    scale: bool = Field(
        False,
        description="Whether `normalize`, and a regressor's `normalize_target`, default to true. "
        "They never do on the paper's datasets.",
    )
    max_fit_rows: PositiveInt | None = Field(
        None,
        description="Every fit takes a random sample of at most this many rows. The paper's "
        "datasets are never sampled.",
    )
    title: str = Field("", description="The model's name in words.")
    interpretable: bool = Field(False, description="Whether figures count it as interpretable.")
    cost: float = Field(
        1, gt=0, description="Seconds of tuning per 1,000 rows under `fast`, for scheduling."
    )
    run_by_default: bool = Field(True, description="If false, it runs only when it is selected.")
    run_on_paper_datasets: bool = Field(
        True, description="If false, it runs on the paper's datasets only when it is selected."
    )
    grid: Grid = Field({}, description="The values to try on every dataset, in place of `grids`.")
    grids: dict[str, Grid] = Field(
        {},
        description="Grids by name. A dataset names one and falls back on `default`; the paper's "
        "datasets fall back on `paper` first.",
    )

    def get_grid(self, name: str, is_paper: bool = False) -> Grid:
        """Return the grid for a dataset whose `grid` is `name`."""
        if self.grid:
            return self.grid
        fallbacks = ["paper", "default"] if is_paper else ["default"]
        names = fallbacks if name == "default" else [name, *fallbacks]
        return next((self.grids[key] for key in names if key in self.grids), {})

    def is_run_by_default(self, is_paper: bool) -> bool:
        """Return whether the model runs on a dataset for which no models are selected."""
        return self.run_by_default and (self.run_on_paper_datasets or not is_paper)


class Departure(_SelectionSettings):
    """One way in which a protocol differs from the models' entries."""

    models: list[str] = Field(description="The models and meta-models that it applies to.")
    paper_only: bool = Field(False, description="Whether it applies only to the paper's datasets.")
    reason: str = Field("", description="What changes and why, as the report prints it.")
    estimator: ImportPath | None = Field(None, description="Another implementation to use.")
    params: Params = Field({}, description="Parameters to fix. They leave the grid.")
    slowdown: float = Field(1, gt=0, description="By how much it multiplies the models' `cost`.")


class Protocol(Settings):
    """How closely the paper's search is followed."""

    description: str = Field("", description="What the protocol is for.")
    retune_preprocessing: bool = Field(
        False, description="Tune again behind each preprocessing, and not reuse the parameters."
    )
    departures: list[Departure] = Field([], description="Applied in order.")

    def get_departures(self, name: str, is_paper: bool = True) -> list[Departure]:
        """Return the departures that apply to the model called `name`."""
        return [
            departure
            for departure in self.departures
            if name in departure.models and (is_paper or not departure.paper_only)
        ]


class Search(_SelectionSettings, _LearnerSettings):
    """Everything but the rows and the seed that determines one tuning job."""

    metric: MetricSetting = Field("auto", description="What the candidates are chosen by.")
    threshold: float | None = Field(
        None, description="Candidates with scores are judged by their labels at this threshold."
    )
    selection_rate: float | None = Field(
        None, gt=0, lt=1, description="As `threshold`, by the fraction of rows that is positive."
    )
    max_fit_rows: PositiveInt | None = Field(None, description="The limit on the rows of any fit.")
    grid: Grid = Field({}, description="The values to try. Every combination is a candidate.")

    @property
    def thread_count(self) -> int:
        """How many threads it can use: the estimator's `n_jobs`, if that is given as a count."""
        return max(self.params.get("n_jobs") or 1, 1)

    def limit_threads(self, thread_count: int) -> Self:
        """Return the search with `n_jobs`, if it sets that, replaced by `thread_count`."""
        if "n_jobs" not in self.params:
            return self
        return self.model_copy(update={"params": self.params | {"n_jobs": thread_count}})

    def to_exhaustive(self) -> Self:
        """Return the search in which every candidate gets all five folds of all rows."""
        return self.model_copy(update={"race": [], "sample_rows": None})


def resolve_search(
    name: str,
    entry: ModelEntry,
    protocol: Protocol,
    grid_name: str = "default",
    *,
    race: bool = True,
    metric: MetricSetting = "auto",
    is_paper: bool = False,
    threshold: float | None = None,
    selection_rate: float | None = None,
) -> Search:
    """Return the search for one model on one dataset.

    Parameters
    ----------
    name : str
        The model's name, by which the departures of `protocol` refer to it.
    entry : ModelEntry
        The model.
    protocol : Protocol
        The departures to apply.
    grid_name : str
        The dataset's `grid`.
    race : bool
        If False, no candidate is dropped before its last fold.
    metric : str or dict
        The dataset's metric. `entry.metric` takes precedence.
    is_paper : bool
        Whether the dataset is one of the paper's, which get its grids and unscaled input.
    threshold, selection_rate : float or None
        The dataset's decision rule for this model.

    Examples
    --------
    >>> entry = ModelEntry(estimator="sklearn.svm.SVC", grid={"C": [1, 9], "degree": [2, 3]})
    >>> quadratic = Departure(models=["SVC"], params={"degree": 2}, reason="Cubics are slow.")
    >>> search = resolve_search("SVC", entry, Protocol(departures=[quadratic]))
    >>> search.params, search.grid
    ({'degree': 2}, {'C': [1, 9]})
    """
    fields = entry.model_dump(include=set(_LearnerSettings.model_fields))
    if entry.scale and not is_paper:
        scaling = {"normalize": True}
        if entry.task == "regression":
            scaling["normalize_target"] = True
        fields["params"] = scaling | fields["params"]
    grid = entry.get_grid(grid_name, is_paper)
    for departure in protocol.get_departures(name, is_paper):
        selection_keys = set(_SelectionSettings.model_fields)
        fields |= departure.model_dump(include=selection_keys, exclude_defaults=True)
        fields["estimator"] = departure.estimator or fields["estimator"]
        fields["params"] |= departure.params
        grid = {key: values for key, values in grid.items() if key not in departure.params}
    if not race:
        fields["race"] = []
    return Search(
        **fields,
        grid=grid,
        metric=entry.metric or metric,
        max_fit_rows=None if is_paper else entry.max_fit_rows,
        threshold=threshold,
        selection_rate=selection_rate,
    )
