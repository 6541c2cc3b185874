"""Turn a path, standard input or an archive into one uncompressed file on disk."""

import bz2
import gzip
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import pyarrow as pa

from modeltradeoff.errors import InputError
from modeltradeoff.io.storage.manifest import compute_file_hash

MAX_BYTES = 2_000_000_000
_BLOCK_BYTES = 1 << 20
_DECOMPRESSORS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda path: pa.input_stream(path, compression="zstd"),
}
# A stream has no name, so its first bytes give its suffix.
_SIGNATURES = {
    b"\x1f\x8b": ".gz",
    b"PAR1": ".parquet",
    b"ARROW1": ".feather",
    b"PK\x03\x04": ".xlsx",
    b'{"': ".jsonl",
}


@dataclass(frozen=True)
class Source:
    """An uncompressed file or a directory, its format's suffix, and the inputs' SHA-256 by name."""

    path: Path
    suffix: str
    hashes: dict[str, str]


def get_source_name(path: str | Path) -> str:
    """Return how messages refer to an input."""
    return "standard input" if str(path) == "-" else str(path)


def is_stream(path: str | Path) -> bool:
    """Return whether an input can be read only once: standard input or a pipe."""
    return str(path) == "-" or not (Path(path).is_file() or Path(path).is_dir())


@contextmanager
def open_source(path: str | Path) -> Iterator[Source]:
    """Provide the input as a seekable file. Temporary copies are removed on exit."""
    is_stdin = str(path) == "-"
    path = Path(path)
    if not is_stdin and not path.exists():
        raise InputError("there is no such file; check the path")
    if not is_stdin and path.is_dir():
        parts = list_parquet_parts(path)
        names = [f"{path.resolve().name}/{part.relative_to(path).as_posix()}" for part in parts]
        yield Source(path, ".parquet", dict(zip(names, map(compute_file_hash, parts), strict=True)))
        return
    suffix = path.suffix.lower()
    if not is_stream(path) and suffix not in (*_DECOMPRESSORS, ".zip"):
        yield Source(path, suffix or _detect_suffix(path), {path.name: compute_file_hash(path)})
        return

    with TemporaryDirectory() as directory:
        name = get_source_name(path.name)
        if is_stream(path):
            copy = Path(directory, "input")
            with nullcontext(sys.stdin.buffer) if is_stdin else path.open("rb") as stream:
                _copy_stream(stream, copy)
            path = copy
            suffix = _detect_suffix(path)
        hashes = {name: compute_file_hash(path)}
        if suffix in (*_DECOMPRESSORS, ".zip"):
            copy = Path(directory, "table")
            inner_name = _decompress_file(path, suffix, copy)
            path = copy
            suffix = Path(inner_name).suffix.lower() or _detect_suffix(path)
        yield Source(path, suffix, hashes)


def list_parquet_parts(directory: Path) -> list[Path]:
    """Return the data files under `directory`, without markers such as `_SUCCESS`."""
    parts = [
        path
        for path in sorted(directory.rglob("*"))
        if path.is_file()
        and not any(name.startswith(("_", ".")) for name in path.relative_to(directory).parts)
    ]
    if not parts:
        raise InputError("a directory must hold Parquet files; got no data file")
    for part in parts:
        if _detect_suffix(part) != ".parquet":
            raise InputError(f"a directory must hold only Parquet files; got {part.name!r}")
    return parts


def _detect_suffix(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(8)
    return next((suffix for start, suffix in _SIGNATURES.items() if head.startswith(start)), ".csv")


def _copy_stream(stream: IO[bytes], target: Path) -> None:
    with target.open("wb") as file:
        while block := stream.read(_BLOCK_BYTES):
            file.write(block)
            if file.tell() > MAX_BYTES:
                raise InputError(
                    f"the uncompressed input is over {MAX_BYTES / 1e9:g} GB; save it as Parquet"
                )


def _decompress_file(path: Path, suffix: str, target: Path) -> str:
    """Write the decompressed content to `target`, and return the name that it had."""
    try:
        if suffix != ".zip":
            with _DECOMPRESSORS[suffix](path) as stream:
                _copy_stream(stream, target)
            return path.stem
        with zipfile.ZipFile(path) as archive:
            names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(names) != 1:
                raise InputError(f"a ZIP archive must hold one file; got {names[:5]}")
            with archive.open(names[0]) as stream:
                _copy_stream(stream, target)
            return names[0]
    except (
        OSError,
        EOFError,
        RuntimeError,
        zlib.error,
        lzma.LZMAError,
        zipfile.BadZipFile,
    ) as error:
        raise InputError(f"the file cannot be decompressed ({error})") from error
