import numpy as np
import pandas as pd
import pytest

from modeltradeoff.config.paper import PaperResults
from modeltradeoff.experiment.scorecard import build_scorecard, collect_results
from modeltradeoff.io.formats import write_json

TABLE1 = {"Y": (-3.0, 1.0), "A": (1.0, 2.0), "B": (2.0, -3.0)}


@pytest.fixture
def run_directory(tmp_path):
    for name in ("figures", "toy/authors"):
        (tmp_path / name).mkdir(parents=True)
    scores = {"model": ["A", "B"], "metric": "accuracy", "cv_mean": 0.5, "test_score": [0.8, 0.7]}
    pd.DataFrame(scores).to_csv(tmp_path / "toy/scores.csv", index=False)
    (tmp_path / "toy/authors/agreement.csv").write_text("model,agreement\nA,0.97\n")
    points = pd.DataFrame(TABLE1, ["DR1", "DR2"]).T
    (points * [-1, 1]).iloc[::-1].to_csv(tmp_path / "toy/authors/table1.csv")
    (points * [1, 2]).to_csv(tmp_path / "figures/table1.csv")
    write_json({}, tmp_path / "toy/authors/table1.json")
    write_json({"confusion": [900, 5, 45, 50]}, tmp_path / "figures/fig05.json")
    write_json({"confusion": [270, 3, 3, 27]}, tmp_path / "toy/authors/fig05.json")
    return tmp_path


def get_scorecard(run_directory, causes=None):
    paper = PaperResults(
        accuracy={"toy": {"A": 0.81, "B": 0.75, "Absent": 0.9}, "other": {"A": 0.5}},
        table1=TABLE1,
        confusion={"fig05": (890, 10, 10, 90), "fig06": (1, 1, 1, 1)},
        causes=causes or {},
    )
    results = collect_results(paper, run_directory, ["toy"], ["table1", "fig05"])
    return build_scorecard(results, paper).set_axis([result.name for result in results])


def test_scorecard_has_one_row_per_result_that_the_run_has(run_directory):
    actual = get_scorecard(run_directory)
    assert actual["status"].to_dict() == {
        "authors_table1": "close",
        "authors_f1 fig05": "close",
        "accuracy toy A": "close",
        "accuracy toy B": "unexplained",
        "table1": "unexplained",
        "confusion fig05": "unexplained",
    }
    assert actual["difference"].tolist() == ["+0.00", "+0.00", "-0.010", "-0.050", "-3.00", "-40"]
    np.testing.assert_array_equal(actual["same predictions"][2:4], [0.97, np.nan])


@pytest.mark.parametrize(
    ("name", "cause", "expected"),
    [
        ("accuracy toy B", {"value": 0.7}, "explained"),
        ("accuracy toy B", {"value": 0.7001}, "outdated"),
        ("accuracy toy B", {"value": 0.7, "established": False}, "unexplained"),
        ("accuracy toy A", {"value": 0.3}, "close"),
        ("confusion fig05", {"value": [900, 5, 45, 50]}, "explained"),
        ("confusion fig05", {"value": [901, 4, 45, 50]}, "outdated"),
    ],
)
def test_cause_holds_only_for_its_value(run_directory, name, cause, expected):
    actual = get_scorecard(run_directory, {name: {"text": "The seed.", **cause}}).loc[name]
    assert actual["status"] == expected
    assert ("The seed." in actual["cause"]) == (expected != "close")


def test_wildcard_cause_explains_nothing(run_directory):
    actual = get_scorecard(run_directory, {"accuracy *": {"value": 0.7, "text": "Anything."}})
    assert actual.loc["accuracy toy B", "status"] == "unexplained"


def test_scorecard_skips_scores_by_another_metric(run_directory):
    path = run_directory / "toy/scores.csv"
    path.write_text(path.read_text().replace("accuracy", "roc_auc"))
    assert "accuracy" not in set(get_scorecard(run_directory)["kind"])
