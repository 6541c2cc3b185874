import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

import modeltradeoff
from modeltradeoff import Comparison
from modeltradeoff.io.signing import is_signed

pytestmark = pytest.mark.xdist_group("workflow")
ROOT = Path(__file__).parents[2]
SCORES = "results/loans/scores.csv"
TUNING_JOBS = {"tune/loans/DTC", "tune/loans/Boost"}


def test_users_dataset_ends_in_its_own_report(first_run):
    path = first_run.results / "loans/report.html"
    assert f"Report: {path}" in first_run.output
    assert not (first_run.results / "report.html").exists()
    page = path.read_text("utf-8")
    assert "Boosted stumps" in page
    assert "group (as asked)" in page
    assert "import " not in page
    assert (first_run.results / "figures/mine.png").is_file()
    assert "Nothing to be done" in first_run.run_workflow()


def test_tables_agree_with_the_pipeline(first_run):
    table = pd.read_csv(first_run.results / "loans/test_predictions.csv")
    assert list(table) == ["age", "income", "debt", "housing", "Y", "DTC", "Boost"]
    pipeline = joblib.load(first_run.results / "loans/models/Boost/pipeline.joblib")
    np.testing.assert_array_equal(pipeline.predict(table.iloc[:, :4]), table["Boost"] == "yes")


def test_only_fitted_models_are_pickled_and_they_are_signed(first_run):
    paths = list(first_run.results.rglob("*.joblib"))
    assert [path.name for path in paths] == ["pipeline.joblib"] * 2
    assert all(map(is_signed, paths))


def test_dataset_keys_reach_the_scores_and_the_study(project, applicants):
    weights = np.tile([1, 3], 300)
    table = applicants.assign(customer_id=np.arange(600) // 3, weight=weights)
    table.rename(columns={"debt": "DTC"}).to_csv(project.directory / "loans.csv", index=False)
    project.dataset |= {"metric": "f1", "threshold": 0.3, "sample_weight": "weight"}
    project.dataset |= {"reference": "DTC", "margin": 0.05, "near_best": {"Boost": 3}}
    project.run_workflow(SCORES, "results/loans/study", "--cores", "2")

    rows = pd.read_csv(project.results / "loans/test_predictions.csv")
    assert list(rows)[2:7] == ["DTC (feature)", "housing", "entity_id", "sample_weight", "Y"]
    scores = pd.read_csv(project.directory / SCORES, index_col="model")
    assert "Boost.2" in scores.index
    assert set(scores["metric"]) == set(scores["tuning_metric"]) == {"f1"}
    expected = f1_score(
        rows["Y"], rows["Boost.2"], pos_label="yes", sample_weight=rows["sample_weight"]
    )
    assert scores.loc["Boost.2", "test_score"] == pytest.approx(expected)

    comparison = Comparison.load(project.results / "loans", models="signed")
    data = comparison.data
    assert (comparison.tradeoff.reference, comparison.tradeoff.margin) == ("DTC", 0.05)
    assert not set(data.train.entity_ids) & set(data.test.entity_ids)
    actual = data.get_estimator("Boost.2").predict_response(data.test.features).values >= 0.3
    np.testing.assert_array_equal(actual, rows["Boost.2"] == "yes")


def test_editing_a_grid_reruns_that_model_alone(finished_project):
    finished_project.boost["grid"]["n_estimators"].append(30)
    jobs = finished_project.list_planned_jobs()
    assert jobs & {*TUNING_JOBS, "prepare/loans"} == {"tune/loans/Boost"}
    assert "reports/loans" in jobs


@pytest.mark.parametrize(
    ("module", "expected"),
    [
        ("plots/matrix.py", {"figures/mine"}),
        ("analysis/ties.py", {"figures/mine", "tradeoff/loans"}),
        ("tuning/search.py", {"figures/mine", "tradeoff/loans", *TUNING_JOBS}),
    ],
)
def test_editing_the_library_reruns_what_imports_it(finished_project, tmp_path, module, expected):
    package = tmp_path / "library/modeltradeoff"
    shutil.copytree(Path(modeltradeoff.__file__).parent, package)
    (package / module).write_text((package / module).read_text("utf-8") + "# edited\n", "utf-8")
    jobs = finished_project.list_planned_jobs(env=os.environ | {"PYTHONPATH": str(package.parent)})
    assert jobs & {"figures/mine", "tradeoff/loans", "prepare/loans", *TUNING_JOBS} == expected


def test_replacing_the_file_by_an_older_one_reruns_tuning(finished_project, applicants):
    applicants[1:].to_csv(finished_project.directory / "loans.csv", index=False)
    os.utime(finished_project.directory / "loans.csv", (0, 0))
    assert finished_project.list_planned_jobs() >= TUNING_JOBS


def test_failed_step_leaves_no_old_report(finished_project):
    finished_project.dataset["target"] = "decison"
    output = finished_project.run_workflow(expect_failure=True)
    assert "did you mean 'decision'" in output
    assert not list(finished_project.results.rglob("report.*"))


def test_report_ignores_users_kernel_and_long_temporary_path(finished_project, tmp_path):
    kernel_path = tmp_path / "jupyter/kernels/python3/kernel.json"
    kernel_path.parent.mkdir(parents=True)
    kernel_path.write_text(
        json.dumps({"argv": ["false"], "display_name": "", "language": "python"})
    )
    long_directory = tmp_path / ("x" * 120)
    long_directory.mkdir()
    env = os.environ | {"JUPYTER_PATH": str(tmp_path / "jupyter"), "TMPDIR": str(long_directory)}
    finished_project.run_workflow("results/loans/report.html", "--config", "seeds=[40,41]", env=env)
    page = (finished_project.results / "loans/report.html").read_text("utf-8")
    assert "In how many of the 2 splits" in page


def test_killed_run_resumes_on_one_core_to_the_same_tables(first_run, project):
    command = project.build_command(SCORES, "--cores", "1")
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, cwd=project.directory, **options) as process:
        tuning_starts = (line for line in process.stderr if "rule tune" in line)
        next(tuning_starts)
        next(tuning_starts)
        os.killpg(process.pid, signal.SIGKILL)
    project.run_workflow("--unlock")
    project.run_workflow(SCORES, "results/loans/study", "--cores", "1")
    actual = project.read_tables()
    assert len(actual) > 20
    assert actual.items() <= first_run.read_tables().items()


