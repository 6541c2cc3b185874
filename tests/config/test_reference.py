from pathlib import Path

from modeltradeoff.config.reference import render_reference_files


def test_schema_and_readme_are_current():
    for path, expected in render_reference_files(Path(__file__).parents[2]).items():
        assert path.read_text("utf-8") == expected, "run: python -m modeltradeoff.config.reference"
