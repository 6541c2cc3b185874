"""The entries of `paper.yaml`: the published results, and why ours differ."""

from pydantic import Field

from modeltradeoff.config.entries import RawFile
from modeltradeoff.config.models import Settings


class AuthorsFile(RawFile):
    """The authors' published test predictions for one dataset."""

    name: str = Field(description="The file's name.")
    figures: list[str] = Field([], description="The figures to draw again from its predictions.")


class Cause(Settings):
    """What is known of a difference. It holds only while our result is `value`."""

    value: float | list[float] = Field(description="Our result when this was established.")
    text: str = Field(description="The cause, or what was ruled out.")
    established: bool = Field(True, description="False if `text` only says what was ruled out.")


class PaperResults(Settings):
    """The numbers that the scorecard compares."""

    seed: int = Field(40, description="The seed of the split that the authors' files are for.")
    accuracy: dict[str, dict[str, float]] = Field({}, description="By dataset and model.")
    cv_mse: dict[str, dict[str, float]] = Field({}, description="By dataset and model.")
    agreement: dict[str, dict[str, float]] = Field(
        {}, description="By figure and by two model names with a space between them."
    )
    table1: dict[str, tuple[float, float]] = Field({}, description="Coordinates, by model.")
    confusion: dict[str, tuple[int, int, int, int]] = Field(
        {}, description="By figure: true negatives, false positives and negatives, true positives."
    )
    authors: dict[str, AuthorsFile] = Field({}, description="Published predictions, by dataset.")
    causes: dict[str, Cause] = Field({}, description="By the `result` of a row of the scorecard.")
