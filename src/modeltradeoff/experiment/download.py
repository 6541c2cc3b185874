"""Getting a file: from a local directory, else from the first source that has the right bytes."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from modeltradeoff.errors import InputError

DATA_VARIABLE = "MODELTRADEOFF_DATA"
AUTHORS_VARIABLE = "MODELTRADEOFF_AUTHORS"


def fetch_file(
    target: str | Path,
    sha256: str,
    urls: Sequence[str],
    *,
    variable: str = DATA_VARIABLE,
    timeout: float = 30,
) -> None:
    """Write the file that has this hash to `target`. A failure leaves nothing there.

    Parameters
    ----------
    target : str or Path
        Where to write. Its name is the name of the file in an archive or in the local directory.
    sha256 : str
        The hash of the unpacked file. An archive's own bytes vary.
    urls : sequence of str
        The addresses to try in order, after the local directory.
    variable : str
        The environment variable that names the local directory.
    timeout : float
        The seconds to wait for a server's response.
    """
    target = Path(target)
    local_directory = os.environ.get(variable)
    sources: list[Path | str] = list(urls)
    if local_directory and Path(local_directory, target.name).is_file():
        sources.insert(0, Path(local_directory, target.name))
    target.parent.mkdir(parents=True, exist_ok=True)
    failures = []
    with TemporaryDirectory(dir=target.parent, prefix=".") as staging_directory:
        staged_path = Path(staging_directory, target.name)
        for source in sources:
            try:
                content = _read_source(source, staged_path, timeout)
                for member in _unpack_files(PurePosixPath(source).name, content, target.name):
                    if hashlib.sha256(member).hexdigest() == sha256:
                        staged_path.write_bytes(member)
                        staged_path.replace(target)
                        return
                failures.append(f"{source}: wrong SHA-256")
            except (OSError, BadZipFile, ValueError) as error:
                failures.append(f"{source}: {type(error).__name__}: {error}")
    advice = (
        f"could not get {target.name}. Put a copy with SHA-256 {sha256} in "
        f"{local_directory or 'a directory'} and set {variable} to that directory. The target "
        "`demo` needs no download."
    )
    raise InputError("\n  ".join([advice, *failures]))


def _read_source(source: Path | str, download_path: Path, timeout: float) -> bytes:
    if isinstance(source, Path):
        return source.read_bytes()
    import pooch

    pooch.HTTPDownloader(progressbar=True, timeout=timeout)(source, str(download_path), None)
    return download_path.read_bytes()


def _unpack_files(source_name: str, content: bytes, file_name: str) -> Iterator[bytes]:
    """Yield every file called `file_name` in `content`, at any depth of archives."""
    if source_name.endswith(".zip"):
        with ZipFile(BytesIO(content)) as archive:
            for member in archive.namelist():
                name = PurePosixPath(member).name
                is_archive = name.endswith(".zip") and not name.startswith(".")
                if is_archive or name in (file_name, f"{file_name}.Z"):
                    yield from _unpack_files(name, archive.read(member), file_name)
    elif source_name.endswith(".Z"):
        from unlzw3 import unlzw

        yield unlzw(content)
    else:
        yield content
