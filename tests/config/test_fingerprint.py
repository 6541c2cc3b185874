import json
import subprocess
import sys
from pathlib import Path

import pytest

import modeltradeoff
from modeltradeoff.config.fingerprint import find_dependencies, hash_code, hash_file

PACKAGE = Path(modeltradeoff.__file__).parent
ROOT = Path(__file__).parents[2]


def find_script_dependencies(directory, code):
    (directory / "script.py").write_text(code)
    return find_dependencies(directory / "script.py")


def test_find_dependencies_covers_what_python_imports(tmp_path):
    code = (
        "import sys, modeltradeoff.experiment.figures\n"
        "for name, module in list(sys.modules.items()):\n"
        "    if name.startswith('modeltradeoff'):\n"
        "        print(module.__file__)\n"
    )
    actual = find_script_dependencies(tmp_path, code)
    output = subprocess.check_output([sys.executable, tmp_path / "script.py"], text=True)
    expected = set(map(Path, output.splitlines()))
    assert len(expected) > 50
    assert expected <= actual


@pytest.mark.parametrize(
    "code",
    [
        "def run():\n  try:\n    pass\n  except OSError:\n    import modeltradeoff.data.schema",
        "from modeltradeoff import Schema",
        "from modeltradeoff.data import schema",
    ],
)
def test_find_dependencies_follows_lazy_imports_and_no_others(tmp_path, code):
    actual = find_script_dependencies(tmp_path, code)
    assert {PACKAGE / "data/schema.py", PACKAGE / "data/feature.py"} <= actual
    assert PACKAGE / "comparison.py" not in actual


def test_find_dependencies_skips_type_checking_imports(tmp_path):
    code = "if TYPE_CHECKING:\n    import modeltradeoff.data.schema"
    assert find_script_dependencies(tmp_path, code) == {tmp_path / "script.py"}


@pytest.mark.parametrize(
    "code", ["import modeltradeoff.data.absent", "from modeltradeoff.data import absent"]
)
def test_find_dependencies_missing_module_raises(tmp_path, code):
    with pytest.raises(
        ModuleNotFoundError, match=r"script\.py imports modeltradeoff\.data\.absent"
    ):
        find_script_dependencies(tmp_path, code)


def test_find_dependencies_resolves_import_paths():
    actual = find_dependencies("modeltradeoff.learners.RuleListClassifier", "sklearn.svm.SVC")
    assert PACKAGE / "learners/rule_list/estimator.py" in actual
    assert PACKAGE / "learners/rule_set/estimator.py" not in actual


def test_find_dependencies_reads_notebooks_and_includes_templates(tmp_path):
    cells = [
        {"cell_type": "markdown", "source": ["import modeltradeoff.absent"]},
        {"cell_type": "code", "source": ["import modeltradeoff.report"]},
    ]
    (tmp_path / "page.ipynb").write_text(json.dumps({"cells": cells}))
    assert PACKAGE / "report/templates" in {
        p.parent for p in find_dependencies(tmp_path / "page.ipynb")
    }


@pytest.mark.parametrize("script", ["prepare", "tune", "collect", "analyze"])
def test_computing_scripts_do_not_depend_on_presentation(script):
    paths = find_dependencies(ROOT / "scripts" / f"{script}.py")
    assert ROOT / "scripts/job.py" in paths
    assert not {path.parent.name for path in paths} & {"plots", "views", "report"}


def test_hash_code_depends_on_content_and_not_on_location(tmp_path):
    hashes = []
    for name, content in (("a", "x = 1"), ("b", "x = 1"), ("c", "x = 2")):
        (tmp_path / name).mkdir()
        (tmp_path / name / "script.py").write_text("import helper")
        (tmp_path / name / "helper.py").write_text(content)
        hashes.append(hash_code(tmp_path / name / "script.py"))
    assert hashes[0] == hashes[1] != hashes[2]
    assert hash_file(tmp_path / "a") == hash_file(tmp_path / "b") != hash_file(tmp_path / "c")
