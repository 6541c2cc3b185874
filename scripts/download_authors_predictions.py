"""Get the authors' predictions for one dataset. The study runs without them."""

import logging
from pathlib import Path

from job import start_job

from modeltradeoff.errors import InputError
from modeltradeoff.experiment.download import AUTHORS_VARIABLE, fetch_file

start_job(snakemake)
file = snakemake.params.file
target = Path(snakemake.output[0], file["name"])
try:
    fetch_file(target, file["sha256"], file["sources"], variable=AUTHORS_VARIABLE, timeout=10)
except InputError as error:
    logging.warning("The scorecard will lack the authors' predictions: %s", error)
