import json

import numpy as np
import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.formats import read_json, read_result_table, write_json, write_table


def test_write_table_escapes_formulas_and_reads_back(tmp_path):
    table = pd.DataFrame({"=a": ["=1+1", "@x", "-1+2", "'=q", "-3", "NA"], "n": [-1] * 6})
    write_table(table, tmp_path / "out.csv")
    cells = [line.split(",")[0] for line in (tmp_path / "out.csv").read_text().splitlines()]
    assert cells == ["'=a", "'=1+1", "'@x", "'-1+2", "''=q", "-3", "NA"]
    assert read_result_table(tmp_path / "out.csv").to_dict("list") == table.to_dict("list")


def test_write_json_writes_standard_json(tmp_path):
    write_json({"values": np.array([1.0, np.nan, -np.inf])}, tmp_path / "out.json")
    actual = json.loads((tmp_path / "out.json").read_text())
    assert actual == {"format_version": 2, "values": [1.0, None, "-Infinity"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format_version": 99}', "later release"), ("[]", "no format_version"), ("{", "not valid")],
)
def test_read_json_foreign_file_raises(tmp_path, text, message):
    (tmp_path / "study.json").write_text(text)
    with pytest.raises(InputError, match=message):
        read_json(tmp_path / "study.json")
