"""The pages and files that the application renders, without a browser."""

import re
import shutil
from html import unescape
from io import StringIO

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

from modeltradeoff import Comparison
from modeltradeoff.analysis.cohorts import CohortSpec, sample_indices
from modeltradeoff.analysis.subgroups import findings, segments
from modeltradeoff.analysis.tradeoff import Tradeoff
from modeltradeoff.data.comparison_data import ComparisonData
from modeltradeoff.errors import InputError
from modeltradeoff.explorer import tables
from modeltradeoff.explorer.address import STEPS, Address
from modeltradeoff.explorer.app import create_app
from modeltradeoff.explorer.catalog import Catalog
from modeltradeoff.explorer.page import Page
from modeltradeoff.explorer.steps.cohorts import MAX_ARROW_ROWS, find_cohort_changes
from modeltradeoff.explorer.workspace import Workspace
from modeltradeoff.report.recommendation import describe_recommendation

LOANS = {"dataset": "loans", "a": "Linear", "b": "Tree"}


def read_page(client, step, **parameters):
    """Return the text of a page after all of its searches."""
    while True:
        response = client.get(f"/{step}", query_string=parameters, headers={"X-Search": "1"})
        assert response.status_code == 200
        if "data-pending" not in response.text:
            text = re.sub("<[^>]*>", " ", re.sub("</?(wbr|b)>", "", response.text))
            return " ".join(unescape(text).split())


def read_export(client, **parameters):
    response = client.get("/rows.csv", query_string={"export": "cohort1", **parameters})
    return pd.read_csv(StringIO(response.text))


def open_directory(directory, **options):
    app = create_app(Catalog(directory, **options))
    app.testing = True
    return app.test_client()


def test_stored_results_are_shown_without_a_search(results, monkeypatch):
    monkeypatch.delattr(findings, "find_rules")
    monkeypatch.delattr(segments, "find_segments")
    client = open_directory(results / "tickets")
    tradeoff = Comparison.load(results / "tickets").tradeoff
    assert describe_recommendation(tradeoff).headline in read_page(client, "models")
    assert str(tradeoff.findings["rule"].iloc[0]) in read_page(client, "pair", margin=0.3)


def test_rule_counts_and_percentage_are_of_the_same_rows(client, results, tickets):
    finding = Comparison.load(results / "tickets").tradeoff.findings.iloc[0]
    covered = tickets[finding["rule"].covers(tickets)]
    differs = covered[finding["a"]] != covered[finding["b"]]
    pair = {"a": finding["a"], "b": finding["b"]}
    actual = read_page(client, "pair", dataset="tickets", rule=f"rule:{finding['rule']}", **pair)
    assert finding["rows"] < len(covered)
    assert f"on {differs.sum()} of these {len(covered)} rows ({differs.mean():.0%})" in actual
    assert f"covers {len(covered)} rows, and they differ on {differs.sum()} of them" in actual


def test_pair_shows_each_groups_rates(client, applicants, classifiers):
    renters = applicants[applicants["housing"] == "rent"]
    a, b = (classifiers[model].predict(renters).mean() for model in ("Linear", "Tree"))
    actual = re.search(
        r"housing = rent (\d+) ([\d.]+)% ([\d.]+)%", read_page(client, "pair", **LOANS)
    )
    assert list(map(float, actual.groups())) == pytest.approx(
        [len(renters), 100 * a, 100 * b], abs=0.5
    )


@pytest.mark.parametrize(
    ("key", "low", "high", "query"),
    [
        ("joint:1:0", "", "", "linear >= 0.5 > tree"),
        ("cell:b:1:0", "", "", "y == 1 and tree < 0.5"),
        ("score:a", "0.2", "0.4", "0.2 <= linear <= 0.4"),
        ("range:income", "150000", "", "income >= 150000"),
        ("range:applied", "2024-02-01", "2024-02-10", "'2024-02-01' <= applied <= '2024-02-10'"),
        ("level:housing:rent", "", "", "housing == 'rent'"),
    ],
)
def test_export_has_the_cohorts_rows(client, applicants, classifiers, loans, key, low, high, query):
    table = applicants.assign(
        y=np.tile(loans.Y[:750], 2),
        linear=classifiers["Linear"].predict_proba(applicants)[:, 1],
        tree=classifiers["Tree"].predict_proba(applicants)[:, 1],
    )
    expected = table.query(query).sort_values("age", ascending=False, kind="stable")
    cohort = {"cohort1": key, "cohort1.from": low, "cohort1.to": high}
    actual = read_export(client, **LOANS, **cohort, sort="age", descending=1)
    assert len(expected)
    assert actual["row"].tolist() == expected.index.tolist()


def test_export_matches_the_result_files_and_disarms_formulas(client, results, monkeypatch):
    monkeypatch.setattr(tables, "CSV_BATCH_ROWS", 100)
    contested = pd.read_csv(results / "tickets/contested.csv")
    actual = read_export(client, dataset="tickets", cohort1="differ")
    assert actual["ticket_id"].tolist() == contested["ticket_id"].tolist()
    assert "'=1+1" in set(actual["channel"])


def test_export_of_an_unknown_cohort_is_refused(client):
    assert client.get("/rows.csv?dataset=loans&export=rule&rule=nothing").status_code == 400


