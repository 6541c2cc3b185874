"""Checks of the user's settings that need the library, so that a mistake stops the run at once.

Their imports take seconds, so each runs only if the user has settings of its kind.
"""

from collections.abc import Mapping
from typing import Any

from modeltradeoff.config.study import StudyConfig
from modeltradeoff.errors import prefix_errors


def validate_overrides(config: StudyConfig, overrides: Mapping[str, Any]) -> None:
    """Raise `InputError` if `overrides` name an unknown parameter, metric, view or check."""
    for model in overrides.get("model_definitions", {}):
        from modeltradeoff.tuning.estimators import get_default_params

        with prefix_errors(f"model {model}"):
            for dataset in config.datasets:
                get_default_params(config.get_search("results", dataset, model), config.seed)
    for dataset, settings in overrides.get("dataset_definitions", {}).items():
        entry = config.dataset_definitions[dataset]
        if "metric" in settings and isinstance(entry.metric, str) and entry.metric != "auto":
            from modeltradeoff.metrics.registry import get_metric

            with prefix_errors(f"dataset {dataset}"):
                get_metric(entry.metric, None if entry.task == "regression" else 2)
    for figure in overrides.get("figures", {}):
        from modeltradeoff.experiment.figures import validate_figure

        with prefix_errors(f"figure {figure}"):
            validate_figure(config.figures[figure])
