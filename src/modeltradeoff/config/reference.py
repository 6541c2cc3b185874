"""Writes the config's JSON schema and the tables of its README from the one definition of it."""

import json
from pathlib import Path

from pydantic.fields import FieldInfo

from modeltradeoff.config.entries import Claim, DatasetEntry, FigureEntry, RawFile
from modeltradeoff.config.models import Departure, ModelEntry, Protocol, Settings
from modeltradeoff.config.paper import AuthorsFile, Cause, PaperResults
from modeltradeoff.config.study import StudyConfig

_MARKER = "<!-- Written by: python -m modeltradeoff.config.reference -->"
_TABLES: dict[str, type[Settings]] = {
    "Top-level keys": StudyConfig,
    "A dataset": DatasetEntry,
    "A model": ModelEntry,
    "A protocol": Protocol,
    "A departure": Departure,
    "A figure": FigureEntry,
    "A claim": Claim,
    "A raw file": RawFile,
    "The paper's numbers": PaperResults,
    "A file of the authors' predictions": AuthorsFile,
    "A cause": Cause,
}


def render_reference_files(root: Path) -> dict[Path, str]:
    """Return the text of each generated file of the clone at `root`."""
    readme_path = root / "config/README.md"
    lines = [readme_path.read_text("utf-8").split(_MARKER)[0] + _MARKER]
    for title, settings in _TABLES.items():
        lines += ["", f"## {title}", "", "| key | default | meaning |", "|---|---|---|"]
        for name, field in settings.model_fields.items():
            lines.append(f"| `{name}` | {_format_default(field)} | {field.description} |")
    schema = json.dumps(StudyConfig.model_json_schema(), indent=1)
    return {
        readme_path: "\n".join(lines) + "\n",
        root / "workflow/schemas/config.schema.json": schema + "\n",
    }


def _format_default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if isinstance(field.default, Settings) or field.default in (None, "", [], {}):
        return ""
    return json.dumps(field.default)


if __name__ == "__main__":
    for path, text in render_reference_files(Path.cwd()).items():
        path.write_text(text, "utf-8")
