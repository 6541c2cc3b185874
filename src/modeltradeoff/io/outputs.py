"""Replace the files of an earlier run together, and never any other file."""

import os
import shutil
import signal
import tempfile
import threading
import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from modeltradeoff.errors import InputError
from modeltradeoff.io.formats import write_json
from modeltradeoff.io.storage.manifest import (
    MANIFEST_NAME,
    Manifest,
    compute_file_hash,
    find_format_1_files,
    is_regular_file,
    read_manifest,
)

_LOCK_NAME = ".modeltradeoff.lock"
_STAGING_PREFIX = ".modeltradeoff-staging-"
# A staging directory of this age was left by a killed process, and is no concurrent run's.
_ABANDONED_AGE_SECONDS = 24 * 3600


class OutputDirectory:
    """A directory into which a run publishes a main file and the files that go with it.

    Parameters
    ----------
    directory : str or Path
        The directory. It is created when files are staged.
    main_name : str
        The file that refers to the others, and is therefore published last. Files that an earlier
        run published with it, and that this run does not write, are removed.
    inputs : iterable of str or Path
        The run's input files or directories. They are never replaced or removed.
    input_hashes : mapping from str to str, optional
        The SHA-256 digests of input files by file name, for inputs whose paths are unknown.

    Examples
    --------
    >>> outputs = OutputDirectory(getfixture("tmp_path"), "report.html")
    >>> outputs.check_names(["scores.csv", "case_*.csv"])
    >>> with outputs.stage_files() as staging:
    ...     _ = (staging / "report.html").write_text("<p>A is best.</p>")
    """

    def __init__(
        self,
        directory: str | Path,
        main_name: str,
        *,
        inputs: Iterable[str | Path] = (),
        input_hashes: Mapping[str, str] | None = None,
    ) -> None:
        self.directory = Path(directory)
        self.main_name = main_name
        self._inputs = [Path(path).resolve() for path in inputs if Path(path).exists()]
        self._input_hashes = {
            (Path(name).name, digest) for name, digest in (input_hashes or {}).items()
        }
        has_manifest = main_name in read_manifest(self.directory)
        self._format_1_files = {
            name: [compute_file_hash(self.directory / name)]
            for name in ([] if has_manifest else find_format_1_files(self.directory, main_name))
        }

    def check_names(self, patterns: Iterable[str] = ()) -> None:
        """Raise `InputError` unless the main file, and any that match `patterns`, can be written.

        `patterns` are file names or glob patterns, relative to the directory.
        """
        ancestors = (self.directory, *self.directory.absolute().parents)
        existing = next(path for path in ancestors if os.path.lexists(path))
        if not existing.is_dir() or not os.access(existing, os.W_OK | os.X_OK):
            raise InputError(
                f"cannot write in {self.directory}, because {existing} is no writable directory; "
                "choose another output directory"
            )
        paths = [path for pattern in patterns for path in sorted(self.directory.glob(pattern))]
        names = [path.relative_to(self.directory).as_posix() for path in paths]
        self._check_replaceable([self.main_name, *names], self._read_manifest())

    @contextmanager
    def stage_files(self) -> Iterator[Path]:
        """Yield an empty directory, and publish its files if the block ends without an error."""
        self.check_names()
        ancestors = (self.directory, *self.directory.parents)
        created = [path for path in ancestors if not path.exists()]
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(prefix=_STAGING_PREFIX, dir=self.directory) as root:
                staging = Path(root, "files")
                staging.mkdir()
                yield staging
                self._publish_files(staging)
        finally:
            _remove_empty_directories(created)

    def _read_manifest(self) -> Manifest:
        return {self.main_name: self._format_1_files} | read_manifest(self.directory)

    def _is_input(self, name: str) -> bool:
        path = (self.directory / name).resolve()
        if any(path.is_relative_to(source) or path.samefile(source) for source in self._inputs):
            return True
        digests = [digest for input_name, digest in self._input_hashes if input_name == path.name]
        return bool(digests) and path.is_file() and compute_file_hash(path) in digests

    def _is_own_file(self, name: str, manifest: Manifest) -> bool:
        digests = [digest for files in manifest.values() for digest in files.get(name, ())]
        if not digests or not is_regular_file(self.directory, name):
            return False
        return compute_file_hash(self.directory / name) in digests

    def _check_replaceable(self, names: Iterable[str], manifest: Manifest) -> None:
        for name in names:
            path = self.directory / name
            if path.is_dir():
                raise InputError(f"{path} is a directory, and must be a file; choose another path")
            if path.exists() and self._is_input(name):
                raise InputError(
                    f"{path} is an input, and would be overwritten; choose another output directory"
                )
            if os.path.lexists(path) and not self._is_own_file(name, manifest):
                raise InputError(
                    f"{path} would be overwritten, but modeltradeoff did not write it or it has "
                    "changed since; move it, or choose another output directory"
                )

    def _publish_files(self, staging: Path) -> None:
        from filelock import FileLock

        paths = [path for path in sorted(staging.rglob("*")) if path.is_file()]
        staged = {path.relative_to(staging).as_posix(): [compute_file_hash(path)] for path in paths}
        for path in paths:
            _flush_to_disk(path)
        with FileLock(self.directory / _LOCK_NAME), _defer_interrupts():
            manifest = self._read_manifest()
            self._check_replaceable(staged, manifest)
            previous = manifest[self.main_name]
            # Both versions of each file are recorded first, so that a run after a kill at any
            # point recognises whichever it finds. All writes precede the first replacement, so a
            # full disk changes nothing.
            pending = {
                name: [*previous.get(name, ()), *staged.get(name, ())] for name in previous | staged
            }
            pending_path = self._write_manifest(manifest, pending, staging.with_name("pending"))
            final_path = self._write_manifest(manifest, staged, staging.with_name("final"))
            pending_path.replace(self.directory / MANIFEST_NAME)
            for name in sorted(staged, key=lambda name: name == self.main_name):
                (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
                (staging / name).replace(self.directory / name)
            self._remove_stale_files(previous.keys() - staged.keys(), previous)
            final_path.replace(self.directory / MANIFEST_NAME)
        self._remove_abandoned_staging()

    def _write_manifest(self, manifest: Manifest, files: dict[str, list[str]], path: Path) -> Path:
        write_json({"outputs": manifest | {self.main_name: files}}, path)
        _flush_to_disk(path)
        return path

    def _remove_stale_files(self, names: Collection[str], previous: dict[str, list[str]]) -> None:
        manifest = read_manifest(self.directory)
        shared_names = {
            name for main, files in manifest.items() if main != self.main_name for name in files
        }
        for name in sorted(set(names) - shared_names):
            if self._is_own_file(name, {self.main_name: previous}) and not self._is_input(name):
                (self.directory / name).unlink()
                _remove_empty_directories(self.directory / path for path in Path(name).parents[:-1])

    def _remove_abandoned_staging(self) -> None:
        for path in self.directory.glob(f"{_STAGING_PREFIX}*"):
            with suppress(OSError):  # a concurrent run may remove its own meanwhile
                if time.time() - path.stat().st_mtime > _ABANDONED_AGE_SECONDS:
                    shutil.rmtree(path)


def _flush_to_disk(path: Path) -> None:
    with path.open("r+b") as file:
        os.fsync(file.fileno())


def _remove_empty_directories(directories: Iterable[Path]) -> None:
    for directory in directories:
        with suppress(OSError):
            directory.rmdir()


@contextmanager
def _defer_interrupts() -> Iterator[None]:
    """Deliver a Ctrl-C only after the block. Only the main thread receives one."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    received = []
    previous_handler = signal.signal(signal.SIGINT, lambda number, _: received.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous_handler)
        if received:
            signal.raise_signal(signal.SIGINT)
