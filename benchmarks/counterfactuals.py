"""Counterfactuals against dice-ml. Run: python benchmarks/counterfactuals.py PEER_PYTHON [ROWS]

PEER_PYTHON is the Python of an environment with dice-ml and this one's version of scikit-learn.
Both sides' answers are measured by the same code, against the same fitted model.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import pandas as pd
from common import load_dataset, measure_cpu_seconds, print_table
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from modeltradeoff import Counterfactuals


def fit_pipeline(model, X, y):
    text_columns = [name for name in X if X[name].dtype.kind == "O"]
    transformer = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), text_columns),
        (StandardScaler(), [name for name in X if name not in text_columns]),
    )
    return make_pipeline(transformer, model).fit(X, y)


def find_counterfactuals(pipeline, X, rows):
    return Counterfactuals(pipeline, X).find(rows, 4)


def run_peer(peer_python, pipeline, X, y, rows):
    """Return, by method, the peer's CPU seconds and counterfactuals."""
    with TemporaryDirectory() as directory:
        path = Path(directory, "problem.joblib")
        joblib.dump((pipeline, X.assign(Y=y).to_dict("list"), rows.to_dict("list")), path)
        subprocess.run([peer_python, Path(__file__).with_name("dice_peer.py"), path], check=True)
        return {
            method: (seconds, pd.DataFrame(values, index, X.columns).astype(X.dtypes))
            for method, (seconds, index, values) in joblib.load(path).items()
        }


def main(peer_python, row_count=100):
    records = []
    for name in ("adult", "fico"):
        dataset = load_dataset(name)
        X = dataset.train.features[dataset.schema.names]
        y = dataset.train.target
        rows = dataset.test.features[dataset.schema.names][: int(row_count)].reset_index(drop=True)
        for model in (LogisticRegression(), RandomForestClassifier(max_depth=10, random_state=0)):
            pipeline = fit_pipeline(model, X, y)
            runs = {"modeltradeoff": measure_cpu_seconds(find_counterfactuals, pipeline, X, rows)}
            runs |= run_peer(peer_python, pipeline, X, y, rows)
            explainer = Counterfactuals(pipeline, X)
            for method, (seconds, counterfactuals) in runs.items():
                record = {"case": f"{name} {type(model).__name__}", "method": method}
                record |= {"seconds": seconds, "ratio": seconds / runs["modeltradeoff"][0]}
                records.append(record | explainer.measures(rows, counterfactuals).to_dict())
    print_table(records)


if __name__ == "__main__":
    main(*sys.argv[1:])