def test_cohorts_show_medians_levels_and_missing_values(client, applicants):
    actual = read_page(client, "cohorts", **LOANS, cohort1="all", cohort2="level:housing:own")
    owners = applicants[applicants["housing"] == "own"]
    assert (
        f"age Median: {applicants.age.median():g} (left), {owners.age.median():g} (right)" in actual
    )
    assert "housing family own rent" in actual
    assert re.search(r"debt Median: [^%]* missing [^%]* 5% ", actual)


def test_cohort_arrows_keep_the_datasets_locks_and_directions(catalog):
    page = Page(catalog.get_workspace("loans"), Address("cohorts", LOANS), may_search=True)
    changes = find_cohort_changes(page, CohortSpec("all"))
    labels = page.test["Linear"].labels[sample_indices(np.arange(1500), MAX_ARROW_ROWS)]
    debts = changes[changes["feature"] == "debt"]
    is_accepted = labels[debts["row"]] == 1
    assert "age" not in set(changes["feature"])
    assert 0 < is_accepted.sum() < len(debts)
    assert list(debts["new_float"] > debts["old_float"]) == list(is_accepted)


def test_threshold_metric_and_margin_give_the_librarys_ties(client, results):
    options = {"metric": "accuracy", "margin": 0.3}
    tradeoff = Comparison.load(results / "loans", threshold={"Tree": 0.9}, **options).tradeoff
    churn = tradeoff.get_churn().table.iloc[0]
    actual = read_page(client, "models", **LOANS, **options, **{"threshold.Tree": 0.9})
    assert f"{tradeoff.ties.table.loc['Tree', 'accuracy']:.1%} (" in actual
    assert re.findall(r"\) (best|tied|undecided|worse)", actual) == list(tradeoff.ties.table.status)
    assert f"({churn['flips']:,} of 1,500)" in actual
    assert churn["flips"] > 0


@pytest.mark.parametrize(
    ("step", "parameters", "message"),
    [
        ("models", {"margin": "wide"}, "margin must be a number; got 'wide'"),
        ("models", {"margin": "7"}, "margin must be in [0, 1)"),
        ("models", {"metric": "mse"}, "metric must suit classification"),
        ("models", {"threshold.Tree": "7"}, "threshold must be in [0, 1]"),
        ("models", {"threshold.Bush": "0.5"}, "unknown model 'Bush'"),
        ("pair", {"a": "Tree"}, "the two models must be different"),
        ("pair", {"b": "Bush"}, "unknown model 'Bush'"),
        ("pair", {"rule": "rule:age > 500"}, "is no cohort of Linear and Tree"),
        ("cohorts", {"cohort1": "score:a", "cohort1.from": "1", "cohort1.to": "0"}, "at most to"),
        ("cohorts", {"cohort1": "range:applied", "cohort1.to": "soon"}, "must be a date"),
        ("person", {"row": "7"}, "row must be the id of a test row"),
        ("person", {"occurrence": "2", "row": "1000"}, "occurrence must be from 1 to 1"),
        ("person", {"edit.height": "2"}, "unknown feature 'height'"),
    ],
)
def test_invalid_parameter_is_named_on_the_page(client, step, parameters, message):
    assert message in read_page(client, step, **LOANS | parameters)


def test_unknown_dataset_lists_the_others(client):
    response = client.get("/models?dataset=../loans")
    assert response.status_code == 400
    assert "dataset=unlabeled" in response.text


class FileCreator:
    """Unpickling one creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_unsigned_models_are_loaded_only_if_trusted(results, classifiers, tmp_path):
    directory = shutil.copytree(results / "loans", tmp_path / "loans")
    path = directory / "models/Tree/pipeline.joblib"
    joblib.dump(FileCreator(tmp_path / "ran"), path)
    pages = [read_page(open_directory(directory), step, **LOANS) for step in STEPS]
    assert not (tmp_path / "ran").exists()
    assert "--trust-models" in pages[-1]

    joblib.dump(classifiers["Tree"], path)
    trusted = read_page(open_directory(directory, trust_models=True), "person", **LOANS)
    assert "--trust-models" not in trusted


@pytest.mark.parametrize("column_count", [0, 1, 40])
def test_every_step_opens_with_any_number_of_features(tmp_path, column_count):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(60, column_count))).add_prefix("x")
    y = rng.integers(0, 2, 60)
    Comparison(X, {"A": y, "B": y}, y).save(tmp_path)
    client = open_directory(tmp_path)
    pages = {step: read_page(client, step) for step in STEPS}
    assert "on 0 of 60 rows" in pages["pair"]
    assert pages["cohorts"].count("Median:") == min(column_count, 30)


def test_margin_is_disabled_while_the_metric_is_a_stored_function(tmp_path, loans):
    table = loans[:100]
    Comparison(table[["age"]], table[["A", "B"]], table.Y, metric=accuracy_score).save(tmp_path)
    client = open_directory(tmp_path)
    pattern = re.compile('<input id="margin"[^>]* disabled')
    assert pattern.search(client.get("/models").text)
    assert not pattern.search(client.get("/models?metric=f1").text)


def test_workspace_with_one_model_raises(make_predictions):
    tradeoff = Tradeoff(ComparisonData(test=make_predictions({"A": [0, 1]})))
    with pytest.raises(InputError, match="at least 2 models"):
        Workspace("single", tradeoff)
