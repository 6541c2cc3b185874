import re
from pathlib import Path

import pytest
import yaml

import modeltradeoff
from modeltradeoff import learners
from modeltradeoff.config.study import StudyConfig

ROOT = Path(__file__).parents[1]


def list_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)


def list_anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)$", page.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.filterwarnings("ignore")
def test_python_examples_run_and_use_every_public_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(list_code_blocks("docs/python.md", "python"))
    exec(code, {})
    assert [name for name in [*modeltradeoff.__all__, *learners.__all__] if name not in code] == []


@pytest.mark.filterwarnings("ignore")
def test_examples_of_first_release_run_unchanged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = {}
    exec((ROOT / "tests/examples_0_1_0.txt").read_text("utf-8"), variables)
    assert variables["again"].tradeoff.best == "forest"
    assert {"report.html", "agreement.pdf", "heatmap.png"} <= {p.name for p in tmp_path.iterdir()}


def test_example_config_selects_users_dataset_and_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("loans.csv").touch()
    overrides = {}
    for block in reversed(list_code_blocks("docs/workflow.md", "yaml")):
        overrides |= yaml.safe_load(block)
    config = StudyConfig.load(ROOT / "config", overrides)
    assert config.datasets == ["loans"]
    assert set(config.get_models("loans")) > set(overrides["model_definitions"])


def test_relative_links_resolve():
    broken_links = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "config/README.md"]:
        links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        for path, anchor in links:
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in list_anchors(target)):
                broken_links.append((page.name, path, anchor))
    assert broken_links == []
