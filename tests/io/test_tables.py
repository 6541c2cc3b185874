import json
from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.io.readers import delimited, json_records
from modeltradeoff.io.suggestions import AmbiguousInputError
from modeltradeoff.io.tables import load_table, read_table

CLEAN = "city,amount,day,paid\nMalmö,1234.5,2024-01-31,true\nGraz,-0.25,2024-02-01,false\n"
EXPECTED = pd.DataFrame(
    {
        "city": ["Malmö", "Graz"],
        "amount": [1234.5, -0.25],
        "day": pd.to_datetime(["2024-01-31", "2024-02-01"]),
        "paid": [True, False],
    }
)
VARIANTS = {
    "semicolons": "city;amount;day;paid\r\n"
    "Malmö;1.234,5;31.01.2024;TRUE\r\nGraz;-0,25;01.02.2024;FALSE\r\n",
    "tabs": CLEAN.replace(",", "\t"),
    "padded title": "Loans,,,\n,,,\n" + CLEAN,
    "title": "Loans in 2024\n\n" + CLEAN,
    "title with commas": "Loans, north, final\n" + CLEAN,
    "comments": "# run: 1, seed=1, cv=5, model=a\n# second line\n" + CLEAN,
    "commented header": "# " + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": CLEAN.replace(",", ", ").replace("2024-01-31", '"2024-01-31"'),
    "american": "city,amount,day,paid\n"
    'Malmö,"$1,234.50",1/31/2024,True\nGraz,($0.25),2/1/2024,False\n',
    "named months": CLEAN.replace("2024-01-31", "31-Jan-2024").replace(
        "2024-02-01", "1 February 2024"
    ),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "delimiter after rows only": CLEAN.replace("e\n", "e,\n"),
    "repeated header": CLEAN.replace("Graz", "city,amount,day,paid\nGraz"),
    "no final line feed": CLEAN.strip(),
}


def assert_same_values(actual, expected):
    assert actual.to_dict("list") == expected.to_dict("list")
    assert list(actual) == list(expected)


@pytest.mark.parametrize("variant", VARIANTS)
def test_read_table_dialect_variant_reads_same(read_text, variant):
    assert_same_values(read_text(VARIANTS[variant]), EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_table_encoding_reads_same(read_text, encoding):
    assert_same_values(read_text(CLEAN, encoding), EXPECTED)


def test_read_table_accent_beyond_encoding_sample_raises(read_text, monkeypatch):
    text = "a,b\n" + "1,Oslo\n" * 9000 + "2,Malmö\n"
    assert read_text(text, "cp1252")["b"].iloc[-1] == "Malmö"
    monkeypatch.setattr(delimited, "_ENCODING_SAMPLE_BYTES", 1000)
    assert read_text(text, "utf-8")["b"].iloc[-1] == "Malmö"
    assert read_text(text, "utf-16")["b"].iloc[-1] == "Malmö"
    with pytest.raises(InputError, match="encoding"):
        read_text(text, "cp1252")


@pytest.mark.parametrize("units", ["years,-,class", "[EUR],,", "%,text,text"])
def test_read_table_units_row_raises(read_text, units):
    with pytest.raises(InputError, match=r"row 1 has no numbers, .* column 'n', as units"):
        read_text(f"n,city,Y\n{units}\n" + "1,Oslo,yes\n2,Graz,no\n" * 10)


@pytest.mark.parametrize("first_value", ["NA", "?", "", "$5", "5%"])
def test_read_table_first_row_without_plain_number_is_data(read_text, first_value):
    assert len(read_text(f"n,Y\n{first_value},no\n" + "1,yes\n2,no\n" * 10)) == 21


@pytest.mark.parametrize("separator", ["\t", " "])
def test_read_table_r_row_names_get_own_column(read_text, separator):
    actual = read_text('"a"|"b"\n"1"|5|"x y"\n"2"|6|"z"\n'.replace("|", separator))
    assert actual.to_dict("list") == {"Unnamed: 0": [1, 2], "a": [5, 6], "b": ["x y", "z"]}


def test_read_table_short_and_hash_rows_are_kept(read_text):
    assert read_text("a,b,c\n#1,2,3\n4,5\n6,7,8\n")["b"].tolist() == [2, 5, 7]


@pytest.mark.parametrize("seed", range(5))
def test_read_table_ragged_rows_across_batches_keep_order(read_text, monkeypatch, seed):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 5000)
    rng = np.random.default_rng(seed)
    values = rng.normal(size=1500).round(4)
    endings = rng.choice([",x", "", ",x,", ',"x\ny"', ",x\n"], 1500, p=[0.8, *[0.05] * 4])
    lines = [
        f"{i},{value}{ending}\n"
        for i, (value, ending) in enumerate(zip(values, endings, strict=True))
    ]
    actual = read_text("Title\n\nnumber,value,note\n" + "".join(lines))
    assert actual["number"].tolist() == list(range(1500))
    assert actual["value"].tolist() == values.tolist()
    assert actual["note"].isna().tolist() == (endings == "").tolist()


def test_read_table_stray_quotes_in_tsv_lose_no_row(read_text):
    notes = ["x", '"start', "y", "z", 'end"', "w"]
    actual = read_text("note\tn\tm\n" + "".join(f"{note}\t1\t2\n" for note in notes))
    assert actual["note"].tolist() == notes


