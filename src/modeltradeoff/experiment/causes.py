"""Lists the scorecard's open differences, with evidence, as entries for `causes` in paper.yaml.

Run `python -m modeltradeoff.experiment.causes [--seeds N]` beside a finished `results/`.
"""

import argparse
from pathlib import Path

import numpy as np
import yaml

from modeltradeoff.config.study import StudyConfig
from modeltradeoff.experiment.runner import get_workflow_directory
from modeltradeoff.experiment.scorecard import KINDS, Result, collect_results
from modeltradeoff.io.dataset_store import load_dataset
from modeltradeoff.io.formats import read_json

_RUN_DIRECTORY = Path("results")


def list_open_causes(config: StudyConfig, seed_count: int = 0) -> dict[str, dict[str, object]]:
    """Return an entry for each difference that has no cause for its present value.

    With `seed_count`, each such classifier is refitted with that many other seeds.
    """
    datasets = [path.parent.name for path in _RUN_DIRECTORY.glob("*/scores.csv")]
    figures = [path.stem for path in _RUN_DIRECTORY.glob("figures/*.json")]
    entries: dict[str, dict[str, object]] = {}
    for result in collect_results(config.paper, _RUN_DIRECTORY, sorted(datasets), sorted(figures)):
        cause = config.paper.causes.get(result.name)
        status = result.get_status(cause)
        if status == "outdated" or (status == "unexplained" and cause is None):
            values = result.pinned_value
            entries[result.name] = {
                "value": values if len(values) > 1 else values[0],
                "text": _describe_evidence(config, result, seed_count),
                "established": _has_other_target_rows(result),
            }
    return entries


def _has_other_target_rows(result: Result) -> bool:
    """Return whether a confusion matrix's row sums differ, which no meta-model can change."""
    difference = result.actual[2:].sum() - result.expected[2:].sum()
    return result.kind == "confusion" and bool(abs(difference) > KINDS["confusion"].tolerance)


def _describe_evidence(config: StudyConfig, result: Result, seed_count: int) -> str:
    if result.kind == "confusion":
        return (
            f"Our two models differ in this way on {result.actual[2:].sum():,} test rows, and the "
            f"authors' did on {result.expected[2:].sum():,}."
        )
    text = f"Ours differs from the paper's by {result.difference:+.3g}."
    if result.kind == "accuracy" and seed_count:
        accuracies = _refit_with_seeds(config, *result.subject.split(), seed_count=seed_count)
        text += f" {seed_count} other seeds give {min(accuracies):.3f} to {max(accuracies):.3f}."
    return text


def _refit_with_seeds(
    config: StudyConfig, dataset_name: str, model: str, *, seed_count: int
) -> list[float]:
    """Return the test accuracy of the chosen parameters under each of the first seeds."""
    from modeltradeoff.tuning.tune import tune

    directory = _RUN_DIRECTORY / dataset_name
    dataset = load_dataset(directory / "data")
    chosen = read_json(directory / "models" / model / "summary.json")["chosen"]
    search = config.get_search(str(_RUN_DIRECTORY), dataset_name, model)
    search = search.model_copy(update={"params": search.params | chosen, "grid": {}})
    accuracies = []
    for seed in range(seed_count):
        pipeline = tune(search, dataset, seed, out_of_fold=False).pipeline
        is_right = pipeline.predict(dataset.test.features) == dataset.test.target
        accuracies.append(float(np.mean(is_right)))
    return accuracies


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=0, help="how many other seeds to refit with")
    study_config = StudyConfig.load(get_workflow_directory() / "config")
    open_causes = list_open_causes(study_config, parser.parse_args().seeds)
    print(yaml.safe_dump({"causes": open_causes}, sort_keys=False, default_flow_style=None))
