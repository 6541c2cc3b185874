import json

import pandas as pd
import pytest

from modeltradeoff.errors import InputError
from modeltradeoff.views.registry import get_view_builder
from modeltradeoff.views.storage import load_view, save_view
from modeltradeoff.views.view import View, combine


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("ties", ()),
        ("metrics", ()),
        ("disparity", ()),
        ("clusters", (3,)),
        ("dendrogram", ()),
        ("findings", ()),
        ("switch", ("A", "B")),
        ("density", ("A", "B", 1)),
        ("meta_model", ("A", "B", "10", "tree")),
    ],
)
def test_loaded_view_draws_the_same_figure(loan_tradeoff, tmp_path, name, arguments):
    expected = get_view_builder(name)(loan_tradeoff, *arguments)
    save_view(expected, tmp_path)
    actual = load_view(tmp_path)
    assert (actual.title, actual.notes) == (expected.title, expected.notes)
    assert actual.table.to_csv() == expected.table.to_csv()
    assert actual.to_svg("a") == expected.to_svg("a")
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".parquet"}


def test_loaded_combination_draws_the_same_figure(loan_tradeoff, tmp_path):
    views = [get_view_builder(name)(loan_tradeoff) for name in ("agreement", "landscape", "ties")]
    expected = combine("Three", views, 2)
    save_view(expected, tmp_path)
    assert load_view(tmp_path).to_svg("a") == expected.to_svg("a")


def test_load_view_that_names_another_function_raises(loan_tradeoff, tmp_path):
    save_view(get_view_builder("agreement")(loan_tradeoff), tmp_path)
    path = tmp_path / "view.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"function": "builtins:print"}))
    with pytest.raises(InputError, match="must be a function of modeltradeoff"):
        load_view(tmp_path)


def test_save_view_with_another_function_raises(tmp_path):
    with pytest.raises(InputError, match="must be a function of modeltradeoff"):
        save_view(View("", pd.DataFrame(), lambda table, canvas: None), tmp_path)
