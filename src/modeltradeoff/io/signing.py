"""Sign the pickles that this user's runs write, and load no others by default.

The signature is an HMAC in a trailer after the pickle, where `joblib.load` ignores it.
"""

import hmac
import io
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs

from modeltradeoff.errors import InputError

_KEY_SIZE = 32
_MARKER = b"\nmodeltradeoff-hmac-sha256:"
_TRAILER_SIZE = len(_MARKER) + 32


def get_key_path() -> Path:
    """Return the path of this user's signing key."""
    return platformdirs.user_state_path("modeltradeoff") / "signing.key"


def dump_signed(value: Any, path: str | Path) -> None:
    """Pickle `value` with a signature or, if no key can be stored, without one."""
    import joblib

    buffer = io.BytesIO()
    joblib.dump(value, buffer)
    key = _read_key() or _create_key()
    with Path(path).open("wb") as file:
        file.write(buffer.getbuffer())
        if key is not None:
            file.write(_compute_trailer(key, buffer.getbuffer()))


def is_signed(path: str | Path) -> bool:
    """Return whether this user's runs wrote the file, and it has not changed since."""
    return _has_valid_signature(Path(path).read_bytes())


def load_signed(path: str | Path, *, trusted: bool = False) -> Any:
    """Unpickle a file that this user's runs signed or, if `trusted`, any file."""
    import joblib

    # The file is read once, so that the bytes that are verified are those that are unpickled.
    content = Path(path).read_bytes()
    if not trusted and not _has_valid_signature(content):
        raise InputError(
            f"{path} is not signed by this user's runs, and a pickle can run code; rerun the "
            "workflow or, if you trust it, load it with models=True"
        )
    try:
        return joblib.load(io.BytesIO(content))
    except Exception as error:  # unpickling runs constructors, which can raise anything
        raise InputError(
            f"{path} is damaged or from another release ({type(error).__name__}: {error}); "
            "rerun the workflow to rebuild it"
        ) from error


def _compute_trailer(key: bytes, payload: memoryview) -> bytes:
    return _MARKER + hmac.digest(key, payload, "sha256")


def _has_valid_signature(content: bytes) -> bool:
    key = _read_key()
    if key is None:
        return False
    expected = _compute_trailer(key, memoryview(content)[:-_TRAILER_SIZE])
    return hmac.compare_digest(content[-_TRAILER_SIZE:], expected)


def _read_key() -> bytes | None:
    """Return the key, unless it is missing or other users can read or replace it."""
    try:
        with get_key_path().open("rb") as file:
            status = os.fstat(file.fileno())
            key = file.read()
    except OSError:
        return None
    if os.name == "posix" and (status.st_mode & 0o077 or status.st_uid != os.getuid()):
        return None
    return key if len(key) == _KEY_SIZE else None


def _create_key() -> bytes | None:
    path = get_key_path()
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as file:  # its mode is 0600
            file.write(secrets.token_bytes(_KEY_SIZE))
            file.flush()
            os.fsync(file.fileno())
            # A link never replaces a file, so of several concurrent jobs exactly one sets the key.
            path.hardlink_to(file.name)
    return _read_key()
