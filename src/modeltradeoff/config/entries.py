"""The entries of `sources.yaml`, `datasets.yaml`, `figures.yaml` and `claims.yaml`."""

from itertools import pairwise, product
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, model_validator

from modeltradeoff.config.models import MetricSetting, Params, Settings, Task


def _wrap_string(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")]
Names = Annotated[list[str], BeforeValidator(_wrap_string)]
Margin = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class RawFile(Settings):
    """A file to download."""

    sha256: str = Field(pattern="^[0-9a-f]{64}$", description="The hash of the unpacked file.")
    sources: list[str] = Field(description="Addresses to try in order. Archives are unpacked.")


class DataSettings(Settings):
    """The keys of a dataset that determine its rows and its split."""

    file: str | None = Field(None, description="A table in any format that `compare` reads.")
    sheet: str | None = Field(None, description="The sheet to read, if `file` has several.")
    target: str | None = Field(None, description="The column of `file` to predict.")
    task: Task = Field("classification", description="Whether the target is a class or a value.")
    cuts: list[float] = Field(
        [], description="Where values are cut into bands. By default, at the training tertiles."
    )
    positive: Any = Field(None, description="Of two classes, the one that counts as positive.")
    exclude: Names = Field([], description="Columns of `file` that are not features.")
    groups: Names = Field([], description="Columns of `file` to report on, and not to learn from.")
    sample_weight: str | None = Field(None, description="The column of sampling weights.")
    entity_id: str | None = Field(
        None,
        description="The column whose value an entity's rows share. They stay together in every "
        "split, fold and interval. By default, an id column that repeats.",
    )
    dates: Literal["day-first", "month-first"] | None = Field(
        None, description="How to read dates such as 01/02/2024 in `file`."
    )
    recipe: str | None = Field(
        None, pattern=r"^\w+\.\w+$", description="A function in `modeltradeoff.data.recipes`."
    )
    raw: list[str] = Field([], description="The `raw_files` that the recipe takes.")
    options: Params = Field({}, description="The recipe's other arguments.")
    classes: list[str] = Field([], description="The names of a recipe's classes, in their order.")
    target_name: str = Field("", description="What a recipe's target is, in words.")

    @model_validator(mode="after")
    def _validate_source(self) -> Self:
        if bool(self.file) == bool(self.recipe) or bool(self.file) != bool(self.target):
            raise ValueError("give `file` and `target`, or else a `recipe`")
        if self.cuts and self.task != "regression":
            raise ValueError(f"`cuts` need `task: regression`; got task {self.task!r}")
        if any(low >= high for low, high in pairwise(self.cuts)):
            raise ValueError(f"`cuts` must be increasing; got {self.cuts}")
        unused_keys = ("sheet", "exclude", "groups", "sample_weight", "entity_id", "positive")
        for key in ("classes", "target_name") if self.file else unused_keys:
            if getattr(self, key):
                raise ValueError(f"`{key}` needs a `{'recipe' if self.file else 'file'}`")
        return self

    @property
    def recipe_path(self) -> str:
        """The import path of the recipe, or an empty string."""
        return f"modeltradeoff.data.recipes.{self.recipe}" if self.recipe else ""


class DatasetEntry(DataSettings):
    """Either your own `file` and `target`, or a `recipe`."""

    metric: MetricSetting = Field(
        "auto", description="What models are tuned and judged by: a name, or a cost matrix."
    )
    margin: Margin | None = Field(None, description="In place of the top-level `margin`.")
    reference: str | None = Field(None, description="The model in use. By default, the best.")
    threshold: float | dict[str, float] | None = Field(
        None, description="The least score that is a positive prediction: one, or one per model."
    )
    selection_rate: float | None = Field(
        None, gt=0, lt=1, description="The fraction of rows that each model predicts positive."
    )
    tolerance: float | None = Field(
        None, ge=0, description="In regression, the least difference that is a disagreement."
    )
    models: Names = Field([], description="The models to run, if not all for its task.")
    skip_models: Names = Field([], description="Models that run on it only if they are selected.")
    near_best: NonNegativeInt | dict[str, NonNegativeInt] = Field(
        0,
        description="How many near-best candidates of a grid are compared as models of their own: "
        "one count for every model, or a count per model.",
    )
    paper: bool = Field(
        False,
        description="Whether it is one of the paper's. Those get its grids, unscaled features, "
        "and classes written as 0 and 1 in `test_predictions.csv`.",
    )
    grid: str = Field("default", description="Which of each model's `grids` to use.")
    no_race: Names = Field([], description="Models of which every candidate gets every fold.")
    rows: PositiveInt | None = Field(None, description="About how many rows, for scheduling.")
    cost_factor: float = Field(
        1, gt=0, description="By how much its grids multiply the models' `cost`, for scheduling."
    )
    cases: int = Field(
        0, ge=0, description="How many contested rows the report explains. With 0, it shows no row."
    )
    locked: Names = Field([], description="Features that counterfactuals may not change.")
    directions_of: str | None = Field(
        None, description="A model whose `up` and `down` say which way counterfactuals may move."
    )
    title: str = Field("", description="Its name in reports.")
    about: str = Field("", description="What the rows and the classes are.")
    credit: str = Field("", description="Whose data it is.")

    @model_validator(mode="after")
    def _validate_decision(self) -> Self:
        if self.threshold is not None and self.selection_rate is not None:
            raise ValueError("`threshold` and `selection_rate` are both set; set one")
        keys = ("threshold", "selection_rate") if self.task == "regression" else ("tolerance",)
        for key in keys:
            if getattr(self, key) is not None:
                raise ValueError(f"`{key}` does not apply to task {self.task!r}")
        return self

    def get_threshold(self, model: str) -> float | None:
        """Return the threshold that applies to a model, if any."""
        return self.threshold.get(model) if isinstance(self.threshold, dict) else self.threshold

    def get_near_best_count(self, model: str) -> int:
        """Return how many near-best candidates of a model are compared."""
        return self.near_best.get(model, 0) if isinstance(self.near_best, dict) else self.near_best


class Claim(Settings):
    """What the paper reads from a figure, and how a run checks it."""

    text: str = Field(description="The paper's reading, in a sentence.")
    check: str = Field(description="A function of `modeltradeoff.experiment.claims`.")
    options: Params = Field({}, description="The function's other arguments.")


class FigureEntry(Settings):
    """A figure has a panel for each of its views on each of its datasets."""

    caption: str = Field(description="What it shows.")
    view: Names = Field(description="A view of `Comparison`, or one of the workflow's own.")
    dataset: Names = Field([], description="The datasets.")
    models: Names = Field([], description="The models to show, if not all.")
    pair: list[str] = Field([], max_length=2, description="For the views of two models.")
    otherwise: list[str] = Field(
        [],
        max_length=2,
        description="A pair to add if a meta-model finds nothing for `pair`, or if its joint "
        "label has under 20 test rows.",
    )
    best: PositiveInt | None = Field(None, description="Keep the best so many by cross-validation.")
    options: Params = Field({}, description="The view's other arguments.")
    columns: PositiveInt = Field(1, description="Panels side by side.")
    chapter: str = Field("Other figures", description="Where the report puts it.")
    claim: Claim | None = Field(None, description="The reading that the report checks under it.")

    @property
    def panels(self) -> list[tuple[str, str]]:
        """The view and the dataset of each panel."""
        return list(product(self.view, self.dataset or [""]))

    @property
    def named_models(self) -> list[str]:
        """The models that it names. If there are none, it shows all of a dataset's."""
        return list(dict.fromkeys(self.models + self.pair + self.otherwise))
