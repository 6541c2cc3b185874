"""Find the column of true labels by its name, and refuse where it would be a guess."""

import re
from collections.abc import Sequence

import pandas as pd

from modeltradeoff.io.labels import MAX_CLASSES, is_probability
from modeltradeoff.io.roles.column_names import is_label_name, is_model_name, is_output_name
from modeltradeoff.io.roles.column_profiles import Target, to_numbers
from modeltradeoff.io.roles.file_options import FileOptions
from modeltradeoff.io.roles.named_roles import make_too_few_models_error
from modeltradeoff.io.suggestions import AmbiguousInputError

# These are also names of features, such as a passenger's `class`.
_WEAK_LABEL_NAME = re.compile(r"(?i)class|outcome|actuals?|observed|response|gold|true|gt")
# Lower than between models, which agree more with each other than with the label.
_MIN_CORRELATION = 0.3


def find_label_column(sample: pd.DataFrame, candidates: Sequence[str]) -> str | None:
    """Return the only candidate with a conventional name for the label, or None."""
    names = [name for name in candidates if is_label_name(name)]
    # Beside `x`, a continuous `y` may be a coordinate.
    if "x" in sample and "y" in names and sample["y"].nunique() > MAX_CLASSES:
        names.remove("y")
    if len(names) > 1:
        raise AmbiguousInputError(
            f"the columns {', '.join(map(repr, names))} all have a label's name",
            {"label": names[-1]},
        )
    return names[0] if names else None


def infer_unlabelled_target(
    sample: pd.DataFrame, known_models: Sequence[str], declared: Sequence[str], options: FileOptions
) -> Target:
    """Describe the predictions of a table without a label, unless a column looks like one."""
    names = list(sample)
    usable = [
        name
        for name in declared or names
        if sample[name].nunique() <= MAX_CLASSES or to_numbers(sample[name]) is not None
    ]
    conventional = list(filter(is_output_name, usable)) or list(filter(is_model_name, usable))
    models = list(known_models) or (conventional if len(conventional) >= 2 else usable[-2:])
    if not models:
        raise make_too_few_models_error([])
    target = Target.from_column(sample[models[0]], False, options.is_regression)
    indices = sorted(map(names.index, models))
    edges = [*names[: indices[0]][-1:], *names[indices[-1] + 1 :][:1], names[0], names[-1]]
    for name in [] if options.features else [*filter(_WEAK_LABEL_NAME.fullmatch, names), *edges]:
        column = sample[name]
        if name in models or is_model_name(name) or (target.encoding and is_probability(column)):
            continue
        fits = target.is_compatible(column) or (target.is_binary and column.nunique() == 2)
        if fits and target.compute_correlation(column, sample[models]) >= _MIN_CORRELATION:
            raise AmbiguousInputError(
                f"no column has a label's name, but {name!r} looks like the predictions, so it is "
                "the label, another model (name it in models or exclude) or a feature (name the "
                "features)",
                {"label": name},
            )
    return target
