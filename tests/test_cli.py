import hashlib
import json
import os
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from modeltradeoff import Comparison
from modeltradeoff.cli import main


@pytest.fixture
def run_command(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run_on_table(command, table, *options):
        table.to_csv("input.csv", index=False)
        return main([command, "input.csv", *options]), capsys.readouterr()

    return run_on_table


def read_page(tmp_path):
    return BeautifulSoup((tmp_path / "comparison/report.html").read_text("utf-8"), "html.parser")


def test_compare_keeps_users_text_as_text(run_command, loans, tmp_path):
    names = {"age": "<b>age", "A": "$x^$", "B": "=1+1"}
    table = loans.rename(columns=names).replace({"rent": "<script>"})
    options = ["--models", "$x^$,=1+1", "--groups", "housing", "--title", "<i>Loans</i>"]
    status, output = run_command("compare", table, *options)
    page = read_page(tmp_path)
    assert status == 0
    assert "left out (another model" in output.out
    assert "group (as asked): housing" in output.out
    assert page.h1.get_text() == "<i>Loans</i>"
    assert "<b>age ≤" in page.get_text()
    assert "housing = <script>" in page.get_text()
    assert not page.select("script, b, i")
    agreement = (tmp_path / "comparison/agreement.csv").read_text("utf-8")
    assert agreement.startswith("model,Y,$x^$,'=1+1\n")


def test_compare_records_provenance_and_names_row_files(run_command, loans, tmp_path):
    status, output = run_command("compare", loans[["Y", "A", "B"]][:200], "--models", "A,B")
    actual = read_page(tmp_path).get_text()
    assert (status, output.err) == (0, "")
    assert hashlib.sha256((tmp_path / "input.csv").read_bytes()).hexdigest() in actual
    assert "modeltradeoff compare input.csv --models A,B" in actual
    assert "hold individual rows: contested.csv, study/" in " ".join(output.out.split())
    assert max(map(len, output.out.splitlines())) <= 80
    assert Comparison.load(tmp_path / "comparison").models == ["A", "B"]


def test_compare_joins_two_files_on_id(run_command, loans, tmp_path):
    table = loans[:500].assign(id=range(500))
    table[["id", "A", "B"]].sample(frac=1, random_state=0).to_parquet("other.parquet")
    options = ["--predictions", "other.parquet", "--id", "id", "--rivals", "0"]
    assert run_command("compare", table[["id", "Y"]], *options)[0] == 0
    scores = pd.read_csv(tmp_path / "comparison/scores.csv", index_col=0)
    assert scores.loc["A", "accuracy"] == pytest.approx((table["A"] == table["Y"]).mean())
    status, output = run_command("compare", table[["id", "age"]][1:], *options)
    assert status == 2
    assert "other.parquet" in output.err


INPUT_KINDS = {
    "identical": (lambda t: t.assign(B=t.A), "every test row the same answer"),
    "unlabelled": (lambda t: t.drop(columns="Y"), "Without true labels"),
    "three_classes": (
        lambda t: t.assign(**{m: np.where(t.age > 60, "old", t[m].astype(str)) for m in "YAB"}),
        "wrong class",
    ),
    "regression": (
        lambda t: t.assign(Y=t.age + t.debt, A=t.age + 0.5, B=t.age + 9.5 * (t.debt > 1)),
        "too high",
    ),
    "no_features": (lambda t: t[["Y", "A", "B"]], "The input has no features"),
    "six_rows": (lambda t: t[:6].assign(B=1 - t.A), "6 test rows"),
    "one_class": (lambda t: t.assign(Y=1), "No model is shown to beat a constant"),
    "constant_best": (
        lambda t: t.assign(Y=(t.index % 50 == 0).astype(int), A=0),
        "No model is shown to beat a constant",
    ),
    "chinese_names": (lambda t: t.rename(columns={"age": "年龄", "B": "森林"}), "A and 森林"),
}


@pytest.mark.parametrize("kind", INPUT_KINDS)
def test_compare_reports_on_every_kind_of_input(run_command, loans, tmp_path, kind):
    change_table, expected = INPUT_KINDS[kind]
    table = loans[:400].drop(columns="C").assign(day=pd.date_range("2020", periods=400))
    table.loc[::9, ["income", "housing"]] = None
    table = change_table(table)
    options = ["--models", "A,B" if "B" in table else "A,森林"]
    if "housing" in table:
        options += ["--groups", "housing"]
    status, output = run_command("compare", table, *options)
    actual = read_page(tmp_path).get_text(" ")
    assert (status, output.err) == (0, "")
    assert expected in actual
    assert not {"nan", "nan%", "None", "inf"} & set(actual.replace("(", " ").split())


@pytest.mark.parametrize(
    ("change_table", "options", "expected"),
    [
        (lambda t: t, ["--label", "incme"], "unknown column 'incme'; did you mean 'income'?"),
        (lambda t: t, ["--models", "A"], "at least two models"),
        (lambda t: t.assign(B=t.B.where(t.index != 4)), ["--models", "A,B"], "row 5"),
        (lambda t: t.assign(B=t.B.map({0: "bad", 1: "good"})), ["--models", "A,B"], "'B'"),
        (
            lambda t: t.assign(debt=t.debt.astype(object).where(t.index > 0, "unknown")),
            ["--models", "A,B"],
            "'debt' holds numbers",
        ),
        (lambda t: t[:0], [], "no rows"),
        (lambda t: pd.DataFrame(np.ones((5, 5001), int)).add_prefix("x"), [], "5,001 columns"),
        (lambda t: t, ["--models", "A,B", "--metric", "acuracy"], "did you mean 'accuracy'?"),
        (lambda t: t, ["--models", "A,B", "--reference", "Z"], "unknown model 'Z'"),
    ],
)
def test_compare_bad_input_prints_one_line_and_writes_nothing(
    run_command, loans, tmp_path, change_table, options, expected
):
    status, output = run_command("compare", change_table(loans), *options)
    assert status == 2
    [line] = output.err.splitlines()
    assert expected in line
    assert not (tmp_path / "comparison").exists()


def test_compare_ambiguous_roles_prints_command_that_runs(run_command, loans):
    table = loans[["A", "Y", "B"]][:200].rename(columns={"Y": "repaid"})
    status, output = run_command("compare", table)
    assert status == 2
    program, *arguments = shlex.split(output.err.splitlines()[-1])
    assert program == "modeltradeoff"
    assert main(arguments) == 0


@pytest.mark.parametrize("name", ["scores.csv", "report.html"])
def test_compare_refuses_users_file_before_reading(tmp_path, capsys, name):
    (tmp_path / name).write_text("mine")
    assert main(["compare", str(tmp_path / "absent.csv"), "--out", str(tmp_path)]) == 2
    assert name in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_compare_again_removes_only_its_own_tables(run_command, loans, tmp_path):
    table = loans[["Y", "A", "B"]][:300]
    run_command("compare", table, "--models", "A,B")
    (tmp_path / "comparison/switch_mine.csv").touch()
    [stale_path] = (tmp_path / "comparison").glob("switch_1_?.csv")
    renamed = table.rename(columns={"A": "first", "B": "second"})
    assert run_command("compare", renamed, "--models", "first,second")[0] == 0
    assert not stale_path.exists()
    assert (tmp_path / "comparison/switch_mine.csv").exists()


def test_compare_process_avoids_slow_imports_and_survives_legacy_encoding(loans, tmp_path):
    loans[:1500].to_csv(tmp_path / "input.csv", index=False)
    code = (
        "import sys; from modeltradeoff.cli import main; status = main(); "
        "print({'sklearn', 'seaborn', 'matplotlib.pyplot', 'scipy.stats'} & set(sys.modules)); "
        "sys.exit(status)"
    )
    arguments = ["compare", "input.csv", "--models", "A,B", "--reference", "B", "--margin", "0.3"]
    result = subprocess.run(
        [sys.executable, "-c", code, *arguments],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert "\\u" in result.stdout
    assert result.stdout.splitlines()[-1] == "set()"


@pytest.mark.parametrize(
    ("candidate", "row_count", "expected_status", "expected_verdict"),
    [("C", 3000, 0, "pass"), ("B", 3000, 1, "fail"), ("C", 60, 3, "undecided")],
)
def test_check_exit_status_matches_json(
    run_command, loans, tmp_path, candidate, row_count, expected_status, expected_verdict
):
    table = loans[:row_count]
    options = ["--reference", "A", "--candidate", candidate, "--json", "check.json"]
    status, output = run_command("check", table, *options)
    actual = json.loads((tmp_path / "check.json").read_text("utf-8"), parse_constant=pytest.fail)
    assert (status, actual["status"]) == (expected_status, expected_verdict)
    assert actual["candidate_value"] == pytest.approx((table[candidate] == table.Y).mean())
    assert f"{expected_verdict.upper()}: {candidate} in place of A" in output.out
    assert all(reason in " ".join(output.out.split()) for reason in actual["reasons"])


def test_check_limit_fails_candidate_that_otherwise_passes(run_command, loans):
    options = ["--reference", "A", "--candidate", "C", "--max-flip-rate", "0.0001"]
    status, output = run_command("check", loans, *options)
    assert status == 1
    assert "shown to miss the limit of 0.010%" in " ".join(output.out.split())


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--candidate", "A"], "must differ"),
        (["--candidate", "Z"], "'Z'"),
        (["--candidate", "B", "--max-flip-rate", "2"], "max_flip_rate"),
        (["--candidate", "B", "--json", "input.csv"], "is an input"),
        (["--candidate", "B", "--exclude", "Y"], "label"),
    ],
)
def test_check_bad_input_exits_with_status_2(run_command, loans, tmp_path, options, expected):
    status, output = run_command("check", loans[:200], "--reference", "A", *options)
    assert status == 2
    assert expected in output.err
    assert len(pd.read_csv(tmp_path / "input.csv")) == 200


def test_check_internal_error_is_no_failed_check(run_command, loans, monkeypatch):
    monkeypatch.setattr("modeltradeoff.report.check.describe_check", None)
    assert run_command("check", loans[:200], "--reference", "A", "--candidate", "B")[0] == 70


def test_explore_unfinished_directory_names_command(tmp_path, capsys):
    assert main(["explore", str(tmp_path)]) == 2
    assert f"{tmp_path}/report.html" in capsys.readouterr().err
