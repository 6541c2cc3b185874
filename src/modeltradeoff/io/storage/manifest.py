"""The record of which files in a directory this package wrote."""

import hashlib
import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from modeltradeoff.errors import InputError
from modeltradeoff.io.formats import read_json, read_versioned_json

MANIFEST_NAME = ".modeltradeoff.json"
# By main file and then by relative path, the SHA-256 digests that count as this package's output.
type Manifest = dict[str, dict[str, list[str]]]

_FORMAT_1_FOOTER = re.compile(r"<p>Made with modeltradeoff 0\.1\.0\.</p>\s*</footer>")
_FORMAT_1_TABLE_LINK = re.compile(r'<a class="csv" href="([\w-]+\.csv)"')
_FORMAT_1_STUDY_FILE = re.compile(
    r"(test|train|out_of_fold)_(features|labels|scores|groups|truth)\.parquet"
)
# Release 0.1 wrote the tables while it computed, and the page right after the last of them.
_MAX_TABLE_AGE_SECONDS = 3600
_MAX_PAGE_DELAY_SECONDS = 5


def compute_file_hash(path: Path) -> str:
    """Return the hexadecimal SHA-256 digest of a file."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_regular_file(directory: Path, name: str) -> bool:
    """Return whether `name` is a file inside `directory`, with no symbolic link on the way."""
    path = directory.resolve() / name
    return not PurePosixPath(name).is_absolute() and path.is_file() and path.resolve() == path


def read_manifest(directory: Path) -> Manifest:
    """Return the manifest of a directory. A missing or damaged one records nothing."""
    try:
        return {
            main_name: {name: list(hashes) for name, hashes in files.items()}
            for main_name, files in read_json(directory / MANIFEST_NAME)["outputs"].items()
        }
    except OSError, InputError, KeyError, AttributeError, TypeError:
        return {}


def find_format_1_files(directory: Path, main_name: str) -> list[str]:
    """Return the files that release 0.1, which kept no manifest, evidently wrote with this one."""
    if not is_regular_file(directory, main_name):
        return []
    if main_name.endswith(".html"):
        return _find_format_1_report(directory, main_name)
    if not _is_format_1_study(directory / main_name):
        return []
    names = [path.name for path in directory.iterdir()]
    return [main_name, *filter(_FORMAT_1_STUDY_FILE.fullmatch, names)]


def _is_format_1_study(path: Path) -> bool:
    with suppress(OSError, InputError):
        stored = read_versioned_json(path)
        return stored["format_version"] == 1 and {"parts", "schema"} <= stored.keys()
    return False


def _find_format_1_report(directory: Path, page_name: str) -> list[str]:
    """Recognise a page and its tables. Modification times show which were edited afterwards."""
    page = directory / page_name
    text = page.read_text("utf-8", "replace")
    if not _FORMAT_1_FOOTER.search(text):
        return []
    page_time = page.stat().st_mtime
    ages = {
        name: page_time - (directory / name).stat().st_mtime
        for name in _FORMAT_1_TABLE_LINK.findall(text)
        if is_regular_file(directory, name)
    }
    ages = {name: age for name, age in ages.items() if 0 <= age <= _MAX_TABLE_AGE_SECONDS}
    study = directory / "study" / "study.json"
    if _is_format_1_study(study):
        is_unchanged = page_time <= study.stat().st_mtime
    else:
        is_unchanged = any(age <= _MAX_PAGE_DELAY_SECONDS for age in ages.values())
    return [page_name, *ages] if is_unchanged else []