@pytest.mark.parametrize("closing_row", ['end",1,2\n', ""])
def test_read_table_late_stray_quote_raises(read_text, closing_row):
    text = "note,n,m\n" + "x,1,2\n" * 5000 + '"start,1,2\ny,1,2\n' + closing_row + "z,1,2\n"
    with pytest.raises(InputError, match="quote in row 5,001 of column 'note'"):
        read_text(text)


def test_read_table_multiline_prose_is_one_cell(read_text):
    rows = '"good, cheap, fast\nwould buy",1,2\n"bad, slow",3,4\nfine,5,6\n'
    assert read_text("note,n,m\n" + rows * 5)["n"].tolist() == [1, 3, 5] * 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("a,b\n", "no rows"),
        ("a,a,b\n1,2,3\n", "two columns are named 'a'"),
        ("a,b\n1,2\n3,4,5\n", "row 2 has more cells"),
        ("a,b\n1,2\n1,2\n3,4,5,6,7\n1,2\n", "row 3 has more cells"),
        ("1,2\n3,4\n5,6\n", "must hold column names"),
        ("a,b\n1,\0\n", "NUL byte"),
        (",".join(f"x{i}" for i in range(5001)) + "\n" + "1," * 5000 + "1\n", "5,001 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_read_table_malformed_text_raises(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(text)


def test_load_table_reports_increasing_progress(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 1000)
    (tmp_path / "table.csv").write_text("a,b\n" + "1,2\n" * 1000)
    fractions = []
    load_table(tmp_path / "table.csv", progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[0] < 0.5
    assert fractions[-1] == 1


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "feather", "jsonl", "json"])
def test_read_table_other_format_reads_same(tmp_path, suffix):
    path = tmp_path / f"table.{suffix}"
    if suffix == "xlsx":
        EXPECTED.to_excel(path, index=False, startrow=2, startcol=1)
    elif "json" in suffix:
        EXPECTED.to_json(path, orient="records", lines=suffix == "jsonl", date_format="iso")
    else:
        getattr(EXPECTED, f"to_{suffix}")(path)
    assert_same_values(read_table(path), EXPECTED)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "feather", "jsonl", "csv.gz", "zip"])
def test_read_table_corrupt_file_raises(read_text, suffix):
    with pytest.raises(InputError, match=r"not valid|cannot be"):
        read_text(CLEAN, name=f"table.{suffix}")


def test_read_table_json_lines_with_nan_and_late_key(read_text, monkeypatch):
    monkeypatch.setattr(json_records, "_BATCH_ROWS", 2)
    records = [{"a": 0.5}, {"a": float("nan")}, {"a": 2, "b": "007"}]
    actual = read_text("\n".join(map(json.dumps, records)), name="table.jsonl")
    expected = pd.DataFrame({"a": [0.5, np.nan, 2], "b": [None, None, "007"]})
    pd.testing.assert_frame_equal(actual, expected)


def test_read_table_parquet_dates_decimals_and_ids(tmp_path):
    table = pd.DataFrame({"day": date(2024, 1, 31), "sum": Decimal("1.5"), "key": [7.0, None]})
    table.to_parquet(tmp_path / "table.parquet")
    actual = read_table(tmp_path / "table.parquet", text_columns=["key"])
    assert actual.iloc[0].tolist() == [pd.Timestamp("2024-01-31"), 1.5, "7"]
    assert actual["key"].isna().tolist() == [False, True]


def test_load_table_parquet_directory_reads_every_part(tmp_path):
    table = pd.DataFrame({"n": [1, 2, 3], "year": [2023, 2024, 2024]})
    table.to_parquet(tmp_path / "parts", partition_cols=["year"])
    (tmp_path / "parts/_SUCCESS").touch()
    actual = load_table(tmp_path / "parts")
    assert actual.table.astype(int).to_dict("list") == table.to_dict("list")
    assert len(actual.hashes) == 2
    (tmp_path / "parts/more.csv").write_text("n\n4\n")
    with pytest.raises(InputError, match=r"only Parquet files; got 'more\.csv'"):
        read_table(tmp_path / "parts")


def write_workbook(path, hidden_sheet=None):
    workbook = openpyxl.Workbook()
    workbook.active.append(["A cover sheet"])
    for number, name in enumerate(["train", "test"]):
        sheet = workbook.create_sheet(name)
        sheet.append(["n", "code"])
        sheet.append([number, "007"])
        sheet.sheet_state = "hidden" if name == hidden_sheet else "visible"
    workbook.save(path)
    return path


def test_read_table_hidden_sheet_is_skipped(tmp_path):
    actual = read_table(write_workbook(tmp_path / "book.xlsx", "train"))
    assert actual.to_dict("list") == {"n": [1], "code": ["007"]}


def test_read_table_two_sheets_need_sheet(tmp_path):
    path = write_workbook(tmp_path / "book.xlsx")
    with pytest.raises(AmbiguousInputError, match="'train', 'test'") as raised:
        read_table(path)
    assert raised.value.options == {"sheet": "test"}
    assert read_table(path, sheet="train")["n"].tolist() == [0]
    with pytest.raises(InputError, match="unknown sheet 'tset'"):
        read_table(path, sheet="tset")
