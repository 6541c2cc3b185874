import gzip
import hashlib
import io
import sys
import zipfile

import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.readers import sources
from modeltradeoff.io.tables import load_table

TABLE = pd.DataFrame({"a": [1, 2], "b": ["x", "y"]})
CSV = TABLE.to_csv(index=False).encode()


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "csv.bz2", "csv.xz", "csv.zip", "jsonl.gz"])
def test_load_table_compressed_file_reads_and_hashes_original(tmp_path, suffix):
    path = tmp_path / f"table.{suffix}"
    if "jsonl" in suffix:
        TABLE.to_json(path, orient="records", lines=True)
    else:
        TABLE.to_csv(path, index=False)
    actual = load_table(path)
    pd.testing.assert_frame_equal(actual.table, TABLE)
    assert actual.hashes == {path.name: hashlib.sha256(path.read_bytes()).hexdigest()}


@pytest.mark.parametrize(
    "content", [CSV, gzip.compress(CSV), TABLE.to_parquet()], ids=["csv", "gzip", "parquet"]
)
def test_load_table_standard_input_reads(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    actual = load_table("-")
    pd.testing.assert_frame_equal(actual.table, TABLE)
    assert actual.hashes == {"standard input": hashlib.sha256(content).hexdigest()}


def test_load_table_zip_with_two_files_raises(tmp_path):
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("a.csv", CSV)
        archive.writestr("b.csv", CSV)
    with pytest.raises(InputError, match="must hold one file"):
        load_table(tmp_path / "both.zip")


def test_load_table_oversized_archive_raises(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 1000)
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress(CSV * 1000))
    with pytest.raises(InputError, match="uncompressed input is over"):
        load_table(tmp_path / "table.csv.gz")


def test_load_table_missing_file_raises(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        load_table(tmp_path / "absent.csv")
