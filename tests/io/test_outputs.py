import json
import os
import signal
from pathlib import Path

import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.outputs import OutputDirectory
from modeltradeoff.io.storage.manifest import MANIFEST_NAME, compute_file_hash

FORMAT_1_PAGE = """<footer>
<p>The tables behind this page:
<a class="csv" href="scores.csv">scores.csv</a>,
<a class="csv" href="ties.csv">ties.csv</a>.
</p>
<p>Made with modeltradeoff 0.1.0.</p>
</footer>"""


def publish_files(directory, names, text="new", main_name="report.html", **options):
    with OutputDirectory(directory, main_name, **options).stage_files() as staging:
        for name in (main_name, *names):
            (staging / name).write_text(text)


def read_files(directory):
    return {path.name: path.read_text() for path in directory.glob("[!.]*")}


def write_format_1_report(directory):
    for seconds, name in enumerate(["scores.csv", "ties.csv", "report.html"]):
        (directory / name).write_text(FORMAT_1_PAGE if name == "report.html" else "old")
        os.utime(directory / name, (1e9 + seconds, 1e9 + seconds))


def test_rerun_replaces_own_files_and_removes_only_own_stale_ones(tmp_path):
    publish_files(tmp_path, ["scores.csv", "stale.csv", "edited.csv"], "old")
    (tmp_path / "edited.csv").write_text("user")
    (tmp_path / "notes.csv").write_text("user")
    publish_files(tmp_path, ["scores.csv"])
    expected = {
        "report.html": "new",
        "scores.csv": "new",
        "edited.csv": "user",
        "notes.csv": "user",
    }
    assert read_files(tmp_path) == expected


@pytest.mark.parametrize("has_earlier_run", [False, True])
@pytest.mark.parametrize("name", ["report.html", "case_1.csv"])
def test_users_file_raises_up_front_and_on_publishing(tmp_path, name, has_earlier_run):
    if has_earlier_run:
        publish_files(tmp_path, ["case_1.csv"], "old")
    (tmp_path / name).write_text("user")
    expected = read_files(tmp_path)
    with pytest.raises(InputError, match=f"{name} would be overwritten"):
        OutputDirectory(tmp_path, "report.html").check_names(["case_*.csv"])
    with pytest.raises(InputError, match=f"{name} would be overwritten"):
        publish_files(tmp_path, ["a.csv", "case_1.csv"])
    assert read_files(tmp_path) == expected


@pytest.mark.parametrize("is_path_known", [False, True])
def test_own_earlier_output_is_kept_when_it_is_the_input(tmp_path, is_path_known):
    publish_files(tmp_path, ["scores.csv"], "old")
    path = tmp_path / "scores.csv"
    options = {"input_hashes": {path.name: compute_file_hash(path)}}
    if is_path_known:
        options = {"inputs": [path]}
    with pytest.raises(InputError, match="is an input"):
        publish_files(tmp_path, ["scores.csv"], **options)
    publish_files(tmp_path, [], **options)
    assert path.read_text() == "old"


def test_report_leaves_files_of_another_report(tmp_path):
    publish_files(tmp_path, ["scores.csv"], "first", main_name="first.html")
    publish_files(tmp_path, [], "second", main_name="second.html")
    assert read_files(tmp_path)["scores.csv"] == "first"


def test_manifest_cannot_name_files_outside_directory(tmp_path):
    outside = tmp_path / "outside.csv"
    outside.write_text("user")
    directory = tmp_path / "out"
    directory.mkdir()
    (directory / "link").symlink_to(tmp_path)
    names = ["../outside.csv", str(outside), "link/outside.csv"]
    files = {name: [compute_file_hash(outside)] for name in names}
    manifest = {"format_version": 2, "outputs": {"report.html": files}}
    (directory / MANIFEST_NAME).write_text(json.dumps(manifest))
    publish_files(directory, [])
    assert outside.exists()


def test_failed_run_leaves_no_directory(tmp_path):
    outputs = OutputDirectory(tmp_path / "a" / "b", "report.html")
    with pytest.raises(KeyboardInterrupt), outputs.stage_files() as staging:
        (staging / "report.html").write_text("partial")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []


def test_directory_that_is_a_file_raises(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="no writable directory"):
        OutputDirectory(tmp_path / "file" / "out", "report.html").check_names()


def test_interrupt_while_publishing_is_delivered_afterwards(tmp_path, monkeypatch):
    publish_files(tmp_path, ["scores.csv"], "old")
    replace_file = Path.replace

    def replace_and_interrupt(path, target):
        replace_file(path, target)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Path, "replace", replace_and_interrupt)
    # A process that runs in the background inherits an ignored SIGINT.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        publish_files(tmp_path, ["scores.csv"])
    signal.signal(signal.SIGINT, previous_handler)
    assert read_files(tmp_path) == {"report.html": "new", "scores.csv": "new"}


def test_format_1_report_is_replaced(tmp_path):
    write_format_1_report(tmp_path)
    publish_files(tmp_path, ["scores.csv"])
    assert read_files(tmp_path) == {"report.html": "new", "scores.csv": "new"}


@pytest.mark.parametrize("name", ["report.html", "scores.csv"])
def test_format_1_file_that_was_edited_raises(tmp_path, name):
    write_format_1_report(tmp_path)
    os.utime(tmp_path / name, (1e9 + 60, 1e9 + 60))
    with pytest.raises(InputError, match=f"{name} would be overwritten"):
        publish_files(tmp_path, ["scores.csv"])
