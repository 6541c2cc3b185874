import itertools

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from PIL import Image as PillowImage

from modeltradeoff.report import blocks
from modeltradeoff.report.terminal import format_text_table

MARKUP = '"><script>alert(1)</script>{{ 7 * 7 }}'


@pytest.mark.parametrize(
    "block",
    [
        blocks.Text(MARKUP),
        blocks.Title(MARKUP, MARKUP),
        blocks.Rules(MARKUP),
        blocks.Bullets([MARKUP]),
        blocks.Definitions({MARKUP: [MARKUP]}),
        blocks.Links({MARKUP: "javascript:alert(1)"}),
        blocks.Table(pd.DataFrame({MARKUP: [MARKUP]}).rename_axis(MARKUP), MARKUP),
        blocks.Section(MARKUP, [MARKUP]),
        blocks.Section(MARKUP, [MARKUP], folded=True),
    ],
    ids=lambda block: type(block).__name__,
)
def test_block_keeps_markup_as_text(block):
    actual = BeautifulSoup(block._repr_html_(), "html.parser")
    assert MARKUP in actual.get_text()
    assert not actual.select("script, a[href^='javascript:']")


def test_table_separates_thousands_except_in_ids(to_text):
    frame = pd.DataFrame(
        {"income": [52000], "loss": [1198551719.3]}, pd.Index([1234567], name="id")
    )
    assert to_text(blocks.Table(frame)) == "id income loss 1234567 52,000 1.199 billion"


def test_truncated_table_says_so_and_keeps_all_rows_in_file(to_text):
    table = blocks.Table(pd.DataFrame({"x": range(5)}), name="numbers", max_rows=2)
    assert to_text(table) == "x 0 1 The first 2 of 5 rows are shown."
    assert len(dict(table.tables())["numbers"]) == 5


def test_number_figures_follows_reading_order(comparison):
    view = comparison.ties()
    section = blocks.Section("A", [view, blocks.Section("B", [view], folded=True), view])
    first, nested, last = section.number_figures(itertools.count(4)).parts
    assert [first.number, nested.parts[0].number, last.number] == [4, 5, 6]


def test_image_is_scaled_from_its_pixel_width(tmp_path):
    PillowImage.new("RGB", (840, 10)).save(tmp_path / "figure.png")
    assert 'width="504"' in blocks.Image(tmp_path / "figure.png").to_html()


def test_text_table_too_wide_for_columns_lists_each_row():
    actual = format_text_table(["a" * 50, "b" * 50], [["1", "2"]])
    assert actual == f"{'a' * 50}: 1\n{'b' * 50}: 2"
