import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO
from zipfile import ZipFile

import pytest

from modeltradeoff import InputError
from modeltradeoff.experiment.download import fetch_file

CONTENT = b"1,2,3\n" * 20
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def make_zip(name, content):
    with ZipFile(buffer := BytesIO(), "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def compress_lzw(content):
    """Encode as Unix compress does, using only the nine-bit codes that stand for single bytes."""
    bits = sum(byte << 9 * index for index, byte in enumerate(content))
    return b"\x1f\x9d\x90" + bits.to_bytes((9 * len(content) + 7) // 8, "little")


VALID_FILES = {
    "/rows.data": CONTENT,
    "/rows.data.Z": compress_lzw(CONTENT),
    "/nested.zip": make_zip("inner.zip", make_zip("directory/rows.data", CONTENT)),
    "/lzw.zip": make_zip("rows.data.Z", compress_lzw(CONTENT)),
}
INVALID_FILES = {
    "/wrong/rows.data": b"other rows",
    "/truncated/rows.data": CONTENT[:9],
    "/page.zip": b"<html>Not here</html>",
    "/page.Z": b"<html>Not here</html>",
    "/damaged.zip": VALID_FILES["/nested.zip"].replace(b"1,2,3", b"1,2,4"),
    "/other.zip": make_zip("readme", b""),
    "/busy/rows.data": b"",
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = (VALID_FILES | INVALID_FILES)[self.path]
        self.send_response(503 if "busy" in self.path else 200)
        self.send_header("Content-Length", len(CONTENT if "truncated" in self.path else body))
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture
def server_url(monkeypatch):
    monkeypatch.delenv("MODELTRADEOFF_DATA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("valid_path", VALID_FILES)
def test_fetch_file_skips_invalid_sources_and_unpacks_archives(server_url, tmp_path, valid_path):
    fetch_file(
        tmp_path / "rows.data", SHA256, [server_url + path for path in [*INVALID_FILES, valid_path]]
    )
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [CONTENT]


def test_fetch_file_failure_leaves_no_file_and_lists_sources(server_url, tmp_path):
    with pytest.raises(InputError, match=r"rows\.data.*MODELTRADEOFF_DATA.*`demo`") as error:
        fetch_file(tmp_path / "rows.data", SHA256, [server_url + path for path in INVALID_FILES])
    assert len(str(error.value).splitlines()) == 1 + len(INVALID_FILES)
    assert list(tmp_path.iterdir()) == []


def test_fetch_file_uses_local_copy_only_if_hash_matches(server_url, tmp_path, monkeypatch):
    monkeypatch.setenv("MODELTRADEOFF_DATA", str(tmp_path))
    for local_content, sources in ((CONTENT, []), (b"stale", [server_url + "/rows.data"])):
        (tmp_path / "rows.data").write_bytes(local_content)
        fetch_file(tmp_path / "out/rows.data", SHA256, sources)
        assert (tmp_path / "out/rows.data").read_bytes() == CONTENT
