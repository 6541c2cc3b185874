"""dice-ml's side of `counterfactuals.py`. It runs in its own environment.

A row on which it is still searching after 3 seconds counts as 3 seconds, and is left unanswered.
"""

import contextlib
import io
import signal
import sys
import time
import warnings

import dice_ml
import joblib
import pandas as pd
from raiutils.exceptions import UserConfigValidationException
from threadpoolctl import threadpool_limits


def raise_timeout(*_):
    raise TimeoutError


warnings.simplefilter("ignore")
threadpool_limits(1)
signal.signal(signal.SIGPROF, raise_timeout)
pipeline, train, rows = joblib.load(sys.argv[1])
train, rows = pd.DataFrame(train), pd.DataFrame(rows)
data = dice_ml.Data(
    dataframe=train, continuous_features=list(rows.select_dtypes("number")), outcome_name="Y"
)
results = {}
for method in ("random", "genetic"):
    start, index, values = time.process_time(), [], []
    explainer = dice_ml.Dice(data, dice_ml.Model(model=pipeline, backend="sklearn"), method=method)
    for row in rows.index:
        signal.setitimer(signal.ITIMER_PROF, 3)
        with (
            contextlib.suppress(UserConfigValidationException, TimeoutError),
            contextlib.redirect_stderr(io.StringIO()),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            explanation = explainer.generate_counterfactuals(rows.loc[[row]], 4).cf_examples_list[0]
            counterfactuals = (
                explanation.final_cfs_df
                if explanation.final_cfs_df_sparse is None
                else explanation.final_cfs_df_sparse
            )
            index += [row] * len(counterfactuals)
            values += counterfactuals[rows.columns].to_numpy().tolist()
        signal.setitimer(signal.ITIMER_PROF, 0)
    results[method] = time.process_time() - start, index, values
joblib.dump(results, sys.argv[1])
