"""Fit the tree discretizer to each fold's training rows, and to all training rows."""

import pandas as pd
from job import start_job

from modeltradeoff.io.dataset_store import load_dataset
from modeltradeoff.io.formats import write_table
from modeltradeoff.io.signing import dump_signed
from modeltradeoff.learners.discretizer import TreeDiscretizer
from modeltradeoff.tuning.folds import fit_transformers

start_job(snakemake)
dataset = load_dataset(snakemake.input.data)
discretizer = TreeDiscretizer(dataset.schema, regression=dataset.is_regression)
transformers = fit_transformers(discretizer, dataset, snakemake.params.seed)
dump_signed(transformers, snakemake.output.discretizers)
rows = [(condition.feature.name, str(condition)) for condition in transformers.final.conditions_]
write_table(pd.DataFrame(rows, columns=["feature", "condition"]), snakemake.output.conditions)