def test_shards_give_the_tables_of_one_search(first_run, project):
    project.config["protocols"] = {"split": {"departures": [{"models": ["Boost"], "shards": 2}]}}
    project.config["protocol"] = "split"
    model_directory = Path("results/runs/split-40/loans/models/Boost")
    project.run_workflow(str(model_directory / "candidates.csv"), "--cores", "2")
    assert len(list(project.results.glob("runs/split-40/loans/shards/Boost/*.csv"))) == 2
    for name, read in (("candidates.csv", pd.read_csv), ("predictions.parquet", pd.read_parquet)):
        expected = read(first_run.results / "loans/models/Boost" / name)
        pd.testing.assert_frame_equal(read(project.directory / model_directory / name), expected)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_crashed_fit_or_full_disk_fails_only_its_own_job(project):
    (project.directory / "faulty.py").write_text(
        "import os\n"
        "from sklearn.dummy import DummyClassifier\n"
        "class Crash(DummyClassifier):\n"
        "    def fit(self, X, y): os.abort()\n"
        "class Full(DummyClassifier):\n"
        "    def __getstate__(self): open('/dev/full', 'wb', 0).write(b'x')\n"
        "class Refuse(DummyClassifier):\n"
        "    def fit(self, X, y): raise RuntimeError('cannot fit this')\n"
    )
    causes = {"Crash": "in fit", "Full": "No space left on device", "Refuse": "cannot fit this"}
    project.config["model_definitions"] = {name: {"estimator": f"faulty.{name}"} for name in causes}
    project.config["models"] = ["DTC", *causes]
    env = os.environ | {"PYTHONPATH": str(project.directory)}
    project.run_workflow("--keep-going", expect_failure=True, env=env)
    for name, cause in causes.items():
        assert cause in (project.results / f"logs/tune/loans/{name}.log").read_text()
    assert [path.parent.name for path in project.results.glob("loans/models/*/*")] == ["DTC"] * 4
    assert not (project.directory / SCORES).exists()


def test_documented_module_runs_a_batch(project):
    [code] = re.findall(
        r"```snakemake\n(.*?)```", (ROOT / "docs/workflow.md").read_text("utf-8"), re.S
    )
    snakefile = project.directory / "Snakefile"
    snakefile.write_text(code)
    project.config["models"] = ["DTC", "GNB"]
    del project.config["model_definitions"], project.config["figures"]
    jobs = project.list_planned_jobs(snakefile=snakefile)
    assert {"tune/loans/DTC+GNB", "reports/loans"} <= jobs
    project.run_workflow(SCORES, "--cores", "2", snakefile=snakefile)
    assert list(pd.read_csv(project.directory / SCORES)["model"]) == ["DTC", "GNB"]


def test_misspelt_parameter_stops_the_run_before_any_job(project):
    project.boost["grid"] = {"n_estimatrs": [5]}
    assert "'n_estimatrs'; did you mean 'n_estimators'" in project.run_workflow(expect_failure=True)
    assert not project.results.exists()


def test_figure_builds_only_the_models_that_it_needs(project):
    project.config = {}
    actual = {job for job in project.list_planned_jobs("fig11") if job.startswith("tune")}
    assert actual == {"tune/magic/GNB", "tune/magic/OSDT"}


def test_deleted_pipeline_is_rebuilt_when_it_is_needed(finished_project):
    (finished_project.results / "loans/models/Boost/pipeline.joblib").unlink()
    shutil.rmtree(finished_project.results / "loans/study")
    jobs = finished_project.list_planned_jobs("results/loans/study")
    assert jobs & TUNING_JOBS == {"tune/loans/Boost"}


def test_slurm_profile_does_not_cap_threads_at_this_hosts_cores(project):
    project.config = {"protocol": "literal"}
    shard = "results/runs/literal-40/german/shards/EBM/0.csv"
    arguments = [shard, "--dry-run", "--cores", "2"]
    assert "threads: 2\n" in project.run_workflow(*arguments)
    profile = ROOT / "workflow/profiles/slurm"
    assert "threads: 10\n" in project.run_workflow(*arguments, "--profile", profile)
