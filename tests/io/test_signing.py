from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import joblib
import numpy as np
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io import signing
from modeltradeoff.io.signing import dump_signed, is_signed, load_signed


class FileCreator:
    """An object whose unpickling creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.fixture(autouse=True)
def key_path(tmp_path, monkeypatch):
    path = tmp_path / "state" / "signing.key"
    monkeypatch.setattr(signing, "get_key_path", lambda: path)
    return path


@pytest.fixture
def path(tmp_path):
    return tmp_path / "pipeline.joblib"


def test_signed_file_loads_with_and_without_this_package(path, key_path):
    dump_signed(np.arange(5), path)
    assert load_signed(path).tolist() == joblib.load(path).tolist() == [0, 1, 2, 3, 4]
    assert key_path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("origin", ["unsigned", "other user", "copied signature"])
def test_foreign_pickle_runs_only_if_trusted(tmp_path, path, key_path, origin):
    marker = tmp_path / "marker"
    dump_signed(FileCreator(marker), path)
    if origin == "other user":
        key_path.unlink()
    dump_signed("harmless", tmp_path / "own.joblib")
    if origin != "other user":
        joblib.dump(FileCreator(marker), path)
    if origin == "copied signature":
        trailer = (tmp_path / "own.joblib").read_bytes()[-signing._TRAILER_SIZE :]
        path.write_bytes(path.read_bytes() + trailer)
    with pytest.raises(InputError, match="not signed"):
        load_signed(path)
    assert not marker.exists()
    load_signed(path, trusted=True)
    assert marker.exists()


def test_concurrent_writers_share_one_key(tmp_path):
    paths = [tmp_path / f"{number}.joblib" for number in range(8)]
    with ThreadPoolExecutor(8) as executor:
        list(executor.map(dump_signed, range(8), paths))
    assert [load_signed(path) for path in paths] == list(range(8))


def test_unwritable_state_directory_gives_unsigned_file(path, key_path):
    key_path.parent.touch()
    dump_signed(1, path)
    assert not is_signed(path)
    assert load_signed(path, trusted=True) == 1


def test_key_that_others_can_read_is_not_trusted(path, key_path):
    dump_signed(1, path)
    key_path.chmod(0o644)
    assert not is_signed(path)


def test_pickle_of_missing_module_raises_input_error(path):
    path.write_bytes(b"cmodeltradeoff.removed\nModel\n.")
    with pytest.raises(InputError, match="from another release"):
        load_signed(path, trusted=True)
