import numba
import numpy as np
import pytest

from modeltradeoff.learners.compilation import compile_kernel


def add_one(value):
    return value + 1


def test_compile_kernel_caches_and_releases_gil(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    kernel = compile_kernel(fastmath=True)(add_one)
    assert kernel(np.int64(1)) == 2
    assert kernel.targetoptions["nogil"]
    assert list(tmp_path.rglob("*.nbi"))


def test_compile_kernel_without_writable_cache_still_compiles(tmp_path, monkeypatch):
    # No directory can be made below a regular file, whoever the user is.
    (tmp_path / "file").touch()
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "file"))
    monkeypatch.setattr(numba.config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    with pytest.raises(RuntimeError, match="cannot cache function"):
        numba.njit(cache=True)(add_one)
    assert compile_kernel(add_one)(1) == 2
